"""What lies in the store: `merged/slot-NN`, and `sites/NAME/slot-NN` with `status.json`."""

import re

from safetensors import SafetensorError
from safetensors.numpy import load, save

from autotelic.learners.curiosity.federation import Rejected, Update

MERGED, SITES, STATUS = "merged", "sites", "status.json"


def slot_file(slot: int) -> str:
    """Return the name of a slot's file."""
    return f"slot-{slot:02d}.safetensors"


def slot_of(path: str) -> int | None:
    """Return the slot that a path is the file of."""
    found = re.search(r"/slot-([0-9]{2})\.safetensors$", path)
    return int(found[1]) if found else None


def encoded(update: Update) -> bytes:
    """Return an update as a file."""
    return save(update.state())


def decoded(content: bytes) -> Update:
    """Undo `encoded`. Raises `Rejected`."""
    try:
        state = load(content)
    except (SafetensorError, KeyError, TypeError):
        raise Rejected("it is torn, or is no safetensors file") from None
    return Update.checked(state)
