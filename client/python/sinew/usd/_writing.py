"""Geometry as a prim."""

from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np
from pxr import Gf, Sdf, Tf, Usd, UsdGeom, Vt

from sinew._errors import InputError
from sinew._values import METERS_PER_UNIT, Array, Attribute, Domain, Geometry
from sinew._wire import encode, origin_for
from sinew.usd import _edits as edits
from sinew.usd._names import CURVE_BASIS, CURVE_WRAP, ORIGINAL_NAME, PRIMVARS, UV_SET
from sinew.usd._reading import place_of, up_of
from sinew.usd._subdivision import split_subdivision

_TYPES = {"mesh": "Mesh", "curves": "BasisCurves", "points": "Points"}
_INTERPOLATIONS = dict(zip(get_args(Domain), ("constant", "uniform", "vertex", "faceVarying")))


@dataclass
class _Slot:
    """Where an attribute goes. `name` is in full, as in "primvars:st"."""

    original: str
    name: str
    type: Sdf.ValueTypeName
    values: Any
    interpolation: str
    element_size: int = 1
    indices: Any = None
    is_disguised: bool = False


def _checked(geometry: Geometry, name: str) -> Geometry:
    """A copy that holds only arrays, each with a row for each value."""
    encode(geometry, {}, name)
    attributes = {
        key: replace(
            own,
            values=np.reshape(own.values, (1, -1))
            if own.domain == "constant"
            else np.asarray(own.values),
        )
        for key, own in geometry.attributes.items()
    }
    indices = None if geometry.indices is None else np.asarray(geometry.indices, np.int32)
    points, counts = np.asarray(geometry.points, float), np.asarray(geometry.counts, np.int32)
    geometry = replace(
        geometry, points=points, counts=counts, indices=indices, attributes=attributes
    )
    edits.check_topology(geometry, name)
    for key, own in attributes.items():
        needed = edits.count_on(geometry, own.domain)
        if own.values.shape[:1] != (needed,):
            raise InputError(
                f"{name}: attribute {key!r} has shape {own.values.shape}. Give {needed} values."
            )
        if own.labels and not np.isin(own.values, np.arange(len(own.labels))).all():
            raise InputError(f"{name}: attribute {key!r} has a value that is none of its labels.")
    return geometry


def _upright(geometry: Geometry, stage: Usd.Stage) -> Geometry:
    if tuple(geometry.up) == up_of(stage):
        return geometry
    # The least turn, which takes Y up facing +Z to Z up facing -Y.
    turn = Gf.Rotation(Gf.Vec3d(*map(float, geometry.up)), Gf.Vec3d(*up_of(stage)))
    return edits.transformed(geometry, np.array(Gf.Matrix4d().SetRotate(turn)).round(15))


def _inside(geometry: Geometry, place: Array, name: str) -> Geometry:
    if not np.isfinite(place).all() or np.linalg.det(place) == 0:
        raise InputError(f"{name}: its transform has no inverse. Remove the scale of zero.")
    return edits.transformed(geometry, np.linalg.inv(place))


def _label(geometry: Geometry, name: str) -> str | None:
    own = geometry.attributes.get(name)
    return own.labels[0] if own is not None and len(own.labels) == 1 else None


def _curve_form(curves: Geometry, time: Usd.TimeCode) -> dict[str, str]:
    basis: str = curves.basis
    if basis == "linear" and _label(curves, CURVE_BASIS) == "catmullRom":
        basis = "catmullRom"
    is_spline = basis in ("bspline", "catmullRom")
    ends, corners = np.cumsum(curves.counts), curves.corners
    are_closed = (
        len(ends) > 0
        and (curves.counts >= 4).all()
        and (corners[ends - 1] == corners[ends - curves.counts]).all()
    )
    # All frames have one wrap. Ends that meet look the same as a loop, except on a spline.
    if are_closed and (is_spline or time.IsDefault()):
        wrap = "periodic"
    else:
        wrap = (_label(curves, CURVE_WRAP) or "pinned") if is_spline else "nonperiodic"
    if basis == "linear":
        return {"type": "linear", "wrap": wrap}
    return {"type": "cubic", "basis": basis, "wrap": wrap}


def _separated(curves: Geometry, is_periodic: bool) -> Geometry:
    """USD's curves cannot share points, so each gets its own, in order."""
    places, _, sizes = edits.places_in_elements(curves.counts)
    corners = np.flatnonzero(places < sizes - is_periodic)
    picks = {"corner": corners, "point": curves.corners[corners]}
    attributes = {
        name: Attribute(own.values[picks[own.domain]], "point", own.labels)
        if own.domain in picks
        else own
        for name, own in curves.attributes.items()
    }
    points, counts = curves.points[picks["point"]], curves.counts - is_periodic
    return replace(curves, points=points, counts=counts, indices=None, attributes=attributes)


