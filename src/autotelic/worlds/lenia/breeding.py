"""Drawing and mutating Lenia's parameters."""

from typing import Any

import numpy as np

from autotelic.worlds.lenia import cppn, starts
from autotelic.worlds.lenia.motion import LEAST_SPEED
from autotelic.worlds.lenia.settings import LeniaSettings

# Where small patches most often grow into something that moves.
_PATCH_RULES = {"R": (8, 20), "T": (4, 12), "m": (0.12, 0.38)}
_PATCH_WIDTHS = (0.08, 0.2)  # s over m.
_STRETCH = 0.4


def draw(params: Any, settings: LeniaSettings, rng: np.random.Generator) -> None:
    """Fill in a random rule and start."""
    patch = rng.random() < settings.patches
    for name in ("R", "T", "m", "s"):
        low, high = allowed = getattr(settings, name)
        if patch:
            liked = _PATCH_RULES.get(name) or [share * params["m"] for share in _PATCH_WIDTHS]
            low, high = (min(max(end, allowed[0]), allowed[1]) for end in liked)
        whole = name in ("R", "T")
        params[name] = rng.integers(low, high, endpoint=True) if whole else rng.uniform(low, high)
    rings = rng.integers(1, settings.rings, endpoint=True)
    if patch:  # Few that have one ring travel.
        rings = max(rings, rng.integers(1, settings.rings, endpoint=True))
    params["rings"], params["b"][:rings] = rings, rng.random(rings)
    if patch:  # A high first ring.
        params["b"][0] = rng.uniform(0.55, 1) * params["b"].max()
    (starts.set_patch if patch else starts.set_cppn)(params, rng)


def mutate(
    parent: Any, outcome: Any, settings: LeniaSettings, rng: np.random.Generator, scale: float
) -> Any:
    """Return a child of `parent`, which came to `outcome`."""
    # Numpy's own copy goes field by field, and a search breeds dozens for each that it runs.
    child, noise = np.frombuffer(bytearray(parent.tobytes()), parent.dtype)[0], settings.mutation
    strength = scale * noise.strengths[rng.integers(len(noise.strengths))]
    moving = outcome["speed"] >= LEAST_SPEED
    if rng.random() < noise.inherit and moving and outcome["body"].any():
        # A body lives within a narrow range of rules, whose width is about s. It survives being
        # scaled with R, so those steps are always large.
        s, R = float(parent["s"]), float(parent["R"])
        spread = {
            "R": 0.3 * R * scale / (strength or 1),
            "T": noise.T,
            "m": 0.4 * s,
            "s": 0.1 * s,
            "b": 2 * noise.b,
        }
        _shake_rule(child, spread, strength, settings, rng)
        zoom = np.full(2, child["R"] / R)
        if (
            rng.random() < _STRETCH * scale
        ):  # Many species are longer or larger versions of another.
            zoom *= rng.permutation([rng.uniform(1.2, 2.2), rng.uniform(0.8, 1.5)])
        starts.set_body(child, outcome["body"], (zoom[0], zoom[1]))
        return child
    _shake_rule(child, vars(noise), strength, settings, rng)
    if rng.random() < noise.redraw * scale:
        starts.set_cppn(child, rng)
    elif child["start"] == starts.CPPN:
        cppn.mutate(child["cppn"], rng)
        cppn.jitter(child["cppn"], noise.weights * strength, rng)
    return child


def _shake_rule(
    child: Any,
    spread: dict[str, Any],
    strength: float,
    settings: LeniaSettings,
    rng: np.random.Generator,
) -> None:
    for name in ("R", "T", "m", "s"):
        (low, high), old = getattr(settings, name), float(child[name])
        # An imported creature may lie outside a range, and is not dragged into it.
        new = max(min(low, old), min(max(high, old), rng.normal(old, strength * spread[name])))
        child[name] = round(new) if name in ("R", "T") else new
    heights = child["b"][: child["rings"]]
    heights[:] = [min(max(rng.normal(b, strength * spread["b"]), 0), 1) for b in heights.tolist()]
