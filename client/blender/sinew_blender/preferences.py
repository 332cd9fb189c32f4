# mypy: disable-error-code="valid-type"
"""Where the solving happens."""

from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from . import live, service


def _reconnect(_preferences: Any, _context: bpy.types.Context) -> None:
    live.stop_all()
    service.disconnect()


def _path(name: str, description: str, subtype: str = "FILE_PATH") -> Any:
    return StringProperty(name=name, description=description, subtype=subtype, update=_reconnect)


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    address: StringProperty(
        name="Server",
        description="HOST:PORT or unix:PATH of a sinewd. If empty, a private one is started",
        update=_reconnect,
    )
    programs: _path("Programs Folder", "Holds sinewd. If empty, SINEW_BIN or PATH", "DIR_PATH")
    use_tls: BoolProperty(name="TLS", description="Use mutual TLS", update=_reconnect)
    authority: _path("Authority", "The PEM file of whoever signed the server's certificate")
    certificate: _path("Certificate", "Your own certificate, as a PEM file")
    key: _path("Key", "Your private key, as a PEM file")

    def draw(self, _context: bpy.types.Context) -> None:
        layout = self.layout
        layout.use_property_split = True
        layout.prop(self, "address")
        if not self.address:
            layout.prop(self, "programs")
            return
        layout.prop(self, "use_tls")
        for name in ("authority", "certificate", "key") if self.use_tls else ():
            layout.prop(self, name)


CLASSES = (Preferences,)
