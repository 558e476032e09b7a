"""The built-in studies: what each one's settings are made of, and a TOML file of its defaults."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from autotelic.devices import Device
from autotelic.errors import InputError
from autotelic.learners.goals.settings import ExplorerSettings
from autotelic.learners.memory.settings import MemorySettings
from autotelic.setting import Settings, setting
from autotelic.worlds.arm.settings import ArmSettings
from autotelic.worlds.automata.settings import ElementarySettings, LifeSettings
from autotelic.worlds.custom.settings import CallSettings
from autotelic.worlds.lenia.settings import LeniaSettings

_BUDGET = "Experiments, frames or items in all. A camera takes `forever`, and a memory `all`."


@dataclass(frozen=True)
class Config(Settings):
    """What every recipe takes."""

    unit: ClassVar[str] = "experiment"

    recipe: str = setting("", "The kind of study.", fixed=True)
    budget: int | str = setting(5000, _BUDGET, 1, 10**12)
    seed: int = setting(0, "Seeds everything that is random.", 0, 2**63 - 1, fixed=True)
    shards: int | Literal["auto"] = setting(
        "auto", "Actors that simulate: one for each CPU, up to the blocks in a round.", 1, 1024
    )
    device: Device = setting("auto", "Where to simulate and train; auto takes a GPU if it can.")


@dataclass(frozen=True)
class ExplorationConfig(Config):
    """What every goal exploration takes."""

    budget: int = setting(5000, _BUDGET, 1, 10**12)
    round: int = setting(50, "Experiments that are proposed together.", 1, 10**6)
    commit_every: int = setting(50, "Experiments between commits; at least a round.", 1, 10**7)
    block: int = setting(10, "Experiments in a task, and pictures in a file.", 1, 10**5, fixed=True)
    explorer: ExplorerSettings = ExplorerSettings()


@dataclass(frozen=True)
class TestSettings(Settings):
    """Measuring how near the learner gets to goals that it does not learn from."""

    goals: str = setting("", "A CSV file of goals. The arm has its own.", fixed=True, path=True)
    at: tuple[int, ...] = setting(
        (), "Rows at which to test, and the last; by default 100, 200, 300, 500, 1000...", 1, 10**12
    )


@dataclass(frozen=True)
class LeniaConfig(ExplorationConfig):
    """The `lenia` recipe."""

    lenia: LeniaSettings = LeniaSettings()


@dataclass(frozen=True)
class ElementaryConfig(ExplorationConfig):
    """The `elementary` recipe."""

    elementary: ElementarySettings = ElementarySettings()


@dataclass(frozen=True)
class LifeConfig(ExplorationConfig):
    """The `life` recipe."""

    life: LifeSettings = LifeSettings()


@dataclass(frozen=True)
class ArmConfig(ExplorationConfig):
    """The `arm` recipe."""

    arm: ArmSettings = ArmSettings()
    test: TestSettings = TestSettings()


@dataclass(frozen=True)
class CustomConfig(ExplorationConfig):
    """The recipe that `world=MODULE:NAME` takes."""

    world: str = setting("", "The function: MODULE:NAME or FILE.py:NAME.", fixed=True)
    call: CallSettings = CallSettings()
    test: TestSettings = TestSettings()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(self.world.rpartition(":")):
            raise InputError(f"world must be MODULE:NAME or FILE.py:NAME, not {self.world!r}")


@dataclass(frozen=True)
class MemoryConfig(Config):
    """The `memory` recipe."""

    unit: ClassVar[str] = "item"
    budget: int | Literal["all"] = setting("all", _BUDGET, 1, 10**12)
    memory: MemorySettings = MemorySettings()


RECIPES: dict[str, type[Config]] = {
    "lenia": LeniaConfig,
    "elementary": ElementaryConfig,
    "life": LifeConfig,
    "arm": ArmConfig,
    "memory": MemoryConfig,
    "custom": CustomConfig,
}
