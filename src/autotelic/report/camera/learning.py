"""How the population learned."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from autotelic.learners.curiosity.state import State
from autotelic.report.camera.attention import REWARD, REWARDS
from autotelic.report.camera.record import Record
from autotelic.report.charts import COLOURS
from autotelic.report.figures import new_figure

_SHOWN = len(COLOURS)
_MARKERS = {"context": "o", "target": "^", "predicted": "x"}


def figures(record: Record) -> Iterator[tuple[str, Figure]]:
    """Yield the name of each figure, and the figure."""
    for step, whose in (("train_model", "world models"), ("train_agent", "agents")):
        if lines := [line for line in record.lineage if line["step"] == step]:
            yield f"loss-{whose.replace(' ', '-')}", _losses(whose, lines)
    if embeddings := record.embeddings:
        yield "embeddings", _embeddings(embeddings)


def _losses(whose: str, lines: list[dict[str, Any]]) -> Figure:
    restarts = defaultdict(list)
    for line in lines:
        restarts[line["model"]].append(line)
    figure, axes = new_figure(f"Loss of the {whose}; dots are restarts", "epoch", "loss", (5.5, 4))
    for name in sorted(list(restarts)[-_SHOWN:]):
        lengths = [len(line["losses"]) for line in restarts[name]]
        losses = np.array([loss for line in restarts[name] for loss in line["losses"]], float)
        epochs = restarts[name][-1]["epochs"] + np.arange(1 - len(losses), 1)
        starts = (np.cumsum(lengths) - lengths).tolist()
        axes.plot(
            epochs, losses, marker="o", markersize=3, markevery=starts, linewidth=1, label=name
        )
    axes.set(yscale="log")
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure


def _embeddings(embeddings: State) -> Figure:
    from sklearn.manifold import TSNE

    points = np.nan_to_num(np.concatenate([embeddings[kind] for kind in _MARKERS]))
    flat = TSNE(init="random", max_iter=400, random_state=0).fit_transform(points)
    figure, axes = new_figure(
        "t-SNE of embeddings, by reward", "first axis", "second axis", (5.5, 4)
    )
    for (kind, marker), own in zip(_MARKERS.items(), np.split(flat, 3), strict=True):
        dots = axes.scatter(
            *own.T,
            12,
            embeddings["reward"],
            marker=marker,
            cmap=REWARDS,
            linewidths=0.7,
            label=kind,
        )
    figure.colorbar(dots, label=REWARD)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure
