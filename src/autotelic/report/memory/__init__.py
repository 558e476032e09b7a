"""Pages and plots of a memory run."""
