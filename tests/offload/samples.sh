#!/usr/bin/env bash
# Runs `ladder` and `batch` from the folder $1 on small files, on the GPU if there is one.
set -euxo pipefail
samples=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

mkdir -p in/folder
printf 'P5 6 3 255\n000zzz00zzzz0zzzzz' >"in/a b.pgm"
cp "in/a b.pgm" in/c.pgm
"$samples/sobel_cpu" in/c.pgm expected.png

"$samples/batch" in out >log
grep -x "2 of 2 written, 0 skipped" log
cmp expected.png "out/a b.pgm.png"

printf 'P5 4 2 255\n00z' >in/bad.pgm
mkfifo in/pipe
status=0
"$samples/batch" in again --threads 2 >log 2>errors || status=$?
test "$status" = 1
grep -x "2 of 4 written, 2 skipped" log
grep "skipped bad.pgm" errors
cmp expected.png again/c.pgm.png
test ! -e again/bad.pgm.png

"$samples/ladder" in/c.pgm >table
test "$(grep -cE '^sobel_[a-z0-9_]+ +([0-9]|skipped)' table)" = 9

# A rung that writes other bytes fails the ladder.
mkdir rungs
cp "$samples/ladder" "$samples/sobel_cpu" rungs
# shellcheck disable=SC2016
printf '#!/bin/sh\ncp "$1" "$2"\necho 1.0 us\n' >rungs/sobel_gpu_wrong
chmod +x rungs/sobel_gpu_wrong
if rungs/ladder in/c.pgm 2>errors; then exit 1; fi
grep "sobel_gpu_wrong does not write" errors
