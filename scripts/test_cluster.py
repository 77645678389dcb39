"""Runs examples/cluster under a private Slurm and under GNU parallel, and compares their work with one process's."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import shapes
from gltf_writer import Document
from private_slurm import PATIENCE_S, Slurm, private_slurm

EXAMPLES = Path(__file__).resolve().parent.parent / "examples" / "cluster"
MODELS, VIEWS, SHARDS = 7, 2, 3
OPTIONS = ["--views", str(VIEWS), "--size", "32x24", "--shadows", "off"]

# Stand-ins for a node with two GPUs, which nvidia-smi and Vulkan number in opposite orders. The real program does all
# the drawing, on the software device. Each render is noted, and fails if its GPU is in use.
NODE_PROGRAMS = {
    "vitrine": r"""
        if [[ $1 == devices ]]; then
            "$REAL" devices 2>/dev/null | grep -B1 -m1 '^ *software,' | sed '1s/^[0-9]*/0/'
            for i in $GPUS; do printf '%s  GPU\n   discrete GPU, 80 GB, driver\n' "$i"; done
            exit
        fi
        arguments=("$@")
        for i in "${!arguments[@]}"; do
            [[ ${arguments[i]} == --device ]] && device=${arguments[i + 1]} && arguments[i + 1]=llvmpipe
        done
        echo "${CUDA_VISIBLE_DEVICES:--} $device" >>"$NODE/renders"
        mkdir "$NODE/busy-$device"
        trap 'rmdir "$NODE/busy-$device"' EXIT
        "$REAL" "${arguments[@]}"
        """,
    "nvidia-smi": 'echo "GPU-0000-000${1#--id=}"',
    "vulkaninfo": r"printf 'GPU%s:\n\tdeviceUUID         = 0000-%s\n' 0 6c6c 1 0001 2 0000",
}
VULKAN_INDEX = {"0": "2", "1": "1"}


@dataclass
class Work:
    folder: Path
    models: Path  # the list
    environment: dict[str, str]

    def take_renders(self) -> list[list[str]]:
        """Slurm's GPU and the device asked for, of each render since the last call."""
        log = self.folder / "node" / "renders"
        lines = log.read_text().splitlines()
        log.write_text("")
        return [line.split() for line in lines]


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise AssertionError(f"{what}: wanted {wanted}, found {found}")


def write_model(path: Path, sides: int) -> None:
    shape, document = shapes.ring(1, 0.3, 6, sides), Document("test_cluster.py")
    attributes = {"POSITION": document.accessor(shape.positions, bounds=True),
                  "NORMAL": document.accessor(shape.normals)}
    indices = document.accessor([(index,) for triangle in shape.triangles for index in triangle], "H")
    mesh = document.add("meshes", primitives=[{"attributes": attributes, "indices": indices}])
    document.add("scenes", nodes=[document.add("nodes", mesh=mesh)])
    path.parent.mkdir()
    document.write(path)


def prepare(folder: Path, vitrine: Path) -> Work:
    # One name for all, so that only {index} keeps their pictures apart.
    models = [folder / f"set {i}" / "a ring.glb" for i in range(MODELS)]
    for i, model in enumerate(models):
        write_model(model, 3 + i)
    (folder / "the models.txt").write_text("".join(f"{model}\n" for model in models))
    node = folder / "node"
    node.mkdir()
    (node / "renders").touch()
    for name, text in NODE_PROGRAMS.items():
        (node / name).write_text(f"#!/usr/bin/env bash\nset -e\n{text}\n")
        (node / name).chmod(0o755)
    inherited = {name: value for name, value in os.environ.items()
                 if name not in ("VITRINE", "PATTERN", "DEVICE", "DEVICES", "PARALLEL", "CUDA_VISIBLE_DEVICES")}
    return Work(folder, folder / "the models.txt", inherited | {
        "PATH": f"{node}:{os.environ['PATH']}", "REAL": str(vitrine), "NODE": str(node), "GPUS": "1 2",
        "VITRINE_CACHE_DIR": str(folder / "cache"), "PARALLEL_HOME": str(node)})


def pictures(out: Path) -> dict[str, bytes]:
    return {str(path.relative_to(out)): path.read_bytes() for path in sorted(out.rglob("*"))
            if path.is_file() and path.parent != out / "reports"}


