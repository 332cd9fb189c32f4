"""A prim's primvars and subsets, as attributes."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cmp_to_key
from typing import Any

import numpy as np
from pxr import Sdf, Tf, Usd, UsdGeom, Vt

from sinew._values import Array, Attribute, Domain, Geometry
from sinew.usd._edits import count_on, places_in_elements, width_of
from sinew.usd._names import ORIGINAL_NAME, PRIMVARS, UV_SET
from sinew.usd._subsets import with_subsets

_NEVER_LISTS = ("widths", "displayColor", "displayOpacity")


@dataclass
class Varying:
    """For each point of cubic curves: the `varying` values on each side, and how far between."""

    count: int
    before: Array
    after: Array
    shares: Array

    @staticmethod
    def on(curves: Geometry, is_periodic: bool) -> "Varying":
        sizes, is_bezier = curves.counts, curves.basis == "bezier"
        counts = np.maximum((sizes + 2) // 3 if is_bezier else sizes - 2 * (not is_periodic), 1)
        counts[sizes == 0] = 0
        firsts, own = np.repeat(np.cumsum(counts) - counts, sizes), np.repeat(counts, sizes)
        places = places_in_elements(sizes)[0]
        start = places // 3 if is_bezier else places - 1
        before, after = (
            firsts + (side % own if is_periodic else np.clip(side, 0, own - 1))
            for side in (start, start + 1)
        )
        return Varying(int(counts.sum()), before, after, is_bezier * (places % 3) / 3)

    def spread(self, values: Array) -> Array:
        if values.dtype.kind != "f":
            return np.asarray(values[self.before])
        before, after = values[self.before].T, values[self.after].T
        return np.asarray((before + self.shares * (after - before)).T, np.float32)


@dataclass
class _Source:
    attribute: Any
    name: str
    interpolation: str = ""  # If empty, the count of values decides.
    element_size: int = 1
    indices: Any = None


def _is_uv_set(primvar: UsdGeom.Primvar) -> bool:
    """Some exporters give UVs as plain pairs of numbers, under one of the usual names."""
    kind = primvar.GetTypeName()
    return (
        kind.type.pythonClass in (Vt.Vec2fArray, Vt.Vec2dArray, Vt.Vec2hArray)
        and primvar.GetElementSize() == 1
        and not primvar.GetAttr().HasCustomDataKey(ORIGINAL_NAME)
        and (
            kind.role == Sdf.ValueRoleNames.TextureCoordinate
            or primvar.GetPrimvarName().rstrip("_0123456789") in ("st", "uv", "UVMap", "map")
        )
    )


def _uv_sets(primvars: list[UsdGeom.Primvar]) -> dict[str, str]:
    """The attribute of each of a mesh's UV sets, by its primvar's name."""
    names = [own.GetPrimvarName() for own in primvars if _is_uv_set(own)]
    names.sort(key=cmp_to_key(Tf.DictionaryStrcmp))
    sets = {name: name for name in names if UV_SET.fullmatch(name)}
    if "st" in names:
        sets.pop("uv", None)
        sets["st"] = "uv"
    numbered = (f"uv_{number}" if number else "uv" for number in range(len(names)))
    for name in names:
        if name not in sets:
            sets[name] = next(own for own in numbered if own not in sets.values())
    return sets


def _sources(prim: Usd.Prim) -> Iterator[_Source]:
    shape = UsdGeom.PointBased(prim)
    yield _Source(shape.GetNormalsAttr(), "normals", shape.GetNormalsInterpolation())
    yield _Source(shape.GetVelocitiesAttr(), "velocity", "vertex")
    for own in (UsdGeom.Curves(prim), UsdGeom.Points(prim)):
        if own:
            yield _Source(own.GetWidthsAttr(), "widths", own.GetWidthsInterpolation())
    if points := UsdGeom.Points(prim):
        yield _Source(points.GetIdsAttr(), "id", "vertex")
    # Converters from Alembic leave Unreal's groom attributes outside the primvars.
    for attribute in prim.GetAuthoredAttributes():
        if attribute.GetName().startswith("groom_"):
            yield _Source(attribute, attribute.GetName())
    primvars = UsdGeom.PrimvarsAPI(prim).FindPrimvarsWithInheritance()
    uv_sets = _uv_sets(primvars) if prim.IsA(UsdGeom.Mesh) else {}
    for own in primvars:
        if not own.GetPrimvarName().startswith("skel:"):
            yield _Source(
                own.GetAttr(),
                uv_sets.get(own.GetPrimvarName(), own.GetPrimvarName()),
                own.GetInterpolation(),
                own.GetElementSize(),
                own.GetIndicesAttr(),
            )


def _rows(value: Any, is_array: bool) -> tuple[Array, list[str]]:
    """Raises ValueError with the reason to leave it out."""
    if isinstance(value, str | Vt.StringArray | Vt.TokenArray):
        numbers: dict[str, int] = {}
        codes = [
            numbers.setdefault(text, len(numbers)) for text in (value if is_array else [value])
        ]
        return np.array(codes, np.int32).reshape(-1, 1), list(numbers)
    given = np.asarray(value if is_array else [value])
    given = given.reshape(len(given), int(np.prod(given.shape[1:])))
    if given.dtype.kind == "f":
        return given.astype(np.float32), []
    if given.dtype.kind in "biu" and np.array_equal(given.astype(np.int32), given):
        return given.astype(np.int32), []
    raise ValueError("holds neither 32-bit numbers nor text")


def _domain(interpolation: str, geometry: Geometry, count: int) -> Domain:
    if not interpolation and count != 1:
        return "element" if count == len(geometry.counts) else "point"
    if interpolation == "uniform" and geometry.kind != "points":
        return "element"
    if interpolation in ("", "constant", "uniform"):
        return "constant"
    return "corner" if interpolation == "faceVarying" and geometry.kind == "mesh" else "point"


def _read(
    source: _Source, time: Usd.TimeCode, geometry: Geometry, varying: Varying | None
) -> Attribute | None:
    """Raises ValueError with the reason to leave it out."""
    value = source.attribute.Get(time)
    if value is None:
        return None
    rows, labels = _rows(value, source.attribute.GetTypeName().isArray)
    domain = _domain(source.interpolation, geometry, len(rows))
    if len(rows) == 0 and count_on(geometry, domain) > 0:
        return None
    indices = source.indices.Get(time) if source.indices else None
    # A constant may be a list of any length.
    is_list = source.interpolation == "constant" and source.name not in _NEVER_LISTS
    group = len(rows) if is_list and indices is None else max(source.element_size, 1)
    if len(rows) % group:
        raise ValueError("does not fit its elementSize")
    rows = rows.reshape(-1, group * rows.shape[1])
    if indices is not None:
        indices = np.asarray(indices, int)
        if ((indices < 0) | (indices >= len(rows))).any():
            raise ValueError("has an index beyond its values")
        rows = rows[indices]
    varying = varying if source.interpolation in ("varying", "faceVarying") else None
    needed = varying.count if varying else count_on(geometry, domain)
    # Exporters often give one width, and forget to say that it is constant.
    if needed != 1 and len(rows) == 1 and source.name == "widths":
        domain = "constant"
    elif len(rows) != needed:
        raise ValueError(f"has {len(rows)} values, but needs {needed}")
    elif varying:
        rows = varying.spread(rows)
    return Attribute(rows[:, 0] if rows.shape[1] == 1 else rows, domain, labels)


def _name(source: _Source, width: int) -> str:
    known = (
        name for name, own in PRIMVARS.items() if own in ((source.name, None), (source.name, width))
    )
    return source.attribute.GetCustomDataByKey(ORIGINAL_NAME) or next(known, source.name)


def with_primvars(
    geometry: Geometry, prim: Usd.Prim, time: Usd.TimeCode, varying: Varying | None = None
) -> Geometry:
    attributes = dict(geometry.attributes)
    for source in _sources(prim):
        try:
            attribute = _read(source, time, geometry, varying)
        except ValueError as error:
            warnings.warn(f"{source.attribute.GetPath()} {error}, so it is left out.", stacklevel=4)
            continue
        if attribute is not None:
            attributes[_name(source, width_of(attribute))] = attribute
    geometry = replace(geometry, attributes=attributes)
    return replace(geometry, attributes=with_subsets(geometry, prim, time))
