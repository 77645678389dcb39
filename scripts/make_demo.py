"""Writes models/demo.glb, or the file given: a waving robot among small sculptures, on a tiled plinth."""

import math
import sys
from collections.abc import Callable
from pathlib import Path

from gltf_writer import INDICES, VERTICES, Document, Json, encode_png
from shapes import (Quat, Shape, Vec, add, around, ball, blob, lathe, ring, rotation, rounded, smoothstep, sub, surface,
                    tube, unit)

LOOP_SECONDS = 4
KEYS = 80
FACING = 25  # degrees; the arrangement faces the direction from which Vitrine frames a model

# ---- Materials -------------------------------------------------------------------------------------------------------


def linear(color: int) -> list[float]:
    channels = [value / 255 for value in color.to_bytes(3, "big")]
    return [round(c / 12.92 if c < 0.04045 else ((c + 0.055) / 1.055) ** 2.4, 4) for c in channels]


def tile_textures(size: int) -> tuple[bytes, bytes]:
    """The colour and normals of glazed octagons, with a small square where four of them meet."""
    def to_joint(x: float, y: float) -> tuple[float, bool]:
        a, b = 0.5 - abs(x % 1 - 0.5), 0.5 - abs(y % 1 - 0.5)
        diagonal = (a + b - 0.24) / math.sqrt(2)
        return (-diagonal, True) if diagonal < 0 else (min(a, b, diagonal), False)

    def height(x: float, y: float) -> float:
        return 0.012 * smoothstep(0.004, 0.04, to_joint(x, y)[0])

    colors, normals, step = bytearray(), bytearray(), 0.5 / size
    for y, x in (((row + 0.5) / size, (column + 0.5) / size) for row in range(size) for column in range(size)):
        distance, in_square = to_joint(x, y)
        glaze, cover = (0xdc, 0xcd, 0xb0) if in_square else (0x5f, 0x8e, 0x92), smoothstep(0.005, 0.013, distance)
        colors += bytes(round(grout + (tile - grout) * cover) for grout, tile in zip((0x35, 0x4e, 0x54), glaze))
        slope = height(x - step, y) - height(x + step, y), height(x, y + step) - height(x, y - step), 2 * step
        normals += bytes(round(127.5 + 127.5 * value) for value in unit(slope))
    return encode_png(size, size, colors), encode_png(size, size, normals)


class Scene(Document):
    def __init__(self) -> None:
        super().__init__("Vitrine make_demo.py")
        self.materials: dict[str, int] = {}
        self.samplers: list[Json] = []
        self.channels: list[Json] = []
        self.times = self.accessor([(LOOP_SECONDS * key / KEYS,) for key in range(KEYS + 1)], bounds=True)

    def material(self, name: str, color: int, roughness: float, metallic: float = 0, glow: int = 0,
                 **extensions: Json) -> Json:
        material: Json = {"name": name, "pbrMetallicRoughness": {
            "baseColorFactor": [*linear(color), 1], "metallicFactor": metallic, "roughnessFactor": roughness}}
        if glow:
            material["emissiveFactor"] = linear(glow)
        if extensions:
            material["extensions"] = {f"KHR_materials_{key}": value for key, value in extensions.items()}
        self.materials[name] = self.add("materials", **material)
        return material

    def primitive(self, shape: Shape, material: str, **attributes: int) -> Json:
        return {"attributes": {"POSITION": self.accessor(shape.positions, "f", VERTICES, bounds=True),
                               "NORMAL": self.accessor(shape.normals, "f", VERTICES), **attributes},
                "indices": self.accessor([(i,) for triangle in shape.triangles for i in triangle], "H", INDICES),
                "material": self.materials[material]}

    def mesh(self, name: str, **parts: Shape) -> int:
        """Each part is named for its material."""
        return self.add("meshes", name=name, primitives=[self.primitive(shape, key) for key, shape in parts.items()])

    def repaint(self, mesh: int, material: str) -> int:
        """Another mesh with the same vertices."""
        primitive = {**self.json["meshes"][mesh]["primitives"][0], "material": self.materials[material]}
        return self.add("meshes", name=f"{material} {self.json['meshes'][mesh]['name']}", primitives=[primitive])

    def place(self, mesh: int, at: Vec, size: float = 1, turn: Quat = (0, 0, 0, 1)) -> int:
        return self.add("nodes", name=self.json["meshes"][mesh]["name"], mesh=mesh, scale=[size] * 3,
                        translation=[round(c, 5) for c in at], rotation=[round(c, 7) for c in turn])

    def animate(self, node: int, path: str, value: Callable[[float], tuple[float, ...]]) -> None:
        """`value` takes the phase of the loop, from 0 to 1. The node rests at phase 0."""
        self.json["nodes"][node][path] = list(value(0))
        self.channels.append({"sampler": len(self.samplers), "target": {"node": node, "path": path}})
        self.samplers.append({"input": self.times, "output": self.accessor([value(k / KEYS) for k in range(KEYS + 1)])})


