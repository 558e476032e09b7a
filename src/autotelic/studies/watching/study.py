"""Cameras and their population, as a study."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.learners.curiosity.state import joined, part
from autotelic.learners.curiosity.views import Views
from autotelic.recipes import CameraConfig
from autotelic.storage import checkpoints, segments
from autotelic.storage.columns import split
from autotelic.storage.commit import CAMERAS, NO_ROWS
from autotelic.storage.exchange import Exchange
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun
from autotelic.studies.federating.site import Site
from autotelic.studies.study import Crew, Round, Study
from autotelic.studies.watching import disk, webhook
from autotelic.studies.watching.alerts import AlertLog
from autotelic.studies.watching.population import Population, mend_files
from autotelic.studies.watching.posts import Post
from autotelic.studies.watching.rows import columns
from autotelic.worlds.camera import referee
from autotelic.worlds.camera.camera import CameraError
from autotelic.worlds.camera.care import CaredFor
from autotelic.worlds.camera.virtual import VirtualCamera

_POLL, _ANSWER = 0.1, 1  # Seconds.


class Watching(Study):
    """The rounds of a camera run.

    Simulated cameras take equal shares of each cycle, and wait at its end for its training, so
    that a run repeats. With a real camera nothing waits: the cycle lasts until training is done.
    """

    config: CameraConfig

    def __init__(self, config: CameraConfig, run: StoredRun | None) -> None:
        if config.frame == "auto":
            config = replace(config, frame=128 if config.live else 64)
        self.config, names = config, list(config.named_cameras)
        self.end = math.inf if config.budget == "forever" else config.budget
        self.columns, self.attributes = columns(names, config.side), {"cameras": names}
        self._room, self._webhook = disk.allowances(config), webhook.address(config.alerts)
        self._site: Site | None = None
        if config.federation.url:
            Exchange(config.federation.url)
        if run and sorted(before := run.attributes.get("cameras", names)) != sorted(names):
            raise InputError(f"this run's cameras are {', '.join(before)}, and that can't change")
        for name in names:
            _check(config, name)

    @contextmanager
    def errands(self, folder: RunFolder) -> Iterator[None]:
        """Do what goes on beside a run, even one that is finished."""
        with webhook.delivering(folder, self._webhook) if self._webhook else nullcontext():
            try:
                yield
            finally:
                if self._site:
                    self._site.close()

    def mend(self, folder: RunFolder, checkpoint: Place) -> None:
        mend_files(folder, checkpoint)

    def start(self, crew: Crew, run: StoredRun) -> None:
        config, folder, commit, state = self.config, run.folder, run.commit, run.state()
        self._crew, self._alerts = crew, AlertLog(folder, self._room.alerts)
        self._raised = int(commit.metrics.get("alerts/count", 0))
        self._extents, self._keep, self._posts = {}, {}, []
        crew.require([camera.node for camera in config.named_cameras.values()], config.live)
        for name in run.attributes["cameras"]:
            group = CAMERAS + name
            self._extents[group] = extent = commit.extents.get(group, NO_ROWS)
            self._keep[group] = run[f"{group}/keep"][extent["expired"] :]
            self._posts.append(Post(config, name, crew, part(state, group), extent["rows"]))
        self._population = None
        if config.federation.url and not self._site:  # A run starts again if it loses an actor.
            self._site = Site(config, run)
        if config.has_networks:
            self._population = Population(
                config, crew, folder, self._room, part(state, "population"), self._site
            )
            self._begin_cycle(self._population)

    def next_commit(self, start: int) -> int:
        cycle = self.config.population.cycle * (1 if self.config.has_networks else 5)
        return start + 10**6 if self.config.live else (start // cycle + 1) * cycle

    def round(self, start: int, stop: int) -> Round:
        crew, population, live = self._crew, self._population, self.config.live
        while population and not live and start >= population.roster.until and not self._due(start):
            if crew.stopping:
                return Round({}, {}, start)
            crew.wait([job for _, job in population.jobs.values() if not job.ready()], _POLL)
        if population and self._due(start) and any(post.state for post in self._posts):
            handed = [post.hand_over() for post in self._posts if post.state]
            population.turn(start, *map(list, zip(*handed, strict=True)))
            self._begin_cycle(population)
        count = self._watch(start, stop)
        self._gather_states()
        if live and count > start:  # The states may know of alerts that are still on their way.
            count = self._collect(count, stop)
        return Round(self._rows(count), self._metrics(count), count, self._extents)

    def save(self, checkpoint: Place) -> None:
        parts = {CAMERAS + post.name: post.state for post in self._posts}
        if self._population:
            parts["population"] = self._population.state()
        checkpoints.write(checkpoint, joined(**parts))

    def _begin_cycle(self, population: Population) -> None:
        judge, driver = population.judge(), population.driver()
        for post in self._posts:
            post.brief(judge, driver)
        if population.roster.until < self.end:  # Or nothing would use what they learn.
            population.launch()

    def _due(self, count: int) -> bool:
        """Whether the cycle can end."""
        population = self._population
        if not population or count < population.roster.until:
            return False
        return all(job.ready() for _, job in population.jobs.values())

    def _watch(self, start: int, stop: int) -> int:
        """Take frames until `stop`, or until it is time to commit. Returns the new count."""
        count, live, posts = start, self.config.live, self._posts
        deadline = time.monotonic() + self.config.commit_seconds
        while True:
            late = count > start and (time.monotonic() > deadline or (live and self._due(count)))
            ending = count >= stop or late or self._crew.stopping
            if ending and (live or not any(post.pending for post in posts)):
                return count
            for number, post in enumerate(posts):
                share = len(range(number, stop, len(posts))) - post.count
                post.ask(0 if ending else stop - count if live else share)
            self._crew.wait([post.pending for post in posts if post.pending], _POLL)
            count = self._collect(count, stop)

    def _collect(self, count: int, stop: int) -> int:
        """Take in the answers that have come. Returns the new count."""
        for post in self._posts:
            post.collect_state()
            if stretch := post.collect(stop - count):
                count += len(stretch.rows)
                self._raised += len(stretch.alerts)
                for alert in stretch.alerts:
                    self._alerts.add(alert)
                for closer in stretch.closer:
                    self._alerts.add_second_look(*closer)
        return count

    def _gather_states(self) -> None:
        """In a live run, a state that is slow to come counts from the next commit."""
        asked, live = [post for post in self._posts if post.rows], self.config.live
        deadline = time.monotonic() + (_ANSWER if live else math.inf)
        for post in asked:
            post.ask_state()
        for post in asked:
            while post.saving and not post.saving.ready() and time.monotonic() < deadline:
                if live:  # The crew's wait would drop the round at a stop, and its frames with it.
                    time.sleep(0.005)
                else:
                    self._crew.wait([post.saving], _POLL)
            post.collect_state()

    def _rows(self, count: int) -> dict[str, NDArray[Any]]:
        """Return the new rows, and move each extent on."""
        config, rows = self.config, dict[str, NDArray[Any]]()
        room = self._room.for_camera(len(self._posts), count // config.population.cycle)
        for post in (post for post in self._posts if post.rows):
            group, new, post.rows = CAMERAS + post.name, np.concatenate(post.rows), []
            rows |= dict(split(new, group))
            before, keep = self._extents[group], np.concatenate([self._keep[group], new["keep"]])
            extent = before.copy()
            extent["rows"] = post.count
            if config.live or count % config.population.cycle == 0:  # A stop must change nothing.
                extent = segments.within(extent, keep, 3 * config.side**2, room)
            self._extents[group], self._keep[group] = (
                extent,
                keep[extent["expired"] - before["expired"] :],
            )
        self._alerts.trim()
        return rows

    def _metrics(self, count: int) -> dict[str, float]:
        metrics = referee.measures([post.score for post in self._posts])
        metrics["frames/longest_gap"] = max(post.longest_gap for post in self._posts)
        metrics["alerts/count"] = self._raised
        if self._population:
            metrics, self._population.metrics = metrics | self._population.metrics, {}
        if self._site:
            metrics |= self._site.metrics()
            self._site.report(count, metrics)
        return metrics


def _check(config: CameraConfig, name: str) -> None:
    """Refuse a virtual camera that can't work. One on another node is checked there."""
    settings = config.named_cameras[name]
    if not settings.real and not settings.node:
        try:
            Views(CaredFor(VirtualCamera(settings), settings).reach(), settings.fov)
        except CameraError as error:
            raise InputError(f"camera.{error}") from None
