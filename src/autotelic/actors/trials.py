"""Many runs at once, a Ray task for each."""

import math
from collections.abc import Callable, Mapping

import ray
from ray.exceptions import RayError, RayTaskError

from autotelic.actors.alone import run_alone
from autotelic.actors.gpus import GpuWatch
from autotelic.actors.placement import placed, share
from autotelic.actors.stopping import Stop
from autotelic.measures import diversity
from autotelic.storage.folder import RunFolder
from autotelic.storage.reader import StoredRun
from autotelic.studies.study import Study


def _trial(study: Study, folder: RunFolder) -> None:
    run_alone(study, folder)
    if diversity.measurable(run := StoredRun(folder)):
        diversity.filled(run)  # Measured here, in parallel, and kept for the report.


def run_all(
    studies: Mapping[RunFolder, Study], stop: Stop, progress: Callable[[int], None]
) -> dict[RunFolder, str]:
    """Run until all have ended or a stop is asked for. Returns why each one that failed did."""
    resources = ray.cluster_resources()
    at_once = min(len(studies), math.ceil(resources.get("CPU", 1)))
    each = share(resources.get("GPU", 0), at_once)
    gpus = {f: each * (placed(study.config).device != "cpu") for f, study in studies.items()}
    # A task whose worker dies runs again, and so resumes.
    task = ray.remote(max_retries=3, max_calls=0)(_trial)
    waiting = {
        task.options(num_gpus=gpus[folder]).remote(study, folder): folder
        for folder, study in studies.items()
    }
    failures, watch = {}, GpuWatch()
    while waiting and not stop.signal:
        watch.require(max(gpus[folder] for folder in waiting.values()))
        for done in ray.wait(list(waiting), timeout=0.1)[0]:
            folder = waiting.pop(done)
            try:
                ray.get(done)
            except RayError as error:
                failures[folder] = str(error.cause if isinstance(error, RayTaskError) else error)
            progress(len(studies) - len(waiting))
    return failures
