"""The associative memory on the dialogue corpus and the captioned scenes. Times are CPU time."""

import csv
import gzip
import subprocess
import time
import tracemalloc
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from autotelic import Hypernetwork, config, open_memory
from autotelic.actors.alone import run_alone
from autotelic.learners.memory.experiments import blanked
from autotelic.learners.memory.game import against_novice
from autotelic.storage.folder import RunFolder
from autotelic.studies.catalogue import study_for
from autotelic.worlds.footage.folders import read_items
from autotelic.worlds.footage.stills import half_hidden
from benchmarks.measure import AUTOTELIC, DATA, cores, fastest, say, watch

_DIALOGUE = DATA / "memory" / "dialogue"
_COMPLETIONS = {"seen": (98, 96, 87), "unseen": (37, 15, 4.5)}
_SOURCES = {"seen": 99, "unseen": 60}
_HELD_OUT = 9000


def _learn(source: Path, out: Path) -> float:
    """Return the seconds from the files to the last commit, with no Ray."""
    began = time.process_time()
    run_alone(study_for(config.load("memory", [f"memory.source={source}"])), RunFolder(out))
    return time.process_time() - began


def _score(
    name: str, recall: Callable, cases: Sequence[tuple], least: float | None = None
) -> float:
    """Print the share of right answers, and return the milliseconds that each took."""
    recall(cases[0][0])
    began = time.process_time()
    right = [recall(query)[0].text == truth for query, truth in cases]
    spent = time.process_time() - began
    say(name, 100 * np.mean(right), "%", least=least)
    return 1000 * spent / len(cases)


def _queries(memory: Hypernetwork, label: str, *, targets: bool) -> list[float]:
    with (DATA / "memory" / "queries.tsv").open() as file:
        rows, times = list(csv.DictReader(file, delimiter="\t")), []
    for kind, flag in (("seen", "1"), ("unseen", "0")):
        for blanks, least in enumerate(_COMPLETIONS[kind], 1):
            some = [row for row in rows if (row["seen"], row["blanks"]) == (flag, str(blanks))]
            cases = [(row["query"], row["answer"]) for row in some]
            name = f"{label}{kind}, {blanks} blanks"
            times.append(_score(name, memory.complete, cases, least if targets else None))
        cases = [(row["answer"], row["source"]) for row in some]
        _score(
            f"{label}{kind}, source", memory.classify, cases, _SOURCES[kind] if targets else None
        )
    return times


def _held_out(seed: int) -> None:
    """Far more unseen sentences than the fixed queries have, drawn anew for each seed."""
    items, rng, memory = read_items(_DIALOGUE), np.random.default_rng(seed), Hypernetwork()
    order = rng.permutation(len(items))
    learned = [items[i] for i in order[_HELD_OUT:]]
    for item in learned:
        memory.learn(item.text, item.source)
    seen, unseen = {item.text for item in learned}, (items[i] for i in order[:_HELD_OUT])
    unseen = [x for x in unseen if x.text not in seen and 5 <= len(x.text.split()) <= 12]
    for blanks, least in enumerate(_COMPLETIONS["unseen"], 1):
        cases = [(blanked(x.text.split(), blanks, rng), x.text) for x in unseen]
        _score(f"{len(cases):,} held out, {blanks} blanks", memory.complete, cases, least)
    _score("held out, source", memory.classify, [x[:2] for x in unseen], _SOURCES["unseen"])
    cases = []
    for line in [x.text.split() for x in learned if 5 <= len(x.text.split()) <= 12][:700]:
        wrong = rng.choice(learned[rng.integers(len(learned))].text.split())
        cases.append((blanked(line, 1, rng).replace("?", wrong), " ".join(line)))
    say("a repair", _score("seen, one wrong word, repaired", memory.complete, cases), "ms", most=3)
    _score(
        "unseen and sound, left alone", memory.complete, [(x.text, x.text) for x in unseen[:700]]
    )


