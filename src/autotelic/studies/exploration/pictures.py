"""The user's pictures and earlier runs, as things to pretrain on or to steer toward."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from autotelic.errors import InputError
from autotelic.learners.goals.settings import ExplorerSettings
from autotelic.learners.goals.spaces.pretraining import EXAMPLES, balanced
from autotelic.learners.goals.spaces.summaries import summariser
from autotelic.seeds import Stream, generator
from autotelic.storage.reader import names_a_run, open_run
from autotelic.worlds.pictures import SUFFIXES, read_picture
from autotelic.worlds.world import Schema


def as_observation(path: Path, schema: Schema) -> NDArray[Any]:
    """Return a picture as an observation: by brightness, upright, over black, shrunk to fit."""
    height, width, *channels = schema.observation.shape
    grey = read_picture(path, max(height, width), "black").convert("L")
    grey.thumbnail((width, height))  # A smaller picture keeps its scale: a pixel is a cell.
    canvas = Image.new("L", (width, height))
    canvas.paste(grey, ((width - grey.width) // 2, (height - grey.height) // 2))
    values = np.array(canvas)
    if schema.observation.base != np.uint8 or schema.outcome_bounds is not None:
        low, high = (0, 1) if schema.outcome_bounds is None else schema.outcome_bounds[0]
        values = low + (high - low) * (values / 255)
    return np.broadcast_to(values[..., None], (height, width, *channels)) if channels else values


def _outcomes(observations: Any, schema: Schema) -> NDArray[Any]:
    outcomes = np.zeros(len(observations), schema.outcome)
    outcomes["observation"] = observations
    return outcomes


def liked(settings: ExplorerSettings, world: Any) -> NDArray[Any] | None:
    """Return the outcome that `like.picture` shows, if there is one."""
    if not settings.like.picture:
        return None
    if not world.schema.pictures:
        raise InputError("explorer.like.picture needs a world whose outcomes are pictures")
    picture = as_observation(Path(settings.like.picture), world.schema)
    return (
        world.resembling(picture)
        if hasattr(world, "resembling")
        else _outcomes([picture], world.schema)
    )


def examples(settings: ExplorerSettings, schema: Schema, seed: int) -> NDArray[Any] | None:
    """Return summaries of the pictures in `pretrain.source`, if the goal space wants them."""
    source, rng = settings.pretrain.source, generator(seed, Stream.EXAMPLES, 0)
    if settings.space != "pretrained" or not source:
        return None
    if names_a_run(source):
        run = open_run(source)
        if not run.count or run["observation"].shape[1:] != schema.observation.shape:
            raise InputError(f"{source} has no observations of shape {schema.observation.shape}")
        rows = balanced(run["label"][:] if "label" in run else np.ones(run.count), EXAMPLES, rng)
        pictures = (run["observation"][row] for row in rows.tolist())
    else:
        files = sorted(f for f in Path(source).rglob("[!.]*") if f.suffix.lower() in SUFFIXES)
        if not files:
            raise InputError(f"explorer.pretrain.source={source} is no run, and holds no pictures")
        pictures = (
            as_observation(files[i], schema) for i in rng.permutation(len(files))[:EXAMPLES]
        )
    summarise = summariser(settings, schema)
    return np.concatenate([summarise(_outcomes([picture], schema)) for picture in pictures])
