"""Properties that stand for parameters of the nodes, and take their definitions from them.

A parameter is named by its message and field, as in "Tail.Split.gap". The build writes
parameters.json from the .proto files, so that the add-on can register without protobuf. Further
keyword arguments go to Blender, and override what the definition gives.
"""

import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .setups import changed

_PARAMETERS = json.loads(Path(__file__).with_name("parameters.json").read_text(encoding="utf-8"))
# Other units are plain from the description, or Blender shows them itself.
_UNITS_IN_TOOLTIP = ("UNIT_DEGREES", "UNIT_PER_SECOND", "UNIT_SECONDS")


def _tooltip(parameter: str, *, with_unit: bool) -> str:
    """A property always has a value, so what the description says of an unset field is cut."""
    entry = _PARAMETERS[parameter]
    text: str = re.sub(r" Unset means .*|`", "", entry["description"]).removesuffix(".")
    unit = entry["definition"]["unit"]
    if with_unit and unit in _UNITS_IN_TOOLTIP:
        text += f" ({unit.removeprefix('UNIT_').replace('_', ' ').lower()})"
    return text


def _numbers(parameter: str, convert: Callable[[float], float]) -> dict[str, Any]:
    definition = _PARAMETERS[parameter]["definition"]
    names = ("default", "min", "above", "max", "soft_min", "soft_max")
    return {name: convert(definition[name]) for name in names if name in definition}


def _float_numbers(parameter: str, convert: Callable[[float], float]) -> dict[str, Any]:
    """Blender holds single precision, in which a limit such as 0.8 would round out of its range."""
    numbers = _numbers(parameter, convert)
    if "above" in numbers:
        numbers["min"] = math.nextafter(numbers.pop("above"), math.inf)
    for name, inwards in (("min", 1), ("max", -1)):
        if name in numbers:
            limit = np.float32(numbers[name])
            if (float(limit) - numbers[name]) * inwards < 0:
                limit = np.nextafter(limit, np.float32(inwards * math.inf))
            numbers[name] = float(limit)
    return numbers


def slider(parameter: str, name: str, *, takes_keys: bool = False, **overrides: Any) -> object:
    own = _float_numbers(parameter, float) | overrides
    is_length = _PARAMETERS[parameter]["definition"]["unit"] == "UNIT_SCENE_UNITS"
    low, high = (own.get(f"soft_{end}", own.get(end, math.inf)) for end in ("min", "max"))
    is_fine = is_length or high < 1 or 0 < own["default"] < 0.1
    usual = {
        "description": _tooltip(parameter, with_unit=True),
        "step": 0.1 if is_fine else 1,
        "precision": 3 if is_fine else 2,
        "subtype": "DISTANCE" if is_length else "FACTOR" if -1 <= low < high <= 1 else "NONE",
        "options": {"ANIMATABLE"} if takes_keys else set(),
    }
    return bpy.props.FloatProperty(name=name, update=changed, **usual | own)


def angle(parameter: str, name: str) -> object:
    """It holds radians, and takes keys."""
    return bpy.props.FloatProperty(
        name=name,
        description=_tooltip(parameter, with_unit=False),
        step=100,
        subtype="ANGLE",
        update=changed,
        **_float_numbers(parameter, math.radians),
    )


def integer(parameter: str, name: str, **overrides: Any) -> object:
    return bpy.props.IntProperty(
        name=name,
        description=_tooltip(parameter, with_unit=True),
        options=set(),
        update=changed,
        **_numbers(parameter, int) | overrides,
    )
