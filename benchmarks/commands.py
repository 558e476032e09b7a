"""How long a person waits for each command."""

import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import AUTOTELIC, ROOT, cores, fastest, say, watch


def commands(seed: int) -> None:
    with TemporaryDirectory() as temp, cores(2):

        def seconds(*arguments: object) -> float:
            command = [AUTOTELIC, *map(str, arguments)]
            return fastest(partial(subprocess.run, command, cwd=temp, capture_output=True), 3)

        say("scripts/run", watch(Path(temp), ROOT / "scripts" / "run").seconds, "s", most=60)
        (run,) = Path(temp, "runs").iterdir()
        say("--help", seconds("--help"), "s", most=0.3)
        say("an unknown key", seconds("run", "lenia", "budgt=1"), "s", most=2)
        say("--out that holds a run", seconds("run", "lenia", "--out", run), "s", most=2)
        say("show", seconds("show", run), "s", most=1.5)
        say("report", seconds("report", run), "s")
        say("run lenia budget=1", seconds("run", "lenia", "budget=1", f"seed={seed}"), "s")
