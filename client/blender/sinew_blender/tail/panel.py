"""The sidebar's Tail panel."""

from typing import Any

import bpy

from .. import panels
from ..subpanels import Subpanel
from .settings import ANGLES, MOTION, SPACING
from .system import SYSTEM


class SINEW_PT_tail(panels.Panel):
    bl_label = "Tail"
    bl_order = 5

    def draw(self, context: bpy.types.Context) -> None:
        owner = SYSTEM.owner(context)
        if owner is None:
            self.layout.operator("sinew.tail_add", icon="ADD")
        else:
            panels.draw_status(self.layout, SYSTEM, owner)


class _TailSubpanel(Subpanel):
    bl_parent_id = "SINEW_PT_tail"
    system = SYSTEM


class SINEW_PT_tail_pose(_TailSubpanel):
    bl_label = "Pose"
    bl_options = set()

    def draw_settings(self, layout: bpy.types.UILayout, settings: Any) -> None:
        layout.prop(settings, "length")
        if settings.spokes is None:
            self.draw_column(layout, settings, ANGLES)
        layout.prop(settings, "ground")
        layout.prop(settings, "spokes")
        if settings.spokes is None:
            row = layout.row(align=True)
            row.operator("sinew.tail_add_spokes", text="Curves", icon="ADD").kind = "CURVES"
            row.operator("sinew.tail_add_spokes", text="Bones", icon="ADD").kind = "BONES"
        elif settings.spokes.type == "ARMATURE":
            layout.prop(settings, "bone_prefix")


class SINEW_PT_tail_spacing(_TailSubpanel):
    bl_label = "Spacing"

    def draw_settings(self, layout: bpy.types.UILayout, settings: Any) -> None:
        self.draw_column(layout, settings, SPACING)
        for index, split in enumerate(settings.splits):
            row = layout.row()
            self.draw_column(row, split, ("at", "gap"))
            row.operator("sinew.tail_remove_split", text="", icon="X").index = index
        layout.operator("sinew.tail_add_split", icon="ADD")


class SINEW_PT_tail_motion(_TailSubpanel):
    bl_label = "Motion"

    def draw_settings(self, layout: bpy.types.UILayout, settings: Any) -> None:
        self.draw_column(layout, settings, MOTION)


class SINEW_PT_tail_feathers(_TailSubpanel):
    bl_label = "Feathers"

    def draw_settings(self, layout: bpy.types.UILayout, settings: Any) -> None:
        layout.prop(settings, "feather")
        self.draw_column(layout, settings, ("count", "layer_count", "seed", "variation", "bow"))
