"""Print docs/settings.md from the code: `.venv/bin/python scripts/settings_page.py`."""

import json
from dataclasses import asdict
from typing import Literal, get_args, get_origin

from autotelic import config
from autotelic.setting import flatten

INTRODUCTION = """\
# Settings

`scripts/settings_page.py` writes this page from the code.

Settings layer as the recipe, then `preset=`, then the other keys. A value is TOML, so a range is
`lenia.R=[5,15]`, or `lenia.R=5,15` for short. A file of settings is UTF-8 TOML of at most 1 MB that
names its recipe:

```toml
recipe = "lenia"
budget = 2000

[lenia]
R = [10, 15]
```

`resume` can change any key that is not marked *fixed*.
"""


def table(recipe: str, keys: list[str]) -> str:
    loaded = config.load(recipe)
    defaults, known = flatten(asdict(loaded)), dict(config.leaves(type(loaded)))
    lines = ["| key | default | allowed | meaning |", "|---|---|---|---|"]
    for key in keys:
        item, allowed = known[key], ""
        if get_origin(item.type) is Literal:
            allowed = ", ".join(f"`{choice}`" for choice in get_args(item.type))
        elif item.metadata["low"] is not None:
            allowed = f"{item.metadata['low']:,g} to {item.metadata['high']:,g}"
        meaning = item.metadata["help"] + (" *Fixed.*" if item.metadata["fixed"] else "")
        lines.append(f"| `{key}` | `{json.dumps(defaults[key])}` | {allowed} | {meaning} |")
    return "\n".join(lines)


def page() -> str:
    parts = [INTRODUCTION]
    for recipe, kind in config.RECIPES.items():
        keys = [key for key, _ in config.leaves(kind) if key != "recipe"]
        parts.append(f"## `{recipe}`\n\n{table(recipe, keys)}\n")
    return "\n".join(parts)


if __name__ == "__main__":
    print(page(), end="")
