"""Sinew's geometry, which is in world space, written into Blender's objects."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from .problems import Problem
from .reading import LAYOUTS, Array, numbers, scale_of, transformed
from .service import sinew
from .setups import systems

_FLOAT_TYPES = {1: "FLOAT", 2: "FLOAT2", 3: "FLOAT_VECTOR", 4: "FLOAT_COLOR"}


def new_object(name: str, data: Any, beside: bpy.types.Object | None = None) -> bpy.types.Object:
    """Links it to the collection of `beside`, or else to the active one."""
    obj = bpy.data.objects.new(name, data)
    homes = [own for own in beside.users_collection if own.library is None] if beside else []
    (homes[0] if homes else bpy.context.collection).objects.link(obj)
    return obj


def copy_of(original: bpy.types.Object, name: str) -> bpy.types.Object:
    """A visible copy in the same place, with its own data, and no parent, animation or setup."""
    bpy.context.view_layer.update()
    original.update_from_editmode()
    obj = original.copy()
    obj.data = original.data.copy()
    obj.name = obj.data.name = name
    obj.animation_data_clear()
    obj.constraints.clear()
    obj.parent, obj.matrix_world = None, original.matrix_world
    obj.hide_viewport = obj.hide_render = obj.hide_select = False
    for system in systems:
        obj.property_unset(f"sinew_{system}")
    bpy.context.collection.objects.link(obj)
    return obj


def plain_copy_of(original: bpy.types.Object, name: str) -> bpy.types.Object:
    """As `copy_of`, without the modifiers and shape keys that would deform a result again."""
    obj = copy_of(original, name)
    obj.modifiers.clear()
    obj.shape_key_clear()
    return obj


@contextmanager
def tentative() -> Iterator[None]:
    """Removes the objects that are made within it, and their data, unless it ends well."""
    before = set(bpy.data.objects)
    try:
        yield
    except BaseException:
        made = set(bpy.data.objects) - before
        bpy.data.batch_remove(made | {own.data for own in made if own.data is not None})
        raise


def put_on(obj: bpy.types.Object, parent: bpy.types.Object) -> None:
    """Parents it, so that the two have one space."""
    obj.parent = parent
    obj.matrix_parent_inverse.identity()
    obj.matrix_basis.identity()
    bpy.context.view_layer.update()


def enter_object_mode() -> None:
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def select_only(obj: bpy.types.Object) -> None:
    layer = bpy.context.view_layer
    layer.update()
    for other in layer.objects:
        other.select_set(other == obj)
    if obj.name in layer.objects:
        layer.objects.active = obj


def local_points(obj: bpy.types.Object, points: Array) -> Array:
    """Raises Problem if the object cannot be written to."""
    if obj.mode == "EDIT":
        raise Problem(f"{obj.name} is in Edit Mode. Leave it, and press Update.")
    if scale_of(obj) == 0:
        raise Problem(f"{obj.name} has a scale of zero. Clear its scale.")
    inverse = np.linalg.inv(np.array(obj.matrix_world, np.float64))
    return transformed(points, inverse).astype(np.float32)


def set_attribute(data: Any, name: str, values: Array, domain: str = "POINT") -> None:
    """Takes integers, or floats of width 1 to 4. `domain` is Blender's word."""
    width = int(np.prod(values.shape[1:]))
    kind = "INT" if values.dtype.kind != "f" and width == 1 else _FLOAT_TYPES[width]
    own = data.attributes.get(name)
    if own is not None and (own.data_type, own.domain) != (kind, domain):
        data.attributes.remove(own)
        own = None
    field, _, dtype = LAYOUTS[kind]
    own = own or data.attributes.new(name, kind, domain)
    own.data.foreach_set(field, np.ascontiguousarray(values, dtype).ravel())


def _set_attributes(data: Any, attributes: Mapping[str, sinew.Attribute], element: str) -> None:
    domains = {"point": "POINT", "element": element, "corner": "CORNER"}
    for name, own in attributes.items():
        if own.domain in domains and np.prod(own.values.shape[1:]) <= 4:
            set_attribute(data, name, own.values, domains[own.domain])


def positions(obj: bpy.types.Object, points: Array) -> None:
    """Moves the vertices of a mesh, and leaves all else."""
    if len(points) != len(obj.data.vertices):
        raise Problem(
            f"{obj.name} has {len(obj.data.vertices)} vertices, but its result has {len(points)}."
            " Undo the change to either mesh, or set it up again."
        )
    obj.data.vertices.foreach_set("co", local_points(obj, points).ravel())
    obj.data.update()


