"""The sidebar's Implicit panel."""

from typing import Any

import bpy

from .. import panels
from .system import SYSTEM


def _draw_glsl(layout: bpy.types.UILayout, settings: Any) -> None:
    layout.template_ID(settings, "text", open="text.open")
    layout.prop(settings, "size")
    layout.prop(settings, "centre")
    for own in settings.uniforms:
        column = layout.column(align=True)
        if own.kind == "FLOAT":
            column.prop(own, "number", text=own.name, translate=False)
            continue
        column.prop(own, "object", text=own.name, translate=False)
        if own.object is not None:
            column.prop(own, "radius")
        elif own.kind == "VEC3":
            column.prop(own, "vector")
    layout.operator("sinew.implicit_read_uniforms")


class SINEW_PT_implicit(panels.Panel):
    bl_label = "Implicit"
    bl_order = 3

    def draw(self, context: bpy.types.Context) -> None:
        layout, owner = self.layout, SYSTEM.owner(context)
        if owner is None:
            panels.draw_text(layout, "Select a metaball, or start from an example in GLSL.")
            layout.operator("sinew.implicit_from_metaballs", icon="OUTLINER_OB_META")
            layout.operator("sinew.implicit_from_glsl", icon="TEXT")
            return
        settings = SYSTEM.settings(owner)
        panels.draw_status(layout, SYSTEM, owner)
        layout = layout.column()
        layout.use_property_split, layout.use_property_decorate = True, False
        if settings.source == "GLSL":
            _draw_glsl(layout, settings)
        else:
            layout.prop(settings, "metaball")
        layout.separator()
        layout.prop(settings, "voxel_size")
        layout.prop(settings, "use_parts")
        layout.separator()
        if settings.circuits is None:
            layout.operator("sinew.implicit_add_circuits", icon="CURVE_DATA")
            return
        layout.prop(settings, "circuits")
        for name in ("part", "count", "carve", "speed", "width"):
            layout.prop(settings, f"circuit_{name}")