def add_materials(scene: Scene) -> None:
    coat = {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.06}
    scene.material("paint", 0xf7a21b, 0.45, clearcoat=coat)
    scene.material("porcelain", 0xf3efe6, 0.25)
    scene.material("visor", 0x0b1220, 0.12)
    scene.material("rubber", 0x2a2f3a, 0.6)
    scene.material("eyes", 0x000000, 0.4, glow=0x5fe8ff, emissive_strength={"emissiveStrength": 1.6})
    scene.material("lamp", 0x601008, 0.15, glow=0xff4018, emissive_strength={"emissiveStrength": 1.1})
    scene.material("velvet", 0x8f0f26, 0.9, sheen={"sheenColorFactor": linear(0xff8f94), "sheenRoughnessFactor": 0.4})
    scene.material("gold", 0xffd98a, 0.18, 1)
    scene.material("brass", 0xe0b872, 0.34, 1)
    scene.material("copper", 0xf7b096, 0.26, 1)
    scene.material("chrome", 0xeef0f4, 0.05, 1)
    scene.material("lacquer", 0x10414f, 0.5, clearcoat=coat)
    scene.material("cobalt", 0x1c46b8, 0.35, clearcoat=coat)
    scene.material("plaster", 0xd2ccc2, 0.85)
    scene.material("terracotta", 0xc2643f, 0.9)
    scene.material("leaf", 0x4f9a55, 0.45)
    scene.material("glass", 0xffffff, 0.02, transmission={"transmissionFactor": 1}, volume={
        "thicknessFactor": 1.6, "attenuationColor": linear(0xb4f0e4), "attenuationDistance": 0.4})
    color, normal = tile_textures(256)
    tiles = scene.material("tiles", 0xffffff, 0.3)
    tiles["pbrMetallicRoughness"]["baseColorTexture"] = {"index": scene.texture("tile colour", color)}
    tiles["normalTexture"] = {"index": scene.texture("tile normals", normal)}


# ---- The robot -------------------------------------------------------------------------------------------------------

HEAD_CENTRE: Vec = (0, 1.24, 0)
HEAD_RADII: Vec = (0.40, 0.31, 0.31)
HEAD_SQUARENESS = 3.2

# Each joint's parent, and its place while the arms are stretched out sideways.
JOINTS: dict[str, tuple[str, Vec]] = {
    "root": ("", (0, 0, 0)),
    "hips": ("root", (0, 0.42, 0)),
    "chest": ("hips", (0, 0.66, 0)),
    "head": ("chest", (0, 0.95, 0)),
    "antenna": ("head", (0, 1.56, 0)),
    "scarf": ("chest", (0.13, 0.88, 0.22)),
    **{f"{name} {side}": (f"{parent} {side}" if parent else "chest", (sign * x, 0.76, 0))
       for side, sign in (("left", 1), ("right", -1))
       for name, parent, x in (("shoulder", "", 0.25), ("elbow", "shoulder", 0.46), ("wrist", "elbow", 0.66))},
}

Weights = Callable[[Vec], tuple[str, str, float]]  # two joints, and the share of the second
Part = tuple[str, Shape, Weights]


def rigid(joint: str) -> Weights:
    return lambda position: (joint, joint, 0)


def by_height(lower: str, upper: str, low: float, high: float) -> Weights:
    return lambda position: (lower, upper, smoothstep(low, high, position[1]))


