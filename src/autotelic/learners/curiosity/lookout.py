"""One camera's mind: where to look next, and what to make of each picture."""

from dataclasses import asdict
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from autotelic.learners.curiosity import policies, tracks
from autotelic.learners.curiosity.detectors import Boredom, PixelDetector
from autotelic.learners.curiosity.examples import Examples
from autotelic.learners.curiosity.forecast import Forecast
from autotelic.learners.curiosity.settings import CuriositySettings
from autotelic.learners.curiosity.situation import Situation
from autotelic.learners.curiosity.state import Arrays, State, joined, packed, part, unpacked
from autotelic.learners.curiosity.tracks import Surprise, Track, Tracks
from autotelic.learners.curiosity.usual import USUAL, Example, Usual
from autotelic.learners.curiosity.views import Views
from autotelic.seeds import Stream, generator
from autotelic.worlds.camera.camera import Look, Picture, Pose
from autotelic.worlds.camera.optics import apart, directions, place

if TYPE_CHECKING:
    from autotelic.learners.curiosity.frozen import Driver, Judge

_LEAST_LOOKS = 3  # Before this many, a view has no usual look to differ from.
_ACCEPTED = 16  # Looks after which a surprise starts to become the usual view.
_ZOOM, _DOUBT = 3, 2.5


class Why(IntEnum):
    """What chose a look. The values are stored."""

    POLICY = 0
    RANDOM = 1
    PATROL = 2
    SECOND_LOOK = 3


class Aim(NamedTuple):
    """A look that is to be taken."""

    pose: Pose
    view: int
    why: Why


class Sighting(NamedTuple):
    """What came of a look.

    Attributes:
        score: The highest of the frame, or NaN if it could not be scored.
        reward: The world model's estimate of its gradient, as a multiple of the mean.
        found: Every surprise in the frame.
        new: Those that had not been seen before.
    """

    frame: Picture
    usual: Picture | None = None
    score: float = np.nan
    reward: float = np.nan
    found: tuple[Surprise, ...] = ()
    new: tuple[Surprise, ...] = ()


