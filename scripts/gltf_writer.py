"""Builds glTF 2.0 documents and writes them as .glb or .gltf. Needs only the standard library."""

import json
import os
import struct
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]

COMPONENT_TYPES = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}  # by `struct` format
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
VERTICES, INDICES = 34962, 34963  # a buffer view's target


def extensions_in(value: object) -> set[str]:
    if isinstance(value, dict):
        return set(value.get("extensions", ())).union(*map(extensions_in, value.values()))
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return set[str]().union(*map(extensions_in, value))
    return set()


def replace_file(path: Path, *parts: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    with partial.open("wb") as file:
        file.writelines(parts)
    os.replace(partial, path)


def encode_png(width: int, height: int, rgb: bytes) -> bytes:
    """Each row is stored as its difference from the one above."""
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    stride = 3 * width
    differences = bytes((value - above) & 255 for value, above in zip(rgb, bytes(stride) + rgb))
    rows = b"".join(b"\2" + differences[y * stride:(y + 1) * stride] for y in range(height))
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 9)) + chunk(b"IEND", b"")


class Document:
    def __init__(self, generator: str) -> None:
        self.json: Json = {"asset": {"version": "2.0", "generator": generator}}
        self.binary = bytearray()

    def add(self, kind: str, **members: Any) -> int:
        """Appends an object to one of the top-level arrays and returns its index."""
        entries: list[Json] = self.json.setdefault(kind, [])
        entries.append(members)
        return len(entries) - 1

    def view(self, data: bytes, target: int = 0) -> int:
        offset = len(self.binary)
        self.binary += data
        self.binary += bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data),
                        **({"target": target} if target else {}))

    def packed_accessor(self, data: bytes, component: str, kind: str, target: int = 0, **members: Any) -> int:
        count = len(data) // (struct.calcsize(component) * WIDTHS[kind])
        return self.add("accessors", bufferView=self.view(data, target), componentType=COMPONENT_TYPES[component],
                        count=count, type=kind, **members)

    def accessor(self, rows: Sequence[Sequence[float]], component: str = "f", target: int = 0, *,
                 bounds: bool = False, **members: Any) -> int:
        row_format = struct.Struct(f"<{len(rows[0])}{component}")
        data = b"".join(row_format.pack(*row) for row in rows)
        if bounds:  # of the values as stored, which are rounded
            columns = list(zip(*row_format.iter_unpack(data)))
            members.update(min=[min(column) for column in columns], max=[max(column) for column in columns])
        kind = next(name for name, width in WIDTHS.items() if width == len(rows[0]))
        return self.packed_accessor(data, component, kind, target, **members)

    def texture(self, name: str, png: bytes) -> int:
        image = self.add("images", name=name, mimeType="image/png", bufferView=self.view(png))
        return self.add("textures", source=image)

    def write(self, path: Path) -> None:
        """A .gltf is indented and has its buffer beside it."""
        buffer: Json = {"byteLength": len(self.binary)}
        document = {**self.json, "scene": 0, "buffers": [buffer]}
        if used := extensions_in(document):
            document["extensionsUsed"] = sorted(used)
        if path.suffix == ".gltf":
            buffer["uri"] = path.with_suffix(".bin").name
            replace_file(path.with_suffix(".bin"), self.binary)
            replace_file(path, json.dumps(document, indent=1).encode())
            return
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        replace_file(path, struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(self.binary)),
                     struct.pack("<I4s", len(text), b"JSON"), text,
                     struct.pack("<I4s", len(self.binary), b"BIN\0"), self.binary)
