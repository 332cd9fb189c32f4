"""A wig's setup as a rig, and its result as hair on the new head."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from .. import curvenets, live, reading, sampling, setups, steering
from ..problems import Problem
from ..service import sinew
from . import hair, nets
from .settings import FACINGS, WigPicks, WigSetup


def _layers(settings: Any) -> dict[str, Any]:
    """By the names of their outputs."""
    return {f"hair{k + 1}" if k else "hair": own for k, own in enumerate(settings.layers)}


def _in_scene_units(geometry: sinew.Geometry) -> sinew.Geometry:
    """Hair and heads share them, so a larger head does not get thicker hair."""
    size = np.array([bpy.context.scene.unit_settings.scale_length], np.float32)
    geometry.attributes["meters_per_unit"] = sinew.Attribute(size, "constant")
    return geometry


def _turned(axis: Sequence[float], turn: Iterable[float]) -> list[float]:
    """By a quaternion, in double precision, which keeps two axes at right angles."""
    # Rounded, so that a head that has not turned has the very same axes.
    numbers = np.round(np.array(list(turn), np.float64), 6)
    w, *vector = numbers / np.linalg.norm(numbers)
    across = 2 * np.cross(vector, axis)
    return [round(float(own), 12) + 0.0 for own in axis + w * across + np.cross(vector, across)]


def _stated_axes(settings: Any) -> dict[str, bool]:
    """The parameters of each anatomy. To pick another way than the usual one is to state it."""
    stated = {}
    for side in ("source", "target"):
        is_exact = getattr(settings, f"{side}_keeps_facing")
        stated[f"{side}_anatomy.keeps_up"] = is_exact
        stated[f"{side}_anatomy.keeps_forward"] = (
            is_exact or getattr(settings, f"{side}_facing") != "-Y"
        )
    return stated


def _head(settings: Any, side: str) -> sinew.Geometry:
    """Without modifiers, since Blender attaches hair to a head at rest."""
    obj = reading.require(getattr(settings, side), f"{side} head", "MESH")
    head = _in_scene_units(reading.mesh(obj))
    turn = obj.matrix_world.to_quaternion() @ getattr(settings, f"{side}_upright").inverted()
    head.up = _turned(reading.UP, turn)
    head.forward = _turned(FACINGS[getattr(settings, f"{side}_facing")], turn)
    return head


def curvenets_of(settings: Any) -> list[bpy.types.Object]:
    own = (settings.curvenet, *(layer.shaping_curvenet for layer in settings.layers))
    return [net for net in own if nets.usable(net, settings.target)]


def _on_source(settings: Any) -> list[bpy.types.Object | None]:
    """The hair, and whatever the user modelled around it."""
    parts = [(own.hair, own.shell, own.source_shaping_curvenet) for own in settings.layers]
    return [settings.source_curvenet, *(obj for own in parts for obj in own)]


def _has_curvenets(settings: Any) -> bool:
    return bool(settings.method == "CURVENET")


def _render_objects(settings: Any) -> dict[str, bpy.types.Object]:
    """By their layers' names. One that was deleted is left out."""
    objects = {name: layer.render_hair for name, layer in _layers(settings).items()}
    return {name: obj for name, obj in objects.items() if obj and obj.users_collection}


def _target_in_each_frame(settings: Any) -> dict[float, sinew.Geometry]:
    """As its modifiers and shape keys leave it."""
    scene, rest = bpy.context.scene, _head(settings, "target")
    now, heads = (scene.frame_current, scene.frame_subframe), {}
    try:
        for frame in sampling.scene_frames():
            scene.frame_set(frame)
            points = reading.mesh(settings.target, evaluated=True).points
            if len(points) != len(rest.points):
                raise Problem(
                    f"The modifiers of {rest.name} change its number of vertices. Turn those off,"
                    " or turn off Export Animation."
                )
            heads[float(frame)] = replace(rest, points=points)
    finally:
        scene.frame_set(now[0], subframe=now[1])
    return heads


def _curvenet_options(settings: Any, guides: list[str]) -> dict[str, Any]:
    """The arguments of `rigs.wig` that only the curvenet method takes."""
    layers, target = _layers(settings), settings.target
    return {
        "source_curvenet": nets.drawn(settings.source_curvenet),
        **nets.scalp_edits(nets.usable(settings.curvenet, target)),
        "shell": {name: own.shell and reading.mesh(own.shell) for name, own in layers.items()},
        "shaping": True,
        "shaping_curvenet": {
            name: nets.drawn(own.source_shaping_curvenet) for name, own in layers.items()
        },
        "edits": {
            name: nets.shaping_edits(nets.usable(own.shaping_curvenet, target))
            for name, own in layers.items()
        },
        "density": {name: hair.read_density(layers[name].density) for name in guides},
        "settings": {
            "seat.clearance": settings.clearance,
            "seat.keep_length": settings.keep_length,
            **{f"{name}_grow.count": layers[name].render_count for name in guides},
        },
    }


