"""Matrices as the translations, angles and scales that rigs take."""

import math
from collections.abc import Iterable

from mathutils import Euler, Matrix, Quaternion, Vector

from .sampling import xyz

_MOST_SHEAR = 1e-3


def is_sheared(matrix: Matrix) -> bool:
    x, y, z = (axis.normalized() for axis in matrix.to_3x3().col)
    return bool(max(abs(x.dot(y)), abs(y.dot(z)), abs(z.dot(x))) > _MOST_SHEAR)


def degrees(turns: Iterable[Quaternion]) -> list[dict[str, float]]:
    """Angles about X, Y and Z, each as near as can be to the one before."""
    angles, result = Euler(), []
    before = None
    for turn in turns:
        if before is None or tuple(turn) != before:  # Rounding must not set a still one drifting.
            angles, before = turn.to_euler("XYZ", angles), tuple(turn)
        result.append(xyz(map(math.degrees, angles)))
    return result


def turn_clear_of_lock(turns: list[Quaternion]) -> Quaternion:
    """A fixed turn to take out of these first, so that their angles change smoothly.

    Angles jump when the X axis passes the vertical, as it does in any upright capsule.
    """
    ups = [turn.conjugated() @ Vector((0, 0, 1)) for turn in turns]

    def steepness(axis: Vector) -> float:
        return float(max(abs(axis.dot(up)) for up in ups))

    first = Vector((1, 0, 0))
    if steepness(first) < 0.95 or all(turn == turns[0] for turn in turns):
        return Quaternion()
    axes = [Vector((x, y, z)).normalized() for x in (0, 1) for y in (0, 1, -1) for z in (0, 1, -1)]
    return min((axis for axis in axes if axis.length), key=steepness).rotation_difference(first)
