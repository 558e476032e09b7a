"""Autotelic beside its peers, measured in one run. `scripts/bench` starts this."""
