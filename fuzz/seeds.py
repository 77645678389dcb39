"""Writes a folder of seeds for each target, and the dictionaries: seeds.py FOLDER GLSLC [-DVT_HAS_...]"""

import base64
import json
import random
import re
import shlex
import struct
import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from gltf_writer import Document, Json, extensions_in, replace_file
from seed_models import FIXTURES, MESHOPT, MODELS

ROOT = Path(__file__).resolve().parent.parent
Seeds = Iterator[tuple[str, bytes]]


def compact(value: object) -> bytes:
    """The mutator finds its way only in JSON without spaces."""
    return json.dumps(value, separators=(",", ":")).encode()


def noise(size: int) -> bytes:
    return random.Random(size).randbytes(size)


def documents(with_draco: bool) -> Iterator[tuple[str, Json, bytes]]:
    for build in MODELS:
        model = Document("seeds")
        build(model)
        buffers = [{"byteLength": len(model.binary)}, *model.json.get("buffers", [])]
        document = {**model.json, "scene": 0, "buffers": buffers}
        if used := sorted(extensions_in(document)):
            document["extensionsUsed"] = used
        if required := [name for name in used if name.endswith("_compression")]:
            document["extensionsRequired"] = required
        if with_draco or build.__name__ != "draco":
            yield build.__name__, document, bytes(model.binary)


def gltf_seeds(with_draco: bool) -> Seeds:
    for name, document, binary in documents(with_draco):
        text = compact(document)
        text += b" " * (-len(text) % 4)
        yield name + ".glb", (struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON") +
                              text + struct.pack("<I4s", len(binary), b"BIN\0") + binary)
        if name == "modes":
            document["buffers"][0]["uri"] = "data:;base64," + base64.b64encode(binary).decode()
            yield "embedded.gltf", b"\xef\xbb\xbf" + compact(document)


def json_seeds() -> Seeds:
    value = {"a key of more than sixteen bytes": [0, -1.5e-300, 2**53, 0.1, True, None, {}], "é\n": ["😀€\"", []]}
    yield "compact", compact(value)
    yield "indented", json.dumps(value, indent=2, ensure_ascii=False).encode()
    yield "numbers", b"[1.00000000000000011102230246251565404236316680908203125,4.9e-324,1.79769313E+308,2.50e1]"


def camera_seeds() -> Seeds:
    matrix = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 4], [0, 0, 0, 1]]
    yield "nerf", compact({"camera_angle_x": 0.7, "frames": [{"file_path": "a", "transform_matrix": matrix}]})
    frames = [{"transform_matrix": matrix[:3], "view": i, "frame": 0, "time": 0.5, "fl_x": 90, "fl_y": 90,
               "near_clip": 0.1, "far_clip": 9, "target_distance": 4} for i in range(2)]
    for model in ("OPENCV", "ORTHOGRAPHIC"):
        yield model, compact({"camera_model": model, "w": 80, "h": 60, "cx": 40, "cy": 30, "k1": 0, "is_fisheye": False,
                              "distortion_params": [0], "animation": "a", "normalization": {}, "frames": frames})


def png(color: int, depth: int, interlaced: bool) -> bytes:
    """Stored without compression, so that a changed byte is a changed filter or sample."""
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    width, height, bits = 9, 5, depth * {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[color]
    adam7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
    rows = b"".join(bytes([y % 5]) + noise((len(range(left, width, across)) * bits + 7) // 8)
                    for left, top, across, down in (adam7 if interlaced else [(0, 0, 1, 1)])
                    for y in range(top, height, down))
    extra = chunk(b"PLTE", noise(3 << depth)) if color == 3 else b""
    extra += chunk(b"tRNS", bytes(6 if color == 2 else 2)) if color < 4 and interlaced else b""
    stream = zlib.compress(rows, 0)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, color, 0, 0, interlaced))
    return (b"\x89PNG\r\n\x1a\n" + header + extra +
            chunk(b"IDAT", stream[:20]) + chunk(b"IDAT", stream[20:]) + chunk(b"IEND", b""))


