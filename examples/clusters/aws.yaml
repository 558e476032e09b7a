# A head and four spot workers on AWS. They are billed until `ray down`.
# Needs `pip install boto3`, your AWS login, the id of your region's Ubuntu 24.04 image in both
# places below, and for the workers an instance profile that may read and write the bucket. Ray
# gives the head one of its own, which may use S3 and EC2; it must also be allowed to pass that role.
# Then, from the root of this repository:
#   ray up examples/clusters/aws.yaml
#   ray submit examples/clusters/aws.yaml scripts/submit.py -- lenia --out s3://BUCKET/first
cluster_name: autotelic
max_workers: 4

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

auth_mode: token

head_node_type: head
available_node_types:
  head:
    resources: {}
    node_config:
      InstanceType: m7i.2xlarge
      ImageId: ami-UBUNTU-24-04
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 100}}]
  worker:
    # A run fills the nodes that there are, and does not ask for more.
    min_workers: 4
    max_workers: 4
    resources: {}
    node_config:
      InstanceType: c7i.2xlarge
      ImageId: ami-UBUNTU-24-04
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 50}}]
      IamInstanceProfile: {Name: YOUR_PROFILE}
      InstanceMarketOptions: {MarketType: spot}

# Only the package is copied, so no run can be.
file_mounts:
  ~/autotelic/src: src
  ~/autotelic/scripts: scripts
  ~/autotelic/pyproject.toml: pyproject.toml
  ~/autotelic/constraints.txt: constraints.txt
  ~/autotelic/README.md: README.md
rsync_exclude: [__pycache__]

setup_commands:
  - cloud-init status --wait; sudo apt-get update -qq && sudo apt-get install -qq -y python3-venv
  - ~/autotelic/scripts/setup
  # Autotelic asks an instance for its role's login only where AWS_METADATA_ENDPOINT says to.
  - >-
    grep -qs autotelic/.venv ~/.bashrc ||
    echo 'export PATH=~/autotelic/.venv/bin:$PATH AWS_REGION=us-west-2
    AWS_METADATA_ENDPOINT=http://169.254.169.254' >> ~/.bashrc
head_setup_commands:
  - pip install --quiet boto3

# Even with usage statistics off, a head posts one report: here it goes nowhere.
# The dashboard stays on loopback: reach it with `ray dashboard`.
# Each of Ray's logs may otherwise grow to 3 GB, so they are rotated at 16 MiB.
head_start_ray_commands:
  - >-
    ulimit -n 65536; RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9
    RAY_ROTATION_MAX_BYTES=16777216 RAY_ROTATION_BACKUP_COUNT=1
    ray start --head --port=6379 --disable-usage-stats --dashboard-host=127.0.0.1
    --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - >-
    ulimit -n 65536; RAY_ROTATION_MAX_BYTES=16777216 RAY_ROTATION_BACKUP_COUNT=1
    ray start --address=$RAY_HEAD_IP:6379 --disable-usage-stats
