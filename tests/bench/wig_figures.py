"""The quality figures of a refit, computed apart from Sinew with libigl and SciPy."""

from dataclasses import dataclass
from pathlib import Path

import igl
import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from common import Array

DEEP = 0.005


@dataclass
class Skin:
    """The largest piece of a head mesh."""

    points: Array
    triangles: Array

    @staticmethod
    def read(path: Path) -> "Skin":
        points, polygons = read_obj(path, "f")
        triangles = np.array([[p[0], a, b] for p in polygons for a, b in zip(p[1:], p[2:])])
        points, welded = np.unique(points, axis=0, return_inverse=True)
        triangles = welded.ravel()[triangles]
        pieces = igl.vertex_components(triangles).ravel()[triangles[:, 0]]
        areas = np.bincount(pieces, igl.doublearea(points, triangles).ravel())
        used, triangles = np.unique(triangles[pieces == areas.argmax()], return_inverse=True)
        return Skin(points[used], triangles.reshape(-1, 3))

    def closest(self, queries: Array) -> Array:
        return np.asarray(igl.point_mesh_squared_distance(queries, self.points, self.triangles)[2])

    def heights(self, queries: Array) -> Array:
        """Signed by winding number, which holds for open meshes too."""
        is_inside = igl.fast_winding_number(self.points, self.triangles, queries).ravel() > 0.5
        distances = np.linalg.norm(queries - self.closest(queries), axis=1)
        return np.where(is_inside, -distances, distances)

    def crown(self) -> Array:
        return np.asarray(self.points[self.points[:, 1].argmax()])

    def cranium_width(self) -> float:
        """Of the slab under the crown that is 0.4 times as deep as it is wide."""
        corners = self.points[self.triangles]
        shares = np.linspace(0, 1, 8)[:, None, None, None]
        on_edges = (shares * corners + (1 - shares) * np.roll(corners, 1, axis=1)).reshape(-1, 3)
        depths = self.crown()[1] - on_edges[:, 1]
        width = 0.05 * depths.max()
        for _ in range(30):
            width = max(width, np.ptp(on_edges[depths <= 0.4 * width, 0]))
        return float(width)


def read_obj(path: Path, tag: str) -> tuple[Array, list[list[int]]]:
    rows = [line.split() for line in path.read_text().splitlines() if line.strip()]
    points = np.array([row[1:4] for row in rows if row[0] == "v"], dtype=float)
    return points, [[int(w.split("/")[0]) - 1 for w in row[1:]] for row in rows if row[0] == tag]


def read_strands(path: Path) -> Array:
    """Strands of equal point count, as an array of shape (strands, points, 3)."""
    points, lines = read_obj(path, "l")
    return np.asarray(points[np.array(lines)])


def spread(points: Array) -> float:
    return float(np.sqrt(points.var(axis=0).sum()))


def bend_degrees(strands: Array) -> Array:
    steps = np.diff(strands, axis=1)
    before, after = steps[:, :-1], steps[:, 1:]
    sines = np.linalg.norm(np.cross(before, after), axis=2)
    return np.asarray(np.degrees(np.arctan2(sines, (before * after).sum(axis=2))))


def figures(source: Skin, hair: Array, target: Skin, result: Array) -> dict[str, float]:
    width = np.ptp(hair[:, 0, 0])
    scale = spread(result[:, 0]) / spread(hair[:, 0])
    old, new = hair.reshape(-1, 3), result.reshape(-1, 3)
    old_heights, new_heights = source.heights(old) / width, target.heights(new) / (scale * width)
    root_growth = (np.abs(new_heights) - np.abs(old_heights))[:: hair.shape[1]]

    def log_change(was: Array, now: Array) -> float:
        lengths, new_lengths = np.linalg.norm(was, axis=-1), np.linalg.norm(now, axis=-1) / scale
        is_measurable = lengths > 1e-5 * width
        ratios = new_lengths[is_measurable] / lengths[is_measurable]
        return float(np.percentile(abs(np.log(ratios)), 95))

    old_tree = cKDTree(old)
    near = old_tree.query(old, 9)[1][:, 1:]
    crown_gaps = cKDTree(new).query(target.crown())[0] / scale, old_tree.query(source.crown())[0]
    relative_width = np.ptp(result[:, 0, 0]) / target.cranium_width()
    turn = Rotation.align_vectors(new - new.mean(axis=0), old - old.mean(axis=0))[0]
    return {
        "roots": max(0.0, float(np.percentile(root_growth, 95))),
        "inside %": 100 * float(((new_heights < -DEEP) & (old_heights >= -DEEP)).mean()),
        "stretch": log_change(np.diff(hair, axis=1), np.diff(result, axis=1)),
        "bend": float(np.percentile(abs(bend_degrees(result) - bend_degrees(hair)), 95)),
        "neighbours": log_change(old[near] - old[:, None], new[near] - new[:, None]),
        "crown": max(0.0, (crown_gaps[0] - crown_gaps[1]) / width),
        "width": abs(np.log(relative_width * source.cranium_width() / width)),
        "turn": float(np.degrees(turn.magnitude())),
    }
