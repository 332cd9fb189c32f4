"""OpenUSD's own checker and reader judge what sinew writes. The argument is sinew's path."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from pxr import Gf, Usd, UsdGeom, UsdSkel

SINEW = Path(sys.argv.pop(1)).resolve()
CHECKER = Path(sys.executable).with_name("usdchecker")


def world_points(prim, time):
    place = UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(time)
    return [place.Transform(Gf.Vec3d(p)) for p in prim.GetAttribute("points").Get(time)]


class WrittenFiles(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_program(self, *words):
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def sinew(self, line):
        self.run_program(SINEW, *line.split())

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
        expected = [Gf.Vec3d(*map(float, words[1:4])) for words in lines if words[:1] == ["v"]]
        self.assert_near(world_points(prim, time), expected)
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
        self.sinew("convert in.usda out.usdc")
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
        self.assert_near(world_points(mesh, 12), posed, 1e-3)


unittest.main()
