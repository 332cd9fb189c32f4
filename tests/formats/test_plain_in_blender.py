"""Blender's importers judge the OBJ and PLY files that Sinew writes."""

import json
import subprocess

from numpy.testing import assert_allclose
from plain_support import egg, obj_text, png

from support import Case

SCRIPT = """
import json, sys
import bpy, numpy
numpy.bool = bool  # The glTF importer uses this alias, which NumPy has removed.

def input_of(shader, name):
    socket = shader.inputs[name]
    if not socket.is_linked:
        return numpy.array(socket.default_value).tolist()
    node = socket.links[0].from_node
    while node.type != "TEX_IMAGE":
        node = next(own for own in node.inputs if own.is_linked).links[0].from_node
    return {"pixel": list(node.image.pixels)[:4]}

def look(material):
    shader = next(own for own in material.node_tree.nodes if own.type == "BSDF_PRINCIPLED")
    return {own: input_of(shader, own) for own in ("Base Color", "Roughness", "Metallic", "Alpha")}

def contents(mesh):
    names = [own.name for own in mesh.materials]
    return {
        "points": len(mesh.vertices),
        "materials": [names[face.material_index] for face in mesh.polygons if names],
        "colours": [list(own.color) for layer in mesh.vertex_colors for own in layer.data],
    }

seen, ops = {}, bpy.ops
importers = {"obj": ops.wm.obj_import, "ply": ops.import_mesh.ply, "glb": ops.import_scene.gltf}
for path in sys.argv[sys.argv.index("--") + 1 :]:
    ops.wm.read_factory_settings(use_empty=True)
    importers[path[-3:]](filepath=path)
    seen[path] = {
        "objects": {own.name: contents(own.data) for own in bpy.data.objects},
        "materials": {own.name: look(own) for own in bpy.data.materials if own.use_nodes},
    }
json.dump(seen, open("seen.json", "w"))
"""


class InBlender(Case):
    def imported(self, *paths):
        words = (
            "-b",
            "--factory-startup",
            "--python-exit-code",
            "1",
            "-P",
            self.write("look.py", SCRIPT),
        )
        done = subprocess.run(
            ["blender", *words, "--", *paths],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return json.loads((self.folder / "seen.json").read_text()).values()

    def test_named_meshes_and_materials_pass_through_gltf(self):
        triangle = "v 0 0 {0}\nv 1 0 {0}\nv 0 1 {0}\nvt 0 0\ng {1}\nusemtl {2}\nf -3/1 -2/1 -1/1\n"
        parts = triangle.format(0, "Head", "Skin") + triangle.format(1, "Helm", "Old gold")
        self.write("in/a.obj", "mtllib a.mtl\n" + parts)
        self.write(
            "in/a.mtl",
            "newmtl Skin\nmap_Kd skin.png\nmap_d skin.png\nNs 360\n"
            "newmtl Old gold\nKd 1 0.75 0.25\nPm 1\nmap_Pr -imfchan g packed.png\n",
        )
        self.write("in/skin.png", png(255, 0, 0, 51))
        self.write("in/packed.png", png(255, 102, 0))
        self.sinew("convert", "in/a.obj", "a.glb")
        self.sinew("convert", "a.glb", "out/b.obj")
        for seen in self.imported("a.glb", "out/b.obj"):
            self.assertEqual(
                {name: (own["points"], own["materials"]) for name, own in seen["objects"].items()},
                {"Head": (3, ["Skin"]), "Helm": (3, ["Old gold"])},
            )
            skin, gold = seen["materials"]["Skin"], seen["materials"]["Old gold"]
            assert_allclose(skin["Base Color"]["pixel"], [1, 0, 0, 0.2], atol=1e-6)
            assert_allclose(skin["Alpha"]["pixel"][3], 0.2, atol=1e-6)
            assert_allclose([skin["Roughness"], skin["Metallic"]], [0.4, 0], atol=1e-6)
            assert_allclose(gold["Base Color"], [1, 0.75, 0.25, 1], atol=1e-6)
            # glTF has one picture for both, with metalness in blue.
            metal = gold["Metallic"]
            self.assertEqual(metal["pixel"][2] if isinstance(metal, dict) else metal, 1)
            assert_allclose(gold["Roughness"]["pixel"][1], 0.4, atol=1e-6)

    def test_vertex_alpha_reaches_ply(self):
        points, quads = egg()
        lines = obj_text(points, quads).splitlines()
        self.write(
            "a.obj", "".join(own + (" 1 0 0 0.2\n" if own[0] == "v" else "\n") for own in lines)
        )
        self.sinew("convert", "a.obj", "a.ply")
        (seen,) = self.imported("a.ply")
        assert_allclose(
            seen["objects"]["a"]["colours"], [[1, 0, 0, 0.2]] * 4 * len(quads), atol=1e-6
        )
