"""Moves a groom from one head to another."""

from .interface import (
    SINEW_OT_wig_add_render_hair,
    SINEW_OT_wig_refit,
    SINEW_OT_wig_reset,
    SINEW_PT_wig,
    SINEW_PT_wig_layers,
    SINEW_PT_wig_options,
    SINEW_PT_wig_quality,
)
from .settings import WigLayer, WigPicks, WigSetup
from .system import SYSTEM as SYSTEM

CLASSES = (
    WigLayer,
    WigPicks,
    WigSetup,
    SINEW_OT_wig_refit,
    SINEW_OT_wig_reset,
    SINEW_OT_wig_add_render_hair,
    SINEW_PT_wig,
    SINEW_PT_wig_options,
    SINEW_PT_wig_layers,
    SINEW_PT_wig_quality,
)
