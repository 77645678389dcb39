#!/usr/bin/env bash
# Renders a list of models on all GPUs of this machine with GNU parallel: one process a GPU, each taking the next shard.
#
#     render_parallel.sh 16 models.txt out --views 24 --size 512x512
#
# What follows the folder goes to `vitrine render`. VITRINE names the program, PATTERN the pictures within the folder,
# and DEVICES the indices to use, as in "0 2".
set -euo pipefail

die() {
    echo "render_parallel.sh: $2" >&2
    exit "$1"
}

# The indices of the usable devices that are not software.
vulkan_gpus() {
    "$vitrine" devices | awk '
        /^[0-9]/ { device = $1; usable[device] = 1 }
        /^ +(software,|cannot be used)/ { usable[device] = 0 }
        END { for (i = 0; i in usable; i++) if (usable[i]) printf "%d ", i }'
}

(($# >= 3)) && [[ $1 =~ ^[1-9][0-9]*$ ]] || die 2 "usage: render_parallel.sh SHARDS LIST FOLDER [OPTION...]"
shards=$1 list=$2 out=$3
shift 3
vitrine=${VITRINE:-vitrine}
pattern=${PATTERN:-'{index}-{name}/{view}.png'}
DEVICES=${DEVICES:-$(vulkan_gpus)}
export DEVICES
read -ra devices <<<"$DEVICES"
((${#devices[@]})) || die 3 "Vulkan sees no GPU; see 'vitrine devices'. DEVICES=0 takes the first device anyway."

# A job's slot counts from 1, and no other running job has it.
device_of_slot='{= $_ = (split " ", $ENV{DEVICES})[slot() - 1] =}'
threads=$((($(nproc) + ${#devices[@]} - 1) / ${#devices[@]}))

mkdir -p "$out/reports"
seq 0 $((shards - 1)) | parallel --jobs "${#devices[@]}" --line-buffer --quote \
    "$vitrine" render --files-from "$list" --shard "{}/$shards" --resume --device "$device_of_slot" \
    --threads "$threads" --report "$out/reports/{}.jsonl" -o "$out/$pattern" "$@"
