"""Running Lenia on whichever path suits the grid and the device."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autotelic.devices import Device, resolve
from autotelic.errors import InputError
from autotelic.worlds.lenia import tuned
from autotelic.worlds.lenia.rollout import Rollout
from autotelic.worlds.lenia.rule import Rule
from autotelic.worlds.lenia.settings import Core, Growth


def simulate(
    initial: ArrayLike,
    *,
    R: float,
    T: float,
    m: float,
    s: float,
    b: ArrayLike = (1,),
    steps: int = 200,
    core: Core = "polynomial",
    growth: Growth = "gaussian",
    device: Device = "auto",
) -> NDArray[np.float32]:
    """Return the state after `steps` updates of `initial`, shape (H, W), on a torus.

    `Rule` explains the other arguments. `b` has one height for each ring, so trailing zeros
    change the kernel. A kernel wider than the grid is cut off at half the grid.

    Raises:
        InputError: The state is not a finite 2-D array, or an argument is out of range.
    """
    state = np.array(initial, np.float32, order="C")
    if state.ndim != 2 or state.size == 0:
        raise InputError(f"initial must have shape (H, W), not {state.shape}")
    if not np.isfinite(state).all():
        raise InputError("initial holds NaN or infinity")
    if not isinstance(steps, Integral) or steps < 0:
        raise InputError(f"steps must be a whole number of at least 0, not {steps!r}")
    heights = tuple(np.asarray(b, float).ravel().tolist())
    rule = Rule(float(R), float(T), float(m), float(s), heights, core, growth)
    return next(roll_out([state], [rule], int(steps), device)).last


def roll_out(
    initials: Iterable[NDArray[np.float32]], rules: Sequence[Rule], updates: int, device: Device
) -> Iterator[Rollout]:
    """Yield a rollout for each initial state and rule.

    A GPU takes them as one batch. A CPU takes them singly, which keeps each in cache, and keeps
    its rounding independent of the others.
    """
    if resolve(device) == "cuda":
        from autotelic.worlds.lenia import batched

        yield from batched.roll_out(np.stack(list(initials)), rules, updates, "cuda")
        return
    for initial, rule in zip(initials, rules, strict=True):
        if tuned.serves(initial.shape, rule):
            yield tuned.roll_out(initial, rule, updates)
        else:
            from autotelic.worlds.lenia import batched

            yield from batched.roll_out(initial[None], [rule], updates, "cpu")


def film(initial: NDArray[np.float32], rule: Rule, updates: int) -> list[NDArray[np.float32]]:
    """Return every frame of a rollout on the CPU, the initial state first."""
    frames = [initial]
    if tuned.serves(initial.shape, rule):
        tuned.roll_out(initial, rule, updates, watch=frames.append)
        return frames + frames[-1:] * (updates + 1 - len(frames))
    for _ in range(updates):
        frames.append(next(roll_out(frames[-1:], [rule], 1, "cpu")).last)
    return frames
