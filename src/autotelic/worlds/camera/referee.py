"""Scoring a policy against the scene's truth."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autotelic.worlds.camera.camera import Pose
from autotelic.worlds.camera.events import SMOKE, Script
from autotelic.worlds.camera.optics import apart, place

Directions = Sequence[tuple[float, float]]
_NEAR = 7.5  # Degrees from an event's centre to its farthest part.


@dataclass
class Score:
    """Running totals. `sighted` and `raised` hold the starts of the latest such events."""

    step: int = -1
    frames: int = 0
    distracted: int = 0
    false_alarms: int = 0
    events: int = 0
    seen: int = 0
    reported: int = 0
    alerted: int = 0
    plumes: int = 0
    warning: int = 0
    sighted: list[int] = field(default_factory=list)
    raised: list[int] = field(default_factory=list)

    def note(
        self, script: Script, step: int, pose: Pose, alarms: Directions, alerts: Directions = ()
    ) -> None:
        """Count a frame, and the directions of its alarms and of those that were alerts."""
        started, present = script.between(self.step + 1, step + 1), script.at(step)
        self.step, self.frames = step, self.frames + 1
        self.events += len(started)
        self.plumes += sum(event.length == SMOKE for event in started)
        self.distracted += _shows(pose, *script.distractor[:2])
        self.false_alarms += any(
            all(apart(alarm, event[2:]) > _NEAR for event in present) for alarm in alarms
        )
        for event in (event for event in present if _shows(pose, event.pan, event.tilt)):
            if event.start not in self.sighted:
                self.seen, self.sighted = self.seen + 1, [*self.sighted[-SMOKE:], event.start]
                self.warning += (event.start + SMOKE - step) * (event.length == SMOKE)
            if event.start not in self.raised and any(apart(a, event[2:]) <= _NEAR for a in alarms):
                self.reported, self.raised = self.reported + 1, [*self.raised[-SMOKE:], event.start]
                self.alerted += any(apart(alert, event[2:]) <= _NEAR for alert in alerts)


def measures(scores: Sequence[Score]) -> dict[str, float]:
    """Return the benchmark's measures, over all of these cameras."""

    def total(name: str) -> int:
        return sum(getattr(score, name) for score in scores)

    if not total("frames"):
        return {}
    return {
        "events/count": total("events"),
        "events/seen": total("seen") / max(1, total("events")),
        "events/reported": total("reported") / max(1, total("events")),
        "events/alerted": total("alerted") / max(1, total("events")),
        "events/delay": SMOKE - total("warning") / max(1, total("plumes")),
        "frames/on_distractor": total("distracted") / total("frames"),
        "frames/false_alarms": total("false_alarms") / total("frames"),
    }


def _shows(pose: Pose, pan: float, tilt: float) -> bool:
    return bool(max(map(abs, place(pose, pan, tilt))) < 0.5)
