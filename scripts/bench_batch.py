"""Pictures a second of `vitrine render --views` and of Blender's EEVEE, both in software, from the same cameras.

Each program is one process for all models, timed from its start to its exit."""

import argparse
import importlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

import numpy

from bench import Command, display, heading, ratio, row

# Lit as Vitrine is by default: a sun with shadows, light from all round, and a transparent background.
BLENDER_SCRIPT = """
import json, math, sys, bpy, numpy
from mathutils import Matrix, Vector
numpy.bool = bool  # Debian's Blender 3.4 imports glTF through this alias, which its numpy has dropped
# Vitrine draws the rest pose, and the importer has no option to leave animations out.
try:
    from io_scene_gltf2.blender.imp.gltf2_blender_scene import BlenderScene
except ImportError:
    from io_scene_gltf2.blender.imp.scene import BlenderScene
BlenderScene.create_animations = lambda gltf: None
job = json.load(open(sys.argv[-1]))
scene = bpy.context.scene
bpy.data.objects.remove(bpy.data.objects["Cube"])
sun = bpy.data.objects["Light"]
sun.data.type, sun.data.energy = "SUN", 2
scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.7, 0.7, 0.7, 1)
scene.render.film_transparent = True
scene.view_settings.view_transform = "Standard"
scene.eevee.taa_render_samples = job["samples"]
camera, stage = scene.camera, set(bpy.data.objects)
camera.data.sensor_fit = "HORIZONTAL"
Y_UP_TO_Z_UP = Matrix.Rotation(math.pi / 2, 4, "X")

for model, folder in job["models"]:
    bpy.ops.import_scene.gltf(filepath=model)
    bpy.context.view_layer.update()
    corners = [o.matrix_world @ Vector(c) for o in scene.objects if o.type == "MESH" for c in o.bound_box]
    cameras = json.load(open(folder + "/transforms.json"))
    scene.render.resolution_x, scene.render.resolution_y = cameras["w"], cameras["h"]
    camera.data.angle_x = cameras["camera_angle_x"]
    for view, frame in enumerate(cameras["frames"]):
        camera.matrix_world = Y_UP_TO_Z_UP @ Matrix(frame["transform_matrix"])
        reach = max((corner - camera.matrix_world.translation).length for corner in corners)
        camera.data.clip_start, camera.data.clip_end = reach / 100, reach * 2
        sun.data.shadow_cascade_max_distance = reach
        scene.render.filepath = f"{folder}/blender-{view}.png"
        bpy.ops.render.render(write_still=True)
    bpy.data.batch_remove(set(bpy.data.objects) - stage)
    bpy.data.orphans_purge(do_recursive=True)
"""


def find_models(paths: list[Path]) -> list[Path]:
    return [model.resolve() for path in paths for model in (sorted(path.rglob("*.glb")) if path.is_dir() else [path])]


def run_timed(command: Command, environment: Mapping[str, str]) -> tuple[float, float]:
    """Seconds on the clock and on the processors."""
    start, before = time.monotonic(), os.times()
    result = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
    seconds, after = time.monotonic() - start, os.times()
    if result.returncode:
        raise SystemExit(f"{command[0]} failed:\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
    return seconds, after.children_user + after.children_system - before.children_user - before.children_system


def overlap(folder: Path, view: int) -> float:
    """Of the two silhouettes: their intersection over their union."""
    image = importlib.import_module("PIL.Image")  # by name, since only some versions have types
    ours, theirs = (numpy.asarray(image.open(folder / f"{name}-{view}.png").getchannel("A")) > 127
                    for name in ("vitrine", "blender"))
    return int((ours & theirs).sum()) / max(int((ours | theirs).sum()), 1)


def compare(args: argparse.Namespace, models: list[Path], out: Path, environment: Mapping[str, str]) -> None:
    folders = [out / str(index) for index in range(len(models))]
    job = {"samples": args.samples, "models": [[str(model), str(folder)] for model, folder in zip(models, folders)]}
    (out / "job.json").write_text(json.dumps(job))
    commands: dict[str, Command] = {
        "Vitrine": [args.vitrine.resolve(), "render", *models, "--views", str(args.views), "--size", args.size,
                    "--cache", "off", "--device", "llvmpipe", "-o", out / "{index}/vitrine-{view}.png",
                    "--save-cameras", out / "{index}/transforms.json"],
        "Blender": ["blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python-expr",
                    BLENDER_SCRIPT, "--", out / "job.json"],
    }
    count = len(models) * args.views
    print(f"{len(models)} models, {args.views} views each, {args.size}, {len(os.sched_getaffinity(0))} cores, llvmpipe")
    print(f"Samples: Vitrine 4; EEVEE {args.samples}, where its default is 64")
    heading(f"{count} pictures", "seconds", "CPU seconds", "pictures/s")
    seconds = {}
    for name, command in commands.items():
        seconds[name], busy = run_timed(command, environment)
        row(name, seconds[name], busy, count / seconds[name])
    row("Vitrine / Blender", None, None, ratio(seconds["Blender"], seconds["Vitrine"]))

    heading("Silhouettes in common, %", "worst view")
    for model, folder in zip(models, folders):
        row(model.stem, f"{100 * min(overlap(folder, view) for view in range(args.views)):.1f}")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", help="models, or folders that stand for their .glb files")
    parser.add_argument("--vitrine", type=Path, default=Path("build/vitrine"))
    parser.add_argument("--models", type=positive, help="take only so many, spread evenly through the list")
    parser.add_argument("--views", type=positive, default=24)
    parser.add_argument("--size", default="512x512")
    parser.add_argument("--samples", type=positive, default=4, help="EEVEE's")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the pictures")
    args = parser.parse_args()
    if not (models := find_models(args.paths)):
        parser.error("found no model")
    if args.models and args.models < len(models):
        models = [models[i * len(models) // args.models] for i in range(args.models)]
    with tempfile.TemporaryDirectory(prefix="vitrine-bench-") as scratch, display() as environment:
        if not environment or not shutil.which("blender"):
            raise SystemExit("This needs Blender, and a display or Xvfb (Debian: blender python3-numpy python3-pil xvfb).")
        out = (args.keep or Path(scratch)).resolve()
        out.mkdir(parents=True, exist_ok=True)
        # Both start with an empty shader cache, so that a run does not depend on the one before.
        compare(args, models, out, environment | {"LIBGL_ALWAYS_SOFTWARE": "1", "MESA_SHADER_CACHE_DIR": scratch})


if __name__ == "__main__":
    main()
