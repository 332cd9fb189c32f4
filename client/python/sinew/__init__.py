"""A thin client of the Sinew deformation service, with NumPy arrays in and out.

import sinew

with sinew.connect() as client:
    hair = client.refit_wig(source=head, hair=guides, target=other_head)["hair"]
"""

from sinew import rigs
from sinew.bake import Bake
from sinew.characters import Channel, Character, Joint, Morph
from sinew.client import Client, connect
from sinew.errors import Cancelled, Error, InputError, SetupError, SolveError, Unavailable
from sinew.files import load_job, read, write
from sinew.frames import Figure, Frame, parse_frames
from sinew.preview import Preview
from sinew.rig import Input, Rig
from sinew.transport import Tls
from sinew.values import Attribute, Document, Geometry, Image, NurbsSurface, Surfaces
from sinew.wire import Value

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
