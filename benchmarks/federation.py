"""How much sooner a camera sees well if it joins a federation."""

import shutil
import tempfile
from pathlib import Path
from statistics import fmean

import numpy as np

from autotelic import config, open_run
from autotelic.learners.curiosity.state import part, unpacked
from autotelic.learners.curiosity.usual import Example, Usual
from autotelic.storage import checkpoints
from autotelic.storage.exchange import Exchange
from autotelic.studies.federating.merging import Merged, Merger
from autotelic.studies.watching.watcher import camera_seed
from autotelic.worlds.camera.events import FLASH, SMOKE, VIEWS, Event
from autotelic.worlds.camera.optics import direction
from autotelic.worlds.camera.virtual import VirtualCamera
from benchmarks.camera import PHOTOGRAPHS, pool, run_in
from benchmarks.measure import say

_KEYS = ("camera.wind=true", "population.size=1", "policy=patrol", "detector=model")
_ALONE, _CALM, _INJECTED = (640, 1280, 2560), 800, 200


def quality(path: Path) -> float:
    """Return the share of injected events that score above 99.5% of calm frames."""
    from autotelic.learners.curiosity.frozen import Judge
    from autotelic.learners.curiosity.roster import Roster, model_file

    run, random = open_run(path), np.random.default_rng(0)
    settings = config.restore(run.settings)
    state = checkpoints.read(run.folder.checkpoints / run.commit.checkpoint)
    file = run.folder.population / model_file(Roster.unpacked(state["population.roster"]).judge)
    judge = Judge(settings, part(checkpoints.read(file), "model"), "cpu")
    (usual := Usual(len(VIEWS), 64)).restore(part(state, "cameras/camera.lookout.usual"))
    now = unpacked(state["cameras/camera.notes"])["head"][0]
    camera, scores = VirtualCamera(settings.camera, camera_seed(settings.seed, "camera")), []
    views = [view for view in range(len(VIEWS)) if VIEWS[view] != camera.script.distractor]
    for probe in range(_CALM + _INJECTED):
        view, step = random.choice(views), now + int(random.integers(1, 37))
        length, where = random.choice((SMOKE, FLASH)), random.uniform(-0.3, 0.3, 2)
        event = Event(step - random.integers(length), length, *direction(VIEWS[view], *where))
        camera.script.at = lambda _, present=[event] * (probe >= _CALM): present
        camera.place(step - 1, VIEWS[view])
        pixels = usual.beside(view, usual.aligned(view, camera.look(VIEWS[view]).picture))
        facts = np.float32([*VIEWS[view], 36, usual.looks[view]])
        scores.append(judge.scores(Example(pixels.round().astype("u1"), facts))[0].max())
    return float(np.mean(scores[_CALM:] > np.quantile(scores[:_CALM], 0.995)))


def _federate(folder: Path, seed: int, half: int) -> int:
    """Sites on every other photograph take turns. Returns the bytes of a round."""
    merger = Merger(Exchange(store := str(folder / f"store-{half}")))
    for frames in range(321, 3202, 320):
        for site in range(half, len(PHOTOGRAPHS), 2):
            keys = f"federation.url={store}", f"seed={seed + 100 + site}", f"budget={frames}"
            run_in(folder / f"site-{site}", *_KEYS, *keys, f"camera.source={PHOTOGRAPHS[site]}")
        rounds = [news for news in merger.poll() if isinstance(news, Merged)]
    return rounds[-1].sent


def _newcomer(folder: Path, number: int, seed: int, joins: bool) -> list[float]:
    """One that joins gets a copy of the store of the sites that don't have its photograph."""
    path, found = folder / f"camera-{number}-{joins}", []
    keys = [*_KEYS, f"camera.source={PHOTOGRAPHS[number]}", f"seed={seed + number}"]
    if joins:
        store = shutil.copytree(folder / f"store-{1 - number % 2}", f"{path}-store")
        keys.append(f"federation.url={store}")
    for frames in _ALONE:
        # A cycle's training is taken in with the next frame.
        run_in(path, *keys, f"budget={frames // (1 + joins) + 1}")
        found.append(quality(path))
    return found


def joining(seed: int) -> None:
    with tempfile.TemporaryDirectory() as name, pool() as workers:
        folder, cameras = Path(name), range(len(PHOTOGRAPHS))
        federations = [workers.submit(_federate, folder, seed, half) for half in (0, 1)]
        alone = [workers.submit(_newcomer, folder, number, seed, False) for number in cameras]
        say("a model on the wire", max(job.result() for job in federations) / 1e6, "MB")
        joined = [workers.submit(_newcomer, folder, number, seed, True) for number in cameras]
        for stage, frames in enumerate(_ALONE):
            lone, helped = (
                100 * fmean(job.result()[stage] for job in jobs) for jobs in (alone, joined)
            )
            say(f"events detected alone, after {frames:,} frames", lone, "%")
            say(f"after joining, in {frames // 2:,}", round(helped, 3), "%", least=round(lone, 3))
