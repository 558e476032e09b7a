"""Starting or joining Ray, and launching a run on it."""
