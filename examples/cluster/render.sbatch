#!/usr/bin/env bash
# Renders a list of models as a Slurm job array: one shard, one process and one GPU for each task.
#
#     sbatch --array=0-15 render.sbatch 16 models.txt out --views 24 --size 512x512
#
# The number of shards is an argument so that `--array=3,7` can run some of them again. What follows the folder goes
# to `vitrine render`. VITRINE names the program, PATTERN the pictures within the folder, and DEVICE a device to take
# whatever Slurm gave.
#
#SBATCH --job-name=vitrine
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

die() {
    echo "render.sbatch: $2" >&2
    exit "$1"
}

# The indices of the usable devices that are not software.
vulkan_gpus() {
    "$vitrine" devices | awk '
        /^[0-9]/ { device = $1; usable[device] = 1 }
        /^ +(software,|cannot be used)/ { usable[device] = 0 }
        END { for (i = 0; i in usable; i++) if (usable[i]) print i }'
}

# Vulkan numbers GPUs in an order of its own, but gives each the UUID that nvidia-smi does.
index_by_uuid() {
    local uuid
    uuid=$(nvidia-smi --id="${CUDA_VISIBLE_DEVICES%%,*}" --query-gpu=uuid --format=csv,noheader) || return
    vulkaninfo --summary | awk -v uuid="${uuid#GPU-}" '
        /^GPU[0-9]+:/ { device = substr($1, 4) + 0 }
        $1 == "deviceUUID" && $3 == uuid && !found { print device; found = 1 }
        END { exit !found }'
}

# Vulkan ignores CUDA_VISIBLE_DEVICES. With device cgroups it sees only the task's GPU; without them, all of the node's.
choose_device() {
    local gpus
    mapfile -t gpus < <(vulkan_gpus)
    case ${#gpus[@]} in
    0) die 3 "Vulkan sees no GPU on $HOSTNAME; see 'vitrine devices'. DEVICE=llvmpipe draws in software." ;;
    1) echo "${gpus[0]}" ;;
    *) [[ ${CUDA_VISIBLE_DEVICES:-} ]] && index_by_uuid ||
        die 3 "cannot tell which of ${#gpus[@]} GPUs is this task's. That takes ConstrainDevices=yes in Slurm's \
cgroup.conf, or nvidia-smi and vulkaninfo." ;;
    esac
}

(($# >= 3)) && [[ ${SLURM_ARRAY_TASK_ID:-} ]] ||
    die 2 "usage: sbatch --array=0-LAST render.sbatch SHARDS LIST FOLDER [OPTION...]"
shard=$SLURM_ARRAY_TASK_ID shards=$1 list=$2 out=$3
shift 3
vitrine=${VITRINE:-vitrine}
command -v "$vitrine" >/dev/null || die 2 "there is no $vitrine on $HOSTNAME; set VITRINE to its path"
pattern=${PATTERN:-'{index}-{name}/{view}.png'}
device=${DEVICE:-$(choose_device)}

echo "shard $shard of $shards on $HOSTNAME, device $device"
mkdir -p "$out/reports"
# exec lets Slurm's signals reach the renderer.
exec "$vitrine" render --files-from "$list" --shard "$shard/$shards" --resume --device "$device" \
    --threads "${SLURM_CPUS_PER_TASK:-1}" --report "$out/reports/$shard.jsonl" -o "$out/$pattern" "$@"
