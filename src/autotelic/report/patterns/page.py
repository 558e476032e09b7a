"""What the page holds of each pattern."""

import json
import shlex
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from autotelic.measures.species import Travellers, travellers
from autotelic.recipes.worlds import automaton
from autotelic.report import films
from autotelic.report.charts import CLASSES, colour_of
from autotelic.report.formats import webp
from autotelic.report.gallery import PALETTE, as_pictures, roams, thumbnail
from autotelic.report.html import embedded
from autotelic.report.patterns.experiments import experiment
from autotelic.report.patterns.space import GoalSpace, axes
from autotelic.storage.reader import StoredRun
from autotelic.studies.exploration.explored import explored
from autotelic.worlds.world import Schema

MOST_PATTERNS, _MOST_BYTES = 10_000, 15e6
_READ_BYTES, _SIDE, _LIT, _MORE, _LISTED, _MOST_SPECIES = 2**25, 80, 26, 500, 40, 120
_THREADS, _EMPTY = 3, ("dead", "blank")
_FINDS = {"lenia": "json", "life": "rle"}
Rows = NDArray[np.int64]
Card = dict[str, Any]


def contents(run: StoredRun) -> dict[str, Any]:
    """Return what `patterns.html` shows."""
    found, space = travellers(run), GoalSpace(run)
    ranked = _ranked(run, found)
    if not len(ranked):
        return {}
    rows = np.sort(ranked[:MOST_PATTERNS])
    cards, points = _described(run, space, rows)
    order = np.searchsorted(rows, ranked[:MOST_PATTERNS])
    kept = np.sort(order[np.cumsum([len(json.dumps(cards[i])) for i in order]) <= _MOST_BYTES])
    rows, cards = rows[kept], [cards[i] for i in kept]
    _relate(run, rows, cards, found)
    empty = np.array([card["class"] in _EMPTY for card in cards])
    coordinates, spanning = axes(points[kept], ~empty | (sum(~empty) < len(cards) / 10))
    present = {card["class"] for card in cards}
    data = {
        "patterns": cards,
        "axes": coordinates | {f"feature {n}": a[:][rows] for n, a in _features(run)},
        "spanning": spanning,
        "classes": {n: (colour_of(i), sign) for n, (i, sign) in CLASSES.items() if n in present},
        "empty": _EMPTY,
        "count": run.count,
        "commands": _commands(run, _FINDS.get(run.settings["recipe"], "csv")),
        "commandsIfEmpty": _commands(run, "csv"),
        **_world(run),
    }
    values = {"found": found, "species": _species(run, found, rows, cards), "note": space.note}
    return {"data": data, "usable": len(ranked), **values}


