"""The goal explorer: intrinsically motivated goal exploration (Forestier et al. 2017)."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autotelic.devices import Device
from autotelic.errors import InputError
from autotelic.learners.goals.checks import failures, finite_rows, rows_of
from autotelic.learners.goals.choices import dimensions, settle
from autotelic.learners.goals.chooser import Chooser
from autotelic.learners.goals.experience import Experience
from autotelic.learners.goals.index import Floats, Integers
from autotelic.learners.goals.interest.base import draw_uniform
from autotelic.learners.goals.inverse import INVERSES
from autotelic.learners.goals.settings import ExplorerSettings
from autotelic.learners.goals.spaces import make_space
from autotelic.learners.goals.spaces.summaries import summariser
from autotelic.seeds import Stream, generator
from autotelic.worlds.world import Breeding, Described


class Proposal(NamedTuple):
    """Experiments to run, and why. A random one has a NaN goal and the parent -1.

    In motor babbling, the goal is the outcome that was predicted.
    """

    params: NDArray[Any]
    goal: Floats
    parent: Integers


class Explorer:
    """Starts at random; then chooses goals, and tries what its history says should reach them.

    Call `ask` and `tell` in turn, and run the experiments however you like. It reads the world's
    schema, and never runs the world. Keyword arguments override fields of `settings`. With an
    `executor`, retraining runs in the background, and the results are the same.

    Attributes:
        summarise: Turns outcomes into what `learn` takes.
    """

    def __init__(
        self,
        world: Described,
        settings: ExplorerSettings | None = None,
        *,
        seed: int = 0,
        device: Device = "auto",
        executor: Executor | None = None,
        **overrides: Any,
    ) -> None:
        self._schema = schema = world.schema
        self.settings = settings = settle(
            replace(settings or ExplorerSettings(), **overrides), schema
        )
        self.space = make_space(settings, schema, seed, device, executor)
        self.summarise = summariser(settings, schema)
        self._axes = dimensions(settings, schema)
        self._experience = Experience(self._axes, schema.bounds)
        self._chooser = Chooser(settings, self._experience, self.space.box, seed)
        self._inverse = INVERSES[settings.inverse](settings, self._experience, seed)
        self._breeder = cast(Breeding, world) if schema.bounds is None else None
        self._seed, self._random_start = seed, int(settings.random_start)
        self._asked: Proposal | None = None

    def __len__(self) -> int:
        """The number of experiments that it has learned from."""
        return len(self._experience.params)

    @property
    def goals(self) -> Floats:
        """The goal of each experiment so far."""
        return self._experience.goals.array

    @property
    def codes(self) -> Floats:
        """Where each experiment so far lies in the goal space; NaN if it failed."""
        return self._experience.outcomes.points

    @property
    def experienced(self) -> bool:
        """Whether any experiment has worked, so that `reach` and `predict` can answer."""
        return self._experience.outcomes.stored > 0

    def ask(self, count: int = 1) -> NDArray[Any]:
        """Return parameters for the next `count` experiments, one row each.

        Raises:
            RuntimeError: The last `ask` has had no `tell`.
        """
        if self._asked is not None:
            raise RuntimeError("ask was called twice: tell the outcomes of the last ask first")
        if count < 1:
            raise InputError(f"count must be at least 1, not {count}")
        self._asked = self.propose(count)
        return self._asked.params

    def tell(self, params: ArrayLike, outcomes: ArrayLike) -> None:
        """Learn from the experiments of the last `ask`, with the parameters that were really used.

        An outcome with a NaN in it marks an experiment that failed.

        Raises:
            RuntimeError: Nothing was asked.
            InputError: An argument has the wrong shape or type. Nothing is learned.
        """
        if self._asked is None:
            raise RuntimeError("tell was called without ask")
        _, goal, parent = self._asked
        params = finite_rows("params", params, self._schema.params, len(parent))
        outcomes = rows_of("outcomes", outcomes, self._schema.outcome, len(parent))
        self.learn(Proposal(params, goal, parent), self.summarise(outcomes), failures(outcomes))
        self._asked = None

    def reach(self, goals: ArrayLike) -> NDArray[Any]:
        """Return the best guess at the parameters for each of `goals`, shape (n, d)."""
        goals = finite_rows("goals", goals, np.dtype(("f8", (self._axes,))))
        self._require_experience()
        return self._inverse.reach(goals)[0]

    def predict(self, params: ArrayLike) -> Floats:
        """Return the point of the goal space that each row of `params` is expected to reach."""
        if self._breeder:
            raise InputError("predict needs parameters that are a plain vector")
        params = finite_rows("params", params, self._schema.params)
        self._require_experience()
        return self._inverse.predict(params)[0]

    def propose(self, count: int) -> Proposal:
        """Return what `ask` would, with the reasons. The same call gives the same answer."""
        first = len(self)
        random = self._random_start - first if self._experience.outcomes.stored > 1 else count
        if random <= 0:
            return self._aim(first, count)
        if random >= count:
            return self._draw(first, count)
        parts = zip(
            self._draw(first, random), self._aim(first + random, count - random), strict=True
        )
        return Proposal(*map(np.concatenate, parts))

    def learn(
        self, tried: Proposal, summaries: NDArray[Any], failed: NDArray[np.bool_] | None = None
    ) -> None:
        """Do what `tell` does, for outcomes that `summarise` has already reduced."""
        self._experience.add(*tried, self.space.add(summaries), failed)

    def save(self) -> dict[str, NDArray[Any]]:
        """Return all that `restore` needs besides the history. Its size does not grow."""
        moved = np.array(self._experience.moved)
        return {**self.space.save(), "count": np.array(len(self)), "moved": moved}

    def restore(
        self,
        state: Mapping[str, NDArray[Any]],
        tried: Proposal,
        summaries: NDArray[Any],
        failed: NDArray[np.bool_] | None = None,
    ) -> None:
        """Bring a new explorer to a saved state, given the rows that it had learned from."""
        if len(self) or not len(tried.params) == len(summaries) == state["count"]:
            raise InputError(f"restore needs a new explorer and exactly {state['count']} rows")
        self._experience.add(*tried, self.space.restore(state, summaries), failed)
        self._experience.moved = int(state["moved"])

    def _require_experience(self) -> None:
        if not self.experienced:
            raise InputError("there is no outcome to go by yet: explore first")

    def _draw(self, first: int, count: int) -> Proposal:
        if self._breeder:
            params = np.empty(count, self._schema.params)
            for i in range(count):
                params[i] = self._breeder.sample(generator(self._seed, Stream.PROPOSAL, first + i))
        else:
            params = draw_uniform(self._experience.bounds, self._inverse.key, first, count)
        return Proposal(params, np.full((count, self._axes), np.nan), np.full(count, -1))

    def _aim(self, first: int, count: int) -> Proposal:
        choices = self._chooser.choose(first, count)
        if self.settings.babbling == "motor":
            return Proposal(choices, *self._inverse.predict(choices))
        if not self._breeder:
            params, parents = self._inverse.explore(choices, first)
            return Proposal(params, choices, parents)
        params, parents = self._inverse.reach(choices)
        for i in range(count):
            rng = generator(self._seed, Stream.PROPOSAL, first + i)
            params[i] = self._breeder.mutate(params[i], rng)
        return Proposal(params, choices, parents)
