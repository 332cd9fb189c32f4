# mypy: disable-error-code="valid-type"
"""The setup of muscles and skin. Numbers are named as the parameters of the nodes.

Places and lengths are in the skinned mesh's own space, at rest, so they go where it goes.
"""

from typing import Any

import bpy
from bpy.props import (
    CollectionProperty,
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..setups import Setup, changed
from ..sliders import slider
from ..steering import is_mesh

STATIC_FORCES = ("bound", "attach", "slide", "max_slide", "fat_keep", "stretch", "compress", "bend")
DYNAMIC_FORCES = ("mass", "damping", "gravity")
FORCES = STATIC_FORCES + DYNAMIC_FORCES
MUSCLE_LENGTHS = ("radius", "up_radius", "lift")
MUSCLE_SHAPE = ("belly", "origin_tendon", "insertion_tendon", "tendon_radius", "twist")
MUSCLE_TENSION = ("gain", "lead_seconds", "contraction", "volume_preservation")
MUSCLE_JIGGLE = ("jiggle", "jiggle_frequency", "jiggle_damping")
MUSCLE_NUMBERS = MUSCLE_SHAPE + MUSCLE_TENSION + MUSCLE_JIGGLE


class SINEW_PG_attachment(bpy.types.PropertyGroup):
    position: FloatVectorProperty(
        name="At Rest", subtype="TRANSLATION", step=0.1, precision=3, options=set(), update=changed
    )
    bone: StringProperty(name="Bone", description="What carries it", update=changed)
    second_bone: StringProperty(name="And", description="This carries it too", update=changed)
    second_share: slider("Muscle.Attachment.second_share", "Share")


class SINEW_PG_muscle(bpy.types.PropertyGroup):
    name: StringProperty(name="Name", update=changed)
    path: CollectionProperty(type=SINEW_PG_attachment)
    up: FloatVectorProperty(name="Up", subtype="XYZ", options=set(), update=changed)
    radius: slider("Muscle.radius", "Radius", default=0.03)
    up_radius: slider("Muscle.up_radius", "Outward Radius", default=0.03)
    lift: slider("Muscle.lift", "Lift")
    belly: slider("Muscle.belly", "Belly")
    origin_tendon: slider("Muscle.origin_tendon", "First Tendon")
    insertion_tendon: slider("Muscle.insertion_tendon", "Last Tendon")
    tendon_radius: slider("Muscle.tendon_radius", "Tendon Radius")
    twist: slider("Muscle.twist", "Twist")
    activation: slider("Muscle.activation", "Activation", takes_keys=True)
    gain: slider("Muscle.gain", "Gain")
    lead_seconds: slider("Muscle.lead_seconds", "Lead")
    contraction: slider("Muscle.contraction", "Contraction")
    volume_preservation: slider("Muscle.volume_preservation", "Keep Volume")
    jiggle: slider("Muscle.jiggle", "Jiggle")
    jiggle_frequency: slider("Muscle.jiggle_frequency", "Frequency")
    jiggle_damping: slider("Muscle.jiggle_damping", "Damping")


class SINEW_PG_skin_groups(bpy.types.PropertyGroup):
    """The vertex group of each force."""

    __annotations__ = {
        force: StringProperty(
            name="Vertex Group", description="Its weights multiply the number", update=changed
        )
        for force in FORCES
    }


def _show(settings: Any, context: bpy.types.Context) -> None:
    views = (
        (settings.id_data, "SKIN"),
        (settings.muscle_mesh, "BENEATH"),
        (settings.bones, "BENEATH"),
        (settings.source, "ORIGINAL"),
    )
    layer = context.view_layer
    shown = [
        (obj, view == settings.view) for obj, view in views if obj and obj.name in layer.objects
    ]
    for obj, is_shown in shown:
        obj.hide_set(not is_shown, view_layer=layer)


class SINEW_PG_skin(Setup):
    source: PointerProperty(
        type=bpy.types.Object,
        name="Mesh",
        description="With an Armature modifier",
        poll=is_mesh,
        update=changed,
    )
    bones: PointerProperty(
        type=bpy.types.Object,
        name="Bones",
        description="Rigid meshes under the skin. Each face follows its heaviest vertex group",
        poll=is_mesh,
        update=changed,
    )
    muscle_mesh: PointerProperty(type=bpy.types.Object, description="It shows the muscles")
    view: EnumProperty(
        name="Show",
        items=[
            ("SKIN", "Skin", "The result", 0),
            ("BENEATH", "Beneath", "The muscles and bones", 1),
            ("ORIGINAL", "Original", "Plain skinning, to compare", 2),
        ],
        options=set(),
        update=_show,
    )
    muscles: CollectionProperty(type=SINEW_PG_muscle)
    active_muscle: IntProperty(name="Muscle", options=set())
    baked_frames: StringProperty(description="Empty if there is no bake")

    groups: PointerProperty(type=SINEW_PG_skin_groups)
    bound: slider("Skin.bound", "Bound")
    attach: slider("Skin.attach", "Attach")
    slide: slider("Skin.slide", "Slide")
    max_slide: slider("Skin.max_slide", "Max Slide")
    fat_keep: slider("Skin.fat_keep", "Fat Kept")
    stretch: slider("Skin.stretch", "Stretch")
    compress: slider("Skin.compress", "Compress")
    bend: slider("Skin.bend", "Bend")
    mass: slider("Skin.mass", "Mass")
    damping: slider("Skin.damping", "Damping")
    gravity: slider("Skin.gravity", "Gravity")
    reach: slider("Skin.reach", "Reach")
    spread: slider("Skin.spread", "Spread")
