"""What `convert` keeps of an FBX file's axes, frames and materials, and what it says."""

import numpy as np
from fbx_support import SQUARE, Fbx, array, layer
from gltf_support import GltfCase, png
from pxr import Usd

import sinew


def sliding(first, last, rate, program="", **settings):
    """A square whose x is the number of the frame."""
    file = Fbx(program, **settings)
    times = [first / rate, last / rate]
    take = file.take(start=times[0], stop=times[1])[1]
    file.key(take, file.mesh("m")[0], "Lcl Translation", times, [first, last])
    return file


class Axes(GltfCase):
    def export(self, up, front):
        """One scene, whose square slides towards its front, turned to suit those axes."""
        axes = {"Coord": np.cross(up, front), "Up": up, "Front": front}
        settings = {f"{key}Axis": np.abs(axis).argmax() for key, axis in axes.items()}
        settings |= {f"{key}AxisSign": axis.sum() for key, axis in axes.items()}
        file = Fbx(UnitScaleFactor=100, **settings)
        model, _ = file.mesh("m", points=SQUARE @ np.array(list(axes.values())))
        file.key(file.take()[1], model, "Lcl Translation", [0, 1], [0 * front, front])
        return self.write("in.fbx", file.text())

    def test_every_export_of_a_scene_gives_the_same_scene(self):
        x, y, z = np.eye(3, dtype=int)
        for up, front in ((y, z), (y, -z), (y, x), (z, -y), (z, y), (z, -x), (x, y), (-y, z)):
            source = self.export(up, front)
            for options in ((), ("--to-up", "y"), ("--to-forward", "z")):
                self.sinew("convert", source, "out.glb", *options)
                self.assert_near(self.valid("out.glb").shown(0, 1).points, SQUARE + z)
            self.assert_near(self.points(source, "--to-up", "y"), SQUARE)

    def test_a_forward_axis_turns_it_or_is_refused_with_a_remedy(self):
        source = self.export(np.array([0, 0, 1]), np.array([0, 1, 0]))
        turned = self.points(source, "--to-up", "y", "--to-forward=-z")
        self.assert_near(turned, SQUARE * [-1, 1, -1])
        for side in ("from", "to"):
            done = self.sinew("convert", source, "out.obj", f"--{side}-forward", "z", code=3)
            self.assertRegex(done.stderr, f"in.fbx: .*--{side}-up")


class Frames(GltfCase):
    def stage_of(self, *words):
        self.sinew("convert", *words, "out.usda")
        stage = Usd.Stage.Open(str(self.folder / "out.usda"))
        stage.Reload()
        return [stage.GetTimeCodesPerSecond(), stage.GetStartTimeCode(), stage.GetEndTimeCode()]

    def test_the_rate_and_the_frame_numbers_are_kept(self):
        custom = {"TimeMode": 14, "CustomFrameRate": 12.5}
        for rate, settings in (
            (30, {"TimeMode": 6}),
            (30 / 1.001, {"TimeMode": 9}),
            (12.5, custom),
        ):
            source = self.write("in.fbx", sliding(7, 20, rate, **settings).text())
            self.assertEqual(self.inspect(source)["frames"], "7-20")
            self.assert_near(self.stage_of(source), [rate, 7, 20], 1e-9)
            for name in (source, "out.usda"):
                self.assert_near(self.points(name, "--frames", 11)[0, 0], 11)

    def test_alembic_has_them_too(self):
        self.sinew("convert", self.write("in.fbx", sliding(7, 20, 30, TimeMode=6).text()), "a.abc")
        self.assert_near(self.stage_of("a.abc"), [30, 7, 20], 1e-9)

    def test_an_action_from_blender_and_another_files_clip_start_in_frame_one(self):
        source = self.write("in.fbx", sliding(0, 13, 30, "Blender", TimeMode=6).text())
        self.assert_near(self.stage_of(source), [30, 1, 14], 1e-9)
        self.write("clip.fbx", sliding(7, 20, 25, TimeMode=10).text())
        self.assert_near(self.stage_of(source, "--animation", "clip.fbx"), [25, 1, 14], 1e-9)

    def test_a_wig_job_plays_the_whole_clip_from_frame_one(self):
        self.write("in.fbx", sliding(60, 90, 30, TimeMode=6).text())
        self.write("hair.obj", "v 0.5 1 0.3\nv 0.5 1 0.6\nv 0.5 1 0.9\nl 1 2 3\n")
        heads = ("--source", "in.fbx", "--target", "in.fbx", "--animation", "in.fbx")
        self.sinew("wig", "init", *heads, "--hair", "hair.obj", "-o", "job")
        self.assertIn('"frames": "1-25"', (self.folder / "job/job.json").read_text())


