"""Writes the benchmark scenes into a folder. The same arguments give the same files.

  city.gltf   100,000 named nodes on a grid, 200 meshes of 500 triangles, 50 materials; indented JSON
  scan.glb    one mesh of 5 million triangles
  crowd.glb   1,000 actors, each with an animated skeleton of 32 joints, sharing a mesh of 4,600 triangles
  lights.glb  400 of city's towers on a floor, under 1,000 coloured point and spot lights with a range of 4 metres
  lights-unbounded.glb  the same, but the lights have no range
"""

import argparse
import colorsys
import functools
import math
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gltf_writer import INDICES, VERTICES, Document, Json

Array = NDArray[Any]

GENERATOR = "Vitrine make_bench_scenes.py"


def accessor(document: Document, values: Array, component: str, kind: str, target: int = 0, **members: Any) -> int:
    return document.packed_accessor(values.astype("<" + component).tobytes(), component, kind, target, **members)


def grid(rows: int, columns: int) -> tuple[Array, Array]:
    """The coordinates u (along a row) and v, from 0 to 1, at the corners of rows x columns quads."""
    u, v = np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1))
    return u, v


def revolve(u: Array, radius: Array, height: Array) -> Array:
    return np.stack([radius * np.sin(math.tau * u), height, radius * np.cos(math.tau * u)], -1)


def surface(document: Document, points: Array, uvs: tuple[Array, Array]) -> Json:
    """A primitive over a grid of points, facing where u crossed with v points."""
    rows, columns = points.shape[:2]
    normals = np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0))
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1, None]
    indices = corners + np.array([0, 1, columns + 1, 0, columns + 1, columns])
    positions = points.reshape(-1, 3).astype(np.float32)
    return {
        "attributes": {
            "POSITION": accessor(document, positions, "f", "VEC3", VERTICES, min=positions.min(0).tolist(),
                                 max=positions.max(0).tolist()),
            "NORMAL": accessor(document, normals, "f", "VEC3", VERTICES),
            "TEXCOORD_0": accessor(document, np.stack(uvs, -1), "f", "VEC2", VERTICES),
        },
        "indices": accessor(document, indices, "H" if rows * columns < 65535 else "I", "SCALAR", INDICES),
    }


def material(document: Document, name: str, chance: random.Random) -> int:
    color = colorsys.hsv_to_rgb(chance.random(), chance.uniform(0.2, 0.7), chance.uniform(0.4, 0.9))
    return document.add("materials", name=name, pbrMetallicRoughness={
        "baseColorFactor": [*color, 1], "metallicFactor": int(chance.random() < 0.25),
        "roughnessFactor": chance.uniform(0.2, 0.9)})


def place_on_grid(index: int, count: int, spacing: float, chance: random.Random) -> Json:
    side = math.ceil(math.sqrt(count))
    row, column = divmod(index, side)
    x, z = (round((step - side / 2 + chance.uniform(-0.1, 0.1)) * spacing, 4) for step in (column, row))
    half_turn = chance.uniform(0, math.pi)
    return {"translation": [x, 0, z], "rotation": [0, math.sin(half_turn), 0, math.cos(half_turn)]}


def add_towers(document: Document, count: int, chance: random.Random) -> list[int]:
    """Returns their nodes. They stand 2 metres apart."""
    materials = [material(document, f"facade_{i}", chance) for i in range(50)]
    u, v = grid(10, 25)
    for i in range(200):
        radius = 0.5 + 0.1 * np.sin(v * chance.uniform(3, 12)) + 0.06 * np.cos(math.tau * u * chance.randint(2, 5))
        radius[-1] = 0.001  # the roof closes
        primitive = surface(document, revolve(u, radius, v * chance.uniform(1, 4)), (u, v))
        document.add("meshes", name=f"tower_{i}", primitives=[{**primitive, "material": materials[i % 50]}])
    return [document.add("nodes", name=f"building_{i}", mesh=chance.randrange(200),
                         **place_on_grid(i, count, 2, chance),
                         scale=[round(chance.uniform(0.7, high), 6) for high in (1.2, 2.5, 1.2)])
            for i in range(count)]


def make_city(scale: float) -> Document:
    document = Document(GENERATOR)
    document.add("scenes", nodes=add_towers(document, max(1, round(100_000 * scale)), random.Random(1)))
    return document


def add_floor(document: Document, half_side: float) -> int:
    u, v = grid(1, 1)
    points = np.stack([2 * u - 1, 0 * u, 1 - 2 * v], -1) * half_side
    paving = document.add("materials", name="paving", pbrMetallicRoughness={
        "baseColorFactor": [0.2, 0.2, 0.2, 1], "metallicFactor": 0, "roughnessFactor": 0.5})
    mesh = document.add("meshes", name="floor", primitives=[{**surface(document, points, (u, v)), "material": paving}])
    return document.add("nodes", name="floor", mesh=mesh)


def make_lights(scale: float, *, bounded: bool = True) -> Document:
    document, chance = Document(GENERATOR), random.Random(4)
    towers = max(1, round(400 * scale))
    half_side = math.ceil(math.sqrt(towers)) + 2
    nodes = [*add_towers(document, towers, chance), add_floor(document, half_side)]
    lights: list[Json] = []
    for i in range(max(1, round(1000 * scale))):
        is_spot = i % 4 == 0
        lights.append({"color": colorsys.hsv_to_rgb(chance.random(), 0.9, 1),
                       **({"type": "spot", "intensity": 20, "spot": {"innerConeAngle": 0.3, "outerConeAngle": 0.5}}
                          if is_spot else {"type": "point", "intensity": 2}),
                       **({"range": 4} if bounded else {})})
        x, z = (chance.uniform(-half_side, half_side) for _ in range(2))
        height = chance.uniform(2, 3) if is_spot else chance.uniform(0.3, 6)
        nodes.append(document.add("nodes", name=f"lamp_{i}", translation=[x, height, z],
                                  rotation=[-math.sqrt(0.5), 0, 0, math.sqrt(0.5)],  # pointing down
                                  extensions={"KHR_lights_punctual": {"light": i}}))
    document.json["extensions"] = {"KHR_lights_punctual": {"lights": lights}}
    document.add("scenes", nodes=nodes)
    return document


