"""What lies in the store: `merged/slot-NN`, and `sites/NAME/slot-NN` with `status.json`."""

import json
import re
import uuid
from dataclasses import asdict, dataclass

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from autotelic.learners.curiosity.federation import Rejected, Update

MERGED, SITES, STATUS = "merged", "sites", "status.json"


@dataclass(frozen=True)
class Status:
    """A run's `id` and when it was `created`, and its metrics at a `time` and `count` of frames."""

    id: str
    created: float
    time: float
    count: int
    metrics: dict[str, float]

    def encoded(self) -> bytes:
        """Return it as a file."""
        return json.dumps(asdict(self)).encode()

    @classmethod
    def decoded(cls, content: bytes) -> "Status":
        """Undo `encoded`. Raises `Rejected`."""
        try:
            told = json.loads(content)
            metrics = {name: float(value) for name, value in told["metrics"].items()}
            times = float(told["created"]), float(told["time"])
            return cls(uuid.UUID(told["id"]).hex, *times, int(told["count"]), metrics)
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            raise Rejected("it is torn, or is no status") from None


def slot_file(slot: int) -> str:
    """Return the name of a slot's file."""
    return f"slot-{slot:02d}.safetensors"


def slot_of(path: str) -> int | None:
    """Return the slot that a path is the file of."""
    found = re.search(r"/slot-([0-9]{2})\.safetensors$", path)
    return int(found[1]) if found else None


def encoded(update: Update) -> bytes:
    """Return an update as a file."""
    # safetensors copies an array's memory, in whatever order that is.
    return save({name: np.asarray(array, order="C") for name, array in update.state().items()})


def decoded(content: bytes) -> Update:
    """Undo `encoded`. Raises `Rejected`."""
    try:
        state = load(content)
    except (SafetensorError, KeyError, TypeError):
        raise Rejected("it is torn, or is no safetensors file") from None
    return Update.checked(state)
