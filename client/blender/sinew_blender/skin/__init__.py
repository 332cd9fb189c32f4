"""Muscles and a sliding skin, for a mesh that an armature deforms."""

from . import operators, panel, settings
from .system import SYSTEM as SYSTEM

CLASSES = (
    settings.SINEW_PG_attachment,
    settings.SINEW_PG_muscle,
    settings.SINEW_PG_skin_groups,
    settings.SINEW_PG_skin,
    operators.SINEW_OT_skin_set_up,
    operators.SINEW_OT_skin_add_muscle,
    operators.SINEW_OT_skin_remove_muscle,
    operators.SINEW_OT_skin_attach_at_cursor,
    operators.SINEW_OT_skin_paint,
    operators.SINEW_OT_skin_finish_painting,
    operators.SINEW_OT_skin_bake,
    operators.SINEW_OT_skin_free_bake,
    panel.SINEW_PT_skin,
    panel.SINEW_PT_skin_muscles,
    panel.SINEW_PT_skin_muscle_details,
    panel.SINEW_PT_skin_attachments,
    panel.SINEW_PT_skin_forces,
    panel.SINEW_PT_skin_dynamics,
)