def make_scan(scale: float) -> Document:
    document, chance = Document(GENERATOR), random.Random(2)
    rows = max(4, round(1250 * math.sqrt(scale)))
    u, v = grid(rows, rows * 8 // 5)
    latitude = (v - 0.5) * (math.pi - 1e-3)
    sphere = revolve(u, np.cos(latitude), np.sin(latitude))
    radius = np.ones_like(u)
    for wave in range(14):
        frequency = 2 * 1.45**wave
        direction = np.array([chance.gauss(0, 0.6) for _ in range(3)])
        radius += 0.16 / frequency * np.sin(sphere @ direction * frequency + chance.uniform(0, math.tau))
    primitive = surface(document, sphere * radius[..., None], (u, v))
    stone = document.add("materials", name="stone", pbrMetallicRoughness={
        "baseColorFactor": [0.55, 0.48, 0.4, 1], "metallicFactor": 0, "roughnessFactor": 0.6})
    mesh = document.add("meshes", name="boulder", primitives=[{**primitive, "material": stone}])
    document.add("scenes", nodes=[document.add("nodes", name="boulder", mesh=mesh)])
    return document


def actor_mesh(document: Document, joints: int, height: float, chance: random.Random) -> int:
    """A pawn round a spine, each vertex held by its four nearest joints."""
    u, v = grid(92, 25)
    radius = 0.001 + np.sqrt(np.sin(math.pi * v)) * (0.22 - 0.13 * np.exp(-((v - 0.78) / 0.06)**2))
    primitive = surface(document, revolve(u, radius, v * height), (u, v))
    along = v[..., None] * (joints - 1)
    nearest = np.clip(np.floor(along) - 1, 0, joints - 4) + np.arange(4)
    weights = np.exp(-(nearest - along)**2)
    primitive["attributes"].update(
        JOINTS_0=accessor(document, nearest, "B", "VEC4", VERTICES),
        WEIGHTS_0=accessor(document, weights / weights.sum(-1, keepdims=True), "f", "VEC4", VERTICES))
    primitive["material"] = material(document, "coat", chance)
    return document.add("meshes", name="actor", primitives=[primitive])


def make_crowd(scale: float) -> Document:
    document, chance = Document(GENERATOR), random.Random(3)
    joints, height, keys = 32, 1.8, 31
    bone = height / (joints - 1)
    mesh = actor_mesh(document, joints, height, chance)
    inverse_binds = document.accessor([(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -bone * j, 0, 1) for j in range(joints)])
    times = document.accessor([(2 * key / (keys - 1),) for key in range(keys)], bounds=True)
    count = max(1, round(1000 * scale))
    roots: list[int] = []
    samplers: list[Json] = []
    channels: list[Json] = []
    for actor in range(count):
        first = len(document.json.get("nodes", ()))
        phase, sway = chance.uniform(0, math.tau), chance.uniform(0.02, 0.05)
        for j in range(joints):
            document.add("nodes", name=f"actor_{actor}_joint_{j}", translation=[0, bone if j else 0, 0],
                         **({"children": [first + j + 1]} if j + 1 < joints else {}))
            half = sway * np.sin(np.linspace(0, math.tau, keys) + phase + 0.25 * j)
            rotations = np.stack([0.6 * np.sin(half), 0 * half, 0.8 * np.sin(half), np.cos(half)], -1)
            channels.append({"sampler": len(samplers), "target": {"node": first + j, "path": "rotation"}})
            samplers.append({"input": times, "output": accessor(document, rotations, "f", "VEC4")})
        skin = document.add("skins", joints=list(range(first, first + joints)), inverseBindMatrices=inverse_binds)
        roots.append(document.add("nodes", name=f"actor_{actor}", children=[first],
                                  **place_on_grid(actor, count, 1.2, chance)))
        roots.append(document.add("nodes", name=f"actor_{actor}_body", mesh=mesh, skin=skin))
    document.add("animations", name="sway", samplers=samplers, channels=channels)
    document.add("scenes", nodes=roots)
    return document


SCENES: dict[str, tuple[Callable[[float], Document], str]] = {
    "city": (make_city, ".gltf"), "scan": (make_scan, ".glb"), "crowd": (make_crowd, ".glb"),
    "lights": (make_lights, ".glb"), "lights-unbounded": (functools.partial(make_lights, bounded=False), ".glb")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=SCENES, action="append", help="this scene alone; may be repeated")
    parser.add_argument("--scale", type=float, default=1,
                        help="multiplies the nodes, triangles, actors or lights; 0.1 writes city-x0.1.gltf")
    args = parser.parse_args()
    if not 0 < args.scale < math.inf:
        parser.error("--scale must be above zero")
    for name in args.only or SCENES:
        make, suffix = SCENES[name]
        path = args.folder / (name + (f"-x{args.scale:g}" if args.scale != 1 else "") + suffix)
        make(args.scale).write(path)
        print(f"{path}: {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
