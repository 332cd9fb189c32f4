"""Curvenets as curve objects.

Splines cannot share a point, so a knot has a copy on each spline through it. The curve's data
records which knot each point is, and the copies are kept together when one of them is moved.
"""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from . import reading, writing
from .problems import Problem
from .reading import Array
from .service import sinew

_KNOT_OF_POINT, _JOINED_PLACES = "sinew_knot_of_point", "sinew_joined_places"
_THICKNESS_SHARE = 0.004
_MATERIAL = "Sinew Curvenet"


def store(net: bpy.types.Object, name: str, vectors: Array) -> None:
    net.data[name] = np.ravel(vectors).tolist()


def stored(net: bpy.types.Object, name: str) -> Array:
    return np.array(net.data[name], np.float64).reshape(-1, 3)


def size_of(points: Array) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0)))


def _points(net: bpy.types.Object) -> list[Any]:
    return [point for spline in net.data.splines for point in spline.bezier_points or spline.points]


def _places(points: list[Any]) -> Array:
    return np.array([point.co[:3] for point in points]).reshape(-1, 3)


def _move(point: Any, place: Array) -> None:
    if isinstance(point, bpy.types.BezierSplinePoint):
        shift = place - np.array(point.co)
        point.handle_left, point.handle_right = (
            shift + np.array(point.handle_left),
            shift + np.array(point.handle_right),
        )
    point.co[:3] = place


def _knot_of_point(net: bpy.types.Object) -> Array:
    knots = np.array(net.data.get(_KNOT_OF_POINT, ()), int)
    if len(knots) != len(_points(net)):
        raise Problem(
            f"{net.name} had {len(knots)} points, and now has {len(_points(net))}. Its knots may"
            " only be moved: undo the change, or reset the curvenet."
        )
    return knots


def _selection_flag(point: Any) -> str:
    return "select_control_point" if isinstance(point, bpy.types.BezierSplinePoint) else "select"


def _are_edited(net: bpy.types.Object) -> Array:
    is_open = net.mode == "EDIT"
    return np.array([is_open and getattr(own, _selection_flag(own)) for own in _points(net)], bool)


def knots(net: bpy.types.Object) -> Array:
    """In its own space. Of a knot's copies, one being edited counts, or else the one that moved."""
    knot_of_point, points = _knot_of_point(net), _points(net)
    places = _places(points)
    moves = np.linalg.norm(places - stored(net, _JOINED_PLACES), axis=1)
    order = np.lexsort((moves, _are_edited(net), knot_of_point))
    return places[order[np.cumsum(np.bincount(knot_of_point)) - 1]]


def set_knots(net: bpy.types.Object, places: Array) -> None:
    """Takes them in its own space. It works in Edit Mode too."""
    points, wanted = _points(net), places[_knot_of_point(net)].astype(np.float32)
    for index in np.flatnonzero((_places(points) != wanted).any(axis=1)):
        _move(points[index], wanted[index])
    store(net, _JOINED_PLACES, wanted)


def has_knots(net: bpy.types.Object) -> bool:
    return len(net.data.get(_KNOT_OF_POINT, ())) == len(_points(net)) > 0


def join(net: bpy.types.Object) -> None:
    """Brings a knot's copies together, and selects all if one is, as they hide each other."""
    set_knots(net, knots(net))
    knot_of_point, are_edited, points = _knot_of_point(net), _are_edited(net), _points(net)
    for index in np.flatnonzero(np.isin(knot_of_point, knot_of_point[are_edited]) & ~are_edited):
        setattr(points[index], _selection_flag(points[index]), True)


def hide_siblings(net: bpy.types.Object) -> None:
    """Nets on one head would hide each other's knots."""
    for other in net.parent.children if net.parent else ():
        is_net = other.type == "CURVE" and _KNOT_OF_POINT in other.data
        if is_net and other != net and other.visible_get():
            other.hide_set(True)


def find_knots(net: bpy.types.Object) -> None:
    """Takes the points that are in one place for one knot."""
    places = _places(_points(net))
    reach = 1e-6 * size_of(places)
    firsts = [np.argmax(np.linalg.norm(places - own, axis=1) <= reach) for own in places]
    store(net, _KNOT_OF_POINT, np.unique(firsts, return_inverse=True)[1])
    store(net, _JOINED_PLACES, places)


def show_as_control(net: bpy.types.Object) -> None:
    net.show_in_front = net.hide_render = True
    if _MATERIAL not in bpy.data.materials:
        bpy.data.materials.new(_MATERIAL).diffuse_color = (0.05, 0.45, 1, 1)
    if not net.data.materials:
        net.data.materials.append(bpy.data.materials[_MATERIAL])
    net.data.bevel_depth = _THICKNESS_SHARE * size_of(_places(_points(net)))


def draw(net: bpy.types.Object, geometry: sinew.Geometry) -> None:
    """Replaces its splines with those of a net of polylines."""
    writing.curves(net, geometry)
    store(net, _KNOT_OF_POINT, geometry.corners)
    store(net, _JOINED_PLACES, _places(_points(net)))
    show_as_control(net)


def is_joined_like(net: bpy.types.Object, geometry: sinew.Geometry) -> bool:
    return has_knots(net) and np.array_equal(_knot_of_point(net), geometry.corners)


def with_knots(net: bpy.types.Object, places: Array) -> sinew.Geometry:
    """A net that was drawn here, with knots given in its own space."""
    counts = np.array([len(own.bezier_points or own.points) for own in net.data.splines])
    points = reading.transformed(places, net.matrix_world)
    return sinew.Geometry(
        points, counts, _knot_of_point(net), "curves", up=reading.UP, name=net.name
    )
