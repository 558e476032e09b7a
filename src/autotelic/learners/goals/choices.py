"""Which of the explorer's choices suit a world, and which can't be made for it."""

from dataclasses import replace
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
    if settings.space == "outcome":
        return PICTURE_SIDE**2 if schema.pictures else schema.observation.shape[0]
    if settings.space == "hand":
        return 5 if schema.feature_bounds is None else len(schema.feature_bounds)
    return settings.vae.latent
