"""Sinew for Blender. Every solve happens in sinewd, through the bundled `sinew` package.

A system is a module with SYSTEM, a `setups.System`, and CLASSES, its property groups, operators
and panels in the order in which Blender must register them.
"""

import importlib

import bpy

from . import live, operators, preferences, service, setups

bl_info = {
    "name": "Sinew",
    "description": "Wig refitting, wraps, curvenets, implicit bodies, muscle and skin, and tails",
    "version": (1, 1, 0),
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Sinew",
    "category": "Rigging",
}

SYSTEM_MODULES = (
    "wig",
    "wrap",
    "profile_mover",
    "implicit",
    "skin",
    "tail",
)

_systems = [importlib.import_module(f".{name}", __name__) for name in SYSTEM_MODULES]
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [own for module in (preferences, operators, *_systems) for own in module.CLASSES]
)


def register() -> None:
    _register_classes()
    for module in _systems:
        setups.register(module.SYSTEM)
    live.register()


def unregister() -> None:
    live.unregister()
    service.disconnect()
    setups.unregister_all()
    _unregister_classes()
