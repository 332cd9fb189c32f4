"""Converting within USD keeps everything."""

import shutil
import zipfile

import numpy as np
from pxr import Sdf, Usd, UsdGeom
from usd_support import INPUTS, UsdCase, evaluated, layout, png, texture_bytes

HAIR = """def BasisCurves "Hair" {
    uniform token basis = "bspline"
    int[] curveVertexCounts = [5]
    point3f[] points = [(0,0,0), (0,1,0), (1,2,0), (1,3,0), (0,4,0)]
    float[] widths = [3, 2, 1] (interpolation = "varying")
}"""


class Copy(UsdCase):
    def test_it_is_the_same_text(self):
        for source in [INPUTS / "subdiv.usda", self.stage_file("hair.usda", HAIR)]:
            self.assertEqual(self.sinew("convert", source, "a.usdc").stderr, "")
            self.sinew("convert", "a.usdc", "a.usda")
            copy, original = self.open("a.usda"), Usd.Stage.Open(str(source))
            copy.ClearDefaultPrim()
            self.assertEqual(*(own.GetRootLayer().ExportToString() for own in (copy, original)))

    def test_each_format_finds_its_textures_and_layers_from_its_new_place(self):
        hero = self.hero()
        body = 'def "Star" (references = @../assets/hero.usda@ (offset = -100)) {}'
        self.stage_file("shots/set.usda", body)
        metadata = 'defaultPrim = "Star"; subLayers = [@set.usda@ (offset = 10)]'
        self.stage_file("shots/shot.usda", "", metadata)
        for name in ("usda", "usdc", "usd", "usdz"):
            self.sinew("convert", "shots/shot.usda", f"out/deep/a.{name}")
            self.assert_is_hero(self.checked(f"out/deep/a.{name}"), "/Star")
            self.assert_near(
                evaluated(self.folder / f"out/deep/a.{name}", 13), evaluated(hero, 103)
            )
        truth = evaluated(hero, 103)
        for folder in ("assets", "shots"):
            shutil.rmtree(self.folder / folder)
        for name in ("loose/b.usda", "c.usdz"):
            self.sinew("convert", "out/deep/a.usdz", name)
        self.sinew("convert", "out/deep/a.usdz", "d.usdz")
        self.assertEqual(*((self.folder / name).read_bytes() for name in ("c.usdz", "d.usdz")))
        shutil.rmtree(self.folder / "out")
        for name in ("loose/b.usda", "c.usdz"):
            self.assert_is_hero(self.checked(name), "/Star")
            self.assert_near(evaluated(self.folder / name, 13), truth)

    def test_a_package_takes_tiles_but_nothing_that_is_no_image(self):
        self.write("maps/a.1001.png", png(1))
        self.write("maps/a.1012.png", png(2))
        self.write("maps/key.png", "A secret, and not a picture at all.")
        body = """def Mesh "m" { TRIANGLE
            asset tiles = @maps/a.<UDIM>.png@
            asset key = @./maps/key.png@
        }"""
        self.stage_file("a.usda", body)
        self.assertIn("key.png", self.sinew("convert", "a.usda", "a.usdz").stderr)
        with zipfile.ZipFile(self.folder / "a.usdz") as package:
            self.assertEqual(
                {package.read(name) for name in package.namelist()[1:]}, {png(1), png(2)}
            )
        for source in ("a.usda", "a.usdz"):
            self.assertNotIn("udim", self.sinew("convert", source, "out/b.usda").stderr)
            pattern = self.open("out/b.usda").GetAttributeAtPath("/m.tiles").Get().path
            self.assertEqual(
                (self.folder / "out" / pattern.replace("<UDIM>", "1012")).read_bytes(), png(2)
            )

    def test_a_member_that_no_layer_names_is_kept_or_named(self):
        with Sdf.ZipFileWriter.CreateNew(str(self.folder / "a.usdz")) as package:
            package.AddFile(str(self.stage_file("a.usda", HAIR)), "a.usda")
            package.AddFile(str(self.write("thumbnail.png", png(3))), "thumbnail.png")
        self.assertEqual(self.sinew("convert", "a.usdz", "b.usdz").stderr, "")
        with zipfile.ZipFile(self.folder / "b.usdz") as copy:
            self.assertEqual(copy.read("thumbnail.png"), png(3))
        self.assertIn("thumbnail.png", self.sinew("convert", "a.usdz", "b.usdc").stderr)

    def test_value_clips_are_found_by_their_template(self):
        for frame in (1, 2):
            points = (
                f"point3f[] points.timeSamples = {{{frame}: [(0,0,{frame}), (1,0,0), (0,1,0)]}}"
            )
            self.stage_file(f"clips/a.00{frame}.usda", f'over "m" {{\n{points}\n}}')
        body = """def Mesh "m" (clips = { dictionary default = {
            string templateAssetPath = "clips/a.###.usda"; string primPath = "/m"
            double templateStartTime = 1; double templateEndTime = 2; double templateStride = 1
        }}) {
            int[] faceVertexCounts = [3]
            int[] faceVertexIndices = [0, 1, 2]
        }"""
        self.stage_file("a.usda", body)
        self.sinew("convert", "a.usda", "out/a.usdc")
        self.assertEqual(self.open("out/a.usdc").GetAttributeAtPath("/m.points").Get(2)[0][2], 2)
        self.assertIn("template", self.sinew("convert", "a.usda", "a.usdz", code=3).stderr)

    def test_a_change_of_space_moves_every_frame(self):
        hero = self.hero()
        self.sinew("convert", hero, "a.usda", "--to-up", "z", "--to-units", "cm")
        stage = self.checked("a.usda")
        self.assert_is_hero(stage)
        self.assertEqual(UsdGeom.GetStageUpAxis(stage), "Z")
        self.assertEqual(UsdGeom.GetStageMetersPerUnit(stage), 0.01)
        for time in (101, 104):
            x, y, z = 100 * evaluated(hero, time).T
            self.assert_near(evaluated(self.folder / "a.usda", time), np.stack([x, -z, y], 1), 1e-2)

    def test_a_prim_that_is_the_model_of_another_moves_once_and_may_be_left_out(self):
        body = """def Mesh "Left" { TRIANGLE }
        def Xform "Group" {
            def "Right" (references = </Left>) {}
        }"""
        source = self.stage_file("a.usda", body)
        self.sinew("convert", source, "b.usda", "--to-units", "cm")
        self.assert_near(evaluated(self.folder / "b.usda", 1), 100 * evaluated(source, 1))
        self.sinew("convert", f"{source}:Right", "c.usda")
        self.assertEqual(set(layout(self.open("c.usda"))), {"/Group", "/Group/Right"})

    def test_parts_keep_their_paths_rig_and_materials(self):
        hero = self.hero()
        for number, part in enumerate(["Body", "!Eye", "/Hero/Body", "Skin"]):
            self.sinew("convert", f"{hero}:{part}", f"{number}.usda")
            stage = self.checked(f"{number}.usda")
            self.assertFalse(stage.GetPrimAtPath("/Hero/Eye"))
            self.assertTrue(stage.GetPrimAtPath("/Hero/Looks/Skin"))
            self.assert_near(
                evaluated(self.folder / f"{number}.usda", 104), evaluated(hero, 104)[:8]
            )

    def test_a_part_of_a_mesh_is_written_anew(self):
        self.sinew("convert", f"{self.hero()}:front", "a.usda")
        (mesh,) = [prim for prim in self.checked("a.usda").Traverse() if prim.IsA(UsdGeom.Mesh)]
        self.assertEqual(len(mesh.GetAttribute("faceVertexCounts").Get()), 2)

    def test_a_real_package_is_unpacked_with_its_texture(self):
        source = self.data("bodies/CesiumMan.usdz")
        self.sinew("convert", source, "out/man.usdc")
        stages = [self.open("out/man.usdc"), Usd.Stage.Open(str(source))]
        self.assertEqual(*map(layout, stages))
        image = "/CesiumMan/Materials/Cesium_Man_effect/diffuseColor_texture.inputs:file"
        self.assertEqual(*(texture_bytes(own.GetAttributeAtPath(image)) for own in stages))
