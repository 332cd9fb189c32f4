"""A thin client of the Sinew deformation service, with NumPy arrays in and out.

import sinew

with sinew.connect() as client:
    hair = client.wig(source=head, hair=guides, target=other_head)["hair"]

`sinew.usd` needs OpenUSD's `pxr`, so it is imported apart.
"""

from sinew import rigs
from sinew._bake import Bake, OnProgress
from sinew._characters import Channel, Character, Joint, Morph
from sinew._client import Client, connect
from sinew._errors import (
    Cancelled,
    Error,
    InputError,
    PoorResult,
    SetupError,
    SolveError,
    Unavailable,
)
from sinew._files import load_job, read, write
from sinew._frames import Figure, Frame, Frames, parse_frames
from sinew._placement import place
from sinew._preview import Preview
from sinew._remedies import Remedy
from sinew._rig import Input, Rig
from sinew._transport import Tls
from sinew._values import (
    Asset,
    Attribute,
    Basis,
    Document,
    Domain,
    Geometry,
    Image,
    Kind,
    Nurbs,
    NurbsSurface,
)
from sinew._wire import Value

__version__ = "1.1.0"

__all__ = [
    "Asset",
    "Attribute",
    "Bake",
    "Basis",
    "Cancelled",
    "Channel",
    "Character",
    "Client",
    "Document",
    "Domain",
    "Error",
    "Figure",
    "Frame",
    "Frames",
    "Geometry",
    "Image",
    "Input",
    "InputError",
    "Joint",
    "Kind",
    "Morph",
    "Nurbs",
    "NurbsSurface",
    "OnProgress",
    "PoorResult",
    "Preview",
    "Remedy",
    "Rig",
    "SetupError",
    "SolveError",
    "Tls",
    "Unavailable",
    "Value",
    "connect",
    "load_job",
    "parse_frames",
    "place",
    "read",
    "rigs",
    "write",
]
