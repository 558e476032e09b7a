"""Videos: for each line, the frame in its middle and the sound from its start to its end."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np
import pysubs2
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.worlds.footage.items import Item, Scene, Size
from autotelic.worlds.footage.sounds import RATE, spectrogram
from autotelic.worlds.footage.stills import fitted
from autotelic.worlds.footage.subtitles import Cue, cues_of

LONGEST_SOUND = 60
"""In seconds."""
_RUN_UP = 0.3  # Seconds that a decoder of sound needs to settle after a seek.


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        # A playlist under a video's name must not lead to other addresses.
        with av.open(str(path.absolute()), options={"protocol_whitelist": "file"}) as container:
            yield container
    except av.FFmpegError as error:
        raise InputError(f"{path} can't be read as video or sound: {error.strerror}") from None


def embedded_cues(path: Path) -> list[Cue]:
    """Return the lines of the first track of subtitles that is text, if there is one."""
    with _opened(path) as container:
        tracks = [x for x in container.streams.subtitles if x.codec_context.codec.text_sub]
        events = []
        for packet in container.demux(tracks[0]) if tracks else ():
            for subtitle in packet.decode() if packet.size else ():
                start = 1000 * (packet.pts * packet.time_base - _offset(container))
                end = start + 1000 * (packet.duration or 0) * packet.time_base
                text = subtitle.ass.decode(errors="replace").split(",", 8)[-1]
                events.append(pysubs2.SSAEvent(int(start), int(end), text))
    return cues_of(events)


def film_items(path: Path, cues: list[Cue], source: str) -> list[Item]:
    """Return an item for each line. One that starts after the video ends has only its words."""
    with _opened(path) as container:
        if not container.streams.video or next(container.decode(video=0), None) is None:
            raise InputError(f"{path} holds no video")
        length = container.duration / av.time_base if container.duration else np.inf
    if cues[0].start >= length:
        raise InputError(f"{path} ends at {length:.1f} s, before its first subtitle")
    return [
        Item(cue.text, source, _clock(cue.start), partial(_scene, path, cue))
        if cue.start < length
        else Item(cue.text, source)
        for cue in cues
    ]


def read_sound(path: Path, start: float = 0, end: float | None = None) -> NDArray[np.bool_]:
    """Return the spectrogram of a file's sound, or of the part between two times."""
    with _opened(path) as container:
        if not container.streams.audio:
            raise InputError(f"{path} is not a picture, and holds no sound")
        samples = _samples(container, start, min(end or np.inf, start + LONGEST_SOUND + 1))
    if len(samples) > LONGEST_SOUND * RATE:
        raise InputError(f"{path} has over {LONGEST_SOUND} s of sound: give a start and an end")
    if (sound := spectrogram(samples)) is None:
        raise InputError(
            f"{path} is silent from {start:g} s to {f'{end:g} s' if end else 'its end'}"
        )
    return sound


def _scene(path: Path, cue: Cue, size: Size) -> Scene:
    with _opened(path) as container:
        picture, sound = _frame(container, (cue.start + cue.end) / 2, size), None
        if container.streams.audio:
            sound = spectrogram(
                _samples(container, cue.start, min(cue.end, cue.start + LONGEST_SOUND))
            )
    return Scene(picture, sound)


def _frame(container: Any, time: float, size: Size) -> NDArray[np.uint8] | None:
    """Return the frame that shows at a time. Where a seek lands after it, go further back."""
    time, shown = time + _offset(container), None
    for back in (0, 2, 20, time):
        container.seek(int(max(0, time - back) * av.time_base))
        for frame in container.decode(video=0):
            if (frame.time or 0) > time and (shown or back != time):
                break
            shown = frame
        if shown:
            return fitted(shown.to_image().rotate(shown.rotation, expand=True), size)
    return None


def _samples(container: Any, start: float, end: float) -> NDArray[np.float32]:
    offset, resampler = _offset(container), av.AudioResampler("flt", "mono", RATE)
    if start > _RUN_UP or container.streams.video:
        container.seek(int(max(0, start + offset - _RUN_UP) * av.time_base))
    parts, began = [np.zeros(0, np.float32)], None
    for frame in container.decode(audio=0):
        time = (frame.time or 0) - offset
        began = time if began is None else began
        parts += [part.to_ndarray()[0] for part in resampler.resample(frame)]
        if time > end:
            break
    first, last = (max(0, round((time - (began or 0)) * RATE)) for time in (start, end))
    return np.concatenate(parts)[first:last]


def _offset(container: Any) -> float:
    return (container.start_time or 0) / av.time_base


def _clock(seconds: float) -> str:
    return pysubs2.time.ms_to_str(round(1000 * seconds), fractions=True)
