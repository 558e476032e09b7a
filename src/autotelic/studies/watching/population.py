"""The coordinator's side of the population: random pairing, ageing and the lineage journal.

A cycle's three training steps run side by side while the cameras take its frames, and each works
on what the cycles before it left.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import numpy as np

from autotelic.errors import RunError
from autotelic.learners.curiosity.examples import handed
from autotelic.learners.curiosity.federation import carried_over
from autotelic.learners.curiosity.lifecycle import Life
from autotelic.learners.curiosity.roster import Roster, examples_file, model_file
from autotelic.learners.curiosity.state import State, joined, part
from autotelic.learners.curiosity.usual import Example
from autotelic.recipes import CameraConfig
from autotelic.seeds import Stream, generator
from autotelic.storage import checkpoints, journal
from autotelic.storage.durable import replace_file, trim
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place
from autotelic.studies.federating.site import Site
from autotelic.studies.study import Crew, Pending
from autotelic.studies.watching.disk import Allowances

Choice = TypeVar("Choice")
_RECENT, _LEAST_CHANCE = 4, 0.1


def _keeper(config: CameraConfig, folder: RunFolder) -> Any:
    from autotelic.studies.watching.keepers import Keeper  # The coordinator needs no torch.

    return Keeper(config, folder)


def _one(choices: Sequence[Choice], random: np.random.Generator) -> Choice:
    return choices[int(random.integers(len(choices)))]


def _files_of(checkpoint: Place) -> set[str]:
    """Return the names of the files that a checkpoint needs. A newborn has none."""
    if not (state := part(checkpoints.read(checkpoint), "population")):
        return set()
    roster = Roster.unpacked(state["roster"])
    newborn = (life for life in (*roster.models, *roster.agents) if not life.restarts)
    return roster.files() - set(map(model_file, newborn))


def mend_files(folder: RunFolder, checkpoint: Place) -> None:
    """Put the version before in the place of each damaged file that a checkpoint needs.

    The checkpoint before is a last resort, since all those of one cycle need the same files.
    """
    for name in sorted(_files_of(checkpoint)):
        if (sound := checkpoints.newest_sound(folder.population, name)) != name:
            replace_file(folder.population / name, (folder.population / sound).read_bytes())


class Population:
    """N world models and N agents, each in an actor.

    Attributes:
        jobs: The training that is under way, by its step.
        metrics: What the last turn measured.
    """

    def __init__(
        self,
        config: CameraConfig,
        crew: Crew,
        folder: RunFolder,
        room: Allowances,
        state: State,
        site: Site | None,
    ) -> None:
        self._config, self._folder, self._room, self._site = config, folder, room, site
        slots = range(config.population.size)
        if state:
            self.roster = Roster.unpacked(state["roster"])
        else:
            lives = ([Life(kind, slot) for slot in slots] for kind in ("wm", "ag"))
            self.roster = Roster(next(lives), next(lives), config.population.cycle)
        journal.mend(folder.lineage, self.roster.journal)
        folder.population.mkdir(parents=True, exist_ok=True)
        kinds = ("wm", "ag") if config.policy == "curious" else ("wm",)
        build = partial(_keeper, config, folder)
        self._keepers = {(kind, slot): crew.keeper(build) for kind in kinds for slot in slots}
        self.jobs: dict[str, tuple[Life, Pending]] = {}
        self.metrics: dict[str, float] = {}
        self._taught: tuple[int, Life] | None = None
        self._lines: list[dict[str, Any]] = []
        if not state:
            self._take_up_merged(0)
            self._write_journal()

    def state(self) -> State:
        return {"roster": self.roster.packed()}

    def judge(self) -> State | None:
        """Return the weights that score surprise."""
        return self._weights(self.roster.judge) if self.roster.judge else None

    def driver(self) -> State | None:
        """Return the weights of the agent that steers, and of the encoder that it learned on."""
        if not self.roster.driver:
            return None
        agent, parent = map(self._weights, self.roster.driver)
        return joined(agent=agent, encoder=part(parent, "encoder"))

    def launch(self) -> None:
        """Draw a model for each training step that has something to work on, and start it."""
        roster = self.roster
        random = generator(self._config.seed, Stream.PAIRING, 2 * roster.cycle)
        trainee, agent = _one(roster.models, random), _one(roster.agents, random)
        dreamers = [life for life in roster.models if life.restarts]
        if dreamers and roster.replay and self._config.policy == "curious":
            self._start("dream", _one(dreamers, random), roster.replay[-1], roster.outlook)
        if roster.replay:
            self._start("train_model", trainee, roster.replay)
        if roster.dreams:
            self._taught = roster.dreams[_one(sorted(roster.dreams), random)]
            self._start("train_agent", agent, self._taught[0])

    def turn(self, count: int, examples: list[Example], outlooks: list[dict[str, Any]]) -> None:
        """End the cycle, whose jobs must be done, with what the cameras hand over."""
        roster, needed = self.roster, self.roster.files()
        for step, (life, job) in self.jobs.items():
            self._take_in(step, life, count, job.result())
        trained = self.jobs["train_model"][0] if "train_model" in self.jobs else None
        self.jobs = {}
        random = generator(self._config.seed, Stream.PAIRING, 2 * roster.cycle + 1)
        self._keep(Example(*map(np.concatenate, zip(*examples, strict=True))), random)
        roster.outlook = _one(outlooks, random)
        if roster.parents:
            slot = _one(sorted(roster.parents), random)
            roster.driver = agent, parent = roster.agents[slot], roster.parents[slot]
            self._note("drive", agent, count, _parent(parent))
        self._take_up_merged(count, trained)
        self._write_journal()
        cycle = self._config.population.cycle
        roster.cycle, roster.until = roster.cycle + 1, (count // cycle + 1) * cycle
        self.metrics["population/generation"] = max(life.generation for life in roster.models)
        needed |= roster.files()  # The last two commits' files stay until the next turn.
        kept = list[Place](self._folder.checkpoints.glob("*.safetensors"))
        for fallback in sorted(kept, key=str)[:1]:
            with suppress(RunError):  # It is damaged, and needs nothing.
                needed |= _files_of(fallback)
        for file in self._folder.population.iterdir():
            if file.name not in needed:
                file.unlink()

    def _start(self, step: str, life: Life, *arguments: Any) -> None:
        keeper = self._keepers[life.kind, life.slot]
        self.jobs[step] = life, keeper.start(step, life, self.roster.cycle, *arguments)

    def _take_in(self, step: str, life: Life, count: int, record: dict[str, Any]) -> None:
        if step == "dream":
            self.roster.dreams[life.slot] = self.roster.cycle, life
            self._note(step, life, count, record)
            return
        take_in = self._take_in_model if life.kind == "wm" else self._take_in_agent
        take_in(life.after(len(record["losses"])), count, record)

    def _take_in_model(self, life: Life, count: int, record: dict[str, Any]) -> None:
        roster, span = self.roster, self._config.model.life.epochs
        self.metrics |= {f"model/{name}": value for name, value in record["parts"].items()}
        self.metrics["model/spread"] = record["spread"]
        if not record["collapsed"]:
            # A newborn does not take over from a judge that knows much more.
            if life.epochs >= min(roster.judge.epochs if roster.judge else 0, span // 5):
                roster.judge = life
            if self._site:
                base = roster.merged.get(life.slot, ("", 0))
                self._site.publish(life.slot, self._weights(life), base, record["examples"])
        roster.models[life.slot] = heir = self._aged("train_model", life, span, count, record)
        if heir != life:
            roster.merged.pop(life.slot, None)

    def _take_in_agent(self, life: Life, count: int, record: dict[str, Any]) -> None:
        assert self._taught
        roster, span = self.roster, self._config.agent.life.epochs
        roster.parents[life.slot] = self._taught[1]
        record |= _parent(self._taught[1])
        roster.agents[life.slot] = heir = self._aged("train_agent", life, span, count, record)
        if heir != life:
            del roster.parents[life.slot]

    def _aged(self, step: str, life: Life, span: int, count: int, record: dict[str, Any]) -> Life:
        """Record a training, and return who has the slot after it."""
        self.metrics[f"loss/{life.kind}_{life.slot:02d}"] = record["losses"][-1] or np.nan
        self._note(step, life, count, record)
        if life.epochs < span and not record["collapsed"]:
            return life
        self._note("retire", life, count, {"cause": "collapse" if record["collapsed"] else "age"})
        weights = checkpoints.weights(self._folder.population / model_file(life))
        replace_file(self._folder.retired / f"{life.name}.safetensors", weights or b"")
        trim(self._folder.retired, self._room.retired)
        return life.heir()

    def _take_up_merged(self, count: int, trained: Life | None = None) -> None:
        """Put the federation's newest weights in each slot, as a restart of no epochs.

        `trained` is the model whose training has just ended, as it was before.
        """
        roster, folder = self.roster, self._folder.population
        for slot, update in dict(self._site.merged if self._site else {}).items():
            life, base = roster.models[slot], (update.label.origin, update.label.round)
            if base != roster.merged.get(slot):
                own = checkpoints.read(folder / model_file(life)) if life.restarts else {}
                weights, origin = update.weights, roster.merged.get(slot, ("", 0))[0]
                if trained and trained.slot == slot and origin == update.label.origin:
                    weights = carried_over(weights, self._weights(trained), part(own, "model"))
                roster.models[slot], roster.merged[slot] = (life := life.after(0)), base
                checkpoints.write(folder / model_file(life), own | joined(model=weights))
                roster.judge = roster.judge or life
                self.metrics["federation/round"] = update.label.round
                self._note("merge", life, count, {"round": update.label.round})

    def _write_journal(self) -> None:
        self.roster.journal, self._lines = journal.append(self._folder.lineage, self._lines), []

    def _keep(self, examples: Example, random: np.random.Generator) -> None:
        """Keep the newest cycles' examples, and a random choice of older ones."""
        roster, room = self.roster, self._room.replay
        if not len(examples.facts):
            return
        rows = random.permutation(len(examples.facts))[: handed(self._config)]
        name = examples_file(roster.cycle)
        checkpoints.write(self._folder.population / name, examples.at(rows)._asdict())
        roster.replay = [*roster.replay, name]
        while (older := len(roster.replay) - min(_RECENT, room - 1)) and len(roster.replay) > room:
            stays = random.random() < max(room / (roster.cycle + 1), _LEAST_CHANCE)
            del roster.replay[random.integers(older) if stays else older - 1]

    def _note(self, step: str, life: Life, count: int, record: dict[str, Any]) -> None:
        who = {"model": life.name, "restart": life.restarts, "epochs": life.epochs}
        self._lines.append(
            {"cycle": self.roster.cycle, "frames": count, "step": step} | who | record
        )

    def _weights(self, life: Life) -> State:
        return part(checkpoints.read(self._folder.population / model_file(life)), "model")


def _parent(life: Life) -> dict[str, Any]:
    return {"parent": life.name, "parent_restart": life.restarts}
