"""Lenia as a world to explore: parameters in, a classified pattern out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.devices import Device
from autotelic.errors import InputError
from autotelic.worlds import bands
from autotelic.worlds.lenia import breeding, features, motion, starts
from autotelic.worlds.lenia.classifier import CLASSES, DEAD, classify
from autotelic.worlds.lenia.creatures import Creature
from autotelic.worlds.lenia.preview import preview
from autotelic.worlds.lenia.rollout import Rollout
from autotelic.worlds.lenia.rule import CORES, GROWTHS, Rule
from autotelic.worlds.lenia.settings import LeniaSettings, NicheSettings
from autotelic.worlds.lenia.simulation import film, roll_out
from autotelic.worlds.world import Niche, Schema

_MOVER, _TRAVELLER = len(CLASSES), len(CLASSES) + 1


class Lenia:
    """An experiment is a rule and an initial state. The first ones are the `creatures`, if any.

    docs/format.md lists the fields of its parameters and outcomes.

    Attributes:
        settings: Those given, with room made for the creatures.
    """

    def __init__(
        self,
        settings: LeniaSettings | None = None,
        device: Device = "auto",
        creatures: Sequence[Creature] = (),
    ) -> None:
        settings = settings or LeniaSettings()
        self._creatures = [c for c in creatures if max(c.cells.shape) <= settings.size]
        if creatures and not self._creatures:
            raise InputError(f"no creature fits a grid of lenia.size={settings.size}")
        body = max([settings.body, *(max(c.cells.shape) for c in self._creatures)])
        room = max([settings.most_rings, settings.rings, *(len(c.rule.b) for c in self._creatures)])
        self.settings = settings = replace(settings, body=body, most_rings=room)
        self.device = device
        rule = [("R", "i4"), ("T", "i4"), ("m", "f8"), ("s", "f8"), ("b", "f8", (room,))]
        rule += [("rings", "i4"), ("core", "i1"), ("growth", "i1")]
        self.schema = Schema(
            params=np.dtype(rule + starts.start_fields(settings.nodes, body)),
            outcome=np.dtype(
                [
                    ("observation", "u1", (settings.size, settings.size)),
                    ("label", "i1"),
                    ("features", [(name, "f4") for name in features.NAMES]),
                    ("speed", "f4"),
                    ("traveller", "?"),
                    ("niche", "i1"),
                    ("traits", "f4", (bands.SCALES + 7,)),
                    ("body", "u1", (body, body)),
                ]
            ),
            feature_bounds=np.array(features.BOUNDS, float),
            niches=_niches(settings.niches),
            previews=True,
            given=len(self._creatures),
            torus=True,
            classes=CLASSES,
            axes={"observation": ("y", "x"), "b": ("ring",), "traits": ("trait",), **starts.AXES},
        )

    def sample(self, rng: np.random.Generator, row: int = -1) -> Any:
        """Return this row's creature, or else a random rule and start."""
        params: Any = np.zeros(1, self.schema.params)[0]
        kinds: Any = self.settings
        if 0 <= row < len(self._creatures):
            kinds = rule = self._creatures[row].rule
            for name in ("R", "T", "m", "s"):
                params[name] = getattr(rule, name)
            params["rings"], params["b"][: len(rule.b)] = len(rule.b), rule.b
            starts.set_body(params, self._creatures[row].cells)
        else:
            breeding.draw(params, self.settings, rng)
        params["core"], params["growth"] = (
            list(CORES).index(kinds.core),
            GROWTHS.index(kinds.growth),
        )
        return params

    def mutate(self, params: Any, outcome: Any, rng: np.random.Generator, scale: float = 1) -> Any:
        """Return a child of the experiment that had these parameters and this outcome."""
        return breeding.mutate(params, outcome, self.settings, rng, scale)

    preview = staticmethod(preview)

    def rule(self, params: Any) -> Rule:
        """Return the rule of one experiment."""
        R, T, m, s = (float(params[name]) for name in ("R", "T", "m", "s"))
        heights = tuple(params["b"][: params["rings"]].tolist())
        return Rule(R, T, m, s, heights, list(CORES)[params["core"]], GROWTHS[params["growth"]])

    def initial(self, params: Any) -> NDArray[np.float32]:
        """Return the initial state of one experiment."""
        return starts.render(params, self.settings.size)

    def run(self, params: NDArray[Any], first: int | None = None) -> NDArray[Any]:
        """Run each row of `params`, shape (n,), and return the outcomes, shape (n,)."""
        params = self.schema.require_records(params)
        outcomes = np.empty(len(params), self.schema.outcome)
        rules = [self.rule(row) for row in params]
        rollouts = roll_out(map(self.initial, params), rules, self.settings.frames - 1, self.device)
        for i, (rule, rollout) in enumerate(zip(rules, rollouts, strict=True)):
            outcomes[i] = self._outcome(rollout, rule)
        return outcomes

    def film(self, params: Any, frames: int | None = None) -> Iterator[NDArray[np.uint8]]:
        """Yield the frames of one experiment, as observations, and beyond its end if asked."""
        updates = (frames or self.settings.frames) - 1
        return map(_observed, film(self.initial(params), self.rule(params), updates))

    def resembling(self, picture: NDArray[np.uint8]) -> NDArray[Any]:
        """Return the outcome, shape (1,), of an experiment that stood still at this observation."""
        state = (picture / 255).astype(np.float32)
        rollout = Rollout(state, state, state.sum(axis=1)[None], state.sum(axis=0)[None])
        return np.array([self._outcome(rollout, Rule(10, 1, 0, 1, (1,)))], self.schema.outcome)

    def _outcome(self, rollout: Rollout, rule: Rule) -> tuple[Any, ...]:
        observation = _observed(rollout.last)
        label, measured = (
            classify(rollout.last, rollout.previous, rule.R),
            features.measure(rollout),
        )
        speed = motion.speed(rollout, rule)
        moving = speed >= motion.LEAST_SPEED
        traveller = moving and motion.lasts(observation, rule, self.device)
        niche = (
            _TRAVELLER if traveller else _MOVER if moving else label if observation.any() else DEAD
        )
        # Scaled so that each weighs about as much as an axis of the VAE.
        hand = np.nan_to_num(measured) * [5, 5, 5, 1.5, 5]
        smallness, pace = math.log10(measured[0] + 1e-5), min(3.0, 40 * speed)
        traits = [*bands.traits(observation), *hand, smallness, pace]
        body = starts.body_of(observation, self.settings.body)
        return observation, label, measured, speed, traveller, niche, traits, body


def _niches(shares: NicheSettings) -> tuple[Niche, ...]:
    """By the value of `niche`: the three labels, then movers and travellers."""
    return (
        Niche(0, 0),
        Niche(shares.animal, 1),
        Niche(shares.other, 0.6),
        Niche(shares.mover, 1.5, family=0.8, screened=0.2),
        Niche(shares.traveller, 4, family=0.5, screened=0.2),
    )


def _observed(state: NDArray[np.float32]) -> NDArray[np.uint8]:
    return np.rint(255 * state).astype(np.uint8)
