# mypy: disable-error-code="valid-type"
"""Making an implicit body, and adding to it."""

from typing import Any

import bpy
from bpy.props import StringProperty

from .. import lists, reading, solving, writing
from ..problems import Problem
from ..results import new_result
from . import glsl, metaballs
from .system import SYSTEM

_VOXELS_PER_RADIUS = 32


def _read_uniforms(settings: Any) -> None:
    declared = glsl.declared_uniforms(glsl.code_of(settings))
    for index, own in reversed(list(enumerate(settings.uniforms))):
        if own.name not in declared or declared[own.name][0] != own.kind:
            lists.remove(settings, "uniforms", index)
    for name, (kind, value) in declared.items():
        if name not in settings.uniforms:
            own = settings.uniforms.add()
            own.name, own.kind, own.number, own.vector = name, kind, value[0], value


class SINEW_OT_implicit_from_metaballs(solving.Operator):
    """Mesh the active metaball's family, with velocities and an attribute for each part"""

    bl_idname = "sinew.implicit_from_metaballs"
    bl_label = "From Metaballs"

    def steps(self, context: bpy.types.Context) -> solving.Steps:
        active = context.view_layer.objects.active
        if active is None or active.type != "META":
            raise Problem("The active object is not a metaball. Select one, or add one first.")
        context.view_layer.update()
        members = metaballs.family(active)
        radii = [e.radius * reading.scale_of(own) for own in members for e in own.data.elements]
        if not any(radii):
            raise Problem(f"{active.name} has no element of any size. Add one in Edit Mode.")
        with new_result(f"{members[0].name} Body", beside=active) as owner:
            settings = SYSTEM.create(owner)
            settings.metaball, settings.voxel_size = members[0], max(radii) / _VOXELS_PER_RADIUS
            yield from solving.solve_setup(SYSTEM, owner)
        for material in members[0].data.materials:
            owner.data.materials.append(material)
        # Its own surface would hide the result. The rings that select its elements stay.
        members[0].display_type, members[0].hide_render = "BOUNDS", True


class SINEW_OT_implicit_from_glsl(solving.Operator):
    """Mesh a distance function that is written in a text block"""

    bl_idname = "sinew.implicit_from_glsl"
    bl_label = "From GLSL"

    text: StringProperty(
        name="Text", description="If empty, a new one with an example", options={"SKIP_SAVE"}
    )

    def steps(self, context: bpy.types.Context) -> solving.Steps:
        if self.text and self.text not in bpy.data.texts:
            raise Problem(f"There is no text {self.text!r}. Open it in the Text Editor.")
        text = bpy.data.texts[self.text] if self.text else bpy.data.texts.new("body.glsl")
        try:
            if not self.text:
                text.from_string(glsl.EXAMPLE)
            with new_result("GLSL Body") as owner:
                settings = SYSTEM.create(owner)
                settings.source, settings.text = "GLSL", text
                _read_uniforms(settings)
                yield from solving.solve_setup(SYSTEM, owner)
        except BaseException:
            if not self.text:
                bpy.data.texts.remove(text)
            raise
        writing.select_only(owner)


class SINEW_OT_implicit_read_uniforms(solving.Operator):
    """List the text's float, vec3 and mat4 uniforms, to set or key them here"""

    bl_idname = "sinew.implicit_read_uniforms"
    bl_label = "Read Uniforms"

    def steps(self, context: bpy.types.Context) -> None:
        _read_uniforms(SYSTEM.settings(SYSTEM.require_owner(context)))


class SINEW_OT_implicit_add_circuits(solving.Operator):
    """Add curves that travel inside the body"""

    bl_idname = "sinew.implicit_add_circuits"
    bl_label = "Add Circuits"

    def steps(self, context: bpy.types.Context) -> solving.Steps:
        owner = SYSTEM.require_owner(context)
        settings = SYSTEM.settings(owner)
        if settings.circuits is not None:
            raise Problem(f"{owner.name} has circuits already. Clear its Circuits field first.")
        with new_result(f"{owner.name} Circuits", "CURVE", parent=owner) as curves:
            # Each point's radius is then a length.
            curves.data.bevel_depth, curves.data.bevel_resolution = 1, 0
            curves.show_in_front = True
            settings.circuits = curves
            yield from solving.solve_setup(SYSTEM, owner)
