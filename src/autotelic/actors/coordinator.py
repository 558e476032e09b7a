"""The loop that every study shares: rounds, checkpoints, commits and stopping."""

import errno
import os
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial

from autotelic import config as configuration
from autotelic.actors.stopping import Abandoned, Stop
from autotelic.errors import ActorLost, InputError, RunError
from autotelic.storage import checkpoints
from autotelic.storage.commit import Commit
from autotelic.storage.durable import replace_file
from autotelic.storage.folder import RunFolder
from autotelic.storage.reader import StoredRun
from autotelic.storage.writer import RunWriter
from autotelic.studies.study import Crew, Study

_TRIES = 3  # At one round. An actor that dies each time would die for ever.
_NO_ROOM = os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT)


def check_fit(study: Study, run: StoredRun) -> dict[str, object]:
    """Refuse a study that can't carry this run on. Returns the settings that it changes."""
    if study.end < run.count:
        raise InputError(f"budget={study.config.budget} is below the run's {run.count} rows")
    run.verify()
    return configuration.changes(run.commit.settings, study.config) if run.commit.settings else {}


def open_for(study: Study, folder: RunFolder) -> RunWriter:
    """Start a run in a folder, or take up the one that is there. Hold its lock."""
    changes = check_fit(study, StoredRun(folder))
    replace_file(folder.config, configuration.dump(study.config))
    writer = RunWriter(folder, study.columns, study.attributes)
    writer.begin(configuration.flat(study.config), changes, partial(study.mend, folder))
    return writer


def coordinate(
    study: Study,
    writer: RunWriter,
    hire: Callable[[], AbstractContextManager[Crew]],
    stop: Stop,
    progress: Callable[[Commit], None],
) -> None:
    """Run from the last commit until the budget, a signal or an error, and record which it was."""
    losses: Counter[int] = Counter()
    try:
        while writer.last.count < study.end and not stop.signal:
            try:
                with hire() as crew, suppress(Abandoned):
                    study.start(crew, StoredRun(writer.folder))
                    _rounds(study, writer, stop, progress)
            except ActorLost as error:
                # All actors go with their crew, so that none can write into the next try.
                losses[writer.last.count] += 1
                if losses[writer.last.count] >= _TRIES:
                    raise
                print(f"{error}. Going on from row {writer.last.count:,}.", file=sys.stderr)
                writer.undo()
    # Ray ends a comparison's tasks with SystemExit, perhaps in the middle of a write. That passes
    # through, and counts as a kill.
    except Exception as error:
        with suppress(OSError, RunError):  # On a full disk, the first error is the one to report.
            writer.end("failed", f"{type(error).__name__}: {error}")
        if any(words in str(error) for words in _NO_ROOM):  # From an actor, only the text comes.
            raise writer.out_of_room(f"the disk is full: {error}") from None
        raise
    writer.end("finished" if writer.last.count >= study.end else "stopped")


def _rounds(
    study: Study, writer: RunWriter, stop: Stop, progress: Callable[[Commit], None]
) -> None:
    while writer.last.count < study.end and not stop.signal:
        writer.require_room()
        _round(study, writer)
        if not stop.signal:  # The terminal may be gone.
            progress(writer.last)


def _round(study: Study, writer: RunWriter) -> None:
    began, start = time.perf_counter(), writer.last.count
    stop = int(min(study.end, study.next_commit(start)))
    result = study.round(start, stop)
    stop = stop if result.stop is None else result.stop
    if stop == start:
        return
    study.save(writer.folder.checkpoints / checkpoints.name_for(stop))
    speed = (stop - start) / (time.perf_counter() - began)
    metrics = {**result.metrics, "speed/rows_per_second": speed}
    writer.commit(stop, result.rows, metrics, result.extents)
