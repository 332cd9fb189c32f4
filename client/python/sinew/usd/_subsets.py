"""A prim's subsets and bound materials, as labels."""

import numpy as np
from pxr import Usd, UsdGeom, UsdShade

from sinew._errors import InputError
from sinew._values import Attribute, Domain, Geometry
from sinew.usd._edits import count_on
from sinew.usd._names import NO_LABEL, ORIGINAL_NAME


def _original_name(prim: Usd.Prim) -> str:
    return str(prim.GetCustomDataByKey(ORIGINAL_NAME) or prim.GetName())


def _material_label(prim: Usd.Prim, labels: dict[str, str]) -> str:
    """`labels` has those of the materials seen so far, by path."""
    binding = UsdShade.MaterialBindingAPI(prim)
    for purpose in ("preview", "full"):
        if material := binding.ComputeBoundMaterial(purpose)[0]:
            name = _original_name(material.GetPrim())
            taken = set(labels.values())
            free = (f"{name}_{number}" for number in range(2, len(taken) + 2))
            if name in taken:
                name = next(own for own in free if own not in taken)
            return labels.setdefault(str(material.GetPath()), name)
    direct = binding.GetDirectBindingRel()
    targets = direct.GetTargets() if direct else []
    return str(targets[0].name) if targets else ""


def _as_attribute(names: list[str], domain: Domain) -> Attribute:
    numbers: dict[str, int] = {}
    values = [numbers.setdefault(name or NO_LABEL, len(numbers)) for name in names]
    return Attribute(np.array(values, np.int32), domain, list(numbers))


def with_subsets(geometry: Geometry, prim: Usd.Prim, time: Usd.TimeCode) -> dict[str, Attribute]:
    """The geometry's attributes, and the labels of the elements that the prim lists."""
    domain: Domain = "point" if geometry.kind == "points" else "element"
    count = count_on(geometry, domain)
    materials: dict[str, str] = {}
    whole = _material_label(prim, materials)
    families = {"material": [whole] * count} if whole else {}
    is_bound = bool(whole)
    mesh = UsdGeom.Mesh(prim)
    for subset in UsdGeom.Subset.GetGeomSubsets(mesh, "face") if mesh else []:
        faces = set(subset.GetIndicesAttr().Get(time) or ())
        if not faces:
            continue
        if any(not 0 <= face < count for face in faces):
            raise InputError(f"{subset.GetPath()}: a face is outside the {count}. Mend it.")
        name, family = _original_name(subset.GetPrim()), subset.GetFamilyNameAttr().Get() or "group"
        material = _material_label(subset.GetPrim(), materials)
        if family == "materialBind" or material != whole:
            is_bound = is_bound or bool(material)
            names = families.setdefault("material", [""] * count)
            for face in faces:
                names[face] = material or name
        if family != "materialBind" or material not in ("", name):
            names = families.setdefault(family, [""] * count)
            for face in faces:
                names[face] = f"{names[face]} {name}".lstrip()
    attributes = dict(geometry.attributes)
    # A primvar of the same name says more, unless a material has been bound since it was written.
    for family, names in families.items():
        if count and (family not in attributes or (family == "material" and is_bound)):
            attributes[family] = _as_attribute(names, domain)
    return attributes
