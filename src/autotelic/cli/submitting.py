"""What `submit` checks, sends and prints."""

import signal
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autotelic import config as configuration
from autotelic.actors.stopping import Stop
from autotelic.cli.summary import BEGUN, command
from autotelic.cluster import arrival, inputs, job, parcel
from autotelic.cluster.submission import Jobs, jobs_address
from autotelic.errors import InputError, RunError
from autotelic.recipes import RECIPES, Config
from autotelic.studies.catalogue import study_for

_SETTINGS = "settings.toml"


@dataclass(frozen=True)
class Order:
    """The options of `submit`."""

    address: str | None
    detach: bool
    include: Sequence[Path]
    remote: Sequence[str]
    check: bool


def run(source: str, assignments: Sequence[str], out: str | None, order: Order) -> int:
    """Start a run on a cluster, and return the exit code."""
    config = configuration.load(source, assignments)
    where, address = str(job.lasting(out)), jobs_address(order.address)
    packed = _pack(config, set(inputs.paths(config)), order)
    if order.check and not order.remote:
        study_for(config)
        parcel.check_world(packed, config)
    with tempfile.TemporaryDirectory() as temp:
        (settings := Path(temp, _SETTINGS)).write_bytes(configuration.dump(config))
        packed.files[_SETTINGS] = settings
        return _submit(["run", _SETTINGS, f"--out={where}"], packed, where, address, order.detach)


def resume(path: str, assignments: Sequence[str], order: Order) -> int:
    """Carry a run on, on a cluster, and return the exit code."""
    where, address = str(job.lasting(path, "RUN")), jobs_address(order.address)
    keys = {text.partition("=")[0].strip() for text in assignments}
    if "world" in keys:
        keys.add(inputs.WORLD)
    elif inputs.WORLD in keys - set(order.remote):
        raise InputError(f"to send {inputs.WORLD} again, name the run's world=MODULE:NAME too")
    packed = _pack(_any_recipe(assignments), keys, order)
    return _submit(["resume", where, *assignments], packed, where, address, order.detach)


def _any_recipe(assignments: Sequence[str]) -> Config:
    """Only the cluster may see the run, so refuse just the settings that no recipe takes."""
    errors = []
    for recipe in RECIPES:
        plain = configuration.load("world=MODULE:NAME" if recipe == "custom" else recipe)
        try:
            return configuration.restore(configuration.flat(plain), assignments)
        except InputError as error:
            errors.append(error)
    raise min(errors, key=lambda error: str(error).startswith("unknown setting"))


def _pack(config: Config, keys: set[str], order: Order) -> parcel.Parcel:
    named = keys & set(inputs.paths(config))
    for key in set(order.remote) - named:
        raise InputError(f"--remote {key} is not the key of a file or folder in these settings")
    return parcel.pack(config, named - {*order.remote, inputs.MEETING_PLACE}, order.include)


def _submit(
    arguments: list[str], packed: parcel.Parcel, where: str, address: str, detach: bool
) -> int:
    arguments += [inputs.assignment(key, value) for key, value in packed.moved.items()]
    jobs, stop = Jobs(address), Stop()
    others = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    stop.listen()
    for number, handler in others.items():  # These end only the following.
        signal.signal(number, handler)
    for package in False, True:
        name = jobs.start(arguments, packed.files, package=package)
        sent = f"{len(packed.files)} file{'s' * (len(packed.files) != 1)}"
        print(
            f"Sent {sent}{' and this Autotelic' * package} to the job {name}. Ctrl-C stops it at a "
            "commit; closing this terminal does not.",
            file=sys.stderr,
        )
        code, begun = _attend(jobs, name, stop, detach)
        if code != arrival.SEND_PACKAGE or stop.signal:
            break
    if code is None:
        print(name)
        print(_going_on(name, address), file=sys.stderr)
    elif code == 0:
        print(f"The job {name} has finished. Its run is {where}")
    elif begun:
        carry_on = command("submit", "--resume", where, "--address", address)
        print(
            f"The job {name} {'was stopped' if code > 128 else 'failed'}. To carry on: {carry_on}"
        )
    elif code > 128:
        print(f"The job {name} was stopped before its run began.")
    return 128 + stop.signal if stop.signal and code else code or 0


def _attend(jobs: Jobs, name: str, stop: Stop, detach: bool) -> tuple[int | None, bool]:
    """Follow a job. Returns its exit code, or None if it goes on, and whether its run began."""
    begun = asked = False

    def show(text: str) -> None:
        nonlocal begun
        begun |= BEGUN in text
        print(text, end="", file=sys.stderr, flush=True)

    def enough() -> bool:
        nonlocal asked
        if stop.signal and not asked:
            print(f"Stopping the job {name} at a commit.", file=sys.stderr)
            jobs.stop(name)
            asked = True
        return detach and begun and not asked

    try:
        jobs.follow(name, show, enough)
        if detach and begun and not asked:
            return None, True
        if (code := jobs.result(name)) is None:
            raise RunError("the job's log broke off")
    except RunError as error:
        raise RunError(f"{error}. {_going_on(name, jobs.address)}") from None
    return code, begun


def _going_on(name: str, address: str) -> str:
    job = f"--address {address} {name}"
    return f"To follow the job: ray job logs --follow {job}\nTo stop it: ray job stop {job}"
