"""Print docs/settings.md from the code: `.venv/bin/python scripts/settings_page.py`."""

import json
from collections import defaultdict
from typing import Literal, get_args, get_origin

from autotelic import config
from autotelic.recipes import RECIPES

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

`resume` can change any key that is not marked *fixed*, on the command line or by an edit to the
run's `config.toml`. A run that starts with `world=` has the recipe `custom`.
"""


DEFAULTS = {
    recipe: config.flat(config.load("world=MODULE:NAME" if recipe == "custom" else recipe))
    for recipe in RECIPES
}


def table(keys: dict) -> str:
    lines = ["| key | default | allowed | meaning |", "|---|---|---|---|"]
    for key, (item, defaults) in keys.items():
        shown = {recipe: f"`{json.dumps(value)}`" for recipe, value in defaults.items()}
        default, allowed = ", ".join(f"{recipe} {shown[recipe]}" for recipe in shown), ""
        if len(set(shown.values())) == 1:
            default = (
                f"`{json.dumps(item.default)}`" if item.metadata["path"] else shown.popitem()[1]
            )
        if get_origin(item.type) is Literal:
            allowed = ", ".join(f"`{choice}`" for choice in get_args(item.type))
        elif item.metadata["low"] is not None:
            allowed = f"{item.metadata['low']:,g} to {item.metadata['high']:,g}"
        meaning = item.metadata["help"] + (" *Fixed.*" if item.metadata["fixed"] else "")
        lines.append(f"| `{key}` | {default} | {allowed} | {meaning} |")
    return "\n".join(lines)


def page() -> str:
    sections = defaultdict(dict)
    for recipe, kind in RECIPES.items():
        for key, item in config.leaves(kind):
            section = key.partition(".")[0] if "." in key else "General"
            sections[section].setdefault(key, (item, {}))[1][recipe] = DEFAULTS[recipe].get(key, {})
    del sections["General"]["recipe"]
    parts = [f"## {name}\n\n{table(keys)}\n" for name, keys in sections.items()]
    return "\n".join([INTRODUCTION, *parts])


if __name__ == "__main__":
    print(page(), end="")
