# Your own machines, reached by ssh. Each needs Python 3.11 or later with venv, and rsync.
# Fill in the addresses and the login. Then, from the root of this repository:
#   ray up examples/clusters/machines.yaml
#   ray submit examples/clusters/machines.yaml scripts/submit.py -- lenia --out /shared/first
cluster_name: autotelic

provider:
  type: local
  head_ip: 192.0.2.10
  worker_ips: [192.0.2.11, 192.0.2.12]

auth:
  ssh_user: me
  # Ray copies this key to the head, which logs in to the workers with it. Make one for the purpose.
  ssh_private_key: ~/.ssh/autotelic

auth_mode: token

# Only the package is copied, so no run can be.
file_mounts:
  ~/autotelic/src: src
  ~/autotelic/scripts: scripts
  ~/autotelic/pyproject.toml: pyproject.toml
  ~/autotelic/constraints.txt: constraints.txt
  ~/autotelic/README.md: README.md
rsync_exclude: [__pycache__]

setup_commands:
  - ~/autotelic/scripts/setup
  - grep -qs autotelic/.venv ~/.bashrc || echo 'PATH=~/autotelic/.venv/bin:$PATH' >> ~/.bashrc

# Ray's own start commands begin with `ray stop`, which ends every Ray on the machine. These don't,
# so run `ray down` before you start again.
# Even with usage statistics off, a head posts one report: here it goes nowhere.
# Each of Ray's logs may otherwise grow to 3 GB, so they are rotated at 16 MiB.
head_start_ray_commands:
  - >-
    RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9
    RAY_ROTATION_MAX_BYTES=16777216 RAY_ROTATION_BACKUP_COUNT=1
    ray start --head --port=6379 --disable-usage-stats --dashboard-host=127.0.0.1
    --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - >-
    RAY_ROTATION_MAX_BYTES=16777216 RAY_ROTATION_BACKUP_COUNT=1
    ray start --address=$RAY_HEAD_IP:6379 --disable-usage-stats
