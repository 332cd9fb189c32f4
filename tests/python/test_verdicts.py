"""A poor result is never passed as right, and a job's own settings are heeded."""

import json
import pickle

import numpy as np

import sinew
from support import BALL, Case, rising, sheet

CROSSED = {"fan": 35, "lift": -10, "spokes": [{}, {"lift": 5}, {}, {}, {}]}


def faults(frame):
    return {figure.name for figure in frame.figures if figure.advice}


def swelling():
    """The ball of its output "body" outgrows its bounds in frame 2 alone."""
    rig = sinew.rigs.glsl(BALL, 1, 0.1, uniforms={"radius": 0.5})
    rig.key("field.uniforms.radius.value.0", {1: 0.5, 2: 1.3, 3: 0.5})
    rig.add_output("sheet", rig.upload("sheet", sheet()))
    return rig


class Connected(Case):
    def setUp(self):
        super().setUp()
        self.client = self.enterContext(sinew.connect(threads=1))

    def poor_frame(self, call, *arguments, **options):
        with self.assertRaises(sinew.PoorResult) as caught:
            call(*arguments, **options)
        self.assertFalse(caught.exception.frame.passed)
        return caught.exception.frame


class PoorResults(Connected):
    def test_each_call_raises_unless_it_accepts(self):
        self.sinew("example wig .")
        source, hair = sinew.read("source.obj"), sinew.read("hair.obj")
        lying = sinew.Geometry.mesh(source.points[:, [0, 2, 1]] * (1, -1, 1), source.elements())
        ribbon = sheet()
        ribbon.points[:, 0] *= 50
        calls = {
            "hair": lambda **more: self.client.wig(source, hair, lying, **more),
            "mesh": lambda **more: self.client.wrap(sheet(), ribbon, mode="affine", **more),
            "body": lambda **more: self.client.glsl(BALL, 0.4, 0.05, **more),
            "feathers": lambda **more: self.client.tail(**CROSSED, **more),
        }
        for output, call in calls.items():
            with self.subTest(output):
                carried, accepted = self.poor_frame(call), call(accept_poor=True)
                self.assertFalse(accepted.passed)
                self.assertGreater(len(accepted[output].points), 0)
                np.testing.assert_array_equal(carried[output].points, accepted[output].points)

    def test_the_error_names_the_figure_and_leaves_a_worker_process(self):
        with self.assertRaisesRegex(sinew.Error, "Frame 1 .*crossings is .*accept_poor") as caught:
            self.client.tail(**CROSSED)
        copy = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual(str(copy), str(caught.exception))
        self.assertIn("crossings", faults(copy.frame))

    def test_a_bake_goes_on_after_a_poor_frame(self):
        bake = self.client.run(swelling(), "1-3")
        self.assertEqual(next(bake).time, 1)
        self.assertEqual(self.poor_frame(next, bake).time, 2)
        self.assertEqual([frame.time for frame in bake], [3])
        accepted = self.client.run(swelling(), "1-3", accept_poor=True)
        self.assertEqual([frame.passed for frame in accepted], [True, False, True])

    def test_an_output_that_is_solved_later_is_judged_too(self):
        frame = self.client.solve(swelling(), 2, "sheet")
        self.assertTrue(frame.passed)
        self.assertIs(self.poor_frame(frame.__getitem__, "body"), frame)
        self.assertGreater(len(frame["body"].points), 0)
        accepted = self.client.solve(swelling(), 2, "sheet", accept_poor=True)
        self.assertGreater(len(accepted["body"].points), 0)
        self.assertEqual(faults(accepted), {"cut_by_bounds"})

    def test_a_fault_that_was_told_is_not_raised_again(self):
        frame = self.poor_frame(self.client.tail, **CROSSED)
        figures = list(frame.figures)
        self.assertEqual(len(frame["joints"].counts), 100)
        self.assertEqual(frame.figures, figures)

    def test_a_preview_raises_until_an_edit_mends_it(self):
        with self.client.preview(swelling(), 2) as preview:
            self.poor_frame(preview.wait)
            preview.update(time=3)
            self.assertTrue(preview.wait().passed)
            preview.update(time=2)
            self.poor_frame(self.eventually, preview.poll)
            self.assertIsNone(preview.poll())
        with self.client.preview(swelling(), 2, accept_poor=True) as preview:
            self.assertFalse(preview.wait().passed)


class JobSettings(Connected):
    def job(self, **settings):
        path = swelling().save(".", overwrite=True)
        path.write_text(json.dumps(json.loads(path.read_text()) | settings))
        return path

    def frames_of(self, job):
        """From a bake and from a preview."""
        with self.client.preview(job) as preview:
            return self.client.solve(job), preview.wait()

    def test_checks_of_both_kinds_are_solved(self):
        for kind in ("checks", "report_checks"):
            with self.subTest(kind):
                job = self.job(**{kind: ["body"]})
                self.poor_frame(self.client.solve, job, 2, "sheet")
                with self.client.preview(job, 1, "sheet") as preview:
                    self.assertTrue(preview.wait().passed)
                    preview.update(time=2)
                    self.poor_frame(preview.wait)

    def test_default_outputs_are_solved(self):
        for frame in self.frames_of(self.job(default_outputs=["sheet"])):
            self.assertEqual(list(frame), ["sheet"])

    def test_results_declare_the_jobs_axis_and_units_as_its_files_do(self):
        job = self.job(up="z", units="cm")
        self.sinew("run job.json --output sheet -o wanted.glb")
        for frame in self.frames_of(job):
            self.assertEqual((frame["body"].up, frame["body"].forward), ((0, 0, 1), (0, -1, 0)))
        sinew.write("got.glb", self.client.solve(job)["sheet"])
        x, y, z = sheet().points.T / 100
        for name in ("wanted.glb", "got.glb"):
            np.testing.assert_allclose(sinew.read(name).points.T, (x, z, -y), atol=1e-8)
        self.assertRaisesRegex(sinew.InputError, "not an axis", self.client.solve, self.job(up="w"))

    def test_a_clip_keeps_its_start(self):
        self.sinew("example skin .")
        early = sinew.read("arm.glb", character=True)
        late = sinew.read("arm.glb", character=True, start_frame=1001)
        self.assertEqual(sinew.rigs.skin(late, []).frames, f"1001-{1000 + early.frame_count}")
        self.assertRaises(sinew.InputError, next, self.client.skin(late, 1))
        held = next(self.client.skin(late, 1, outside="hold"))
        first = next(self.client.skin(early, 1))
        np.testing.assert_allclose(held["skinned"].points, first["skinned"].points, atol=1e-5)

    def test_an_upload_holds_or_loops_only_when_asked(self):
        def height(rig, time):
            return self.client.solve(rig, time)["cloud"].points[0, 1]

        samples = {time: sinew.Geometry(np.float32([[0, time, 0]])) for time in (1, 2, 3, 4)}
        rig = rising()
        rig.upload("cloud", samples)
        self.assertRaises(sinew.InputError, height, rig, 102)
        for outside, wanted in {"hold": 4, "loop": 2}.items():
            rig.upload("cloud", samples, outside=outside)
            self.assertEqual(height(rig, 102), wanted)
            rig.upload("cloud", samples)
            self.assertEqual(height(rig, 102), wanted)
        self.assertRaisesRegex(sinew.InputError, "hold", rig.upload, "a", samples, outside="wrap")
