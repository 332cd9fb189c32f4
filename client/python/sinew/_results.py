"""What a job says about its results: which to solve, their axes and units, and their inputs."""

from collections.abc import Sequence

import numpy as np

from sinew._assets import trace_asset
from sinew._characters import Character
from sinew._errors import InputError
from sinew._frames import Frame
from sinew._provenance import note_made_from
from sinew._rig import Rig
from sinew._values import AXES, METERS_PER_UNIT, Attribute, Geometry, Nurbs, usual_forward
from sinew._wire import Value

UNIT_SIZES = {"mm": 1e-3, "cm": 0.01, "dm": 0.1, "m": 1.0, "km": 1e3, "in": 0.0254, "ft": 0.3048}


def require_sound_labels(rig: Rig) -> None:
    if rig.up and rig.up.lower() not in AXES:
        raise InputError(f"The rig's up, {rig.up!r}, is not an axis. Write one such as z or -y.")
    if rig.units and rig.units not in UNIT_SIZES:
        raise InputError(f"{rig.units!r} is not a unit. Write one of {', '.join(UNIT_SIZES)}.")


def outputs_to_solve(rig: Rig, named: str | Sequence[str] | None) -> list[str]:
    """Those that are named, or else the rig's defaults; and then its checks."""
    wanted = [named] if isinstance(named, str) else named or rig.default_outputs or rig.outputs[:1]
    return list(dict.fromkeys([*wanted, *rig.checks, *rig.report_checks]))


def _mesh_of(value: Value) -> Geometry | None:
    mesh = value.mesh if isinstance(value, Character) else value
    return mesh if isinstance(mesh, Geometry) else None


def label_results(frame: Frame, rig: Rig) -> None:
    """Declares the rig's up axis and units, as `sinew run` does. No point moves."""
    up = AXES.get(rig.up.lower())
    for output, value in frame.outputs.items():
        if isinstance(value, Geometry | Character):
            value.asset = trace_asset(rig._message, rig._assets, output, frame.time)
        mesh = _mesh_of(value)
        shape = value if isinstance(value, Nurbs) else mesh
        if shape is not None and up is not None and tuple(shape.up) != up:
            shape.up, shape.forward = up, usual_forward(up)
        if mesh is not None and rig.units:
            size = np.array([UNIT_SIZES[rig.units]], np.float32)
            mesh.attributes[METERS_PER_UNIT] = Attribute(size, "constant")
        note_made_from(value, rig._inputs)


def units_of(value: Value) -> str:
    """The word for the units that it states, or an empty one if it states none."""
    mesh = _mesh_of(value)
    if mesh is None or METERS_PER_UNIT not in mesh.attributes:
        return ""
    size = float(np.ravel(mesh.attributes[METERS_PER_UNIT].values)[0])
    for name, known in UNIT_SIZES.items():
        if np.isclose(size, known, atol=0):
            return name
    raise InputError(
        f"{value.name or 'The value'} is in units of {size:g} m, which cannot be written. "
        "Scale its points, and name their units."
    )
