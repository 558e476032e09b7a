"""A comparison on disk: `comparison.json`, and an ordinary run for each variant and seed."""

import json
import re
from dataclasses import asdict, dataclass
from typing import Any
from zlib import crc32

from autotelic.errors import InputError
from autotelic.storage import lock
from autotelic.storage.commit import FORMAT, Status
from autotelic.storage.durable import replace_file
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place, place
from autotelic.storage.reader import StoredRun


@dataclass(frozen=True)
class Plan:
    """The contents of `comparison.json`.

    Attributes:
        variants: The settings of each variant's first seed, by its label.
        metric: The metric that is compared, if the user named one.
        origin: The comparison's `id`, when it was `created`, and its `home` folder.
    """

    variants: dict[str, dict[str, Any]]
    seeds: int
    metric: str | None
    origin: dict[str, Any]
    format: int = FORMAT


@dataclass(frozen=True)
class Comparison:
    """A folder of runs, and the plan that they follow."""

    folder: RunFolder
    plan: Plan

    @classmethod
    def at(cls, path: str | Place) -> "Comparison | None":
        """Return the comparison in a folder, if it holds one."""
        folder = RunFolder(place(path))
        if not folder.comparison.is_file():
            return None
        try:
            stored = json.loads(folder.comparison.read_bytes())
            if stored["format"] > FORMAT:
                raise ValueError(f"it has format {stored['format']}: upgrade Autotelic")
            return cls(folder, Plan(**stored))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder.comparison} can't be read: {error}") from None

    def save(self) -> None:
        """Write the plan."""
        replace_file(self.folder.comparison, json.dumps(asdict(self.plan), indent=1).encode())

    def folders(self, label: str) -> dict[int, RunFolder]:
        """Return where a variant's run for each seed is, or will be."""
        name = label.replace(" ", ",")
        if not re.fullmatch(r"\w[\w.,=-]{0,150}", name):
            name = re.sub(r"[^\w=-]+", "_", name)[:60] + f"-{crc32(label.encode()):08x}"
        first = int(self.plan.variants[label]["seed"])
        seeds = range(first, first + self.plan.seeds)
        return {seed: RunFolder(self.folder.path / name / f"seed-{seed}") for seed in seeds}

    def runs(self) -> dict[str, list[StoredRun]]:
        """Return the runs of each variant that have begun."""
        return {
            label: [StoredRun(f) for f in self.folders(label).values() if f.history.exists()]
            for label in self.plan.variants
        }

    def finished(self, label: str, run: StoredRun) -> bool:
        """Whether a run has all that the plan asks of its variant."""
        return (
            run.status == "finished"
            and run.settings["budget"] == self.plan.variants[label]["budget"]
        )

    def status(self, runs: dict[str, list[StoredRun]]) -> Status:
        """Return that of the whole, given its `runs`."""
        begun = [(label, run) for label in runs for run in runs[label]]
        if sum(self.finished(*pair) for pair in begun) == self.plan.seeds * len(runs):
            return "finished"
        if lock.holder(self.folder.lock):
            return "running"
        return "failed" if any(run.status == "failed" for _, run in begun) else "stopped"
