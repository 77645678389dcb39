"""Prints what `make bench` measures. docs/performance.md explains the table."""

import argparse
import json
import os
import select
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
Figures = dict[str, float]

RUNS = 7  # of each program, in a new process each time
BUDGET_S = 12  # a slow program gets fewer runs, but at least one
PATIENCE_S = 60
GAVE_UP = float("inf")

# Debian's Blender 3.4 imports glTF through an alias that its numpy has dropped.
BLENDER_SCRIPT = """
import sys, bpy, numpy
from mathutils import Vector
numpy.bool = bool
model, output = sys.argv[-2:]
bpy.data.objects.remove(bpy.data.objects["Cube"])
bpy.ops.import_scene.gltf(filepath=model)
scene = bpy.context.scene
corners = [x for o in scene.objects if o.type == "MESH" for c in o.bound_box for x in o.matrix_world @ Vector(c)]
scene.camera.location, _ = scene.camera.camera_fit_coords(bpy.context.evaluated_depsgraph_get(), corners)
scene.render.resolution_x = scene.render.resolution_y = 512
scene.eevee.taa_render_samples = 4
scene.render.filepath = output
bpy.ops.render.render(write_still=True)
"""


@dataclass
class Bench:
    build: Path
    model: Path
    scratch: Path

    def scene(self, name: str) -> Path:
        return self.build / "scenes" / name

    def output(self, program: str, *arguments: str | Path) -> str:
        environment = os.environ | {"VITRINE_CACHE_DIR": str(self.scratch / "cache")}
        result = subprocess.run([self.build / program, *arguments], env=environment, capture_output=True, text=True)
        if result.returncode:
            raise SystemExit(f"{program} failed: {result.stderr}")
        return result.stdout


def heading(title: str, *columns: str) -> None:
    print(f"\n{title:30}" + "".join(f"{column:>13}" for column in columns))


def row(name: str, *cells: float | str | None) -> None:
    def text(cell: float | str | None) -> str:
        if cell is None or isinstance(cell, str):
            return cell or "-"
        return f">{PATIENCE_S} s" if cell == GAVE_UP else f"{cell:,.{2 if cell < 10 else 1 if cell < 100 else 0}f}"
    print(f"  {name:28}" + "".join(f"{text(cell):>13}" for cell in cells), flush=True)


def ratio(a: float, b: float) -> str:
    return f"{a / b:.2f}x"


def medians(*measures: Callable[[], Figures]) -> Figures:
    """The measures take turns, so that a disturbance falls on all of them."""
    samples: dict[str, list[float]] = {}
    spent = [0.0] * len(measures)
    for _ in range(RUNS):
        for i, measure in enumerate(measures):
            start = time.monotonic()
            for name, value in (measure() if spent[i] < BUDGET_S else {}).items():
                samples.setdefault(name, []).append(value)
            spent[i] += time.monotonic() - start
    return {name: statistics.median(values) for name, values in samples.items()}


def loads(bench: Bench, model: Path) -> Figures:
    result = json.loads(bench.output("vitrine", "bench", model, "--frames", "0", "--json"))
    return {"cold": result["load_cold_ms"], "warm": result["load_warm_ms"], "peak": result["peak_rss_mb"]}


def part_parsing(bench: Bench) -> None:
    names = ["Vitrine", "simdjson", "tinygltf", "assimp"]
    heading("Parsing on one thread, ms", *names)
    for model in map(bench.scene, ["city-x0.1.gltf", "city.gltf"]):
        times = {name: float(ms) for name, ms in map(str.split, bench.output("bench/parsers", model).splitlines())}
        row(model.stem, *map(times.get, names))


def part_loading(bench: Bench) -> None:
    heading("Loading, ms", "cold", "decode alone", "cold/decode", "warm", "upload alone", "warm/upload", "cold/warm")
    for model in (bench.model, *map(bench.scene, ["city.gltf", "scan.glb", "crowd.glb"])):
        has_images = json.loads(bench.output("vitrine", "info", model, "--json"))["images"] > 0
        floors = ["upload", "decode"] if has_images else ["upload"]
        ms = medians(lambda: loads(bench, model),
                     lambda: {floor: float(bench.output("bench/floors", floor, model)) for floor in floors})
        row(model.stem, ms["cold"], ms.get("decode"), ratio(ms["cold"], ms["decode"]) if has_images else None,
            ms["warm"], ms["upload"], ratio(ms["warm"], ms["upload"]), ratio(ms["cold"], ms["warm"]))


def part_memory(bench: Bench) -> None:
    heading("Peak memory of a load, MB", "peak", "less driver", "file", "cooked", "allowed")
    floor = subprocess.Popen([bench.build / "bench/floors", "vulkan"], stdout=subprocess.DEVNULL)
    driver = os.wait4(floor.pid, 0)[2].ru_maxrss * 1024 / 1e6
    for model in (bench.model, *map(bench.scene, ["city.gltf", "city-x10.gltf", "scan.glb", "crowd.glb"])):
        file = sum(path.stat().st_size for path in {model, model.with_suffix(".bin")} if path.exists()) / 1e6
        cooked = json.loads(bench.output("vitrine", "info", model, "--json"))["cooked_bytes"] / 1e6
        peak = loads(bench, model)["peak"]
        row(model.stem, peak, peak - driver, file, cooked, file + cooked + 200)


