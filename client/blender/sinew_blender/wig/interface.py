"""The wig's operators and panels."""

from __future__ import annotations

from typing import Any

import bpy

from .. import curvenets, live, panels, reading, solving, steering, writing
from ..problems import Problem
from . import hair, nets
from .settings import HAIR_TYPES, Heads
from .system import SYSTEM, curvenets_of


class SINEW_OT_wig_refit(solving.Operator):
    """Make a copy of the hair that fits the new head"""

    bl_idname = "sinew.wig_refit"
    bl_label = "Refit"

    def steps(self, context: bpy.types.Context) -> solving.Steps:
        picks = context.scene.sinew_wig
        first = reading.require(picks.hair, "hair", *HAIR_TYPES)
        source = reading.require(picks.source, "source head", "MESH")
        target = reading.require(picks.target, "target head", "MESH")
        if first in (source, target):
            raise Problem(f"{first.name} is picked as both hair and head. Pick the groom as Hair.")
        more = picks.more_layers.all_objects if picks.more_layers else ()
        layers = [first, *(o for o in more if o.type in HAIR_TYPES)]
        layers = [own for own in dict.fromkeys(layers) if own not in (source, target)]
        writing.enter_object_mode()
        with writing.tentative():
            results = [hair.new_result(own, source, target) for own in layers]
            settings = SYSTEM.create(results[0])
            for name in Heads.__annotations__:
                setattr(settings, name, getattr(picks, name))
            settings.source_upright = source.matrix_world.to_quaternion()
            settings.target_upright = target.matrix_world.to_quaternion()
            for original, result in zip(layers, results):
                layer = settings.layers.add()
                layer.hair, layer.result = original, None if original == first else result
            yield from solving.solve_setup(SYSTEM, results[0])
        if settings.curvenet is not None:
            curvenets.hide_siblings(settings.curvenet)
        if not target.data.uv_layers:
            self.report(
                {"WARNING"},
                f"{target.name} has no UV map, so the hair cannot follow its deformation."
                " Unwrap it, and press Update.",
            )
        writing.select_only(results[0])


class SINEW_OT_wig_reset(solving.Operator):
    """Put the knots of this wig's curvenets back where Sinew placed them"""

    bl_idname = "sinew.wig_reset"
    bl_label = "Reset Curvenets"

    def steps(self, context: bpy.types.Context) -> solving.Steps:
        owner = SYSTEM.require_owner(context)
        writing.enter_object_mode()
        writing.select_only(owner)
        for net in curvenets_of(SYSTEM.settings(owner)):
            nets.reset(net)
        yield from solving.solve_setup(SYSTEM, owner)


class SINEW_OT_wig_add_render_hair(solving.Operator):
    """Grow hair between the refitted guides of each layer, as a new object"""

    bl_idname = "sinew.wig_add_render_hair"
    bl_label = "Add Render Hair"

    def steps(self, context: bpy.types.Context) -> solving.Steps:
        owner = SYSTEM.require_owner(context)
        own = SYSTEM.settings(owner)
        guides = [layer for layer in own.layers if _has_guides(layer)]
        if own.method != "CURVENET" or not guides:
            raise Problem("Render hair needs the curvenet method, and a layer of curves.")
        writing.enter_object_mode()
        with writing.tentative():
            for layer in guides:
                if not (layer.render_hair and layer.render_hair.users_collection):
                    name = f"{(layer.result or owner).name} render"
                    data = bpy.data.hair_curves.new(name)
                    layer.render_hair = writing.new_object(name, data, owner)
            yield from solving.solve_setup(SYSTEM, owner)


def _has_guides(layer: Any) -> bool:
    return layer.hair is not None and layer.hair.type != "MESH"


def _shown_owner(context: bpy.types.Context) -> bpy.types.Object | None:
    """A head or a groom may get more wigs, so they show the picks."""
    owner, active = SYSTEM.owner(context), context.view_layer.objects.active
    is_shown = owner and (owner == active or active in curvenets_of(SYSTEM.settings(owner)))
    return owner if is_shown else None


class SINEW_PT_wig(panels.Panel):
    bl_label = "Wig"
    bl_order = 0
    bl_options = set()

    def draw(self, context: bpy.types.Context) -> None:
        layout, owner = self.layout, _shown_owner(context)
        if owner is None:
            form = panels.form(layout)
            for name in ("hair", "source", "target"):
                form.prop(context.scene.sinew_wig, name)
            row = layout.row()
            row.scale_y = 1.4
            row.operator("sinew.wig_refit", icon="OUTLINER_OB_CURVES")
            return
        own = SYSTEM.settings(owner)
        layout.label(text=owner.name, icon="OUTLINER_OB_CURVES")
        style = layout.column(align=True)
        if any(_has_guides(layer) for layer in own.layers):
            style.prop(own, "length")
        style.prop(own, "use_tuck")
        if own.method != "CURVENET":
            panels.draw_status(layout, SYSTEM, owner)
            return
        buttons = layout.column(align=True)
        panels.draw_edit_button(buttons, own.curvenet, "Edit Hairline")
        for layer in own.layers:
            name = (
                f"Shape {layer.hair.name}" if len(own.layers) > 1 and layer.hair else "Edit Shape"
            )
            panels.draw_edit_button(buttons, layer.shaping_curvenet, name)
        buttons.operator("sinew.wig_reset", icon="LOOP_BACK")
        sliders = layout.column(align=True)
        sliders.prop(own, "clearance")
        sliders.prop(own, "keep_length")
        panels.draw_status(layout, SYSTEM, owner)


class SINEW_PT_wig_options(panels.Panel):
    bl_label = "Options"
    bl_parent_id = "SINEW_PT_wig"

    def draw(self, context: bpy.types.Context) -> None:
        owner = _shown_owner(context)
        own = SYSTEM.settings(owner) if owner else context.scene.sinew_wig
        form = panels.form(self.layout)
        form.prop(own, "method")
        if owner is None:
            form.prop(own, "more_layers")
        elif own.method == "CURVENET":
            form.prop(own, "source_curvenet")
            form.prop(own, "use_animation")
        steering.draw_groups(self.layout, own, target_scalp=own.target)
        self.layout.label(text="Facing")
        form = panels.form(self.layout)
        for side in ("source", "target"):
            row = form.row(align=True)
            row.prop(own, f"{side}_facing")
            row.prop(own, f"{side}_keeps_facing", toggle=True)
        steering.draw_landmarks(self.layout, own)


class SINEW_PT_wig_layers(panels.Panel):
    bl_label = "Layers"
    bl_parent_id = "SINEW_PT_wig"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        owner = _shown_owner(context)
        return owner is not None and SYSTEM.settings(owner).method == "CURVENET"

    def draw(self, context: bpy.types.Context) -> None:
        for layer in SYSTEM.settings(_shown_owner(context)).layers:
            self.layout.label(text=layer.hair.name if layer.hair else "")
            form = panels.form(self.layout)
            form.prop(layer, "shell")
            form.prop(layer, "source_shaping_curvenet")
            if _has_guides(layer):
                form.prop(layer, "density")
                form.prop(layer, "render_count")
        self.layout.operator("sinew.wig_add_render_hair", icon="OUTLINER_OB_CURVES")


class SINEW_PT_wig_quality(panels.Panel):
    bl_label = "Quality"
    bl_parent_id = "SINEW_PT_wig"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return _shown_owner(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        panels.draw_figures(self.layout, live.status(SYSTEM, _shown_owner(context)).figures)
