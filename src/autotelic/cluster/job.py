"""Running as a Ray job, whose working folder is a copy that Ray deletes."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from autotelic import config as configuration
from autotelic.cluster import inputs
from autotelic.errors import InputError
from autotelic.recipes import Config
from autotelic.storage.comparison import Comparison
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place, place
from autotelic.storage.reader import StoredRun
from autotelic.studies.catalogue import study_for

_COPIES = "runtime_resources"  # The folder in which Ray unpacks what a job brings.


def _inside() -> bool:
    return "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ


def lasting(out: str | None, name: str = "--out") -> Place:
    """Return the place of a job's run, unless that would go with the job's temporary folder."""
    if out and not isinstance(found := place(out), Path):
        return found
    if not out or not os.path.isabs(out) or _vanishes(Path(out)):
        raise InputError(
            f"a Ray job's own folder is temporary, so {name} must be an absolute path that every "
            f"node sees, or s3://BUCKET/NAME{f', and not {out}' if out else ''}"
        )
    return place(out)


def begin(variants: Mapping[str, Config], out: str | None, *, extend: bool) -> dict[str, Config]:
    """In a job, keep in `out` the inputs that would vanish. Returns settings that name the copies.

    Args:
        extend: Whether `out` may hold a comparison already.
    """
    if not _inside():
        return dict(variants)
    run, settled = lasting(out), {}
    if not (extend and Comparison.at(run)):
        RunFolder(run).require_unused()
    for config in filter(_brought, variants.values()):
        study_for(config)  # Bad input leaves nothing behind.
    for label, config in variants.items():
        settled[label] = configuration.restore(configuration.flat(config), _keep(config, run))
    _move_beside(run)
    return settled


def carry_on(path: str, assignments: Sequence[str]) -> list[str]:
    """Make ready the inputs of a run that is to resume. Returns the settings to resume it with."""
    inputs.fetch(run := lasting(path, "RUN") if _inside() else place(path))
    if comparison := Comparison.at(run):
        stored = next(iter(comparison.plan.variants.values()))
    else:
        stored = StoredRun(RunFolder.existing(run)).settings
    if not stored:
        return list(assignments)
    if not comparison:  # Each variant of one has inputs of its own, and finds them as it resumes.
        assignments = [*inputs.moved(configuration.restore(stored), run), *assignments]
    if not _inside():
        return list(assignments)
    kept = _keep(configuration.restore(stored, assignments), run)
    _move_beside(run)
    return [*assignments, *kept]


def _vanishes(path: Path) -> bool:
    return _COPIES in path.resolve().parts


def _brought(config: Config) -> dict[str, Path]:
    brought = {key: path for key, path in inputs.paths(config).items() if _vanishes(path)}
    if inputs.MEETING_PLACE in brought:
        raise InputError(
            f"{inputs.MEETING_PLACE} is within the job's own folder, which is temporary"
        )
    if _vanishes(Path("/", getattr(config, "world", ""))):
        raise InputError("world must be named from the job's own folder, not by an absolute path")
    return brought


def _keep(config: Config, run: Place) -> list[str]:
    brought = {key: path for key, path in _brought(config).items() if path.exists()}
    try:
        kept = [inputs.assignment(key, inputs.keep(path, run)) for key, path in brought.items()]
    except OSError as error:
        raise InputError(f"{run} can't be written: {error.strerror}") from None
    if kept:
        inputs.fetch(run)
    return kept


def _move_beside(run: Place) -> None:
    """MLflow's files are made in the current folder, so leave the temporary one."""
    home = run.parent if isinstance(run, Path) else Path.home()
    try:
        home.mkdir(parents=True, exist_ok=True)
        os.chdir(home)
    except OSError as error:
        raise InputError(f"--out {run} can't be made: {error.strerror}") from None
