#!/bin/sh
#SBATCH --job-name=docmuster-merge
#SBATCH --output=docmuster-%j.log
#SBATCH --time=00:30:00
set -eu

docmuster merge "$1"/part-*.json --report "$1/report.json" --report "$1/report.html"
