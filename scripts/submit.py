"""Run Autotelic on a cluster's head, for Ray's launcher, which copies this one file there.

Usage: ray submit CLUSTER.yaml scripts/submit.py -- [run|resume|compare|show|report] ARGS
"""

import os
import sys

arguments = sys.argv[1:] or ["--help"]
if arguments[0] not in ("run", "resume", "compare", "show", "report", "--help"):
    arguments.insert(0, "run")
os.environ.setdefault("RAY_ADDRESS", "auto")
# -P keeps the files in the home folder from shadowing modules.
os.execv(sys.executable, [sys.executable, "-P", "-m", "autotelic", *arguments])
