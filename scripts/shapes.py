"""Smooth triangle meshes from formulas, for the demo scene."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

Vec = tuple[float, float, float]
Quat = tuple[float, float, float, float]
Point = tuple[float, float]


def add(a: Vec, b: Vec) -> Vec:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def sub(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scale(a: Vec, factor: float) -> Vec:
    return a[0] * factor, a[1] * factor, a[2] * factor


def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def unit(a: Vec) -> Vec:
    return scale(a, 1 / math.hypot(*a))


def smoothstep(low: float, high: float, value: float) -> float:
    t = min(max((value - low) / (high - low), 0), 1)
    return t * t * (3 - 2 * t)


def around(radius: float, degrees: float, height: float = 0) -> Vec:
    """A point on a circle round +Y; 0 degrees is at +Z and 90 at +X."""
    return radius * math.sin(math.radians(degrees)), height, radius * math.cos(math.radians(degrees))


def rotation(x: float = 0, y: float = 0, z: float = 0) -> Quat:
    """By degrees about X, then Z, then Y."""
    (sx, cx), (sy, cy), (sz, cz) = ((math.sin(a * math.pi / 360), math.cos(a * math.pi / 360)) for a in (x, y, z))
    return (sx * cy * cz + cx * sy * sz, cx * sy * cz + sx * cy * sz, cx * cy * sz - sx * sy * cz,
            cx * cy * cz - sx * sy * sz)


def rotate(q: Quat, a: Vec) -> Vec:
    axis = q[0], q[1], q[2]
    twice = scale(cross(axis, a), 2)
    return add(add(a, scale(twice, q[3])), cross(axis, twice))


@dataclass
class Shape:
    positions: list[Vec] = field(default_factory=list)
    normals: list[Vec] = field(default_factory=list)
    triangles: list[tuple[int, int, int]] = field(default_factory=list)

    def __add__(self, other: "Shape") -> "Shape":
        n = len(self.positions)
        return Shape(self.positions + other.positions, self.normals + other.normals,
                     self.triangles + [(a + n, b + n, c + n) for a, b, c in other.triangles])

    def placed(self, at: Vec, turn: Quat = (0, 0, 0, 1)) -> "Shape":
        return Shape([add(rotate(turn, p), at) for p in self.positions], [rotate(turn, n) for n in self.normals],
                     self.triangles)

    def faceted(self) -> "Shape":
        flat = Shape()
        for triangle in self.triangles:
            a, b, c = (self.positions[corner] for corner in triangle)
            flat += Shape([a, b, c], [unit(cross(sub(b, a), sub(c, a)))] * 3, [(0, 1, 2)])
        return flat


def surface(point: Callable[[float, float], Vec], columns: int, rows: int) -> Shape:
    """u goes once round, and v from 0 to 1. The front is where u crossed with v points."""
    shape, step = Shape(), 1e-5
    for row in range(rows + 1):
        v = min(max(row / rows, 0.02 / rows), 1 - 0.02 / rows)  # a pole has no derivatives
        for column in range(columns):
            u = column / columns
            shape.positions.append(point(u, row / rows))
            shape.normals.append(unit(cross(sub(point(u + step, v), point(u - step, v)),
                                            sub(point(u, v + step), point(u, v - step)))))
            if row < rows:
                a, b = row * columns + column, row * columns + (column + 1) % columns
                shape.triangles += [(a, b, b + columns), (a, b + columns, a + columns)]
    shape.triangles = [t for t in shape.triangles
                       if all(math.dist(shape.positions[t[i]], shape.positions[t[i - 1]]) > 1e-7 for i in range(3))]
    return shape


def blob(x: float, y: float, z: float, squareness: float = 2, detail: int = 24, taper: float = 0) -> Shape:
    """A superellipsoid of these radii: 2 is round, and more is a rounded box. `taper` narrows the top."""
    def point(u: float, v: float) -> Vec:
        direction = around(math.sin(math.pi * v), 360 * u, -math.cos(math.pi * v))
        px, py, pz = scale(direction, sum(abs(c) ** squareness for c in direction) ** (-1 / squareness))
        return px * x * (1 - taper * py), py * y, pz * z * (1 - taper * py)

    return surface(point, detail, detail * 2 // 3)


def ball(radius: float, detail: int = 24) -> Shape:
    return blob(radius, radius, radius, detail=detail)


def lathe(profile: Sequence[Point], columns: int) -> Shape:
    """Turns (radius, height) points, from the bottom up, about +Y. Normals follow the longer edge at each point."""
    def point(u: float, v: float) -> Vec:
        row = min(int(v * (len(profile) - 1)), len(profile) - 2)
        t = v * (len(profile) - 1) - row
        (r0, y0), (r1, y1) = profile[row:row + 2]
        return around(r0 + (r1 - r0) * t, 360 * u, y0 + (y1 - y0) * t)

    return surface(point, columns, len(profile) - 1)


def rounded(corners: Sequence[Point], radius: float, steps: int = 3) -> list[Point]:
    """Replaces each inner corner of a profile with a curve."""
    points = [corners[0]]
    for before, (x, y), after in zip(corners, corners[1:], corners[2:]):
        k0, k1 = (min(radius / math.dist((x, y), end), 0.4) for end in (before, after))
        for step in range(steps + 1):
            w0, w1 = k0 * (1 - step / steps) ** 2, k1 * (step / steps) ** 2
            points.append((x + (before[0] - x) * w0 + (after[0] - x) * w1,
                           y + (before[1] - y) * w0 + (after[1] - y) * w1))
    return points + [corners[-1]]


def tube(path: Callable[[float], Vec], radius: Callable[[float], float], sides: int, rows: int,
         across: Vec = (0, 0, 1)) -> Shape:
    """The path must never run along `across`."""
    def point(u: float, v: float) -> Vec:
        along = unit(sub(path(v + 1e-4), path(v - 1e-4)))
        first = unit(cross(along, across))
        offset = add(scale(first, math.cos(math.tau * u)), scale(cross(along, first), math.sin(math.tau * u)))
        return add(path(v), scale(offset, radius(v)))

    return surface(point, sides, rows)


def ring(radius: float, thickness: float, sides: int, rows: int) -> Shape:
    return tube(lambda v: around(radius, 360 * v), lambda v: thickness, sides, rows, (0, 1, 0))
