"""Animation that a result lacks is named, and animation that it has is not."""

import dataclasses

import alembic_support as abc
import numpy as np
from usd_support import UsdCase, evaluated

import sinew

QUAD = """
    uniform token subdivisionScheme = "none"
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
"""
STILL = "[(0,0,0), (1,0,0), (1,2,0), (0,2,0.5)]"
BENT = "[(0,0,2), (1,0,0), (1,2,1), (0,2,0.5)]"
BODY = f'def Mesh "Body" {{ {QUAD} point3f[] points.timeSamples = {{1: {STILL}, 3: {STILL}}}\n}}\n'
CAPE = f"""def Mesh "Cape" {{ {QUAD}
    point3f[] points.timeSamples = {{1: {STILL}, 3: {BENT}}}
    double3 xformOp:translate = (3, 0, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}}\n"""
BLINK = f"""def Mesh "Blink" {{ {QUAD} point3f[] points = {STILL}
    token visibility.timeSamples = {{1: "invisible", 3: "inherited"}}
}}\n"""
CART = f"""def Xform "Cart" {{
    double3 xformOp:translate.timeSamples = {{1: (0, 0, 0), 3: (5, 0, 0)}}
    uniform token[] xformOpOrder = ["xformOp:translate"]
    def Mesh "Load" {{ {QUAD} point3f[] points = {STILL}
        float[] primvars:heat (interpolation = "constant")
        float[] primvars:heat.timeSamples = {{1: [0], 3: [1]}}
    }}
}}\n"""
RANGE = "startTimeCode = 1; endTimeCode = 3"


def rigged(method="classicLinear"):
    same = "((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,0,0,1))"
    return f"""def SkelRoot "R" (prepend apiSchemas = ["SkelBindingAPI"]) {{
        rel skel:skeleton = </R/S>
        def Skeleton "S" (prepend apiSchemas = ["SkelBindingAPI"]) {{
            uniform token[] joints = ["a", "a/b"]
            uniform matrix4d[] bindTransforms = [{same}, {same}]
            uniform matrix4d[] restTransforms = [{same}, {same}]
            rel skel:animationSource = </R/S/A>
            def SkelAnimation "A" {{
                uniform token[] joints = ["a/b"]
                float3[] translations = [(0,0,0)]
                half3[] scales = [(1,1,1)]
                quatf[] rotations.timeSamples = {{1: [(1,0,0,0)], 3: [(0.6,0.8,0,0)]}}
            }}
        }}
        def Mesh "M" (prepend apiSchemas = ["SkelBindingAPI"]) {{ {QUAD}
            point3f[] points = {STILL}
            int[] primvars:skel:jointIndices = [0,1] (elementSize = 2)
            float[] primvars:skel:jointWeights = [.5,.5] (elementSize = 2)
            uniform token primvars:skel:skinningMethod = "{method}"
        }}
    }}\n"""


class LostAnimation(UsdCase):
    def wrap(self, source, output):
        self.sinew("convert", source, "target.ply")
        words = ("--affine", "--source", source, "--target", "target.ply", "-o", output)
        return self.sinew("wrap", *words).stderr

    def test_a_cache_is_named_from_each_format_to_each(self):
        self.stage_file("a.usda", BODY + CAPE, RANGE)
        self.assertEqual(self.sinew("convert", "a.usda", "a.abc").stderr, "")
        for source, path in (("a.usda", "/Cape"), ("a.abc", "/mesh/Cape/CapeShape")):
            for extension in ("usdc", "abc", "obj", "ply", "glb"):
                with self.subTest(source=source, extension=extension):
                    told = self.wrap(source, f"from_{source[2:]}.{extension}")
                    self.assertEqual(told.count(f"animated points ({path})"), 1, told)

    def test_the_cache_of_a_part_that_is_left_out_is_no_loss(self):
        self.stage_file("a.usda", BODY + CAPE + BLINK, RANGE)
        self.sinew("convert", "a.usda", "a.abc")
        for source in ("a.usda", "a.abc"):
            self.assertNotIn("animated", self.wrap(f"{source}:Body", f"body_{source}"))
            self.assertIn("animated points", self.wrap(f"{source}:Cape", f"cape_{source}"))
        self.assertIn("animated visibility (/Blink)", self.wrap("a.usda:^Cape", "rest.obj"))

    def test_usd_keeps_keys_that_other_formats_lose(self):
        self.stage_file("a.usda", CART, RANGE)
        self.assertNotIn("drops", self.wrap("a.usda", "b.usda"))
        self.assert_near(*(evaluated(self.folder / name, 3) for name in ("a.usda", "b.usda")), 1e-3)
        told = self.wrap("a.usda", "b.abc")
        self.assertIn("animated attributes (/Cart/Load); animated transforms (/Cart/Load)", told)

    def test_alembic_holds_its_transforms(self):
        load = {"load": abc.mesh(np.array(abc.POINTS) ** 2 + np.roll(abc.POINTS, 1, 1))}
        self.write("a.abc", abc.encode({"cart": abc.xform(load, [0x10], [0, 0, 0], [5, 0, 0])}))
        for output in ("b.abc", "b.usda"):
            self.assertIn("input's animated transforms (/cart/load).", self.wrap("a.abc", output))

    def test_a_cache_beside_a_rig_is_lost_unless_it_becomes_morphs(self):
        self.stage_file("a.usda", rigged() + CAPE, RANGE)
        self.assertIn(
            "it drops the input's animated points (/Cape).", self.wrap("a.usda", "b.usda")
        )
        self.assertNotIn("animated", self.wrap("a.usda", "b.glb"))
        self.sinew("convert", "b.glb", "last.obj", "--frames", 3)
        self.assert_near(self.obj_points("last.obj"), evaluated(self.folder / "a.usda", 3), 1e-2)

    def test_an_edit_in_python_names_the_cache(self):
        mesh = sinew.read(self.stage_file("a.usda", CAPE, RANGE))
        with self.assertWarnsRegex(Warning, r"animated points \(/Cape\)"):
            sinew.write(self.folder / "b.usda", dataclasses.replace(mesh, points=mesh.points * 2))

    def test_a_job_loses_the_animation_only_of_what_it_reads_as_a_still(self):
        self.stage_file("a.usda", CAPE, RANGE)
        inputs = {"geometry": "cape", "rest_surface": "rest", "posed_surface": "rest"}
        for name, fields in (("still", {}), ("frames", {"frames": "1-3"})):
            files = {"cape": {"path": "a.usda", **fields}, "rest": {"path": "a.usda"}}
            self.job(files, moved=("follow_surface", inputs))
            for extension in ("usda", "abc"):
                words = ("run", "job.json", "--frames=1-3", "-o", f"{name}.{extension}")
                self.assertEqual("animated points" in self.sinew(*words).stderr, not fields)

    def test_the_limits_of_a_character_are_named_only_where_one_is_written(self):
        source = self.stage_file("a.usda", rigged("dualQuaternion") + BLINK, RANGE)
        for output in ("b.abc", "b.#.obj"):
            self.assertEqual(self.sinew("convert", source, output).stderr, "")
        self.assert_near(self.obj_points("b.3.obj"), evaluated(source, 3))
        told = self.sinew("convert", source, "b.glb").stderr
        self.assertIn("animated visibility (/Blink); dual quaternion skinning (/R/M)", told)
