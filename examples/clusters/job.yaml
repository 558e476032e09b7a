# For plain `ray job submit`: send this folder, without the runs and environments in it.
#   ray job submit --address http://127.0.0.1:8265 --runtime-env examples/clusters/job.yaml -- \
#       autotelic run world=examples/gray_scott.py:gray_scott --out /shared/patterns
working_dir: .
excludes:
  - runs/
  - mlruns/
  - mlflow.db*
  - "*.zarr/"
  - checkpoints/
  - retired/
  - alerts/
  - "**/report/index.html"
  - .venv/
