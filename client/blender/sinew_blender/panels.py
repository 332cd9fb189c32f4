"""What the sidebar's panels share."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable

import bpy

from . import live
from .service import sinew
from .setups import System

_PIXELS_PER_LETTER, _MARGIN_PIXELS = 6.2, 75


class Panel(bpy.types.Panel):
    """Set `bl_label`, and `bl_order`: Wig is 0, Wrap 1, Profile Mover 2."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Sinew"
    bl_options = {"DEFAULT_CLOSED"}


def form(layout: bpy.types.UILayout) -> bpy.types.UILayout:
    """A column with its labels on the left."""
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def draw_text(layout: bpy.types.UILayout, text: str, icon: str = "NONE") -> None:
    """A paragraph, wrapped to the sidebar's width."""
    pixels = bpy.context.region.width / bpy.context.preferences.system.ui_scale
    letters = max(10, int((pixels - _MARGIN_PIXELS) / _PIXELS_PER_LETTER))
    column = layout.column(align=True)
    column.scale_y = 0.8
    for index, line in enumerate(textwrap.wrap(text, letters)):
        column.label(text=line, icon=icon if index == 0 or icon == "NONE" else "BLANK1")


def draw_edit_button(layout: bpy.types.UILayout, net: bpy.types.Object | None, text: str) -> None:
    if net is not None:
        is_down = net.mode == "EDIT"
        button = layout.operator(
            "sinew.edit_curvenet", text=text, icon="EDITMODE_HLT", depress=is_down
        )
        button.name = net.name


def draw_status(layout: bpy.types.UILayout, system: System, owner: bpy.types.Object) -> None:
    """Live, Update and Export Job, and then any error, verdict or warnings."""
    status = live.status(system, owner)
    row = layout.row(align=True)
    icon = "SORTTIME" if status.is_solving else "PLAY"
    row.prop(system.settings(owner), "is_live", toggle=True, icon=icon)
    row.operator("sinew.update", icon="FILE_REFRESH").system = system.name
    layout.operator("sinew.export_job", icon="EXPORT").system = system.name
    for fault in filter(None, (status.error, system.settings(owner).poor_result)):
        box = layout.box()
        box.alert = True
        draw_text(box, fault, "ERROR")
    for warning in status.warnings:
        draw_text(layout.box(), warning, "INFO")


def draw_figures(layout: bpy.types.UILayout, figures: Iterable[sinew.Figure]) -> None:
    """Each figure that has a limit, beside that. Of several layers, the worst is shown."""
    worst: dict[str, sinew.Figure] = {}
    for figure in figures:
        rank = (figure.advice is not None, figure.value)
        old = worst.get(figure.name)
        if figure.limit is not None and (old is None or rank > (old.advice is not None, old.value)):
            worst[figure.name] = figure
    if not worst:
        layout.label(text="Press Update to measure it.")
    column = layout.column(align=True)
    for name, figure in worst.items():
        row = column.split(factor=0.6)
        row.alert = figure.advice is not None
        row.label(text=name.replace("_", " ").capitalize())
        row.label(text=f"{figure.value:.2g} of {figure.limit:g}")
