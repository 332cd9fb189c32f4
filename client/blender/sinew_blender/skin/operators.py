# mypy: disable-error-code="valid-type"
"""Setting up, editing, painting and baking."""

from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from .. import lists, solving, writing
from ..problems import Problem
from ..setups import changed
from . import baking, first_setup, muscles
from .character import Skinned, armature_of
from .settings import FORCES
from .system import SYSTEM


def _settings(context: bpy.types.Context) -> Any:
    return SYSTEM.settings(SYSTEM.require_owner(context))


def _selected_bones(context: bpy.types.Context) -> list[str]:
    """From the root outwards."""
    bones = sorted(context.selected_pose_bones or (), key=lambda own: len(own.parent_recursive))
    return [bone.name for bone in bones]


class SINEW_OT_skin_set_up(solving.Operator):
    """Find the limbs of the selected character, and give them bones, muscles and a sliding skin"""

    bl_idname = "sinew.skin_set_up"
    bl_label = "Set Up from Armature"

    def steps(self, context: bpy.types.Context) -> solving.Steps:
        yield from first_setup.set_up(first_setup.mesh_to_set_up(context))


class SINEW_OT_skin_add_muscle(solving.Operator):
    """Add a muscle between two bones"""

    bl_idname = "sinew.skin_add_muscle"
    bl_label = "Add Muscle"

    origin: StringProperty(name="From", options={"SKIP_SAVE"})
    insertion: StringProperty(name="To", options={"SKIP_SAVE"})
    is_opposite: BoolProperty(
        name="Outside of the Bend",
        description="An extensor, and not a flexor",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if len(selected := _selected_bones(context)) == 2:
            self.origin, self.insertion = selected
        return set(context.window_manager.invoke_props_dialog(self))

    def cancel(self, context: bpy.types.Context) -> None:
        """The dialog was closed before anything began."""

    def draw(self, context: bpy.types.Context) -> None:
        owner = SYSTEM.owner(context)
        source = owner and SYSTEM.settings(owner).source
        if source and (armature := armature_of(source)):
            self.layout.prop_search(self, "origin", armature.data, "bones")
            self.layout.prop_search(self, "insertion", armature.data, "bones")
            self.layout.prop(self, "is_opposite")

    def steps(self, context: bpy.types.Context) -> None:
        settings, ends = _settings(context), [self.origin, self.insertion]
        if not any(ends) and len(selected := _selected_bones(context)) == 2:
            ends = selected
        skinned = Skinned(settings.source)
        context.view_layer.update()
        fields = muscles.between(skinned, ends[0], ends[1], self.is_opposite)
        muscles.add(settings, fields, skinned.obj.matrix_world)
        settings.active_muscle, settings.view = len(settings.muscles) - 1, "BENEATH"


class SINEW_OT_skin_remove_muscle(solving.Operator):
    """Remove the active muscle, and its keys"""

    bl_idname = "sinew.skin_remove_muscle"
    bl_label = "Remove Muscle"

    def steps(self, context: bpy.types.Context) -> None:
        settings = _settings(context)
        lists.remove(settings, "muscles", settings.active_muscle)
        settings.active_muscle = max(0, settings.active_muscle - 1)


class SINEW_OT_skin_attach_at_cursor(solving.Operator):
    """Move this attachment of the active muscle to the 3D cursor, in the present pose"""

    bl_idname = "sinew.skin_attach_at_cursor"
    bl_label = "Attach at Cursor"

    index: IntProperty(min=0)

    def steps(self, context: bpy.types.Context) -> None:
        settings = _settings(context)
        skinned = Skinned(settings.source)
        try:
            own = settings.muscles[settings.active_muscle].path[self.index]
            bones = [
                skinned.armature.pose.bones[n] for n in (own.bone, own.second_bone or own.bone)
            ]
        except LookupError:
            raise Problem("There is no such attachment on a bone. Choose its bone first.") from None
        context.view_layer.update()
        first, second = (bone.matrix @ bone.bone.matrix_local.inverted() for bone in bones)
        place, motion = skinned.armature.matrix_world, first + (second - first) * own.second_share
        posed = place @ motion @ place.inverted_safe() @ skinned.obj.matrix_world
        own.position = posed.inverted_safe() @ context.scene.cursor.location


class SINEW_OT_skin_paint(solving.Operator):
    """Paint this force with a vertex group, whose weights multiply its number"""

    bl_idname = "sinew.skin_paint"
    bl_label = "Paint"

    force: EnumProperty(name="Force", items=[(own, own, "") for own in FORCES])

    def steps(self, context: bpy.types.Context) -> None:
        settings = _settings(context)
        source = Skinned(settings.source).obj
        if source.name not in context.view_layer.objects or source.hide_viewport:
            raise Problem(f"{source.name} is disabled or excluded. Enable it to paint it.")
        group = source.vertex_groups.get(getattr(settings.groups, self.force))
        if group is None:
            # Nothing changes until it is painted: a force that is off starts from no weight.
            value = getattr(settings, self.force)
            weights = np.full(len(source.data.vertices), float(value != 0))
            group = first_setup.paint(settings, self.force, weights)
            setattr(settings, self.force, value or 1)
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        settings.view = "ORIGINAL"
        writing.select_only(source)
        source.vertex_groups.active_index = group.index
        bpy.ops.object.mode_set(mode="WEIGHT_PAINT")


class SINEW_OT_skin_finish_painting(solving.Operator):
    """Leave Weight Paint, and show the skin"""

    bl_idname = "sinew.skin_finish_painting"
    bl_label = "Finish Painting"

    def steps(self, context: bpy.types.Context) -> None:
        settings = _settings(context)
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        settings.view = "SKIN"
        writing.select_only(settings.id_data)


class SINEW_OT_skin_bake(solving.Operator):
    """Run the dynamic solver over the scene's frames, and keep the result in this file"""

    bl_idname = "sinew.skin_bake"
    bl_label = "Bake Dynamics"

    def steps(self, context: bpy.types.Context) -> solving.Steps:
        yield from baking.bake(SYSTEM.require_owner(context))


class SINEW_OT_skin_free_bake(solving.Operator):
    """Delete the bake, and go back to the static solver"""

    bl_idname = "sinew.skin_free_bake"
    bl_label = "Free Bake"

    def steps(self, context: bpy.types.Context) -> None:
        owner = SYSTEM.require_owner(context)
        baking.free(owner)
        changed(SYSTEM.settings(owner))
