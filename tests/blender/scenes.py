"""Animating, reading and exporting a scene, for the tests of the systems that move."""

import addon
import bpy
import numpy as np
from objects import world_points

from sinew_blender import live
from sinew_blender.service import sinew


def key_linearly(owner, name, keys):
    for frame, value in keys.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)
    for curve in owner.id_data.animation_data.action.fcurves:
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)


def go_to(frame):
    bpy.context.scene.frame_set(frame)
    live.wait()


def points(obj):
    """As Blender shows them, in world space."""
    return world_points(obj, evaluated=True)


def attribute(obj, name):
    own = obj.data.attributes[name]
    return np.array([v.vector if own.data_type == "FLOAT_VECTOR" else v.value for v in own.data])


def names():
    kinds = ("objects", "meshes", "curves", "metaballs", "materials", "scenes", "texts")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def undo(action):
    """Blender pushes the steps itself only for operators that a user runs."""
    bpy.ops.ed.undo_push()
    action()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()


class _Files:
    def __init__(self, folder):
        self.folder = folder

    def __getitem__(self, key):
        return sinew.read(self.folder / "{}.{}.ply".format(*key))


def exported(folder, system, *outputs):
    """What `sinew run` makes of the exported job, by output and frame."""
    bpy.ops.sinew.export_job(system=system, directory=str(folder / "job"))
    wanted = [word for output in outputs for word in ("--output", output)]
    addon.sinew_command("run", folder / "job/job.json", *wanted, "-o", folder / "{output}.#.ply")
    return _Files(folder)
