"""The coordinator of a federation. All that it must remember is in the store."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from autotelic.learners.curiosity.federation import STALEST, Rejected, Update, merge
from autotelic.storage.exchange import Exchange
from autotelic.storage.s3 import Unreachable
from autotelic.studies.federating import files


@dataclass(frozen=True)
class Merged:
    """One round of one slot, with each site's share, and the bytes read and written for it."""

    slot: int
    round: int
    shares: dict[str, float]
    received: int
    sent: int


@dataclass(frozen=True)
class Refused:
    """A file that is left out."""

    path: str
    reason: str


@dataclass(frozen=True)
class Heard:
    """A site's new status."""

    site: str
    status: files.Status


class Merger:
    """Reads each version of a file once."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange, self._versions = exchange, dict[str, str]()
        self._merged: dict[int, Update] = {}
        self._updates: dict[int, dict[str, Update]] = defaultdict(dict)
        self._received: dict[int, int] = defaultdict(int)
        self._slow = set[str]()

    def poll(self) -> Iterator[Merged | Refused | Heard]:
        """Read what is new, merge it, and yield what happened. Raises `Unreachable`."""
        trouble = None
        for folder in (files.MERGED, files.SITES):
            for path, version in sorted(self._exchange.versions(folder).items()):
                try:
                    if self._versions.get(path) != version:
                        yield from self._read(path)
                except Rejected as reason:
                    yield Refused(path, str(reason))
                except Unreachable as error:
                    if folder == files.MERGED:  # Without it, the federation would start afresh.
                        raise
                    trouble = error  # One site's file must not hold up the others.
                    continue
                self._versions[path] = version
        for slot in sorted(self._updates):
            yield from self._weed(slot)
            if result := merge(self._merged.get(slot), self._updates[slot]):
                update, shares = result
                content = files.encoded(update)
                self._exchange.put(f"{files.MERGED}/{files.slot_file(slot)}", content)
                self._merged[slot] = update
                yield Merged(
                    slot, update.label.round, shares, self._received.pop(slot, 0), len(content)
                )
                yield from self._weed(slot)
        if trouble:
            raise trouble

    def _read(self, path: str) -> Iterator[Heard | Refused]:
        parts, slot = path.split("/"), files.slot_of(path)
        if parts[0] == files.MERGED:
            if slot is not None and slot not in self._merged:
                self._merged[slot] = files.decoded(self._exchange.get(path))
        elif len(parts) == 3 and slot is not None:
            content = self._exchange.get(path)
            self._received[slot] += len(content)
            self._updates[slot][parts[1]] = update = files.decoded(content)
            yield from self._name_if_slow(path, update, self._merged.get(slot))
        elif len(parts) == 3 and parts[2] == files.STATUS:
            yield Heard(parts[1], files.Status.decoded(self._exchange.get(path)))

    def _name_if_slow(self, path: str, update: Update, last: Update | None) -> Iterator[Refused]:
        """`merge` leaves it out. Its successors may well be as late, so only one is named."""
        if last and update.label.origin == last.label.origin and path not in self._slow:
            staleness = last.label.round - update.label.round
            if staleness > STALEST:
                self._slow.add(path)
                yield Refused(path, f"it is {staleness} rounds behind, and the most is {STALEST}")

    def _weed(self, slot: int) -> Iterator[Refused]:
        """The first model to be merged sets the federation's architecture."""
        model = next(iter(self._merged.values()), None)
        if not model:
            return
        for site, update in list(self._updates[slot].items()):
            try:
                update.require(model.label.architecture, model.weights)
            except Rejected as reason:
                del self._updates[slot][site]
                yield Refused(f"{files.SITES}/{site}/{files.slot_file(slot)}", str(reason))
