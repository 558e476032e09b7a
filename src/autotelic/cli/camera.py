"""The `camera` commands."""

import json
import signal
from pathlib import Path
from typing import Annotated, cast

import typer

from autotelic.cli.outputs import writable
from autotelic.errors import InputError

app = typer.Typer(help="Set up a real camera.", no_args_is_help=True, rich_markup_mode=None)

# Measuring takes about a dozen moves, and must see how soon pictures follow them.
_BRISK = ("camera.moves_per_minute=60", "camera.onvif.lag=0.3")


@app.command()
def probe(
    url: Annotated[str, typer.Argument(metavar="URL", help="onvif://HOST:PORT, with no login.")],
    assignments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=VALUE]...", help="Settings, such as camera.pan=-60,60."),
    ] = None,
    move: Annotated[
        bool, typer.Option("--move", help="Move the head, to measure angles and settling time.")
    ] = False,
    snapshot: Annotated[Path, typer.Option(metavar="FILE", help="The JPEG to write.")] = Path(
        "snapshot.jpg"
    ),
) -> None:
    """Print what a camera supports, and settings for it, as a TOML file to run."""
    from autotelic.worlds.camera.onvif.settings import check_source

    for address in (url, *(word for word in assignments or [] if "://" in word)):
        check_source(address.removeprefix("camera.source="))
    snapshot = writable(snapshot, "--snapshot")

    from autotelic import config
    from autotelic.recipes import CameraConfig

    given = [*(assignments or []), f"camera.source={url}"]
    settings = cast(CameraConfig, config.load("camera", [*_BRISK, *given]))
    if settings.cameras:
        raise InputError("probe looks at one camera: write camera.KEY, and not cameras.NAME.KEY")
    from autotelic.worlds.camera.onvif.probe import Probe

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the head stops first.
    examined = Probe(settings.camera)
    for name, finding in examined.facts(snapshot, move):
        print(f"# {name + ':':15}{finding}", flush=True)
    if not move:
        print("# Add --move to measure its angles, field of view and settling time.")
    usual, chosen = (config.flat(config.load("camera", keys)) for keys in ([], given))
    chosen |= {f"camera.onvif.{key}": value for key, value in examined.found.items()}
    print('\nrecipe = "camera"')
    for key, value in chosen.items():
        if value != usual[key]:
            print(f"{key} = {json.dumps(value)}")
