"""Geometry, images and documents, as plain data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sinew._errors import InputError
from sinew._schema import Message, message

Array = NDArray[Any]
Kind = Literal["points", "curves", "mesh"]
Domain = Literal["constant", "element", "point", "corner"]
Basis = Literal["linear", "bezier", "bspline"]

# The constant attribute that gives the size of a geometry's unit, where that is known.
METERS_PER_UNIT = "meters_per_unit"

AXES = {
    sign + name: tuple((-1.0 if sign == "-" else 1.0) if own == name else 0.0 for own in "xyz")
    for sign in ("", "+", "-")
    for name in "xyz"
}


def parse_axis(word: str) -> tuple[float, ...]:
    if str(word).lower() not in AXES:
        raise InputError(f"{word!r} is not an axis. Write one such as 'z' or '-y'.")
    return AXES[word.lower()]


def usual_forward(up: Sequence[float]) -> tuple[float, float, float]:
    """How a character usually faces: along -Y if Z is up, and else along +Z."""
    return (0.0, -up[2], 0.0) if up[2] else (0.0, 0.0, 1.0)


@dataclass(eq=False)
class Attribute:
    """Values that ride on geometry, of shape (n,) or (n, width).

    An element is a face or a curve, and a corner is one use of a point by an element. With
    `labels`, the values are integers that index them.
    """

    values: Array
    domain: Domain = "point"
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class Asset:
    """The file that a value was read from, which holds its materials, rig and all else.

    It has no public fields. `read` makes one, and results that deform the value carry it on.
    """

    file: bytes = field(repr=False)  # The node that read it.
    is_character: bool = False
    frame: float = 1  # At which a result poses it.
    frames_per_second: float = 0

    def file_node(self) -> Message:
        return type(message("File")).FromString(self.file)


@dataclass(eq=False)
class Geometry:
    """A mesh, curves or points. Polygons may be of any size, and seams unwelded.

    `points` has shape (n, 3). Results are float32, or float64 when far from the origin. `counts`
    has the number of corners of each face or curve, and `indices` the point of each corner; None
    means that they come in order. A strand of hair starts at its root. `forward` is the way that a
    character faces: by default +Z, or -Y if Z is up. `name` is what messages call it. `write` puts
    the points back into `asset`.
    """

    points: Array
    counts: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    indices: Array | None = None
    kind: Kind = "points"
    attributes: dict[str, Attribute] = field(default_factory=dict)
    basis: Basis = "linear"
    up: Sequence[float] = (0, 1, 0)
    forward: Sequence[float] | None = None
    name: str = ""
    asset: Asset | None = field(default=None, repr=False)

    @staticmethod
    def mesh(points: ArrayLike, faces: Array | Sequence[Sequence[int]], **more: Any) -> Geometry:
        """Takes faces as an array of shape (n, corners), or as lists of any lengths."""
        if isinstance(faces, np.ndarray) and faces.ndim == 2:
            counts, indices = np.full(len(faces), faces.shape[1]), faces.ravel()
        else:
            counts = np.array([len(face) for face in faces], int)
            indices = np.array([point for face in faces for point in face])
        return Geometry(np.asarray(points), counts, indices, "mesh", **more)

    @staticmethod
    def curves(strands: Array | Sequence[ArrayLike], **more: Any) -> Geometry:
        """Takes an array of shape (strands, points, 3), or an array for each strand."""
        if isinstance(strands, np.ndarray) and strands.ndim == 3:
            counts = np.full(len(strands), strands.shape[1])
            return Geometry(strands.reshape(-1, strands.shape[2]), counts, None, "curves", **more)
        arrays = [np.asarray(strand) for strand in strands]
        if any(array.shape[1:] != (3,) for array in arrays):
            raise InputError("Each strand must have shape (points, 3).")
        points = np.concatenate([np.zeros((0, 3), np.float32), *arrays])
        return Geometry(points, np.array([len(a) for a in arrays], int), None, "curves", **more)

    @staticmethod
    def landmarks(places: Mapping[str, ArrayLike], **more: Any) -> Geometry:
        """Named points, which steer a fit."""
        names = Attribute(np.arange(len(places)), "point", list(places))
        return Geometry(np.array(list(places.values()), float), attributes={"name": names}, **more)

    @property
    def corners(self) -> Array:
        """The point of each corner."""
        return np.arange(np.sum(self.counts)) if self.indices is None else np.asarray(self.indices)

    def elements(self) -> list[Array]:
        """The points of each face or curve, as indices."""
        return np.split(self.corners, np.cumsum(self.counts))[:-1]


@dataclass(eq=False)
class Image:
    """Bytes of shape (height, width, 1 or 3), from the top row down."""

    pixels: Array
    name: str = ""


@dataclass
class Document:
    """The bytes of a file that only its own program takes apart."""

    content: bytes
    format: Literal["glsl", "vdb", "checkpoint"]
    name: str = ""


@dataclass(eq=False)
class NurbsSurface:
    """`points` has rows of x, y, z and a weight that is not multiplied in. u runs fastest."""

    points: Array
    u_knots: Sequence[float]
    v_knots: Sequence[float]
    u_order: int = 4
    v_order: int = 4
    name: str = ""


@dataclass(eq=False)
class Nurbs:
    """NURBS surfaces, such as muscles. The axes are as in Geometry."""

    surfaces: list[NurbsSurface]
    up: Sequence[float] = (0, 1, 0)
    forward: Sequence[float] | None = None
    name: str = ""
