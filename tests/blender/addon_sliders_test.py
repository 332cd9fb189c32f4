"""A slider that is pushed to its end holds a number that the server takes."""

import json
import math
import sys
from pathlib import Path

import addon
import bpy


class Sliders(addon.Case):
    def test_each_end_is_just_inside_its_range(self):
        path = Path(sys.modules["sinew_blender"].__file__).with_name("parameters.json")
        parameters = json.loads(path.read_text(encoding="utf-8"))
        owner = bpy.data.objects.new("owner", None)
        groups = {
            "Tail": owner.sinew_tail,
            "Tail.Split": owner.sinew_tail.splits.add(),
            "Skin": owner.sinew_skin,
            "Muscle": owner.sinew_skin.muscles.add(),
        }
        checked = 0
        for message, group in groups.items():
            for own in group.bl_rna.properties:
                entry = parameters.get(f"{message}.{own.identifier}")
                if entry is None or own.type != "FLOAT" or own.is_array:
                    continue
                in_unit = math.degrees if own.subtype == "ANGLE" else float
                low, high = entry["definition"]["min"], entry["definition"]["max"]
                for pushed, limit in ((-1e38, low), (1e38, high)):
                    with self.subTest(own.identifier, limit=limit):
                        setattr(group, own.identifier, pushed)
                        held = in_unit(getattr(group, own.identifier))
                        self.assertTrue(low <= held <= high, held)
                        # Single precision holds seven digits.
                        self.assertTrue(math.isclose(held, limit, rel_tol=1e-6), held)
                checked += 1
        self.assertGreater(checked, 40)
