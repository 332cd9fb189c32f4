"""Lists in a setup, whose members may have keys."""

import re

import bpy

from .problems import Problem
from .setups import changed


def remove(settings: bpy.types.PropertyGroup, name: str, index: int) -> None:
    """Blender keys a member by its number, so the keys of later members are renumbered."""
    members = getattr(settings, name)
    if not 0 <= index < len(members):
        raise Problem(f"{settings.id_data.name} has {len(members)} {name}. Choose one of them.")
    prefix = settings.path_from_id(name)
    if (animation := settings.id_data.animation_data) is not None:
        for curves in (
            animation.drivers,
            *([animation.action.fcurves] if animation.action else []),
        ):
            for curve in list(curves):
                match = re.fullmatch(rf"{re.escape(prefix)}\[(\d+)\](.*)", curve.data_path)
                if match and int(match[1]) == index:
                    curves.remove(curve)
                elif match and int(match[1]) > index:
                    curve.data_path = f"{prefix}[{int(match[1]) - 1}]{match[2]}"
    members.remove(index)
    changed(settings)
