"""What hosts a world model or an agent in its actor.

Each job reads a model from a file and writes the next version to another, so any job can be
repeated, and any version can be lent to a camera.
"""

import time
from functools import lru_cache
from typing import Any

import numpy as np

from autotelic.devices import resolve
from autotelic.learners.curiosity import networks
from autotelic.learners.curiosity.agent import Coaching
from autotelic.learners.curiosity.dreams import Dreams, dream
from autotelic.learners.curiosity.lifecycle import Life, restart
from autotelic.learners.curiosity.migration import current
from autotelic.learners.curiosity.modelling import COLLAPSED, Modelling
from autotelic.learners.curiosity.roster import dreams_file, model_file
from autotelic.learners.curiosity.situation import Situation
from autotelic.learners.curiosity.state import State, joined, part
from autotelic.learners.curiosity.usual import Example
from autotelic.learners.curiosity.views import Views
from autotelic.recipes import CameraConfig
from autotelic.seeds import Stream, generator
from autotelic.storage import checkpoints
from autotelic.storage.folder import RunFolder
from autotelic.worlds.camera.camera import Reach

_PICTURED = 200


class Keeper:
    """Trains the models of one slot, generation after generation."""

    def __init__(self, config: CameraConfig, folder: RunFolder) -> None:
        self._config, self._folder, self._device = config, folder.population, resolve(config.device)
        networks.use_one_thread()
        self._read = lru_cache(config.model.replay + 2)(self._examples)

    def train_model(self, life: Life, cycle: int, replay: list[str]) -> dict[str, Any]:
        """Train on the last of these files of examples, and replay from all. Returns a record."""
        settings, began = self._config.model, time.time()
        random = generator(self._config.seed, Stream.TRAINING, 2 * cycle)
        trainee, files = self._model(life), [self._read(name) for name in replay]

        def epoch(age: int) -> float:
            return trainee.epoch(_drawn(files, settings.epoch, random), age, random)

        losses = restart(life, settings.life, epoch)
        embeddings = trainee.embeddings(_drawn(files, _PICTURED, random))
        self._write(life.after(len(losses)), trainee, embeddings)
        spread = float(embeddings["spread"][0])
        return _record(began, losses) | {
            "examples": sum(len(file.facts) for file in files),
            "replayed": [replay[0], replay[-1]],
            "parts": trainee.parts,
            "spread": spread,
            "collapsed": not spread > COLLAPSED or not np.isfinite(losses[-1]),
        }

    def dream(
        self, life: Life, cycle: int, examples: str, outlook: dict[str, Any]
    ) -> dict[str, Any]:
        """Dream from these examples, of a camera with this `outlook`. Returns a record."""
        settings, began = self._config.agent, time.time()
        random = generator(self._config.seed, Stream.DREAMS, cycle)
        views = Views(Reach(**outlook["reach"]), outlook["fov"])
        forecast = np.array(outlook["rates"]), np.array(outlook["lengths"])
        starts = _drawn([self._read(examples)], settings.dreams, random)
        dreams = dream(self._model(life).network, starts, views, forecast, settings, random)
        state = joined(situations=dreams.situations._asdict())
        state |= {"actions": dreams.actions, "rewards": dreams.rewards}
        checkpoints.write(self._folder / dreams_file(cycle), state)
        return _record(began, []) | {"dreams": settings.dreams}

    def train_agent(self, life: Life, cycle: int, dreamt: int) -> dict[str, Any]:
        """Train on the dreams of the cycle `dreamt`. Returns a record."""
        config, began = self._config, time.time()
        random = generator(config.seed, Stream.TRAINING, 2 * cycle + 1)
        state = checkpoints.read(self._folder / dreams_file(dreamt))
        dreams = Dreams(Situation(**part(state, "situations")), state["actions"], state["rewards"])
        trainee = Coaching(config.agent, config.model.width, self._birth(life), self._device)
        self._load(life, trainee)
        losses = restart(life, config.agent.life, lambda age: trainee.epoch(dreams, age, random))
        self._write(life.after(len(losses)), trainee, {})
        return _record(began, losses) | {"collapsed": not np.isfinite(losses[-1])}

    def close(self) -> None:
        """It holds nothing open."""

    def _birth(self, life: Life) -> np.random.Generator:
        seed, generation = self._config.seed, life.generation
        return generator(
            seed, Stream.WEIGHTS, 2 * (generation << 8 | life.slot) + (life.kind == "ag")
        )

    def _model(self, life: Life) -> Modelling:
        trainee = Modelling(self._config.model, self._birth(life), self._device)
        self._load(life, trainee)
        return trainee

    def _load(self, life: Life, trainee: Modelling | Coaching) -> None:
        if life.restarts:
            state = current(checkpoints.read(self._folder / model_file(life)))
            networks.load(trainee.network, part(state, "model"))
            networks.load_moments(trainee.optimiser, part(state, "moments"))

    def _write(self, life: Life, trainee: Modelling | Coaching, embeddings: State) -> None:
        weights, moments = networks.weights(trainee.network), networks.moments(trainee.optimiser)
        state = joined(model=weights, moments=moments, embeddings=embeddings)
        checkpoints.write(self._folder / model_file(life), state)

    def _examples(self, name: str) -> Example:
        return Example(**checkpoints.read(self._folder / name))


def _drawn(files: list[Example], count: int, random: np.random.Generator) -> Example:
    """Draw a third from the last file, and the rest from any."""
    sources = np.where(random.random(count) < 1 / 3, -1, random.integers(len(files), size=count))
    rows = [(files[source], random.integers(len(files[source].facts))) for source in sources]
    return Example(*(np.stack([file[field][row] for file, row in rows]) for field in (0, 1)))


def _record(began: float, losses: list[float]) -> dict[str, Any]:
    losses_or_none = [round(loss, 4) if np.isfinite(loss) else None for loss in losses]
    timing = {"began": round(began, 1), "seconds": round(time.time() - began, 2)}
    return timing | ({"losses": losses_or_none} if losses else {})
