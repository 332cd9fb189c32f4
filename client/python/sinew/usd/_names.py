"""What USD calls Sinew's attributes."""

import re

# For each attribute: its primvar, and its width if it has only one.
PRIMVARS = {
    "uv": ("st", 2),
    "color": ("displayColor", 3),
    "alpha": ("displayOpacity", 1),
    "normal": ("normals", 3),
    "width": ("widths", 1),
    "root_face": ("skinprim", 1),
    "root_face_uv": ("skinprimuv", None),
    "rest_position": ("rest", 3),
}
# The custom data of a primvar whose attribute has a name that USD does not allow.
ORIGINAL_NAME = "sinewName"
# Constant labels, for the forms of curve that Geometry lacks.
CURVE_BASIS, CURVE_WRAP = "curve_basis", "curve_wrap"
SUBDIVISION, CREASE, CORNER_SHARPNESS = "subdivision", "crease", "corner_sharpness"
# The label of what is in no subset.
NO_LABEL = "default"
UV_SET = re.compile(r"uv(_[1-9]\d*)?")
