"""The goal explorer: intrinsically motivated goal exploration (Forestier et al. 2017)."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autotelic.devices import Device
from autotelic.errors import InputError
from autotelic.learners.goals.breeder import ORDER, breeder_for
from autotelic.learners.goals.checks import finite_rows, rows_of
from autotelic.learners.goals.choices import dimensions, settle
from autotelic.learners.goals.chooser import Chooser
from autotelic.learners.goals.experience import Experience
from autotelic.learners.goals.index import Floats, Integers
from autotelic.learners.goals.interest.base import draw_uniform
from autotelic.learners.goals.inverse import INVERSES
from autotelic.learners.goals.screen import Screen
from autotelic.learners.goals.settings import ExplorerSettings
from autotelic.learners.goals.spaces import make_space
from autotelic.learners.goals.spaces.pretraining import make_examples
from autotelic.learners.goals.spaces.summaries import summariser
from autotelic.learners.goals.steering import steer
from autotelic.seeds import Stream, generator
from autotelic.worlds.world import Described, no_bounds

_GENTLE = 0.25


class Proposal(NamedTuple):
    """Experiments to run, and why. A random one has a NaN goal and the parent -1.

    In motor babbling, the goal is the outcome that was predicted. Where parameters are records,
    `params` holds orders for a `Breeder` when it is proposed, and packed rows when it is learned.
    """

    params: NDArray[Any]
    goal: Floats
    parent: Integers


class Explorer:
    """Starts at random; then chooses goals, and tries what its history says should reach them.

    Call `ask` and `tell` in turn, and run the experiments however you like. It reads the world's
    schema, and never runs the world. Keyword arguments override fields of `settings`. With an
    `executor`, retraining runs in the background, and the results are the same.

    The space `pretrained` learns from `examples`, which are summaries. Only if there are none does
    it run the world, to make some.

    Attributes:
        summarise: Turns outcomes into what `learn` takes.
        breeder: Carries out its orders, if the world's parameters are records.
    """

    def __init__(
        self,
        world: Described,
        settings: ExplorerSettings | None = None,
        *,
        seed: int = 0,
        device: Device = "auto",
        executor: Executor | None = None,
        examples: NDArray[Any] | None = None,
        **overrides: Any,
    ) -> None:
        if not hasattr(world, "schema"):
            raise no_bounds(getattr(world, "__name__", "the world"))
        self._schema = schema = world.schema
        self.settings = settings = settle(
            replace(settings or ExplorerSettings(), **overrides), schema
        )
        self.summarise = summariser(settings, schema)

        def gather() -> NDArray[Any]:
            return make_examples(world, self.summarise, seed) if examples is None else examples

        self.space = make_space(settings, schema, seed, device, executor, gather)
        self._axes = dimensions(settings, schema)
        self._experience = Experience(self._axes, schema, settings.traits)
        box = None if settings.traits else self.space.box
        self._chooser = Chooser(settings, self._experience, box, seed)
        self._liked: NDArray[Any] | None = None
        self._inverse = INVERSES[settings.inverse](settings, self._experience, seed)
        self.breeder = breeder_for(world, settings, seed)
        self._screen = Screen(self._experience) if self.breeder and settings.screen > 1 else None
        self._seed, self._random_start = seed, int(settings.random_start)
        self._asked: Proposal | None = None

    def __len__(self) -> int:
        """The number of experiments that it has learned from."""
        return len(self._experience.params)

    @property
    def goals(self) -> Floats:
        """The goal of each experiment so far."""
        return self._experience.goals.array.copy()

    @property
    def codes(self) -> Floats:
        """Where each experiment so far lies in the goal space; NaN if it failed."""
        return self._experience.outcomes.points.copy()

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
        if not hasattr(count, "__index__") or count < 1:
            raise InputError(f"count must be a whole number of at least 1, not {count!r}")
        self._asked = asked = self.propose(count)
        if self.breeder:
            return self.breeder.breed(len(self), asked.params, self.judge())
        return asked.params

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
        params = self.breeder.pack(params, outcomes) if self.breeder else params
        self.learn(Proposal(params, goal, parent), self.summarise(outcomes), outcomes)
        self._asked = None

    def reach(self, goals: ArrayLike) -> NDArray[Any]:
        """Return the best guess at the parameters for each of `goals`, shape (n, d)."""
        goals = finite_rows("goals", goals, np.dtype(("f8", (self._axes,))))
        self._require_experience()
        params = self._inverse.reach(goals)[0]
        if self.breeder:
            unpacked = [self.breeder.unpack(row)[0] for row in params["row"]]
            return np.array(unpacked, self._schema.params)
        return np.clip(params, *self._experience.bounds)

    def predict(self, params: ArrayLike) -> Floats:
        """Return the point of the goal space that each row of `params` is expected to reach."""
        if self.breeder:
            raise InputError("predict needs parameters that are a plain vector")
        params = finite_rows("params", params, self._schema.params)
        self._require_experience()
        return self._inverse.predict(params)[0]

    def like(self, outcomes: ArrayLike) -> None:
        """From now on, aim the share `like.share` of goals near these outcomes."""
        self._liked = rows_of("outcomes", outcomes, self._schema.outcome)

    def propose(self, count: int) -> Proposal:
        """Return the next experiments, with the reasons. The same call gives the same answer."""
        first = len(self)
        start = self._random_start if self._experience.outcomes.stored > 1 else first + count
        if first >= start and not self.settings.fresh and not self.breeder:
            return self._aim(first, count)
        random = np.arange(first, first + count) < start
        for i in np.flatnonzero(~random).tolist() if self.settings.fresh else ():
            chance = generator(self._seed, Stream.DETOUR, first + i).random()
            random[i] = chance < self.settings.fresh
        return self._choose(first, count, random)

    def judge(self) -> bytes | None:
        """Return the model that chooses among the candidates of its orders, if there is one."""
        return self._screen.judge() if self._screen else None

    def learn(self, tried: Proposal, summaries: NDArray[Any], outcomes: NDArray[Any]) -> None:
        """Do what `tell` does, for outcomes that `summarise` has reduced. Pictures may be gone."""
        self._experience.add(*tried, self.space.add(summaries), outcomes)

    def save(self) -> dict[str, NDArray[Any]]:
        """Return all that `restore` needs besides the history. Its size does not grow."""
        moved = np.array(self._experience.moved)
        return {**self.space.save(), "count": np.array(len(self)), "moved": moved}

    def restore(
        self,
        state: Mapping[str, NDArray[Any]],
        tried: Proposal,
        summaries: NDArray[Any],
        outcomes: NDArray[Any],
    ) -> None:
        """Bring a new explorer to a saved state, given the rows that it had learned from."""
        if len(self) or not len(tried.params) == len(summaries) == state["count"]:
            raise InputError(f"restore needs a new explorer and exactly {state['count']} rows")
        self._experience.add(*tried, self.space.restore(state, summaries), outcomes)
        self._experience.moved = int(state["moved"])

    def _require_experience(self) -> None:
        if not self.experienced:
            raise InputError("there is no outcome to go by yet: explore first")

    def _choose(self, first: int, count: int, random: NDArray[np.bool_]) -> Proposal:
        """Propose rows of which some, or all, are random."""
        goals, parents = np.full((count, self._axes), np.nan), np.full(count, -1)
        if self.breeder:
            steered: list[int] = []
            if not random.all():
                goals, steered = self._goals(first, count)
                parents = np.where(random, -1, self._experience.outcomes.nearest(goals))
            params = self._orders(parents, steered)
        else:
            params = draw_uniform(self._experience.bounds, self._inverse.key, first, count)
            if not random.all():
                aimed, goals, parents = self._aim(first, count)
                params[~random], parents[random] = aimed[~random], -1
        goals[random] = np.nan
        return Proposal(params, goals, parents)

    def _orders(self, parents: Integers, steered: list[int]) -> NDArray[Any]:
        """Rows that are `steered` are wanted for their likeness: they change less, and have no
        rivals, since the screen prefers what is rare."""
        known, bred = self._experience, parents >= 0
        orders = np.empty(len(parents), ORDER)
        orders["rivals"], orders["scale"] = self.settings.screen if self.judge() else 1, 1
        if bred.any():
            orders["parent"][bred] = known.params.array["row"][parents[bred]]
            screened = np.array([kind.screened for kind in known.kinds])
            shares = screened[known.niches(0)[parents[bred]]]
            orders["rivals"][bred] = np.ceil(orders["rivals"][bred] * shares)
        gentle = [i for i in steered if bred[i]]
        orders["rivals"][gentle], orders["scale"][gentle] = 1, _GENTLE
        return orders

    def _aim(self, first: int, count: int) -> Proposal:
        """Propose vectors of which none is random."""
        choices, _ = self._goals(first, count)
        if self.settings.babbling == "motor":
            return Proposal(choices, *self._inverse.predict(choices))
        params, parents = self._inverse.explore(choices, first)
        return Proposal(params, choices, parents)

    def _goals(self, first: int, count: int) -> tuple[Floats, list[int]]:
        """Return the choices, and which of them were steered."""
        goals, like = self._chooser.choose(first, count), self.settings.like
        if like.rows or self._liked is not None:
            experience = self._experience
            targets = experience.outcomes.points[[row for row in like.rows if row < len(self)]]
            if self._liked is not None:
                codes = self.space.encode(self.summarise(self._liked))
                targets = np.concatenate([targets, experience.with_traits(codes, self._liked)])
            return goals, steer(goals, first, targets, experience.outcomes, like.share, self._seed)
        return goals, []
