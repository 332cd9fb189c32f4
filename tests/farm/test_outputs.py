"""Nothing that `sinew` writes destroys a user's work, or outlives its use."""

import json
import os
import shutil
import signal
import stat
import subprocess
import unittest
from pathlib import Path

from command_line import (
    SINEW,
    Case,
    contents,
    edit_job,
    obj_points,
    stamps,
    triangle,
    usd_triangle,
    wait_until,
)


def tree():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


class Guarded(Case):
    def assert_refused(self, *words):
        before = tree()
        log = self.sinew(*words, code=2).stderr
        self.assertTrue(tree() == before, words)
        return log


class Inputs(Guarded):
    def test_no_file_of_a_job_is_written_over_whichever_output_is_asked_for(self):
        run = ("run", self.example("skin"), "--frames=1", "--output=muscles")
        os.symlink("skin/maps.ply", "link.ply")
        os.symlink("skin", "folder")
        shutil.copy("skin/maps.ply", "other.ply")
        for more in (
            ("-o", "skin/maps.ply"),
            ("-o", "skin/../skin/bones.obj"),
            ("-o", "link.ply"),
            ("-o", "folder/maps.ply"),
            ("-o", "skin/maps.ply", "--set=maps.path=other.ply"),
            ("-o", "other.ply", "--set=maps.path=other.ply"),
            ("-o", "a.ply", "--report=skin/maps.ply"),
            ("-o", "a.ply", "--report=skin/job.json"),
            ("-o", "a.ply", "--report=a.ply"),
        ):
            with self.subTest(more):
                self.assert_refused(*run, *more)

    def test_no_frame_of_an_input_is_written_over_though_it_is_not_read(self):
        job = self.small_job()
        self.assert_refused("run", job, "--frames=1", "-o", "profile/poses/curvenet.0040.obj")

    def test_a_report_is_never_written_over_a_set_up(self):
        self.example("wig")
        self.example("skin")
        wig = ("--source=wig/source.obj", "--hair=wig/hair.obj", "--target=wig/target.obj")
        self.assert_refused("tail", "init", "-o", "t", "--report", "t/job.json")
        self.assert_refused("skin", "init", "skin/arm.glb", "-o", "s", "--report", "s/maps.ply")
        self.assert_refused("wig", "init", *wig, "-o", "w", "--report", "w/hair_shell.obj")
        Path("half.json").write_text(Path("skin/job.json").read_text()[:-50])
        for job in ("skin/job.json", "half.json"):
            self.assert_refused("wig", "refit", *wig, "-o", "a.obj", "--report", job)

    def test_a_picture_is_never_written_over_a_texture(self):
        Path("a.obj").write_text("mtllib my look.mtl\n" + triangle())
        Path("my look.mtl").write_text("newmtl skin\nmap_Kd -s 1 1 1 maps\\my skin.png\n")
        self.sinew("convert", "a.obj", "a.gltf")
        scene = json.loads(Path("a.gltf").read_text()) | {"images": [{"uri": "maps/my%20skin.png"}]}
        Path("a.gltf").write_text(json.dumps(scene))
        os.mkdir("maps")
        Path("maps/my skin.png").write_text("paint")
        for mesh in ("a.obj", "a.gltf"):
            wrap = ("wrap", "--source", mesh, "--target", mesh, "-o", "b.obj")
            self.assertIn("an input", self.assert_refused(*wrap, "--preview=maps/my skin.png"))


