"""The atlas of a run whose outcomes are vectors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.goals.explorer import Explorer, Proposal
from autotelic.recipes import ArmConfig
from autotelic.report.charts import BLUE, GREEN, RED, Chart, chart, dots
from autotelic.report.regions import replayed
from autotelic.storage.reader import StoredRun
from autotelic.studies.exploration.explored import explored
from autotelic.worlds.arm import Arm

Floats = NDArray[np.float64]
_MOST_ROWS, _MOST_NUMBERS, _MOST_TESTS, _SHADES = 2000, 120_000, 400, 12


def contents(run: StoredRun) -> dict[str, Any]:
    """Return what `vectors.html` shows."""
    config, schema = explored(run)
    names, parameters = schema.names["observation"], schema.names["params"]
    arm = Arm(config.arm.preset) if isinstance(config, ArmConfig) else None
    goals, outcomes = run["goal"][:], run["observation"][:]
    most = max(1, min(_MOST_ROWS, _MOST_NUMBERS // max(len(names), len(parameters))))
    rows = np.unique(np.linspace(0, run.count - 1, most).astype(int))
    tests = np.reshape(run.attributes["test_goals"], (-1, len(names)))[: min(most, _MOST_TESTS)]
    # In the order of the chart's traces.
    groups = [goals[rows], outcomes[rows], tests]
    targets = np.concatenate(groups)
    answers = _answers(run, targets)
    if answers is None:
        return {}
    noun = "hands" if arm else "outcomes"
    box = None if schema.outcome_bounds is None else schema.outcome_bounds[:2]
    places, titles = targets[:, :2], names
    if len(names) == 1:
        steps = np.concatenate([rows, rows, np.full(len(tests), run.count)])
        places, titles, box = np.column_stack([steps, targets]), ("experiment", *names), None
    traces = [dots("goals", [], [], RED, 4, symbol="diamond", opacity=0.6)]
    traces += [dots(noun, [], [], BLUE, 4, opacity=0.6)]
    traces += [dots("test goals", [], [], GREEN, 6, symbol="cross")]
    traces += [dots("chosen", [], [], None, 14, symbol="x") | {"hoverinfo": "skip"}]
    if arm:
        traces += [dots("posture", [], [], None) | {"mode": "lines+markers", "hoverinfo": "skip"}]
    close, plane = (_plane(around, places, square=bool(arm)) for around in (None, box))
    data = {
        "rows": rows,
        "count": run.count,
        "groups": np.cumsum([0, *map(len, groups)]),
        "places": places,
        "answers": answers,
        "names": titles[:2],
        "parameters": parameters,
        "lengths": arm and arm.lengths,
        "scatter": chart(f"Goals and {noun}", titles[0], titles[1], traces, **close),
        "heat": chart("Where the goals are", titles[0], titles[1], [], **plane),
    }
    regions = None
    if len(names) == 2 and config.explorer.babbling == "goal":
        boxes, progress = replayed(goals, outcomes, box, config.explorer, config.seed)
        regions = _regions(boxes, progress, titles, plane)
    return {"data": data, "regions": regions}


def _answers(run: StoredRun, targets: Floats) -> Floats | None:
    """Return the inverse model's parameters for each target; None if every experiment failed."""
    config, schema = world = explored(run)
    # It does without the checkpoint, which a live run soon deletes.
    explorer = Explorer(world, config.explorer, seed=config.seed)
    outcomes = run.records("" if schema.outcome.names else "observation", schema.outcome)
    tried = Proposal(run["params"][:], run["goal"][:], run["parent"][:])
    explorer.learn(tried, explorer.summarise(outcomes), outcomes)
    if not explorer.experienced:
        return None
    known = np.isfinite(targets).all(axis=1)
    answers = np.full((len(targets), tried.params.shape[1]), np.nan)
    answers[known] = explorer.reach(targets[known])
    return answers


def _plane(box: Floats | None, places: Floats, *, square: bool) -> dict[str, Any]:
    """Return axes that hold still while the points come."""
    corners = np.concatenate([places, *([] if box is None else [box.T])])
    low, high = np.nanmin(corners, axis=0), np.nanmax(corners, axis=0)
    margin = np.where(high > low, (high - low) / 40, 1)
    x, y = (
        {"range": ends, "constrain": "domain"}
        for ends in np.column_stack([low - margin, high + margin])
    )
    return {"xaxis": x, "yaxis": y | ({"scaleanchor": "x"} if square else {})}


def _regions(
    boxes: Floats, progress: Floats, titles: tuple[str, ...], plane: dict[str, Any]
) -> Chart:
    """Plotly fills a trace with one colour, so there is a trace for each shade."""
    from matplotlib import colormaps, colors

    shades = np.rint((_SHADES - 1) * progress).astype(int)
    # Each outline ends in a gap.
    outlines = np.stack([boxes[:, [0, 1, 1, 0, 0], 0], boxes[:, [0, 0, 1, 1, 0], 1]])
    outlines = np.pad(outlines, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan)
    style = {"fill": "toself", "mode": "lines", "line": {"color": "white", "width": 0.3}}
    traces: list[dict[str, Any]] = []
    for shade in np.unique(shades).tolist():
        x, y = outlines[:, shades == shade].reshape(2, -1)
        colour = colors.to_hex(colormaps["viridis"](shade / (_SHADES - 1)))
        traces.append({"x": x, "y": y, "fillcolor": colour, "hoverinfo": "skip", **style})
    bar = {"title": {"text": "progress, relative to the highest", "side": "right"}, "thickness": 10}
    traces.append(dots("", [None], [None], [0], colorscale="Viridis", cmin=0, cmax=1, colorbar=bar))
    return chart("Interest regions", titles[0], titles[1], traces, showlegend=False, **plane)
