"""A tail of feathers, posed by sliders or by spokes that are curves or bones."""

from . import operators, panel, settings
from .system import SYSTEM as SYSTEM

CLASSES = (
    settings.SINEW_PG_split,
    settings.SINEW_PG_tail,
    operators.SINEW_OT_tail_add,
    operators.SINEW_OT_tail_add_spokes,
    operators.SINEW_OT_tail_add_split,
    operators.SINEW_OT_tail_remove_split,
    panel.SINEW_PT_tail,
    panel.SINEW_PT_tail_pose,
    panel.SINEW_PT_tail_spacing,
    panel.SINEW_PT_tail_motion,
    panel.SINEW_PT_tail_feathers,
)
