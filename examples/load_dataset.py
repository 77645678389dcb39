"""Loads what `vitrine render --passes color,depth --save-cameras ...` wrote, and turns depth back into points.

    python3 examples/load_dataset.py set/helmet/transforms.json
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass
class View:
    picture: Path
    depth: NDArray[np.float32]  # rows by columns
    camera: dict[str, Any]


def load_views(transforms: Path) -> Iterator[View]:
    document = json.loads(transforms.read_text())
    for frame in document["frames"]:
        depth = np.load(transforms.parent / frame["depth_file_path"])
        yield View(transforms.parent / frame["file_path"], depth, {**document, **frame})


def world_points(view: View) -> NDArray[np.float64]:
    """A point for each pixel that shows the model, in the order of `np.nonzero(view.depth)`."""
    camera = view.camera
    rows, columns = np.nonzero(view.depth)
    depth = view.depth[rows, columns].astype(np.float64)
    spread = 1.0 if camera["camera_model"] == "ORTHOGRAPHIC" else depth
    x = (columns + 0.5 - camera["cx"]) / camera["fl_x"] * spread
    y = (camera["cy"] - rows - 0.5) / camera["fl_y"] * spread
    matrix = np.array(camera["transform_matrix"], np.float64)
    points: NDArray[np.float64] = np.stack([x, y, -depth], axis=1) @ matrix[:3, :3].T + matrix[:3, 3]
    return points


if __name__ == "__main__":
    cloud = np.concatenate([world_points(view) for view in load_views(Path(sys.argv[1]))])
    print(f"{len(cloud)} points from {cloud.min(axis=0)} to {cloud.max(axis=0)}")
