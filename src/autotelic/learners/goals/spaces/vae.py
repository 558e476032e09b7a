"""A convolutional beta-VAE (Higgins et al. 2017), with its optimiser."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.optim.adam import adam

from autotelic.learners.goals.settings import VaeSettings
from autotelic.learners.goals.spaces.glimpse import Pictures

_SLOTS = 32


class Vae(nn.Module):
    """All of its randomness comes from the generators that it is given."""

    def __init__(self, settings: VaeSettings, rng: np.random.Generator, device: str) -> None:
        super().__init__()
        self.settings, self.device = settings, device
        channels, hidden = settings.channels, settings.hidden
        side = settings.size // 2**settings.layers
        down: list[nn.Module] = []
        up: list[nn.Module] = []
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(rng.integers(2**63)))
            for outer in [1] + [channels] * (settings.layers - 1):
                down += [nn.Conv2d(outer, channels, 4, 2, 1), nn.ReLU(inplace=True)]
                up[:0] = [nn.ReLU(inplace=True), nn.ConvTranspose2d(channels, outer, 4, 2, 1)]
            self.encoder = nn.Sequential(
                *down,
                nn.Flatten(),
                *(nn.Linear(channels * side**2, hidden), nn.ReLU()),
                *(nn.Linear(hidden, hidden), nn.ReLU()),
                nn.Linear(hidden, 2 * settings.latent),
            )
            self.decoder = nn.Sequential(
                *(nn.Linear(settings.latent, hidden), nn.ReLU()),
                nn.Linear(hidden, channels * side**2),
                nn.Unflatten(1, (channels, side, side)),
                *up,
            )
        self.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._moments: dict[str, dict[str, Tensor]] = {}

    def encode(self, pictures: Pictures, first_row: int = 0) -> NDArray[np.float32]:
        """Return the means, shape (n, latent), of `pictures`, shape (n, size, size).

        Rounding depends on the size of a batch and the place in it. So row r always takes slot
        r mod 32 of 32, and a resumed run gets the codes that the unbroken one had.
        """
        codes = np.empty((len(pictures), self.settings.latent), np.float32)
        batch = np.zeros((_SLOTS, *pictures.shape[1:]), np.uint8)
        with self._threads(), torch.no_grad():
            for start in range(-(first_row % _SLOTS), len(pictures), _SLOTS):
                low, high = max(start, 0), min(start + _SLOTS, len(pictures))
                slots = slice(low - start, high - start)
                batch[slots] = pictures[low:high]
                means = self.encoder(self._tensor(batch))[slots, : self.settings.latent]
                codes[low:high] = means.cpu().numpy()
        return codes

    def learn(self, pictures: Pictures, rng: np.random.Generator) -> tuple[float, float]:
        """Take one step on a batch. Returns its reconstruction loss and KL, for each picture."""
        noise = rng.standard_normal((len(pictures), self.settings.latent), np.float32)
        with self._threads(), torch.enable_grad():
            reconstruction, kl = self._losses(pictures, torch.from_numpy(noise).to(self.device))
            self._step(reconstruction + self.settings.beta * kl)
        return reconstruction.item(), kl.item()

    def evaluate(self, pictures: Pictures) -> float:
        """Return the loss for each picture, decoding from the means."""
        with self._threads(), torch.no_grad():
            reconstruction, kl = self._losses(pictures, 0.0)
        return reconstruction.item() + self.settings.beta * kl.item()

    def save(self) -> dict[str, NDArray[Any]]:
        """Return copies of the weights, under `model.`, and of the optimiser's state."""
        tensors = {f"model.{name}": tensor for name, tensor in self.state_dict().items()}
        for name, moments in self._moments.items():
            tensors |= {f"adam.{name}.{part}": tensor for part, tensor in moments.items()}
        return {name: tensor.cpu().numpy().copy(order="C") for name, tensor in tensors.items()}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        """Take up what `save` returned."""
        self.load_state_dict(
            {name: torch.tensor(state[f"model.{name}"]) for name in self.state_dict()}
        )
        self._moments = self._new_moments() if any(key.startswith("adam.") for key in state) else {}
        for name, moments in self._moments.items():
            for part, tensor in moments.items():
                tensor.copy_(torch.tensor(state[f"adam.{name}.{part}"]))

    def _new_moments(self) -> dict[str, dict[str, Tensor]]:
        """The fused step pairs elements by address, so each has the layout of its weight."""
        return {
            name: {
                "step": weight.new_zeros(()),
                "exp_avg": torch.zeros_like(weight),
                "exp_avg_sq": torch.zeros_like(weight),
            }
            for name, weight in self.named_parameters()
        }

    def _step(self, loss: Tensor) -> None:
        """The class `Adam` would import torch's compiler, which takes as long as torch itself."""
        self._moments = self._moments or self._new_moments()
        self.zero_grad()
        loss.backward()
        weights: list[Any] = list(self.parameters())
        parts = zip(*map(dict.values, self._moments.values()), strict=True)
        steps, means, squares = map(list, parts)
        with torch.no_grad():
            adam(
                *(weights, [weight.grad for weight in weights], means, squares, [], steps),
                lr=self.settings.rate,
                weight_decay=self.settings.decay,
                beta1=0.9,
                beta2=0.999,
                eps=1e-8,
                fused=True,
                amsgrad=False,
                maximize=False,
            )

    def _losses(self, pictures: Pictures, noise: Tensor | float) -> tuple[Tensor, Tensor]:
        target = self._tensor(pictures)
        mean, log_variance = self.encoder(target).chunk(2, dim=1)
        log_variance = log_variance.clamp(max=20)  # One outlier must not overflow the weights.
        logits = self.decoder(mean + noise * (log_variance / 2).exp())
        error = nn.functional.binary_cross_entropy_with_logits(logits, target, reduction="sum")
        kl = (mean**2 + log_variance.exp() - log_variance - 1).sum() / 2
        return error / len(pictures), kl / len(pictures)

    def _tensor(self, pictures: Pictures) -> Tensor:
        batch = torch.tensor(pictures[:, None], device=self.device) / 255
        return batch.contiguous(memory_format=torch.channels_last)

    @contextmanager
    def _threads(self) -> Iterator[None]:
        before = torch.get_num_threads()
        torch.set_num_threads(self.settings.threads)
        try:
            yield
        finally:
            torch.set_num_threads(before)
