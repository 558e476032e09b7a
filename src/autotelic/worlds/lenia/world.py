"""Lenia as a world to explore: parameters in, a classified pattern out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.devices import Device
from autotelic.errors import InputError
from autotelic.worlds.lenia import cppn, features
from autotelic.worlds.lenia.classifier import CLASSES, classify
from autotelic.worlds.lenia.rule import Rule
from autotelic.worlds.lenia.settings import LeniaSettings
from autotelic.worlds.lenia.simulation import roll_out
from autotelic.worlds.world import Schema


class Lenia:
    """An experiment is a rule and a CPPN that draws the initial state.

    Parameters are records with the fields `R`, `T`, `m`, `s`, `b` (zero-padded), `rings` and
    `cppn`. Outcomes have `observation` (the last frame, times 255), `label` and `features`.
    """

    def __init__(self, settings: LeniaSettings | None = None, device: Device = "auto") -> None:
        self.settings = settings = settings or LeniaSettings()
        self.device = device
        rule = [("R", "i4"), ("T", "i4"), ("m", "f8"), ("s", "f8")]
        kernel = [("b", "f8", (settings.rings,)), ("rings", "i4")]
        self.schema = Schema(
            params=np.dtype([*rule, *kernel, ("cppn", cppn.genome_fields(settings.nodes))]),
            outcome=np.dtype(
                [
                    ("observation", "u1", (settings.size, settings.size)),
                    ("label", "i1"),
                    ("features", [(name, "f4") for name in features.NAMES]),
                ]
            ),
            feature_bounds=np.array(features.BOUNDS, float),
            torus=True,
            classes=CLASSES,
            axes={"observation": ("y", "x"), "b": ("ring",), **cppn.AXES},
        )

    def sample(self, rng: np.random.Generator) -> Any:
        """Draw a rule uniformly from the ranges, with a new CPPN."""
        params: Any = np.zeros(1, self.schema.params)[0]
        for name in ("R", "T"):
            low, high = getattr(self.settings, name)
            params[name] = rng.integers(low, high, endpoint=True)
        for name in ("m", "s"):
            params[name] = rng.uniform(*getattr(self.settings, name))
        params["rings"] = rings = rng.integers(1, self.settings.rings, endpoint=True)
        params["b"][:rings] = rng.random(rings)
        cppn.randomise(params["cppn"], rng)
        return params

    def mutate(self, params: Any, rng: np.random.Generator) -> Any:
        """Return a copy with noise on the rule, kept within the ranges, and a mutated CPPN."""
        child, noise = params.copy(), self.settings.mutation
        for name in ("R", "T", "m", "s"):
            low, high = getattr(self.settings, name)
            value = max(low, min(high, rng.normal(child[name], getattr(noise, name))))
            child[name] = round(value) if name in ("R", "T") else value
        heights = child["b"][: child["rings"]]
        heights[:] = np.clip(rng.normal(heights, noise.b), 0, 1)
        cppn.mutate(child["cppn"], rng)
        return child

    def rule(self, params: Any) -> Rule:
        """Return the rule of one experiment."""
        R, T, m, s = (float(params[name]) for name in ("R", "T", "m", "s"))
        heights = tuple(params["b"][: params["rings"]].tolist())
        return Rule(R, T, m, s, heights, self.settings.core, self.settings.growth)

    def initial(self, params: Any) -> NDArray[np.float32]:
        """Return the initial state of one experiment."""
        return cppn.render(params["cppn"], self.settings.size)

    def run(self, params: NDArray[Any], first: int | None = None) -> NDArray[Any]:
        """Run each row of `params`, shape (n,), and return the outcomes, shape (n,)."""
        params = np.asarray(params)
        if params.dtype != self.schema.params or params.ndim != 1:
            raise InputError(
                f"params must be rows of this world's schema.params with shape (n,), "
                f"not {params.dtype} with shape {params.shape}"
            )
        outcomes = np.empty(len(params), self.schema.outcome)
        rules = [self.rule(row) for row in params]
        rollouts = roll_out(map(self.initial, params), rules, self.settings.frames - 1, self.device)
        for i, (rule, rollout) in enumerate(zip(rules, rollouts, strict=True)):
            label = classify(rollout.last, rollout.previous, rule.R)
            outcomes[i] = np.rint(255 * rollout.last), label, features.measure(rollout)
        return outcomes
