"""Settings of the goal explorer."""

from dataclasses import dataclass
from typing import Literal

from autotelic.errors import InputError
from autotelic.setting import Settings, setting


@dataclass(frozen=True)
class VaeSettings(Settings):
    """The beta-VAE whose means are the goal space."""

    size: int = setting(64, "Side of the reduced picture that it sees.", 8, 512, fixed=True)
    centre: bool = setting(True, "Roll each pattern to the middle first.", fixed=True)
    layers: int = setting(4, "Convolutions; each halves the picture.", 1, 7, fixed=True)
    channels: int = setting(16, "Channels in each convolution.", 1, 256, fixed=True)
    hidden: int = setting(256, "Width of the dense layers.", 1, 2048, fixed=True)
    latent: int = setting(8, "Dimensions of the goal space.", 1, 128, fixed=True)
    beta: float = setting(
        1.0, "Weight of the KL term; 5 leaves most axes idle at this size.", 0, 100
    )
    rate: float = setting(1e-3, "Adam's learning rate.", 1e-8, 0.1)
    decay: float = setting(1e-5, "Adam's weight decay.", 0, 1)
    batch: int = setting(64, "Pictures in a batch.", 1, 4096)
    steps: int = setting(40, "Batches in one retraining.", 1, 1_000_000)
    threads: int = setting(1, "CPU threads for training. The rounding depends on it.", 1, 256)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.size % 2**self.layers:
            raise InputError(
                f"size must be a multiple of {2**self.layers} for {self.layers} layers, "
                f"not {self.size}"
            )


@dataclass(frozen=True)
class ExplorerSettings(Settings):
    """How goals are chosen and reached, and when the goal space is retrained."""

    space: Literal["online"] = setting("online", "The goal space.", fixed=True)
    babbling: Literal["goal"] = setting("goal", "The space in which choices are made.")
    interest: Literal["uniform"] = setting("uniform", "How a goal is chosen.")
    inverse: Literal["nearest"] = setting("nearest", "How a goal becomes parameters.")
    random_start: int = setting(1000, "Random experiments before the first goal.", 0, 10**9)
    box: float = setting(3.0, "Goals are drawn within this of 0, on each axis.", 1e-6, 1000)
    retrain_every: int = setting(100, "K: experiments between two retrainings.", 1, 10**9)
    grow_after: int = setting(
        5000, "Past this many experiments, K grows in proportion to the history.", 1, 10**9
    )
    lag: float = setting(
        1.0, "Share of K for which the search goes on while the new model trains.", 0, 1
    )
    vae: VaeSettings = VaeSettings()