class Edits(Guarded):
    def setUp(self):
        super().setUp()
        self.job = self.small_job()
        self.words = (self.job, "--frames=1-4", "-o", "out/#.obj")
        self.sinew("run", *self.words)
        self.made = contents("out")

    def test_an_edited_frame_is_kept_and_named(self):
        lines = self.made["2.obj"].splitlines(keepends=True)
        edits = {
            "a line added": b"".join(lines) + b"# approved\n",
            "a line that Sinew cannot read": b"".join(lines) + b"v what\n",
            "a face removed": b"".join(lines[:-2] + lines[-1:]),
            "the last line shortened": b"".join(lines[:-1]) + b"f 1 2 3\n",
            "a number changed": self.made["2.obj"].replace(b"1", b"2", 1),
            "another frame": self.made["4.obj"],
        }
        for name, edited in edits.items():
            for resume in (("--resume",), ()):
                with self.subTest(name, resume=resume):
                    Path("out/2.obj").write_bytes(edited)
                    log = self.sinew("run", *self.words, *resume).stderr
                    self.assertIn("out/2.obj has been edited", log)
                    self.assertTrue(contents("out") == self.made | {"2.obj": edited})
        self.assert_refused("convert", "out/1.obj", "out/2.obj")
        os.remove("out/2.obj")
        self.assertEqual(self.redone(*self.words), ["2.obj"])

    def test_a_cut_off_frame_is_made_again(self):
        whole = self.made["2.obj"]
        for size in (0, 100, whole.index(b"\nf ") + 1, whole.rindex(b"f "), len(whole) - 1):
            os.truncate("out/2.obj", size)
            self.assertEqual(self.redone(*self.words), ["2.obj"], size)
            self.assertTrue(contents("out") == self.made)
        self.assertEqual(list(Path("out").rglob("*.damaged")), [])

    def test_a_frame_that_cannot_be_read_is_set_aside(self):
        Path("out/2.obj").write_text("v 1 nonsense")
        self.assertEqual(self.redone(*self.words), ["2.obj"])
        [aside] = Path("out").rglob("*.damaged")
        self.assertEqual(aside.read_text(), "v 1 nonsense")

    def test_an_edit_of_an_outdated_frame_is_kept_but_does_not_pass(self):
        edited = self.made["2.obj"] + b"# approved\n"
        Path("out/2.obj").write_bytes(edited)
        changed = (*self.words, "--set=pose.scale=1.1", "--report=fit.json")
        self.assertEqual(self.redone(*changed, code=5), ["1.obj", "3.obj", "4.obj"])
        self.assertEqual(json.loads(Path("fit.json").read_text())["results"][0]["name"], "frame 2")
        self.sinew("run", *changed, code=5)
        self.assertTrue(Path("out/2.obj").read_bytes() == edited)

    def test_what_sinew_itself_wrote_is_no_edit(self):
        self.sinew("convert", "out/4.obj", "out/2.obj")
        self.sinew("convert", "out/3.obj", "out/2.obj")
        self.assertEqual(self.redone(*self.words), ["2.obj"])
        # As a kill between a frame's record and its file leaves them.
        self.sinew("run", *self.words, "--set=pose.scale=1.1")
        Path("out/2.obj").write_bytes(self.made["2.obj"])
        self.assertEqual(self.redone(*self.words, "--set=pose.scale=1.1"), ["2.obj"])

    def test_an_edited_frame_of_a_conversion_is_kept(self):
        convert = ("convert", "out/#.obj", "copy/#.ply", "--frames=1-2")
        self.sinew(*convert)
        edited = Path("copy/1.ply").read_bytes() + b"note"
        Path("copy/1.ply").write_bytes(edited)
        self.assertIn("copy/1.ply has been edited", self.sinew(*convert).stderr)
        self.assertTrue(Path("copy/1.ply").read_bytes() == edited)


class Names(Case):
    def setUp(self):
        super().setUp()
        Path("a.obj").write_text(triangle())

    def test_a_still_is_written_under_the_name_given(self):
        Path("ball.glsl").write_text("float sdf(vec3 p) { return length(p) - 1.0; }")
        blob = ("blob", "mesh", "ball.glsl", "--bounds=2", "--voxel=0.5", "-o")
        names = ["take#3.obj", "prop@v2.ply", "50%decimated.ply", "$FILE.obj"]
        commands = {
            ("run", self.small_job(), "--frames=5", "-o"): names,
            ("convert", "a.obj"): [*names, "a.####.obj", "%04d.ply"],
            blob: [*names, "a.####.obj"],
        }
        for command, own in commands.items():
            for name in own:
                self.sinew(*command, f"{command[0]}/{name}")
            self.assertEqual(sorted(contents(command[0])), sorted(own))

    def test_a_link_and_a_mode_are_kept(self):
        os.mkdir("store")
        for command in (("convert", "a.obj"), ("run", self.small_job(), "--frames=1", "-o")):
            target, link = Path(f"store/{command[0]}.obj"), Path(f"{command[0]}.obj")
            link.symlink_to(target)
            self.sinew(*command, link)
            for mode in (0o600, 0o666):
                target.chmod(mode)
                before = stamps("store")
                self.sinew(*command, link)
                self.assertNotEqual(stamps("store"), before)
                self.assertTrue(link.is_symlink() and obj_points(target))
                self.assertEqual(stat.S_IMODE(target.stat().st_mode), mode)

    def test_a_report_can_go_down_a_pipe(self):
        os.mkfifo("pipe")
        with subprocess.Popen(["cat", "pipe"], stdout=subprocess.PIPE) as reader:
            self.sinew("run", self.small_job(), "--frames=1", "-o", "b.obj", "--report=pipe")
            self.assertTrue(json.load(reader.stdout)["passed"])
        self.assertTrue(Path("pipe").is_fifo())


