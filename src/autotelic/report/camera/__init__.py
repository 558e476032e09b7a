"""The report of a camera run."""
