"""Changes to geometry that carry its attributes along. None touches what it is given."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sinew._errors import InputError
from sinew._values import Array, Attribute, Domain, Geometry
from sinew.usd._names import CREASE


def width_of(attribute: Attribute) -> int:
    return int(np.prod(attribute.values.shape[1:]))


def is_floats(attribute: Attribute | None, width: int) -> bool:
    return (
        attribute is not None
        and attribute.values.dtype.kind == "f"
        and width_of(attribute) == width
    )


def count_on(geometry: Geometry, domain: Domain) -> int:
    return {
        "constant": 1,
        "element": len(geometry.counts),
        "point": len(geometry.points),
        "corner": int(geometry.counts.sum()),
    }[domain]


def check_topology(geometry: Geometry, name: str) -> None:
    points, counts, indices = geometry.points, geometry.counts, geometry.indices
    if points.shape[1:] != (3,) or not np.isfinite(points).all():
        raise InputError(f"{name}: its points must be finite, and of shape (n, 3).")
    if geometry.kind == "points":
        return
    total = len(points if indices is None else indices)
    if (counts < 0).any() or counts.sum() != total:
        raise InputError(
            f"{name}: its counts are negative, or do not add up to its {total} corners. Mend them."
        )
    if indices is not None and ((indices < 0) | (indices >= len(points))).any():
        raise InputError(f"{name}: an index is outside its {len(points)} points. Mend it.")


def places_in_elements(counts: Array) -> tuple[Array, Array, Array]:
    """For each corner: its place in its element, and that element's first corner and size."""
    firsts = np.repeat(np.cumsum(counts) - counts, counts)
    return np.arange(len(firsts)) - firsts, firsts, np.repeat(counts, counts)


def _picked(geometry: Geometry, domain: Domain, picks: Array) -> Geometry:
    attributes = {
        name: replace(own, values=own.values[picks]) if own.domain == domain else own
        for name, own in geometry.attributes.items()
    }
    indices = geometry.corners[picks] if domain == "corner" else geometry.indices
    return replace(geometry, attributes=attributes, indices=indices)


def reversed_faces(mesh: Geometry) -> Geometry:
    """Each keeps its first corner."""
    places, firsts, sizes = places_in_elements(mesh.counts)
    flipped = _picked(mesh, "corner", firsts + -places % sizes)
    # A crease is of the edge after its corner, which becomes the edge before it.
    if (own := mesh.attributes.get(CREASE)) and own.domain == "corner":
        flipped.attributes[CREASE] = replace(own, values=own.values[firsts + sizes - 1 - places])
    return flipped


def only_elements(geometry: Geometry, is_kept: Array) -> Geometry:
    if is_kept.all():
        return geometry
    kept = _picked(geometry, "corner", np.repeat(is_kept, geometry.counts))
    return replace(_picked(kept, "element", is_kept), counts=geometry.counts[is_kept])


def transformed(geometry: Geometry, matrix: Array) -> Geometry:
    """`matrix` is 4 by 4 and for row vectors, as USD's are. The points become float64."""
    linear = matrix[:3, :3]
    volume = np.linalg.det(linear)
    attributes = dict(geometry.attributes)

    def change(name: str, width: int, how: Callable[[Array], Array]) -> None:
        if is_floats(attributes.get(name), width):
            own = attributes[name]
            attributes[name] = replace(own, values=how(own.values).astype(np.float32))

    def turn_normals(normals: Array) -> Array:
        normals = normals @ np.linalg.inv(linear).T
        lengths = np.linalg.norm(normals, axis=1, keepdims=True)
        return np.asarray(normals / np.where(lengths > 0, lengths, 1))

    if not np.array_equal(linear, np.eye(3)):
        change("velocity", 3, lambda velocities: velocities @ linear)
        change("width", 1, lambda widths: widths * np.cbrt(abs(volume)))
        if volume != 0:
            change("normal", 3, turn_normals)
    moved = replace(
        geometry, points=geometry.points @ linear + matrix[3, :3], attributes=attributes
    )
    return reversed_faces(moved) if volume < 0 and geometry.kind == "mesh" else moved
