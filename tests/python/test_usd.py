"""Prims are judged by OpenUSD's own sums and checker, and by the program that reads its files."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from pxr import Gf, Usd, UsdGeom

import sinew
import sinew.usd
from sinew import Attribute, Geometry
from support import Case, sheet

RANDOM = np.random.default_rng(2)
METRES = Attribute(np.ones(1, "f"), "constant")
SCENE = """#usda 1.0
(upAxis = "Z"; metersPerUnit = 1)
def Xform "Hero" {
  double3 xformOp:translate.timeSamples = {1: (1, 2, 3), 3: (5, 2, 3)}
  float3 xformOp:rotateXYZ = (10, 20, 30)
  float3 xformOp:scale = (-1, 2, 3)
  token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ", "xformOp:scale"]
  string primvars:owner = "hero"
  def Mesh "skin" {
    point3f[] points.timeSamples = {
      1: [(0,0,0), (1,0,0), (1,1,0), (0,1,0), (2,0,0), (2,1,0)],
      3: [(0,0,2), (1,0,0), (1,1,0), (0,1,0), (2,0,0), (2,1,4)]}
    int[] faceVertexCounts = [3, 4, 3]
    int[] faceVertexIndices = [1,4,2, 0,1,2,3, 4,5,2]
    int[] holeIndices = [0]
    token subdivisionScheme = "none"
    normal3f[] normals = [(0,0,1), (0,1,0), (1,0,0)] (interpolation = "uniform")
    vector3f[] velocities = [(1,0,0), (1,0,0), (1,0,0), (0,1,0), (0,1,0), (0,0,1)]
    texCoord2f[] primvars:map1 = [(0,0), (1,0), (0,1)] (interpolation = "faceVarying")
    int[] primvars:map1:indices = [0,1,2, 2,1,0,1, 1,2,0]
    color3f[] primvars:displayColor = [(1, 0.5, 0)]
    double[] primvars:pairs = [1,2,3,4,5,6] (interpolation = "uniform"; elementSize = 2)
    def GeomSubset "lips" {
      token familyName = "materialBind"
      int[] indices = [2]
    }
  }
  def Material "Wax" {}
  def Mesh "cage" (prepend apiSchemas = ["MaterialBindingAPI"]) {
    rel material:binding = </Hero/Wax>
    point3f[] points = [(0,0,0), (1,0,0), (1,1,0), (0,1,0), (2,0,0), (2,1,0)]
    int[] faceVertexCounts = [4, 4]
    int[] faceVertexIndices = [0,1,2,3, 1,4,5,2]
    int[] creaseIndices = [0, 1, 2]
    int[] creaseLengths = [3]
    float[] creaseSharpnesses = [2, 3]
    int[] cornerIndices = [5]
    float[] cornerSharpnesses = [4]
    float[] primvars:displayOpacity = [0.5]
    float2[] primvars:st10 = [(0,0), (1,0)] (interpolation = "uniform")
    texCoord2f[] primvars:st2 = [(0,1), (1,1)] (interpolation = "uniform")
    def GeomSubset "mouth" {
      int[] indices = [0, 1]
    }
    def GeomSubset "lip" {
      int[] indices = [1]
    }
  }
  def Mesh "left" {
    point3f[] points = [(0,0,0), (1,0,0), (0,1,0), (1,1,0)]
    int[] faceVertexCounts.timeSamples = {1: [3], 3: [4]}
    int[] faceVertexIndices.timeSamples = {1: [0,1,2], 3: [0,1,3,2]}
    token orientation = "leftHanded"
    normal3f[] normals = [(0,0,1), (0,0,1), (0,0,1), (0,0,1)]
  }
  def Points "dust" {
    point3f[] points = [(0,0,0), (1,0,0)]
    float[] widths = [0.5]
    int64[] ids = [7, 9]
  }
  CURVES
}
"""
CURVES = """def BasisCurves "{basis}_{wrap}" {{
    token type = "{type}"
    token basis = "{basis}"
    token wrap = "{wrap}"
    int[] curveVertexCounts = [{size}, {size}]
    point3f[] points = {points}
    float[] widths = {widths} (interpolation = "varying")
    int[] primvars:skinprim = [4, 2] (interpolation = "uniform")
    float2[] groom_root_uv = [(0, 1), (1, 0)]
  }}
