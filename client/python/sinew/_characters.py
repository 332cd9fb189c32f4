"""A skeleton, one clip of its animation, and the mesh that it carries."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from sinew._values import Array, Asset, Geometry


@dataclass(eq=False)
class Joint:
    """`bind` is its 4 by 4 matrix in the scene at rest, for column vectors.

    Where no channel says otherwise, it is scaled, turned by the quaternion x, y, z, w, and moved,
    within its `parent`, which is an earlier joint.
    """

    name: str
    parent: int | None = None
    bind: Array = field(default_factory=lambda: np.eye(4))
    translation: Sequence[float] = (0, 0, 0)
    rotation: Sequence[float] = (0, 0, 0, 1)
    scale: Sequence[float] = (1, 1, 1)


@dataclass(eq=False)
class Morph:
    """Moves the listed `points` by `offsets`, of shape (n, 3), times its weight."""

    name: str
    points: Array
    offsets: Array
    weight: float = 0


@dataclass(eq=False)
class Channel:
    """The keys of one property of joint or morph `index`, with `times` in seconds from frame 1.

    `values` has a row for each key. A cubic key's row holds three values: the slope per second
    before it, its own, and the slope after.
    """

    target: Literal["translation", "rotation", "scale", "morph"]
    index: int
    times: Array
    values: Array
    interpolation: Literal["linear", "step", "cubic"] = "linear"


@dataclass(eq=False)
class Character:
    """`mesh` is at rest, in the scene's space.

    `influences` and `weights` have a row of joints and of shares for each point. A skinned mesh has
    at least two columns; one means rigid parts. `start_frame` is where its clip starts, if that
    is not frame 1. It moves no key. `write` takes materials from `asset`.
    """

    joints: list[Joint]
    mesh: Geometry | None = None
    influences: Array = field(default_factory=lambda: np.zeros((0, 0), np.int32))
    weights: Array = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    channels: list[Channel] = field(default_factory=list)
    morphs: list[Morph] = field(default_factory=list)
    name: str = ""
    start_frame: float | None = None
    asset: Asset | None = field(default=None, repr=False)

    @property
    def frame_count(self) -> int:
        """Of its clip, at 24 frames a second, with both ends."""
        seconds = max((float(np.max(own.times, initial=0)) for own in self.channels), default=0)
        # A last key is stored as a float32, so it may lie just past its frame.
        return 1 + int(np.ceil(max(24 * seconds - 1e-3, 0)))