class Reports(Case):
    def test_a_failed_run_leaves_no_report_that_passed(self):
        job = self.example("wig")
        refit = ("wig", "refit", "--hair=wig/hair.obj", "-o", "a.obj")
        Path("broken.json").write_text("{")
        self.sinew("run", job, "--frames=1", "-o", "a.obj", "--report=passed.json")
        for words, code in (
            ((*refit, "--source=wig/source.obj", "--target=absent.obj"), 3),
            ((*refit, "--source=absent.obj", "--target=wig/target.obj"), 3),
            (("run", "broken.json", "-o", "a.obj"), 3),
            (("run", job, "-o", "a.obj"), 2),
            (("run", job, "-o", "a.obj", "--colour"), 2),
            (("tail", "init", "--count=-1", "-o", "t"), 3),
        ):
            with self.subTest(words):
                shutil.copy("passed.json", "fit.json")
                self.sinew(*words, "--report=fit.json", code=code)
                report = json.loads(Path("fit.json").read_text())
                self.assertFalse(report["passed"])
                self.assertTrue(report["results"][0]["error"])
        shutil.copy("passed.json", "fit.07.json")
        self.sinew(
            "run", "broken.json", "--frames=7", "-o", "a.obj", "--report=fit.##.json", code=3
        )
        self.assertFalse(json.loads(Path("fit.07.json").read_text())["passed"])

    def test_a_poor_first_fit_is_written_and_does_not_pass(self):
        self.example("wig")
        flat = [f"v {3 * x} {y / 2} {0.6 * z}\n" for x, y, z in obj_points("wig/source.obj")]
        rows = Path("wig/source.obj").read_text().splitlines(keepends=True)
        faces = [row for row in rows if not row.startswith("v ")]
        Path("flat.obj").write_text("".join(flat + faces))
        wig = ("--source=wig/source.obj", "--hair=wig/hair.obj", "--target=flat.obj")
        self.sinew("wig", "init", *wig, "-o", "w", code=5)
        self.assertTrue(Path("w/target_curvenet.obj").exists())


