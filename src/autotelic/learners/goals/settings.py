"""Settings of the goal explorer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from autotelic.errors import InputError
from autotelic.setting import Settings, setting


@dataclass(frozen=True)
class VaeSettings(Settings):
    """The beta-VAE whose means are the goal space."""

    size: int = setting(64, "Side of the reduced picture that it sees.", 8, 512, fixed=True)
    centre: bool = setting(True, "On a torus, roll each pattern to the middle first.", fixed=True)
    layers: int = setting(4, "Convolutions; each halves the picture.", 1, 7, fixed=True)
    channels: int = setting(16, "Channels in each convolution.", 1, 256, fixed=True)
    hidden: int = setting(256, "Width of the dense layers.", 1, 2048, fixed=True)
    latent: int = setting(8, "Dimensions of the goal space.", 1, 128, fixed=True)
    beta: float = setting(
        1.0, "Weight of the KL term; 5 leaves most axes idle at this size.", 0, 100
    )
    rate: float = setting(1e-3, "Adam's learning rate.", 1e-8, 0.1)
    decay: float = setting(1e-5, "Adam's weight decay.", 0, 1)
    batch: int = setting(
        16, "Pictures in a batch. Many small steps learn more than a few large.", 1, 4096
    )
    steps: int = setting(150, "Batches in one retraining.", 1, 1_000_000)
    epochs: int = setting(0, "If not 0, this many passes take the place of `steps`.", 0, 10_000)
    vary: Literal["symmetries", "paper"] = setting(
        "symmetries", "Train on the square's 8 orientations; or rolled, turned and flipped."
    )
    threads: int = setting(1, "CPU threads for training. The rounding depends on it.", 1, 256)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.size % 2**self.layers:
            raise InputError(
                f"size must be a multiple of {2**self.layers} for {self.layers} layers, "
                f"not {self.size}"
            )


@dataclass(frozen=True)
class CompetenceSettings(Settings):
    """How an error e becomes a competence, for `tree` and `gmm`."""

    measure: Literal["exponential", "distance", "exact"] = setting(
        "exponential", "exp(-power e), or -e, or 1 where e is 0 and else 0."
    )
    low: float = setting(0.0, "e is first raised to at least this.", 0, 1e9)
    high: float | Literal["auto"] = setting(
        "auto", "e is first capped at this: 10 for `tree`, 1 for `gmm`.", 0, 1e9
    )
    power: float = setting(1.0, "How fast the exponential falls.", 0, 1e9)


@dataclass(frozen=True)
class GridSettings(Settings):
    """Discretised progress."""

    cells: int = setting(400, "Most cells; each axis gets the same number of bins.", 1, 100_000)
    window: int = setting(10, "Scores that each cell remembers.", 2, 1000)
    progress: Literal["difference", "covariance"] = setting(
        "difference", "Newer mean less older mean, unsigned; or minus cov(time, error), from 0 up."
    )
    random: float = setting(0.3, "Chance of picking any cell, whatever its progress.", 0, 1)


# Each one's module and class in `interest/`.
INTERESTS = {
    "uniform": "base:Uniform",
    "grid": "grid:Grid",
    "tree": "tree:RegionTree",
    "gmm": "gmm:Gmm",
    "novelty": "novelty:Novelty",
    "niches": "niches:Niches",
}
if TYPE_CHECKING:
    InterestName = str
else:
    InterestName = Literal["auto", *INTERESTS]
Cut = Literal["random", "median", "middle", "best_interest_diff", "best_interest_product"]
Progress = Literal["abs_deriv_cov", "abs_deriv", "abs_deriv_smooth"]
Sampling = Literal["random", "greedy", "epsilon_greedy", "softmax"]


@dataclass(frozen=True)
class TreeSettings(Settings):
    """The regions of SAGG-RIAC (Baranes and Oudeyer 2013)."""

    leaf: int = setting(100, "Points at which a region splits.", 3, 10_000)
    depth: int = setting(20, "Most splits above a region.", 0, 100)
    cut: Cut = setting("best_interest_diff", "Where a region splits.")
    progress: Progress = setting("abs_deriv_smooth", "How progress is measured.")
    window: int = setting(50, "Newest points that progress is measured on.", 2, 10_000)
    sampling: Sampling = setting("softmax", "How a region is picked.")
    epsilon: float = setting(0.1, "Chance that `epsilon_greedy` picks at random.", 0, 1)
    temperature: float = setting(0.2, "Temperature of `softmax`.", 1e-9, 1e9)
    relative: bool = setting(True, "Divide by the highest value in `softmax`.")
    volume: bool = setting(True, "Weigh each region by its volume.")
    multiscale: bool = setting(False, "Let regions that have split compete too.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.window >= self.leaf:
            raise InputError(f"window must be below the leaf size {self.leaf}, not {self.window}")


@dataclass(frozen=True)
class GmmSettings(Settings):
    """Progress from a mixture of Gaussians (Moulin-Frier, Nguyen and Oudeyer 2014)."""

    window: int = setting(40, "Newest points that are fitted.", 2, 10_000)
    components: int = setting(6, "Gaussians in the mixture.", 1, 100)
    every: int = setting(10, "Experiments between two fits.", 1, 10**6)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.components > self.window:
            raise InputError(f"components must be at most the window, not {self.components}")


@dataclass(frozen=True)
class WeightedSettings(Settings):
    """Weighted nearest neighbours."""

    neighbours: int = setting(20, "Neighbours that are averaged.", 1, 1000)
    width: float = setting(0.1, "Standard deviation of their Gaussian weights.", 1e-9, 1e9)


@dataclass(frozen=True)
class NichesSettings(Settings):
    """Aiming at rare outcomes."""

    rivals: int = setting(16, "Rows of which the rarest is aimed at.", 1, 1000)
    wear: float = setting(
        0.03, "How much less a row counts for each child that it has had.", 0, 100
    )


@dataclass(frozen=True)
class PretrainSettings(Settings):
    """The examples and the training of the space `pretrained`."""

    source: str = setting("", "A run, or a folder of pictures; by default random draws.", path=True)
    rounds: int = setting(20, "Retrainings, of which the best in validation is kept.", 1, 10_000)


@dataclass(frozen=True)
class DinoSettings(Settings):
    """The space `dino`."""

    model: str = setting("facebook/dinov2-small", "Its name on the hub, or a folder.", fixed=True)
    size: int = setting(112, "Side of the picture that it sees.", 14, 1036, fixed=True)
    axes: int = setting(16, "Its features are projected to this many.", 1, 384, fixed=True)


@dataclass(frozen=True)
class LikeSettings(Settings):
    """Steering: more like these."""

    rows: tuple[int, ...] = setting((), "Rows to find more of.", 0, 10**12, ordered=False)
    picture: str = setting("", "A picture to find more like, light on dark.", path=True)
    share: float = setting(0.7, "Share of the goals that go to them.", 0, 1)


@dataclass(frozen=True)
class ExplorerSettings(Settings):
    """An explorer is a product of four choices. `auto` takes what suits the world."""

    space: Literal["auto", "outcome", "hand", "random", "pretrained", "online", "dino"] = setting(
        "auto", "The goal space: `outcome` for vectors, `online` for pictures.", fixed=True
    )
    babbling: Literal["goal", "motor"] = setting("goal", "Choose outcomes, or parameters.")
    interest: InterestName = setting(
        "auto", "How they are chosen: `novelty` for goals among vectors, else `uniform`."
    )
    inverse: Literal["auto", "nearest", "weighted", "linear"] = setting(
        "auto", "How a goal becomes parameters: `linear` between vectors, else `nearest`."
    )
    random_start: int | Literal["auto"] = setting(
        "auto",
        "Random experiments before the first choice; `auto` is what the models need.",
        0,
        10**9,
    )
    fresh: float = setting(0.0, "Share of later experiments that are random too.", 0, 1)
    screen: int = setting(1, "Candidates for each experiment, of which a model picks one.", 1, 1000)
    clip: bool = setting(False, "Clip outcomes to the goal box, as Explauto does.", fixed=True)
    traits: bool = setting(False, "Add the world's own traits to the goal space.", fixed=True)
    noise: float = setting(
        0.1, "Exploration noise on vector parameters, as a share of each range.", 0, 10
    )
    box: float = setting(3.0, "A VAE's goals are within this of 0, on each axis.", 1e-6, 1000)
    retrain_every: int = setting(100, "K: experiments between two retrainings.", 1, 10**9)
    grow_after: int = setting(
        5000, "Past this many experiments, K grows in proportion to the history.", 1, 10**9
    )
    lag: float = setting(
        1.0, "Share of K for which the search goes on while the new model trains.", 0, 1
    )
    vae: VaeSettings = VaeSettings()
    competence: CompetenceSettings = CompetenceSettings()
    grid: GridSettings = GridSettings()
    tree: TreeSettings = TreeSettings()
    gmm: GmmSettings = GmmSettings()
    weighted: WeightedSettings = WeightedSettings()
    niches: NichesSettings = NichesSettings()
    pretrain: PretrainSettings = PretrainSettings()
    dino: DinoSettings = DinoSettings()
    like: LikeSettings = LikeSettings()
