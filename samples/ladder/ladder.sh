#!/usr/bin/env bash
# Runs every rung that is built beside this script, checks that all write the same bytes, and prints their times.
set -euo pipefail
export LC_ALL=C

if (($# > 1)) || [[ ${1-} == -* ]]; then
  echo "usage: ladder [input image]" >&2
  exit 1
fi

here=$(dirname "$0")
results=$(mktemp -d)
trap 'rm -r "$results"' EXIT

printf '%-32s %12s %16s\n' rung "us per frame" "vs sobel_cpu"
cpu_time=
for rung in "$here"/sobel_cpu "$here"/sobel_gpu_*; do
  name=${rung##*/}
  if ! report=$("$rung" "${1-}" "$results/$name.pgm" 2>&1); then
    if [[ $report != "$name: this needs a GPU"* ]]; then
      echo "$report" >&2
      exit 1
    fi
    printf '%-32s skipped: needs a GPU\n' "$name"
    continue
  fi
  if ! cmp --silent "$results/sobel_cpu.pgm" "$results/$name.pgm"; then
    echo "ladder: $name does not write the bytes that sobel_cpu does" >&2
    exit 1
  fi
  time=${report%% *}
  cpu_time=${cpu_time:-$time}
  gain=$(awk -v cpu="$cpu_time" -v time="$time" 'BEGIN { if (time > 0) printf "%.2fx", cpu / time }')
  printf '%-32s %12s %16s\n' "$name" "$time" "$gain"
done
echo "All that ran wrote the same bytes."
