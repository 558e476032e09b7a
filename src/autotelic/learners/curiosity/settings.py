"""Settings of a curious camera's learners."""

from dataclasses import dataclass
from typing import Literal

from autotelic.errors import InputError
from autotelic.setting import Settings, setting

HEAD_WIDTH = 32


@dataclass(frozen=True)
class LifeSettings(Settings):
    """How long a model trains at a time, and in all."""

    first: int = setting(20, "The fewest epochs in a fresh model's first restart.", 1, 10**4)
    patience: int = setting(2, "Epochs that a plateau is judged over.", 1, 10**4)
    plateau: float = setting(0.05, "How near the last loss is to their mean on a plateau.", 0, 100)
    epochs: int = setting(300, "Epochs in all, after which a fresh model takes the slot.", 1, 10**9)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.epochs < (least := 2 * max(self.first, self.patience + 1)):
            raise InputError(f"epochs must be at least {least}, or models would retire unused")


@dataclass(frozen=True)
class ModelSettings(Settings):
    """The world model."""

    image: int = setting(64, "The side of the picture that it encodes.", 16, 512, fixed=True)
    patch: int = setting(16, "The side of a token's patch.", 4, 64, fixed=True)
    width: int = setting(64, "The width of the encoders.", 32, 1024, fixed=True)
    layers: int = setting(2, "The layers of the encoders.", 1, 24, fixed=True)
    predictor_width: int = setting(64, "The width of the predictor.", 32, 1024, fixed=True)
    predictor_layers: int = setting(2, "The layers of the predictor.", 1, 24, fixed=True)
    rate: float = setting(1e-3, "The peak learning rate of encoder and predictor.", 0, 1)
    surprise_rate: float = setting(4e-3, "That of the head that scores surprise.", 0, 1)
    momentum: float = setting(0.98, "The target encoder's at birth. It rises to 1.", 0, 1)
    batch: int = setting(16, "Examples in a batch.", 2, 1024)
    accumulate: int = setting(1, "Batches in an update.", 1, 1024)
    epoch: int = setting(
        160, "Examples in an epoch: a third new, and the rest replayed.", 6, 10**5, fixed=True
    )
    replay: int = setting(24, "Past cycles whose examples are kept, as `disk` allows.", 2, 10**4)
    life: LifeSettings = LifeSettings()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.image % self.patch or self.image // self.patch > 32:
            raise InputError(
                f"image must be 1 to 32 times patch, not {self.image} for {self.patch}"
            )
        for name in ("width", "predictor_width"):
            _check_width(name, getattr(self, name))

    @property
    def parameters(self) -> int:
        """About how many numbers it has, without the target encoder."""
        tokens = (self.image // self.patch) ** 2
        encoder = self.width * (12 * self.width * self.layers + 3 * self.patch**2 + tokens)
        width = self.predictor_width
        return encoder + width * (12 * width * self.predictor_layers + 2 * self.width + tokens)


@dataclass(frozen=True)
class AgentSettings(Settings):
    """The agent, and its dreams."""

    actions: Literal["jumps", "steps"] = setting(
        "jumps", "Go to any view, or make one of the original's 21 small moves.", fixed=True
    )
    reward: Literal["surprise", "gradient"] = setting(
        "surprise", "New surprises, or the size of the encoder's gradient.", fixed=True
    )
    explore: float = setting(
        0.1, "The share of its actions that are random. Jumps favour stale views.", 0, 1
    )
    longest_gap: int = setting(
        150,
        "The most frames that a view goes unwatched, if twice the views; 0 is no limit.",
        0,
        10**6,
    )
    width: int = setting(32, "The width of its networks.", 32, 1024, fixed=True)
    layers: int = setting(
        0, "Transformer layers over the tokens; 0 averages them.", 0, 24, fixed=True
    )
    rate: float = setting(5e-3, "Its peak learning rate.", 0, 1)
    discount: float = setting(0.98, "What a reward one frame later is worth.", 0, 0.9999)
    follow: float = setting(0.3, "How far the target critic follows at each update.", 0, 1)
    batch: int = setting(32, "Dreamt moves in an update.", 1, 4096)
    dreams: int = setting(64, "Dreams that a world model has at a time.", 1, 5000)
    horizon: int = setting(10, "Moves in a dream.", 1, 100)
    life: LifeSettings = LifeSettings()

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_width("width", self.width)


def _check_width(name: str, width: int) -> None:
    if width % HEAD_WIDTH:
        raise InputError(f"{name} must be a multiple of {HEAD_WIDTH}, not {width}")


@dataclass(frozen=True)
class CuriositySettings(Settings):
    """How a camera chooses where to look, and what surprises it."""

    policy: Literal["curious", "patrol", "random", "scheduler"] = setting(
        "curious", "What chooses the next view. All but the first are baselines.", fixed=True
    )
    detector: Literal["auto", "model", "pixel"] = setting(
        "auto", "What scores surprise: the world model if curious, and else pixels.", fixed=True
    )
    threshold: float = setting(5, "The score that raises an alarm.", -100, 1000)
    frame: int | Literal["auto"] = setting(
        "auto", "The side of a stored frame: 64, or 128 with a real camera.", 32, 512, fixed=True
    )
    model: ModelSettings = ModelSettings()
    agent: AgentSettings = AgentSettings()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.frame != "auto" and self.frame % 8:
            raise InputError(f"frame must be a multiple of 8, not {self.frame}")

    @property
    def by_pixels(self) -> bool:
        """Whether the pixel detector scores surprise."""
        return self.detector == "pixel" or (self.detector == "auto" and self.policy != "curious")

    @property
    def has_networks(self) -> bool:
        """Whether it needs world models."""
        return self.policy == "curious" or not self.by_pixels

    @property
    def side(self) -> int:
        """The side of a frame."""
        return 64 if self.frame == "auto" else self.frame
