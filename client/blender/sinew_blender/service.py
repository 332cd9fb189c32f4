"""The `sinew` package, imported on first use, and the client that all systems share.

Use `from .service import sinew`, and touch it only inside functions, so that the add-on loads
without grpcio. Annotations may name it under `from __future__ import annotations`, except in the
body of a class that Blender registers.
"""

from __future__ import annotations

import importlib
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import bpy

from .problems import Problem


def library() -> ModuleType:
    """Raises Problem, with the remedy, if a library that it needs is missing."""
    bundled = str(Path(__file__).with_name("bundled"))
    if bundled not in sys.path:
        sys.path.insert(0, bundled)
    try:
        return importlib.import_module("sinew")
    except ImportError as error:
        raise Problem(
            f"Sinew needs grpcio and protobuf in Blender's Python ({error}). With Debian's Blender,"
            " install python3-grpcio and python3-protobuf. With any other, run"
            f' "{sys.executable}" -m pip install grpcio protobuf. Then restart Blender.'
        ) from error


class _OnFirstUse:
    def __getattr__(self, name: str) -> Any:
        return getattr(library(), name)


if TYPE_CHECKING:
    import sinew as sinew
else:
    sinew = _OnFirstUse()

_client: sinew.Client | None = None
_inherited_programs = os.environ.get("SINEW_BIN", "")


def client() -> sinew.Client:
    """Connects as the preferences say, or starts a private server. For the main thread only."""
    global _client
    if _client is None:
        chosen = bpy.context.preferences.addons[__package__].preferences
        os.environ["SINEW_BIN"] = bpy.path.abspath(chosen.programs) or _inherited_programs
        files = map(bpy.path.abspath, (chosen.authority, chosen.certificate, chosen.key))
        tls = sinew.Tls(*files) if chosen.use_tls else None
        try:
            _client = sinew.connect(chosen.address.strip(), tls=tls, retry_seconds=2)
        except sinew.SetupError as error:
            raise Problem(
                f"{error} In Blender, set the Programs Folder or a Server in the add-on's"
                " preferences."
            ) from error
    return _client


def disconnect() -> None:
    """Ends all calls. The next one connects anew."""
    global _client
    os.environ["SINEW_BIN"] = _inherited_programs
    if _client is not None:
        _client.close()
        _client = None


def recover_from(error: Exception) -> None:
    """Lets go of a server that has stopped, so that the next call can start another."""
    if _client is not None and isinstance(error, sinew.Unavailable):
        disconnect()
