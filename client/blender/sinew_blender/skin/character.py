"""An armature, its animation, and a mesh's shape keys and weights, as a character."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from .. import placements, reading, sampling
from ..problems import Problem
from ..reading import Array
from ..service import sinew


@dataclass
class Pose:
    """All that moves, at one time. `bones` are in the armature's space."""

    mesh: Matrix
    armature: Matrix
    bones: list[Matrix]
    shape_keys: list[float]
    activations: list[float]


def armature_of(obj: bpy.types.Object) -> bpy.types.Object | None:
    return next((m.object for m in obj.modifiers if m.type == "ARMATURE" and m.object), None)


def deforming_bones(armature: bpy.types.Object) -> list[Any]:
    """Parents come before their children."""
    bones = (bone for bone in armature.data.bones if bone.use_deform)
    return sorted(bones, key=lambda bone: len(bone.parent_recursive))


def weight_table(obj: bpy.types.Object) -> Array:
    """A row for each vertex, and a column for each vertex group."""
    table = np.zeros((len(obj.data.vertices), len(obj.vertex_groups)), np.float32)
    rows = [(v.index, own.group, own.weight) for v in obj.data.vertices for own in v.groups]
    vertices, groups, weights = np.array(rows).reshape(-1, 3).T
    is_known = groups < table.shape[1]
    table[vertices[is_known].astype(int), groups[is_known].astype(int)] = weights[is_known]
    return table


class Skinned:
    """A mesh and the armature that deforms it.

    The first joint carries the mesh's object, and any vertex with no weight. One follows for each
    deforming bone. The first is a parent only at need, lest it be taken for part of a limb.
    """

    def __init__(self, obj: bpy.types.Object | None) -> None:
        self.obj = obj = reading.require(obj, "skinned mesh", "MESH")
        armature = armature_of(obj)
        if armature is None:
            raise Problem(
                f"{obj.name} has no Armature modifier. Parent it to an armature, with weights."
            )
        self.armature = armature
        for own in (obj, armature):
            if own.mode == "EDIT":
                raise Problem(f"{own.name} is in Edit Mode. Leave it.")
        for modifier in obj.modifiers:
            if modifier.type == "ARMATURE":
                if modifier.use_bone_envelopes or not modifier.use_vertex_groups:
                    raise Problem(
                        f"{obj.name} is not bound to its armature by vertex groups alone. Parent it"
                        " With Envelope Weights, and turn Bone Envelopes off."
                    )
                break
            if modifier.show_viewport:
                raise Problem(
                    f"{obj.name} has the modifier {modifier.name} before its armature."
                    " Apply it, or move it after."
                )
        self.keys = obj.data.shape_keys
        if self.keys is not None and not self.keys.use_relative:
            raise Problem(f"{obj.name} has absolute shape keys. Make them relative.")
        self.bones = deforming_bones(armature)

    def read(self, evaluated: sampling.Evaluated, activations: Sequence[float] = ()) -> Pose:
        armature = evaluated(self.armature)
        blocks = evaluated(self.keys).key_blocks[1:] if self.keys else []
        return Pose(
            evaluated(self.obj).matrix_world.copy(),
            armature.matrix_world.copy(),
            [armature.pose.bones[bone.name].matrix.copy() for bone in self.bones],
            [0.0 if own.mute else own.value for own in blocks],
            list(activations),
        )

    def character(self, poses: Mapping[float, Pose], rest: Pose, table: Array) -> sinew.Character:
        """At rest it is where the objects are in `rest`. `table` is from `weight_table`."""
        if rest.mesh.determinant() == 0 or rest.armature.determinant() == 0:
            raise Problem(f"{self.obj.name} has a scale of zero at the first frame. Start later.")
        times = sorted(poses)
        seconds = [(time - 1) / sampling.frames_per_second() for time in times]
        ordered = [poses[time] for time in times]
        character = sinew.Character([], self._rest_mesh(rest.mesh), name=self.obj.name)
        character.influences, character.weights = self._influences(table)
        self._add_joints(character, seconds, ordered, rest)
        self._add_morphs(character, seconds, ordered, rest, table)
        return character

    def _rest_mesh(self, matrix: Matrix) -> sinew.Geometry:
        mesh = reading.mesh(self.obj, matrix=matrix)
        if self.keys is not None:
            basis = reading.numbers(self.keys.reference_key.data, "co", 3)
            mesh.points = reading.transformed(basis, matrix)
        return mesh

    def _influences(self, table: Array) -> tuple[Array, Array]:
        groups = self.obj.vertex_groups
        used = [(k, groups.find(bone.name)) for k, bone in enumerate(self.bones, 1)]
        joints, columns = np.array([pair for pair in used if pair[1] >= 0], int).reshape(-1, 2).T
        shares = table[:, columns]
        if not shares.any():
            raise Problem(
                f"{self.obj.name} has no weights for the deforming bones of {self.armature.name}."
                " Paint them, or parent it with automatic weights."
            )
        shares = np.column_stack([~shares.any(axis=1), shares]).astype(np.float32)
        width = max(2, np.count_nonzero(shares, axis=1).max())
        heaviest = np.argsort(-shares, axis=1, kind="stable")[:, :width]
        weights = np.take_along_axis(shares, heaviest, 1)
        return np.append(0, joints)[heaviest], weights / weights.sum(axis=1, keepdims=True)

    def _add_joints(
        self, character: sinew.Character, seconds: list[float], poses: list[Pose], rest: Pose
    ) -> None:
        binds = [rest.armature, *(rest.armature @ bone.matrix_local for bone in self.bones)]
        # The modifier works in the armature's space, where the mesh may have moved since the rest.
        carried = [pose.mesh @ rest.mesh.inverted() for pose in poses]
        drifts = [pose.armature.inverted_safe() @ own for pose, own in zip(poses, carried)]
        places = [[own @ binds[0] for own in carried]]
        for index, bone in enumerate(self.bones):
            unbind, bind = bone.matrix_local.inverted(), binds[index + 1]
            places.append(
                [
                    pose.armature @ pose.bones[index] @ unbind @ drift @ bind
                    for pose, drift in zip(poses, drifts)
                ]
            )
        numbers = {bone.name: index for index, bone in enumerate(self.bones, 1)}
        root = f"{self.armature.name} (object)"
        _add_joint(character, root, binds[0], places, [None], seconds)
        for bone in self.bones:
            above = [numbers[own.name] for own in bone.parent_recursive if own.name in numbers]
            bind = binds[numbers[bone.name]]
            _add_joint(character, bone.name, bind, places, [*above, None, 0], seconds)

    def _add_morphs(
        self,
        character: sinew.Character,
        seconds: list[float],
        poses: list[Pose],
        rest: Pose,
        table: Array,
    ) -> None:
        for index, block in enumerate(self.keys.key_blocks[1:] if self.keys else []):
            values = [pose.shape_keys[index] for pose in poses]
            if not any(values):
                continue
            own, base = (reading.numbers(b.data, "co", 3) for b in (block, block.relative_key))
            offsets = (own - base) @ np.array(rest.mesh.to_3x3()).T
            if (group := self.obj.vertex_groups.find(block.vertex_group)) >= 0:
                offsets *= table[:, [group]]
            points = np.flatnonzero(offsets.any(axis=1))
            _add_channel(character, "morph", len(character.morphs), seconds, values)
            character.morphs.append(sinew.Morph(block.name, points, offsets[points], values[0]))