def _integers(values: Array) -> Vt.IntArray:
    return Vt.IntArray.FromNumpy(np.ascontiguousarray(values, np.int32).ravel())


def _slot(name: str, own: Attribute, kind: str) -> _Slot:
    width, is_float = edits.width_of(own), own.values.dtype.kind == "f"
    slot = _Slot(name, name, Sdf.ValueTypeNames.StringArray, None, _INTERPOLATIONS[own.domain])
    if own.labels and width == 1:
        slot.values, slot.indices = Vt.StringArray(list(own.labels)), _integers(own.values)
    elif own.labels:
        slot.values = Vt.StringArray([own.labels[code] for code in own.values.ravel()])
        slot.element_size = width
    else:
        size = width if 2 <= width <= 4 else 1
        word = ("float" if is_float else "int") + (str(size) if size > 1 else "")
        if UV_SET.fullmatch(name) and word == "float2":
            word = "texCoord2f"
        elif name in ("color", "groom_color") and word in ("float3", "float4"):
            word = f"color{size}f"
        slot.type, slot.element_size = Sdf.ValueTypeNames.Find(word + "[]"), width // size
        numbers = np.ascontiguousarray(own.values, np.float32 if is_float else np.int32)
        slot.values = slot.type.type.pythonClass.FromNumpy(
            numbers.reshape((-1, size) if size > 1 else -1)
        )

    primvar, known_width = PRIMVARS.get(name, (None, 0))
    fits = known_width in (None, width) and not own.labels and is_float != (name == "root_face")
    is_reserved = name.startswith("skel:") or name.split(":")[-1] == "indices"
    if name == "velocity" and edits.is_floats(own, 3) and own.domain == "point":
        slot.name = "velocities"
    elif fits and (name == "normal" or (name == "width" and kind != "mesh")):
        slot.name = str(primvar)
    elif fits and name != "width":
        slot.name = f"primvars:{primvar}"
    elif (
        is_reserved
        or name in dict(PRIMVARS.values())
        or not Sdf.Path.IsValidNamespacedIdentifier(name)
    ):
        slot.name, slot.is_disguised = f"primvars:{Tf.MakeValidIdentifier(name)}_", True
    else:
        slot.name = f"primvars:{name}"
    return slot


def _slots(geometry: Geometry) -> list[_Slot]:
    slots: dict[str, _Slot] = {}
    for name, own in geometry.attributes.items():
        # An empty frame has no labels either, so the type of its integers is unknown.
        is_unknown = len(own.values) == 0 and own.values.dtype.kind != "f" and not own.labels
        if is_unknown or name in (CURVE_BASIS, CURVE_WRAP, METERS_PER_UNIT):
            continue
        slot = _slot(name, own, geometry.kind)
        while slot.name in slots:
            slot.name, slot.is_disguised = slot.name + "_", True
        slots[slot.name] = slot
    return list(slots.values())


def _require_same_form(prim: Usd.Prim, slots: list[_Slot]) -> None:
    for slot in slots:
        old = prim.GetAttribute(slot.name)
        if not (old and old.HasAuthoredValue()):
            continue
        is_same_domain = old.GetMetadata("interpolation") in (None, slot.interpolation)
        if old.GetTypeName().type != slot.type.type or not is_same_domain:
            raise InputError(
                f"{old.GetPath()} already has another type or interpolation. Write to a new prim."
            )


def _set_slot(prim: Usd.Prim, slot: _Slot, time: Usd.TimeCode) -> None:
    attribute = prim.GetAttribute(slot.name) or prim.CreateAttribute(slot.name, slot.type, False)
    attribute.Set(slot.values, time)
    if slot.name != "velocities":
        attribute.SetMetadata("interpolation", slot.interpolation)
    if slot.element_size > 1:
        attribute.SetMetadata("elementSize", slot.element_size)
    if slot.is_disguised:
        attribute.SetCustomDataByKey(ORIGINAL_NAME, slot.original)
    primvar = UsdGeom.Primvar(attribute)
    if slot.indices is not None:
        primvar.SetIndices(slot.indices, time)
    elif primvar and primvar.IsIndexed():
        primvar.BlockIndices()


