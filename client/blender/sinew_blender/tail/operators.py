# mypy: disable-error-code="valid-type"
"""Making a tail, and its spokes and splits."""

from math import radians

import bpy
from bpy.props import EnumProperty, IntProperty

from .. import lists, solving, writing
from ..problems import Problem
from ..results import new_result
from ..setups import changed
from . import spokes
from .system import SYSTEM


def _require_object_mode(context: bpy.types.Context) -> None:
    if context.mode != "OBJECT":
        raise Problem("This adds an object. Switch to Object Mode first.")


def _coloured_material() -> bpy.types.Material:
    material = bpy.data.materials.new("Feathers")
    material.use_nodes = True
    tree = material.node_tree
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    colour = tree.nodes.new("ShaderNodeAttribute")
    colour.attribute_name, colour.location = "color", (-250, 300)
    tree.links.new(colour.outputs["Color"], shader.inputs["Base Color"])
    return material


class SINEW_OT_tail_add(solving.Operator):
    """Add a tail of feathers at the 3D cursor"""

    bl_idname = "sinew.tail_add"
    bl_label = "Add Tail"

    def steps(self, context: bpy.types.Context) -> solving.Steps:
        _require_object_mode(context)
        with new_result("Tail") as owner:
            owner.location = context.scene.cursor.location
            SYSTEM.create(owner).lift = radians(60)
            yield from solving.solve_setup(SYSTEM, owner)
        owner.data.materials.append(_coloured_material())
        writing.select_only(owner)


class SINEW_OT_tail_add_spokes(solving.Operator):
    """Add straight spokes where the sliders have the fan, and pose the tail with them instead"""

    bl_idname = "sinew.tail_add_spokes"
    bl_label = "Add Spokes"

    kind: EnumProperty(
        name="Kind",
        items=[("CURVES", "Curves", "A spline for each"), ("BONES", "Bones", "A chain for each")],
    )
    count: IntProperty(name="Count", default=5, min=2, max=64)

    def steps(self, context: bpy.types.Context) -> None:
        owner = SYSTEM.require_owner(context)
        _require_object_mode(context)
        settings = SYSTEM.settings(owner)
        turns, is_curve = spokes.fan_of(settings, self.count), self.kind == "CURVES"
        kind = "CURVE" if is_curve else "ARMATURE"
        with new_result(f"{owner.name} Spokes", kind, parent=owner) as obj:
            obj.show_in_front = True
            if is_curve:
                spokes.draw_curves(obj, turns, settings.length)
            else:
                spokes.draw_bones(obj, turns, settings.length, settings.bone_prefix)
        settings.spokes = obj
        writing.select_only(obj)


class SINEW_OT_tail_add_split(solving.Operator):
    """Part the feathers at a place across the tail"""

    bl_idname = "sinew.tail_add_split"
    bl_label = "Add Split"

    def steps(self, context: bpy.types.Context) -> None:
        changed(SYSTEM.settings(SYSTEM.require_owner(context)).splits.add())


class SINEW_OT_tail_remove_split(solving.Operator):
    """Remove this split, and its keys"""

    bl_idname = "sinew.tail_remove_split"
    bl_label = "Remove Split"

    index: IntProperty()

    def steps(self, context: bpy.types.Context) -> None:
        lists.remove(SYSTEM.settings(SYSTEM.require_owner(context)), "splits", self.index)
