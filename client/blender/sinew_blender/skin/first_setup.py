"""Sets up muscles, bones and maps from an armature."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from .. import reading, sampling, solving, writing
from ..problems import Problem
from ..service import sinew
from . import muscles
from .character import Skinned, armature_of, weight_table
from .system import SYSTEM, sample_scene


def mesh_to_set_up(context: bpy.types.Context) -> bpy.types.Object:
    """The active mesh, or the one with the most vertices that the active armature deforms."""
    active = context.view_layer.objects.active
    if active is not None and active.type == "MESH":
        return active
    meshes = [o for o in context.scene.objects if o.type == "MESH" and armature_of(o) == active]
    if active is None or not meshes:
        raise Problem(
            "Nothing skinned is selected. Select a mesh, or the armature that deforms it."
        )
    return max(meshes, key=lambda own: len(own.data.vertices))


def paint(settings: Any, force: str, weights: reading.Array) -> bpy.types.VertexGroup:
    """Gives the force a new vertex group, on the skinned mesh."""
    group = settings.source.vertex_groups.new(name=f"{force} (Sinew)")
    order = np.argsort(weights)
    values, starts = np.unique(weights[order], return_index=True)
    for value, vertices in zip(values.tolist(), np.split(order, starts[1:])):
        if value > 0:
            group.add(vertices.tolist(), value, "REPLACE")
    setattr(settings.groups, force, group.name)
    return group


def _copy_to_receive(source: bpy.types.Object) -> bpy.types.Object:
    """It keeps the materials and the later modifiers, and nothing that moves it."""
    copy = source.copy()
    copy.data = source.data.copy()
    copy.name = copy.data.name = f"{source.name} Skin"
    copy.shape_key_clear()
    copy.animation_data_clear()
    copy.constraints.clear()
    for modifier in [own for own in copy.modifiers if own.type == "ARMATURE"]:
        copy.modifiers.remove(modifier)
    copy.parent, copy.parent_type = source, "OBJECT"
    copy.matrix_parent_inverse = copy.matrix_basis = Matrix()
    homes = [own for own in source.users_collection if own.library is None]
    (homes[0] if homes else bpy.context.collection).objects.link(copy)
    return copy


def _write_bones(
    obj: bpy.types.Object, bones: sinew.Geometry, skinned: Skinned, rest: Matrix
) -> None:
    joints = bones.attributes.pop("object")
    bones.points = reading.transformed(bones.points, obj.matrix_world @ rest.inverted())
    writing.mesh(obj, bones)
    joint_of_corner = np.repeat(joints.values, bones.counts)
    for index in np.unique(joints.values):
        name = joints.labels[index]
        group = obj.vertex_groups.get(name) or obj.vertex_groups.new(name=name)
        group.add(bones.corners[joint_of_corner == index].tolist(), 1, "REPLACE")
    obj.modifiers.new("Armature", "ARMATURE").object = skinned.armature


def _add_beneath(
    source: bpy.types.Object, name: str, colour: tuple[float, ...], on_failure: ExitStack
) -> bpy.types.Object:
    whole_name, material = f"{source.name} {name}", bpy.data.materials.new(name)
    obj = writing.new_object(whole_name, bpy.data.meshes.new(whole_name), source)
    on_failure.callback(bpy.data.batch_remove, [obj, obj.data, material])
    obj.parent, obj.hide_render, material.diffuse_color = source, True, colour
    obj.data.materials.append(material)
    bpy.context.view_layer.update()
    return obj


def set_up(source: bpy.types.Object) -> solving.Steps:
    if SYSTEM.has_setup(source) or any(
        SYSTEM.settings(own).source == source for own in SYSTEM.owners(bpy.context.scene)
    ):
        raise Problem(f"{source.name} is set up already. Delete its result to start again.")
    if source.library or source.data.library:
        raise Problem(f"{source.name} is linked, so it cannot be painted. Make it local.")
    skinned = Skinned(source)
    poses = yield from sample_scene(skinned)
    rest = poses[sampling.scene_frames()[0]]
    rig = sinew.rigs.skin_proposal(skinned.character(poses, rest, weight_table(source)))
    [found] = yield solving.Solve(rig, rig.outputs)
    with ExitStack() as on_failure:
        owner = _copy_to_receive(source)
        on_failure.callback(bpy.data.batch_remove, [owner, owner.data])
        settings = SYSTEM.create(owner)
        settings.source = source
        for fields in sinew.rigs.proposed_muscles(found):
            muscles.add(settings, fields, rest.mesh)
        settings.muscle_mesh = _add_beneath(source, "Muscles", (0.6, 0.06, 0.05, 1), on_failure)
        if len(found["bones"].counts):
            settings.bones = _add_beneath(source, "Bones", (0.85, 0.8, 0.65, 1), on_failure)
            _write_bones(settings.bones, found["bones"], skinned, rest.mesh)
        on_failure.callback(
            setattr, source.vertex_groups, "active_index", source.vertex_groups.active_index
        )
        for force, painted in found["maps"].attributes.items():
            most = float(painted.values.max()) or 1.0
            setattr(settings, force, most)
            on_failure.callback(
                source.vertex_groups.remove, paint(settings, force, painted.values / most)
            )
        yield from solving.solve_setup(SYSTEM, owner)
        on_failure.pop_all()
    settings.view, source.hide_render = "SKIN", True
    if bpy.context.mode == "OBJECT":
        writing.select_only(owner)
