"""The default search beside the paper's five, and beside random search in the simpler worlds.

These take about half an hour. Their runs are kept under runs/, so a second call carries on.
"""

import subprocess

import numpy as np

from autotelic.measures.species import travellers
from autotelic.report.comparison import Findings
from autotelic.storage.comparison import Comparison
from benchmarks.measure import AUTOTELIC, ROOT, say

PAPER = ("random", "rgs", "hgs", "pgl", "ogl")


def _compare(recipe: str, presets: tuple[str, ...], seed: int) -> Findings:
    out = ROOT / "runs" / f"bench-{recipe}-{seed}"
    settings = f"preset={','.join(presets)}", "budget=5000", f"seed={3 * seed}", "--seeds", "3"
    command = [AUTOTELIC, "compare", recipe, *settings, "--out", out]
    subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
    return Findings(Comparison.at(out))


def _means(findings: Findings, metric: str) -> dict[str, float]:
    finals = findings.finals(metric)
    means = {label.removeprefix("preset="): np.mean(finals[label]) for label in finals}
    print(f"  {metric:<32}" + "".join(f"{name} {mean:<8.4g}" for name, mean in means.items()))
    return means


def methods(seed: int) -> None:
    findings = _compare("lenia", (*PAPER, "default"), seed)
    for metric in ("share/animal", "share/non-animal", "share/dead", "diversity/parameters/all"):
        _means(findings, metric)
    for measure in ("behaviour", "texture"):
        every, animals, _ = (
            _means(findings, f"diversity/{measure}/{group}")
            for group in ("all", "animal", "non-animal")
        )
        say("animals, over OGL's", animals["default"] / animals["ogl"], "x", least=2)
        say(
            "all, over the best of the five",
            every["default"] / max(map(every.get, PAPER)),
            "x",
            least=1,
        )
    for run in findings.comparison.runs()["preset=default"]:
        found, name = travellers(run), run.folder.path.name
        say(f"{name}: lasting travellers", found.count, least=100)
        say(f"{name}: their unrelated ancestors", found.ancestors, least=10)
        say(f"{name}: their species", len(found.species), least=15)


def simple_searches(seed: int) -> None:
    for recipe in ("elementary", "life"):
        print(f"  {recipe}")
        findings = _compare(recipe, ("random", "ogl", "niches"), seed)
        _means(findings, "diversity/texture/all")
        for _, a, b, _, p, _ in findings.tables()["differences"][1:]:
            say(f"p of {a} against {b}", p)
