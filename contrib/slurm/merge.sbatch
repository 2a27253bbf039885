#!/usr/bin/env bash
# The step that `submit` queues behind the array. Add your partition and account here.
#SBATCH --job-name=gridmill-merge
#SBATCH --time=1:00:00
set -euo pipefail

count=$1 dir=$2
shards=()
for shard in $(seq "$count"); do
    name=$dir/shard-$shard
    # A shard that refused to resume leaves an earlier run's rows, which would merge all too well.
    if [[ $name.submitted -nt $name.csv.json ]]; then
        echo "error: shard $shard/$count did not start; see $name.log" >&2
        exit 2
    fi
    shards+=("$name.csv")
done
exec "${GRIDMILL:-gridmill}" merge --csv "$dir/results.csv" -- "${shards[@]}"
