#!/bin/sh
# Usage: submit.sh SHARDS [ARGUMENTS OF RUN...], in a project that all nodes see, with docmuster on
# the PATH. Prints the id of the merge job.
set -eu
recipes=$(dirname "$0")
shards=${1:?give the number of shards}
shift

array=$(sbatch --parsable --array="1-$shards" "$recipes/shard.sbatch" "$shards" "$@")
array=${array%%;*} # the cluster's name may follow
# Not afterok: a shard that fails has a report too.
sbatch --parsable --dependency="afterany:$array" "$recipes/merge.sbatch" "runs/$array"
