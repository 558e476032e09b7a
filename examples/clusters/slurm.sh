#!/bin/bash
# Starts Ray on the job's nodes, and runs `autotelic ARGS` on it. Activate Autotelic's environment,
# go to a folder that every node sees, and then:
#   sbatch slurm.sh run lenia budget=50000 round=400 commit_every=400 --out first
#   sbatch slurm.sh resume first
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --time=24:00:00
#SBATCH --signal=B:TERM@120
set -euo pipefail

address=$(hostname):$((20000 + SLURM_JOB_ID % 10000))
temp=$(mktemp -d /tmp/ray-XXXXXX) # Short, for the sockets' sake.
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$temp"' EXIT

export RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9
export RAY_ROTATION_MAX_BYTES=16777216 RAY_ROTATION_BACKUP_COUNT=1 # Or a log may grow to 3 GB.
RAY_AUTH_TOKEN=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
export RAY_AUTH_TOKEN HF_HOME=${HF_HOME:-$HOME/.cache/huggingface}
node=(ray start --block --num-cpus="$SLURM_CPUS_PER_TASK")

# A head asks cloud metadata addresses who it is, unless its home folder has this file.
echo '{}' >"$temp/ray_bootstrap_config.yaml"
HOME=$temp "${node[@]}" --head --port="${address##*:}" --temp-dir="$temp" --include-dashboard=false &
until [ -e "$temp/ray_current_cluster" ]; do
    kill -0 $! && sleep 1 || exit 1
done

# The run takes up each worker as it joins.
if ((workers = SLURM_JOB_NUM_NODES - 1)); then
    srun --nodes=$workers --ntasks=$workers --cpus-per-task="$SLURM_CPUS_PER_TASK" \
        --exclude="$SLURMD_NODENAME" "${node[@]}" --address="$address" &
fi

# Two minutes before its time is up, the job gets SIGTERM, and the run stops at a commit.
autotelic "$@" --address "$address" &
run=$!
trap 'kill $run; wait $run; exit' TERM
wait $run
