"""Each experiment as the page needs it: to list its parameters, and to run it again."""

from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.worlds.automata.elementary import Elementary
from autotelic.worlds.automata.life import Life
from autotelic.worlds.automata.settings import rule_name
from autotelic.worlds.lenia import Lenia, cppn, starts
from autotelic.worlds.torus import cropped, occupied

_STARTS = {starts.CPPN: "a CPPN", starts.PATCH: "a patch of noise", starts.BODY: "a stored body"}


def experiment(world: Lenia | Elementary | Life, params: Any) -> dict[str, Any]:
    """Return the `params` to list, and the `start` that static/starts.js draws."""
    if isinstance(world, Lenia):
        rule = vars(world.rule(params)) | {"start": _STARTS[params["start"]]}
        return {"params": rule, "start": _lenia_start(world, params)}
    listed = {name: params[name].item() for name in ("rule", "width", "density")}
    listed["seed"] = str(params["seed"])  # JavaScript would round it.
    if isinstance(world, Life):
        listed["rule"] = rule_name(listed["rule"])
    soup = np.atleast_2d(world.soup(params, 2 if isinstance(world, Life) else 1))
    return {"params": listed, "start": _cells(soup)}


def _lenia_start(world: Lenia, params: Any) -> dict[str, Any]:
    if params["start"] == starts.CPPN:
        genome = params["cppn"]
        enabled = np.argwhere(genome["link"] == cppn.ENABLED).tolist()
        links = [[*link, float(str(genome["weight"][*link]))] for link in enabled]
        return {"activations": genome["activation"].tolist(), "links": links}
    if params["start"] == starts.PATCH:
        return {"noise": _text(params["patch"]["noise"]), "width": int(params["patch"]["width"])}
    return _cells(np.rint(255 * world.initial(params)).astype(np.uint8))


def _cells(state: NDArray[Any]) -> dict[str, Any]:
    """Return the rectangle that is not empty, with a bit for each cell of a binary automaton."""
    body, binary = cropped(state), state.dtype == bool
    top, left = (occupied(np.asarray(state.any(axis=axis)))[0] for axis in (1, 0))
    cells = _text(np.packbits(body) if binary else body)
    return {"bits" if binary else "bytes": cells, "box": [top, left, *body.shape]}


def _text(values: NDArray[np.uint8]) -> str:
    return b64encode(values.tobytes()).decode()