def _add_channel(
    character: sinew.Character, target: Any, index: int, seconds: list[float], values: list[Any]
) -> None:
    if keys := sampling.changes(seconds, values):
        times, numbers = np.array(list(keys)), np.array(list(keys.values()))
        character.channels.append(sinew.Channel(target, index, times, numbers))


def _add_joint(
    character: sinew.Character,
    name: str,
    bind: Matrix,
    places: list[list[Matrix]],
    parents: list[int | None],
    seconds: list[float],
) -> None:
    """Its parent is the first in which it has no shear, as it would under a stretched bone."""
    index = len(character.joints)
    for parent in parents:
        within = places[index]
        if parent is not None:
            if any(above.determinant() == 0 for above in places[parent]):
                continue
            within = [above.inverted() @ own for above, own in zip(places[parent], within)]
        if not any(map(placements.is_sheared, within)):
            break
    else:
        raise Problem(
            f"{character.name}: the bone {name} is sheared by an uneven scale above it. Apply the"
            " armature's scale, or set the bone's Inherit Scale to Aligned."
        )
    moves, turns, scales = zip(*(own.decompose() for own in within))
    channels = {
        "translation": [tuple(own) for own in moves],
        "rotation": [(own.x, own.y, own.z, own.w) for own in turns],
        "scale": [tuple(own) for own in scales],
    }
    still = {target: values[0] for target, values in channels.items()}
    character.joints.append(sinew.Joint(name, parent, np.array(bind), **still))
    for target, values in channels.items():
        _add_channel(character, target, index, seconds, values)
