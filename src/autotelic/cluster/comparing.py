"""Starting and resuming comparisons. All input is checked before anything is written."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from autotelic import config as configuration
from autotelic.actors.coordinator import check_fit
from autotelic.cluster import inputs, session
from autotelic.cluster.launch import Launcher, folder_at, make_folder
from autotelic.errors import InputError, RunError
from autotelic.recipes import CameraConfig, Config
from autotelic.report.follower import following
from autotelic.storage import lock
from autotelic.storage.comparison import Comparison, Plan
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun
from autotelic.storage.writer import new_origin
from autotelic.studies.study import Study

_HARMLESS = {"seed", "budget", "shards", "device", "commit_every", "call.timeout"}


def compare(
    launcher: Launcher,
    variants: Mapping[str, Config],
    seeds: int,
    metric: str | None,
    out: str | Place | None,
) -> None:
    """Run what a comparison still lacks. It may have more seeds, variants or budget than before."""
    for config in variants.values():
        if isinstance(config, CameraConfig) and (
            config.live or config.budget == "forever" or config.federation.url
        ):
            raise InputError("compare takes only virtual cameras, a budget, and no federation")
    before = Comparison.at(out) if out else None
    if out and not before:
        folder_at(out).require_unused()
    settings = {label: configuration.flat(config) for label, config in variants.items()}
    plan = Plan(settings, seeds, metric, before.plan.origin if before else new_origin())
    studies = {label: launcher.prepare(config, None) for label, config in variants.items()}
    if before:
        if dropped := [label for label in before.plan.variants if label not in variants]:
            raise InputError(
                f"{out} also compares {dropped[0]}: keep that, or choose another --out"
            )
        _require_alike(Comparison(before.folder, plan), studies)
    folder = make_folder(out, "compare")
    with lock.writing(folder.lock):
        comparison = Comparison(folder, plan)
        missing = _missing(launcher, comparison, variants)
        launcher.stop.listen()
        comparison.save()
        total = seeds * len(variants)
        with following(folder), launcher.watch(folder, total, total - len(missing)) as progress:
            if missing:
                with session.connected(launcher.address):
                    from autotelic.actors.trials import run_all

                    done = total - len(missing)
                    failures = run_all(missing, launcher.stop, lambda n: progress(done + n, {}))
                for failed, reason in failures.items():
                    raise RunError(
                        f"{len(failures)} of {total} runs failed. {failed.path}: {reason}"
                    )


def resume(launcher: Launcher, comparison: Comparison, assignments: Sequence[str]) -> None:
    """Carry a comparison on, with these settings changed in every variant."""
    plan, path, variants = comparison.plan, comparison.folder.path, {}
    for label, stored in plan.variants.items():
        moved = inputs.moved(configuration.restore(stored), path)
        variants[label] = configuration.restore(stored, [*moved, *assignments])
    compare(launcher, variants, plan.seeds, plan.metric, path)


def _require_alike(comparison: Comparison, studies: Mapping[str, Study]) -> None:
    """Runs that were made with other settings must not be passed off as these."""
    for label, runs in comparison.runs().items():
        for run in runs:
            if any(
                run.attributes.get(name) != value
                for name, value in studies[label].attributes.items()
            ):
                raise InputError(
                    f"{run.folder.path} had other bounds or test goals: choose another --out"
                )
            stored = configuration.flat(configuration.restore(run.settings))
            for key, value in configuration.flat(studies[label].config).items():
                if key not in _HARMLESS and not configuration.alike(stored.get(key), value):
                    raise InputError(
                        f"{run.folder.path} was run with {key}={stored.get(key)}, not {value}: "
                        "choose another --out"
                    )


def _missing(
    launcher: Launcher, comparison: Comparison, variants: Mapping[str, Config]
) -> dict[RunFolder, Study]:
    missing = {}
    for label, config in variants.items():
        for seed, folder in comparison.folders(label).items():
            if not comparison.finished(label, run := StoredRun(folder)):
                missing[folder] = launcher.prepare(replace(config, seed=seed), run)
                check_fit(missing[folder], run)
    return missing
