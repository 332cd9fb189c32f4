"""Where roots land, against the correspondence that MakeHuman's heads and morphs share.

Each target's points and faces are shuffled first, so Sinew cannot use that correspondence.
"""

import json
import subprocess
from pathlib import Path

import igl
import numpy as np
from scipy.spatial.transform import Rotation

from common import Array, Mesh, write_obj
from makehuman import MakeHuman
from wig_figures import Skin, figures, read_obj, read_strands, spread

MORPHED_HEADS = ["male", "baby", "wide", "long"]
HAIRLINE_SECTORS = 24
# Model-labelled boxes on the base mesh, by the distance from its middle, the height and the depth.
FACIAL_HAIR = {
    "Moustache": ((0, 6.68, 1.42), (0.26, 6.78, 1.62)),
    "Brows": ((0.1, 7.38, 1.25), (0.55, 7.47, 1.6)),
    "Lashes": ((0.2, 7.23, 1.36), (0.43, 7.34, 1.5)),
    "Beard": ((0, 6.1, 0.8), (0.7, 6.45, 1.6)),
}
MILLIMETRES = 100  # In a unit of MakeHuman's.


def run(sinew: Path, *words: str | Path) -> None:
    done = subprocess.run([sinew, *words], capture_output=True, text=True)
    if done.returncode not in (0, 5):
        raise RuntimeError(done.stderr)


def triangles_of(faces: list[list[int]]) -> Array:
    return np.array([[face[0], a, b] for face in faces for a, b in zip(face[1:], face[2:])])


def write_shuffled(path: Path, mesh: Mesh) -> None:
    random = np.random.default_rng(0)
    order = random.permutation(len(mesh.points))
    place = np.argsort(order)
    faces = [place[mesh.faces[k]].tolist() for k in random.permutation(len(mesh.faces))]
    write_obj(path, Mesh(mesh.points[order], faces))


