"""A thin client of the Sinew deformation service, with NumPy arrays in and out.

import sinew

with sinew.connect() as client:
    hair = client.refit_wig(source=head, hair=guides, target=other_head)["hair"]
"""

from sinew import rigs
from sinew._bake import Bake
from sinew._characters import Channel, Character, Joint, Morph
from sinew._client import Client, connect
from sinew._errors import Cancelled, Error, InputError, SetupError, SolveError, Unavailable
from sinew._files import load_job, read, write
from sinew._frames import Figure, Frame, parse_frames
from sinew._preview import Preview
from sinew._rig import Input, Rig
from sinew._transport import Tls
from sinew._values import Attribute, Document, Geometry, Image, NurbsSurface, Surfaces
from sinew._wire import Value

__version__ = "1.0.0"

__all__ = [
    "Attribute",
    "Bake",
    "Cancelled",
    "Channel",
    "Character",
    "Client",
    "Document",
    "Error",
    "Figure",
    "Frame",
    "Geometry",
    "Image",
    "Input",
    "InputError",
    "Joint",
    "Morph",
    "NurbsSurface",
    "Preview",
    "Rig",
    "SetupError",
    "SolveError",
    "Surfaces",
    "Tls",
    "Unavailable",
    "Value",
    "connect",
    "load_job",
    "parse_frames",
    "read",
    "rigs",
    "write",
]
