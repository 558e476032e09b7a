"""The program that a submitted job starts with: it sees what the cluster has, and then runs ours.

It is sent as a file, and must work where Autotelic is not installed.
"""

from __future__ import annotations

import json
import os
import sys
from importlib import metadata
from pathlib import Path

WANTED = "autotelic-job.json"
SEND_PACKAGE = 78  # The exit code that asks for the job again, with the package.


def _rays_python() -> str:
    """Return the Python of this node's workers, which need not be the first on the PATH."""
    flag, pid = b"--python_worker_command=", os.getppid()
    try:
        while pid:
            for argument in Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0"):
                if argument.startswith(flag):
                    command = os.fsdecode(argument[len(flag) :])
                    return command.split('"')[1] if command[0] == '"' else command.split()[0]
            pid = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
    except OSError:
        pass
    return sys.executable


def _version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def lacking(requirements: list[str]) -> list[str]:
    """Return the requirements that this Python does not meet."""
    from packaging.requirements import Requirement  # Ray needs it too.

    unmet = []
    for needed in map(Requirement, requirements):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            have = _version(needed.name)
            if not have or not needed.specifier.contains(have, prereleases=True):
                unmet.append(f"{needed.name}{needed.specifier}" + f" (it has {have})" * bool(have))
    return unmet


def main(arguments: list[str]) -> None:
    """Become `autotelic ARGUMENTS`, or say why not."""
    if arguments[0] == "--find-python":
        python = _rays_python()
        os.execv(python, [python, __file__, *arguments[1:]])
    wanted, have = json.loads(Path(WANTED).read_text()), _version("autotelic")
    if have != wanted["version"] and not wanted["sent"]:
        if not (unmet := lacking(wanted["requirements"])) and sys.version_info[:2] >= (3, 11):
            print(f"The cluster has {f'Autotelic {have}' if have else 'no Autotelic'}.")
            sys.exit(SEND_PACKAGE)
        sys.exit(
            f"autotelic: the cluster's {sys.executable} has no Autotelic {wanted['version']}, and "
            f"lacks {', '.join(unmet) or 'Python 3.11'}. On every node, run `pip install .` in a "
            "copy of this version, and start Ray from that environment."
        )
    os.execv(sys.executable, [sys.executable, "-P", "-m", "autotelic", *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
