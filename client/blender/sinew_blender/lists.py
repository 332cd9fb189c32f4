"""Lists in a setup, whose members may have keys."""

import re
from typing import Any

import bpy
from bpy_extras import anim_utils

from .problems import Problem
from .setups import changed


def _curve_lists(animation: Any) -> list[Any]:
    if animation is None:
        return []
    keys = animation.action
    if keys is not None and bpy.app.version >= (4, 4):  # An action may then serve many owners.
        keys = anim_utils.action_get_channelbag_for_slot(keys, animation.action_slot)
    return [animation.drivers, *([keys.fcurves] if keys else [])]


def remove(settings: bpy.types.PropertyGroup, name: str, index: int) -> None:
    """Blender keys a member by its number, so the keys of later members are renumbered."""
    members = getattr(settings, name)
    if not 0 <= index < len(members):
        raise Problem(f"{settings.id_data.name} has {len(members)} {name}. Choose one of them.")
    prefix = settings.path_from_id(name)
    for curves in _curve_lists(settings.id_data.animation_data):
        for curve in list(curves):
            match = re.fullmatch(rf"{re.escape(prefix)}\[(\d+)\](.*)", curve.data_path)
            if match and int(match[1]) == index:
                curves.remove(curve)
            elif match and int(match[1]) > index:
                curve.data_path = f"{prefix}[{int(match[1]) - 1}]{match[2]}"
    members.remove(index)
    changed(settings)