def _ranked(run: StoredRun, found: Travellers) -> Rows:
    """Return the rows that did not fail, the most wanted first.

    Those are the founder of each species, then more travellers, then rows at random.
    """
    rng = np.random.default_rng(0)
    founders = [rows[0] for rows in found.species]
    others = rng.permutation([row for rows in found.species for row in rows[1:]])
    first = np.array([*founders, *others], np.int64)[: MOST_PATTERNS // 4]
    return np.concatenate([first, rng.permutation(np.setdiff1d(run.usable(), first))])


def _described(run: StoredRun, space: GoalSpace, rows: Rows) -> tuple[list[Card], NDArray[Any]]:
    """Return each row's card, and its point in the goal space."""
    (config, schema), torus = explored(run), roams(run)
    world = None if "world" in run.attributes else automaton(config)
    kind = np.dtype([(n, schema.outcome[n]) for n in schema.outcome.names or () if n != "body"])

    def describe(block: Rows) -> tuple[list[Card], NDArray[Any]]:
        outcomes = run.take("", kind, block)
        return list(_cards(run, schema, world, block, outcomes, torus)), space.points(outcomes)

    blocks = np.array_split(rows, min(len(rows), 1 + len(rows) * kind.itemsize // _READ_BYTES))
    with threadpool_limits(1), ThreadPoolExecutor(_THREADS) as pool:
        cards, points = zip(*pool.map(describe, blocks), strict=True)
    return list(chain(*cards)), np.concatenate(points)


def _cards(
    run: StoredRun, schema: Schema, world: Any, rows: Rows, outcomes: NDArray[Any], torus: bool
) -> Iterator[Card]:
    params, pictures = run.take("params", schema.params, rows), as_pictures(run, outcomes)
    for row, tried, outcome, picture in zip(rows.tolist(), params, outcomes, pictures, strict=True):
        lit = (picture if picture.ndim == 2 else picture[..., :3].max(axis=2)) >= _LIT
        card = {
            "row": row,
            "picture": embedded(webp(thumbnail(picture, _SIDE, torus=torus))),
            "size": int(np.count_nonzero(lit)),
        }
        if schema.classes:
            name = "traveller" if outcome["traveller"] else schema.classes[outcome["label"]]
            card |= {"class": name, "speed": round(float(outcome["speed"]), 4)}
        else:
            card["class"] = "blank" if picture.min() == picture.max() else "pattern"
        if world:
            yield card | experiment(world, tried)
        else:
            listed = zip(schema.names["params"], tried[:_LISTED].tolist(), strict=False)
            yield card | {"params": dict(listed)}


def _relate(run: StoredRun, rows: Rows, cards: list[Card], found: Travellers) -> None:
    """Give each card its `parent`, its `generation`, its nearest ancestor's card and species."""
    card_of = {row: i for i, row in enumerate(rows.tolist())}
    parents = run["parent"][:].tolist()
    generations, elders = [0] * run.count, [-1] * run.count
    for row, parent in enumerate(parents):
        if parent >= 0:
            generations[row] = generations[parent] + 1
            elders[row] = card_of.get(parent, elders[parent])
    species = {row: number for number, own in enumerate(found.species, 1) for row in own}
    for row, card in zip(card_of, cards, strict=True):
        card |= {"parent": parents[row], "generation": generations[row], "elder": elders[row]}
        card |= {"species": species[row]} if row in species else {}


def _features(run: StoredRun) -> list[tuple[str, Any]]:
    paths = {path.partition("/"): array for path, array in run.arrays().items()}
    return [(name, array) for (group, _, name), array in paths.items() if group == "features"]


def _species(
    run: StoredRun, found: Travellers, rows: Rows, cards: list[Card]
) -> list[dict[str, Any]]:
    """The founders of the most numerous species move."""
    frames = 40 if run["observation"].shape[1] <= 512 else 4  # Each is held whole, as floats.
    moving = films.journeys(run, found, frames) if found.species else iter(())
    species = []
    for own in found.species[:_MOST_SPECIES]:
        card, tiles = int(np.searchsorted(rows, own[0])), next(moving, None)
        if own[0] not in rows:  # Creatures so large that the page is full.
            break
        film = tiles and films.gif(tiles, least=1)
        species.append({"card": card, "count": len(own), "film": film, **cards[card]})
    return species


def _world(run: StoredRun) -> dict[str, Any]:
    recipe, size = run.settings["recipe"], run["observation"].shape[1]
    frames = run.settings.get(f"{recipe}.frames", size)
    return {"world": recipe, "size": size, "frames": frames, "palette": list(PALETTE)}


def _commands(run: StoredRun, suffix: str) -> dict[str, list[str]]:
    """Return each command in pieces, between which the page puts a row."""
    path = shlex.quote(str(run.folder.path))
    more = "More like it" + ", once the run has stopped" * (run.status == "running")
    budget = max(run.count, run.settings["budget"]) + _MORE
    aimless = run.settings["explorer.babbling"] == "motor" or run.settings["explorer.fresh"] == 1
    steer = f"budget={budget}" + " explorer.babbling=goal explorer.fresh=0" * aimless
    replay = {} if "world" in run.attributes else {"Replay": [f"autotelic replay {path} ", ""]}
    return replay | {
        "Export": [f"autotelic export {path} ", " --out row-", f".{suffix}"],
        more: [f"autotelic resume {path} {steer} explorer.like.rows=", ""],
    }
