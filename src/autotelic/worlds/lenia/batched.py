"""The torch path: a batch of rollouts by FFT, on any grid and any device."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from autotelic.worlds.lenia.rollout import Rollout
from autotelic.worlds.lenia.rule import GROWTHS, Rule, bump

_PATIENCE = 10  # Updates between two tests for a batch that stands still; each stalls a GPU.


@torch.inference_mode()
def roll_out(
    initials: NDArray[np.float32], rules: Sequence[Rule], updates: int, device: str
) -> list[Rollout]:
    """Run `initials`, shape (n, H, W), each under its rule."""
    count, height, width = initials.shape
    growths = torch.tensor([GROWTHS.index(rule.growth) for rule in rules], device=device)
    usual, *others = sorted({GROWTHS.index(rule.growth) for rule in rules})
    dy, dx = (np.minimum(np.arange(size), size - np.arange(size)) for size in (height, width))
    # An even kernel has a real spectrum.
    spectra = np.fft.rfft2([rule.kernel(dy, dx) for rule in rules]).real
    spectrum = torch.tensor(spectra, dtype=torch.float32, device=device)[..., None]
    numbers = [(rule.m, 1 / rule.s, 2 / rule.T, 1 / rule.T) for rule in rules]
    table = torch.tensor(numbers, dtype=torch.float32, device=device)
    peak, sharpness, rise, fall = table.T[..., None, None]

    previous = state = torch.tensor(initials, device=device)
    rows = state.new_empty((count, updates + 1, height))
    columns = state.new_empty((count, updates + 1, width))
    rows[:, 0], columns[:, 0] = state.sum(2), state.sum(1)
    for step in range(1, updates + 1):
        transform = torch.fft.rfft2(state)
        torch.view_as_real(transform).mul_(spectrum)
        z = torch.fft.irfft2(transform, s=(height, width)).sub_(peak).mul_(sharpness)
        bumps = bump(usual, z)
        for other in others:
            bumps = torch.where(growths[:, None, None] == other, bump(other, z), bumps)
        delta = (bumps * rise).sub_(fall)
        previous, state = state, delta.add_(state).clamp_(0, 1).nan_to_num_(0)
        rows[:, step], columns[:, step] = state.sum(2), state.sum(1)
        if step % _PATIENCE == 0 and torch.equal(state, previous):
            rows[:, step + 1 :] = rows[:, step, None]
            columns[:, step + 1 :] = columns[:, step, None]
            break
    parts = (tensor.cpu().numpy() for tensor in (state, previous, rows, columns))
    return [Rollout(*arrays) for arrays in zip(*parts, strict=True)]