def image_seeds() -> Seeds:
    for path in FIXTURES.glob("*.jpg"):
        yield path.name, path.read_bytes()
    for color, depths in {0: (1, 4, 8, 16), 2: (8, 16), 3: (2, 8), 4: (8, 16), 6: (8, 16)}.items():
        for depth in depths:
            for interlaced in (False, True):
                yield f"{color}_{depth}_{interlaced:d}.png", png(color, depth, interlaced)
    header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\nEXPOSURE=2\n\n"
    yield "flat.hdr", header + b"+X 2 -Y 3\n" + noise(24)
    yield "runs.hdr", header + b"-Y 2 +X 9\n" + (b"\2\2\0\x09" + b"\x86\x80\3abc" * 4) * 2


def ktx2_seeds(with_zstd: bool) -> Seeds:
    for path in FIXTURES.glob("*.ktx2"):
        if with_zstd or "zstd" not in path.name:
            yield path.name, path.read_bytes()
    for name, vk_format, level in (("uastc", 0, noise(20 * 16)), ("plain", 23, noise(18 * 13 * 3))):
        header = struct.pack("<13I5Q", vk_format, 1, 18, 13, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 148, *[len(level)] * 2)
        descriptor = struct.pack("<11I", 44, 0, 2 | 40 << 16, 166, 0, 0, 0, 3 << 24, 0, 0, 0)
        yield name, b"\xabKTX 20\xbb\r\n\x1a\n" + header + descriptor + level


def meshopt_seeds() -> Seeds:
    """Each starts with a MeshoptInput."""
    for name, mode, count, stride in MESHOPT:
        header = struct.pack("<BBHH", ["ATTRIBUTES", "TRIANGLES", "INDICES"].index(mode), 0, stride, count)
        yield name, header + (FIXTURES / f"{name}.meshopt").read_bytes()
    # Sixteen elements whose bytes are all stored plainly, for each filter and stride.
    for kind, stride in ((1, 4), (1, 8), (2, 8), (3, 4), (4, 4), (4, 8)):
        stream = b"\xa0" + (b"\3" + noise(16)) * stride + bytes(32)
        yield f"filter_{kind}_{stride}", struct.pack("<BBHH", 0, kind, stride, 16) + stream


def spirv_seeds(glslc: str) -> Seeds:
    for source, flags in (("examples/ink.frag", "-O"), ("fuzz/guest.frag", "--target-env=vulkan1.0"),
                          ("fuzz/guest.frag", "--target-env=vulkan1.2 -O")):
        command = [*shlex.split(glslc), *flags.split(), str(ROOT / source), "-o", "-"]
        module = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        yield f"{Path(source).stem}_{len(module)}.spv", module


def words_of(pattern: str) -> list[str]:
    """The keys and names that a reader's source compares with."""
    source = "".join(path.read_text() for path in ROOT.glob(pattern))
    return sorted(set(re.findall(r'"(\w+)"', source)))


def main() -> None:
    folder, glslc, codecs = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]
    targets = {"json": json_seeds(), "cameras": camera_seeds(), "gltf": gltf_seeds("-DVT_HAS_DRACO=1" in codecs),
               "ktx2": ktx2_seeds("-DVT_HAS_ZSTD=1" in codecs), "image": image_seeds(), "meshopt": meshopt_seeds(),
               "spirv": spirv_seeds(glslc)}
    for target, seeds in targets.items():
        for name, contents in seeds:
            replace_file(folder / target / name, contents)
    dictionaries = {"gltf": words_of("src/formats/gltf_read*.cpp"), "cameras": words_of("src/app/camera_file.cpp"),
                    "json": ["true", "false", "null", "NaN", "-Infinity", "nan(ind)", "e-308", r"\\ud800", r"\\udc00"]}
    for target, words in dictionaries.items():
        replace_file(folder / f"{target}.dict", "".join(f'"{word}"\n' for word in words).encode())


if __name__ == "__main__":
    main()
