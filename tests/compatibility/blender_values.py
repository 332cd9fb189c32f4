"""The add-on's stored properties keep their types, defaults and choices.

A .blend holds only the properties that were set, and a choice as its number. So the defaults and
those numbers are part of its format.
"""

import os
import unittest
from pathlib import Path

import bpy
import numpy as np

HERE = Path(__file__).resolve().parent


def property_facts(title, own):
    length = f" of {own.array_length}" if getattr(own, "is_array", False) else ""
    yield f"{title} is {own.type}{length}"
    if own.type in ("POINTER", "COLLECTION"):
        if own.fixed_type.base is not None and own.fixed_type.base.identifier == "ID":
            yield f"{title} refers to {own.fixed_type.identifier}"
        else:
            yield from member_facts(title, own.fixed_type)
        return
    default = own.default_array[:] if length else own.default
    default = np.round(default, 6).tolist() if own.type == "FLOAT" else default
    yield f"{title} defaults to {default!r}"
    for item in getattr(own, "enum_items", ()):
        yield f"{title} may be {item.identifier}, stored as {item.value}"


def member_facts(title, struct):
    for own in struct.properties:
        if own.is_runtime:
            yield from property_facts(f"{title}.{own.identifier}", own)


def stored_facts():
    preferences = bpy.context.preferences.addons["sinew_blender"].preferences
    facts = {*member_facts("preferences", preferences.bl_rna)}
    for owner in (bpy.types.Object.bl_rna, bpy.types.Scene.bl_rna):
        for own in owner.properties:
            if own.identifier.startswith("sinew_"):
                facts |= {*property_facts(f"{owner.identifier}.{own.identifier}", own)}
    return facts


class StoredValues(unittest.TestCase):
    def test_each_keeps_its_meaning(self):
        facts = stored_facts()
        if release := os.environ.get("SINEW_NEW_RELEASE"):
            with open(HERE / f"release-{release}/blender_values.txt", "x") as file:
                file.writelines(f"{fact}\n" for fact in sorted(facts))
        records = sorted(HERE.glob("release-*/blender_values.txt"))
        self.assertTrue(records)
        for record in records:
            lost = sorted({*record.read_text().splitlines()} - facts)
            self.assertFalse(lost, f"Files saved with {record.parent.name} rely on these.")
