#!/bin/sh
# Runs the shards and then the merge in the current namespace, and fails if either does.
set -eu
cd "$(dirname "$0")"

# `kubectl wait` takes one condition, so it would sit out its timeout on a Job that has failed.
completes() {
    while conditions=$(kubectl get "job/$1" -o 'jsonpath={.status.conditions[?(@.status=="True")].type}'); do
        case $conditions in
            *Complete*) return 0 ;;
            *Failed*) return 1 ;;
        esac
        sleep 5
    done
    return 1
}

kubectl delete -f shards.yaml -f merge.yaml --ignore-not-found --cascade=foreground
kubectl create -f shards.yaml
if ! completes docmuster-shards; then
    echo "A shard gave no report. See: kubectl logs -l job-name=docmuster-shards --prefix" >&2
    exit 3
fi
kubectl create -f merge.yaml
status=0
completes docmuster-merge || status=1
kubectl logs job/docmuster-merge
exit "$status"
