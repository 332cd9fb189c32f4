"""Blender's objects as Sinew's geometry: in world space, with Z up.

With `evaluated`, modifiers and shape keys are applied. Without, it is the object's own data, with
any changes made so far in Edit Mode.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .problems import Problem
from .service import sinew

Array = NDArray[Any]
UP = (0, 0, 1)
# For each type of attribute: the field that holds its numbers, how many, and their type.
LAYOUTS: dict[str, tuple[str, int, Any]] = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, bool),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}
_DOMAINS: dict[str, Any] = {
    "POINT": "point",
    "FACE": "element",
    "CURVE": "element",
    "CORNER": "corner",
}


def numbers(items: Any, field: str, width: int = 1, dtype: Any = np.float32) -> Array:
    """One field of every item of a collection."""
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(field, values)
    return values.reshape(-1, width) if width > 1 else values


def transformed(points: Array, matrix: Any) -> Array:
    rows = np.array(matrix, np.float64)
    return np.asarray(points @ rows[:3, :3].T + rows[:3, 3])


def scale_of(obj: bpy.types.Object) -> float:
    """What its transform does to a radius."""
    return float(abs(obj.matrix_world.to_3x3().determinant()) ** (1 / 3))


def require(obj: bpy.types.Object | None, role: str, *types: str) -> bpy.types.Object:
    """Raises Problem unless the object is there, and of one of the types, such as "MESH"."""
    if obj is None:
        raise Problem(f"The {role} is not set. Pick an object for it.")
    if obj.type not in types:
        wanted = " or ".join(own.lower() for own in types)
        raise Problem(f"{obj.name} cannot be the {role}. Pick an object of type {wanted}.")
    return obj


def attribute(data: Any, name: str) -> sinew.Attribute | None:
    """None if the mesh or hair has none of that name, or none of a kind that Sinew can carry."""
    own = data.attributes.get(name)
    if own is None or own.data_type not in LAYOUTS or own.domain not in _DOMAINS:
        return None
    return sinew.Attribute(numbers(own.data, *LAYOUTS[own.data_type]), _DOMAINS[own.domain])


def vertex_group(obj: bpy.types.Object, name: str, data: Any = None) -> Array:
    """A weight for each vertex of its mesh, or of `data`, an evaluated copy of that."""
    if name not in obj.vertex_groups:
        raise Problem(f"{obj.name} has no vertex group {name!r}. Add it, or pick another.")
    index, vertices = obj.vertex_groups[name].index, (data or obj.data).vertices
    weights = (next((g.weight for g in v.groups if g.group == index), 0) for v in vertices)
    return np.fromiter(weights, np.float32, len(vertices))


def _source(obj: bpy.types.Object, evaluated: bool) -> bpy.types.Object:
    depsgraph = bpy.context.evaluated_depsgraph_get()  # Also brings transforms up to date.
    return obj.evaluated_get(depsgraph) if evaluated else obj


def _attributes(data: Any, names: Iterable[str]) -> dict[str, sinew.Attribute]:
    return {name: own for name in names if (own := attribute(data, name)) is not None}


def mesh(
    obj: bpy.types.Object,
    evaluated: bool = False,
    attributes: Iterable[str] = (),
    vertex_groups: Iterable[str] = (),
    matrix: Any = None,
) -> sinew.Geometry:
    """The active UV map comes as "uv". Faces point outwards even under a mirroring transform.

    A `matrix` takes the place of the object's own.
    """
    source = _source(obj, evaluated)
    matrix = source.matrix_world if matrix is None else matrix
    is_copy = evaluated or obj.type != "MESH" or obj.data.is_editmode
    data = source.to_mesh() if is_copy else obj.data
    try:
        own = _attributes(data, attributes)
        own.update({n: sinew.Attribute(vertex_group(obj, n, data)) for n in vertex_groups})
        if data.uv_layers.active is not None:
            own["uv"] = sinew.Attribute(numbers(data.uv_layers.active.data, "uv", 2), "corner")
        points = transformed(numbers(data.vertices, "co", 3), matrix)
        starts = numbers(data.polygons, "loop_start", 1, np.int32)
        counts = numbers(data.polygons, "loop_total", 1, np.int32)
        indices = numbers(data.loops, "vertex_index", 1, np.int32)
    finally:
        source.to_mesh_clear()
    steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    if matrix.is_negative:
        steps = -steps % np.repeat(counts, counts)
    order = np.repeat(starts, counts) + steps
    for each in own.values():
        if each.domain == "corner":
            each.values = each.values[order]
    return sinew.Geometry(points, counts, indices[order], "mesh", own, up=UP, name=obj.name)


def hair(
    obj: bpy.types.Object, evaluated: bool = False, attributes: Iterable[str] = ()
) -> sinew.Geometry:
    """The control points of hair curves. Their radii come as the diameter "width"."""
    source = _source(obj, evaluated)
    data = source.data
    own = _attributes(data, attributes)
    if (radii := attribute(data, "radius")) is not None:
        own["width"] = sinew.Attribute(radii.values * 2 * scale_of(source), radii.domain)
    points = transformed(numbers(data.position_data, "vector", 3), source.matrix_world)
    counts = numbers(data.curves, "points_length", 1, np.int32)
    return sinew.Geometry(points, counts, None, "curves", own, up=UP, name=obj.name)


def _bezier_points(spline: Any) -> Array:
    fields = ("handle_left", "co", "handle_right")
    points = np.stack([numbers(spline.bezier_points, f, 3) for f in fields], 1).reshape(-1, 3)
    return np.concatenate([points[1:], points[:2]]) if spline.use_cyclic_u else points[1:-1]


def _poly_points(spline: Any) -> Array:
    points = numbers(spline.points, "co", 4)[:, :3]
    return np.concatenate([points, points[:1]]) if spline.use_cyclic_u else points


def _as_bezier(points: Array) -> Array:
    places = np.arange(3 * len(points) - 2) / 3
    return np.stack([np.interp(places, np.arange(len(points)), axis) for axis in points.T], 1)


def curves(obj: bpy.types.Object, evaluated: bool = False) -> sinew.Geometry:
    """The splines of a curve object: as Bezier curves if any is one, or else as polylines.

    A closed spline repeats its first point. A NURBS spline gives its control points.
    """
    source = _source(obj, evaluated)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    data = source.to_curve(depsgraph, apply_modifiers=True) if evaluated else obj.data
    try:
        is_bezier = any(spline.type == "BEZIER" for spline in data.splines)
        strands = [
            _bezier_points(spline)
            if spline.type == "BEZIER"
            else (_as_bezier if is_bezier else np.asarray)(_poly_points(spline))
            for spline in data.splines
        ]
    finally:
        source.to_curve_clear()
    geometry = sinew.Geometry.curves(
        strands, basis="bezier" if is_bezier else "linear", up=UP, name=obj.name
    )
    geometry.points = transformed(geometry.points, source.matrix_world)
    return geometry
