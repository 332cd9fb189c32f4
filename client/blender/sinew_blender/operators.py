# mypy: disable-error-code="valid-type"
"""Operators that suit any setup."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty

from . import solving
from .problems import Problem
from .setups import System, systems


def _setup_of(name: str, context: bpy.types.Context) -> tuple[System, bpy.types.Object]:
    if name and name not in systems:
        raise Problem(f"There is no system {name!r}. Choose from: {', '.join(systems)}.")
    if name:
        return systems[name], systems[name].require_owner(context)
    active = context.view_layer.objects.active
    for system in systems.values():
        if active is not None and system.has_setup(active):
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
        path = system.job(owner).save(Path(bpy.path.abspath(self.directory)))
        self.report({"INFO"}, f"Wrote {path}. Solve it with sinew run.")


CLASSES = (SINEW_OT_update, SINEW_OT_export_job)
