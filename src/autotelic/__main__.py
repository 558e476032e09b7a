"""`python -m autotelic`."""

from autotelic.cli import main

main()
