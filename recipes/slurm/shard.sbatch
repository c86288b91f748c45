#!/bin/sh
#SBATCH --job-name=docmuster-shard
#SBATCH --output=docmuster-%A-%a.log
#SBATCH --time=06:00:00
set -eu
shards=$1
shift

# The state directory needs a local disk, which the project's is unlikely to be.
state=$(mktemp -d "${SLURM_TMPDIR:-${TMPDIR:-/tmp}}/docmuster.XXXXXX")
trap 'rm -rf "$state"' EXIT

# With a folder for each array, an older report never stands in for a missing one.
docmuster run "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --state-dir "$state/state" \
    --report "runs/$SLURM_ARRAY_JOB_ID/part-$SLURM_ARRAY_TASK_ID.json"