def _set_positions(prim: Usd.Prim, points: Array, time: Usd.TimeCode) -> None:
    shape = UsdGeom.PointBased(prim)
    shape.GetPointsAttr().Set(Vt.Vec3fArray.FromNumpy(np.ascontiguousarray(points, "f")), time)
    box = np.array([points.min(0), points.max(0)]) if len(points) else np.zeros((2, 3))
    widths = prim.GetAttribute("widths")
    box += np.max(np.asarray((widths and widths.Get(time)) or ()), initial=0) * np.array(
        [[-0.5], [0.5]]
    )
    shape.GetExtentAttr().Set(Vt.Vec3fArray.FromNumpy(box.astype("f")), time)


def _time_code(time: float | Usd.TimeCode | None) -> Usd.TimeCode:
    return Usd.TimeCode.Default() if time is None else Usd.TimeCode(time)


def _for_reading(time: Usd.TimeCode) -> Usd.TimeCode:
    return Usd.TimeCode.EarliestTime() if time.IsDefault() else time


def _place_at(stage: Usd.Stage, path: Sdf.Path, time: Usd.TimeCode) -> Array:
    while not stage.GetPrimAtPath(path):
        path = path.GetParentPath()
    return place_of(stage.GetPrimAtPath(path), _for_reading(time))


def to_prim(
    geometry: Geometry,
    stage: Usd.Stage,
    path: str | Sdf.Path,
    time: float | Usd.TimeCode | None = None,
) -> Usd.Prim:
    """Defines a Mesh, BasisCurves or Points. Call it again with each `time` to animate it.

    The geometry is taken as in the stage's space, whatever the transforms above it, and is turned
    to the stage's up axis. A far origin goes in the new prim's translation.
    """
    name, time = str(path), _time_code(time)
    if not (
        Sdf.Path.IsValidPathString(name)
        and Sdf.Path(name).IsAbsolutePath()
        and Sdf.Path(name).IsPrimPath()
    ):
        raise InputError(f"{name!r} is not the path of a prim. Write one such as /World/hair.")
    path, geometry = Sdf.Path(name), _checked(geometry, name)
    old, type_name = stage.GetPrimAtPath(path), _TYPES[geometry.kind]
    if old and old.GetTypeName() not in ("", type_name):
        raise InputError(
            f"{name} is a {old.GetTypeName()}, and not a {type_name}. Choose another path."
        )
    is_new = not (old and old.GetTypeName())
    geometry = _inside(_upright(geometry, stage), _place_at(stage, path, time), name)
    form: dict[str, str] = {}
    creases: dict[str, list[Any]] = {}
    if geometry.kind == "mesh":
        geometry, scheme, creases = split_subdivision(geometry)
        form = {"orientation": "rightHanded", "subdivisionScheme": scheme}
    if geometry.kind == "curves":
        form = _curve_form(geometry, time)
        geometry = _separated(geometry, form["wrap"] == "periodic")
    slots = _slots(geometry)
    if old:
        _require_same_form(old, slots)

    prim = stage.DefinePrim(path, type_name)
    origin = origin_for(geometry.points) if is_new else np.zeros(3)
    if origin.any():
        UsdGeom.Xformable(prim).AddTranslateOp().Set(Gf.Vec3d(*origin))
    if is_new or len(geometry.counts):
        for key, token in form.items():
            prim.GetAttribute(key).Set(token)
    if geometry.kind == "mesh":
        prim.GetAttribute("faceVertexCounts").Set(_integers(geometry.counts), time)
        prim.GetAttribute("faceVertexIndices").Set(_integers(geometry.corners), time)
        for key, values in creases.items():
            prim.GetAttribute(key).Set(values, time)
    elif geometry.kind == "curves":
        prim.GetAttribute("curveVertexCounts").Set(_integers(geometry.counts), time)
    for slot in slots:
        _set_slot(prim, slot, time)
    _set_positions(prim, geometry.points - origin, time)
    return prim


def set_points(
    prim: Usd.Prim | Usd.SchemaBase, geometry: Geometry, time: float | Usd.TimeCode | None = None
) -> None:
    """Gives a prim the points of a deformed copy of it. Only its points and extent change."""
    prim, time = prim.GetPrim(), _time_code(time)
    if not (prim and prim.IsA(UsdGeom.PointBased)):
        raise InputError(f"{prim} has no points. Choose a Mesh, BasisCurves or Points.")
    name = str(prim.GetPath())
    cloud = _checked(Geometry(geometry.points, up=geometry.up), name)
    read_at = _for_reading(time)
    count = len(prim.GetAttribute("points").Get(read_at) or ())
    if count != len(cloud.points):
        raise InputError(
            f"{name} has {count} points, but the geometry has {len(cloud.points)}. Use to_prim."
        )
    cloud = _inside(_upright(cloud, prim.GetStage()), place_of(prim, read_at), name)
    _set_positions(prim, cloud.points, time)
