# mypy: disable-error-code="valid-type"
"""Deforms a copy of a mesh by a posed copy of a curvenet that was drawn on it."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from typing import Any

import bpy
from bpy.props import PointerProperty

from . import curvenets, panels, reading, setups, solving, steering, writing
from .problems import Problem
from .service import sinew
from .setups import changed

_BAKED = "Sinew frame"


class ProfileMoverSetup(setups.Setup):
    surface: PointerProperty(
        type=bpy.types.Object, name="Rest Mesh", poll=steering.is_mesh, update=changed
    )
    rest_curvenet: PointerProperty(
        type=bpy.types.Object, name="Rest Net", poll=steering.is_curve, update=changed
    )
    posed_curvenet: PointerProperty(
        type=bpy.types.Object,
        name="Posed Net",
        description="Edit it, or animate it with hooks, shape keys or an armature",
        poll=steering.is_curve,
        update=changed,
    )


def _pose(settings: Any) -> sinew.Geometry:
    net = reading.require(settings.posed_curvenet, "posed curvenet", "CURVE")
    return reading.curves(net, evaluated=net.mode != "EDIT")


def _poses(settings: Any) -> Generator[solving.Progress, None, dict[float, sinew.Geometry]]:
    """One for each frame of the scene."""
    writing.enter_object_mode()
    scene = bpy.context.scene
    frames, now = range(scene.frame_start, scene.frame_end + 1), scene.frame_current
    poses = {}
    try:
        for index, frame in enumerate(frames):
            scene.frame_set(frame)
            poses[float(frame)] = _pose(settings)
            yield solving.Progress(index / len(frames), "reading the curvenet")
    finally:
        scene.frame_set(now)
    return poses


def _rig(settings: Any, poses: sinew.Geometry | dict[float, sinew.Geometry]) -> sinew.Rig:
    surface = reading.require(settings.surface, "rest mesh", "MESH")
    rest = reading.require(settings.rest_curvenet, "rest curvenet", "CURVE")
    rig = sinew.Rig(f"{min(poses):.0f}-{max(poses):.0f}" if isinstance(poses, dict) else "")
    moved = rig.add(
        "profile",
        "profile_mover",
        surface=rig.upload("surface", reading.mesh(surface)),
        rest_curvenet=rig.upload("rest_curvenet", reading.curves(rest)),
        posed_curvenet=rig.upload("posed_curvenet", poses, outside="hold"),
    )
    rig.add_output("surface", moved)
    return rig


def _clear_bake(owner: bpy.types.Object) -> None:
    keys = owner.data.shape_keys
    if keys is None:
        return
    if not all(key.name.startswith(_BAKED) for key in keys.key_blocks):
        raise Problem(f"{owner.name} has shape keys, which would hide its result. Remove them.")
    owner.shape_key_clear()


class ProfileMover(setups.System):
    name = "profile_mover"
    settings_class = ProfileMoverSetup
    follows_time = False

    def prepare(self, owner: bpy.types.Object) -> None:
        net = self.settings(owner).posed_curvenet
        if net is not None and curvenets.has_knots(net):
            curvenets.join(net)

    def rig(self, owner: bpy.types.Object) -> sinew.Rig:
        return _rig(self.settings(owner), _pose(self.settings(owner)))

    def job(self, owner: bpy.types.Object) -> sinew.Rig:
        return _rig(self.settings(owner), solving.finish(_poses(self.settings(owner))))

    def apply(self, owner: bpy.types.Object, frame: sinew.Frame) -> None:
        _clear_bake(owner)
        writing.positions(owner, frame["surface"].points)

    def watched(self, owner: bpy.types.Object) -> Iterable[bpy.types.ID | None]:
        own = self.settings(owner)
        return own.surface, own.rest_curvenet, own.posed_curvenet


SYSTEM = ProfileMover()
_HINT = "Select a mesh, and a curve object that is drawn on it."


def _selection(context: bpy.types.Context) -> list[bpy.types.Object] | None:
    selected = sorted(context.view_layer.objects.selected, key=lambda own: str(own.type))
    return selected if [own.type for own in selected] == ["CURVE", "MESH"] else None


class SINEW_OT_profile_mover_bind(solving.Operator):
    """Copy the selected mesh and curvenet. The new mesh follows the new curvenet"""

    bl_idname = "sinew.profile_mover_bind"
    bl_label = "Bind"

    def steps(self, context: bpy.types.Context) -> solving.Steps:
        if (selection := _selection(context)) is None:
            raise Problem(f"The Profile Mover needs a mesh and a curvenet. {_HINT}")
        rest, surface = selection
        if not rest.data.splines:
            raise Problem(f"{rest.name} has no splines. Draw some on {surface.name}.")
        writing.enter_object_mode()
        with writing.tentative():
            owner = writing.plain_copy_of(surface, f"{surface.name} posed")
            posed = writing.copy_of(rest, f"{rest.name} posed")
            curvenets.find_knots(posed)
            curvenets.show_as_control(posed)
            own = SYSTEM.create(owner)
            own.surface, own.rest_curvenet, own.posed_curvenet = surface, rest, posed
            yield from solving.solve_setup(SYSTEM, owner)
        writing.select_only(posed)
        for original in selection:
            original.hide_set(True)
        surface.hide_render = True


class SINEW_OT_profile_mover_bake(solving.Operator):
    """Store each frame of the scene as a shape key, for playback and rendering"""

    bl_idname = "sinew.profile_mover_bake"
    bl_label = "Bake"

    def steps(self, context: bpy.types.Context) -> solving.Steps:
        owner = SYSTEM.require_owner(context)
        own = SYSTEM.settings(owner)
        SYSTEM.prepare(owner)
        rig = _rig(own, (yield from _poses(own)))
        frames = yield solving.Solve(rig, frames=rig.frames)
        SYSTEM.apply(owner, frames[0])
        own.is_live = False
        owner.shape_key_add(name=f"{_BAKED} basis")
        # An action of its own: from Blender 4.4, keying would share the object's.
        action = bpy.data.actions.new(f"{owner.name} bake")
        owner.data.shape_keys.animation_data_create().action = action
        for frame in frames:
            key = owner.shape_key_add(name=f"{_BAKED} {frame.time:.0f}", from_mix=False)
            key.data.foreach_set("co", writing.local_points(owner, frame["surface"].points).ravel())
            for step in (-1, 0, 1):
                if frames[0].time <= frame.time + step <= frames[-1].time:
                    key.value = 1 - abs(step)
                    key.keyframe_insert("value", frame=frame.time + step)
        for curve in action.fcurves:
            for point in curve.keyframe_points:
                point.interpolation = "LINEAR"
        bpy.context.scene.frame_set(bpy.context.scene.frame_current)


class SINEW_PT_profile_mover(panels.Panel):
    bl_label = "Profile Mover"
    bl_order = 2

    def draw(self, context: bpy.types.Context) -> None:
        layout, owner, selection = self.layout, SYSTEM.owner(context), _selection(context)
        if owner is None:
            text = f"{selection[1].name} by {selection[0].name}" if selection else _HINT
            panels.draw_text(layout, text)
            row = layout.row()
            row.enabled = selection is not None
            row.operator("sinew.profile_mover_bind", icon="MOD_CURVE")
            return
        own, form = SYSTEM.settings(owner), panels.form(layout)
        for name in ("surface", "rest_curvenet", "posed_curvenet"):
            form.prop(own, name)
        panels.draw_edit_button(layout, own.posed_curvenet, "Pose")
        layout.operator("sinew.profile_mover_bake", icon="SHAPEKEY_DATA")
        panels.draw_status(layout, SYSTEM, owner)


CLASSES = (
    ProfileMoverSetup,
    SINEW_OT_profile_mover_bind,
    SINEW_OT_profile_mover_bake,
    SINEW_PT_profile_mover,
)
