"""A prim as Geometry."""

from dataclasses import replace
from typing import Any

import numpy as np
from pxr import Usd, UsdGeom

from sinew._errors import InputError
from sinew._values import METERS_PER_UNIT, Array, Attribute, Geometry
from sinew._wire import origin_for
from sinew.usd import _edits as edits
from sinew.usd._names import CURVE_BASIS, CURVE_WRAP
from sinew.usd._primvars import Varying, with_primvars
from sinew.usd._subdivision import with_subdivision


def up_of(stage: Usd.Stage) -> tuple[float, float, float]:
    return (0, 0, 1) if UsdGeom.GetStageUpAxis(stage) == "Z" else (0, 1, 0)


def place_of(prim: Usd.Prim, time: Usd.TimeCode) -> Array:
    return np.array(UsdGeom.XformCache(time).GetLocalToWorldTransform(prim))


def _integers(attribute: Any, time: Usd.TimeCode) -> Array:
    return np.array(attribute.Get(time) or (), np.int32)


def _coherent_time(prim: Usd.Prim, time: Usd.TimeCode) -> Usd.TimeCode:
    """Between samples of differing topology nothing can be blended, so the earlier one holds."""
    for name in ("faceVertexIndices", "curveVertexCounts"):
        topology = prim.GetAttribute(name)
        around = (
            topology and time.IsNumeric() and topology.GetBracketingTimeSamples(time.GetValue())
        )
        if around and topology.Get(around[0]) != topology.Get(around[1]):
            return Usd.TimeCode(around[0])
    return time


def _mesh(shape: Geometry, mesh: UsdGeom.Mesh, time: Usd.TimeCode) -> Geometry:
    shape.kind = "mesh"
    shape.counts = _integers(mesh.GetFaceVertexCountsAttr(), time)
    shape.indices = _integers(mesh.GetFaceVertexIndicesAttr(), time)
    edits.check_topology(shape, shape.name)
    shape = with_primvars(shape, mesh.GetPrim(), time)
    shape = with_subdivision(shape, mesh.GetPrim(), time)
    holes, is_kept = _integers(mesh.GetHoleIndicesAttr(), time), shape.counts > 0
    if ((holes < 0) | (holes >= len(is_kept))).any():
        raise InputError(f"{shape.name}: a hole is outside its {len(is_kept)} faces. Mend it.")
    is_kept[holes] = False
    shape = edits.only_elements(shape, is_kept)
    return edits.reversed_faces(shape) if mesh.GetOrientationAttr().Get() == "leftHanded" else shape


def _curves(shape: Geometry, curves: UsdGeom.BasisCurves, time: Usd.TimeCode) -> Geometry:
    shape.kind = "curves"
    shape.counts = _integers(curves.GetCurveVertexCountsAttr(), time)
    edits.check_topology(shape, shape.name)
    wrap, basis, varying = curves.GetWrapAttr().Get(), curves.GetBasisAttr().Get(), None
    if curves.GetTypeAttr().Get() != "linear":
        if basis == "catmullRom":
            shape.attributes[CURVE_BASIS] = Attribute(np.zeros(1, np.int32), "constant", [basis])
        elif basis in ("bezier", "bspline"):
            shape.basis = basis
        else:
            raise InputError(
                f"{shape.name}: its basis {basis!r} is unknown. Use bezier or bspline."
            )
        if basis != "bezier" and wrap == "nonperiodic":
            shape.attributes[CURVE_WRAP] = Attribute(np.zeros(1, np.int32), "constant", [wrap])
        if basis == "bezier" or wrap != "pinned":
            varying = Varying.on(shape, wrap == "periodic")
    shape = with_primvars(shape, curves.GetPrim(), time, varying)
    shape = edits.only_elements(shape, shape.counts > 0)
    if wrap != "periodic":
        return shape
    ends = np.cumsum(shape.counts)
    indices = np.insert(shape.corners, ends, ends - shape.counts).astype(np.int32)
    return replace(shape, counts=shape.counts + 1, indices=indices)


def _points(shape: Geometry, points: UsdGeom.Points, time: Usd.TimeCode) -> Geometry:
    edits.check_topology(shape, shape.name)
    return with_primvars(shape, points.GetPrim(), time)


def from_prim(
    prim: Usd.Prim | Usd.SchemaBase, time: float | Usd.TimeCode | None = None
) -> Geometry:
    """A Mesh, BasisCurves or Points, in the stage's space, with its up axis and its unit.

    The default time is its earliest. Holes are removed, left-handed and mirrored faces are turned
    outward, and a periodic curve ends on its first point. Skinning is not applied.
    """
    prim = prim.GetPrim()
    if not prim:
        raise InputError("The prim does not exist. Check its path, and keep its stage open.")
    name = str(prim.GetPath())
    readers = {UsdGeom.Mesh: _mesh, UsdGeom.BasisCurves: _curves, UsdGeom.Points: _points}
    schema = next((schema for schema in readers if prim.IsA(schema)), None)
    if schema is None:
        raise InputError(
            f"{name}: its type is {prim.GetTypeName()!r}. Choose a Mesh, BasisCurves or Points, "
            "or read its file with sinew.read."
        )
    time = Usd.TimeCode.EarliestTime() if time is None else Usd.TimeCode(time)
    held = _coherent_time(prim, time)
    points = np.array(schema(prim).GetPointsAttr().Get(held) or (), np.float32).reshape(-1, 3)
    shape = Geometry(points, up=up_of(prim.GetStage()), name=name)
    shape = edits.transformed(readers[schema](shape, schema(prim), held), place_of(prim, time))
    unit = np.array([UsdGeom.GetStageMetersPerUnit(prim.GetStage())], np.float32)
    shape.attributes[METERS_PER_UNIT] = Attribute(unit, "constant")
    if not origin_for(shape.points).any():
        shape.points = shape.points.astype(np.float32)
    return shape
