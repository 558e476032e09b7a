"""The atlas of a run whose outcomes are pictures."""
