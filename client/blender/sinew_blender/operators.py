# mypy: disable-error-code="valid-type"
"""Operators that suit any setup."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty

from . import curvenets, solving, writing
from .problems import Problem
from .setups import System, systems


def _setup_of(name: str, context: bpy.types.Context) -> tuple[System, bpy.types.Object]:
    if name and name not in systems:
        raise Problem(f"There is no system {name!r}. Choose from: {', '.join(systems)}.")
    if name:
        return systems[name], systems[name].require_owner(context)
    active = context.view_layer.objects.active
    found = [own for own in systems.values() if own.owner(context) is not None]
    if found:
        system = next((own for own in found if own.has_setup(active)), found[0])
        return system, system.require_owner(context)
    raise Problem("The active object has no Sinew setup. Select a result of Sinew's.")


def _system_property() -> object:
    return StringProperty(
        description="Such as wig. If empty, that of the active object",
        options={"HIDDEN", "SKIP_SAVE"},
    )


class SINEW_OT_update(solving.Operator):
    """Solve this setup again, at the current frame"""

    bl_idname = "sinew.update"
    bl_label = "Update"

    system: _system_property()

    def steps(self, context: bpy.types.Context) -> solving.Steps:
        yield from solving.solve_setup(*_setup_of(self.system, context))


class SINEW_OT_export_job(solving.Operator):
    """Write this setup to a folder, as a job for `sinew run` or a farm"""

    bl_idname = "sinew.export_job"
    bl_label = "Export Job"
    bl_options = set()

    system: _system_property()
    directory: StringProperty(name="Folder", subtype="DIR_PATH")
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        """The file browser was closed before anything began."""

    def steps(self, context: bpy.types.Context) -> None:
        if not self.directory:
            raise Problem("The job has no folder. Choose one.")
        system, owner = _setup_of(self.system, context)
        job = system.job(owner)
        job.up = "z"
        path = job.save(Path(bpy.path.abspath(self.directory)))
        self.report({"INFO"}, f"Wrote {path}. Solve it with sinew run.")


class SINEW_OT_edit_curvenet(solving.Operator):
    """Go into Edit Mode on this curvenet. The result follows as its knots move"""

    bl_idname = "sinew.edit_curvenet"
    bl_label = "Edit Curvenet"

    name: StringProperty(description="The curve object", options={"HIDDEN"})

    def steps(self, context: bpy.types.Context) -> None:
        net = context.view_layer.objects.get(self.name)
        if net is None:
            raise Problem(f"{self.name} is not in this view layer. Press Update, or include it.")
        was_edited = net.mode == "EDIT"
        writing.enter_object_mode()
        if was_edited:
            return
        net.hide_viewport = False
        net.hide_set(False)
        if not net.visible_get():
            raise Problem(f"The collection of {net.name} is hidden. Show it.")
        writing.select_only(net)
        curvenets.hide_siblings(net)
        bpy.ops.object.mode_set(mode="EDIT")


CLASSES = (SINEW_OT_edit_curvenet, SINEW_OT_update, SINEW_OT_export_job)