def sentences(seed: int) -> None:
    with cores(1), TemporaryDirectory() as name:
        folder, run = Path(name), Path(name, "run")
        _learn(_DIALOGUE / "ohenry.txt.gz", folder / "warm")
        open_memory(folder / "warm").complete("? warm the compiler ?")
        say("learning, from the files to the last commit", _learn(_DIALOGUE, run), "s", most=10)
        for what, source in (("the corpus", _DIALOGUE), ("120 shapes", "")):
            usage = watch(folder, AUTOTELIC, "run", "memory", f"memory.source={source}", "shards=1")
            say(
                f"the command for {what}, with Ray and MLflow",
                usage.seconds * usage.busy_cores,
                "s",
            )
        tracemalloc.start()
        memory = open_memory(run)
        memory.classify(memory.complete("a ? that nobody ever ? before")[0].text)
        say("held, with every index", tracemalloc.get_traced_memory()[0] / 1e6, "MB", most=200)
        tracemalloc.stop()
        times = _queries(memory, "", targets=True)
        say("a query, mean", np.mean(times), "ms", most=3)
        say("a query, mean of the slowest kind", max(times), "ms", most=3)
        command = [AUTOTELIC, "memory", "complete", run, "a ? that nobody ever ? before"]
        shell = fastest(lambda: subprocess.run(command, check=True, capture_output=True), 3)
        say("one `complete` from the shell, wall", shell, "s", most=1.5)
        _queries(open_memory(run, order=5), "order 5, ", targets=False)
        _held_out(seed)


def scenes(seed: int) -> None:
    data, rng, memory = (
        np.load(DATA / "memory" / "scenes.npz"),
        np.random.default_rng(seed),
        Hypernetwork(seed=seed),
    )
    pairs = list(zip(data["images"], data["texts"].tolist(), strict=True))
    for picture, text in pairs:
        memory.learn(text, picture=picture)
    with cores(1):
        flipped = [((x < 128) ^ (rng.random(x.shape) < 0.2), text) for x, text in pairs]
        spent = _score("picture to text, 20% flipped", memory.describe, flipped, 99)
        say("a query", spent, "ms", most=3)
        for side in ("left", "right", "top", "bottom"):
            hidden = [(half_hidden(x, side), text) for x, text in pairs]
            _score(f"picture to text, {side} half hidden", memory.describe, hidden)
            white = [(np.nan_to_num(x, nan=255), text) for x, text in hidden]
            _score(f"picture to text, {side} half painted white", memory.describe, white)
        right = [np.array_equal(memory.imagine(text)[0].picture == 0, x < 128) for x, text in pairs]
        say("text to picture", 100 * np.mean(right), "%", least=99)
        for score in against_novice(memory, 600, 5, 0.1, seed):
            say(f"the game, round {score.round}, {score.kind}", score.hints, "hints")


def lifetime(seed: int) -> None:
    """Ten times the corpus. Each line of a copy has one word replaced, so that it is new."""
    rng = np.random.default_rng(seed)
    with cores(1), TemporaryDirectory() as name:
        folder, source = Path(name), Path(name, "source")
        source.mkdir()
        for file in _DIALOGUE.glob("*.gz"):
            text = gzip.decompress(file.read_bytes()).decode()
            lines, pool = [line.split() for line in text.splitlines()], text.split()
            with gzip.open(source / file.name, "wt", compresslevel=1) as larger:
                for _ in range(10):
                    for line, (where, what) in zip(lines, rng.random((len(lines), 2)), strict=True):
                        at = int(where * len(line))
                        print(*line[:at], pool[int(what * len(pool))], *line[at + 1 :], file=larger)
        _learn(_DIALOGUE / "ohenry.txt.gz", folder / "warm")
        once, tenfold = _learn(_DIALOGUE, folder / "once"), _learn(source, folder / "tenfold")
        say("learning the corpus", once, "s", most=10)
        say("learning ten times as much", tenfold, "s")
        say("ratio", tenfold / once, "x")
