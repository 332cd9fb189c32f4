"""OpenUSD's own checker and reader judge what sinew writes. The argument is sinew's path."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from pxr import Gf, Sdf, Usd, UsdGeom, UsdSkel

SINEW = Path(sys.argv.pop(1)).resolve()
CHECKER = Path(sys.executable).with_name("usdchecker")


def world_points(prim, time):
    place = UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(time)
    return [place.Transform(Gf.Vec3d(p)) for p in prim.GetAttribute("points").Get(time)]


# A triangle on a joint that slides, under a root that rises on a curve, and an eye with no skin.
SHOT = """#usda 1.0
(metersPerUnit = 1; upAxis = "Y"; defaultPrim = "hero"; timeCodesPerSecond = RATE
 startTimeCode = FIRST; endTimeCode = LAST)
def SkelRoot "hero" {
    double xformOp:translateY.spline = {
        FIRST: 0; pre (0, 0); post curve (1.5, 3),
        LAST: 4; pre (1.5, 0); post held,
    }
    uniform token[] xformOpOrder = ["xformOp:translateY"]
    def Skeleton "bones" (prepend apiSchemas = ["SkelBindingAPI"]) {
        uniform token[] joints = ["a"]
        uniform matrix4d[] bindTransforms = [((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,0,0,1))]
        uniform matrix4d[] restTransforms = [((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,0,0,1))]
        rel skel:animationSource = </hero/clip>
    }
    def SkelAnimation "clip" {
        uniform token[] joints = ["a"]
        float3[] translations.timeSamples = {FIRST: [(0,0,0)], LAST: [(4,0,0)]}
        quatf[] rotations = [(1,0,0,0)]
        half3[] scales = [(1,1,1)]
    }
    def Mesh "body" (prepend apiSchemas = ["SkelBindingAPI"]) {
        TRIANGLE
        rel skel:skeleton = </hero/bones>
        int[] primvars:skel:jointIndices = [0,0,0] (elementSize = 1; interpolation = "vertex")
        float[] primvars:skel:jointWeights = [1,1,1] (elementSize = 1; interpolation = "vertex")
    }
    def Mesh "eye" {
        TRIANGLE
        double3 xformOp:translate.timeSamples = {FIRST: (0,0,1), LAST: (0,0,3)}
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
}
""".replace(
    "TRIANGLE",
    """int[] faceVertexCounts = [3]
        int[] faceVertexIndices = [0, 1, 2]
        point3f[] points = [(0,0,0), (1,0,0), (0,1,0)]""",
)


class WrittenFiles(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_program(self, *words):
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stderr

    def sinew(self, line):
        return self.run_program(SINEW, *line.split())

    def checked(self, name):
        self.run_program(CHECKER, "--strict", name)
        self.stage = Usd.Stage.Open(str(self.folder / name))
        self.assertTrue(self.stage.HasAuthoredMetadata("upAxis"))
        self.assertTrue(UsdGeom.StageHasAuthoredMetersPerUnit(self.stage))
        return self.stage

    def assert_near(self, points, expected, tolerance=1e-5):
        self.assertEqual(len(points), len(expected))
        self.assertLess(max((a - b).GetLength() for a, b in zip(points, expected)), tolerance)

    def assert_matches_obj(self, prim, time, name):
        lines = [line.split() for line in (self.folder / name).read_text().splitlines()]
        self.assert_near(world_points(prim, time), self.obj_points(name))
        if prim.IsA(UsdGeom.Mesh):
            faces = [words[1:] for words in lines if words[:1] == ["f"]]
            corners = [int(corner.split("/")[0]) - 1 for face in faces for corner in face]
            self.assertEqual(list(prim.GetAttribute("faceVertexIndices").Get(time)), corners)
            self.assertEqual(prim.GetAttribute("subdivisionScheme").Get(), "none")
        extent = UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(prim), time)
        self.assert_near(prim.GetAttribute("extent").Get(time), extent)

    def test_a_converted_mesh_in_each_format(self):
        (self.folder / "in.obj").write_text(
            "v 1000000 0 0\nv 1000000.01 0 0\nv 1000000 0.01 0\nvt 0 0\nvt 1 0\nvt 0 0.5\n"
            "o lid\nf 1/3 2/2 3/1\n"
        )
        for name in ["out.usda", "out.usdc", "out.usd", "out.usdz"]:
            self.sinew(f"convert in.obj {name} --from-up z --from-units cm")
            stage = self.checked(name)
            self.assertEqual(UsdGeom.GetStageUpAxis(stage), "Z")
            self.assertEqual(UsdGeom.GetStageMetersPerUnit(stage), 0.01)
            mesh = stage.GetPrimAtPath("/World/mesh")
            self.assert_matches_obj(mesh, Usd.TimeCode.Default(), "in.obj")
            primvars = UsdGeom.PrimvarsAPI(mesh)
            self.assertEqual(
                primvars.GetPrimvar("st").ComputeFlattened(), [(0, 0.5), (1, 0), (0, 0)]
            )
            self.assertEqual(primvars.GetPrimvar("object").ComputeFlattened(), ["lid"])
            self.assertFalse(primvars.HasPrimvar("meters_per_unit"))

    def test_groom_attributes_and_widths_pass_through(self):
        (self.folder / "in.usda").write_text("""#usda 1.0
            def BasisCurves "hair" {
                uniform token type = "linear"
                int[] curveVertexCounts = [2, 2]
                point3f[] points = [(0,0,0), (0,1,0), (1,0,0), (1,1,0)]
                float[] widths = [0.5, 0.25] (interpolation = "uniform")
                int[] groom_group_id = [4, 7]
                float2[] primvars:groom_root_uv = [(0,1), (1,0)] (interpolation = "uniform")
                float2[] primvars:skinprimuv = [(0,0.5), (1,0)] (interpolation = "uniform")
            }""")
        self.sinew("convert in.usda out.usdc --kind curves")
        curves = UsdGeom.BasisCurves(self.checked("out.usdc").GetPrimAtPath("/World/curves"))
        self.assertEqual(curves.GetWidthsAttr().Get(), [0.5, 0.25])
        self.assertEqual(curves.GetWidthsInterpolation(), "uniform")
        self.assertEqual(curves.GetExtentAttr().Get(), [(-0.25,) * 3, (1.25, 1.25, 0.25)])
        self.assertEqual(
            {
                p.GetPrimvarName(): p.Get()
                for p in UsdGeom.PrimvarsAPI(curves).GetAuthoredPrimvars()
            },
            {
                "groom_group_id": [4, 7],
                "groom_root_uv": [(0, 1), (1, 0)],
                "object": ["hair"],
                "skinprimuv": [(0, 0.5), (1, 0)],
            },
        )

    def test_a_wig_has_root_bindings(self):
        self.sinew("example wig wig")
        self.sinew("run wig/job.json --frames 1 -o hair.usdc")
        self.sinew("run wig/job.json --frames 1 -o hair.obj")
        (hair,) = self.checked("hair.usdc").GetDefaultPrim().GetChildren()
        now = Usd.TimeCode.Default()
        self.assert_matches_obj(hair, now, "hair.obj")
        primvars = UsdGeom.PrimvarsAPI(hair)
        faces = primvars.GetPrimvar("skinprim")
        self.assertEqual((faces.GetTypeName(), faces.GetInterpolation()), ("int[]", "uniform"))
        self.assertEqual(len(faces.Get()), len(hair.GetAttribute("curveVertexCounts").Get()))
        rest = [Gf.Vec3d(p) for p in primvars.GetPrimvar("rest").Get()]
        self.assert_near(rest, [Gf.Vec3d(p) for p in hair.GetAttribute("points").Get()])

    def test_a_blob_plays_from_one_file_and_from_clips(self):
        self.sinew("example blob blob")
        meshers = ["full", "eyes", "mouth", "smooth_body"]
        coarse = " ".join(f"--set {node}.voxel_size=0.04" for node in meshers)
        for output in ["all.usdc", "f/f.####.usdc --stitch clips.usda", "f.####.obj"]:
            self.sinew(f"run blob/job.json {coarse} --output body --frames 13-14 -o {output}")
        for name in ["all.usdc", "clips.usda"]:
            stage = self.checked(name)
            self.assertEqual((stage.GetStartTimeCode(), stage.GetEndTimeCode()), (13, 14))
            body = UsdGeom.Mesh(stage.GetPrimAtPath("/World/body"))
            self.assertEqual(body.GetVelocitiesAttr().GetTimeSamples(), [13, 14])
            for frame in [13, 14]:
                self.assert_matches_obj(body.GetPrim(), frame, f"f.00{frame}.obj")
                count = len(body.GetPointsAttr().Get(frame))
                self.assertEqual(len(body.GetVelocitiesAttr().Get(frame)), count)
                self.assertEqual(len(body.GetNormalsAttr().Get(frame)), count)

    def test_a_tail_has_parts_and_a_skeleton(self):
        self.sinew("example tail tail")
        for output in ["all.usdc", "f.####.usdc --stitch clips.usda"]:
            self.sinew(
                f"run tail/job.json --output feathers --output joints --frames 1,20 -o {output}"
            )
        for name in ["all.usdc", "clips.usda"]:
            stage = self.checked(name)
            curves = stage.GetPrimAtPath("/World/joints")
            ids = UsdGeom.PrimvarsAPI(stage.GetPrimAtPath("/World/feathers")).GetPrimvar("id")
            self.assertEqual(
                len(set(ids.Get(20))), len(curves.GetAttribute("curveVertexCounts").Get(20))
            )
            cache = UsdSkel.Cache()
            query = cache.GetSkelQuery(
                UsdSkel.Skeleton(stage.GetPrimAtPath("/World/joints_rig/skeleton"))
            )
            for frame in [1, 20]:
                joints = query.ComputeJointWorldTransforms(UsdGeom.XformCache(frame))
                places = [joint.ExtractTranslation() for joint in joints]
                self.assert_near(places, world_points(curves, frame), 1e-4)
                axes = curves.GetAttribute("primvars:axes").Get(frame)
                shafts = [Gf.Vec3d(*axes[9 * j + 3 : 9 * j + 6]) for j in range(len(joints))]
                self.assert_near([joint.GetRow3(1) for joint in joints], shafts, 1e-4)

    def test_muscles_are_nurbs_and_a_character_is_skinnable(self):
        self.sinew("example skin skin")
        self.sinew("run skin/job.json --output nurbs --output skinned --frames 13 -o posed.usdc")
        self.sinew("run skin/job.json --output nurbs --frames 13 -o nurbs.obj")
        stage = self.checked("posed.usdc")
        now = Usd.TimeCode.Default()
        patches = [UsdGeom.NurbsPatch(p) for p in stage.GetPrimAtPath("/World/nurbs").GetChildren()]
        lines = [line.split() for line in (self.folder / "nurbs.obj").read_text().splitlines()]
        controls = [[*map(float, words[1:])] for words in lines if words[:1] == ["v"]]
        points = [point for patch in patches for point in world_points(patch.GetPrim(), now)]
        self.assert_near(points, [Gf.Vec3d(*control[:3]) for control in controls])
        for patch in patches:
            self.assertEqual(
                len(patch.GetUKnotsAttr().Get()),
                patch.GetUVertexCountAttr().Get() + patch.GetUOrderAttr().Get(),
            )
        posed = world_points(stage.GetPrimAtPath("/World/skinned"), now)

        (character,) = (self.folder / "skin").glob("*.glb")
        self.sinew(f"convert skin/{character.name} character.usdc")
        stage = self.checked("character.usdc")
        self.assertTrue(UsdSkel.BakeSkinning(stage.Traverse()))
        (mesh,) = [prim for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)]
        self.assert_near(world_points(mesh, 13), posed, 1e-3)

    def write_shot(self, first, rate):
        """Returns its points by frame: OpenUSD places each prim, and the joint slides 1 a frame."""
        text = SHOT.replace("FIRST", str(first)).replace("LAST", str(first + 4))
        (self.folder / f"{first}.usda").write_text(text.replace("RATE", str(rate)))
        stage = Usd.Stage.Open(str(self.folder / f"{first}.usda"))
        body, eye = stage.GetPrimAtPath("/hero/body"), stage.GetPrimAtPath("/hero/eye")
        return {
            frame: [p + Gf.Vec3d(k, 0, 0) for p in world_points(body, frame)]
            + world_points(eye, frame)
            for k, frame in enumerate(range(first, first + 5))
        }

    def obj_points(self, name):
        lines = [line.split() for line in (self.folder / name).read_text().splitlines()]
        return [Gf.Vec3d(*map(float, words[1:4])) for words in lines if words[:1] == ["v"]]

    def test_a_character_and_a_mesh_of_one_shot_keep_its_frames_and_rate(self):
        for first, rate in [(0, 24), (1001, 30)]:
            truth = self.write_shot(first, rate)
            frames = f"{first}-{first + 4}"
            nodes = [
                {"name": "mesh", "file": {"path": f"{first}.usda", "frames": frames}},
                {"name": "hero", "file": {"path": f"{first}.usda"}},
                {"name": "posed", "skinning": {"character": {"node": "hero"}}},
            ]
            outputs = [{"name": name, "from": {"node": name}} for name in ["posed", "mesh"]]
            job = {
                "format_version": 1,
                "frames": frames,
                "rig": {"nodes": nodes, "outputs": outputs},
            }
            (self.folder / "job.json").write_text(json.dumps(job))
            told = self.sinew(f"run job.json --output posed --output mesh -o out{first}.usda")
            self.assertNotIn("warning", told)
            # OpenUSD retimes a referenced layer whose rate is not the shot's.
            shot = Usd.Stage.CreateInMemory()
            shot.SetTimeCodesPerSecond(rate)
            shot.DefinePrim("/a").GetReferences().AddReference(
                str(self.folder / f"out{first}.usda")
            )
            for frame, points in truth.items():
                for name in ["posed", "mesh"]:
                    parts = shot.GetPrimAtPath(f"/a/{name}").GetChildren()
                    found = [point for part in parts for point in world_points(part, frame)]
                    self.assert_near(found, points, 1e-3)

        far = [SINEW, "run", "job.json", "--frames=3", "-o", "a.obj"]
        done = subprocess.run(far, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 3)
        self.assertIn("covers frames 1001-1005", done.stderr)
        self.sinew("run job.json --frames 3 --set hero.start_frame=1 -o a.obj")
        self.assert_near(self.obj_points("a.obj"), truth[1003])
        job["rig"]["frames_per_second"] = 24
        (self.folder / "job.json").write_text(json.dumps(job))
        self.assertIn("frames_per_second to 30", self.sinew("run job.json --output mesh -o b.usda"))
        mixed = [SINEW, "run", "job.json", "--output=mesh", "--output=posed", "-o", "c.usda"]
        done = subprocess.run(mixed, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 3)
        self.assertIn("out of step", done.stderr)

    def test_each_instance_of_a_character_is_where_the_shot_puts_it(self):
        truth = self.write_shot(1, 24)
        for is_shared in (False, True):
            shot = Usd.Stage.CreateNew(str(self.folder / f"{is_shared}.usda"))
            UsdGeom.SetStageMetersPerUnit(shot, 1)
            for index in range(2):
                UsdGeom.Xform.Define(shot, f"/top{index}").AddTranslateOp().Set((10 + index, 0, 0))
                hero = shot.DefinePrim(f"/top{index}/hero")
                hero.GetReferences().AddReference("./1.usda")
                hero.SetInstanceable(is_shared)
            shot.Save()
            expected = [p + Gf.Vec3d(x, 0, 0) for x in (10, 11) for p in truth[3]]
            self.sinew(f"convert {is_shared}.usda posed.obj --frames 3")
            self.assert_near(self.obj_points("posed.obj"), expected)
            self.sinew(f"convert {is_shared}.usda rigged.glb")
            self.sinew("convert rigged.glb skinned.obj --frames 3")
            self.assert_near(self.obj_points("skinned.obj"), expected, 1e-3)

    def test_converting_keeps_splines_unbound_meshes_and_time_codes(self):
        truth = self.write_shot(1001, 30)
        self.sinew("convert 1001.usda f.####.obj")
        self.sinew("convert 1001.usda copy.usda")
        self.sinew("convert copy.usda g.####.obj")
        for frame, points in truth.items():
            self.assert_near(self.obj_points(f"f.{frame}.obj"), points)
            self.assert_near(self.obj_points(f"g.{frame}.obj"), points)

    def test_skin_init_starts_at_1_unless_told_to_keep_the_timing(self):
        self.sinew("example skin skin")
        self.sinew("convert skin/arm.glb arm.usda")
        shot = Usd.Stage.CreateNew(str(self.folder / "shot.usda"))
        shot.GetRootLayer().subLayerPaths.append("arm.usda")
        shot.GetRootLayer().subLayerOffsets[0] = Sdf.LayerOffset(1000, 24 / 30)
        shot.SetTimeCodesPerSecond(30)
        shot.SetStartTimeCode(1001)
        UsdGeom.SetStageMetersPerUnit(shot, 1)
        shot.Save()
        for options, first, rate in [("", "1", 24), ("--keep-timing", "1001", 30)]:
            told = self.sinew(f"skin init shot.usda {options} -o job{rate}")
            self.assertEqual("add --keep-timing" in told, not options)
            job = json.loads((self.folder / f"job{rate}/job.json").read_text())
            self.assertEqual(job["frames"].split("-")[0], first)
            self.assertEqual(job["rig"]["frames_per_second"], rate)
        self.sinew("convert shot.usda truth.obj --frames 1016")
        for rate, frame in [(24, 13), (30, 1016)]:
            told = self.sinew(f"run job{rate}/job.json --output skinned --frames {frame} -o a.obj")
            self.assertNotIn("shot.usda: it has", told)
            self.assert_near(self.obj_points("a.obj"), self.obj_points("truth.obj"), 1e-4)


unittest.main()
