"""Where a skinned mesh stands, whatever pose its nodes were saved in."""

import itertools

import numpy as np
from gltf_support import Gltf, GltfCase, mapped, matrix_of, quaternion, tube

BODY = tube().points
Z_UP = {"rotation": quaternion([1, 0, 0], -90)}
CENTIMETRES = {"rotation": quaternion([1, 0, 0], 90), "scale": [0.01] * 3}
MOVED = {"translation": [3, 0.5, -2], "rotation": quaternion([0, 1, 0], 70), "scale": [2] * 3}
# The pelvis's turn about X, and its shift.
POSES = {"bind": None, "crouch": (44, [0, -0.3, 0.2]), "fallen": (85, [1, -0.8, 4])}


def trs(matrix):
    """Of a turn about X and a uniform scale."""
    degrees = np.degrees(np.arctan2(matrix[2, 1], matrix[1, 1]))
    return {
        "translation": matrix[:3, 3].tolist(),
        "rotation": quaternion([1, 0, 0], degrees),
        "scale": [matrix[0, 0]] * 3,
    }


def figure(pose, top, armature, mesh_space):
    """BODY under `top`, with three joints under `armature`, and points stored in `mesh_space`."""
    file = Gltf()
    to_body = matrix_of(mesh_space)
    binds = [matrix_of({"translation": [0, y, 0]}) for y in (1, 1.5, 2)]
    degrees, shift = pose or (0, [0, 0, 0])
    pelvis = binds[0] @ matrix_of(
        {"translation": shift, "rotation": quaternion([1, 0, 0], degrees)}
    )
    bone = {"translation": [0, 0.5, 0], "rotation": quaternion([1, 0, 0], -degrees / 4)}
    attributes = {
        "POSITION": file.add(mapped(np.linalg.inv(to_body), BODY)),
        "JOINTS_0": file.add(np.outer(BODY[:, 1] > 1.5, [1, 0, 0, 0]), "u1"),
        "WEIGHTS_0": file.add([[1, 0, 0, 0]] * len(BODY)),
    }
    inverses = file.add((np.linalg.inv(binds) @ to_body).swapaxes(1, 2))
    file.json |= {
        "scenes": [{"nodes": [0]}],
        "nodes": [
            top | {"children": [1]},
            armature | {"children": [2, 3]},
            {"mesh": 0, "skin": 0},
            trs(np.linalg.inv(matrix_of(armature)) @ pelvis) | {"children": [4]},
            bone | {"children": [5]},
            bone,
        ],
        "skins": [{"joints": [3, 4, 5], "inverseBindMatrices": inverses}],
        "meshes": [
            {
                "primitives": [
                    {"attributes": attributes, "indices": file.add(tube().faces.ravel(), "u2")}
                ]
            }
        ],
    }
    return file


class BindPose(GltfCase):
    def read(self, *words):
        return self.points(figure(*words).save(self.folder / "a.glb"))

    def test_it_is_upright_under_the_nodes_above_the_skeleton(self):
        exporters = {
            "plain": ({}, {}),
            "points in the armature's centimetres": (CENTIMETRES, CENTIMETRES),
            "points in the scene's metres": (CENTIMETRES, {}),
        }
        for pose, exporter, top in itertools.product(POSES, exporters, ({}, MOVED)):
            with self.subTest(pose=pose, exporter=exporter, top=top):
                points = self.read(POSES[pose], top, *exporters[exporter])
                self.assert_near(points, mapped(matrix_of(top), BODY), 1e-4)

    def test_z_up_points_are_turned_by_the_armature_or_the_root(self):
        for pose, armature in itertools.product(("bind", "crouch"), (Z_UP, {})):
            with self.subTest(pose=pose, armature=armature):
                self.assert_near(self.read(POSES[pose], {}, armature, Z_UP), BODY, 1e-4)

    def test_quantised_points_stand_upright_at_the_root(self):
        packed = {"translation": [-1, 0, -1], "scale": [1e-3] * 3}
        points = self.read(POSES["crouch"], {}, {}, packed)
        self.assert_near(points, BODY + POSES["crouch"][1], 1e-4)

    def test_a_mannequin_saved_in_a_crouch_stands_on_the_ground(self):
        path = self.data("characters/mannequiny.glb")
        file = Gltf(path)
        modelled = file.array(file["meshes"][0]["primitives"][0]["attributes"]["POSITION"])
        self.assert_near(self.points(path)[: len(modelled)], modelled)
