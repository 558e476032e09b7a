"""Which of the explorer's choices suit a world, and which can't be made for it."""

from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from autotelic.errors import InputError
from autotelic.learners.goals.settings import ExplorerSettings
from autotelic.worlds.world import Schema

PICTURE_SIDE = 8  # A picture as its own goal is reduced to this, so that goals stay few numbers.
_LARGEST_MIXTURE = 200


def settle(settings: ExplorerSettings, schema: Schema) -> ExplorerSettings:
    """Replace each `auto`, and refuse a choice that does not fit the world."""

    def choose(name: str, default: Any) -> None:
        nonlocal settings
        if getattr(settings, name) == "auto":
            settings = replace(settings, **{name: default})

    vectors = schema.bounds is not None and not schema.pictures
    choose("space", "online" if schema.pictures else "outcome")
    choose("interest", "novelty" if vectors and settings.babbling == "goal" else "uniform")
    choose("inverse", "linear" if vectors else "nearest")
    needed = {"nearest": 2, "weighted": settings.weighted.neighbours, "linear": 7}[settings.inverse]
    # An online space means nothing until its first training is done.
    untrained = round(settings.retrain_every * (1 + settings.lag))
    choose("random_start", max(needed, untrained if settings.space == "online" else 0))

    settings = replace(settings, random_start=max(int(settings.random_start), schema.given))

    if settings.screen > 1 and not schema.previews:
        raise InputError("explorer.screen needs a world that has previews, such as Lenia")
    if settings.traits and not schema.traits:
        raise InputError("explorer.traits=true needs a world that has traits, and this has none")
    aimless = settings.babbling == "motor" or settings.fresh == 1
    if aimless and (settings.like.rows or settings.like.picture):
        raise InputError("explorer.like steers goals, and motor babbling or fresh=1 has none")
    if settings.babbling == "motor" and settings.interest == "niches":
        raise InputError("explorer.interest=niches aims at outcomes: use explorer.babbling=goal")
    if settings.space == "dino" and not find_spec("transformers"):
        raise InputError('explorer.space=dino needs an extra: pip install ".[dino]" in the clone')
    if schema.bounds is None:
        for name, only in (("babbling", "goal"), ("inverse", "nearest")):
            if getattr(settings, name) != only:
                raise InputError(
                    f"explorer.{name}={getattr(settings, name)} needs parameters that are a plain "
                    f"vector, and this world's are not: use {only}"
                )
    if settings.space != "outcome" and not schema.pictures:
        raise InputError(
            f"explorer.space={settings.space} needs pictures, and this world's outcome is a "
            "vector: use outcome"
        )
    axes = schema.params.shape[0] if settings.babbling == "motor" else dimensions(settings, schema)
    if settings.interest == "gmm" and axes > _LARGEST_MIXTURE:
        raise InputError(f"explorer.interest=gmm takes up to {_LARGEST_MIXTURE} axes, not {axes}")
    return settings


def dimensions(settings: ExplorerSettings, schema: Schema) -> int:
    """Return the number of axes of the goal space."""
    return own_axes(settings, schema) + settings.traits * schema.traits


def own_axes(settings: ExplorerSettings, schema: Schema) -> int:
    """Return how many of them come before the traits."""
    if settings.space == "dino":
        return settings.dino.axes
    if settings.space == "outcome":
        return PICTURE_SIDE**2 if schema.pictures else schema.observation.shape[0]
    if settings.space == "hand":
        return 5 if schema.feature_bounds is None else len(schema.feature_bounds)
    return settings.vae.latent
