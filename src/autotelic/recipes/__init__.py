"""The built-in studies: what each one's settings are made of, and a TOML file of its defaults."""

from dataclasses import dataclass, make_dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

from autotelic.devices import Device
from autotelic.errors import InputError
from autotelic.learners.curiosity.settings import CuriositySettings
from autotelic.learners.goals.settings import ExplorerSettings
from autotelic.learners.memory.settings import MemorySettings
from autotelic.recipes.watching import AlertSettings, FederationSettings, PopulationSettings
from autotelic.setting import Settings, setting, variants_of, varied
from autotelic.worlds.arm.settings import ArmSettings
from autotelic.worlds.automata.settings import ElementarySettings, LifeSettings
from autotelic.worlds.camera.settings import CameraSettings
from autotelic.worlds.custom.settings import CallSettings
from autotelic.worlds.lenia.settings import LeniaSettings

_BUDGET = "Experiments, frames or items in all. A camera takes `forever`, and a memory `all`."


@dataclass(frozen=True)
class Config(Settings):
    """What every recipe takes."""

    unit: ClassVar[str] = "experiment"
    takes_gpus: ClassVar[bool] = True
    simulator: ClassVar[str] = ""  # MODULE:CLASS of a world that its own settings suffice to build.

    recipe: str = setting("", "The kind of study.", fixed=True)
    budget: int | str = setting(5000, _BUDGET, 1, 10**12)
    seed: int = setting(0, "Seeds everything that is random.", 0, 2**63 - 1, fixed=True)
    shards: int | Literal["auto"] = setting(
        "auto", "Actors that simulate: one for each CPU, up to the blocks in a round.", 1, 1024
    )
    device: Device = setting("auto", "Where to simulate and train; auto takes a GPU if it can.")

    def learners(self) -> int:
        """Return how many actors, besides shards, may want a GPU."""
        return 1

    def nodes(self) -> list[str]:
        """Return the Ray resources that it pins actors to."""
        return []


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

    simulator: ClassVar[str] = "autotelic.worlds.lenia:Lenia"
    lenia: LeniaSettings = LeniaSettings()


@dataclass(frozen=True)
class ArmConfig(ExplorationConfig):
    """The `arm` recipe."""

    takes_gpus: ClassVar[bool] = False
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
class CameraConfig(CuriositySettings, Config):
    """The `camera` recipe."""

    unit: ClassVar[str] = "frame"
    budget: int | Literal["forever"] = setting(8000, _BUDGET, 1, 10**12)
    disk: float = setting(5000, "Megabytes that a camera run may take.", 1, 10**9)
    commit_seconds: float = setting(60, "The most between a camera run's commits.", 0, 10**5)
    camera: CameraSettings = CameraSettings()
    cameras: dict[str, dict[str, Any]] = variants_of(
        "camera", "Several cameras: `cameras.NAME.KEY` takes the place of `camera.KEY` for each."
    )
    population: PopulationSettings = PopulationSettings()
    alerts: AlertSettings = AlertSettings()
    federation: FederationSettings = FederationSettings()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.federation.url and not self.has_networks:
            raise InputError(
                f"federation.url needs world models, and policy={self.policy} has none"
            )
        if len({name.lower() for name in self.named_cameras}) < len(self.cameras):
            raise InputError("cameras must have names that differ in more than their capitals")

    @cached_property
    def named_cameras(self) -> dict[str, CameraSettings]:
        """Each camera's settings."""
        named = {
            name: varied(self.camera, keys, f"cameras.{name}.")
            for name, keys in self.cameras.items()
        }
        return named or {"camera": self.camera}

    @property
    def live(self) -> bool:
        """Whether any camera is real."""
        return any(camera.real for camera in self.named_cameras.values())

    def learners(self) -> int:
        return 2 * self.population.size + len(self.named_cameras)

    def nodes(self) -> list[str]:
        return [camera.node for camera in self.named_cameras.values() if camera.node]


@dataclass(frozen=True)
class MemoryConfig(Config):
    """The `memory` recipe."""

    unit: ClassVar[str] = "item"
    takes_gpus: ClassVar[bool] = False
    budget: int | Literal["all"] = setting("all", _BUDGET, 1, 10**12)
    memory: MemorySettings = MemorySettings()


def simulated(name: str, settings: type[Settings], simulator: str) -> type[Config]:
    """Return the recipe of a world that takes only its own settings, in a section of its name."""
    kind = make_dataclass(
        f"{name.title()}Config",
        [(name, settings, settings())],
        bases=(ExplorationConfig,),
        namespace={"simulator": simulator, "__doc__": f"The `{name}` recipe."},
        frozen=True,
    )
    kind.__module__, globals()[kind.__name__] = __name__, kind  # So that it pickles by name.
    return kind


RECIPES: dict[str, type[Config]] = {
    "lenia": LeniaConfig,
    "elementary": simulated(
        "elementary", ElementarySettings, "autotelic.worlds.automata.elementary:Elementary"
    ),
    "life": simulated("life", LifeSettings, "autotelic.worlds.automata.life:Life"),
    "arm": ArmConfig,
    "camera": CameraConfig,
    "memory": MemoryConfig,
    "custom": CustomConfig,
}
