"""A mesh's subdivision scheme, creases and corners, to and from attributes."""

import warnings
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from pxr import Usd, UsdGeom

from sinew._values import Attribute, Geometry
from sinew.usd._edits import is_floats, places_in_elements
from sinew.usd._names import CORNER_SHARPNESS, CREASE, SUBDIVISION

_SCHEMES = ("none", "catmullClark", "loop", "bilinear")
_ARRAYS = (
    "creaseIndices",
    "creaseLengths",
    "creaseSharpnesses",
    "cornerIndices",
    "cornerSharpnesses",
)


def _edges(mesh: Geometry) -> list[tuple[int, int]]:
    """The one that starts at each corner, lower end first."""
    places, firsts, sizes = places_in_elements(mesh.counts)
    ends = np.sort([mesh.corners, mesh.corners[firsts + (places + 1) % sizes]], axis=0)
    return list(zip(*ends.tolist()))


def _creases(mesh: Geometry, prim: Usd.Prim, time: Usd.TimeCode) -> dict[str, Attribute]:
    indices, lengths, sharpnesses, corners, peaks = (
        list(prim.GetAttribute(name).Get(time) or ()) for name in _ARRAYS
    )
    if not (
        all(length > 0 for length in lengths)
        and sum(lengths) == len(indices)
        and len(sharpnesses) in (len(lengths), len(indices) - len(lengths))
        and len(corners) == len(peaks)
        and all(0 <= point < len(mesh.points) for point in indices + corners)
    ):
        warnings.warn(
            f"{mesh.name} has creases that do not fit its points, so they are left out.",
            stacklevel=5,
        )
        return {}
    if len(sharpnesses) == len(lengths):
        sharpnesses = list(np.repeat(sharpnesses, np.array(lengths, int) - 1))
    chains = np.split(indices, np.cumsum(lengths, dtype=int)[:-1])
    edges = [(min(ends), max(ends)) for chain in chains for ends in pairwise(chain)]
    attributes = {}
    if sharp := dict(zip(edges, sharpnesses)):
        values = np.array([sharp.get(edge, 0) for edge in _edges(mesh)], np.float32)
        attributes[CREASE] = Attribute(values, "corner")
    if corners:
        attributes[CORNER_SHARPNESS] = Attribute(np.zeros(len(mesh.points), np.float32))
        attributes[CORNER_SHARPNESS].values[corners] = peaks
    for own in attributes.values():
        own.values[np.isposinf(own.values)] = UsdGeom.Mesh.SHARPNESS_INFINITE
    return attributes


def with_subdivision(mesh: Geometry, prim: Usd.Prim, time: Usd.TimeCode) -> Geometry:
    attributes = dict(mesh.attributes) | _creases(mesh, prim, time)
    scheme = prim.GetAttribute("subdivisionScheme").Get()
    if scheme != "none" and len(mesh.counts):
        # USD ignores the normals of a subdivision surface, so they may be anything.
        attributes.pop("normal", None)
        attributes[SUBDIVISION] = Attribute(np.zeros(len(mesh.counts), "i"), "element", [scheme])
    return replace(mesh, attributes=attributes)


def split_subdivision(mesh: Geometry) -> tuple[Geometry, str, dict[str, list[Any]]]:
    """The mesh without those attributes, its scheme, and its arrays by their names in USD."""
    attributes, scheme = dict(mesh.attributes), "none"
    arrays: dict[str, list[Any]] = {}
    if (own := attributes.get(SUBDIVISION)) and own.labels:
        used = [own.labels[value] for value in np.unique(own.values)]
        if len(used) == 1 and used[0] in _SCHEMES:
            scheme = used[0]
            del attributes[SUBDIVISION]
    if is_floats(attributes.get(CREASE), 1) and attributes[CREASE].domain == "corner":
        pairs = zip(_edges(mesh), attributes.pop(CREASE).values.ravel().tolist())
        sharp = {edge: value for edge, value in sorted(pairs) if value > 0}
        arrays["creaseIndices"] = [point for edge in sharp for point in edge]
        arrays["creaseLengths"] = [2] * len(sharp)
        arrays["creaseSharpnesses"] = list(sharp.values())
    own = attributes.get(CORNER_SHARPNESS)
    if own is not None and is_floats(own, 1) and own.domain == "point":
        values = attributes.pop(CORNER_SHARPNESS).values.ravel()
        arrays["cornerIndices"] = np.flatnonzero(values > 0).tolist()
        arrays["cornerSharpnesses"] = values[values > 0].tolist()
    return replace(mesh, attributes=attributes), scheme, arrays