"""


def floats(*shape):
    return RANDOM.random(shape, "f")


def scene():
    curves = [
        CURVES.format(
            type=type,
            basis=basis,
            wrap=wrap,
            size=size,
            points=list(map(tuple, floats(2 * size, 3).tolist())),
            widths=floats(2 * varying).tolist(),
        )
        for type, basis, wrap, size, varying in [
            ("linear", "bspline", "periodic", 4, 4),
            ("cubic", "bezier", "nonperiodic", 7, 3),
            ("cubic", "bezier", "periodic", 6, 2),
            ("cubic", "bspline", "nonperiodic", 5, 3),
            ("cubic", "bspline", "pinned", 5, 5),
            ("cubic", "catmullRom", "periodic", 5, 5),
        ]
    ]
    Path("scene.usda").write_text(SCENE.replace("CURVES", "".join(curves)))
    return Usd.Stage.Open(str(Path("scene.usda").resolve()))


def world_points(prim, time):
    place = UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(time)
    return np.array([place.Transform(Gf.Vec3d(p)) for p in prim.GetAttribute("points").Get(time)])


def read_file(path, prim, time=1):
    geometry = sinew.read(path, prim=str(prim.GetPath()), frames=str(time))
    geometry.attributes.pop("object", None)
    return geometry


def new_stage(up="Y"):
    stage = Usd.Stage.CreateInMemory()
    UsdGeom.SetStageUpAxis(stage, up)
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    stage.SetDefaultPrim(stage.DefinePrim("/World", "Xform"))
    return stage


class Prims(Case):
    def test_it_is_imported_only_on_demand(self):
        self.run_program(
            sys.executable, "-B", "-c", "import sinew, sys; assert 'pxr' not in sys.modules"
        )

    def test_prims_are_read_as_their_file_is_and_written_back(self):
        stage, copy = scene(), new_stage("Z")
        prims = [prim for prim in stage.Traverse() if prim.IsA(UsdGeom.PointBased)]
        self.assertEqual(len(prims), 10)
        for prim in prims:
            with self.subTest(prim.GetName()):
                got = sinew.usd.from_prim(prim, 2)
                np.testing.assert_allclose(got.points, world_points(prim, 2), atol=1e-6)
                self.assert_same(got, read_file("scene.usda", prim, 2), 1e-5)
                written = sinew.usd.to_prim(got, copy, f"/World/{prim.GetName()}")
                self.assert_same(sinew.usd.from_prim(written), got)
                if got.kind == "curves":
                    for name in ("type", "wrap", "curveVertexCounts"):
                        self.assertEqual(*(own.GetAttribute(name).Get() for own in (prim, written)))

    def test_attributes_have_the_names_that_files_give_them(self):
        attributes = {
            "width": Attribute(floats(8)),
            "normal": Attribute(floats(8, 3)),
            "velocity": Attribute(floats(8, 3)),
            "uv": Attribute(floats(2, 2), "element"),
            "color": Attribute(floats(1, 3), "constant"),
            "root_face": Attribute(np.array([3, 1]), "element"),
            "root_face_uv": Attribute(floats(2, 2), "element"),
            "rest_position": Attribute(floats(8, 3)),
            "group": Attribute(np.array([1, 0]), "element", ["fringe", "nape"]),
            "frame": Attribute(floats(2, 9), "element"),
            "st": Attribute(floats(8)),
            "my paint!": Attribute(floats(8)),
            "meters_per_unit": METRES,
        }
        hair, stage = (
            Geometry.curves(floats(2, 4, 3), basis="bspline", attributes=attributes),
            new_stage(),
        )
        prim = sinew.usd.to_prim(hair, stage, "/World/geometry")
        stage.GetRootLayer().Export("own.usda")
        self.run_program(Path(sys.executable).with_name("usdchecker"), "--strict", "own.usda")
        self.assert_same(read_file("own.usda", prim), hair)
        sinew.write("other.usda", hair)
        other = Usd.Stage.Open("other.usda")
        self.assert_same(sinew.usd.from_prim(other.GetPrimAtPath(prim.GetPath())), hair)

        def layout(stage):
            own = stage.GetPrimAtPath(prim.GetPath()).GetAuthoredAttributes()
            own = [attribute for attribute in own if not attribute.GetName().startswith("xformOp")]
            return {
                a.GetName(): (str(a.GetTypeName()), a.GetMetadata("interpolation")) for a in own
            }

        self.assertEqual(layout(stage), layout(other))
        extent = UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(prim), 1)
        np.testing.assert_allclose(prim.GetAttribute("extent").Get(), extent, atol=1e-6)

    def test_frames_land_in_the_stages_space_under_a_moving_mirror(self):
        stage = scene()
        frames = {1: sheet(1), 3: sheet(2)}
        for time, mesh in frames.items():
            prim = sinew.usd.to_prim(mesh, stage, "/Hero/new/sheet", time)
        for time, mesh in frames.items():
            x, y, z = mesh.points.T
            upright = replace(mesh, points=np.stack([x, -z, y], 1), up=(0, 0, 1))
            upright.attributes = {"owner": Attribute(np.array([0]), "constant", ["hero"])}
            upright.attributes["meters_per_unit"] = METRES
            np.testing.assert_allclose(world_points(prim, time), upright.points, atol=1e-5)
            self.assert_same(sinew.usd.from_prim(prim, time), upright, 1e-5)

    def test_far_geometry_keeps_its_shape(self):
        stage, near = new_stage(), RANDOM.random((20, 3))
        for time in (1, 2):
            far = near + [1e7 + time, 0, 0]
            prim = sinew.usd.to_prim(Geometry(far), stage, "/World/dust", time)
            np.testing.assert_allclose(world_points(prim, time), far, 0, 1e-6)
            np.testing.assert_allclose(sinew.usd.from_prim(prim, time).points, far, 0, 1e-6)

    def test_a_deformer_changes_only_points(self):
        stage = scene()
        prim = stage.GetPrimAtPath("/Hero/skin")
        moved = sinew.usd.from_prim(UsdGeom.Mesh(prim), 2)
        moved.points += floats(6, 3)
        sinew.usd.set_points(prim, moved, 2)
        self.assert_same(sinew.usd.from_prim(prim, 2), moved, 1e-5)
        self.assertEqual(prim.GetAttribute("points").GetTimeSamples(), [1, 2, 3])

    def test_faults_are_named_and_leave_the_stage_alone(self):
        stage, mesh = scene(), sheet(1)
        skin, left = (stage.GetPrimAtPath(f"/Hero/{name}") for name in ("skin", "left"))
        left.GetAttribute("faceVertexIndices").Set([0, 1, 9], 1)
        UsdGeom.Xform.Define(stage, "/Flat").AddScaleOp().Set((1, 0, 1))
        before = stage.GetRootLayer().ExportToString()

        def write(path="/new", **changes):
            sinew.usd.to_prim(replace(mesh, **changes), stage, path)

        for words, call in [
            ("does not exist", lambda: sinew.usd.from_prim(stage.GetPrimAtPath("/absent"))),
            ("/Hero: .*Xform", lambda: sinew.usd.from_prim(skin.GetParent())),
            ("/Hero/left: an index", lambda: sinew.usd.from_prim(left)),
            ("has 6 points", lambda: sinew.usd.set_points(skin, mesh)),
            ("not the path", lambda: write("my mesh")),
            ("is a Xform", lambda: write("/Hero")),
            ("no inverse", lambda: write("/Flat/mesh")),
            ("finite", lambda: write(points=mesh.points * np.nan)),
            ("add up", lambda: write(counts=[3])),
            ("'a' has shape", lambda: write(attributes={"a": Attribute(floats(3))})),
            (
                "none of its labels",
                lambda: write(attributes={"a": Attribute(np.arange(4), labels=["x"])}),
            ),
            (
                "another type",
                lambda: write("/Hero/skin", attributes={"pairs": Attribute(floats(4))}),
            ),
        ]:
            with self.subTest(words):
                self.assertRaisesRegex(sinew.InputError, words, call)
        self.assertEqual(stage.GetRootLayer().ExportToString(), before)
        skin.GetAttribute("primvars:pairs").Set([1, 2])
        with self.assertWarnsRegex(UserWarning, "pairs has 1 values, but needs 3"):
            self.assertNotIn("pairs", sinew.usd.from_prim(skin).attributes)
