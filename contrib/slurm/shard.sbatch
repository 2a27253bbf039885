#!/usr/bin/env bash
# One task of the array that `submit` starts. Add your partition, account and memory here.
#SBATCH --job-name=gridmill-shard
#SBATCH --cpus-per-task=2
#SBATCH --time=1:00:00
set -euo pipefail

count=$1 dir=$2 command=$3 shard=$SLURM_ARRAY_TASK_ID
shift 3
exec "${GRIDMILL:-gridmill}" "$command" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --shard "$shard/$count" --csv "$dir/shard-$shard.csv" --resume "$@"
