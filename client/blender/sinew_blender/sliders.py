"""Properties of a setup that are numbers in a range."""

import bpy

from .setups import changed


def slider(
    name: str,
    description: str,
    default: float,
    low: float = 0,
    high: float = 1,
    *,
    takes_keys: bool = False,
    subtype: str = "",
) -> object:
    return bpy.props.FloatProperty(
        name=name,
        description=description,
        default=default,
        min=low,
        max=high,
        step=1,
        precision=3 if high < 1 or subtype == "DISTANCE" else 2,
        subtype=subtype or ("FACTOR" if high <= 1 else "NONE"),
        options={"ANIMATABLE"} if takes_keys else set(),
        update=changed,
    )