def _rig(settings: Any, animated_target: dict[float, sinew.Geometry] | None = None) -> sinew.Rig:
    source = _head(settings, "source")
    layers = {name: _in_scene_units(hair.read(own.hair)) for name, own in _layers(settings).items()}
    guides = [name for name, own in layers.items() if own.kind == "curves"]
    options = _curvenet_options(settings, guides) if _has_curvenets(settings) else {}
    if animated_target is not None:
        seat = options["settings"].items()
        options["settings"] |= {f"moving_{k}": v for k, v in seat if k.startswith("seat.")}
    options["settings"] = {
        **options.get("settings", {}),
        **_stated_axes(settings),
        **{f"{name}_cut.length": settings.length for name in guides},
    }
    return sinew.rigs.wig(
        source,
        layers,
        _head(settings, "target"),
        method=settings.method.lower(),
        tuck=settings.use_tuck,
        target_scalp=steering.region(settings.target, settings.target_scalp),
        animated_target=animated_target,
        **(steering.landmarks(settings) | options),
    )


class Wig(setups.System):
    name = "wig"
    settings_class = WigSetup
    picks_class = WigPicks
    follows_time = False

    def __init__(self) -> None:
        # Where each setup's new head was when it was sent. It may move on before the answer comes.
        self._sent_from: dict[str, Matrix] = {}

    def prepare(self, owner: bpy.types.Object) -> None:
        own = self.settings(owner)
        target = reading.require(own.target, "target head", "MESH")
        for net in curvenets_of(own):
            curvenets.join(net)
        bpy.context.view_layer.update()
        self._sent_from[owner.name_full] = target.matrix_world.copy()

    def rig(self, owner: bpy.types.Object) -> sinew.Rig:
        own = self.settings(owner)
        rig = _rig(own)
        for name in _layers(own) if _has_curvenets(own) else ():
            rig.add_output(f"{name}_knot_frames", sinew.Input(f"{name}_shape", "knot_frames"))
        return rig

    def job(self, owner: bpy.types.Object) -> sinew.Rig:
        own = self.settings(owner)
        if not (own.use_animation and _has_curvenets(own)):
            return _rig(own)
        rig = _rig(own, animated_target=_target_in_each_frame(own))
        rig.frames_per_second = sampling.frames_per_second()
        return rig

    def outputs(self, owner: bpy.types.Object, rig: sinew.Rig) -> list[str]:
        own = self.settings(owner)
        if not _has_curvenets(own):
            return list(_layers(own))
        frames = [f"{name}_knot_frames" for name in _layers(own)]
        grown = [f"{name}_render" for name in _render_objects(own)]
        return [*_layers(own), *frames, *grown, "curvenet", "fit"]

    def apply(self, owner: bpy.types.Object, frame: sinew.Frame) -> None:
        own = self.settings(owner)
        target = reading.require(own.target, "target head", "MESH")
        since = target.matrix_world @ self._sent_from[owner.name_full].inverted_safe()

        def output(name: str) -> sinew.Geometry:
            geometry: sinew.Geometry = frame[name]
            return replace(geometry, points=reading.transformed(geometry.points, since))

        results = {n: layer.result if n != "hair" else owner for n, layer in _layers(own).items()}
        results |= {f"{name}_render": obj for name, obj in _render_objects(own).items()}
        for name, result in results.items():
            if result is not None and name in frame:
                hair.write(result, output(name), target)
        if "curvenet" not in frame:
            return
        for name, layer in _layers(own).items():
            # A layer with no scalp hair has no shell to shape.
            if (result := results[name]) is None or not len(frame[f"{name}_knot_frames"].points):
                continue
            if not nets.usable(layer.shaping_curvenet, target):
                layer.shaping_curvenet = nets.new_net(f"{result.name} shaping", owner, target)
            nets.update_shaping_net(layer.shaping_curvenet, frame[f"{name}_knot_frames"], since)
        if not nets.usable(own.curvenet, target):
            own.curvenet = nets.new_net(f"{owner.name} curvenet", owner, target)
        elif live.is_stale(self, owner):
            return  # Its knots may have moved on.
        nets.update_scalp_net(own.curvenet, output("curvenet"), output("fit"))

    def results(self, owner: bpy.types.Object) -> Iterable[bpy.types.Object]:
        own = self.settings(owner)
        layers = (layer.result for layer in own.layers if layer.result)
        return [owner, *layers, *_render_objects(own).values()]

    def watched(self, owner: bpy.types.Object) -> Iterable[bpy.types.ID | None]:
        # Only data is watched, so that posing or animating a head solves nothing.
        own = self.settings(owner)
        objects = (own.source, own.target, *_on_source(own), *curvenets_of(own))
        maps = [layer.density for layer in own.layers if layer.density is not None]
        return [*(obj.data for obj in objects if obj is not None), *maps]

    def fingerprint(self, owner: bpy.types.Object) -> Hashable:
        own = self.settings(owner)
        movable = (*steering.landmark_objects(own), *_on_source(own))
        return tuple(obj.matrix_basis.copy().freeze() for obj in movable if obj is not None)


SYSTEM = Wig()
