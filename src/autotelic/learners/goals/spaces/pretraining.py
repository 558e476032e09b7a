"""Training a goal space once, before the search, on examples of which half are animals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import RunError
from autotelic.seeds import Stream, generator

EXAMPLES = 558
_ANIMAL, _BATCH, _MOST_DRAWS = 1, 100, 20_000


def balanced(labels: NDArray[Any], count: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Return `count` rows, half animals and half non-animals. Rows repeat if there are too few."""
    pools = [np.flatnonzero(labels == _ANIMAL), np.flatnonzero(labels > _ANIMAL)]
    pools = [pool for pool in pools if len(pool)] or [np.arange(len(labels))]
    rows = [np.resize(rng.permutation(pool), -(-count // len(pools))) for pool in pools]
    return rng.permutation(np.concatenate(rows))[:count]


def make_examples(world: Any, summarise: Any, seed: int) -> NDArray[Any]:
    """Run random experiments until there are enough animals, and summarise the examples."""
    if not hasattr(world, "run"):
        raise RunError("explorer.space=pretrained needs examples, or a world that it can run")
    rng, schema = generator(seed, Stream.EXAMPLES, 0), world.schema
    summaries, labels = [], np.empty(0, int)
    while len(labels) < _MOST_DRAWS and (labels == _ANIMAL).sum() < EXAMPLES / (
        2 if schema.classes else 1
    ):
        if schema.bounds is None:
            params = np.array([world.sample(rng) for _ in range(_BATCH)], schema.params)
        else:
            params = rng.uniform(
                schema.bounds[:, 0], schema.bounds[:, 1], (_BATCH, len(schema.bounds))
            )
        outcomes = world.run(params, 2**51 + len(labels))
        summaries.append(summarise(outcomes))
        labels = np.append(
            labels, outcomes["label"] if schema.classes else np.full(_BATCH, _ANIMAL)
        )
    return np.concatenate(summaries)[balanced(labels, EXAMPLES, rng)]
