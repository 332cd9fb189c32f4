"""What Sinew reads of a stage is what OpenUSD evaluates."""

import json
import zipfile

import numpy as np
from usd_support import INPUTS, UsdCase, evaluated, png

import sinew

SHEAR = """
    float3 xformOp:scale = (1, 3, 0.5)
    float3 xformOp:rotateXYZ.timeSamples = {1: (10, 20, 30), 3: (100, -70, 170)}
    uniform token[] xformOpOrder = ["xformOp:scale", "xformOp:rotateXYZ"]
"""
PROPS = """
def Mesh "Flag" {
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    point3f[] points.timeSamples = {1: [(0,0,0), (1,0,0), (0,1,0)], 3: [(0,0,2), (1,0,0), (0,3,0)]}
}
def Mesh "hip" { TRIANGLE
    float3 xformOp:scale.timeSamples = {1: (0, 0, 0), 3: (2, 2, 2)}
    uniform token[] xformOpOrder = ["xformOp:scale"]
}
"""
LOOK = """
def Material "Paint" {
    string inputs:set = "detail"
    token outputs:surface.connect = </Paint/surface.outputs:surface>
    token outputs:ri:surface.connect = </Paint/final.outputs:out>
    def Shader "surface" {
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor.connect = </Paint/image.outputs:rgb>
        float inputs:roughness.connect = </Paint/secret.outputs:r>
        float inputs:clearcoat = 1
        token outputs:surface
    }
    def Shader "final" {
        uniform token info:id = "PxrSurface"
        token outputs:out
    }
    def Shader "image" {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @maps/paint.png@
        float3 outputs:rgb
    }
    def Shader "secret" {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @./notes.png@
        float outputs:r
    }
}
def Mesh "Sign" (prepend apiSchemas = ["MaterialBindingAPI"]; variantSets = "wear") { TRIANGLE
    rel material:binding = </Paint>
    variantSet "wear" = { "old" {} }
}
def Camera "Shot" {}
def SphereLight "Key" {}
"""


