"""Parts of a system's panel, which show only while it has a setup."""

from collections.abc import Iterable
from typing import Any

import bpy

from . import panels
from .setups import System


class Subpanel(panels.Panel):
    """Set `bl_parent_id` and `system`, and implement `draw_settings`."""

    system: System

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return cls.system.owner(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.draw_settings(self.layout, self.system.settings(self.system.owner(context)))

    def draw_settings(self, layout: bpy.types.UILayout, settings: Any) -> None:
        raise NotImplementedError

    @staticmethod
    def draw_column(layout: bpy.types.UILayout, settings: Any, names: Iterable[str]) -> None:
        column = layout.column(align=True)
        for name in names:
            column.prop(settings, name)
