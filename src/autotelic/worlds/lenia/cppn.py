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

from autotelic.compiled import compiled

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
    for choice in rng.choice(len(_FIRST_LINKS), 7, replace=False).tolist():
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
    for node, source in zip(*(axis.tolist() for axis in link.nonzero()), strict=True):
        draw = rng.random()
        if draw < 0.05:
            weight[node, source] = _limited(weight[node, source] + rng.normal())
        elif draw < 0.06:
            weight[node, source] = _new_weight(node, source, rng)
        if rng.random() < 0.02:
            link[node, source] = ENABLED if rng.random() < 0.5 else DISABLED
    for node in activation.nonzero()[0].tolist():
        if rng.random() < 0.1:
            activation[node] = _new_activation(rng)


def jitter(genome: Any, spread: float, rng: np.random.Generator) -> None:
    """Add Gaussian noise to the weight of every link, in place."""
    linked, weight = genome["link"].nonzero(), genome["weight"]
    weights = weight[linked] + rng.normal(0, spread, len(linked[0]))
    weight[linked] = np.minimum(np.maximum(weights, -_WEIGHT_LIMIT), _WEIGHT_LIMIT)


def render(genomes: Any, size: int) -> NDArray[np.float32]:
    """Return the initial state of a genome, shape (size, size), or those of rows of genomes."""
    activations = np.atleast_2d(genomes["activation"])
    weights = np.where(genomes["link"] == ENABLED, genomes["weight"], np.float32(0))
    weights, planes = weights.reshape(*activations.shape, -1), np.full(activations.shape, -1)
    values = np.empty((0, size, size), np.float32)
    for left in reversed(range(_ROUNDS)):
        # A plane for each node, the Gaussians first, so that numpy takes each kind in one sweep.
        wanted = activations if left else activations[:, : OUTPUT + 1]
        gaussians, sigmoids = (np.argwhere(wanted == kind) for kind in (GAUSSIAN, SIGMOID))
        nodes = np.ascontiguousarray(np.concatenate([gaussians, sigmoids]))
        values = _sums(weights, nodes, values, planes, *_inputs(size))
        planes[nodes[:, 0], nodes[:, 1]] = np.arange(len(nodes))
        _gaussian(values[: len(gaussians)])
        _sigmoid(values[len(gaussians) :])
    return np.reshape(1 - np.abs(values[planes[:, OUTPUT]]), (*genomes.shape, size, size))


@compiled
def _sums(
    weights: NDArray[np.float32],
    nodes: NDArray[np.intp],
    values: NDArray[np.float32],
    planes: NDArray[np.intp],
    axis: NDArray[np.float32],
    distance: NDArray[np.float32],
) -> NDArray[np.float32]:
    """Return the weighted sum into each (genome, node). `planes` finds a source in `values`."""
    size = len(axis)
    sums = np.empty((len(nodes), size, size), np.float32)
    for i, (genome, node) in enumerate(nodes):
        bias, along_y, along_x, outward = weights[genome, node, :INPUTS]
        for y in range(size):
            level = along_y * axis[y] + bias
            for x in range(size):
                sums[i, y, x] = outward * distance[y, x] + along_x * axis[x] + level
        for source, plane in enumerate(planes[genome]):
            weight = weights[genome, node, INPUTS + source]
            if weight and plane >= 0:
                total, value = sums[i].ravel(), values[plane].ravel()
                for cell in range(size * size):
                    total[cell] += weight * value[cell]
    return sums


def _gaussian(z: NDArray[np.float32]) -> None:
    z *= -6.25 * z
    # The floor changes nothing in float32, and avoids slow subnormal numbers.
    np.exp(z.clip(-30, 0, out=z), out=z)
    z += z
    z -= 1


def _sigmoid(z: NDArray[np.float32]) -> None:
    z *= 2.5
    np.tanh(z, out=z)  # Equal to 2 / (1 + exp(-5z)) - 1.


@cache
def _inputs(size: int) -> tuple[NDArray[np.float32], ...]:
    x = np.linspace(-2, 2, size)
    return x.astype(np.float32), np.hypot(x[:, None], x).astype(np.float32)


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