class Reading(UsdCase):
    def assert_plays(self, path, frames=(1, 2, 3), as_character=True):
        """Both as OpenUSD skins it for Sinew, and as Sinew's own skinning plays its rig."""
        self.job({"hero": {"path": str(path)}}, posed=("skinning", {"character": "hero"}))
        self.sinew("convert", path, "read.####.obj")
        if as_character:
            self.sinew(
                "run", "job.json", "--frames", ",".join(map(str, frames)), "-o", "rig.####.obj"
            )
        for frame in frames:
            truth = evaluated(path, frame)
            for name in ("read", "rig")[: 1 + as_character]:
                self.assert_near(self.obj_points(f"{name}.{frame:04}.obj"), truth)

    def read(self, path):
        return sinew.read(path)

    def labels(self, geometry, name):
        attribute = geometry.attributes[name]
        return [attribute.labels[value] for value in attribute.values]

    def test_characters_play_as_openusd_plays_them(self):
        for name in ("prop_outside_skelroot", "sheared_rest", "shared_blendshape"):
            with self.subTest(name):
                self.assert_plays(INPUTS / f"{name}.usda")
        self.assert_plays(self.hero(), (101, 102, 105))

    def test_a_sheared_top_and_props_that_deform_or_grow_from_nothing(self):
        hero = INPUTS / "sheared_rest.usda"
        body = f'def Xform "Top" {{ {SHEAR}\n def "Hero" (references = @{hero}@</Hero>) {{}}\n}}'
        self.assert_plays(self.stage_file("shot.usda", body + PROPS))

    def test_a_joint_that_is_keyed_through_a_mirror(self):
        text = (INPUTS / "prop_outside_skelroot.usda").read_text()
        keys = "scales.timeSamples = {1: [(1,1,1)], 3: [(1,-2,1)]}"
        self.assert_plays(self.write("a.usda", text.replace("scales = [(1,1,1)]", keys)))

    def test_every_frame_between_sparse_keys_is_evaluated(self):
        self.assert_plays(INPUTS / "sparse_turn.usda", (1, 7, 13, 25), as_character=False)
        self.assertEqual(len(list(self.folder.glob("read.*.obj"))), 25)

    def test_a_prop_that_appears_does_not_hide_the_frames_between_keys(self):
        body = """def Mesh "Late" { TRIANGLE
            token visibility.timeSamples = {1: "invisible", 20: "inherited"}
        }"""
        source = self.stage_file("a.usda", body, f"subLayers = [@{INPUTS}/sparse_turn.usda@]")
        self.assert_plays(source, (13, 22), as_character=False)

    def test_a_prim_with_its_own_purpose_does_not_inherit_one(self):
        self.sinew("convert", INPUTS / "render_under_proxy.usda", "a.obj")
        self.assertEqual(len(self.obj_points("a.obj")), 6)

    def test_joints_and_morphs_have_the_files_own_names(self):
        self.sinew("convert", INPUTS / "shared_blendshape.usda", "a.gltf")
        document = json.loads((self.folder / "a.gltf").read_text())
        self.assertLessEqual({"hip", "arm"}, {node.get("name") for node in document["nodes"]})
        for mesh in document["meshes"]:
            self.assertEqual(mesh["extras"]["targetNames"], ["jawOpen"])

    def test_parts_have_their_own_names(self):
        mesh = self.read(INPUTS / "materials.usda")
        self.assertEqual(
            self.labels(mesh, "material"), ["Skin", "Lips", "Enamel", "Gums", "Cornea", "Cornea"]
        )
        for source, faces in [
            ("materials.usda:Teeth", 2),
            ("materials.usda:Gums,Cornea", 3),
            ("materials.usda:subset1", 2),
            ("overlapping_subsets.usda:Head", 2),
            ("overlapping_subsets.usda:mouth", 2),
            ("overlapping_subsets.usda:lower_lip", 1),
        ]:
            self.sinew("convert", INPUTS / source, "a.obj")
            self.assertEqual((self.folder / "a.obj").read_text().count("\nf "), faces, source)

    def test_two_materials_of_one_name_stay_apart(self):
        prop = """def Xform "NAME" (prepend apiSchemas = ["MaterialBindingAPI"]) {
            rel material:binding = </NAME/Paint>
            def Material "Paint" {}
            def Mesh "shape" { TRIANGLE }
        }
        """
        mesh = self.read(self.stage_file("a.usda", "".join(prop.replace("NAME", n) for n in "ab")))
        self.assertEqual(self.labels(mesh, "material"), ["Paint", "Paint_2"])
        self.assertEqual(self.labels(mesh, "object"), ["/a/shape", "/b/shape"])

    def test_subdivision_uv_sets_and_opacity_are_attributes(self):
        body = """over "Hero" {
            over "Head" {
                uniform token orientation = "leftHanded"
                float[] primvars:displayOpacity = [0.25]
            }
        }
        def Mesh "Plain" { TRIANGLE
            uniform token subdivisionScheme = "none"
        }"""
        mesh = self.read(self.stage_file("a.usda", body, f"subLayers = [@{INPUTS}/subdiv.usda@]"))
        self.assertEqual(self.labels(mesh, "subdivision"), ["catmullClark"] * 2 + ["none"])
        self.assertEqual(list(mesh.attributes["alpha"].values), [0.25, 0.25, 1])
        self.assertEqual([mesh.attributes[n].domain for n in ("uv", "uv_1")], ["corner", "point"])
        starts = np.flatnonzero(mesh.attributes["crease"].values)
        edges = [{mesh.corners[k], mesh.corners[k // 4 * 4 + (k + 1) % 4]} for k in starts]
        self.assertEqual(edges, [{1, 4}, {1, 4}])

    def test_all_that_another_format_drops_is_named(self):
        self.write("maps/paint.png", png(9))
        self.write("notes.png", "This is private, and it is not a picture.")
        told = self.sinew("convert", self.stage_file("a.usda", LOOK), "a.ply").stderr
        for words in [
            "materials (Paint)",
            "textures (paint.png)",
            "not images (notes.png)",
            "cameras (Shot)",
            "lights (Key)",
            "variant sets (wear)",
            "Paint.clearcoat",
            "Paint.ri:surface",
        ]:
            self.assertIn(words, told)

    def test_real_characters(self):
        for name, frames in [("bodies/CesiumMan.usdz", (1, 30)), ("formats/usd/arm.usda", (1, 4))]:
            with self.subTest(name):
                self.assert_plays(self.data(name), frames)
        self.sinew("convert", self.data("bodies/CesiumMan.usdz"), "a.glb")
        with zipfile.ZipFile(self.data("bodies/CesiumMan.usdz")) as package:
            self.assertIn(
                package.read("0/CesiumMan_img0.jpg"), (self.folder / "a.glb").read_bytes()
            )
