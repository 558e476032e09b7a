"""The variants of a comparison: every combination of the values that were given with commas."""

import math
import re
from collections.abc import Sequence
from itertools import product

from autotelic import config as configuration
from autotelic.errors import InputError
from autotelic.recipes import Config

MOST_RUNS = 10_000
# A comma within brackets or quotes is part of a value.
_VALUE = re.compile(r"""(?:\[[^\]]*\]|"[^"]*"|'[^']*'|[^,])+""")


def variants(source: str, assignments: Sequence[str], seeds: int) -> dict[str, Config]:
    """Return the settings of each variant, by a label such as `explorer.interest=tree`."""
    fixed, varied = [], []
    for assignment in assignments:
        key, _, text = assignment.partition("=")
        values = [value.strip() for value in _VALUE.findall(text)]
        if len(values) < 2:
            fixed.append(assignment)
        elif key.strip() == "seed":
            raise InputError("seed takes one value here, the first; --seeds says how many follow")
        elif len(set(values)) < len(values):
            raise InputError(f"{assignment} names a value twice")
        else:
            varied.append([f"{key.strip()}={value}" for value in values])
    if (runs := seeds * math.prod(map(len, varied))) > MOST_RUNS:
        raise InputError(f"that is {runs:,} runs, and a comparison may have {MOST_RUNS:,}")
    return {
        " ".join(choice) or "all": configuration.load(source, [*fixed, *choice])
        for choice in product(*varied)
    }
