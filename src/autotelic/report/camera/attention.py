"""Where a camera looked."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from numpy.typing import NDArray

from autotelic.learners.curiosity.views import Views
from autotelic.report.camera.record import Record
from autotelic.report.charts import BLUE, RED
from autotelic.report.figures import new_figure
from autotelic.worlds.camera.optics import place

# A high reward stands out most: dark on a light page, and light on a dark one, which inverts it.
REWARDS = ListedColormap(colormaps["viridis"](np.linspace(0.85, 0, 256))).with_extremes(bad="grey")
_WIDTH, _POSES = 1200, 3000
PAN, TILT, REWARD = "pan (degrees)", "tilt (degrees)", "reward estimate (1 is the mean)"


@dataclass(frozen=True)
class Attention:
    """Where one camera's latest frames went.

    Attributes:
        picture: Its usual views, stitched.
        extent: That picture's left, right, bottom and top, in degrees.
        centres: The pan and the tilt of each view.
        shares: Each view's share of the frames.
        alerts: The pan and the tilt of each alert.
    """

    picture: NDArray[Any]
    extent: list[float]
    centres: tuple[NDArray[Any], NDArray[Any]]
    shares: NDArray[Any]
    alerts: tuple[NDArray[Any], NDArray[Any]]

    @classmethod
    def of(cls, record: Record, camera: str) -> "Attention":
        """Read it from a run."""
        (views, usual), (_, (view,)) = record.usual(camera), record.rows(camera, "view")
        picture, extent = stitched(views, usual)
        shares = np.bincount(view, minlength=len(views))[: len(views)] / len(view)
        raised = [alert["direction"] for alert in record.alerts_of(camera)]
        pans, tilts = (np.array([one[axis] for one in raised], float) for axis in ("pan", "tilt"))
        alerts = (pans - extent[0]) % 360 + extent[0], tilts
        return cls(picture, extent, (views.poses[:, 0], views.poses[:, 1]), shares, alerts)


def figures(record: Record, camera: str) -> Iterator[tuple[str, Figure]]:
    """Yield the name of each figure, and the figure."""
    yield "attention", attention_figure(Attention.of(record, camera))
    yield from habits(record, camera)


def habits(record: Record, camera: str) -> Iterator[tuple[str, Figure]]:
    """Yield those that need no panorama."""
    views, names = record.usual(camera)[0], ("view", "alerts", "pan", "tilt", "fov", "reward")
    rows, (view, alerts, *pose, reward) = record.rows(camera, *names)
    figure, axes = new_figure("Where each frame went", "frame", "view", (11, 3))
    axes.scatter(rows, view, 3, BLUE, marker="|", linewidths=0.4, label="a look")
    axes.scatter(np.array(rows)[alerts > 0], view[alerts > 0], 16, RED, label="an alert")
    figure.legend(loc="outside lower center", ncols=2, frameon=False, markerscale=2)
    yield "timeline", figure
    if len(scored := np.flatnonzero(np.isfinite(reward) | (pose[2] < views.fov))[-_POSES:]):
        yield from _poses(np.array(pose)[:, scored], reward[scored], views.fov)


def stitched(views: Views, pictures: NDArray[Any]) -> tuple[NDArray[Any], list[float]]:
    """Return an equirectangular picture of the views, and its left, right, bottom and top."""
    aspect, side = views.reach.aspect, pictures.shape[1]
    margin = np.array([views.fov, views.fov / aspect]) / 2
    (left, bottom), (right, top) = (
        views.poses[:, :2].min(0) - margin,
        views.poses[:, :2].max(0) + margin,
    )
    scale = _WIDTH / max(right - left, top - bottom)
    pan, tilt = np.meshgrid(np.arange(left, right, 1 / scale), np.arange(top, bottom, -1 / scale))
    whole, nearest = np.full((*pan.shape, 3), 60, np.float32), np.full(pan.shape, 0.5)
    for view, picture in enumerate(pictures.astype(np.float32)):
        band = np.abs(tilt[:, 0] - views[view].tilt) < 1.5 * margin[1]
        x, y = place(views[view], pan[band], tilt[band])
        off = np.maximum(np.abs(x), np.abs(y * aspect))
        maps = ((0.5 + x) * side - 0.5).astype("f4"), ((0.5 - y * aspect) * side - 0.5).astype("f4")
        seen = cv2.remap(picture, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        whole[band] = np.where((off < nearest[band])[..., None], seen, whole[band])
        nearest[band] = np.minimum(off, nearest[band])
    return (whole / (np.percentile(whole, 99) + 1)).clip(0, 1), [left, right, bottom, top]


def attention_figure(seen: Attention) -> Figure:
    """Return the usual views, with a ring for each one's share of the frames, and the alerts."""
    picture = seen.picture
    height = float(np.clip(10 * picture.shape[0] / picture.shape[1], 2, 6)) + 1.2
    figure, axes = new_figure("Attention over the usual views", PAN, TILT, (11, height))
    axes.imshow(picture, extent=seen.extent)
    ring = {"facecolors": "#ffffff40", "edgecolors": "white", "label": "share of frames, by area"}
    axes.scatter(*seen.centres, 8000 * seen.shares, **ring)
    dot = {"edgecolors": "white", "linewidths": 0.5, "label": "an alert"}
    axes.scatter(*seen.alerts, 14, RED, **dot)
    legend = figure.legend(
        loc="outside lower center", ncols=2, facecolor="#aaaaaa", edgecolor="none"
    )
    legend.legend_handles[0].set_sizes([80])  # type: ignore[union-attr]
    return figure


def _poses(pose: NDArray[Any], reward: NDArray[Any], fov: float) -> Iterator[tuple[str, Figure]]:
    """Poses repeat, so each is moved a little. Second looks have no estimate, and are grey."""
    pan, tilt = pose[:2] + np.random.default_rng(0).normal(0, fov / 12, (2, len(reward)))
    zoom = fov / pose[2]
    style = {"c": reward, "cmap": REWARDS, "plotnonfinite": True, "linewidths": 0}
    figure, axes = new_figure("Poses by reward; larger dots are zoomed in", PAN, TILT, (5.5, 4))
    figure.colorbar(axes.scatter(pan, tilt, 4 * zoom**2, **style), label=REWARD)
    yield "poses", figure
    figure, axes = new_figure("Poses by reward and zoom", PAN, TILT, (5.5, 4), "3d")
    known = np.isfinite(reward)
    axes.scatter(pan[~known], tilt[~known], zoom[~known], s=6, c="grey")
    dots = axes.scatter(pan[known], tilt[known], zoom[known], s=4, c=reward[known], cmap=REWARDS)
    axes.set(zlabel="zoom")
    axes.set_box_aspect(None, zoom=0.85)  # Or the axes' labels are cut off.
    axes.locator_params(nbins=4)
    figure.colorbar(dots, label=REWARD, pad=0.1, shrink=0.7)
    yield "poses-3d", figure
