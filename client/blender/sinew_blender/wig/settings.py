# mypy: disable-error-code="valid-type"
"""What a .blend keeps of a wig."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)

from .. import steering
from ..setups import Setup, changed
from ..sliders import integer, slider

HAIR_TYPES = ("CURVES", "CURVE", "MESH")
FACINGS = {"-Y": (0, -1, 0), "+Y": (0, 1, 0), "-X": (-1, 0, 0), "+X": (1, 0, 0)}


def _is_hair(_settings: Any, obj: bpy.types.Object) -> bool:
    return obj.type in HAIR_TYPES


def _facing(side: str) -> Any:
    return EnumProperty(
        name=side,
        description="The way that this head looks in the world, when Refit is pressed",
        items=[(word, word, "", number) for number, word in enumerate(FACINGS)],
        options=set(),
        update=changed,
    )


def _keeps_facing() -> Any:
    return BoolProperty(
        name="Exact",
        description="The head stands along +Z and faces this way, whatever its shape suggests",
        options=set(),
        update=changed,
    )


class Heads:
    """What is picked before a refit, and then kept with its result."""

    source: PointerProperty(
        type=bpy.types.Object,
        name="Source",
        description="The head that the hair was groomed on",
        poll=steering.is_mesh,
        update=changed,
    )
    target: PointerProperty(
        type=bpy.types.Object,
        name="Target",
        description="The new head, bust or body",
        poll=steering.is_mesh,
        update=changed,
    )
    method: EnumProperty(
        name="Method",
        items=[
            ("CURVENET", "Curvenet", "Carry the hair in shells, and keep it out of the head", 0),
            ("LANDMARKS", "Landmarks", "The older method, which moves each strand rigidly", 1),
        ],
        options=set(),
        update=changed,
    )
    source_facing: _facing("Source")
    target_facing: _facing("Target")
    source_keeps_facing: _keeps_facing()
    target_keeps_facing: _keeps_facing()
    source_landmarks: steering.landmarks_property("Source")
    target_landmarks: steering.landmarks_property("Target")
    target_scalp: StringProperty(
        name="Scalp", description="Where hair should grow on the new head", update=changed
    )


def _take_surface(picks: Any, _context: bpy.types.Context) -> None:
    if picks.hair is not None and picks.hair.type == "CURVES" and picks.hair.data.surface:
        picks.source = picks.hair.data.surface


class WigPicks(Heads, bpy.types.PropertyGroup):
    hair: PointerProperty(
        type=bpy.types.Object,
        name="Hair",
        description="Hair curves, a curve object or a mesh of cards",
        poll=_is_hair,
        update=_take_surface,
    )
    more_layers: PointerProperty(
        type=bpy.types.Collection,
        name="More Hair",
        description="Further layers and accessories, which are refitted together with the first",
    )


class WigLayer(bpy.types.PropertyGroup):
    hair: PointerProperty(type=bpy.types.Object)
    result: PointerProperty(type=bpy.types.Object, description="Unset for the setup's own object")
    shaping_curvenet: PointerProperty(type=bpy.types.Object)
    shell: PointerProperty(
        type=bpy.types.Object,
        name="Shell",
        description="A closed mesh around the layer, on the source. If empty, one is built",
        poll=steering.is_mesh,
        update=changed,
    )
    source_shaping_curvenet: PointerProperty(
        type=bpy.types.Object,
        name="Shaping Net",
        description="Polylines on the shell, on the source. If empty, twelve knots are proposed",
        poll=steering.is_curve,
        update=changed,
    )
    render_hair: PointerProperty(type=bpy.types.Object)
    density: PointerProperty(
        type=bpy.types.Image,
        name="Density",
        description="Where render hair grows, in the source's UVs. White is full",
        update=changed,
    )
    render_count: integer("GrowHair.count", "Count")


class WigSetup(Heads, Setup):
    layers: CollectionProperty(type=WigLayer)
    curvenet: PointerProperty(type=bpy.types.Object)
    source_curvenet: PointerProperty(
        type=bpy.types.Object,
        name="Source Net",
        description="Polylines on the source's scalp. If empty, ten knots are proposed",
        poll=steering.is_curve,
        update=changed,
    )
    use_animation: BoolProperty(
        name="Export Animation",
        description="In an exported job, seat the hair on the target as it is in each frame",
        options=set(),
    )
    # The heads' rotations at the refit, so that a head may be turned afterwards.
    source_upright: FloatVectorProperty(size=4, subtype="QUATERNION", default=(1, 0, 0, 0))
    target_upright: FloatVectorProperty(size=4, subtype="QUATERNION", default=(1, 0, 0, 0))
    length: slider("CutHair.length", "Length")
    use_tuck: BoolProperty(
        name="Tuck Under Hat",
        description="Press the hair under a hat that is part of the target's mesh",
        options=set(),
        update=changed,
    )
    clearance: slider("SeatHair.clearance", "Clearance")
    keep_length: slider("SeatHair.keep_length", "Keep Length")
