"""The wig's operators and panels."""

from __future__ import annotations

import bpy

from .. import curvenets, panels, reading, solving, steering, writing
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
        if owner is None:
            panels.form(self.layout).prop(own, "more_layers")
        steering.draw_groups(self.layout, own, target_scalp=own.target)
        self.layout.label(text="Facing")
        form = panels.form(self.layout)
        form.prop(own, "source_facing")
        form.prop(own, "target_facing")
        steering.draw_landmarks(self.layout, own)
