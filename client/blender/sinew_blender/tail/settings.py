# mypy: disable-error-code="valid-type"
"""The setup of a tail. Its sliders are named as the parameters of the node."""

from functools import partial

import bpy
from bpy.props import (
    CollectionProperty,
    PointerProperty,
    StringProperty,
)

from ..setups import Setup, changed
from ..sliders import angle, integer, slider
from ..steering import is_mesh

ANGLES = ("fan", "lift", "swing", "roll", "cup", "bend", "curl", "twist")
SPACING = ("bias", "bunch", "bunch_at", "spread")
MOTION = ("dynamics", "dynamics_frequency", "dynamics_damping", "sway", "sway_frequency")

_keyed = partial(slider, takes_keys=True)


class SINEW_PG_split(bpy.types.PropertyGroup):
    at: _keyed("Tail.Split.at", "At")
    gap: _keyed("Tail.Split.gap", "Gap", default=0.1)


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
    count: integer("Tail.count", "Count", min=1)
    layer_count: integer("Tail.layer_count", "Layers")
    seed: integer("Tail.seed", "Seed", min=0)
    variation: slider("Tail.variation", "Variation")
    length: _keyed("Tail.length", "Length", default=1.5)
    bow: _keyed("Tail.bow", "Bow")

    # A drag stops at the range in which feathers never cross. A typed number may pass it.
    fan: angle("Tail.fan", "Fan")
    lift: angle("Tail.lift", "Lift")
    swing: angle("Tail.swing", "Swing")
    roll: angle("Tail.roll", "Roll")
    cup: angle("Tail.cup", "Cup")
    bend: angle("Tail.bend", "Bend")
    curl: angle("Tail.curl", "Curl")
    twist: angle("Tail.twist", "Twist")

    bias: _keyed("Tail.bias", "Bias")
    bunch: _keyed("Tail.bunch", "Bunch")
    bunch_at: _keyed("Tail.bunch_at", "Bunch At")
    spread: _keyed("Tail.spread", "Spread")
    splits: CollectionProperty(type=SINEW_PG_split)

    dynamics: _keyed("Tail.dynamics", "Lag")
    dynamics_frequency: _keyed("Tail.dynamics_frequency", "Frequency")
    dynamics_damping: _keyed("Tail.dynamics_damping", "Damping")
    sway: _keyed("Tail.sway", "Sway")
    sway_frequency: _keyed("Tail.sway_frequency", "Sway Rate")
