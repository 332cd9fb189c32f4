"""A still result is its USD input, with new points."""

import numpy as np
from pxr import Gf, Usd, UsdGeom, UsdSkel
from usd_support import INPUTS, UsdCase, evaluated, layout, world_points

TURN = np.array(Gf.Matrix3d(Gf.Rotation(Gf.Vec3d(1, 2, 3), 50)))


def similar(points):
    return 1.5 * points @ TURN + (4, 0, -1)


def bent(points):
    return points + 0.1 * points[:, [1, 2, 0]] ** 2


class WriteBack(UsdCase):
    def reshape(self, source, change, output="out/new.usda"):
        """A mesh that follows a changed copy of itself takes that shape. Returns the warnings."""
        self.sinew("convert", source, "rest.obj")
        points = iter(change(self.obj_points("rest.obj")))
        lines = [
            "v {} {} {}".format(*next(points)) if line.startswith("v ") else line
            for line in (self.folder / "rest.obj").read_text().splitlines()
        ]
        self.write("posed.obj", "\n".join(lines))
        files = {
            "it": {"path": str(source)},
            "rest": {"path": "rest.obj"},
            "posed": {"path": "posed.obj"},
        }
        inputs = {"geometry": "it", "rest_surface": "rest", "posed_surface": "posed"}
        self.job(files, new=("follow_surface", inputs))
        return self.sinew("run", "job.json", "--frames=1", "-o", output).stderr

    def test_only_points_and_extents_change(self):
        source = INPUTS / "subdiv.usda"
        self.assertEqual(self.reshape(source, bent), "")
        stage, original = self.open("out/new.usda"), Usd.Stage.Open(str(source))
        self.assert_near(evaluated(self.folder / "out/new.usda", 1), bent(evaluated(source, 1)))
        head = UsdGeom.Mesh(stage.GetPrimAtPath("/Hero/Head"))
        self.assertEqual(head.GetExtentAttr().Get(), head.ComputeExtent(head.GetPointsAttr().Get()))
        head.GetPrim().RemoveProperty("extent")
        head.GetPointsAttr().Set(original.GetAttributeAtPath("/Hero/Head.points").Get())
        stage.GetRootLayer().ClearCustomLayerData()
        self.assertEqual(*(own.GetRootLayer().ExportToString() for own in (stage, original)))

    def test_a_character_that_is_turned_and_grown_plays_its_whole_clip_so(self):
        hero = self.hero()
        for part, count in [("", 12), (":Body", 8)]:
            for name in ("out/new.usda", "new.usdz"):
                self.assertEqual(self.reshape(f"{hero}{part}", similar, name), "")
                stage = self.checked(name)
                if not part:
                    self.assert_is_hero(stage)
                for time in (101, 103, 105):
                    truth = similar(evaluated(hero, time))[:count]
                    self.assert_near(evaluated(self.folder / name, time), truth, 1e-3)

    def test_a_character_under_a_small_scale_keeps_its_clip_in_another_format(self):
        hero = self.hero()
        self.reshape(hero, similar, "new.glb")
        self.sinew("convert", "new.glb", "new.obj", "--frames=4")
        # glTF repeats the points of a seam.
        gaps = self.obj_points("new.obj")[:, None] - similar(evaluated(hero, 104))
        self.assertLess(np.linalg.norm(gaps, axis=2).min(1).max(), 2e-3)

    def test_a_bent_character_has_its_joints_and_pivots_where_its_skin_went(self):
        hero = self.hero()
        self.reshape(hero, bent)
        path = self.folder / "out/new.usda"
        self.assert_near(evaluated(path, 101), bent(evaluated(hero, 101)))
        places = []
        for stage in (Usd.Stage.Open(str(hero)), self.open(path)):
            query = UsdSkel.Cache().GetSkelQuery(UsdSkel.Skeleton.Get(stage, "/Hero/Bones"))
            frames = query.ComputeJointWorldTransforms(UsdGeom.XformCache(101))
            frames = [
                *frames,
                UsdGeom.XformCache(101).GetLocalToWorldTransform(stage.GetPrimAtPath("/Hero/Eye")),
            ]
            places.append(np.array([frame.ExtractTranslation() for frame in frames]))
        # The eye is 0.2 across, and each of the three moves by over 1.
        self.assert_near(places[1], bent(places[0]), 0.05)

    def test_normals_and_tangents_turn_with_the_surface(self):
        text = self.hero().read_text().replace("rel skel:skeleton = </Hero/Bones>", "")
        source = self.write("assets/still.usda", text)
        self.reshape(f"{source}:Body", similar)
        body = self.open("out/new.usda").GetPrimAtPath("/Hero/Body")
        points = np.array(body.GetAttribute("points").Get())
        normal = UsdGeom.PrimvarsAPI(body).GetPrimvar("normals").ComputeFlattened()[1]
        facing = np.cross(points[3] - points[0], points[1] - points[0])
        self.assert_near(normal, facing / np.linalg.norm(facing))
        tangent = body.GetAttribute("primvars:tangents").Get()[0]
        self.assert_near(tangent, (points[1] - points[0]) / 150)

    def test_instances_take_their_own_shapes_and_other_variants_stay(self):
        body = """class "Model" {
            def Mesh "Shape" { TRIANGLE }
        }
        def "A" (instanceable = true; references = </Model>) {}
        def Xform "B" (instanceable = true; references = </Model>) {
            float3 xformOp:scale = (-2, -3, -4)
            double3 xformOp:translate = (-3, 0, 0)
            uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"]
        }
        def Mesh "C" (variantSets = "size"; variants = { string size = "small" }) {
            int[] faceVertexCounts = [3]
            int[] faceVertexIndices = [0, 1, 2]
            variantSet "size" = {
                "small" { point3f[] points = [(5,0,0), (6,0,0), (5,1,0)]
                }
                "large" { point3f[] points = [(5,0,0), (9,0,0), (5,9,0)]
                }
            }
        }"""
        source = self.stage_file("a.usda", body)
        self.assertEqual(self.reshape(source, bent), "")
        self.assert_near(evaluated(self.folder / "out/new.usda", 1), bent(evaluated(source, 1)))
        prim = self.open("out/new.usda").GetPrimAtPath("/C")
        prim.GetVariantSet("size").SetVariantSelection("large")
        self.assertEqual(prim.GetAttribute("points").Get()[2], (5, 9, 0))

    def test_a_point_instancer_is_written_anew_and_says_so(self):
        body = """def PointInstancer "Crowd" {
            rel prototypes = [</Crowd/One>]
            int[] protoIndices = [0, 0]
            point3f[] positions = [(0,0,0), (3,0,0)]
            def Mesh "One" { TRIANGLE }
        }"""
        self.assertIn("written anew", self.reshape(self.stage_file("a.usda", body), bent))
        self.assert_near(evaluated(self.folder / "out/new.usda", 1), self.obj_points("posed.obj"))

    def test_one_frame_of_a_skin_is_bound_in_that_pose(self):
        hero = self.hero()
        self.job({"hero": {"path": str(hero)}}, skin=("skinning", {"character": "hero"}))
        self.assertEqual(self.sinew("run", "job.json", "--frames=104", "-o", "a.usda").stderr, "")
        stage, truth = self.checked("a.usda"), evaluated(hero, 104)
        self.assert_is_hero(stage)
        for time in (101, 104):
            self.assert_near(evaluated(self.folder / "a.usda", time), truth)
        self.assert_near(world_points(stage.GetPrimAtPath("/Hero/Body"), 101), truth[:8])

    def test_refitted_hair_keeps_its_prim_and_its_varying_widths(self):
        self.sinew("example", "wig", "wig")
        self.sinew("convert", "wig/hair.obj", "hair.usda", "--from-units=m")
        stage = self.open("hair.usda")
        curves = UsdGeom.BasisCurves.Get(stage, "/World/curves")
        curves.GetTypeAttr().Set("cubic")
        curves.GetBasisAttr().Set("bspline")
        widths = np.linspace(1e-4, 2e-4, curves.ComputeVaryingDataSize(1), dtype="f")
        curves.GetWidthsAttr().Set(widths)
        curves.SetWidthsInterpolation("varying")
        stage.Save()
        for name in ("a.usda", "a.ply"):
            self.sinew(
                *(
                    "wig",
                    "refit",
                    "--source=wig/source.obj",
                    "--source-units=m",
                    "--hair=hair.usda",
                ),
                *("--target=wig/target.obj", "--target-units=cm", "--target-scale=100", "-o", name),
            )
        self.sinew("convert", "a.ply", "b.usda")
        new = UsdGeom.BasisCurves.Get(self.checked("a.usda"), "/World/curves")
        plain = Usd.Stage.Open(str(self.folder / "b.usda"))
        other = plain.GetPrimAtPath("/World/curves")
        self.assert_near(world_points(new.GetPrim(), 1), world_points(other, 1))
        self.assertEqual(new.GetWidthsInterpolation(), "varying")
        self.assert_near(
            np.array(new.GetWidthsAttr().Get())[[0, -1]],
            np.array(other.GetAttribute("widths").Get())[[0, -1]],
            1e-7,
        )
        self.assertEqual(
            *(p.GetAttribute("primvars:skinprim").Get() for p in (new.GetPrim(), other))
        )

    def test_a_real_character_walks_on_after_a_wrap(self):
        source = self.data("bodies/CesiumMan.usdz")
        self.assertEqual(self.reshape(source, similar, "man.usdz"), "")
        own = layout(self.open("man.usdz"))
        self.assertEqual(set(own), set(layout(Usd.Stage.Open(str(source)))))
        for time in (1, 30):
            self.assert_near(
                evaluated(self.folder / "man.usdz", time), similar(evaluated(source, time)), 2e-3
            )
