"""A history as of one commit, which is its root `zarr.json`."""

import json
import re
from collections.abc import Sequence
from typing import Any

import zarr
from zarr.storage import StorePath

from autotelic.errors import InputError
from autotelic.storage.commit import FORMAT, Commit
from autotelic.storage.places import Place
from autotelic.storage.stores import DurableStore, named

ROOT = "zarr.json"


class Committed(DurableStore):
    """A store that keeps to the commit that it first found, and knows which chunks that needs.

    Attributes:
        metadata: The content of the root.
        nodes: The part of that for each array and group, by its path.
    """

    def __init__(self, root: Place, *, read_only: bool = True) -> None:
        super().__init__(root, read_only=read_only)
        try:
            self._content = (root / ROOT).read_bytes()
            self.metadata = json.loads(self._content)
            if (version := self.metadata["attributes"]["format"]) <= FORMAT:
                self.nodes: dict[str, Any] = self.metadata["consolidated_metadata"]["metadata"]
                self.commit = Commit(**self.nodes["commit"]["attributes"])
                # Zarr 2 can name pickle as a codec, which would run a stranger's code.
                if re.search(r'"zarr_format": (?!3\b)', json.dumps(self.nodes)):
                    raise ValueError("it is not all Zarr 3")
        except (ValueError, KeyError, TypeError, OSError) as error:
            raise InputError(f"{root} is damaged, or is not a run's history: {error}") from None
        if version > FORMAT:
            raise InputError(
                f"{root} has format {version}, and this release reads up to {FORMAT}: upgrade it"
            )

    def read(self, key: str) -> bytes | None:
        return self._content if key == ROOT else super().read(key)

    def needs(self, key: str) -> bool:
        name, _, chunk = key.rpartition("/c/")
        if name not in self.nodes or (index := int(chunk.partition("/")[0])) not in self.held(name):
            return False
        return index in Committed(self.root).held(name)  # It may have expired since.

    def held(self, name: str) -> Sequence[int]:
        """Return the chunks along an array's rows that must all be there."""
        if (attributes := self.nodes[name]["attributes"]).get("sparse"):
            return attributes.get("written", [])
        return self.spanned(name, self.commit)

    def spanned(self, name: str, commit: Commit) -> range:
        """Return the chunks that an array's rows fall in."""
        node, rows = self.nodes[name], commit.span(name)
        if not rows or node["node_type"] != "array":
            return range(0)
        size = node["chunk_grid"]["configuration"]["chunk_shape"][0]
        return range(rows.start // size, -(-rows.stop // size))

    def endless(self, name: str) -> "zarr.Array[Any]":
        """Return an array that can be written past its committed end, and changes no metadata."""
        node = self.nodes[name]
        shape = 2**40, *node["shape"][1:]
        return named(zarr.Array.from_dict(StorePath(self, name), node | {"shape": shape}))