def part_scaling(bench: Bench) -> None:
    heading("Scaling", "cold ms", "growth", "warm ms", "growth", "peak MB", "growth")
    before: Figures = {}
    for model in map(bench.scene, ["city-x0.1.gltf", "city.gltf", "city-x10.gltf"]):
        now = medians(lambda: loads(bench, model))
        row(model.stem, *(cell for key in now for cell in (now[key], before and ratio(now[key], before[key]) or None)))
        before = now


@contextmanager
def display() -> Iterator[dict[str, str] | None]:
    """The environment for a peer that needs X, or None when there can be no display."""
    if os.environ.get("DISPLAY") or not shutil.which("Xvfb"):
        yield dict(os.environ) if os.environ.get("DISPLAY") else None
        return
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip() if server.stdout else ""
            yield os.environ | {"DISPLAY": f":{number}"} if number else None
        finally:
            server.terminate()


def time_picture(name: str, command: Command, environment: Mapping[str, str], picture: Path) -> Figures:
    """From the start to the picture's last write, and to the exit. Empty when the program fails."""
    picture.unlink(missing_ok=True)
    start = time.time_ns()
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        handle = os.pidfd_open(process.pid)
        has_ended = select.select([handle], [], [], PATIENCE_S)[0]
        end = time.time_ns()
        os.close(handle)
        if not has_ended:
            process.send_signal(signal.SIGKILL)
            return {name: GAVE_UP}
    if process.returncode or not picture.exists():
        return {}
    return {name: (picture.stat().st_mtime_ns - start) / 1e6, f"{name}, exit": (end - start) / 1e6}


def picture_times(bench: Bench, model: Path, peers: list[str], environment: Mapping[str, str]) -> Figures:
    picture, cache = bench.scratch / "picture.png", bench.scratch / "cache"
    ours: Command = [bench.build / "vitrine", "render", model, "--size", "512x512", "-o", picture]
    commands: dict[str, Command] = {
        "F3D": ["f3d", model, "--dry-run", "--resolution=512,512", f"--output={picture}"],
        "Blender": ["blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python-expr",
                    BLENDER_SCRIPT, "--", model, picture],
    }

    def cold_and_warm() -> Figures:
        shutil.rmtree(cache, ignore_errors=True)
        cached = os.environ | {"VITRINE_CACHE_DIR": str(cache)}
        return time_picture("cold", ours, cached, picture) | time_picture("warm", ours, cached, picture)

    def peer(name: str) -> Callable[[], Figures]:
        return lambda: time_picture(name, commands[name], environment, picture)

    return medians(cold_and_warm, *map(peer, peers))


def part_pictures(bench: Bench) -> None:
    columns = ["cold", "cold, exit", "warm", "warm, exit", "F3D", "Blender"]
    heading("Start to a 512x512 PNG, ms", *columns)
    with display() as environment:
        peers = [name for name in ("F3D", "Blender") if environment and shutil.which(name.lower())]
        for model in (bench.model, bench.scene("scan.glb"), bench.scene("city.gltf")):
            asked = [name for name in peers if name != "Blender" or model == bench.model]
            row(model.stem, *map(picture_times(bench, model, asked, environment or {}).get, columns))
    row("bare Vulkan start-up", medians(lambda: {"ms": float(bench.output("bench/floors", "vulkan"))})["ms"])


def part_primitives(bench: Bench) -> None:
    print(bench.output("bench/primitives"), end="")


PARTS = {"parsing": part_parsing, "loading": part_loading, "memory": part_memory, "scaling": part_scaling,
         "pictures": part_pictures, "primitives": part_primitives}


def peer_versions() -> Iterator[str]:
    libraries = {"simdjson": "simdjson", "tinygltf": "tinygltf", "assimp": "assimp", "oneTBB": "tbb",
                 "Abseil": "absl_flat_hash_map"}
    commands = {name: ["pkg-config", "--modversion", package] for name, package in libraries.items()}
    for name, command in (commands | {"F3D": ["f3d", "--version"], "Blender": ["blender", "--version"]}).items():
        text = subprocess.run(command, capture_output=True, text=True).stdout if shutil.which(command[0]) else ""
        yield f"{name} " + next((word for word in text.split() if word[0].isdigit()), "absent")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--build", type=Path, default=Path("build"), help="holds vitrine, bench/ and scenes/")
    parser.add_argument("--model", type=Path, required=True, help="a textured model")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part called {min(unknown)}")
    with tempfile.TemporaryDirectory(prefix="vitrine-bench-") as scratch:
        bench = Bench(args.build.resolve(), args.model.resolve(), Path(scratch))
        facts = json.loads(bench.output("vitrine", "bench", bench.model, "--frames", "0", "--json"))
        print(f"{facts['device']}, {facts['driver']}, {facts['threads']} threads")
        print(", ".join(peer_versions()))
        for name in args.parts or PARTS:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
