"""A layer of a groom, as it is read from the old head and attached to the new."""

from __future__ import annotations

import bpy
import numpy as np

from .. import reading, writing
from ..problems import Problem
from ..service import sinew
from .settings import HAIR_TYPES

_DEFORM_NODE, _DEFORM_GROUP = "GeometryNodeDeformCurvesOnSurface", "Sinew Surface Deform"
_ROOT_UV = "surface_uv_coordinate"


def _strands_of_curve(obj: bpy.types.Object) -> sinew.Geometry:
    if any(spline.type != "POLY" or spline.use_cyclic_u for spline in obj.data.splines):
        raise Problem(
            f"{obj.name} has splines that are closed, or not polylines. With no bevel, convert it"
            " to a mesh and back to a curve, under Object > Convert."
        )
    strands = reading.curves(obj)
    if obj.data.bevel_depth > 0 and obj.data.splines:
        radii = np.concatenate([reading.numbers(own.points, "radius") for own in obj.data.splines])
        widths = 2 * radii * obj.data.bevel_depth * reading.scale_of(obj)
        strands.attributes["width"] = sinew.Attribute(widths)
    return strands


def read(obj: bpy.types.Object | None) -> sinew.Geometry:
    """Without its modifiers: of a procedural groom, that is the guides."""
    obj = reading.require(obj, "hair", *HAIR_TYPES)
    if obj.type == "CURVE":
        return _strands_of_curve(obj)
    if obj.type == "MESH" and not obj.data.polygons:
        raise Problem(
            f"{obj.name} has no faces. If its edges are strands, use Object > Convert > Curve."
        )
    if obj.type == "CURVES" and "handle_left" in obj.data.attributes:
        raise Problem(f"{obj.name} has Bezier handles. Apply a Resample Curve node to it first.")
    return reading.mesh(obj) if obj.type == "MESH" else reading.hair(obj)


def read_density(image: bpy.types.Image | None) -> sinew.Image | None:
    """Its first three channels, as they are stored in a PNG."""
    if image is None:
        return None
    width, height = image.size
    if width * height == 0:
        raise Problem(f"The image {image.name} has no pixels. Find its file, or pick another.")
    pixels = np.empty(width * height * image.channels, np.float32)
    image.pixels.foreach_get(pixels)
    from_top = pixels.reshape(height, width, -1)[::-1, :, :3]
    return sinew.Image(np.round(255 * from_top.clip(0, 1)).astype(np.uint8), image.name)


def new_result(
    hair: bpy.types.Object, source: bpy.types.Object, target: bpy.types.Object
) -> bpy.types.Object:
    """A copy to write to. Hair curves keep their modifiers, which now refer to the new head."""
    name = f"{hair.name} on {target.name}"
    if hair.type == "MESH":
        return writing.plain_copy_of(hair, name)
    if hair.type == "CURVE":
        result = writing.new_object(name, bpy.data.hair_curves.new(name))
        for material in hair.data.materials:
            result.data.materials.append(material)
        return result
    result = writing.copy_of(hair, name)
    for modifier in (own for own in result.modifiers if own.type == "NODES"):
        for key in [key for key, value in modifier.items() if value == source]:
            modifier[key] = target
    return result


def _deforms_on_surface(tree: bpy.types.NodeTree | None) -> bool:
    return tree is not None and any(
        node.bl_idname == _DEFORM_NODE or _deforms_on_surface(getattr(node, "node_tree", None))
        for node in tree.nodes
    )


def _new_deform_group() -> bpy.types.NodeTree:
    tree = bpy.data.node_groups.new(_DEFORM_GROUP, "GeometryNodeTree")
    if bpy.app.version >= (4, 0):
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    else:
        for sockets in (tree.inputs, tree.outputs):
            sockets.new("NodeSocketGeometry", "Geometry")
    nodes = [tree.nodes.new(kind) for kind in ("NodeGroupInput", _DEFORM_NODE, "NodeGroupOutput")]
    for before, after in zip(nodes, nodes[1:]):
        tree.links.new(before.outputs[0], after.inputs[0])
        after.location.x = before.location.x + 220
    return tree


def _follow_surface(result: bpy.types.Object) -> None:
    """Makes attached hair follow its head's animation, unless a modifier does so already."""
    if not any(_deforms_on_surface(getattr(own, "node_group", None)) for own in result.modifiers):
        modifier = result.modifiers.new("Surface Deform", "NODES")
        modifier.node_group = bpy.data.node_groups.get(_DEFORM_GROUP) or _new_deform_group()


def write(result: bpy.types.Object, hair: sinew.Geometry, target: bpy.types.Object) -> None:
    was_attached = result.parent == target and _ROOT_UV in result.data.attributes
    if result.parent != target:
        writing.put_on(result, target)
    if result.type == "MESH":
        writing.positions(result, hair.points)
        return
    writing.hair(result, hair)
    data = result.data
    writing.set_attribute(data, "rest_position", writing.local_points(result, hair.points))
    if data.surface != target:
        data.surface = target
    if "root_uv" in hair.attributes:
        writing.set_attribute(data, _ROOT_UV, hair.attributes["root_uv"].values, "CURVE")
        data.surface_uv_map = target.data.uv_layers.active.name
        if not target.add_rest_position_attribute:
            target.add_rest_position_attribute = True
        if not was_attached:
            _follow_surface(result)
    elif _ROOT_UV in data.attributes:
        data.attributes.remove(data.attributes[_ROOT_UV])
        data.surface_uv_map = ""
