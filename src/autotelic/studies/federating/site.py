"""A run's link to its federation. A thread does all the waiting, so the run never does."""

import math
import re
import sys
import threading
import time
from collections.abc import Mapping

from autotelic.learners.curiosity.federation import Label, Rejected, Update, architecture
from autotelic.learners.curiosity.state import State
from autotelic.recipes import CameraConfig
from autotelic.storage.exchange import Exchange
from autotelic.storage.reader import StoredRun
from autotelic.storage.s3 import Unreachable
from autotelic.studies.federating import files

_PATIENCE = 5  # Seconds that the start and the end of a run wait for the store.
_UNHEARD = 5  # Models sent to a store with no merge in it, before that is worth a word.


class Site:
    """Sends each slot's newest model, and fetches the merged ones.

    Attributes:
        merged: The newest merged model of each slot.
    """

    def __init__(self, config: CameraConfig, run: StoredRun) -> None:
        self._exchange, self._every = Exchange(config.federation.url), config.federation.poll
        self._architecture, self._slots = architecture(config.model), config.population.size
        self._origin = run.attributes["id"], run.attributes["created"]
        name = re.sub(r"[^A-Za-z0-9_-]", "_", config.federation.site or run.folder.path.name)[:40]
        self._folder = f"{files.SITES}/{name}-{run.attributes['id'][:6]}"
        self.merged: dict[int, Update] = {}
        self._own: State | None = None
        self._published, self._doubted = 0, False
        self._outbox, self._fetched = dict[str, bytes](), dict[str, str]()
        self._lock, self._connected, self._closing = threading.Lock(), True, False
        self._wake, self._tried = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._keep_in_touch, daemon=True)
        self._thread.start()
        self._tried.wait(_PATIENCE)

    def publish(self, slot: int, weights: State, base: tuple[str, int], samples: int) -> None:
        """Send a model that was trained on from the origin and round `base`."""
        update, self._own = Update(Label(self._architecture, *base, samples), weights), weights
        self._published += 1
        self._post(files.slot_file(slot), files.encoded(update))

    def report(self, count: int, metrics: Mapping[str, float]) -> None:
        """Send the run's latest metrics."""
        finite = {name: float(value) for name, value in metrics.items() if math.isfinite(value)}
        self._post(files.STATUS, files.Status(*self._origin, time.time(), count, finite).encoded())

    def metrics(self) -> dict[str, float]:
        """Return how the link has done since the run was started or resumed."""
        return {
            "federation/connected": int(self._connected),
            "federation/bytes_sent": self._exchange.sent,
            "federation/bytes_received": self._exchange.received,
        }

    def close(self) -> None:
        """Try for a moment to send what is left."""
        self._closing = True
        self._wake.set()
        self._thread.join(_PATIENCE)

    def _post(self, name: str, content: bytes) -> None:
        with self._lock:
            self._outbox[name] = content
        if self._connected:
            self._wake.set()

    def _keep_in_touch(self) -> None:
        while True:
            self._wake.clear()
            last = self._closing
            try:
                self._send()
                self._fetch()
                self._say("The federation is back." if not self._connected else "")
                self._connected = True
            except Unreachable as error:
                self._say(f"Watching alone for now: {error}" if self._connected else "")
                self._connected = False
            self._tried.set()
            if last:
                return
            self._wake.wait(self._every)

    def _send(self) -> None:
        with self._lock:
            waiting = dict(self._outbox)
        for name, content in waiting.items():
            self._exchange.put(f"{self._folder}/{name}", content)
            with self._lock:
                if self._outbox[name] is content:
                    del self._outbox[name]

    def _fetch(self) -> None:
        versions = self._exchange.versions(files.MERGED)
        if not versions and self._published >= _UNHEARD and not self._doubted:
            self._doubted = True
            self._say(
                f"No coordinator has merged anything at {self._exchange.url}. Check "
                "federation.url, that a folder is mounted, and that `autotelic federate` runs."
            )
        for path, version in versions.items():
            slot = files.slot_of(path)
            if slot is not None and slot < self._slots and self._fetched.get(path) != version:
                try:
                    update = files.decoded(self._exchange.get(path))
                    update.require(self._architecture, self._own)
                    self.merged[slot] = update
                except Rejected as reason:
                    self._say(f"The federation's {path} is not used, since {reason}.")
                self._fetched[path] = version

    def _say(self, message: str) -> None:
        if message:
            print(message, file=sys.stderr)