def on_face(x: float, y: float, lift: float) -> Vec:
    rest = 1 - abs(x / HEAD_RADII[0]) ** HEAD_SQUARENESS - abs(y / HEAD_RADII[1]) ** HEAD_SQUARENESS
    return add(HEAD_CENTRE, (x, y, HEAD_RADII[2] * math.pow(rest, 1 / HEAD_SQUARENESS) + lift))


def squircle(turns: float, squareness: float) -> tuple[float, float]:
    x, y = math.cos(math.tau * turns), math.sin(math.tau * turns)
    size = math.pow(abs(x) ** squareness + abs(y) ** squareness, 1 / squareness)
    return x / size, y / size


def visor_point(turns: float, reach: float, lift: float) -> Vec:
    x, y = squircle(turns, 3.4)
    return on_face(0.305 * x * reach, 0.195 * y * reach - 0.012, lift)


def eyes(closed: bool) -> Shape:
    def eye(centre: float) -> Shape:
        def point(u: float, v: float) -> Vec:
            x, y = (c * (1 - v) for c in squircle(u, 2.3))
            rise = 0.011 * y + 0.03 * (0.5 - x * x) if closed else 0.07 * y
            return on_face(centre + (0.062 if closed else 0.046) * x, 0.02 + rise, 0.012)

        return surface(point, 24, 3)

    return eye(-0.135) + eye(0.135)


def head_parts() -> list[Part]:
    head = rigid("head")
    smile = tube(lambda v: on_face(0.06 * math.sin(2.2 * v - 1.1), -0.05 - 0.06 * math.cos(2.2 * v - 1.1), 0.008),
                 lambda v: 0.011 * math.pow(abs(math.sin(math.pi * v)), 0.3), 6, 12)
    ear = lathe(rounded([(0.125, -0.03), (0.125, 0.035), (0, 0.035)], 0.025), 24)
    stud = blob(0.07, 0.04, 0.07, detail=16).placed((0, 0.035, 0))
    stalk = lathe([(0.06, 1.54), (0.045, 1.565), (0.018, 1.58), *((0.011, 1.6 + 0.035 * i) for i in range(5))], 12)
    parts: list[Part] = [
        ("paint", blob(*HEAD_RADII, HEAD_SQUARENESS, 36).placed(HEAD_CENTRE), head),
        ("visor", surface(lambda u, v: visor_point(u, 1 - v, 0.006), 40, 7), head),
        ("porcelain", tube(lambda v: visor_point(v, 1, 0.002), lambda v: 0.019, 6, 48), head),
        ("eyes", smile, head),
        ("chrome", stalk, by_height("head", "antenna", 1.56, 1.7)),
        ("lamp", ball(0.052, 16).placed((0, 1.77, 0)), rigid("antenna")),
    ]
    for sign in (1, -1):
        at, turn = add(HEAD_CENTRE, (sign * 0.39, 0, 0)), rotation(z=-sign * 90)
        parts += [("porcelain", ear.placed(at, turn), head), ("brass", stud.placed(at, turn), head)]
    return parts


