"""Changes of axes, size and place, as a job's file node makes them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sinew._errors import InputError
from sinew._provenance import inputs_of, note_made_from
from sinew._values import Array, Attribute, Geometry, parse_axis, usual_forward

_LENGTHS = {
    *("width", "radius", "up_radius", "groom_width", "voxel_size"),
    *("rest_thickness", "thickness", "ray_distance", "fat"),
}


def _rotation(up: Sequence[float], forward: Sequence[float] | None) -> Array:
    """Turns a character that is Y up and faces +Z to stand and face so."""
    forward = usual_forward(up) if forward is None else forward
    if abs(np.dot(up, forward)) > 1e-3:
        raise InputError(f"A head cannot stand along {tuple(up)} and face {tuple(forward)}.")
    return np.column_stack([np.cross(up, forward), up, forward])


def _mapped(values: Array, matrix: Array, offset: Array | float = 0) -> Array:
    return np.reshape(np.reshape(values, (-1, 3)) @ matrix.T + offset, np.shape(values))


def _placed_values(name: str, values: Array, turn: Array, scale: float, offset: Array) -> Array:
    values = np.asarray(values)
    if values.dtype.kind != "f":
        return values
    if name in _LENGTHS:
        return values * scale
    if values.size % 3 != 0:
        return values
    if name in ("normal", "axes"):
        return _mapped(values, turn)
    if name in ("velocity", "acceleration"):
        return _mapped(values, scale * turn)
    return _mapped(values, scale * turn, offset) if name == "rest_position" else values


def _with_faces_flipped(mesh: Geometry) -> Geometry:
    """Each face keeps its first corner."""
    counts = np.repeat(mesh.counts, mesh.counts)
    firsts = np.repeat(np.cumsum(mesh.counts) - mesh.counts, mesh.counts)
    order = firsts + (firsts - np.arange(len(firsts))) % counts
    attributes = {
        name: replace(own, values=own.values[order]) if own.domain == "corner" else own
        for name, own in mesh.attributes.items()
    }
    return replace(mesh, indices=mesh.corners[order], attributes=attributes)


def place(
    geometry: Geometry,
    *,
    mirror: str | None = None,
    up: str | None = None,
    forward: str | None = None,
    space_of: Geometry | None = None,
    scale: float = 1,
    offset: Sequence[float] = (0, 0, 0),
) -> Geometry:
    """A copy that is mirrored, turned, scaled and moved, in that order. Axes are such as "-y".

    `up` and `forward` state how it stands. Only with `space_of` is it then turned, to stand as
    that geometry does. Normals, velocities and widths follow the points.
    """
    if not (math.isfinite(scale) and scale > 0):
        raise InputError(f"A scale must be over 0, and this is {scale}.")
    shift = np.asarray(offset, float)
    if shift.shape != (3,) or not np.isfinite(shift).all():
        raise InputError("An offset must be three finite numbers.")
    if np.shape(geometry.points)[1:] != (3,):
        raise InputError(f"{geometry.name or 'The geometry'}: its points must have shape (n, 3).")
    placed = replace(geometry)
    if up is not None:
        placed.up, placed.forward = parse_axis(up), None
    if forward is not None:
        placed.forward = parse_axis(forward)
    own_axes, turn = _rotation(placed.up, placed.forward), np.eye(3)
    if space_of is not None:
        placed.up, placed.forward = space_of.up, space_of.forward
        turn = _rotation(placed.up, placed.forward) @ own_axes.T
    if mirror is not None:
        turn = turn @ np.diag(1 - 2 * np.abs(parse_axis(mirror)))
    placed.points = _mapped(geometry.points, scale * turn, shift)
    placed.attributes = {
        name: Attribute(
            _placed_values(name, own.values, turn, scale, shift), own.domain, own.labels
        )
        for name, own in geometry.attributes.items()
    }
    if mirror is not None and placed.kind == "mesh":
        placed = _with_faces_flipped(placed)
    note_made_from(placed, inputs_of([geometry]))
    return placed
