"""The rig of muscles and skin. The owner is a copy of the skinned mesh, and its child."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

import bpy
import numpy as np
from mathutils import Matrix

from .. import live, reading, sampling, writing
from ..problems import Problem
from ..reading import Array
from ..service import sinew
from ..setups import System
from ..solving import Progress
from . import muscles
from .character import Pose, Skinned, armature_of, weight_table
from .settings import FORCES, SINEW_PG_skin

Poses = dict[float, Pose]
Memo = dict[str, Any]
Kept = TypeVar("Kept")

# How far from a frame the muscles look at the motion, apart from their lead.
_TENSION_SECONDS, _JIGGLE_SECONDS = 0.35, 2.0
_SPARE_FRAMES = 36
_FRAMES_PER_STEP = 24


def _remembered(memo: Memo, name: str, inputs: object, make: Callable[[], Kept]) -> Kept:
    if name not in memo or memo[name][0] != inputs:
        memo[name] = inputs, make()
    return memo[name][1]


def _read(skinned: Skinned, owner: bpy.types.Object | None, at: sampling.Evaluated) -> Pose:
    if owner is None:
        return skinned.read(at)
    keyed = at(owner) if owner.animation_data else owner
    return skinned.read(at, [own.activation for own in keyed.sinew_skin.muscles])


def _sample(skinned: Skinned, owner: bpy.types.Object | None, frames: Iterable[float]) -> Poses:
    # The owner brings the skinned mesh's modifiers with it, which are slow.
    keyed = [owner] if owner and owner.animation_data else []
    objects = [skinned.obj, skinned.armature, *keyed]
    return sampling.sample(objects, frames, partial(_read, skinned, owner))


def sample_scene(
    skinned: Skinned, owner: bpy.types.Object | None = None
) -> Generator[Progress, None, Poses]:
    """Every frame of the scene, a few at a time."""
    frames = sampling.scene_frames()
    poses: Poses = {}
    for first in range(0, len(frames), _FRAMES_PER_STEP):
        yield Progress(first / len(frames), "reading the animation")
        poses |= _sample(skinned, owner, frames[first : first + _FRAMES_PER_STEP])
    return poses


def _clip_around_now(skinned: Skinned, owner: bpy.types.Object, memo: Memo) -> Poses:
    own_muscles, rate = owner.sinew_skin.muscles, sampling.frames_per_second()
    now, frames = live.current_time(), sampling.scene_frames()
    past = _JIGGLE_SECONDS if any(own.jiggle for own in own_muscles) else _TENSION_SECONDS
    coming = _TENSION_SECONDS + max((own.lead_seconds for own in own_muscles), default=0)

    def around(spare: int) -> set[float]:
        first = max(now - past * rate - spare, min(now, frames[0]))
        last = min(now + coming * rate + spare, max(now, frames[-1]))
        return {frames[0], *range(math.floor(first), math.ceil(last) + 1)}

    tensions = len(own_muscles) if owner.animation_data else [m.activation for m in own_muscles]
    # The server binds the skin again for each new clip, so one is kept for as long as it is true.
    clip: Poses = _remembered(memo, "clip", (skinned.obj.name, frames, rate, tensions), dict)
    if not around(0) <= clip.keys():
        # After an edit, more edits are likely to follow. After a new frame, more frames are.
        clip |= _sample(skinned, owner, around(_SPARE_FRAMES if clip else 0) - clip.keys())
    if now not in clip:  # Between frames, the job's clip is all that there is.
        return dict(clip)
    return sampling.with_present(clip, partial(_read, skinned, owner))


def _maps(settings: Any, mesh: sinew.Geometry, table: Array, to_setup: Matrix) -> sinew.Geometry:
    maps = {}
    for force in FORCES:
        if name := getattr(settings.groups, force):
            if name not in settings.source.vertex_groups:
                raise Problem(
                    f"{settings.source.name} has no vertex group {name!r}, which paints {force}."
                    " Pick another, or clear the field."
                )
            weights = table[:, settings.source.vertex_groups.find(name)]
            maps[force] = sinew.Attribute(getattr(settings, force) * weights)
    points = reading.transformed(mesh.points, to_setup)
    return sinew.Geometry(points, attributes=maps, up=reading.UP, name=mesh.name)


def _rigid_bones(obj: bpy.types.Object, matrix: Matrix, table: Array) -> sinew.Geometry:
    mesh = reading.mesh(obj, matrix=matrix)
    rows = table[mesh.corners[np.cumsum(mesh.counts) - mesh.counts]]
    if not rows.any(axis=1).all():
        raise Problem(f"{obj.name} has faces in no vertex group. Assign each to that of a bone.")
    joints = rows.argmax(axis=1) if rows.size else np.zeros(0, int)
    mesh.attributes = {"object": sinew.Attribute(joints, "element", obj.vertex_groups.keys())}
    return mesh


def is_baked(owner: bpy.types.Object) -> bool:
    return bool(owner.sinew_skin.baked_frames and owner.data.shape_keys)


class Skin(System):
    name = "skin"
    settings_class = SINEW_PG_skin

    def rig(self, owner: bpy.types.Object) -> sinew.Rig:
        memo, skinned = live.memo(self, owner), Skinned(self.settings(owner).source)
        return self.rig_of(
            owner, _clip_around_now(skinned, owner, memo), is_dynamic=False, memo=memo
        )

    def job(self, owner: bpy.types.Object) -> sinew.Rig:
        poses = _sample(Skinned(self.settings(owner).source), owner, sampling.scene_frames())
        return self.rig_of(owner, poses, is_dynamic=is_baked(owner), memo={})

    def outputs(self, owner: bpy.types.Object, rig: sinew.Rig) -> list[str]:
        return ["muscles"] if is_baked(owner) else ["skin", "muscles"]

    def shows_bake(self, owner: bpy.types.Object) -> bool:
        return is_baked(owner)

    def apply(self, owner: bpy.types.Object, frame: sinew.Frame) -> None:
        if "skin" in frame and not is_baked(owner):
            writing.positions(owner, frame["skin"].points)
        if (shown := self.settings(owner).muscle_mesh) is not None:
            writing.mesh(shown, frame["muscles"])

    def watched(self, owner: bpy.types.Object) -> Iterable[bpy.types.ID | None]:
        settings = self.settings(owner)
        keys = owner.animation_data and owner.animation_data.action
        return (
            settings.source,
            settings.source and armature_of(settings.source),
            settings.bones,
            keys,
        )

    def rig_of(
        self,
        owner: bpy.types.Object,
        poses: Mapping[float, Pose],
        *,
        is_dynamic: bool,
        memo: Memo,
    ) -> sinew.Rig:
        def weights(obj: bpy.types.Object) -> Array:
            return _remembered(memo, f"weights of {obj.name}", None, partial(weight_table, obj))

        settings, rig, scene = self.settings(owner), sampling.new_rig(), bpy.context.scene
        rest, table = poses[scene.frame_start], weights(settings.source)
        make = partial(Skinned(settings.source).character, poses, rest, table)
        character = _remembered(memo, "character", (poses, sampling.frames_per_second()), make)
        rig.upload("character", character, outside="hold")
        sinew.rigs.add_standard_rig(rig, "skin", has_bones=settings.bones is not None)
        # The set-up is in the mesh's own space, at its size, wherever the object has been put.
        sized = Matrix.Diagonal((*rest.mesh.to_scale(), 1))
        fields = [muscles.fields_of(own, sized) for own in settings.muscles]
        for index, own in enumerate(fields):
            own["activation"] = rest.activations[index]
        rig.set("muscles.muscles", fields)
        rig.set("muscles.rest_frame", scene.frame_start)
        times = sorted(poses)
        for index, values in enumerate(zip(*(poses[time].activations for time in times))):
            if keys := sampling.changes(times, values):
                rig.key(f"muscles.muscles.{index}.activation", keys)
        if settings.bones is not None:
            place = sized @ _offset(settings.bones, settings.source)
            rig.upload("rest_bones", _rigid_bones(settings.bones, place, weights(settings.bones)))
        assert character.mesh is not None
        rig.upload("maps", _maps(settings, character.mesh, table, sized @ rest.mesh.inverted()))
        even = [force for force in FORCES if not getattr(settings.groups, force)]
        parameters = {
            "rest_frame": scene.frame_start,
            "solver": "dynamic" if is_dynamic else "static",
            "dynamics": {"start_frame": scene.frame_start},
            "gravity_acceleration": tuple(scene.gravity * scene.use_gravity),
            **{name: getattr(settings, name) for name in (*even, "reach", "spread")},
        }
        for name, value in parameters.items():
            rig.set(f"skin.{name}", value)
        return rig


def _offset(obj: bpy.types.Object, source: bpy.types.Object) -> Matrix:
    """For a child it is exact, so that the skin is not bound again in each frame."""
    if obj.parent == source:
        return obj.matrix_parent_inverse @ obj.matrix_basis
    return source.matrix_world.inverted_safe() @ obj.matrix_world


SYSTEM = Skin()
