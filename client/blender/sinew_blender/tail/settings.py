# mypy: disable-error-code="valid-type"
"""The setup of a tail. Its sliders are named as the parameters of the node."""

from functools import partial
from math import radians

import bpy
from bpy.props import (
    CollectionProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..setups import Setup, changed
from ..sliders import slider
from ..steering import is_mesh

ANGLES = ("fan", "lift", "swing", "roll", "cup", "bend", "curl", "twist")
SPACING = ("bias", "bunch", "bunch_at", "spread")
MOTION = ("dynamics", "dynamics_frequency", "dynamics_damping", "sway", "sway_frequency")

_keyed = partial(slider, takes_keys=True)


def _angle(name: str, description: str, default: float, low: float, high: float) -> object:
    """A drag stops at the range in which feathers never cross. A typed number may pass it."""
    return FloatProperty(
        name=name,
        description=description,
        default=radians(default),
        min=0 if low == 0 else -100,
        max=radians(359.99) if low == 0 else 100,
        soft_min=radians(low),
        soft_max=radians(high),
        step=100,
        subtype="ANGLE",
        update=changed,
    )


class SINEW_PG_split(bpy.types.PropertyGroup):
    at: _keyed("At", "Its place across the tail", 0.5)
    gap: _keyed("Gap", "A share of the fan", 0.1, 0, 0.9)


class SINEW_PG_tail(Setup):
    spokes: PointerProperty(
        type=bpy.types.Object,
        name="Spokes",
        description="Curves or chains of bones, from root to tip, that pose it in place of sliders",
        poll=lambda _, obj: obj.type in ("CURVE", "ARMATURE"),
        update=changed,
    )
    bone_prefix: StringProperty(
        name="Bones",
        description="What the names of the spokes' bones start with",
        default="spoke",
        update=changed,
    )
    feather: PointerProperty(
        type=bpy.types.Object,
        name="Feather",
        description="A mesh with its base at its origin, along its Y axis. If empty, a peacock's",
        poll=is_mesh,
        update=changed,
    )
    ground: PointerProperty(
        type=bpy.types.Object,
        name="Ground",
        description="The tail stays above this object's XY plane",
        update=changed,
    )
    count: IntProperty(
        name="Count", default=100, min=1, soft_max=300, max=10_000, options=set(), update=changed
    )
    layer_count: IntProperty(name="Layers", default=4, min=1, max=32, options=set(), update=changed)
    seed: IntProperty(name="Seed", min=0, options=set(), update=changed)
    variation: slider("Variation", "Of length, width, bow, place and colour", 1, 0, 2)
    length: _keyed("Length", "Of the longest feather", 1.5, 1e-4, 1e6, subtype="DISTANCE")
    bow: _keyed("Bow", "A factor on the feather's own", 1, 0, 10)

    fan: _angle("Fan", "Between the outer spokes", 120, 0, 280)
    lift: _angle("Lift", "Raises the whole tail", 0, -70, 95)
    swing: _angle("Swing", "Turns it sideways", 0, -180, 180)
    roll: _angle("Roll", "Turns it about its middle spoke", 0, -20, 20)
    cup: _angle("Cup", "Raises each spoke out of the fan's plane", 0, -8, 20)
    bend: _angle("Bend", "Sideways, along its length", 0, -40, 40)
    curl: _angle("Curl", "Towards its face, along its length", 0, -40, 48)
    twist: _angle("Twist", "Along its length", 0, -32, 32)

    bias: _keyed("Bias", "Where the middle feather goes", 0.5, 0.011, 0.989)
    bunch: _keyed("Bunch", "Draws the feathers together", 0)
    bunch_at: _keyed("Bunch At", "The place across the tail that they are drawn to", 0.5)
    spread: _keyed("Spread", "A share of the fan, past the outer spokes", 0)
    splits: CollectionProperty(type=SINEW_PG_split)

    dynamics: _keyed("Lag", "How much the spokes lag and overshoot", 0)
    dynamics_frequency: _keyed("Frequency", "Of the lag at the tips, per second", 2, 1, 4)
    dynamics_damping: _keyed("Damping", "Of the lag", 0.4, 0.2, 0.95)
    sway: _keyed("Sway", "Of the tips in the wind, as a share of the fan", 0, 0, 0.5)
    sway_frequency: _keyed("Sway Rate", "Per second", 0.5, 0, 100)
