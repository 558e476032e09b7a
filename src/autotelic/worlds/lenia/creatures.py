"""Creatures in the format of Bert Chan's `animals.json`."""

import json
import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.files import read_bytes
from autotelic.worlds.lenia.rule import CORES, GROWTHS, Rule

_MEGABYTES, _LARGEST_SIDE, _MOST_CELLS, _MOST_RINGS = 64, 2048, 250_000_000, 8
# A value is a letter for 1 to 24, after a prefix that adds a multiple of 24.
_TOKENS = [".", *(p + chr(ord("A") + i) for p in ("", *"pqrstuvwxy") for i in range(24))][:256]
_VALUES = {token: value for value, token in enumerate(_TOKENS)} | {"b": 0, "o": 255}
_RUN = re.compile(r"(\d{0,5})([p-y]?[A-X]|[.bo$])|(.)")


@dataclass(frozen=True)
class Creature:
    """A rule, and cells from 0 to 255."""

    name: str
    rule: Rule
    cells: NDArray[np.uint8]

    def entry(self, code: str) -> dict[str, Any]:
        """Return it as an entry of `animals.json`."""
        rule = self.rule
        heights = ",".join(str(Fraction(height).limit_denominator(10**9)) for height in rule.b)
        kinds = {"kn": list(CORES).index(rule.core) + 1, "gn": GROWTHS.index(rule.growth) + 1}
        params = {"R": round(rule.R), "T": round(rule.T), "b": heights, "m": rule.m, "s": rule.s}
        names = {"code": code, "name": self.name, "cname": self.name}
        return names | {"params": params | kinds, "cells": encode(self.cells)}


def read_creatures(path: Path) -> list[Creature]:
    """Return the creatures in a file. Entries without `params` are headings, and are left out."""
    content = read_bytes(path, _MEGABYTES)
    try:
        entries = json.loads(content)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    creatures, cells = [], 0
    for number, entry in enumerate(entries if isinstance(entries, list) else [entries], 1):
        name = str(entry.get("name") or "") if isinstance(entry, dict) else ""
        try:
            if not isinstance(entry, dict):
                raise TypeError("it is not an object")
            if "params" in entry or "cells" in entry:
                creatures.append(Creature(name, _rule(entry["params"]), decode(entry["cells"])))
                if (cells := cells + creatures[-1].cells.size) > _MOST_CELLS:
                    raise ValueError(f"the file is past the limit of {_MOST_CELLS:,} cells")
        except (ValueError, TypeError, KeyError, ArithmeticError) as error:
            fault = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path}, entry {number} {name[:60]!r}: {fault}") from None
    if not creatures:
        raise InputError(f"{path} holds no creature: an entry needs params and cells")
    return creatures


def encode(cells: NDArray[np.uint8]) -> str:
    """Return cells as run-length text."""

    def line(row: NDArray[np.uint8]) -> str:
        runs = [(len(list(run)), value) for value, run in groupby(np.trim_zeros(row, "b").tolist())]
        return "".join(f"{count if count > 1 else ''}{_TOKENS[value]}" for count, value in runs)

    return "$".join(line(row) or "." for row in cells) + "!"


def decode(text: str) -> NDArray[np.uint8]:
    """Return the cells of run-length text."""
    if not isinstance(text, str):
        raise TypeError("cells must be run-length text")
    rows = [bytearray()]
    for run in _RUN.finditer(re.sub(r"\s+", "", text.partition("!")[0])):
        digits, token, stray = run.groups()
        if token == "$":
            rows += [bytearray() for _ in range(int(digits or 1))]
        elif token in _VALUES:
            rows[-1] += bytes([_VALUES[token]]) * int(digits or 1)
        else:
            raise ValueError(f"cells has the unknown symbol {stray or token!r}")
        if max(len(rows), len(rows[-1])) > _LARGEST_SIDE:
            raise ValueError(f"cells is past the limit of {_LARGEST_SIDE} on a side")
    width = max(map(len, rows))
    cells = np.frombuffer(bytearray().join(row.ljust(width, b"\0") for row in rows), np.uint8)
    if not cells.any():
        raise ValueError("cells is empty")
    if "!" not in text:
        raise ValueError("cells is cut off: it has no closing !")
    return cells.reshape(len(rows), width)


def _rule(params: Any) -> Rule:
    if not isinstance(params, dict):
        raise TypeError("params must be an object")

    def number(name: str, text: Any, whole: int = 0) -> float:
        try:
            over, _, under = str(text).partition("/")
            value = float(over) / float(under or 1)
        except (ValueError, ZeroDivisionError):
            raise ValueError(f"{name} must be a number, not {text!r}") from None
        if whole and value not in range(1, whole + 1):
            raise ValueError(f"{name} must be a whole number from 1 to {whole}, not {text!r}")
        return value

    parts = params["b"] if isinstance(params["b"], list) else str(params["b"]).split(",")
    if len(parts) > _MOST_RINGS:
        raise ValueError(f"b may have {_MOST_RINGS} rings, not {len(parts)}")
    R, T = number("R", params["R"], 512), number("T", params["T"], 10_000)
    core = list(CORES)[int(number("kn", params["kn"], len(CORES))) - 1]
    growth = GROWTHS[int(number("gn", params["gn"], len(GROWTHS))) - 1]
    heights = tuple(number("b", part) for part in parts)
    heights = tuple(height / max(1, *heights) for height in heights)  # Only their ratios matter.
    if not 0 <= (m := number("m", params["m"])) <= 1:
        raise ValueError(f"m must be between 0 and 1, not {m}")
    return Rule(R, T, m, number("s", params["s"]), heights, core, growth)
