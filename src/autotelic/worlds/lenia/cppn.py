"""Initial states drawn by a recurrent compositional pattern-producing network (Stanley 2007).

A genome is three fields of a parameter record. Node 0 is the output, and a link's source is one of
the four inputs (1, y, x, distance from the centre) or, counting on from those, a node.

    activation  (nodes,)             0 no node, 1 Gaussian, 2 sigmoid
    link        (nodes, 4 + nodes)   into a node from a source: 0 none, 1 disabled, 2 enabled
    weight      (nodes, 4 + nodes)
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

INPUTS = 4
OUTPUT = 0
ABSENT, GAUSSIAN, SIGMOID = range(3)
DISABLED, ENABLED = 1, 2
AXES = {"activation": ("node",), "link": ("node", "source"), "weight": ("node", "source")}

_ROUNDS = 4
_WEIGHT_LIMIT = 3
_FIRST_LINKS = [
    *((node, source) for node in (0, 1) for source in range(INPUTS)),
    *((0, INPUTS), (0, INPUTS + 1), (1, INPUTS + 1)),
]


def genome_fields(nodes: int) -> list[tuple[Any, ...]]:
    """Return the fields of a genome with room for this many nodes."""
    links = (nodes, INPUTS + nodes)
    return [("activation", "i1", (nodes,)), ("link", "i1", links), ("weight", "f4", links)]


def randomise(genome: Any, rng: np.random.Generator) -> None:
    """Give an empty genome an output, a hidden node, and 7 of the 11 links between them."""
    genome["activation"][:2] = _new_activation(rng), _new_activation(rng)
    for choice in rng.choice(len(_FIRST_LINKS), 7, replace=False):
        node, source = _FIRST_LINKS[choice]
        _connect(genome, node, source, _new_weight(node, source, rng))


def mutate(genome: Any, rng: np.random.Generator) -> None:
    """Mutate a genome in place, with the chances of Reinke et al. (2020)."""
    for chance, change in (
        (0.02, _split_link),
        (0.02, _delete_node),
        (0.05, _add_link),
        (0.01, _delete_link),
    ):
        if rng.random() < chance:
            change(genome, rng)
    link, weight, activation = genome["link"], genome["weight"], genome["activation"]
    for node, source in np.argwhere(link).tolist():
        draw = rng.random()
        if draw < 0.05:
            weight[node, source] = _limited(weight[node, source] + rng.normal())
        elif draw < 0.06:
            weight[node, source] = _new_weight(node, source, rng)
        if rng.random() < 0.02:
            link[node, source] = ENABLED if rng.random() < 0.5 else DISABLED
    for node in np.flatnonzero(activation).tolist():
        if rng.random() < 0.1:
            activation[node] = _new_activation(rng)


def jitter(genome: Any, spread: float, rng: np.random.Generator) -> None:
    """Add Gaussian noise to the weight of every link, in place."""
    linked = genome["link"] > 0
    weights = rng.normal(genome["weight"][linked], spread)
    genome["weight"][linked] = np.clip(weights, -_WEIGHT_LIMIT, _WEIGHT_LIMIT)


def render(genome: Any, size: int) -> NDArray[np.float32]:
    """Return the initial state, shape (size, size)."""
    weight = np.where(genome["link"] == ENABLED, genome["weight"], np.float32(0))
    nodes = np.flatnonzero(genome["activation"]).tolist()
    y, x, distance = _inputs(size)
    drive = {
        node: weight[node, 3] * distance + weight[node, 2] * x + (weight[node, 1] * y + bias)
        for node, bias in zip(nodes, weight[nodes, 0], strict=True)
    }
    values: dict[int, NDArray[np.float32]] = {}
    for left in reversed(range(_ROUNDS)):
        before, values = values, {}
        for node in nodes if left else [OUTPUT]:
            z = drive[node]
            for source, value in before.items():
                if weight[node, INPUTS + source]:
                    z = z + weight[node, INPUTS + source] * value
            values[node] = _activate(genome["activation"][node], z)
    return 1 - np.abs(values[OUTPUT])


def _activate(activation: int, z: NDArray[np.float32]) -> Any:
    if activation == SIGMOID:
        return np.tanh(2.5 * z)  # Equal to 2 / (1 + exp(-5z)) - 1.
    # The floor changes nothing in float32, and avoids slow subnormal numbers.
    return 2 * np.exp(np.maximum(-6.25 * z * z, -30)) - 1


@cache
def _inputs(size: int) -> tuple[NDArray[np.float32], ...]:
    x = np.linspace(-2, 2, size)
    return tuple(part.astype(np.float32) for part in (x[:, None], x, np.hypot(x[:, None], x)))


def _limited(weight: float) -> float:
    return max(-_WEIGHT_LIMIT, min(_WEIGHT_LIMIT, weight))


def _new_weight(node: int, source: int, rng: np.random.Generator) -> float:
    return _limited(rng.normal(0, 0.5 if source == INPUTS + node else 0.4))


def _new_activation(rng: np.random.Generator) -> int:
    return GAUSSIAN if rng.random() < 0.5 else SIGMOID


def _connect(genome: Any, node: int, source: int, weight: float) -> None:
    genome["link"][node, source], genome["weight"][node, source] = ENABLED, weight


def _split_link(genome: Any, rng: np.random.Generator) -> None:
    links, free = np.argwhere(genome["link"]), np.flatnonzero(genome["activation"] == ABSENT)
    if len(links) and len(free):
        node, source = rng.choice(links)
        genome["link"][node, source] = DISABLED
        genome["activation"][free[0]] = _new_activation(rng)
        _connect(genome, free[0], source, 1)
        _connect(genome, node, INPUTS + free[0], genome["weight"][node, source])


def _delete_node(genome: Any, rng: np.random.Generator) -> None:
    hidden = np.flatnonzero(genome["activation"])[1:]
    if len(hidden):
        node = rng.choice(hidden)
        genome["activation"][node] = ABSENT
        for table in (genome["link"], genome["weight"]):
            table[node] = table[:, INPUTS + node] = 0


def _add_link(genome: Any, rng: np.random.Generator) -> None:
    nodes = np.flatnonzero(genome["activation"])
    node, source = rng.choice(nodes), rng.choice([*range(INPUTS), *(INPUTS + nodes)])
    if not genome["link"][node, source] and (node, source) != (OUTPUT, INPUTS + OUTPUT):
        _connect(genome, node, source, _new_weight(node, source, rng))


def _delete_link(genome: Any, rng: np.random.Generator) -> None:
    links = np.argwhere(genome["link"])
    if len(links):
        node, source = rng.choice(links)
        genome["link"][node, source] = genome["weight"][node, source] = 0
