"""A wig's curvenets. Each is a child of the new head, and remembers where its knots lie unedited.

A shaping edit is stated in its knot's own frame on the old head, and moves the knot on the new head
by a linear map. The output "knot_frames" gives that map, so that a drag can be turned into an edit.
"""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from .. import curvenets, reading, writing
from ..problems import Problem
from ..reading import Array
from ..service import sinew

_UNEDITED, _AXES = "sinew_unedited_knots", "sinew_knot_axes"
_SAME_PLACE_SHARE = 1e-5


def usable(net: bpy.types.Object | None, target: bpy.types.Object) -> bpy.types.Object | None:
    """None if it was deleted, or is on another head."""
    is_usable = net and net.users_collection and net.parent == target and _UNEDITED in net.data
    return net if is_usable else None


def new_net(name: str, beside: bpy.types.Object, target: bpy.types.Object) -> bpy.types.Object:
    net = writing.new_object(name, bpy.data.curves.new(name, "CURVE"), beside)
    writing.put_on(net, target)
    net.lock_location = net.lock_rotation = net.lock_scale = (True, True, True)
    return net


def reset(net: bpy.types.Object) -> None:
    """It is drawn anew by the next solve if points were added or removed."""
    if curvenets.has_knots(net):
        curvenets.set_knots(net, curvenets.stored(net, _UNEDITED))
    else:
        bpy.data.curves.remove(net.data)


def _are_alike(first: Array, second: Array) -> bool:
    reach = _SAME_PLACE_SHARE * curvenets.size_of(first)
    return first.shape == second.shape and bool(np.abs(first - second).max() <= reach)


def _local(net: bpy.types.Object, geometry: sinew.Geometry) -> Array:
    return reading.transformed(geometry.points, net.matrix_world.inverted())


def drawn(obj: bpy.types.Object | None) -> sinew.Geometry | None:
    """A net that the user drew on the source. Points that coincide become one knot."""
    if obj is None:
        return None
    if any(spline.type != "POLY" for spline in obj.data.splines):
        raise Problem(f"{obj.name} has splines that are not polylines. Set their type to Poly.")
    net = reading.curves(obj)
    net.points, corners = np.unique(net.points, axis=0, return_inverse=True)
    net.indices = corners.ravel()
    return net


def scalp_edits(net: bpy.types.Object | None) -> dict[str, Any]:
    """The net with and without its edits, as arguments of `rigs.wig`. Empty if it has none."""
    if net is None:
        return {}
    knots, unedited = curvenets.knots(net), curvenets.stored(net, _UNEDITED)
    if _are_alike(unedited, knots):
        return {}
    return {
        "target_curvenet": curvenets.with_knots(net, knots),
        "unedited_target": curvenets.with_knots(net, unedited),
    }


def update_scalp_net(net: bpy.types.Object, now: sinew.Geometry, fit: sinew.Geometry) -> None:
    unedited = _local(net, fit)
    if not curvenets.is_joined_like(net, now):
        curvenets.draw(net, now)
    elif _are_alike(curvenets.stored(net, _UNEDITED), unedited):
        return
    curvenets.set_knots(net, _local(net, now))
    curvenets.store(net, _UNEDITED, unedited)


def _translations(net: bpy.types.Object) -> Array:
    unedited = curvenets.stored(net, _UNEDITED)
    moves = curvenets.knots(net) - unedited
    moves[np.abs(moves).max(axis=1) <= _SAME_PLACE_SHARE * curvenets.size_of(unedited)] = 0
    axes = curvenets.stored(net, _AXES).reshape(-1, 3, 3)
    return np.asarray(np.einsum("kij,kj->ki", np.linalg.pinv(axes), moves))


def shaping_edits(net: bpy.types.Object | None) -> list[dict[str, Any]]:
    translations = [] if net is None else _translations(net).tolist()
    return [{"knot": k, "translate": own} for k, own in enumerate(translations) if any(own)]


def update_shaping_net(net: bpy.types.Object, frames: sinew.Geometry, since: Matrix) -> None:
    """Keeps its edits, wherever its shell has gone.

    `frames` is the output "knot_frames", and `since` is how the head has moved since it was sent.
    """
    to_local = net.matrix_world.inverted() @ since
    unedited = reading.transformed(frames.points, to_local)
    columns = [frames.attributes[f"{axis}_axis"].values for axis in "xyz"]
    axes = np.array(to_local.to_3x3()) @ np.stack(columns, axis=2)
    if not curvenets.is_joined_like(net, frames):
        curvenets.draw(net, frames)
        moves = np.zeros_like(unedited)
    elif _are_alike(curvenets.stored(net, _UNEDITED), unedited):
        return
    else:
        moves = np.einsum("kij,kj->ki", axes, _translations(net))
    curvenets.set_knots(net, unedited + moves)
    curvenets.store(net, _UNEDITED, unedited)
    curvenets.store(net, _AXES, axes)
