"""What a run keeps: settings, the Zarr history, metrics, checkpoints, and the MLflow view."""
