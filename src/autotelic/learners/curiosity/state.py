"""Learners' state as named arrays, which is all that a checkpoint holds."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

State = dict[str, NDArray[Any]]


class Arrays:
    """Saves and restores those of its attributes that are arrays."""

    def state(self) -> State:
        return {name: value.copy() for name, value in vars(self).items() if _saved(value)}

    def restore(self, state: State) -> None:
        for name, value in vars(self).items():
            if _saved(value):
                value[...] = state[name]


def _saved(value: Any) -> bool:
    return isinstance(value, np.ndarray)


def joined(**parts: Mapping[str, NDArray[Any]]) -> State:
    """Return several states as one."""
    return {f"{name}.{key}": value for name in parts for key, value in parts[name].items()}


def part(state: State, name: str) -> State:
    """Return one of the states that were `joined`."""
    return {key[len(name) + 1 :]: state[key] for key in state if key.startswith(f"{name}.")}


def packed(value: Any) -> NDArray[np.uint8]:
    """Return anything that JSON can hold as an array."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def unpacked(array: NDArray[np.uint8]) -> Any:
    """Undo `packed`."""
    return json.loads(array.tobytes())
