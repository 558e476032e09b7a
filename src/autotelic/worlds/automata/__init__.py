"""Automata whose cells are on or off, 64 to a machine word: `elementary` and `life`."""