class Losses(GltfCase):
    def test_emission_keeps_its_strength_and_that_of_a_normal_map_is_named(self):
        file = Fbx()
        self.write("map.png", png([[[128, 128, 255]]]))
        body = layer("UV", "UV", "ByVertex", SQUARE[:, :2])
        values = {"EmissiveColor": [1, 0.5, 0], "EmissiveFactor": 4, "BumpFactor": 0.5}
        file.add("Material", "Plain", to=file.mesh("a", body=body)[0], **values)
        mapped = file.add("Material", "Mapped", to=file.mesh("b", body=body)[0], **values)
        for key in ("EmissiveColor", "NormalMap"):
            file.add("Texture", to=mapped, key=key, body='RelativeFilename: "map.png"\n')
        done = self.sinew("convert", self.write("in.fbx", file.text()), "out.glb")
        self.assertIn("strengths of normal maps (Mapped)", done.stderr)
        materials = {own["name"]: own for own in self.valid("out.glb")["materials"]}
        for name, color in (("Plain", [1, 0.5, 0]), ("Mapped", [1, 1, 1])):
            self.assert_near(materials[name]["emissiveFactor"], color)
            strength = materials[name]["extensions"]["KHR_materials_emissive_strength"]
            self.assertEqual(strength["emissiveStrength"], 4)

    def test_the_curve_that_repeats_a_blend_shapes_is_no_loss(self):
        file = Fbx()
        model, geometry = file.mesh("m")
        deformer = file.add("Deformer", "face", "BlendShape", geometry)
        slider = file.add("Deformer", "smile", "BlendShapeChannel", deformer)
        shape = array("Indexes", 0) + array("Vertices", [0, 1, 0])
        file.add("Geometry", "", "Shape", slider, body=shape)
        take = file.take()[1]
        for target, key in ((slider, "DeformPercent"), (geometry, "smile"), (model, "glow")):
            file.key(take, target, key, [0, 1], [0, 100])
        done = self.sinew("convert", self.write("in.fbx", file.text()), "out.glb")
        self.assertIn("other animated properties (glow)", done.stderr)

    def test_a_shot_tells_each_loss_once(self):
        file = sliding(1, 4, 24, TimeMode=11)
        file.add("Model", "eye", "Camera", 0)
        source = self.write("in.fbx", file.text())
        for extension in ("obj", "usda"):
            done = self.sinew("convert", source, f"out.####.{extension}")
            self.assertEqual((done.stdout.count(extension), done.stderr.count("cameras")), (4, 1))
        self.write(
            "job.json",
            """{"format_version": 1, "frames": "1-4", "rig": {"nodes": [
              {"name": "m", "file": {"path": "in.fbx"}},
              {"name": "posed", "skinning": {"character": {"node": "m"}}}],
              "outputs": [{"name": "posed", "from": {"node": "posed"}}]}}""",
        )
        done = self.sinew("run", "job.json", "-o", "run.####.obj")
        self.assertEqual((done.stdout.count("obj"), done.stderr.count("cameras")), (4, 1))


class Parts(GltfCase):
    def test_a_name_with_a_comma_can_be_one_of_a_list(self):
        file = Fbx()
        for k, name in enumerate(("Horn, R", "Horn", "2 prop")):
            file.mesh(name, points=SQUARE + [10 * k, 0, 0])
        source = self.write("in.fbx", file.text())
        for parts, wanted in ((r"Horn\, R,2 prop", [0, 20]), (r"!Horn\, R", [10, 20])):
            self.assert_near(self.points(f"{source}:{parts}")[::4, 0], wanted)
        done = self.sinew("convert", f"{source}:Horn, R,2 prop", "out.obj", code=3)
        self.assertIn("backslash", done.stderr)
        mesh = sinew.read(source, parts=["Horn, R", "2*"])
        self.assertEqual(list(mesh.attributes["object"].labels), ["Horn, R", "2 prop"])
        for parts in ([], [1], 1):
            with self.assertRaisesRegex(sinew.InputError, "list of names"):
                sinew.read(source, parts=parts)
