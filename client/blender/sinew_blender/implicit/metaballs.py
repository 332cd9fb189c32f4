"""A family of metaballs as the shapes of a shape rig.

Blender sums densities, stiffness * (1 - (distance / radius)²)³, and meshes where they pass a
threshold. Each shape has the size that its element would have alone, and the blend at which two
such elements would meet.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
from mathutils import Matrix, Quaternion, Vector

from .. import placements
from ..problems import Problem
from ..sampling import Evaluated, Settings, xyz

_OWN_ATTRIBUTES = ("position", "normal", "velocity", "uv", "voxel_size")


@dataclass
class Element:
    place: Vector
    turn: Quaternion
    size: Vector
    radius: float
    stiffness: float


@dataclass
class Member:
    """One object of the family, at one time."""

    matrix: Matrix
    threshold: float
    elements: list[Element]


def _family_and_number(obj: bpy.types.Object) -> tuple[str, int]:
    match = re.fullmatch(r"(.*)\.(\d+)", obj.name)
    return (match[1], int(match[2])) if match else (obj.name, -1)


def family(obj: bpy.types.Object) -> list[bpy.types.Object]:
    """Those that Blender blends with it, from the one whose threshold counts."""
    name = _family_and_number(obj)[0]
    members = (
        own
        for own in bpy.context.scene.objects
        if own.type == "META" and not own.hide_viewport and _family_and_number(own)[0] == name
    )
    return sorted(members, key=_family_and_number)


def _shown(obj: bpy.types.Object) -> list[bpy.types.MetaElement]:
    return [own for own in obj.data.elements if not own.hide]


def read(objects: Sequence[bpy.types.Object], evaluated: Evaluated) -> list[Member]:
    members = []
    for obj in map(evaluated, objects):
        elements = [
            Element(
                own.co.copy(),
                own.rotation.normalized(),
                Vector((own.size_x, own.size_y, own.size_z)),
                own.radius,
                own.stiffness,
            )
            for own in _shown(obj)
        ]
        members.append(Member(obj.matrix_world.copy(), obj.data.threshold, elements))
    return members


def _reach(element: Element, density: float) -> float:
    """How far out the element alone has that density."""
    if element.stiffness <= density:
        return 0.0
    return element.radius * math.sqrt(1 - (density / element.stiffness) ** (1 / 3))


def _form(kind: str, size: Vector, radius: float) -> Settings:
    if kind == "CAPSULE":
        return {"capsule": {"start": {"x": -size.x}, "end": {"x": size.x}, "radius": radius}}
    if kind == "ELLIPSOID":
        return {"ellipsoid": {"radii": xyz(size * radius)}}
    if kind == "BALL":
        return {"sphere": {"radius": radius}}
    core = (size.x, size.y, size.z if kind == "CUBE" else 0)
    return {"box": {"size": xyz(2 * (half + radius) for half in core), "rounding": radius}}


def _solid(own: bpy.types.MetaElement, element: Element, matrix: Matrix, level: float) -> Settings:
    radius = _reach(element, level)
    # Two meet where each gives half the threshold, and shapes do at a gap of a third of the blend.
    blend = 6 * (_reach(element, level / 2) - radius) * min(map(abs, matrix.to_scale()))
    return {
        **_form(own.type, element.size, max(radius, 1e-3 * element.radius)),
        "operation": "subtract" if own.use_negative else "union",
        "blend": blend * (min(element.size) if own.type == "ELLIPSOID" else 1),
        # One too weak to show alone, or of no size, must leave no speck.
        "presence": min(1.0, element.stiffness / max(level, 1e-9)) if element.radius else 0.0,
    }


def _placed(
    name: str,
    parent: str,
    places: Sequence[Vector],
    turns: list[Quaternion],
    more: Sequence[Settings],
) -> list[list[Settings]]:
    """A shape at each time, after a joint to carry it if it needs one."""
    fixed = placements.turn_clear_of_lock(turns)
    angles = placements.degrees(turn @ fixed.conjugated() for turn in turns)
    moves = [
        {"parent": parent, "translate": xyz(place), "rotate": own}
        for place, own in zip(places, angles)
    ]
    if fixed == Quaternion():
        return [[{"name": name, **move, **rest} for move, rest in zip(moves, more)]]
    joint, [rotate] = f"{name} joint", placements.degrees([fixed])
    return [
        [{"name": joint, **move} for move in moves],
        [{"name": name, "parent": joint, "rotate": rotate, **rest} for rest in more],
    ]


def _check(obj: bpy.types.Object, states: Sequence[Member], has_parts: bool) -> None:
    if any(placements.is_sheared(state.matrix) for state in states):
        raise Problem(
            f"{obj.name} is sheared by its parent's uneven scale. Apply the parent's scale."
        )
    if has_parts and obj.data.name in _OWN_ATTRIBUTES:
        raise Problem(
            f"The data of {obj.name} is named {obj.data.name!r}, as one of the mesh's own"
            " attributes is. Rename it."
        )


def shapes(
    objects: Sequence[bpy.types.Object], samples: Mapping[float, list[Member]], has_parts: bool
) -> dict[float, list[Settings]]:
    """The same shapes at each time. Those that cut come last, so that they cut all others."""
    times = sorted(samples)
    levels = [samples[time][0].threshold for time in times]
    adding: list[list[Settings]] = []
    cutting: list[list[Settings]] = []
    for index, obj in enumerate(objects):
        states = [samples[time][index] for time in times]
        _check(obj, states, has_parts)
        places, turns, scales = zip(*(state.matrix.decompose() for state in states))
        adding += _placed(obj.name, "", places, list(turns), [{"scale": xyz(s)} for s in scales])
        parts: dict[str, Any] = {"parts": [obj.data.name]} if has_parts else {}
        for number, own in enumerate(_shown(obj)):
            elements = [state.elements[number] for state in states]
            (cutting if own.use_negative else adding).extend(
                _placed(
                    f"{obj.name} {number}",
                    obj.name,
                    [element.place for element in elements],
                    [element.turn for element in elements],
                    [
                        {**_solid(own, element, state.matrix, level), **parts}
                        for element, state, level in zip(elements, states, levels)
                    ],
                )
            )
    return {time: [shape[k] for shape in adding + cutting] for k, time in enumerate(times)}
