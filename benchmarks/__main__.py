import argparse
import os
import platform
from importlib import import_module

from llvmlite import binding

BENCHMARKS = {
    "step": "lenia",
    "draws": "lenia",
    "discovery": "lenia",
    "unusual": "unusual",
    "methods": "methods",
    "automata": "automata",
    "simple_searches": "methods",
    "baselines": "arm",
    "errors": "arm",
    "steps": "arm",
    "patrols": "camera",
    "controls": "camera",
    "wind": "camera",
    "frozen_encoder": "camera",
    "populations": "camera",
    "watching": "camera",
    "large_frames": "frames",
    "joining": "federation",
    "sentences": "memory",
    "scenes": "memory",
    "lifetime": "memory",
    "two_cores": "scaling",
    "many_shards": "scaling",
    "limits": "scaling",
    "long_discovery": "endurance",
    "long_watch": "endurance",
    "kills": "kills",
    "atlas": "atlas",
    "commands": "commands",
    "first_rows": "commands",
}


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench", description="Measure against the targets.")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {', '.join(unknown)}")
    print(f"{platform.platform()}, {binding.get_host_cpu_name()}, {os.cpu_count()} cores")
    for name in arguments.names or BENCHMARKS:
        print(f"\n{name}", flush=True)
        getattr(import_module(f"benchmarks.{BENCHMARKS[name]}"), name)(arguments.seed)


main()
