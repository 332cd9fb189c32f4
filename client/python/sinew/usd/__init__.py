"""Geometry to and from OpenUSD's prims, for Houdini, Maya and other hosts of `pxr`.

Attributes have the same names as in the files that `sinew` reads and writes. Lengths are in the
stage's units, and times are time codes.
"""

from sinew.usd._reading import from_prim
from sinew.usd._writing import set_points, to_prim

__all__ = ["from_prim", "set_points", "to_prim"]
