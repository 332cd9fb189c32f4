"""A tail's spokes, as the splines of a curve or as chains of bones."""

import re
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from .. import reading, writing
from ..problems import Problem

Lines = list[list[list[float]]]
_BONES_PER_SPOKE = 3
# The share of the length at which the sliders start the quills, out from the hub.
_HUB = 0.1


def _in_natural_order(name: str) -> list[Any]:
    return [int(word) if k % 2 else word for k, word in enumerate(re.split(r"(\d+)", name))]


def _chains(armature: bpy.types.Object, prefix: str) -> list[list[Any]]:
    """Each runs back from a tip, up to a bone that is shared. They go by their roots' names."""

    def children(bone: Any) -> list[Any]:
        return [own for own in bone.children if own.name.startswith(prefix)]

    chains = []
    for tip in armature.pose.bones:
        if tip.name.startswith(prefix) and not children(tip):
            chain = [tip]
            while (up := chain[0].parent) and up.name.startswith(prefix) and len(children(up)) == 1:
                chain.insert(0, up)
            chains.append(chain)
    if len(chains) < 2:
        raise Problem(
            f"{armature.name} has {len(chains)} chains of bones whose names start with {prefix!r},"
            " and a tail needs two or more. Rename the bones, or change the Bones field."
        )
    return sorted(chains, key=lambda chain: _in_natural_order(chain[0].name))


def _spline_lines(curve: bpy.types.Object, name: str) -> list[reading.Array]:
    mesh = curve.to_mesh()
    try:
        if mesh is None or len(mesh.polygons) or not len(mesh.edges):
            raise Problem(
                f"{name} cannot be the spokes. Give it open splines, with no bevel or extrusion."
            )
        points = reading.numbers(mesh.vertices, "co", 3)
        edges = np.sort(reading.numbers(mesh.edges, "vertices", 2, np.int32))
    finally:
        curve.to_mesh_clear()
    return np.split(points, np.setdiff1d(np.arange(1, len(points)), edges[:, 1]))


def read(obj: bpy.types.Object, name: str, bone_prefix: str) -> Lines:
    """The points of each spoke of an evaluated object, in world space."""
    if obj.type == "CURVE":
        lines = _spline_lines(obj, name)
    else:
        lines = [
            np.array([chain[0].head, *(bone.tail for bone in chain)])
            for chain in _chains(obj, bone_prefix)
        ]
    return [reading.transformed(line, obj.matrix_world).tolist() for line in lines]


def fan_of(settings: Any, count: int) -> list[Matrix]:
    """The turn of each straight spoke that the sliders give, from the character's left."""
    turn = Matrix.Rotation
    root = turn(settings.swing, 3, "Z") @ turn(settings.lift, 3, "X") @ turn(settings.roll, 3, "Y")
    return [
        root @ turn(settings.fan * (k / (count - 1) - 0.5), 3, "Z") @ turn(settings.cup, 3, "X")
        for k in range(count)
    ]


def draw_curves(obj: bpy.types.Object, turns: Sequence[Matrix], length: float) -> None:
    obj.data.dimensions = "3D"
    for turn in turns:
        knots = obj.data.splines.new("BEZIER").bezier_points
        knots.add(2)
        for index, knot in enumerate(knots):
            knot.handle_left_type = knot.handle_right_type = "AUTO"
            knot.co = turn @ Vector((0, length * (_HUB + index / 2), 0))


def draw_bones(obj: bpy.types.Object, turns: Sequence[Matrix], length: float, prefix: str) -> None:
    obj.data.display_type = "STICK"
    writing.select_only(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    for number, turn in enumerate(turns, 1):
        way, parent = turn @ Vector((0, length, 0)), None
        for index in range(_BONES_PER_SPOKE):
            bone = obj.data.edit_bones.new(f"{prefix}_{number}_{index + 1}")
            bone.head, bone.tail = (way * (_HUB + k / _BONES_PER_SPOKE) for k in (index, index + 1))
            bone.align_roll(turn.col[2])
            bone.parent, bone.use_connect = parent, parent is not None
            parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
