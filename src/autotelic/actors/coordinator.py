"""The loop that every study shares: rounds, checkpoints, commits and stopping."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from autotelic.actors.stopping import Abandoned, Stop
from autotelic.config import Config
from autotelic.storage import checkpoints
from autotelic.storage.commit import Commit
from autotelic.storage.reader import StoredRun
from autotelic.storage.writer import RunWriter
from autotelic.studies.study import Crew, Study


def coordinate(
    study: Study,
    config: Config,
    writer: RunWriter,
    hire: Callable[[], AbstractContextManager[Crew]],
    stop: Stop,
    progress: Callable[[Commit], None],
) -> None:
    """Run from the last commit until the budget, a signal or an error, and record which it was."""
    try:
        if writer.last.count < config.budget:
            with hire() as crew, suppress(Abandoned):
                study.start(crew, StoredRun(writer.folder))
                while writer.last.count < config.budget and not stop.signal:
                    _round(study, config, writer)
                    progress(writer.last)
    except BaseException as error:
        with suppress(OSError):  # On a full disk, the first error is the one to report.
            writer.end("failed", f"{type(error).__name__}: {error}")
        raise
    writer.end("finished" if writer.last.count >= config.budget else "stopped")


def _round(study: Study, config: Config, writer: RunWriter) -> None:
    began, start = time.perf_counter(), writer.last.count
    stop = min(config.budget, start - start % config.round + config.round)
    result = study.round(start, stop)
    study.save(writer.folder.checkpoints / checkpoints.name_for(stop))
    speed = (stop - start) / (time.perf_counter() - began)
    writer.commit(stop, result.rows, {**result.metrics, "speed/rows_per_second": speed})
