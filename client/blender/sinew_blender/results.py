"""New objects that are kept only if the operator that makes them succeeds."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from . import writing


@contextmanager
def provisional(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """An error or Esc removes the object, with its data."""
    try:
        yield obj
    except BaseException:
        bpy.data.batch_remove([obj, obj.data])
        raise


@contextmanager
def new_result(
    name: str,
    kind: str = "MESH",
    *,
    beside: bpy.types.Object | None = None,
    parent: bpy.types.Object | None = None,
) -> Iterator[bpy.types.Object]:
    """An empty object of type MESH, CURVE or ARMATURE."""
    if kind == "CURVE":
        data = bpy.data.curves.new(name, kind)
    else:
        data = (bpy.data.meshes if kind == "MESH" else bpy.data.armatures).new(name)
    with provisional(writing.new_object(name, data, beside or parent)) as obj:
        obj.parent = parent
        bpy.context.view_layer.update()
        yield obj
