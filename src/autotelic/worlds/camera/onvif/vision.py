"""Comparing two pictures, to tell whether and how far the head moved between them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from autotelic.worlds.camera.camera import Picture

Points = NDArray[np.float64]
_BORDER = 0.12  # Cameras write the time and their name here, and those never move.


def grey(picture: Picture, width: int) -> Picture:
    """Return a grey copy of this width."""
    height = max(round(picture.shape[0] * width / picture.shape[1]), 8)
    small = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), np.uint8)


def likeness(one: Picture, other: Picture) -> float | None:
    """Return 1 for one view and about 0 for two, or None if both are too blank to tell.

    It is the median over tiles, so light, noise and things that move in the scene count little.
    """
    a, b = _tiles(one), _tiles(other)
    textured = np.maximum(a.std(1), b.std(1)) > 1.2
    if textured.mean() < 0.2:
        return None
    a, b = a[textured], b[textured]
    return float(np.median((a * b).mean(1) / (a.std(1) * b.std(1) + 1e-6)))


def matches(one: Picture, other: Picture) -> tuple[Points, Points] | None:
    """Return where the same things lie in two grey pictures, or None if too few are found.

    Points are in picture widths to the right of and above the centre, shape (n, 2).
    """
    (a, features), (b, others) = _features(one), _features(other)
    if min(len(a), len(b)) < 10:
        return None
    nearest = cv2.BFMatcher().knnMatch(features, others, 2)
    pairs = [(m.queryIdx, m.trainIdx) for m, next_ in nearest if m.distance < 0.75 * next_.distance]
    pairs = list({second: (first, second) for first, second in pairs}.values())
    if len(pairs) < 10:
        return None
    a, b = a[[pair[0] for pair in pairs]], b[[pair[1] for pair in pairs]]
    homography, agree = cv2.findHomography(a, b, cv2.RANSAC, 0.006)
    if homography is None or agree.sum() < 10:
        return None
    return a[agree.ravel() > 0], b[agree.ravel() > 0]


def _tiles(picture: Picture) -> NDArray[np.float32]:
    small = cv2.resize(grey(picture, 160), (160, 120)).astype(np.float32)
    detail = cv2.GaussianBlur(small, (0, 0), 0.8) - cv2.GaussianBlur(small, (0, 0), 4)
    tiles = detail[15:105, 8:152].reshape(6, 15, 8, 18).swapaxes(1, 2).reshape(48, -1)
    return tiles - tiles.mean(1, keepdims=True)


def _features(picture: Picture) -> tuple[Points, NDArray[np.float32]]:
    height, width = picture.shape
    mask = cv2.erode((picture > 0).astype(np.uint8), np.ones((9, 9), np.uint8))  # Not at blanks.
    border = round(height * _BORDER)
    mask[:border] = mask[height - border :] = 0
    found, features = cv2.SIFT.create(600, contrastThreshold=0.02).detectAndCompute(picture, mask)
    pixels = np.array([point.pt for point in found]).reshape(-1, 2)
    points = (pixels - [(width - 1) / 2, (height - 1) / 2]) * [1, -1] / width
    return points, np.asarray(features, np.float32)