class Usd(Guarded):
    SHOTS = (("shot.usdc",), ("shot.usda",), ("shot.usdz",), ("f/#.usdc", "--stitch", "clips.usda"))

    def assert_plays(self, shot, folder):
        shutil.rmtree("played", ignore_errors=True)
        self.sinew("convert", shot, "played/#.obj")
        self.assertEqual(sorted(contents("played")), sorted(contents(folder)))
        for name in contents(folder):
            for a, b in zip(
                obj_points(f"played/{name}"), obj_points(f"{folder}/{name}"), strict=True
            ):
                self.assertLess(max(abs(x - y) for x, y in zip(a, b)), 1e-5)

    def test_no_layer_of_a_stage_is_written_over(self):
        for name in ("asset", "other", "base"):
            Path(f"{name}.usda").write_text(usd_triangle())
        Path("middle.usda").write_text('#usda 1.0\ndef "a" (payload = @./asset.usda@) {}\n')
        Path("shot.usda").write_text("""#usda 1.0
(subLayers = [@./base.usda@])
def "hero" (references = @./middle.usda@</a>; variantSets = "look") {
    variantSet "look" = { "unchosen" (references = @./other.usda@) {} }
}
""")
        for name in ("asset", "other", "base", "middle"):
            self.assert_refused("convert", "shot.usda", f"{name}.usda")
        job = self.small_job()
        unread = {"name": "set", "file": {"path": "../shot.usda"}}
        edit_job(job, lambda job, nodes: job["rig"]["nodes"].append(unread))
        self.assert_refused("run", job, "--frames=1", "-o", "asset.usda")

    def test_a_longer_range_adds_to_a_shot(self):
        run = ("run", self.small_job())
        self.sinew(*run, "--frames=1-12", "-o", "whole/#.obj")
        for words in self.SHOTS:
            with self.subTest(words):
                self.sinew(*run, "--frames=3-10", "-o", *words)
                told = self.sinew(*run, "--frames=9-12", "--resume", "-o", *words).stdout
                self.assertIn("kept 2 of 4", told)
                self.sinew(*run, "--frames=1-4", "-o", *words)
                self.sinew(*run, "--frames=7", "-o", *words)
                self.assert_plays(words[-1], "whole")
        self.sinew(*run, "--frames=1-12", "-o", "whole.usda")
        self.assertEqual(Path("shot.usda").read_text(), Path("whole.usda").read_text())

    def test_frames_of_changing_topology_are_added_one_by_one(self):
        meshers = ("full", "eyes", "mouth", "smooth_body")
        coarse = (f"--set={node}.voxel_size=0.04" for node in meshers)
        run = ("run", self.example("blob"), *coarse, "--resume")
        self.sinew(*run, "--frames=1,20,30", "-o", "whole/#.obj")
        self.assertEqual(len({len(obj_points(path)) for path in Path("whole").glob("*.obj")}), 3)
        for frame in (20, 1, 30):
            self.sinew(*run, f"--frames={frame}", "-o", "shot.usdc")
        self.assert_plays("shot.usdc", "whole")

    def test_a_skeleton_is_the_same_in_whichever_order_its_frames_come(self):
        run = ("run", self.example("tail"), "--set=tail.count=5", "--output=joints")
        self.sinew(*run, "--frames=1,2,20,21,30", "-o", "whole.usda")
        for frames in ("20-21", "1-2", "30"):
            self.sinew(*run, "--frames", frames, "-o", "added.usda")
        self.assertEqual(Path("added.usda").read_text(), Path("whole.usda").read_text())

    def test_a_shot_is_not_lost_to_a_file_of_another_sort(self):
        run = ("run", self.small_job())
        for words in self.SHOTS[::3]:
            self.sinew(*run, "--frames=1-2", "-o", *words)
            self.assert_refused("convert", "profile/limb.obj", words[-1])
        self.assert_refused(*run, "--frames=3-4", "-o", "clips.usda")
        self.assert_refused(*run, "--frames=3-4", "-o", "f/#.usdc", "--stitch=shot.usdc")

    def test_a_pose_replaces_a_pose(self):
        run = ("run", self.small_job())
        self.sinew(*run, "--frames=20", "-o", "fresh.usda")
        for frame in (1, 20):
            self.sinew(*run, f"--frames={frame}", "-o", "pose.usda")
        self.assertEqual(Path("pose.usda").read_text(), Path("fresh.usda").read_text())

    def test_a_shot_with_no_record_gains_frames_too(self):
        run = ("run", self.small_job())
        self.sinew(*run, "--frames=1-4", "-o", "whole/#.obj")
        for words in self.SHOTS[::3]:
            self.sinew(*run, "--frames=1-2", "-o", *words)
            shutil.rmtree(".sinew")
            self.sinew(*run, "--frames=3-4", "-o", *words)
            self.assert_plays(words[-1], "whole")
        for frames in ("1-2", "3-4"):
            self.sinew("convert", "whole/#.obj", "converted.usdc", "--frames", frames)
        self.assert_plays("converted.usdc", "whole")

    def test_two_set_ups_are_never_mixed_in_a_shot_and_its_edits_stay(self):
        run = ("run", self.small_job())
        for words in self.SHOTS[1::2]:
            self.sinew(*run, "--frames=1-3", "-o", *words)
            other = (*run, "--set=limb.scale=1.1", "-o", *words)
            self.assertIn("holds frames 1-2", self.assert_refused(*other, "--frames=3-4"))
            with open(words[-1], "a") as layer:
                layer.write('def Scope "looks" {}\n')
            self.assertIn("edited", self.assert_refused(*run, "--frames=3-4", "-o", *words))
            self.assertIn("edited", self.sinew(*run, "--frames=1-3", "-o", *words).stderr)
            self.assertIn("looks", Path(words[-1]).read_text())
        Path("mine.usda").write_text(usd_triangle())
        self.assert_refused(*run, "-o", "f/#.usdc", "--stitch=mine.usda")

    def test_a_stopped_bake_leaves_no_scratch_files(self):
        os.mkdir("scratch")
        env = os.environ | {"TMPDIR": str(self.folder / "scratch")}
        run = ("run", self.example("profile"), "--set=pose.outside=loop", "-o", "a.usdc")
        for number in (signal.SIGTERM, signal.SIGKILL):
            with subprocess.Popen([SINEW, *run, "--frames=1-9000"], env=env) as task:
                wait_until(lambda: list(Path("scratch").glob("*/*")), "the bake did not start")
                task.send_signal(number)
            self.assertEqual(task.returncode, -number)
            if number == signal.SIGKILL:
                self.sinew(*run, "--frames=1", env=env)
            self.assertEqual(os.listdir("scratch"), [])


unittest.main(verbosity=2)