def mesh(obj: bpy.types.Object, geometry: sinew.Geometry, smooth: bool = True) -> None:
    """Replaces its mesh's contents, but not its materials.

    "uv" becomes a UV map, "normal" is left to Blender, and "velocity" is turned into the object's
    space. Other attributes keep their names and numbers.
    """
    data, points = obj.data, local_points(obj, geometry.points)
    counts, corners = np.asarray(geometry.counts, np.int32), geometry.corners.astype(np.int32)
    data.clear_geometry()
    data.vertices.add(len(points))
    data.vertices.foreach_set("co", points.ravel())
    data.loops.add(len(corners))
    data.loops.foreach_set("vertex_index", corners)
    data.polygons.add(len(counts))
    data.polygons.foreach_set("loop_start", np.cumsum(counts, dtype=np.int32) - counts)
    if bpy.app.version < (3, 6):  # Later versions derive it.
        data.polygons.foreach_set("loop_total", counts)
    data.polygons.foreach_set("use_smooth", np.full(len(counts), smooth))
    data.update(calc_edges=True)
    attributes = {name: own for name, own in geometry.attributes.items() if name != "normal"}
    if (uv := attributes.pop("uv", None)) is not None:
        values = uv.values[corners] if uv.domain == "point" else uv.values
        data.uv_layers.new(name="UVMap").data.foreach_set("uv", values.astype(np.float32).ravel())
    if (velocity := attributes.get("velocity")) is not None:
        turn = np.array(obj.matrix_world.to_3x3().inverted())
        attributes["velocity"] = sinew.Attribute(velocity.values @ turn.T, velocity.domain)
    _set_attributes(data, attributes, "FACE")


def curves(obj: bpy.types.Object, geometry: sinew.Geometry) -> None:
    """Replaces the splines of a curve object, with Bezier splines or else with polylines."""
    points, data = local_points(obj, geometry.points), obj.data
    data.dimensions = "3D"
    data.splines.clear()
    for element in geometry.elements():
        own = points[element]
        if geometry.basis == "bezier":
            knots = data.splines.new("BEZIER").bezier_points
            knots.add(len(own) // 3)
            # The outer handles shape nothing, so they lie hidden in their knots.
            triples = np.concatenate([own[:1], own, own[-1:]]).reshape(-1, 3, 3)
            for index, field in enumerate(("handle_left", "co", "handle_right")):
                knots.foreach_set(field, triples[:, index].ravel())
        else:
            spline = data.splines.new("POLY")
            spline.points.add(len(own) - 1)
            spline.points.foreach_set("co", np.insert(own, 3, 1, axis=1).ravel())
    data.update_tag()


def new_hair_data(name: str, counts: Array) -> bpy.types.Curves:
    """Hair curves with that many points in each strand, all at the origin."""
    if "add_curves" in bpy.types.Curves.bl_rna.functions:
        data = bpy.data.hair_curves.new(name)
        data.add_curves(counts.tolist())
        return data
    # Blender 3.4 can make strands only by converting a curve object.
    splines = bpy.data.curves.new(name, "CURVE")
    for count in counts.tolist():
        splines.splines.new("POLY").points.add(count - 1)
    obj = bpy.data.objects.new(name, splines)
    bpy.context.scene.collection.objects.link(obj)
    layer = bpy.context.view_layer
    active, selected = layer.objects.active, list(layer.objects.selected)
    with bpy.context.temp_override(active_object=obj, selected_editable_objects=[obj]):
        select_only(obj)
        bpy.ops.object.convert(target="CURVES")
    data = obj.data
    bpy.data.objects.remove(obj)
    splines.user_clear()
    bpy.data.curves.remove(splines)
    for added in ("curve_type", "cyclic", "normal_mode", "radius", "tilt"):
        data.attributes.remove(data.attributes[added])
    layer.update()
    layer.objects.active = active
    for own in selected:
        own.select_set(True)
    data.name = name
    return data


def hair(obj: bpy.types.Object, geometry: sinew.Geometry) -> None:
    """Writes the points and radii of hair curves. Their data is replaced if the counts differ."""
    points = local_points(obj, geometry.points)[geometry.corners]
    counts, old = np.asarray(geometry.counts), obj.data
    if not np.array_equal(numbers(old.curves, "points_length", 1, np.int32), counts):
        obj.data = new_hair_data(obj.name, counts)
        for material in old.materials:
            obj.data.materials.append(material)
        if old.users == 0:
            bpy.data.hair_curves.remove(old)
    set_attribute(obj.data, "position", points)
    if (width := geometry.attributes.get("width")) is not None:
        values = np.ravel(width.values) / (2 * scale_of(obj))
        values = np.repeat(values, counts) if width.domain == "element" else values
        set_attribute(obj.data, "radius", np.broadcast_to(values, len(points)))
    obj.data.update_tag()
