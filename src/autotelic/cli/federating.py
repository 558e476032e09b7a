"""What `federate` does and prints."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from autotelic import config
from autotelic.actors.stopping import Stop
from autotelic.cli.summary import command
from autotelic.cluster.launch import make_folder
from autotelic.errors import InputError, RunError
from autotelic.recipes import CameraConfig
from autotelic.report.atlas import write_any_report
from autotelic.storage.exchange import Exchange
from autotelic.storage.s3 import Unreachable
from autotelic.studies.catalogue import study_for
from autotelic.studies.federating.merging import Heard, Merged, Merger, Refused

if TYPE_CHECKING:
    from autotelic.report.federation import FederationMirror

_SMALL = ("budget=1600", "population.size=1")


def federate(url: str, demo: int, assignments: Sequence[str], *, once: bool) -> None:
    """Merge until a signal, or once, or until `demo` sites of our own have finished."""
    if assignments and not demo:
        raise InputError(
            f"{assignments[0].partition('=')[0]} is a site's setting, and needs --demo"
        )
    exchange = Exchange(url if "://" in url else url and os.path.abspath(os.path.expanduser(url)))
    keys = [*_SMALL, *assignments, f"federation.url={exchange.url}"]
    settings = config.load("camera", keys)
    assert isinstance(settings, CameraConfig)
    if demo and settings.live:
        raise InputError("--demo takes only virtual cameras")
    if demo:
        study_for(settings)
    url, merger, stop, trouble = exchange.url, Merger(exchange), Stop(), ""
    stop.listen()
    print(f"Merging at {url}. To browse all sites: {command('ui')}", file=sys.stderr)
    folder = Path(str(make_folder(None, "sites").path)) if demo else Path()
    running = _sites(folder, demo, keys, settings.seed)
    with _mirroring(url, stop) as mirror, running as sites:
        while not stop.signal:
            last = once or (demo and all(site.poll() is not None for site in sites))
            try:
                for news in merger.poll():
                    _tell(news, mirror)
                if trouble:
                    print("The store is back.", file=sys.stderr)
                trouble = ""
            except Unreachable as error:
                if once:
                    raise
                if not trouble:
                    print(f"{error}. Trying again.", file=sys.stderr)
                trouble = str(error)
            mirror.flush()
            if last:
                break
            time.sleep(1)
        if not stop.signal and any(site.returncode for site in sites):
            raise RunError("a site of the demonstration failed: see its log")
    if demo and not stop.signal:
        print(f"Open the report: {write_any_report(folder)}")


@contextmanager
def _mirroring(url: str, stop: Stop) -> Iterator["FederationMirror"]:
    from autotelic.report.federation import FederationMirror

    mirror = FederationMirror(url)
    try:
        yield mirror
    except BaseException:
        mirror.close("failed")
        raise
    mirror.close("stopped" if stop.signal else "finished")


def _tell(news: Merged | Refused | Heard, mirror: "FederationMirror") -> None:
    if isinstance(news, Heard):
        mirror.log(news.site, asdict(news.status))
    elif isinstance(news, Refused):
        print(f"Rejected {news.path}: {news.reason}.", flush=True)
    else:
        shares = ", ".join(f"{site} {share:.0%}" for site, share in news.shares.items())
        traffic = f"{news.received:,} bytes in, {news.sent:,} out"
        print(f"Slot {news.slot}, round {news.round}: {shares}; {traffic}.", flush=True)
        metrics = {"sites": len(news.shares), "bytes_in": news.received, "bytes_out": news.sent}
        named = {f"slot_{news.slot:02d}/{name}": value for name, value in metrics.items()}
        mirror.log(None, {"count": news.round, "time": time.time(), "metrics": named})


@contextmanager
def _sites(
    folder: Path, count: int, keys: Sequence[str], seed: int
) -> Iterator[list[subprocess.Popen[bytes]]]:
    """Run sites, each in a landscape of its own, with a Ray of its own."""
    sites = []
    try:
        for number in range(count):
            out = folder / f"site-{number + 1}"
            run = ["run", "camera", *keys, f"seed={seed + number}", "--out", str(out)]
            with out.with_suffix(".log").open("wb") as log:
                program = [sys.executable, "-P", "-m", "autotelic", *run, "--address", "local"]
                sites.append(subprocess.Popen(program, stdout=log, stderr=log))
        if count:
            print(f"The sites and their logs are in {folder}", file=sys.stderr)
        yield sites
    finally:
        for site in sites:
            site.terminate()
        for site in sites:
            site.wait()
