"""Vertex colours look the same in every format, and a program's own keep their numbers."""

import json
import struct

import numpy as np
from fbx_support import SQUARE, Fbx, layer
from gltf_support import GltfCase
from pxr import Usd, UsdGeom

import sinew

# One green, as Blender writes it to glTF and to OBJ.
LINEAR, SRGB = [0.2, 0.5, 0.1], [0.4845, 0.7354, 0.3492]


class Colors(GltfCase):
    def setUp(self):
        super().setUp()
        rows = [" ".join(map(str, ["v", *point, *SRGB])) for point in SQUARE]
        self.write("in.obj", "\n".join([*rows, "f 1 2 3 4\n"]))

    def in_gltf(self, name, key="COLOR_0"):
        out = self.valid(name)
        return out.array(out["meshes"][0]["primitives"][0]["attributes"][key])[0]

    def in_usd(self, name):
        stage = Usd.Stage.Open(str(self.folder / name))
        shape = next(prim for prim in stage.Traverse() if prim.IsA(UsdGeom.Gprim))
        return np.array(UsdGeom.Gprim(shape).GetDisplayColorAttr().Get(1)[0])

    def in_obj(self, name):
        lines = (self.folder / name).read_text().splitlines()
        return np.array(next(line for line in lines if line[:2] == "v ").split()[4:], float)

    def test_they_are_recoded_only_between_srgb_and_linear_formats(self):
        names = ["in.obj", "a.glb", "b.abc", "c.usda", "d.obj"]
        for source, output in zip(names, names[1:], strict=False):
            self.sinew("convert", source, output)
        self.assert_near(self.in_gltf("a.glb"), LINEAR, 1e-3)
        self.assert_near(self.in_usd("c.usda"), self.in_gltf("a.glb"), 0)
        self.assert_near(self.in_obj("d.obj"), SRGB, 1e-6)
        self.assertEqual(self.columns("in.obj")["green"][0], round(255 * SRGB[1]))

    def test_every_set_of_a_character_is_recoded_but_not_its_alpha(self):
        file = Fbx()
        sets = [layer("Color", "Colors", "ByVertex", [[*SRGB, 0.5]] * 4, number=k) for k in (0, 1)]
        model, _ = file.mesh("m", body="".join(sets))
        file.key(file.take()[1], model, "Lcl Translation", [0, 1], [0, 1])
        self.sinew("convert", self.write("in.fbx", file.text()), "out.glb")
        for key in ("COLOR_0", "COLOR_1"):
            self.assert_near(self.in_gltf("out.glb", key), [*LINEAR, 0.5], 1e-3)

    def test_a_job_recodes_those_of_its_input(self):
        header = struct.pack("<4s4I5f88x", b"HAIR", 1, 4, 2, 3, 1, 0, *SRGB)
        self.write("in.hair", header + SQUARE.astype("<f4").tobytes())
        nodes = [{"name": "hair", "file": {"path": "in.hair"}}]
        rig = {"nodes": nodes, "outputs": [{"name": "hair", "from": {"node": "hair"}}]}
        self.write("job.json", json.dumps({"format_version": 1, "rig": rig}))
        for name in ("out.usda", "out.hair"):
            self.sinew("run", "job.json", "-o", name)
        self.assert_near(self.in_usd("out.usda"), LINEAR, 1e-3)
        self.assertIn(struct.pack("<3f", *SRGB), (self.folder / "out.hair").read_bytes())

    def test_python_recodes_those_of_a_file_and_not_its_own(self):
        mesh = sinew.read(self.folder / "in.obj")
        self.assert_near(mesh.attributes["color"].values[0], SRGB)
        sinew.write(self.folder / "a.glb", mesh)
        self.assert_near(self.in_gltf("a.glb"), LINEAR, 1e-3)
        mesh = sinew.read(self.folder / "a.glb")
        self.assert_near(mesh.attributes["color"].values[0], LINEAR, 1e-3)
        mesh.attributes["color"] = sinew.Attribute(np.full((4, 3), 0.25, np.float32))
        sinew.write(self.folder / "b.obj", mesh)
        self.assert_near(self.in_obj("b.obj"), [0.25] * 3)
