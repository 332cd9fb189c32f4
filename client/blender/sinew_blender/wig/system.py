"""A wig's setup as a rig, and its result as hair on the new head."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from .. import curvenets, live, reading, setups, steering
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


def _head(settings: Any, side: str) -> sinew.Geometry:
    """Without modifiers, since Blender attaches hair to a head at rest."""
    obj = reading.require(getattr(settings, side), f"{side} head", "MESH")
    head = _in_scene_units(reading.mesh(obj))
    turn = obj.matrix_world.to_quaternion() @ getattr(settings, f"{side}_upright").inverted()
    for name, axis in (
        ("up", reading.UP),
        ("forward", FACINGS[getattr(settings, f"{side}_facing")]),
    ):
        # Rounded, so that a head that has not turned has the very same axes.
        setattr(head, name, [round(own, 6) + 0.0 for own in turn @ Vector(axis)])
    return head


def curvenets_of(settings: Any) -> list[bpy.types.Object]:
    own = (settings.curvenet, *(layer.shaping_curvenet for layer in settings.layers))
    return [net for net in own if nets.usable(net, settings.target)]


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

    def job(self, owner: bpy.types.Object) -> sinew.Rig:
        own = self.settings(owner)
        rig = sinew.rigs.wig(
            _head(own, "source"),
            {name: _in_scene_units(hair.read(layer.hair)) for name, layer in _layers(own).items()},
            _head(own, "target"),
            target_scalp=steering.region(own.target, own.target_scalp),
            shaping=True,
            **steering.landmarks(own),
        )
        rig.set("seat.clearance", own.clearance)
        rig.set("seat.keep_length", own.keep_length)
        nets.add_scalp_edits(rig, nets.usable(own.curvenet, own.target))
        for name, layer in _layers(own).items():
            edits = nets.shaping_edits(nets.usable(layer.shaping_curvenet, own.target))
            rig.set(f"{name}_shape.edits", edits)
        return rig

    def rig(self, owner: bpy.types.Object) -> sinew.Rig:
        rig = self.job(owner)
        for name in _layers(self.settings(owner)):
            nets.add_probes(rig, name)
        return rig

    def outputs(self, owner: bpy.types.Object, rig: sinew.Rig) -> list[str]:
        return [name for name in rig.outputs if name not in rig.checks]

    def apply(self, owner: bpy.types.Object, frame: sinew.Frame) -> None:
        own = self.settings(owner)
        target = reading.require(own.target, "target head", "MESH")
        since = target.matrix_world @ self._sent_from[owner.name_full].inverted_safe()

        def output(name: str) -> sinew.Geometry:
            geometry: sinew.Geometry = frame[name]
            return replace(geometry, points=reading.transformed(geometry.points, since))

        for name, layer in _layers(own).items():
            result = layer.result if name != "hair" else owner
            if result is None:
                continue
            hair.write(result, output(name), target)
            if not nets.usable(layer.shaping_curvenet, target):
                layer.shaping_curvenet = nets.new_net(f"{result.name} shaping", owner, target)
            probes = [output(f"{name}_probe_{probe}") for probe in nets.PROBES]
            nets.update_shaping_net(layer.shaping_curvenet, probes)
        if not nets.usable(own.curvenet, target):
            own.curvenet = nets.new_net(f"{owner.name} curvenet", owner, target)
        elif live.is_stale(self, owner):
            return  # Its knots may have moved on.
        nets.update_scalp_net(own.curvenet, output("curvenet"), output("unedited_curvenet"))

    def results(self, owner: bpy.types.Object) -> Iterable[bpy.types.Object]:
        return [owner, *(own.result for own in self.settings(owner).layers if own.result)]

    def watched(self, owner: bpy.types.Object) -> Iterable[bpy.types.ID | None]:
        # Only data is watched, so that posing or animating a head solves nothing.
        own = self.settings(owner)
        objects = (own.source, own.target, *(layer.hair for layer in own.layers))
        return [obj.data for obj in (*objects, *curvenets_of(own)) if obj is not None]

    def fingerprint(self, owner: bpy.types.Object) -> Hashable:
        own = self.settings(owner)
        movable = (*steering.landmark_objects(own), *(layer.hair for layer in own.layers))
        return tuple(obj.matrix_basis.copy().freeze() for obj in movable if obj is not None)


SYSTEM = Wig()
