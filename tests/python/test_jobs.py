"""The same input gives the same numbers from Python and from the command line."""

import json
import os
import sys
from pathlib import Path
from unittest import mock

import numpy as np

import sinew
from support import BALL, PROGRAMS, ROOT, Case, obj_points, sheet


class Jobs(Case):
    def setUp(self):
        super().setUp()
        # Both sides use one server, whose cache then spares the second its binds.
        self.address = self.serve()
        self.client = self.enterContext(sinew.connect(self.address))

    def solve(self, line):
        self.sinew(f"{line} --server {self.address}")

    def assert_written(self, geometry, path):
        self.assertGreater(len(geometry.points), 0)
        self.assertEqual(geometry.points.dtype, np.float32)
        # The file's decimals are rounded once more than the array.
        np.testing.assert_allclose(geometry.points, obj_points(path), 2e-7, 1e-12)

    def check_job_on_the_server_that_is_on_path(self):
        script = """
import sinew, numpy
with sinew.connect() as client:
    for frame in client.run("job.json", frames="1-3"):
        print(repr(frame.time))
        numpy.save(f"{frame.time}.npy", frame["hair"].points)
"""
        only_path = {"PATH": str(PROGRAMS), "PYTHONPATH": os.environ["PYTHONPATH"]}
        printed = self.run_program(sys.executable, "-B", "-c", script, env=only_path)
        self.assertEqual(printed.split(), ["1.0", "2.0", "3.0"])
        # The example's shaping starts from the plain refit.
        first, third = (np.abs(np.load(f"{t}.0.npy") - obj_points("out.obj")).max() for t in (1, 3))
        self.assertLess(first, 1e-5)
        self.assertGreater(third, 1e-4)

    def test_a_wig(self):
        self.sinew("example wig .")
        self.check_refit()
        self.check_job_on_the_server_that_is_on_path()

    def check_refit(self):
        heads = "--source source.obj --target target.obj"
        self.solve(f"wig refit {heads} --hair hair.obj -o out.obj --report fit.json")
        source, hair, target = (sinew.read(f"{name}.obj") for name in ("source", "hair", "target"))
        frame = self.client.wig(source, hair, target)
        self.assert_written(frame["hair"], "out.obj")
        self.assertTrue(frame.passed)
        reported = json.loads(Path("fit.json").read_text())["results"][0]["figures"]
        self.assertEqual(
            {figure.name: figure.value for figure in frame.figures},
            {figure["name"]: figure.get("value", 0) for figure in reported},
        )

    def test_a_wigs_layer_is_a_node_with_a_name_of_its_own(self):
        head, hair = sheet(1), sheet(2)
        steering = dict.fromkeys(("source_landmarks", "target_landmarks", "target_scalp"), head)
        rig = sinew.rigs.wig(head, {"brows": hair}, head, shaping=True, **steering)
        self.assert_same(rig.value("brows"), hair)
        for name in {*rig.nodes, *rig.outputs} - {"brows"}:
            with self.subTest(name), self.assertRaisesRegex(sinew.InputError, f"'{name}' has the"):
                sinew.rigs.wig(head, {"brows": hair, name: hair}, head)

    def test_a_scale_is_three_numbers(self):
        rig = sinew.Rig()
        ball = {"name": "ball", "sphere": {"radius": 1}, "scale": (1, 2, 3)}
        field = rig.add("field", "shape_rig", shapes=[ball], voxel_size=0.2)
        rig.add_output("body", rig.add("mesh", "mesh_field", field=field))
        np.testing.assert_allclose(self.client.solve(rig)["body"].points.max(0), (1, 2, 3), 0.05)

    def test_a_job_that_only_a_later_sinew_reads_is_refused(self):
        later = Path("later/sinew").resolve()
        later.parent.mkdir()
        later.write_text('#!/bin/sh\ncp "$3" "$5/job.json"\n')  # Stands in for its `pack`.
        later.chmod(0o755)
        for job, words in [
            ({"format_version": 2}, "job.json has format version 2.*up to 1"),
            ({"format_version": 2, "frames": {"first": 1}}, "job.json has format version 2"),
            ({"format_version": 1, "novelty": 1}, "job.json needs a newer.*novelty"),
        ]:
            Path("job.json").write_text(json.dumps(job))
            with self.subTest(words), mock.patch.dict(os.environ, SINEW_BIN=str(later.parent)):
                self.assertRaisesRegex(sinew.SetupError, words, sinew.load_job, "job.json")

    def test_a_wrap(self):
        source, target = sheet(3), sheet(4)
        target.points[:, 2] = 0.2 * target.points[:, 0] ** 2
        sinew.write("source.obj", source)
        sinew.write("target.obj", target)
        for flag, mode in [("", None), ("--affine", "affine")]:
            self.solve(f"wrap --source source.obj --target target.obj {flag} -o out.obj")
            self.assert_written(self.client.wrap(source, target, mode=mode)["mesh"], "out.obj")

    def test_a_wrap_guided_by_a_curve_drawn_backwards(self):
        source = sheet(8)
        across = np.array([[0, 0.5, 0], [1, 0.5, 0]])
        sinew.write("source.obj", source)
        for name, line in [("from", across), ("to", across[::-1] + (0, 0.1, 0))]:
            sinew.write(f"{name}.obj", sinew.Geometry.curves([line]))
        curves = "--source-curves from.obj --target-curves to.obj"
        self.solve(f"wrap --source source.obj --target source.obj {curves} -o out.obj")
        moves = sinew.read("out.obj").points - source.points
        on_curve = source.points[:, 1] == 0.5
        self.assertEqual(on_curve.sum(), 9)
        np.testing.assert_allclose(moves[on_curve], [[0, 0.1, 0]] * 9, atol=0.005)

    def test_glsl(self):
        Path("ball.glsl").write_text(BALL)
        self.solve("blob mesh ball.glsl --bounds 1 --voxel 0.1 --uniform radius=0.7 -o out.obj")
        ball = self.client.glsl(BALL, 1, 0.1, uniforms={"radius": 0.7})["body"]
        self.assert_written(ball, "out.obj")
        np.testing.assert_allclose(np.linalg.norm(ball.points, axis=1), 0.7, atol=0.01)

    def test_a_skin(self):
        self.sinew("example skin .")
        self.solve("skin init arm.glb -o setup")
        self.solve("run setup/job.json --frames 20 --output skin --output muscles -o {output}.obj")
        character = sinew.read("arm.glb", character=True)
        [frame] = self.client.skin(character, 20)
        self.assert_written(frame["skin"], "skin.obj")
        self.assert_written(frame["muscles"], "muscles.obj")
        self.assert_written(self.client.solve("setup/job.json", 20)["skin"], "skin.obj")
        self.assertEqual(f"1-{character.frame_count}", sinew.load_job("setup/job.json").frames)

    def test_a_tail(self):
        job = {
            "format_version": 1,
            "rig": {
                "nodes": [{"name": "t", "tail": {"count": 20, "fan": 90, "translate": {"y": 2}}}],
                "outputs": [{"name": "feathers", "from": {"node": "t"}}],
            },
        }
        Path("job.json").write_text(json.dumps(job))
        self.solve("run job.json -o out.obj")
        feathers = self.client.tail(count=20, fan=np.float32(90), translate=(0, 2, 0))["feathers"]
        self.assert_written(feathers, "out.obj")

    def test_a_job_is_edited_keyed_and_saved(self):
        self.sinew("tail init --count 12 -o .")
        self.solve("run job.json --frames 40 --set tail.lift=30 --set tail.spokes.1.fan=5 -o a.obj")
        rig = sinew.load_job("job.json")
        rig.key("tail.lift", {30: 20, 50: 40})
        rig.set("tail.spokes.1.fan", 5)
        rig.set("tail.lift", 30)
        self.assert_written(self.client.solve(rig, 40)["feathers"], "a.obj")
        rig.key("tail.lift", {30: 20, 50: 60}, "smooth")
        self.assertEqual(sinew.load_job(rig.save("copy")).checks, ["crossings"])
        self.solve("run copy/job.json --frames 40 -o b.obj")
        self.assert_written(self.client.solve(rig, 40)["feathers"], "b.obj")
        self.assertFalse(np.array_equal(obj_points("a.obj"), obj_points("b.obj")))

    def test_saving_does_not_cut_a_job_off_from_its_files(self):
        self.sinew("example profile .")
        before = Path("job.json").read_bytes()
        with self.assertRaisesRegex(sinew.InputError, "another folder"):
            sinew.load_job("job.json").save(".")
        self.assertEqual(Path("job.json").read_bytes(), before)

    def test_frame_ranges(self):
        rig = sinew.Rig()
        rig.add_output("sheet", rig.upload("sheet", sheet(1)))
        rig.save(".")
        line = f"run job.json -o f.##.######.obj --report r.json --server {self.address}".split()
        good = "-2-1,-3--5,4, 2,3,2,5-5.3x0.1,19-10X-4,21-27y3,31-36:3,0.0000025,"
        self.run_program(PROGRAMS / "sinew", *line, f"--frames={good}")
        results = json.loads(Path("r.json").read_text())["results"]
        times = [float(result["files"][0][2:-4]) for result in results]
        self.assertEqual(sinew.parse_frames(good), times)
        for spec in ["a", "1-", "1-5x0", "1,,2", "1-999999999", "1-3y1", "1-5:0.5", "٣", ","]:
            with self.subTest(spec):
                with self.assertRaisesRegex(AssertionError, "The frame range"):
                    self.run_program(PROGRAMS / "sinew", *line, f"--frames={spec}")
                self.assertRaisesRegex(
                    sinew.InputError, "The frame range", sinew.parse_frames, spec
                )

    def test_the_schema_and_the_version_are_current(self):
        made = Path("schema.binpb").resolve()
        words = sorted(f"sinew/v1/{path.name}" for path in ROOT.glob("proto/sinew/v1/*.proto"))
        self.run_program("protoc", f"-o{made}", *words, cwd=ROOT / "proto")
        self.assertTrue(
            made.read_bytes() == (ROOT / "client/python/sinew/schema.binpb").read_bytes(),
            "The build should have renewed schema.binpb. Touch a .proto file, and build again.",
        )
        self.assertEqual(self.client.capabilities()["version"], sinew.__version__)