def write_strands(path: Path, strands: Array) -> None:
    lines = np.arange(strands.size // 3).reshape(strands.shape[:2])
    write_obj(path, Mesh(strands.reshape(-1, 3), lines=[row.tolist() for row in lines]))


def true_places(places: Array, source: Mesh, target: Array) -> Array:
    triangles = triangles_of(source.faces)
    _, nearest, feet = igl.point_mesh_squared_distance(places, source.points, triangles)
    corners = triangles[nearest]
    weights = igl.barycentric_coordinates(feet, *(source.points[k] for k in corners.T))
    return np.asarray(np.einsum("kc,kcx->kx", weights, target[corners]))


def hairline_of(roots: Array) -> list[int]:
    """The root that is lowest in each sector around the middle of them all."""
    offsets = roots - roots.mean(axis=0)
    turns = np.arctan2(offsets[:, 0], offsets[:, 2]) / (2 * np.pi)
    sectors = np.round(turns * HAIRLINE_SECTORS) % HAIRLINE_SECTORS
    members = [np.flatnonzero(sectors == sector) for sector in np.unique(sectors)]
    return [int(own[roots[own, 1].argmin()]) for own in members]


class ScalpTrial:
    """Sintel's guides, refitted to the neutral head once, and then taken from it to the others."""

    def __init__(self, sinew: Path, data: Path, folder: Path) -> None:
        self.sinew, self.folder = sinew, folder
        self.head, self.groom = data / "heads/makehuman_neutral.obj", folder / "groom.obj"
        sintel = data / "grooms/sintel"
        inputs: list[str | Path] = [
            "--source",
            sintel / "head.obj",
            "--hair",
            sintel / "guides.obj",
        ]
        run(sinew, "wig", "refit", *inputs, "--target", self.head, "-o", self.groom)
        self.hair, self.source = read_strands(self.groom), Skin.read(self.head)
        self.truths = {}
        for name in MORPHED_HEADS:
            morph = Mesh(*read_obj(data / f"heads/makehuman_{name}.obj", "f"))
            write_shuffled(folder / f"{name}.obj", morph)
            neutral = Mesh(*read_obj(self.head, "f"))
            self.truths[name] = true_places(self.hair[:, 0], neutral, morph.points)

    def wig(self, command: str, name: str, output: Path) -> None:
        inputs: list[str | Path] = ["--source", self.head, "--hair", self.groom]
        run(
            self.sinew,
            "wig",
            command,
            *inputs,
            "--target",
            self.folder / f"{name}.obj",
            "-o",
            output,
        )

    def measure(self, name: str, result: Array) -> dict[str, float]:
        target, truth = Skin.read(self.folder / f"{name}.obj"), self.truths[name]
        # A root keeps its height over the skin, which is no error.
        errors = np.linalg.norm(target.closest(result[:, 0]) - truth, axis=1) / np.ptp(truth[:, 0])
        others = figures(self.source, self.hair, target, result)
        return {
            "root error, median": float(np.median(errors)),
            "root error, 95%": float(np.percentile(errors, 95)),
            "hairline error, median": float(np.median(errors[hairline_of(self.hair[:, 0])])),
            **{key: others[key] for key in ("roots", "inside %", "stretch", "bend")},
        }

    def refit(self, name: str) -> dict[str, float]:
        self.wig("refit", name, self.folder / f"{name}_hair.obj")
        return self.measure(name, read_strands(self.folder / f"{name}_hair.obj"))

    def stages(self, name: str) -> dict[str, dict[str, float]]:
        """Before there is a shell, each point of the hair rides the nearest place on the scalp."""
        setup = self.folder / f"{name}_setup"
        self.wig("init", name, setup)
        job = json.loads((setup / "job.json").read_text())
        nodes = {node["name"]: node for node in job["rig"]["nodes"]}
        rest_scalp = {"node": "proposal", "output": "scalp"}

        def solve(node: dict[str, str], tag: str) -> Array:
            job["rig"] |= {"nodes": [*nodes.values()], "outputs": [{"name": "it", "from": node}]}
            job["checks"] = []
            (setup / "trial.json").write_text(json.dumps(job))
            run(self.sinew, "run", setup / "trial.json", "-o", setup / f"{tag}.obj")
            return read_obj(setup / f"{tag}.obj", "l")[0]

        def on_scalp(node: str) -> Array:
            follow = {"geometry": {"node": "hair"}, "rest_surface": rest_scalp}
            nodes["on"] = {
                "name": "on",
                "follow_surface": follow | {"posed_surface": {"node": node}},
            }
            return solve({"node": "on"}, f"on_{node}")

        before, after = (
            read_obj(setup / f"{own}_curvenet.obj", "l")[0] for own in ("source", "target")
        )
        turn = Rotation.align_vectors(after - after.mean(axis=0), before - before.mean(axis=0))[0]

        def aligned(points: Array) -> Array:
            moved = spread(after) / spread(before) * turn.apply(points - before.mean(axis=0))
            return np.asarray(moved + after.mean(axis=0))

        results = {
            "Alignment": aligned(self.hair.reshape(-1, 3)),
            "+ curvenet and Profile Mover": on_scalp("profile"),
            "+ conform": on_scalp("scalp"),
            "+ shell": solve({"node": "hair_follow"}, "shell"),
            "+ seat": solve({"node": "hair_result"}, "seat"),
        }
        conform = nodes["scalp"]["conform_scalp"]
        del conform["fitted_scalp"], conform["rest_curvenet"]
        results["All, with only the knots of the fit"] = solve({"node": "hair_result"}, "knots")
        scalp = aligned(solve(rest_scalp, "rest"))
        write_obj(setup / "aligned.obj", Mesh(scalp, read_obj(setup / "rest.obj", "f")[1]))
        nodes["profile"] = {
            "name": "profile",
            "file": {"path": "aligned.obj", "space_of": "target"},
        }
        results["All, with no Profile Mover either"] = solve({"node": "hair_result"}, "rigid")
        return {k: self.measure(name, own.reshape(self.hair.shape)) for k, own in results.items()}


def facial_errors(sinew: Path, data: Path, folder: Path) -> dict[str, dict[str, float]]:
    """For each morph of the whole body, the 95th percentile in millimetres."""
    human = MakeHuman(data)
    body = human.body(human.points)
    triangles = triangles_of(body.faces)
    random = np.random.default_rng(0)
    areas = igl.doublearea(body.points, triangles).ravel() * (body.points[triangles[:, 0], 1] > 6)
    chosen = triangles[random.choice(len(areas), 200_000, p=areas / areas.sum())]
    places = np.einsum("kc,kcx->kx", random.dirichlet([1, 1, 1], len(chosen)), body.points[chosen])
    normals = igl.per_vertex_normals(body.points, triangles)[chosen].mean(axis=1)
    tree = igl.AABB()
    tree.init(body.points, triangles)
    groups = {}
    for name, (low, high) in FACIAL_HAIR.items():
        own = np.flatnonzero(
            ((abs(places) > low) & (abs(places) < high) & (places[:, 2:] > 0)).all(1)
        )
        # Not inside the mouth or the eye.
        starts = places[own] + 0.01 * normals[own]
        is_seen = tree.intersect_ray_first(body.points, triangles, starts, normals[own])[0] < 0
        groups[name] = own[is_seen][:200]
    every = np.concatenate([*groups.values()])
    heights = np.linspace(0, 0.05, 3)[:, None]
    write_strands(folder / "face.obj", places[every, None] + heights * normals[every, None])
    write_obj(folder / "body.obj", body)
    rows = {}
    for morph in human.morphs:
        morphed = human.body(human.morphed({morph: 1}))
        write_shuffled(folder / f"{morph}.obj", morphed)
        inputs: list[str | Path] = ["--source", folder / "body.obj", "--hair", folder / "face.obj"]
        output = folder / f"{morph}_face.obj"
        run(sinew, "wig", "refit", *inputs, "--target", folder / f"{morph}.obj", "-o", output)
        truth = true_places(places[every], body, morphed.points)
        errors = MILLIMETRES * np.linalg.norm(read_strands(output)[:, 0] - truth, axis=1)
        rows[f"`{morph}`"] = {
            name: float(np.percentile(errors[np.isin(every, own)], 95))
            for name, own in groups.items()
        }
    return rows
