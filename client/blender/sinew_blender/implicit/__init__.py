"""Metaballs, or a distance function in GLSL, as a mesh with velocities, parts and circuits."""

from . import operators, panel, system
from .system import SYSTEM as SYSTEM

CLASSES = (
    system.SINEW_PG_uniform,
    system.SINEW_PG_implicit,
    operators.SINEW_OT_implicit_from_metaballs,
    operators.SINEW_OT_implicit_from_glsl,
    operators.SINEW_OT_implicit_read_uniforms,
    operators.SINEW_OT_implicit_add_circuits,
    panel.SINEW_PT_implicit,
)
