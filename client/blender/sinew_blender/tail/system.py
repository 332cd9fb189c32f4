"""A tail's rig. The owner's origin is the hub, and at rest the tail lies along its Y axis."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import bpy
import numpy as np
from mathutils import Matrix, Quaternion

from .. import live, placements, reading, sampling, writing
from ..problems import Problem
from ..sampling import Evaluated, Settings, xyz
from ..service import sinew
from ..setups import System
from . import spokes
from .settings import ANGLES, MOTION, SPACING, SINEW_PG_tail

# The node's tail lies along -Z with Y up.
_Z_UP = Quaternion((1, 0, 0), math.pi / 2)
# How far back the spokes' lag looks.
_MEMORY_SECONDS = 0.5


@dataclass
class _Pose:
    controls: Settings
    turn: Quaternion
    guides: spokes.Lines


def _read(owner: bpy.types.Object, evaluated: Evaluated) -> _Pose:
    settings, obj = owner.sinew_tail, evaluated(owner)
    now = obj.sinew_tail
    controls: Settings = {name: math.degrees(getattr(now, name)) for name in ANGLES}
    controls |= {name: getattr(now, name) for name in (*SPACING, *MOTION, "bow")}
    controls |= {
        "translate": xyz(obj.matrix_world.translation),
        "length": now.length * reading.scale_of(obj),
        "splits": [{"at": own.at, "gap": own.gap} for own in now.splits],
    }
    if settings.ground is not None:
        plane = evaluated(settings.ground).matrix_world
        controls["ground"] = {"point": xyz(plane.translation), "normal": xyz(plane.col[2])}
    guides = []
    if (own := settings.spokes) is not None:
        guides = spokes.read(evaluated(own), own.name, settings.bone_prefix)
    return _Pose(controls, obj.matrix_world.to_quaternion() @ _Z_UP, guides)


def _feather(obj: bpy.types.Object) -> sinew.Geometry:
    """In its own space, wherever it has been put."""
    if reading.scale_of(reading.require(obj, "feather", "MESH")) == 0:
        raise Problem(f"{obj.name} has a scale of zero. Clear its scale.")
    feather = reading.mesh(obj, evaluated=True)
    own_space = Matrix.Diagonal((*obj.matrix_world.to_scale(), 1)) @ obj.matrix_world.inverted()
    feather.points = reading.transformed(feather.points, own_space)
    return feather


def _linear_rgba(srgb: reading.Array) -> reading.Array:
    linear = np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    return np.insert(linear, 3, 1, axis=1)


def _upload_guides(rig: sinew.Rig, name: str, poses: Mapping[float, _Pose]) -> sinew.Input:
    def curves(lines: spokes.Lines) -> sinew.Geometry:
        return sinew.Geometry.curves(lines, up=reading.UP, name=name)

    times = sorted(poses)
    keys = sampling.changes(times, [poses[time].guides for time in times])
    if not keys:
        return rig.upload("spokes", curves(poses[times[0]].guides))
    samples = {time: curves(lines) for time, lines in keys.items()}
    return rig.upload("spokes", samples, outside="hold")


class Tail(System):
    name = "tail"
    settings_class = SINEW_PG_tail

    def rig(self, owner: bpy.types.Object) -> sinew.Rig:
        now = live.current_time()
        poses = self._sample(owner, math.floor(now), math.ceil(now))
        return self._rig(owner, sampling.with_present(poses, partial(_read, owner)))

    def job(self, owner: bpy.types.Object) -> sinew.Rig:
        frames = sampling.scene_frames()
        return self._rig(owner, self._sample(owner, frames[0], frames[-1]))

    def apply(self, owner: bpy.types.Object, frame: sinew.Frame) -> None:
        feathers = frame["feathers"]
        own = {name: each for name, each in feathers.attributes.items() if name != "group"}
        own["feather"] = own.pop("id")  # Blender keeps "id" for points.
        if (colour := own.get("color")) is not None and colour.values.shape[1:] == (3,):
            own["color"] = sinew.Attribute(_linear_rgba(colour.values), colour.domain)
        writing.mesh(owner, replace(feathers, attributes=own))
        if "color" in owner.data.color_attributes:
            owner.data.color_attributes.active_color = owner.data.color_attributes["color"]

    def watched(self, owner: bpy.types.Object) -> Iterable[bpy.types.ID | None]:
        settings = self.settings(owner)
        return owner, settings.spokes, settings.feather, settings.ground

    def _sample(self, owner: bpy.types.Object, first: int, last: int) -> dict[float, _Pose]:
        settings = self.settings(owner)
        if settings.spokes is not None:
            reading.require(settings.spokes, "spokes", "CURVE", "ARMATURE")
        past = math.ceil(_MEMORY_SECONDS * sampling.frames_per_second())
        objects = [own for own in (owner, settings.spokes, settings.ground) if own is not None]
        return sampling.sample(objects, range(first - past, last + 2), partial(_read, owner))

    def _rig(self, owner: bpy.types.Object, poses: Mapping[float, _Pose]) -> sinew.Rig:
        settings, rig = self.settings(owner), sampling.new_rig()
        fixed = {n: getattr(settings, n) for n in ("count", "layer_count", "seed", "variation")}
        if settings.feather is not None:
            fixed["feather"] = rig.upload("feather", _feather(settings.feather))
        if settings.spokes is not None:
            fixed["guides"] = _upload_guides(rig, settings.spokes.name, poses)
        times = sorted(poses)
        angles = placements.degrees(poses[time].turn for time in times)
        nodes = {t: {**poses[t].controls, **fixed, "rotate": own} for t, own in zip(times, angles)}
        if settings.spokes is not None:  # They alone pose it.
            for node in nodes.values():
                for name in ("translate", "rotate", *ANGLES):
                    del node[name]
        sinew.rigs.add_standard_rig(rig, "tail")
        sampling.set_keyed(rig, "tail", nodes)
        grounds = {time: {"ground": node.get("ground")} for time, node in nodes.items()}
        sampling.set_keyed(rig, "quality", grounds)
        return rig


SYSTEM = Tail()
