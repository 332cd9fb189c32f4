"""MakeHuman's base mesh, its morphs, and its own binding of hair cards, from the test data."""

from pathlib import Path

import numpy as np

from common import Array, Mesh
from wig_figures import read_obj

SKIN_VERTICES = 13_380


class MakeHuman:
    def __init__(self, data: Path) -> None:
        self.folder = data / "bodies/makehuman"
        self.points, faces = read_obj(self.folder / "base.obj", "f")
        self.skin_faces = [face for face in faces if max(face) < SKIN_VERTICES]
        self.morphs = {p.stem: self.read_morph(p) for p in sorted(self.folder.glob("targets/*"))}

    def read_morph(self, path: Path) -> Array:
        rows = np.loadtxt(path)
        offsets = np.zeros_like(self.points)
        offsets[rows[:, 0].astype(int)] = rows[:, 1:]
        return offsets

    def morphed(self, weights: dict[str, float]) -> Array:
        return np.asarray(self.points + sum(w * self.morphs[name] for name, w in weights.items()))

    def body(self, points: Array) -> Mesh:
        return Mesh(points[:SKIN_VERTICES], self.skin_faces)

    def crowd(self, count: int) -> list[Mesh]:
        """Seeded mixtures of three morphs each."""
        random = np.random.default_rng(0)
        names = [random.choice(list(self.morphs), 3, replace=False) for _ in range(count)]
        return [self.body(self.morphed(dict(zip(n, random.uniform(0.2, 1, 3))))) for n in names]


def own_refit(binding: Path, body: Array) -> Array:
    """Places card vertices on a morphed base mesh, as a .mhclo file says."""
    scales, placed = np.ones(3), []
    for words in (line.split() for line in binding.read_text().splitlines()):
        if words and words[0] in ("x_scale", "y_scale", "z_scale"):
            axis = "xyz".index(words[0][0])
            scales[axis] = abs(body[int(words[1]), axis] - body[int(words[2]), axis])
            scales[axis] /= float(words[3])
        elif len(words) == 9 and words[0].isdigit():
            row = np.array(words, dtype=float)
            placed.append(row[3:6] @ body[row[:3].astype(int)] + scales * row[6:])
        elif len(words) == 1 and words[0].isdigit():
            placed.append(body[int(words[0])])
    return np.array(placed)
