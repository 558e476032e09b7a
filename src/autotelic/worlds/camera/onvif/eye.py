"""Getting a picture that was made after the head came to rest."""

import time
from contextlib import suppress

from autotelic.worlds.camera.camera import CameraError, Picture
from autotelic.worlds.camera.onvif.choices import Choices
from autotelic.worlds.camera.onvif.snapshots import Snapshots
from autotelic.worlds.camera.onvif.soap import Soap
from autotelic.worlds.camera.onvif.stream import Stream
from autotelic.worlds.camera.onvif.vision import likeness

_STILL, _UNCHANGED = 0.9, 0.97
_LONGEST_LAG = 5


class Eye:
    """Takes pictures from snapshots or the stream, whichever works.

    Attributes:
        last: The newest picture.
        time: When it was made, in Unix seconds.
        source: What it came from, in words.
        trail: Seconds for which the picture last went on changing after the head seemed still.
    """

    def __init__(self, soap: Soap, profile: str) -> None:
        self._link, settings = soap.link, soap.link.settings
        sources: list[Snapshots | Stream] = [Snapshots(soap, profile), Stream(soap, profile)]
        self._sources = Choices(sources if settings.snapshots else sources[::-1])
        self._lag, self.trail = settings.lag, 0.0
        self.take()

    def take(self) -> Picture:
        """Return a picture of whatever is there now."""
        return self._sources.first(self._take)

    def settle(self, old: Picture | None, travel: float = 0) -> bool | None:
        """Take pictures until they are steady. Returns whether the view is new, if that shows.

        Args:
            old: A view that the head has left. Another is waited for.
            travel: For how many seconds the head may still be on its way.
        """
        start = time.monotonic()
        self._link.pause(self._lag)
        return self._sources.first(lambda source: self._watch(source, old, start, travel))

    def other_source(self) -> bool:
        """Turn to the other source if it shows another view, as when the first is frozen."""
        before, (first, second) = self.last, self._sources.order
        with suppress(CameraError):
            alike = likeness(before, second.picture())
            if alike is not None and alike < 0.5:
                self._sources = Choices([second, first])
                return True
        second.close()
        return False

    def close(self) -> None:
        """Let go of the stream. A later picture opens it again."""
        for source in self._sources.order:
            source.close()

    def _take(self, source: Snapshots | Stream) -> Picture:
        self.last, self.time, self.source = source.picture(), time.time(), source.name
        if source is self._sources.order[0]:
            self._sources.order[1].close()
        return self.last

    def _watch(
        self, source: Snapshots | Stream, old: Picture | None, start: float, travel: float
    ) -> bool | None:
        patience = self._link.settings.timeout
        previous, seen = self._take(source), time.monotonic() - start
        first, stale = seen, 0.0
        while True:
            self._link.pause(0.05 + min(self._lag, 1) / 4)
            picture, now = self._take(source), time.monotonic() - start
            steady = likeness(previous, picture)
            alike = None if old is None else likeness(old, picture)
            fresh = None if alike is None else alike < _UNCHANGED
            if fresh is False:
                stale = now
                if now > first + patience * 0.75:
                    return False
            elif (now > travel) if steady is None else (steady > _STILL):
                break
            elif now > first + patience + 3 * travel:
                if travel and steady is not None and steady < 0.3:
                    raise CameraError(f"the picture of {self._link.name} does not come to rest")
                break  # It is the scene that moves: rain, waves, or noise at night.
            previous, seen = picture, now
        self.trail = seen if seen > first else 0
        if not travel:
            self._lag = max(self._lag, min(stale, _LONGEST_LAG))
        return fresh
