"""Bakes the dynamic solver into shape keys, which play and render without the add-on."""

from __future__ import annotations

import bpy
import numpy as np

from .. import reading, sampling, solving, verdicts
from ..problems import Problem
from ..results import provisional
from ..service import sinew
from .character import Skinned
from .system import SYSTEM, sample_scene


def bake(owner: bpy.types.Object) -> solving.Steps:
    """An earlier bake stays until this one is whole."""
    settings, frames = SYSTEM.settings(owner), sampling.scene_frames()
    skinned = Skinned(settings.source)
    if owner.mode == "EDIT" or len(owner.data.vertices) != len(skinned.obj.data.vertices):
        raise Problem(
            f"{owner.name} is in Edit Mode, or no longer has the vertices of {skinned.obj.name}."
            " Leave Edit Mode, or set it up again."
        )
    poses = yield from sample_scene(skinned, owner)
    rig = SYSTEM.rig_of(owner, poses, is_dynamic=True, memo={})
    solved: list[reading.Array] = []
    judged: list[str] = []

    def keep(frame: sinew.Frame) -> None:
        solved.append(frame["skin"].points)
        judged.append(verdicts.of(frame))

    yield solving.Solve(rig, ["skin"], frames, keep)
    with provisional(bpy.data.objects.new(owner.name, owner.data.copy())) as draft:
        draft.shape_key_clear()
        for index, (frame, points) in enumerate(zip(frames, solved)):
            yield solving.Progress(index / len(frames), "storing")
            own = reading.transformed(points, poses[frame].mesh.inverted_safe())
            block = draft.shape_key_add(name=f"Frame {frame}", from_mix=False)
            block.data.foreach_set("co", own.astype(np.float32).ravel())
            block.interpolation = "KEY_LINEAR"
            keys = draft.data.shape_keys
            keys.eval_time = block.frame
            keys.keyframe_insert("eval_time", frame=frame)
        keys.use_relative = False
    old, owner.data = owner.data, draft.data
    bpy.data.batch_remove([draft, *([] if old.users else [old])])
    owner.data.name = owner.name
    settings.baked_frames = f"{frames[0]} to {frames[-1]}"
    verdicts.store(settings, verdicts.of_several(judged))


def free(owner: bpy.types.Object) -> None:
    owner.shape_key_clear()
    SYSTEM.settings(owner).baked_frames = ""
