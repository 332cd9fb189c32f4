"""Heads and bodies from the test data, and facial hair and fur that is grown on them."""

import dataclasses
import functools
import json

import numpy as np

import sinew
from test_characters import DATA

# Model-labelled, and checked in pictures: the heights of the nose's base and of the mouth, the
# depth of that base, and half the width of the mouth.
LIPS = {
    "heads/makehuman_neutral.obj": (6.79, 6.605, 1.56, 0.26),
    "heads/makehuman_male.obj": (8.32, 8.145, 1.66, 0.25),
    "heads/makehuman_baby.obj": (-3.17, -3.283, 0.75, 0.15),
    "heads/makehuman_wide.obj": (6.865, 6.71, 1.56, 0.31),
    "heads/makehuman_long.obj": (6.715, 6.49, 1.56, 0.2),
    "heads/ict_neutral_full.obj": (-1.21, -3.35, 11.6, 2.5),
    "heads/ict_neutral_skin.obj": (-1.21, -3.35, 11.6, 2.5),
    "heads/ict_variant_skin.obj": (-0.73, -2.34, 11.2, 2.1),
    "heads/lee_perry_smith.obj": (0.514, 0.471, 0.297, 0.044),
    "grooms/sintel/head.obj": (1.471, 1.454, 0.102, 0.021),
    "grooms/ponytail/head.obj": (57.6, 50.45, 30.7, 8.0),
    "characters/sintel.glb": (1.607, 1.589, 0.091, 0.021),
}
MAKEHUMAN = DATA / "bodies/makehuman"
SKIN_POINTS = 13_380


@functools.cache
def read(name):
    return sinew.read(DATA / name)


def triangles_of(mesh):
    starts, corners = np.cumsum(mesh.counts) - mesh.counts, mesh.corners
    return np.concatenate(
        [
            corners[starts[mesh.counts > k, None] + [0, k - 1, k]]
            for k in range(2, mesh.counts.max())
        ]
    )


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


@dataclasses.dataclass
class Follicles:
    """Places on a mesh, which any pose or morph of it has too."""

    triangles: np.ndarray
    weights: np.ndarray

    @staticmethod
    def scatter(mesh, accepts, count, tries=400_000):
        triangles, random = triangles_of(mesh), np.random.default_rng(0)
        a, b, c = mesh.points[triangles.T].astype(float)
        areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
        chosen = triangles[random.choice(len(areas), tries, p=areas / areas.sum())]
        every = Follicles(chosen, random.dirichlet([1, 1, 1], tries))
        kept = np.flatnonzero(accepts(every.on(mesh), every.normals(mesh)))[:count]
        return Follicles(chosen[kept], every.weights[kept])

    def on(self, mesh):
        return np.einsum("kc,kcx->kx", self.weights, mesh.points[self.triangles])

    def normals(self, mesh):
        a, b, c = mesh.points[self.triangles.T].astype(float)
        return unit(np.cross(b - a, c - a))

    def grow(self, mesh, length, fall=1.0, points=6):
        """Strands that leave the skin, and bend down."""
        along = np.linspace(0, 1, points - 1)[None, :, None]
        steps = unit(self.normals(mesh)[:, None] + fall * (0.3 + along) * [0, -1, 0])
        offsets = np.cumsum(np.pad(steps, ((0, 0), (1, 0), (0, 0))), 1) * length / (points - 1)
        return sinew.Geometry.curves(self.on(mesh)[:, None] + offsets)


def strands_of(hair):
    return hair.points.reshape(len(hair.counts), -1, 3).astype(float)


def lengths_of(hair):
    return np.linalg.norm(np.diff(strands_of(hair), axis=1), axis=2).sum(1)


def lip_level(name, points):
    """0 at the mouth, and 1 at the base of the nose."""
    base, mouth, _, _ = LIPS[name]
    return (points[:, 1] - mouth) / (base - mouth)


def moustache(name):
    """Its follicles, and its strands."""
    base, mouth, depth, half = LIPS[name]

    def on_lip(places, normals):
        is_level = abs(lip_level(name, places) - 0.68) < 0.2
        is_near = (abs(places[:, 0]) < 0.9 * half) & (places[:, 2] > depth - 0.45 * half)
        return is_level & is_near & (normals[:, 2] > 0.4)

    mesh = read(name)
    near = mesh.points[triangles_of(mesh)].mean(1) - [0, base, depth]
    lip = sinew.Geometry.mesh(
        mesh.points, triangles_of(mesh)[np.linalg.norm(near, axis=1) < 2 * half]
    )
    follicles = Follicles.scatter(lip, on_lip, 150, 20_000)
    return follicles, follicles.grow(mesh, 0.4 * (base - mouth))


def remeshed(mesh):
    """The same shape, with a point in the middle of each triangle, and all in another order."""
    triangles, random = triangles_of(mesh), np.random.default_rng(1)
    points = np.concatenate([mesh.points, mesh.points[triangles].mean(1)])
    middles = np.arange(len(mesh.points), len(points))
    faces = np.concatenate([np.c_[triangles[:, [k - 1, k]], middles] for k in range(3)])
    order = random.permutation(len(points))
    return sinew.Geometry.mesh(points[order], random.permutation(np.argsort(order)[faces]))


def makehuman(morph=None):
    base = read("bodies/makehuman/base.obj")
    points, faces = base.points.copy(), base.corners.reshape(-1, 4)
    if morph:
        rows = np.loadtxt(MAKEHUMAN / f"targets/{morph}.target")
        points[rows[:, 0].astype(int)] += rows[:, 1:]
    return sinew.Geometry.mesh(points[:SKIN_POINTS], faces[faces.max(1) < SKIN_POINTS])


def blinking(body, degrees):
    """MakeHuman's body, with the bones of its upper lids turned about its eyes."""
    skeleton = json.loads((MAKEHUMAN / "default.mhskel").read_text())
    weights = json.loads((MAKEHUMAN / "default_weights.mhw").read_text())["weights"]
    points, angle = body.points.copy(), np.radians(degrees)
    turn = np.array(
        [[1, 0, 0], [0, np.cos(angle), -np.sin(angle)], [0, np.sin(angle), np.cos(angle)]]
    )
    for bone in ("orbicularis03.L", "orbicularis03.R"):
        joint = skeleton["joints"][skeleton["bones"][bone]["head"]]
        pivot = read("bodies/makehuman/base.obj").points[joint].mean(0)
        for point, weight in weights[bone]:
            if point < SKIN_POINTS:
                offset = body.points[point] - pivot
                points[point] += weight * (turn @ offset - offset)
    return dataclasses.replace(body, points=points)


def inside_share(mesh, points):
    """By winding numbers."""
    corners = mesh.points[triangles_of(mesh)].astype(float)
    inside = 0
    for point in points:
        a, b, c = unit(corners - point).transpose(1, 0, 2)
        cosines = 1 + (a * b + b * c + c * a).sum(1)
        inside += np.arctan2((a * np.cross(b, c)).sum(1), cosines).sum() > np.pi
    return inside / len(points)
