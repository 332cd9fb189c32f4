# mypy: disable-error-code="valid-type"
"""The setup of an implicit body, and its rig."""

from collections.abc import Hashable, Iterable
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)

from .. import live, reading, sampling, steering, writing
from ..problems import Problem
from ..service import sinew
from ..setups import Setup, System, changed
from ..sliders import integer, slider
from . import glsl, metaballs

_FIXED: dict[str, Any] = {"options": set(), "update": changed}
_NEST_VOXELS = 2.5


class SINEW_PG_uniform(bpy.types.PropertyGroup):
    kind: EnumProperty(
        items=[("FLOAT", "float", "", 0), ("VEC3", "vec3", "", 1), ("MAT4", "mat4", "", 2)],
        **_FIXED,
    )
    number: FloatProperty(name="Value", update=changed)
    vector: FloatVectorProperty(name="Value", subtype="XYZ", update=changed)
    object: PointerProperty(
        type=bpy.types.Object,
        name="Object",
        description="Gives its location or its matrix, and its motion to the surface near it",
        update=changed,
    )
    radius: slider("GlslField.Proxy.radius", "Radius", default=0.5)


class SINEW_PG_implicit(Setup):
    source: EnumProperty(
        name="Source",
        items=[
            ("METABALLS", "Metaballs", "The elements of a family of metaballs", 0),
            ("GLSL", "GLSL", "A text that defines float sdf(vec3 p)", 1),
        ],
        **_FIXED,
    )
    metaball: PointerProperty(
        type=bpy.types.Object,
        name="Metaball",
        description="Any one of the family",
        poll=lambda _, obj: obj.type == "META",
        update=changed,
    )
    text: PointerProperty(type=bpy.types.Text, name="Text", update=changed)
    uniforms: CollectionProperty(type=SINEW_PG_uniform)
    centre: FloatVectorProperty(
        name="Centre", description="Of the bounds", subtype="TRANSLATION", update=changed
    )
    size: FloatVectorProperty(
        name="Bounds",
        description="The body is cut off at this box",
        default=(4, 4, 4),
        min=1e-6,
        subtype="XYZ_LENGTH",
        update=changed,
    )
    voxel_size: slider("MeshField.voxel_size", "Voxel Size", default=0.05, min=1e-6)
    use_parts: BoolProperty(
        name="Part Attributes",
        description="Add an attribute for each metaball's data, or for each sdf_NAME function",
        default=True,
        **_FIXED,
    )
    circuits: PointerProperty(
        type=bpy.types.Object,
        name="Circuits",
        description="The curve object that receives them",
        poll=steering.is_curve,
        update=changed,
    )
    circuit_part: StringProperty(
        name="Part", description="The part that they fill. If empty, the whole body", **_FIXED
    )
    circuit_count: integer("Circuits.Nest.count", "Count", default=100)
    circuit_carve: slider("Circuits.carve", "Shown")
    circuit_speed: slider("Circuits.speed", "Speed")
    circuit_width: slider("Circuits.width", "Width")


def _add_circuits(rig: "sinew.Rig", settings: Any, body: "sinew.Input") -> None:
    start = sampling.scene_frames()[0]
    nest = rig.add(
        "nest",
        "mesh_field",
        field="field",
        part=settings.circuit_part,
        voxel_size=_NEST_VOXELS * settings.voxel_size,
        motion="none",
    )
    rig.add(
        "circuits",
        "circuits",
        body=rig.add("thickness", "ray_distance", mesh=body, rest_frame=start),
        nests=[{"surface": nest, "count": settings.circuit_count, "rest_frame": start}],
        carve=settings.circuit_carve,
        speed=settings.circuit_speed,
        width=settings.circuit_width,
    )
    rig.add_output("circuits")


def _write_circuits(obj: bpy.types.Object, curves: "sinew.Geometry") -> None:
    writing.curves(obj, curves)
    for spline, points in zip(obj.data.splines, curves.elements()):
        radii = curves.attributes["width"].values[points] / (2 * reading.scale_of(obj))
        spline.points.foreach_set("radius", radii.astype(np.float32))


class Implicit(System):
    name = "implicit"
    settings_class = SINEW_PG_implicit

    def rig(self, owner: bpy.types.Object) -> "sinew.Rig":
        now = live.current_time()
        # Circuits are built at the first frame.
        first = [sampling.scene_frames()[0]] if self.settings(owner).circuits else []
        return self._rig(owner, [*first, now], is_present=True)

    def job(self, owner: bpy.types.Object) -> "sinew.Rig":
        return self._rig(owner, sampling.scene_frames(), is_present=False)

    def outputs(self, owner: bpy.types.Object, rig: "sinew.Rig") -> list[str]:
        return [name for name in ("body", "circuits") if name in rig.outputs]

    def apply(self, owner: bpy.types.Object, frame: "sinew.Frame") -> None:
        writing.mesh(owner, frame["body"])
        circuits = self.settings(owner).circuits
        if circuits is not None and "circuits" in frame:
            _write_circuits(circuits, frame["circuits"])

    def watched(self, owner: bpy.types.Object) -> Iterable[bpy.types.ID | None]:
        settings = self.settings(owner)
        if settings.source == "GLSL":
            return [*glsl.carriers(settings), owner.animation_data and owner.animation_data.action]
        members = metaballs.family(settings.metaball) if settings.metaball else []
        return [*members, *(own.data for own in members)]

    def fingerprint(self, owner: bpy.types.Object) -> Hashable:
        settings = self.settings(owner)
        if settings.source == "GLSL":
            return settings.text and settings.text.as_string()
        return tuple(own.name for own in self.watched(owner) if own)

    def _rig(
        self, owner: bpy.types.Object, frames: Iterable[float], is_present: bool
    ) -> "sinew.Rig":
        settings, rig = self.settings(owner), sampling.new_rig()
        times = [frame + step for frame in frames for step in (0, sampling.INSTANT)]

        def sample(objects: list[bpy.types.Object], read: Any) -> dict[float, Any]:
            samples = sampling.sample(objects, times, read)
            return sampling.with_present(samples, read) if is_present else samples

        shared: dict[str, Any] = {"voxel_size": settings.voxel_size}
        if settings.source == "GLSL":
            kind, code = "glsl_field", glsl.code_of(settings).encode()
            shared["code"] = rig.upload("code", sinew.Document(code, "glsl", settings.text.name))
            fields = sample([owner, *glsl.carriers(settings)], partial(glsl.read, owner))
        else:
            kind = "shape_rig"
            members = metaballs.family(reading.require(settings.metaball, "metaball", "META"))
            if not members:
                raise Problem(
                    f"{settings.metaball.name} is deleted or disabled. Pick another metaball."
                )
            states = sample(members, partial(metaballs.read, members))
            shapes = metaballs.shapes(members, states, settings.use_parts)
            fields = {time: {"shapes": own} for time, own in shapes.items()}
        rig.add("field", kind)
        sampling.set_keyed(rig, "field", {t: own | shared for t, own in fields.items()})
        sinew.rigs.add_standard_rig(rig, "implicit", part_attributes=settings.use_parts)
        if settings.circuits is not None:
            _add_circuits(rig, settings, sinew.Input("masks" if settings.use_parts else "mesh"))
        return rig


SYSTEM = Implicit()