def render_unsharded(work: Work, vitrine: Path) -> dict[str, bytes]:
    out = work.folder / "whole"
    subprocess.run([vitrine, "render", "--files-from", work.models, "--device", "llvmpipe", *OPTIONS,
                    "-o", out / "{index}-{name}/{view}.png"], env=work.environment, check=True, timeout=PATIENCE_S)
    whole = pictures(out)
    expect("names", list(whole), [f"{i}-a ring/{view}.png" for i in range(MODELS) for view in range(VIEWS)])
    expect("models that look different", len({whole[f"{i}-a ring/0.png"] for i in range(MODELS)}), MODELS)
    return whole


def expect_same(out: Path, whole: dict[str, bytes]) -> None:
    made = pictures(out)
    expect("names", list(made), list(whole))
    expect("pictures that differ", [name for name in whole if made[name] != whole[name]], [])


def reported(out: Path, shard: int) -> list[int]:
    return [json.loads(line)["index"] for line in (out / "reports" / f"{shard}.jsonl").read_text().splitlines()]


def expect_each_model_once(out: Path) -> None:
    expect("reported inputs", sorted(i for shard in range(SHARDS) for i in reported(out, shard)), list(range(MODELS)))


def check_slurm(work: Work, slurm: Slurm, whole: dict[str, bytes]) -> None:
    out = work.folder / "by slurm"

    def submit(*flags: str) -> list[str]:
        return slurm.submit(*flags, "--cpus-per-task=1", f"--output={work.folder}/slurm/task-%A-%a.log",
                            EXAMPLES / "render.sbatch", str(SHARDS), work.models, out, *OPTIONS)

    expect("tasks", submit(f"--array=0-{SHARDS - 1}"), ["COMPLETED"] * SHARDS)
    expect_same(out, whole)
    expect_each_model_once(out)
    renders = work.take_renders()
    expect("devices", [device for _, device in renders], [VULKAN_INDEX[gpu] for gpu, _ in renders])
    print(f"ok  {SHARDS} Slurm tasks, each on its own GPU, made the same {len(whole)} pictures as one process")

    # As after a kill. This time Vulkan sees one GPU, as it does under device cgroups.
    lost = out / f"{reported(out, 1)[0]}-a ring/1.png"
    lost.unlink()
    before = {path: path.stat().st_mtime_ns for path in out.rglob("*.png")}
    expect("task", submit("--array=1", "--export=ALL,GPUS=1"), ["COMPLETED"])
    expect_same(out, whole)
    expect("pictures drawn twice", [path for path, time in before.items() if path.stat().st_mtime_ns != time], [])
    expect("devices", [device for _, device in work.take_renders()], ["1"])
    print("ok  a task that ran again drew only what was missing")


def check_refusals(work: Work) -> None:
    for gpus, message in (("", "Vulkan sees no GPU"), ("1 2", "cannot tell which of 2 GPUs")):
        result = subprocess.run([EXAMPLES / "render.sbatch", "1", work.models, work.folder / "refused"], text=True,
                                env=work.environment | {"SLURM_ARRAY_TASK_ID": "0", "GPUS": gpus}, capture_output=True)
        expect(message, (result.returncode, message in result.stderr, work.take_renders()), (3, True, []))
    print("ok  a task that cannot find its GPU takes no other device")


def check_parallel(work: Work, whole: dict[str, bytes]) -> None:
    out = work.folder / "by parallel"
    subprocess.run([EXAMPLES / "render_parallel.sh", str(SHARDS), work.models, out, *OPTIONS], env=work.environment,
                   check=True, timeout=PATIENCE_S)
    expect_same(out, whole)
    expect_each_model_once(out)
    devices = Counter(device for _, device in work.take_renders())
    expect("devices, renders", (sorted(devices), devices.total()), (["1", "2"], SHARDS))
    print(f"ok  GNU parallel, one process a GPU, made the same {len(whole)} pictures")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vitrine", type=Path, nargs="?", default=Path("build/vitrine"))
    vitrine = parser.parse_args().vitrine.resolve()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the daemons are stopped
    # Not under $TMPDIR: the path of a socket must be short.
    with tempfile.TemporaryDirectory(prefix="vitrine-cluster-", dir="/tmp") as scratch:
        work = prepare(Path(scratch), vitrine)
        whole = render_unsharded(work, vitrine)
        try:
            with private_slurm(work.folder / "slurm", work.environment) as slurm:
                check_slurm(work, slurm, whole)
        except Exception:
            for log in sorted(work.folder.glob("slurm/*.log")):
                print(f"-- {log.name}", *log.read_text(errors="replace").splitlines()[-20:], sep="\n")
            raise
        check_refusals(work)
        check_parallel(work, whole)


if __name__ == "__main__":
    main()