def limb_parts(side: str, sign: int) -> list[Part]:
    def along_arm(position: Vec) -> tuple[str, str, float]:
        return f"shoulder {side}", f"elbow {side}", smoothstep(0.32, 0.6, abs(position[0]))

    def hose(start: float, length: float, ribs: int) -> Shape:
        rows = 4 * ribs
        return lathe([(0.046 + 0.004 * (-1) ** (i // 2), start + length * i / rows) for i in range(rows + 1)], 10)

    origin, outwards = (0, 0.76, 0), rotation(z=-sign * 90)
    mitten = blob(0.082, 0.095, 0.055, 2.3, 18, -0.1).placed((0, 0.76, 0))
    thumb = blob(0.033, 0.055, 0.033, detail=12).placed((-sign * 0.078, 0.735, 0.008), rotation(z=sign * 45))
    foot, toe_out = (sign * 0.14, 0, 0.03), rotation(y=sign * 12)
    wrist = rigid(f"wrist {side}")
    return [
        ("porcelain", ball(0.078, 16).placed((sign * 0.25, 0.76, 0)), rigid("chest")),
        ("rubber", hose(0.26, 0.41, 6).placed(origin, outwards), along_arm),
        ("paint", ring(0.048, 0.024, 8, 14).placed((sign * 0.665, 0.76, 0), outwards), wrist),
        ("porcelain", (mitten + thumb).placed(origin, outwards), wrist),
        ("rubber", hose(0.12, 0.29, 4).placed((sign * 0.125, 0, 0)), by_height("root", "hips", 0.12, 0.4)),
        ("paint", blob(0.105, 0.078, 0.15, 2.6, 20, 0.16).placed((0, 0.094, 0)).placed(foot, toe_out), rigid("root")),
        ("porcelain", blob(0.118, 0.028, 0.166, 2.8, 20).placed((0, 0.028, 0)).placed(foot, toe_out), rigid("root")),
    ]


def collar_point(u: float, v: float) -> Vec:
    thickness = 0.052 + 0.008 * math.sin(math.tau * (5 * u + v))
    height = 0.9 - 0.012 * math.cos(math.tau * u) - thickness * math.cos(math.tau * v)
    return around(0.178 + 0.074 * math.sin(math.tau * v), 360 * u, height)


def body_parts() -> list[Part]:
    trunk, chest = by_height("hips", "chest", 0.42, 0.8), rigid("chest")
    forwards = rotation(x=86)
    tails = (blob(0.052, 0.125, 0.022, 2.8, 14, 0.3).placed((0.17, 0.76, 0.235), rotation(-16, 32, 14)) +
             blob(0.045, 0.095, 0.02, 2.8, 14, 0.3).placed((0.225, 0.8, 0.2), rotation(-20, 42, 42)))
    return [
        ("paint", blob(0.265, 0.29, 0.23, 2.5, 32, 0.12).placed((0, 0.63, 0)), trunk),
        ("brass", ring(0.062, 0.015, 8, 20).placed((0, 0.63, 0.228), forwards), trunk),
        ("eyes", blob(0.055, 0.016, 0.055, detail=14).placed((0, 0.63, 0.226), forwards), trunk),
        ("velvet", surface(collar_point, 30, 10) + ball(0.056, 12).placed(JOINTS["scarf"][1]), chest),
        ("velvet", tails, by_height("scarf", "chest", 0.7, 0.9)),
    ]


def skinned_primitive(scene: Scene, material: str, parts: list[Part]) -> Json:
    names = list(JOINTS)
    shape = sum((shape for key, shape, _ in parts if key == material), Shape())
    joints, weights = [], []
    for first, second, share in (weigh(p) for key, part, weigh in parts if key == material for p in part.positions):
        amount = round(255 * share)
        joints.append((names.index(first) if amount < 255 else 0, names.index(second) if amount else 0, 0, 0))
        weights.append((255 - amount, amount, 0, 0))
    return scene.primitive(shape, material, JOINTS_0=scene.accessor(joints, "B", VERTICES),
                           WEIGHTS_0=scene.accessor(weights, "B", VERTICES, normalized=True))


def wave(cycles: int, phase: float, lag: float = 0) -> float:
    return math.sin(math.tau * (cycles * phase - lag))


def animate_robot(scene: Scene, joints: dict[str, int], eyes_node: int) -> None:
    """Each link of a chain lags a little behind its parent, which makes the motion loose."""
    turns: dict[str, Callable[[float], Quat]] = {
        "hips": lambda t: rotation(0, 4 * wave(1, t), -2 + 2.5 * wave(2, t)),
        "chest": lambda t: rotation(-2, 3 * wave(1, t, 0.1), -3 + 2.5 * wave(2, t, 0.08)),
        "head": lambda t: rotation(-4 + 2 * wave(4, t, 0.3), 7 * wave(1, t, 0.15), -1 + 4 * wave(2, t, 0.18)),
        "antenna": lambda t: rotation(5 * wave(4, t, 0.5), 0, 14 * wave(2, t, 0.38)),
        "scarf": lambda t: rotation(-5 - 5 * wave(4, t, 0.4), 0, 8 * wave(2, t, 0.3)),
        "shoulder right": lambda t: rotation(0, 18, -10 - 6 * wave(4, t)),
        "elbow right": lambda t: rotation(0, 0, -40 - 16 * wave(4, t, 0.08)),
        "wrist right": lambda t: rotation(0, 0, -8 - 18 * wave(4, t, 0.18)),
        "shoulder left": lambda t: rotation(0, 0, -42 + 4 * wave(2, t, 0.2)),
        "elbow left": lambda t: rotation(0, -14, -26 + 5 * wave(2, t, 0.3)),
        "wrist left": lambda t: rotation(35, 0, 4 + 7 * wave(2, t, 0.4)),
    }
    for name, turn in turns.items():
        scene.animate(joints[name], "rotation", turn)
    scene.animate(joints["hips"], "translation", lambda t: (-0.018 * wave(2, t), 0.41 + 0.012 * wave(4, t, 0.2), 0))
    scene.animate(eyes_node, "weights", lambda t: (smoothstep(0.31, 0.33, t) - smoothstep(0.34, 0.37, t) +
                                                   smoothstep(0.66, 0.69, t) - smoothstep(0.86, 0.89, t),))


def add_robot(scene: Scene) -> list[int]:
    joints: dict[str, int] = {}
    for name, (parent, at) in JOINTS.items():
        joints[name] = scene.add("nodes", name=name, translation=sub(at, JOINTS[parent][1]) if parent else at)
        if parent:
            scene.json["nodes"][joints[parent]].setdefault("children", []).append(joints[name])
    scene.json["nodes"][joints["root"]].update(translation=around(0.4, FACING + 2), scale=[1.15] * 3,
                                               rotation=rotation(y=FACING - 12))
    binds = [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1) for _, (x, y, z) in JOINTS.values()]
    skin = scene.add("skins", joints=list(joints.values()), inverseBindMatrices=scene.accessor(binds))

    parts = head_parts() + body_parts() + limb_parts("left", 1) + limb_parts("right", -1)
    primitives = [skinned_primitive(scene, material, parts) for material in dict.fromkeys(key for key, _, _ in parts)]
    body = scene.add("nodes", name="robot", skin=skin, mesh=scene.add("meshes", name="robot", primitives=primitives))

    face = skinned_primitive(scene, "eyes", [("eyes", eyes(False), rigid("head"))])
    blink = [sub(closed, opened) for closed, opened in zip(eyes(True).positions, eyes(False).positions)]
    face["targets"] = [{"POSITION": scene.accessor(blink, "f", VERTICES, bounds=True)}]
    mesh = scene.add("meshes", name="eyes", primitives=[face], extras={"targetNames": ["blink"]})
    eyes_node = scene.add("nodes", name="eyes", skin=skin, mesh=mesh)
    animate_robot(scene, joints, eyes_node)
    return [joints["root"], body, eyes_node]


# ---- The plinth and what stands on it --------------------------------------------------------------------------------


def add_plinth(scene: Scene) -> list[int]:
    side = rounded([(0, -0.24), (1.72, -0.24), (1.72, -0.19), (1.66, -0.18), (1.66, -0.05), (1.7, -0.04), (1.7, 0),
                    (1.58, 0)], 0.02, 1)
    floor = lathe([(1.59, 0), (0, 0)], 80)
    uvs = scene.accessor([(x / 0.42 + 0.5, z / 0.42 + 0.5) for x, _, z in floor.positions], "f", VERTICES)
    plinth = scene.mesh("plinth", lacquer=lathe(side, 80), brass=ring(1.585, 0.016, 6, 80))
    scene.json["meshes"][plinth]["primitives"].append(scene.primitive(floor, "tiles", TEXCOORD_0=uvs))
    stud = scene.mesh("stud", gold=ball(0.03, 12))
    return [scene.place(plinth, (0, 0, 0))] + [scene.place(stud, around(1.66, 7.5 * i, -0.115)) for i in range(48)]


def add_plant(scene: Scene, at: Vec, size: float) -> int:
    """Leaves go round by the golden angle, and open out as they grow."""
    profile = [(0.1, 0), (0.135, 0.17), (0.155, 0.17), (0.155, 0.23), (0.13, 0.23), (0.125, 0.2), (0, 0.2)]
    pot = scene.mesh("pot", terracotta=lathe(rounded(profile, 0.012, 2), 24))
    leaf = scene.mesh("leaf", leaf=blob(0.04, 0.17, 0.016, detail=12, taper=0.5).placed((0, 0.16, 0)))
    leaves = [scene.place(leaf, around(0.002 * i, 137.5 * i, 0.2), round(1 - 0.016 * i, 3),
                          rotation(6 + 3.4 * i, 137.5 * i)) for i in range(21)]
    plant = scene.place(pot, at, size)
    scene.json["nodes"][plant]["children"] = leaves
    return plant


def knot_point(v: float) -> Vec:
    reach = 0.15 + 0.062 * math.cos(3 * math.tau * v)
    return reach * math.sin(2 * math.tau * v), reach * math.cos(2 * math.tau * v), 0.075 * math.sin(3 * math.tau * v)


def add_props(scene: Scene) -> list[int]:
    def spot(radius: float, degrees: float, height: float = 0) -> Vec:
        return around(radius, FACING + degrees, height)

    foot = scene.mesh("foot", plaster=lathe(rounded([(0, 0), (0.23, 0), (0.23, 0.06), (0, 0.06)], 0.018, 2), 32),
                      brass=ring(0.18, 0.014, 6, 32).placed((0, 0.064, 0)))
    flutes = surface(lambda u, v: around(0.168 + 0.007 * math.cos(16 * math.tau * u), 360 * u, v), 96, 1)
    shaft = scene.mesh("shaft", plaster=flutes)
    nodes = []

    def column(degrees: float, height: float) -> Vec:
        nodes.extend([scene.place(foot, spot(1.3, degrees)), scene.place(shaft, spot(1.3, degrees, 0.01)),
                      scene.place(foot, spot(1.3, degrees, height), 1, rotation(x=180))])
        scene.json["nodes"][nodes[-2]]["scale"] = [1, height - 0.02, 1]
        return spot(1.3, degrees, height)

    glass = scene.mesh("ball", glass=ball(1, 33))
    cushion = scene.mesh("cushion", velvet=blob(0.17, 0.045, 0.17, 2.8, 20))
    belly = [(0.04 + 0.125 * math.exp(-((y - 0.2) / (0.17 if y < 0.2 else 0.1)) ** 2) + 0.035 * (y / 0.48) ** 12, y)
             for y in (0.48 * i / 18 for i in range(19))]
    vase = lathe([*belly, (0.068, 0.488), (0.05, 0.475), (0, 0.4)], 24)
    gem = lathe([(0, -0.2), (0.19, 0.03), (0.19, 0.05), (0.115, 0.13), (0, 0.13)], 8).faceted()

    top = column(-76, 0.3)
    nodes += [scene.place(cushion, add(top, (0, 0.04, 0))), scene.place(glass, add(top, (0, 0.27, 0)), 0.2)]
    nodes.append(scene.place(scene.mesh("vase", cobalt=vase), column(-117, 0.9)))
    trefoil = tube(knot_point, lambda v: 0.04, 9, 84)
    knot = scene.place(scene.mesh("knot", gold=trefoil), add(column(117, 0.98), (0, 0.28, 0)))
    jewel = scene.place(scene.mesh("gem", copper=gem), add(column(80, 0.42), (0, 0.22, 0)))
    scene.animate(knot, "rotation", lambda t: rotation(y=FACING + 360 * t))
    scene.animate(jewel, "rotation", lambda t: rotation(z=14, y=-360 * t))

    nodes += [knot, jewel, add_plant(scene, spot(1.22, 43), 0.95)]
    for material, radius, degrees, size in (("chrome", 1.15, -38, 0.15), ("cobalt", 1.34, -21, 0.08),
                                            ("copper", 1.42, -47, 0.065), ("porcelain", 1.36, 24, 0.06)):
        nodes.append(scene.place(scene.repaint(glass, material), spot(radius, degrees, size), size))
    return nodes


def main() -> None:
    scene = Scene()
    add_materials(scene)
    scene.add("scenes", name="demo", nodes=add_robot(scene) + add_plinth(scene) + add_props(scene))
    scene.add("animations", name="wave", samplers=scene.samplers, channels=scene.channels)
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent / "models/demo.glb"
    scene.write(path)
    print(f"{path}: {path.stat().st_size / 1e3:.0f} kB")


if __name__ == "__main__":
    main()
