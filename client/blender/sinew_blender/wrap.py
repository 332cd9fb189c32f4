# mypy: disable-error-code="valid-type"
"""Lays a copy of one mesh on another."""

from __future__ import annotations

from collections.abc import Iterable

import bpy
from bpy.props import BoolProperty, EnumProperty, PointerProperty, StringProperty

from . import panels, reading, setups, solving, steering, writing
from .problems import Problem
from .service import sinew
from .setups import changed
from .sliders import slider

_MODES = [
    ("RELAX", "Relax", "Take on the target's shape, and keep the edge layout", 0),
    ("AFFINE", "Affine", "Only move, turn, scale and shear", 1),
]


class WrapSetup(setups.Setup):
    source: PointerProperty(
        type=bpy.types.Object, name="Source", poll=steering.is_mesh, update=changed
    )
    target: PointerProperty(
        type=bpy.types.Object, name="Target", poll=steering.is_mesh, update=changed
    )
    use_evaluated_target: BoolProperty(
        name="Modifiers",
        description="Wrap onto the target as its modifiers and shape keys leave it",
        default=True,
        options=set(),
        update=changed,
    )
    mode: EnumProperty(name="Mode", items=_MODES, options=set(), update=changed)
    stiffness: slider("Wrap.stiffness", "Stiffness")
    use_snap: BoolProperty(
        name="Snap",
        description="End by putting each matched vertex exactly on the target",
        options=set(),
        update=changed,
    )
    source_landmarks: steering.landmarks_property("Source")
    target_landmarks: steering.landmarks_property("Target")
    source_curves: PointerProperty(
        type=bpy.types.Object,
        name="Source",
        description="Splines on the source that guide the wrap, such as lips and eyelids",
        poll=steering.is_curve,
        update=changed,
    )
    target_curves: PointerProperty(
        type=bpy.types.Object,
        name="Target",
        description="Where on the target each spline goes, in the same order",
        poll=steering.is_curve,
        update=changed,
    )
    source_mask: StringProperty(
        name="Source",
        description="Faces that only follow their neighbours, such as the inside of a mouth",
        update=changed,
    )
    target_mask: StringProperty(
        name="Target", description="Faces that nothing is drawn to", update=changed
    )


class Wrap(setups.System):
    name = "wrap"
    settings_class = WrapSetup
    follows_time = False

    def rig(self, owner: bpy.types.Object) -> sinew.Rig:
        own = self.settings(owner)
        source = reading.require(own.source, "source", "MESH")
        target = reading.require(own.target, "target", "MESH")
        return sinew.rigs.wrap(
            reading.mesh(source),
            reading.mesh(target, own.use_evaluated_target),
            mode=own.mode.lower(),
            stiffness=own.stiffness if own.mode == "RELAX" else 0,
            snap=own.use_snap and own.mode == "RELAX",
            source_mask=steering.region(source, own.source_mask),
            target_mask=steering.region(target, own.target_mask, own.use_evaluated_target),
            source_curves=own.source_curves and reading.curves(own.source_curves),
            target_curves=own.target_curves and reading.curves(own.target_curves),
            **steering.landmarks(own),
        )

    def apply(self, owner: bpy.types.Object, frame: sinew.Frame) -> None:
        writing.positions(owner, frame["mesh"].points)

    def watched(self, owner: bpy.types.Object) -> Iterable[bpy.types.ID | None]:
        own = self.settings(owner)
        guides = [own.source_curves, own.target_curves]
        return [own.source, own.target, *guides, *steering.landmark_objects(own)]


SYSTEM = Wrap()


def _selection(context: bpy.types.Context) -> tuple[bpy.types.Object, bpy.types.Object] | None:
    target = context.view_layer.objects.active
    others = [own for own in context.view_layer.objects.selected if own != target]
    is_pair = target and len(others) == 1 and target.type == others[0].type == "MESH"
    return (others[0], target) if is_pair else None


_HINT = "Select the mesh to wrap, and then Shift-select the mesh to wrap it onto."


class SINEW_OT_wrap(solving.Operator):
    """Lay a copy of the selected mesh on the active mesh"""

    bl_idname = "sinew.wrap"
    bl_label = "Wrap"

    mode: EnumProperty(name="Mode", items=_MODES, options={"SKIP_SAVE"})

    def steps(self, context: bpy.types.Context) -> solving.Steps:
        if (selection := _selection(context)) is None:
            raise Problem(f"A wrap needs two meshes. {_HINT}")
        source, target = selection
        writing.enter_object_mode()
        with writing.tentative():
            owner = writing.plain_copy_of(source, f"{source.name} on {target.name}")
            owner.location = target.matrix_world.translation
            own = SYSTEM.create(owner)
            own.source, own.target, own.mode = source, target, self.mode
            yield from solving.solve_setup(SYSTEM, owner)
        writing.select_only(owner)


class SINEW_PT_wrap(panels.Panel):
    bl_label = "Wrap"
    bl_order = 1

    def draw(self, context: bpy.types.Context) -> None:
        layout, owner, selection = self.layout, SYSTEM.owner(context), _selection(context)
        if owner is None or selection is not None:
            text = f"{selection[0].name} onto {selection[1].name}" if selection else _HINT
            panels.draw_text(layout, text)
            row = layout.row(align=True)
            row.enabled = selection is not None
            row.operator("sinew.wrap", icon="MOD_SHRINKWRAP")
            row.operator("sinew.wrap", text="Align Only").mode = "AFFINE"
            return
        own, form = SYSTEM.settings(owner), panels.form(layout)
        for name in ("source", "target", "use_evaluated_target", "mode"):
            form.prop(own, name)
        for name in ("stiffness", "use_snap") if own.mode == "RELAX" else ():
            form.prop(own, name)
        steering.draw_landmarks(layout, own)
        layout.label(text="Guiding Curves")
        form = panels.form(layout)
        form.prop(own, "source_curves")
        form.prop(own, "target_curves")
        layout.label(text="Masks")
        steering.draw_groups(layout, own, source_mask=own.source, target_mask=own.target)
        panels.draw_status(layout, SYSTEM, owner)


CLASSES = (WrapSetup, SINEW_OT_wrap, SINEW_PT_wrap)