class Lookout(Arrays):
    """It is given pixels, pose and time. Until it has a driver, a curious one patrols.

    Attributes:
        judge: The world model that scores surprise, once there is one.
        driver: The agent that steers, once there is one.
        ages: The frames since each view was looked at.
        longest_gap: The highest age so far.
    """

    def __init__(self, views: Views, settings: CuriositySettings, seed: int) -> None:
        self.views, self._settings, self._seed = views, settings, seed
        self.judge: Judge | None = None
        self.driver: Driver | None = None
        count, side = len(views), settings.side
        self.ages, self.longest_gap = count - np.argsort(views.tour), np.zeros(1, np.int64)
        self._frames, self._pose = np.zeros(1, np.int64), views.poses[0].copy()
        self._last = np.zeros((side, side, 3), np.uint8)
        self.forecast, self.examples = Forecast(count), Examples(settings)
        self._usual, self._pixels = Usual(count, side), PixelDetector(count, side)
        self._scheduler, self._tracks = policies.Scheduler(count), Tracks(views.fov, count)
        self._boredom = Boredom(count, side)
        self._closer: list[Aim] = []
        gap = settings.agent.longest_gap
        self._limit = max(gap, 2 * count) if gap else 2**62

    def aim(self) -> Aim:
        """Return the next look."""
        settings, frame = self._settings, int(self._frames[0])
        random = generator(self._seed, Stream.CHOICE, frame)
        if self._closer and not policies.overdue(self.ages, self._limit):
            return self._closer[0]
        if settings.policy == "random":
            return self._towards(int(random.integers(len(self.views))), Why.RANDOM)
        if settings.policy == "scheduler":
            return self._towards(self._scheduler.choose(self.ages, frame), Why.POLICY)
        # The patrol is spread out, since one long sweep would leave the busy views unwatched. It
        # comes a frame early, so that a second look seldom has to wait.
        spacing = 0.6 * self._limit / len(self.views)
        if not self.driver or policies.overdue(self.ages, self._limit - 1, spacing):
            return self._towards(policies.stalest(self.ages), Why.PATROL)
        (options,), (leads,) = self.views.options(self._pose[None], settings.agent.actions)
        if random.random() < settings.agent.explore:
            odds = self.ages[leads] ** (4.0 if settings.agent.actions == "jumps" else 0.0)
            action, why = int(random.choice(len(leads), p=odds / odds.sum())), Why.RANDOM
        else:
            forecast = self.forecast.rates(), self.forecast.lengths
            situation = Situation(self._last, self._pose, self.ages, *forecast, options, leads)
            action, why = self.driver.act(situation), Why.POLICY
        return Aim(Pose(*options[action].tolist()), int(leads[action]), why)

    def see(self, aim: Aim, look: Look) -> Sighting:
        """Take in the look that `aim` asked for."""
        size = self._last.shape[:2]
        frame = np.asarray(cv2.resize(look.picture, size, interpolation=cv2.INTER_AREA), np.uint8)
        sighting = Sighting(frame)
        if aim.why != Why.SECOND_LOOK:
            self._pose[:], self._last[:] = aim.pose, frame
            sighting = self._compare(aim, frame)
        self.pass_over(aim)
        if self._settings.policy == "curious":
            self._closer += [self._zoomed(aim.view, surprise) for surprise in sighting.new]
        return sighting

    def pass_over(self, aim: Aim) -> None:
        """Count a look as done, even if it gave no picture, so that the next one goes elsewhere."""
        self.longest_gap[:] = max(self.longest_gap[0], self.ages.max())
        self._frames += 1
        self.ages += 1
        if aim.why == Why.SECOND_LOOK:
            self._closer.pop(0)
        else:
            self.ages[aim.view] = 1

    def state(self) -> State:
        notes = {"tracks": [asdict(track) for track in self._tracks.open], "closer": self._closer}
        parts = {name: held.state() for name, held in self._parts().items()}
        return super().state() | joined(**parts) | {"notes": packed(notes)}

    def restore(self, state: State) -> None:
        super().restore(state)
        for name, held in self._parts().items():
            held.restore(part(state, name))
        notes = unpacked(state["notes"])
        self._tracks.open = [Track(**track) for track in notes["tracks"]]
        self._closer = [Aim(Pose(*pose), view, Why(why)) for pose, view, why in notes["closer"]]

    def _parts(self) -> dict[str, Arrays]:
        return {
            "forecast": self.forecast,
            "examples": self.examples,
            "usual": self._usual,
            "pixels": self._pixels,
            "boredom": self._boredom,
            "scheduler": self._scheduler,
        }

    def _towards(self, view: int, why: Why) -> Aim:
        return Aim(self.views[view], view, why)

    def _compare(self, aim: Aim, frame: Picture) -> Sighting:
        view, age, number = aim.view, int(self.ages[aim.view]), int(self._frames[0])
        pose, looks = self.views[view], self._usual.looks[view]
        pixels = self._usual.beside(view, self._registered(aim, frame))
        example = Example(np.rint(pixels).astype(np.uint8), np.array([*pose, age, looks], "f4"))
        scores, reward = self._scores(view, example)
        threshold, calm = self._settings.threshold, None
        sighting = Sighting(frame, example.pixels[..., USUAL])
        if scores is not None:
            found = list(tracks.surprises(scores, threshold, pose, self.views.reach.aspect))
            new = self._tracks.follow(view, number, age, found)
            sighting = Sighting(*sighting[:2], scores.max(), reward, tuple(found), tuple(new))
            for learner in (self.forecast, self._scheduler):
                learner.looked(view, age, len(new))
            for track in self._tracks.ended():
                self.forecast.lasted(track.before, track.first, track.last, track.after)
            if found and self._tracks.longest(view) < _ACCEPTED:
                calm = tracks.outside(scores, threshold, len(frame))
        self._usual.learn(view, pixels, calm)
        # Faint smoke that was learned as calm would make the next plume fainter still.
        followed = self._tracks.longest(view)
        doubtful = followed < _ACCEPTED and (followed or sighting.score > threshold - _DOUBT)
        if looks >= _LEAST_LOOKS - 1 and not doubtful:
            # A view that is stared at counts little more than the others.
            weight = min(age, len(self.views)) ** 0.5
            random = generator(self._seed, Stream.EXAMPLES, number)
            self.examples.offer(example, weight, random)
        return sighting

    def _registered(self, aim: Aim, frame: Picture) -> Picture:
        """Return the frame as it would look from the middle of its view."""
        centre, side, aspect = self.views[aim.view], len(frame), self.views.reach.aspect
        if aim.pose == centre:
            return self._usual.aligned(aim.view, frame)
        x, y = place(aim.pose, *directions(centre, side, side, aspect))
        return self._usual.warped(
            aim.view, frame, (x + 0.5) * side - 0.5, (0.5 - y * aspect) * side - 0.5
        )

    def _scores(self, view: int, example: Example) -> tuple[NDArray[Any] | None, float]:
        if self._settings.by_pixels:
            return self._pixels.scores(view, example, self._settings.threshold), np.nan
        if self.judge and self._usual.looks[view] >= _LEAST_LOOKS:
            raw, reward = self.judge.scores(example)
            return self._boredom.scores(view, raw, self._settings.threshold), reward
        return None, np.nan

    def _zoomed(self, view: int, surprise: Surprise) -> Aim:
        """Aim as near to a surprise as the head goes, and zoom in as far as still shows it."""
        where, reach = (surprise.pan, surprise.tilt), self.views.reach
        pan, tilt, _ = reach.nearest(Pose(*where, self.views.fov))
        needed = 2 * (apart((pan, tilt), where) + surprise.radius) * max(1, reach.aspect)
        fov = np.clip(needed, max(reach.fov[0], self.views.fov / _ZOOM), self.views.fov)
        return Aim(Pose(pan, tilt, float(fov)), view, Why.SECOND_LOOK)
