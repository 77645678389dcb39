"""Writes examples/robot.glb, or the file given: the demo's robot alone, with the clips "idle" and "walk"."""

import math
import sys
from collections.abc import Callable
from pathlib import Path

from make_demo import (JOINTS, Part, Scene, Weights, add_materials, body_parts, eyes, head_parts, limb_parts, rigid,
                       skinned_primitive, wave)
from shapes import Vec, rotation, sub

KEYS = 24
IDLE_SECONDS = 3
WALK_SECONDS = 0.5
STRIDE = 0.36  # a planted foot slides back this far in half a cycle: 1.44 units a second
SIDES = {"left": 1, "right": -1}

Motion = Callable[[float], tuple[float, ...]]  # of the phase, from 0 to 1
Clip = dict[tuple[str, str], Motion]  # by joint and path


def on_foot(side: str, weigh: Weights) -> Weights:
    """The demo's feet are fixed to the root."""
    def moved(position: Vec) -> tuple[str, str, float]:
        first, second, share = weigh(position)
        renamed = {"root": f"foot {side}"}
        return renamed.get(first, first), renamed.get(second, second), share

    return moved


def idle() -> Clip:
    clip: Clip = {
        ("hips", "translation"): lambda t: (0, 0.41 + 0.012 * wave(2, t), 0),
        ("chest", "rotation"): lambda t: rotation(0, 4 * wave(1, t), 2 * wave(1, t, 0.2)),
        ("head", "rotation"): lambda t: rotation(-8 + 2 * wave(2, t, 0.2), 14 * wave(1, t, 0.05)),
        ("antenna", "rotation"): lambda t: rotation(5 * wave(2, t, 0.4), 0, 8 * wave(1, t, 0.3)),
    }
    for side, sign in SIDES.items():
        clip |= idle_arm(side, sign)
    return clip


def idle_arm(side: str, sign: int) -> Clip:
    return {(f"shoulder {side}", "rotation"): lambda t: rotation(z=sign * (-48 + 3 * wave(2, t, 0.15))),
            (f"elbow {side}", "rotation"): lambda t: rotation(0, -14 * sign, sign * (-24 + 4 * wave(2, t, 0.25)))}


def walk() -> Clip:
    clip: Clip = {
        ("hips", "translation"): lambda t: (-0.015 * wave(1, t), 0.41 + 0.022 * wave(2, t, 0.25), 0),
        ("hips", "rotation"): lambda t: rotation(7, 7 * wave(1, t, 0.25), 2 * wave(1, t)),
        ("chest", "rotation"): lambda t: rotation(2, -13 * wave(1, t, 0.25)),
        ("head", "rotation"): lambda t: rotation(-9 + 2 * wave(2, t, 0.4), 6 * wave(1, t, 0.3)),
        ("antenna", "rotation"): lambda t: rotation(-14 + 12 * wave(2, t, 0.55)),
        ("scarf", "rotation"): lambda t: rotation(-10 - 8 * wave(2, t, 0.5)),
    }
    for side, sign in SIDES.items():
        clip |= walking_limbs(side, sign)
    return clip


def walking_limbs(side: str, sign: int) -> Clip:
    """A foot swings forwards for one half of the cycle, and is planted for the other."""
    def swing(t: float) -> float:
        return 2 * ((t + (sign < 0) / 2) % 1)

    def lift(t: float) -> float:
        return max(math.sin(math.pi * swing(t)), 0)

    def place(t: float) -> Vec:
        along = -0.5 * math.cos(math.pi * swing(t)) if swing(t) < 1 else 1.5 - swing(t)
        return sign * 0.125, 0.11 * lift(t), STRIDE * along

    return {(f"foot {side}", "translation"): place,
            (f"foot {side}", "rotation"): lambda t: rotation(32 * lift(t) * math.cos(math.pi * swing(t))),
            (f"shoulder {side}", "rotation"): lambda t: rotation(0, 48 * wave(1, t, 0.25), -46 * sign),
            (f"elbow {side}", "rotation"): lambda t: rotation(0, -35 * sign + 14 * wave(1, t, 0.35), -18 * sign)}


def add_clip(scene: Scene, joints: dict[str, int], name: str, seconds: float, clip: Clip) -> None:
    phases = [key / KEYS for key in range(KEYS + 1)]
    times = scene.accessor([(seconds * phase,) for phase in phases], bounds=True)
    scene.add("animations", name=name,
              samplers=[{"input": times, "output": scene.accessor(list(map(motion, phases)))}
                        for motion in clip.values()],
              channels=[{"sampler": index, "target": {"node": joints[joint], "path": path}}
                        for index, (joint, path) in enumerate(clip)])


def main() -> None:
    JOINTS.update({f"foot {side}": ("root", (sign * 0.125, 0, 0)) for side, sign in SIDES.items()})
    parts: list[Part] = [*head_parts(), *body_parts(), ("eyes", eyes(False), rigid("head"))]
    parts += [(material, shape, on_foot(side, weigh))
              for side, sign in SIDES.items() for material, shape, weigh in limb_parts(side, sign)]

    palette, scene = Scene(), Scene()
    add_materials(palette)
    scene.json["asset"]["generator"] = "Vitrine make_robot.py"
    for name in dict.fromkeys(material for material, _, _ in parts):
        scene.materials[name] = scene.add("materials", **palette.json["materials"][palette.materials[name]])

    joints: dict[str, int] = {}
    for name, (parent, at) in JOINTS.items():
        joints[name] = scene.add("nodes", name=name, translation=sub(at, JOINTS[parent][1]) if parent else at)
        if parent:
            scene.json["nodes"][joints[parent]].setdefault("children", []).append(joints[name])
    binds = [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1) for _, (x, y, z) in JOINTS.values()]
    skin = scene.add("skins", joints=list(joints.values()), inverseBindMatrices=scene.accessor(binds))
    mesh = scene.add("meshes", name="robot", primitives=[skinned_primitive(scene, m, parts) for m in scene.materials])
    scene.add("scenes", name="robot", nodes=[joints["root"], scene.add("nodes", name="robot", skin=skin, mesh=mesh)])
    add_clip(scene, joints, "idle", IDLE_SECONDS, idle())
    add_clip(scene, joints, "walk", WALK_SECONDS, walk())

    path = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent / "examples/robot.glb"
    scene.write(path)
    print(f"{path}: {path.stat().st_size / 1e3:.0f} kB")


if __name__ == "__main__":
    main()
