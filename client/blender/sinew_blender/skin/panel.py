"""The sidebar's Muscle and Skin panel."""

from collections.abc import Iterable
from typing import Any

import bpy

from .. import panels
from ..subpanels import Subpanel
from . import settings as names
from .character import armature_of
from .system import SYSTEM, is_baked


class SINEW_PT_skin(panels.Panel):
    bl_label = "Muscle and Skin"
    bl_order = 4

    def draw(self, context: bpy.types.Context) -> None:
        layout, owner = self.layout, SYSTEM.owner(context)
        if owner is None:
            panels.draw_text(layout, "Select a skinned mesh, or its armature.")
            layout.operator("sinew.skin_set_up", icon="ARMATURE_DATA")
            return
        settings = SYSTEM.settings(owner)
        if context.mode == "PAINT_WEIGHT":
            layout.operator("sinew.skin_finish_painting", icon="CHECKMARK")
        else:
            layout.row().prop(settings, "view", expand=True)
        panels.draw_status(layout, SYSTEM, owner)
        row = layout.row(align=True)
        row.operator("sinew.skin_bake", icon="PHYSICS")
        if is_baked(owner):
            row.operator("sinew.skin_free_bake", text="", icon="TRASH")
            text = f"Frames {settings.baked_frames} are baked. Bake again to see edits in the skin."
            panels.draw_text(layout, text)


class _SkinSubpanel(Subpanel):
    bl_parent_id = "SINEW_PT_skin"
    system = SYSTEM

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_decorate = False
        super().draw(context)


def _active_muscles(settings: Any) -> list[Any]:
    return list(settings.muscles[settings.active_muscle : settings.active_muscle + 1])


class SINEW_PT_skin_muscles(_SkinSubpanel):
    bl_label = "Muscles"
    bl_options = set()

    def draw_settings(self, layout: bpy.types.UILayout, settings: Any) -> None:
        row = layout.row()
        row.template_list(
            "UI_UL_list", "sinew_muscles", settings, "muscles", settings, "active_muscle", rows=3
        )
        buttons = row.column(align=True)
        buttons.operator("sinew.skin_add_muscle", text="", icon="ADD")
        buttons.operator("sinew.skin_remove_muscle", text="", icon="REMOVE")
        for muscle in _active_muscles(settings):
            self.draw_column(layout, muscle, (*names.MUSCLE_LENGTHS, "activation"))


class SINEW_PT_skin_muscle_details(_SkinSubpanel):
    bl_label = "Shape and Motion"
    bl_parent_id = "SINEW_PT_skin_muscles"

    def draw_settings(self, layout: bpy.types.UILayout, settings: Any) -> None:
        for muscle in _active_muscles(settings):
            for group in (names.MUSCLE_SHAPE, names.MUSCLE_TENSION, names.MUSCLE_JIGGLE):
                self.draw_column(layout, muscle, group)


class SINEW_PT_skin_attachments(_SkinSubpanel):
    bl_label = "Attachments"
    bl_parent_id = "SINEW_PT_skin_muscles"

    def draw_settings(self, layout: bpy.types.UILayout, settings: Any) -> None:
        armature = settings.source and armature_of(settings.source)
        if not armature:
            return
        for muscle in _active_muscles(settings):
            for index, own in enumerate(muscle.path):
                column = layout.box().column(align=True)
                column.prop_search(own, "bone", armature.data, "bones")
                column.prop_search(own, "second_bone", armature.data, "bones")
                if own.second_bone:
                    column.prop(own, "second_share")
                column.prop(own, "position")
                column.operator("sinew.skin_attach_at_cursor", icon="CURSOR").index = index
            layout.prop(muscle, "up")


def _draw_forces(layout: bpy.types.UILayout, settings: Any, forces: Iterable[str]) -> None:
    for force in forces:
        column = layout.column(align=True)
        row = column.row(align=True)
        row.prop(settings, force)
        row.operator("sinew.skin_paint", text="", icon="BRUSH_DATA").force = force
        if settings.source and getattr(settings.groups, force):
            column.prop_search(settings.groups, force, settings.source, "vertex_groups", text=" ")


class SINEW_PT_skin_forces(_SkinSubpanel):
    bl_label = "Skin"

    def draw_settings(self, layout: bpy.types.UILayout, settings: Any) -> None:
        _draw_forces(layout, settings, names.STATIC_FORCES)
        self.draw_column(layout, settings, ("reach", "spread"))
        layout.prop(settings, "bones")


class SINEW_PT_skin_dynamics(_SkinSubpanel):
    bl_label = "Dynamics"

    def draw_settings(self, layout: bpy.types.UILayout, settings: Any) -> None:
        _draw_forces(layout, settings, names.DYNAMIC_FORCES)
