"""Test videos, in which each line has a picture and a tune of its own."""

import av
import numpy as np

RATE = 16_000


def picture_of(number):
    blocks = np.random.default_rng(number).random((6, 8)) < 0.5
    return np.kron(255 * blocks, np.ones((10, 10))).astype(np.uint8)


def tune_of(number, samples, rate=RATE):
    notes = 200 * 2 ** (4 * np.random.default_rng(number).random(6))
    pitch = notes[np.arange(samples) * len(notes) // samples]
    return (0.4 * np.sin(2 * np.pi * pitch.cumsum() / rate)).astype(np.float32)


def shoot(path, cues, *, sound=True, fps=4, codecs=("mpeg4", "aac")):
    """Write a video. Where cues overlap, the later one shows."""
    seconds = int(max(cue.end for cue in cues)) + 1
    showing, wave = np.full(seconds * fps, len(cues)), np.zeros(seconds * RATE, np.float32)
    for number, cue in enumerate(cues):
        showing[int(cue.start * fps) : int(np.ceil(cue.end * fps))] = number
        first, last = int(cue.start * RATE), int(cue.end * RATE)
        wave[first:last] = tune_of(number, last - first)
    with av.open(str(path), "w") as film:
        video = film.add_stream(codecs[0], rate=fps, width=80, height=60)
        audio = film.add_stream(codecs[1], rate=RATE, layout="mono") if sound else None
        pictures = [picture_of(number) for number in range(len(cues) + 1)]
        for second in range(seconds):
            for number in showing[second * fps : (second + 1) * fps]:
                film.mux(video.encode(av.VideoFrame.from_ndarray(pictures[number], "gray")))
            if audio:
                samples = wave[None, second * RATE : (second + 1) * RATE]
                frame = av.AudioFrame.from_ndarray(samples, "flt", "mono")
                frame.rate, frame.pts = RATE, second * RATE
                film.mux(audio.encode(frame))
        for stream in filter(None, (video, audio)):
            film.mux(stream.encode())
    return path
