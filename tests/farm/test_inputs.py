"""What a job gives is used or refused, and a frame reads only what it needs."""

import base64
import json
import math
import os
import re
import shutil
import struct
import subprocess
import unittest
from pathlib import Path

from command_line import (
    DYNAMIC,
    SINEW,
    Case,
    contents,
    edit_job,
    obj_points,
    triangle,
    tube,
    usd_triangle,
    write_job,
)

SLIDING = "points.timeSamples = {1: [(1,0,0), (2,0,0), (1,1,0)], 5: [(5,0,0), (6,0,0), (5,1,0)]}"


def sliding_triangles(first, last):
    """Each lies at its frame's number along X."""
    for frame in range(first, last + 1):
        Path(f"t.{frame}.obj").write_text(triangle(frame))
    return {"path": "t.#.obj", "frames": f"{first}-{last}"}


def waving_arm(frame):
    """0.6 long, and bent at its middle by an angle that differs in every frame."""
    bend = 0.7 - 0.6 * math.cos(frame / 7)

    def place(ring, side):
        around = math.tau * side / 8
        x, y = ring / 20 - 0.3, 0.05 * math.cos(around)
        turn = bend * min(max(0.5 + 5 * x, 0), 1)
        cos, sin = math.cos(turn), math.sin(turn)
        return 0.3 + x * cos - y * sin, x * sin + y * cos, 0.05 * math.sin(around)

    return tube(13, 8, place)


class Solved(Case):
    def result(self, job, frame, *more):
        self.sinew("run", job, f"--frames={frame}", *more, "-o", "result.obj")
        return obj_points("result.obj")

    def refusal(self, job, frames, *more):
        return self.sinew("run", job, f"--frames={frames}", *more, "-o", "no/#.obj", code=3).stderr

    def assert_near(self, points, expected, tolerance=1e-5):
        self.assertLess(max(map(math.dist, points, expected)), tolerance)
        self.assertEqual(len(points), len(expected))


class Ranges(Solved):
    def test_frames_far_outside_a_sequence_are_refused_unless_it_holds_or_loops(self):
        write_job("job.json", {"t": {"file": sliding_triangles(11, 14)}}, "t")
        self.sinew("pack", "job.json", "-o", "packed")
        for job in ("job.json", "packed/job.json"):
            self.assertRegex(self.refusal(job, "1001-1003"), "frames 11-14.* frames 1001-1003")
            self.refusal(job, "-2")
            self.refusal(job, "11-27")
            self.assertFalse(Path("no").exists())
            for outside, places in {
                "unspecified": {-1: 11, 26: 14},
                "hold": {-500: 11, 1001: 14},
                "loop": {15: 11, 10: 14, 1001: 13, 16.25: 12.25, 14.5: 12.5},
            }.items():
                for frame, x in places.items():
                    found = self.result(job, frame, f"--set=t.outside={outside}")
                    self.assertAlmostEqual(found[0][0], x, 5, (job, outside, frame))

    def test_a_clip_is_refused_held_or_looped(self):
        job, plain = self.example("skin"), "--output=skinned"
        self.assertIn("1-48", self.refusal(job, 1001, plain))
        self.assertIn("1001-1048", self.refusal(job, 20, plain, "--set=character.start_frame=1001"))
        self.assertEqual(
            self.result(job, 1001, plain, "--set=character.outside=hold"),
            self.result(job, 48, plain),
        )
        for frame in (20 + 3 * 47, 20 - 47):
            looped = self.result(job, frame, plain, "--set=character.outside=loop")
            self.assert_near(looped, self.result(job, 20, plain))
        self.sinew("convert", "skin/arm.glb", "a.#.obj", "--frames=1001", code=3)
        edit_job(job, lambda job, nodes: job.update(frames="1-100"))
        self.sinew("check", job, code=3)

    def test_a_looping_input_is_at_rest_in_its_first_frame(self):
        for frame in range(1, 21):
            Path(f"d.{frame + 1007}.obj").write_text(waving_arm(frame))
        driver = {"file": {"path": "d.#.obj", "frames": "1008-1027"}}
        write_job("a.json", {"d": driver, "skin": {"skin": {"driver": {"node": "d"}}}}, "skin")
        self.assertEqual(
            self.result("a.json", 1043, "--set=d.outside=loop"), self.result("a.json", 1023)
        )

    def test_dynamics_start_where_the_animation_does(self):
        job = self.example("skin")
        late = (*DYNAMIC, "--set=character.start_frame=1001")
        self.assertEqual(
            self.result(job, 1010, *late),
            self.result(job, 1010, *late, "--set=skin.dynamics.start_frame=1001"),
        )
        # Before anything moves, the skin waits.
        self.assert_near(self.result(job, 990, *late), self.result(job, 1000, *late))
        # So a start past the longest simulation needs no setting.
        far = (*DYNAMIC, "--set=character.start_frame=200001")
        self.assert_near(self.result(job, 200001, *far), self.result(job, 1001, *late), 1e-3)

    def test_hair_follows_the_clip_of_a_gltf_head(self):
        self.example("wig")
        self.sinew("convert", "wig/target.obj", "head.gltf")
        scene = json.loads(Path("head.gltf").read_text())
        # In one second, the head rises by 2.
        Path("keys.bin").write_bytes(struct.pack("<8f", 0, 1, 0, 0, 0, 0, 2, 0))
        scene["buffers"].append({"uri": "keys.bin", "byteLength": 32})
        view = {"buffer": len(scene["buffers"]) - 1, "byteLength": 32}
        scene["bufferViews"].append(view)
        keys = {"bufferView": len(scene["bufferViews"]) - 1, "componentType": 5126, "count": 2}
        scene["accessors"] += [keys | {"type": "SCALAR"}, keys | {"type": "VEC3", "byteOffset": 8}]
        count = len(scene["accessors"])
        scene["animations"] = [
            {
                "samplers": [{"input": count - 2, "output": count - 1}],
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
            }
        ]
        Path("hero.gltf").write_text(json.dumps(scene))
        init = (
            "wig",
            "init",
            "--source=wig/source.obj",
            "--hair=wig/hair.obj",
            "--target=hero.gltf",
        )
        self.sinew(*init, "--animation=head.gltf", "-o", "w", code=3)
        self.sinew(*init, "--animation=wig/target.obj", "--frames=1-9", "-o", "w", code=2)
        self.sinew(*init, "--animation=hero.gltf", "--frames=1001-1025", "-o", "w", code=3)
        other = (*init[:-1], "--target=wig/source.obj")
        self.sinew(*other, "--animation=hero.gltf", "-o", "w", code=3)
        self.assertFalse(Path("w").exists())
        self.sinew(*init, "--animation=hero.gltf", "-o", "w")
        self.assertIn('"animated_target"', self.refusal("w/job.json", 100))
        self.result("w/job.json", 100, "--set=animated_target.outside=loop")
        self.assertEqual(json.loads(Path("w/job.json").read_text())["frames"], "1-25")
        risen = [(x, y + 1, z) for x, y, z in self.result("w/job.json", 1)]
        self.assert_near(self.result("w/job.json", 13), risen, 1e-3)


class UsdRanges(Solved):
    def test_frames_far_outside_a_stage_are_refused(self):
        Path("a.usda").write_text(usd_triangle("", SLIDING))
        job = write_job("a.json", {"t": {"file": {"path": "a.usda", "frames": "1-100"}}}, "t")
        self.assertIn("frames 1-5", self.refusal(job, 50))
        self.sinew("convert", "a.usda", "a.#.obj", "--frames=50", code=3)
        self.assertEqual(self.result(job, 53, "--set=t.outside=loop")[0][0], 3)
        # A prim may stop long before its shot does.
        Path("a.usda").write_text(usd_triangle("startTimeCode = 1; endTimeCode = 100", SLIDING))
        self.assertEqual(self.result(job, 50)[0][0], 5)
        self.sinew("convert", "a.usda", "a.#.obj", "--frames=50")

    def test_a_moving_file_that_is_taken_as_a_pose_plays(self):
        Path("a.usda").write_text(usd_triangle("", SLIDING))
        Path("rest.obj").write_text(triangle())
        follow = {"geometry": {"node": "rest"}, "rest_surface": {"node": "rest"}}
        nodes = {
            "rest": {"file": {"path": "rest.obj"}},
            "moving": {"file": {"path": "a.usda"}},
            "follow": {"follow_surface": follow | {"posed_surface": {"node": "moving"}}},
        }
        self.assertAlmostEqual(self.result(write_job("a.json", nodes, "follow"), 3)[0][0], 3, 5)

    def test_a_frame_in_which_nothing_shows_can_be_read_alone(self):
        hidden = SLIDING + '\n token visibility.timeSamples = {1: "inherited", 3: "invisible"}'
        Path("a.usda").write_text(usd_triangle("", hidden))
        job = write_job("a.json", {"t": {"file": {"path": "a.usda", "frames": "1-5"}}}, "t")
        self.sinew("run", job, "--frames=1-5", "-o", "whole/#.ply")
        self.sinew("run", job, "--frames=4", "-o", "alone.ply")
        self.assertEqual(Path("alone.ply").read_bytes(), Path("whole/4.ply").read_bytes())


class Needs(Solved):
    def test_a_frame_reads_and_is_known_by_its_own_inputs_alone(self):
        run = (self.small_job(), "-o", "out/#.obj")
        self.sinew("run", *run, "--frames=19-22")
        before = contents("out")
        for frame in (*range(1, 19), *range(23, 49)):
            os.remove(f"profile/poses/curvenet.{frame:04}.obj")
        self.assertEqual(self.redone(*run, "--frames=19-22"), [])
        shutil.copy("profile/poses/curvenet.0019.obj", "profile/poses/curvenet.0021.obj")
        self.assertEqual(self.redone(*run, "--frames=19-22"), ["21.obj"])
        self.assertTrue(contents("out")["21.obj"] == before["19.obj"])
        self.assertIn("curvenet.0023.obj", self.refusal(run[0], 22.5))

    def test_a_packed_job_reads_only_the_arrays_of_its_frames(self):
        write_job("job.json", {"t": {"file": sliding_triangles(1, 3)}}, "t")
        Path("t.3.obj").write_text(triangle(3).replace(" 1 0", " 5 0"))
        self.sinew("pack", "job.json", "-o", "packed")
        [node] = json.loads(Path("packed/job.json").read_text())["rig"]["nodes"]
        last = node["upload"]["samples"][2]["value"]["geometry"]["points"]["sha256"]
        os.remove(f"packed/arrays/{base64.b64decode(last).hex()}")
        self.assertEqual(self.result("packed/job.json", 1)[0][0], 1)
        self.assertIn("arrays", self.refusal("packed/job.json", 3))

    def test_solvers_that_look_at_other_frames_get_them(self):
        """A frame alone is sent few samples, and must be as it is among all."""
        for frame in range(1, 49):
            Path(f"arm.{frame}.obj").write_text(waving_arm(frame))
            tips = [(side, math.sin(frame / 3), -2) for side in (-1, 0, 1)]
            rows = [
                f"v {x / 20} 0 0\nv {x / 2} {y / 2} {z / 2}\nv {x} {y} {z}\n" for x, y, z in tips
            ]
            Path(f"guides.{frame}.obj").write_text("".join(rows) + "l 1 2 3\nl 4 5 6\nl 7 8 9\n")
        path = [{"position": {"x": x, "y": 0.02}} for x in (0.05, 0.45)]
        given = {"node": "in"}

        def muscle(**own):
            return {"muscles": {"anatomy": given, "muscles": [{"name": "a", "path": path} | own]}}

        lead = {"parameter": "muscles.a.lead_seconds", "keys": [{"time": 1, "value": 0.7}]}
        cases = {
            "muscle": muscle(),
            "jiggle": muscle(jiggle=2, jiggle_damping=0.05),
            "keyed lead": muscle() | {"tracks": [lead]},
            "rays": {"ray_distance": {"mesh": given, "rest_frame": 5.5}},
            "static": {"skin": {"driver": given, "rest_frame": 3}},
            "dynamic": {"skin": {"driver": given, "solver": "SOLVER_DYNAMIC"}},
            "tail": {"tail": {"guides": given, "count": 9, "layer_count": 1, "dynamics": 1}},
        }
        for name, node in cases.items():
            pattern = "guides.#.obj" if name == "tail" else "arm.#.obj"
            for rate, outside, frames in ((24, "HOLD", (2, 30.5)), (50, "LOOP", (47, 52))):
                with self.subTest(name, rate=rate):
                    file = {"path": pattern, "frames": "1-48", "outside": f"OUTSIDE_{outside}"}
                    job = write_job("a.json", {"in": {"file": file}, "node": node}, "node")
                    edit_job(job, lambda job, _, r=rate: job["rig"].update(frames_per_second=r))
                    self.bake(job, "1-52,30.5", "whole/##.#.ply")
                    self.assertGreater(len(set(contents("whole").values())), 40)
                    for frame in frames:
                        self.bake(job, frame, "alone.ply")
                        whole = Path(f"whole/{frame:04.1f}.ply").read_bytes()
                        self.assertTrue(Path("alone.ply").read_bytes() == whole, frame)

    def bake(self, job, frames, pattern):
        words = [SINEW, "run", job, f"--frames={frames}", "-o", pattern]
        done = subprocess.run(words, capture_output=True, text=True)
        self.assertIn(done.returncode, (0, 5), done.stderr)

    def test_a_simulation_depends_on_the_frames_before_it_and_none_after(self):
        for frame in range(1, 10):
            Path(f"d.{frame}.obj").write_text(waving_arm(frame))
        skin = {"driver": {"node": "d"}, "solver": "SOLVER_DYNAMIC"}
        nodes = {"d": {"file": {"path": "d.#.obj", "frames": "1-9"}}, "skin": {"skin": skin}}
        run = (write_job("a.json", nodes, "skin"), "--frames=4-7", "-o", "out/#.ply")
        self.sinew("run", *run)
        self.sinew("run", "a.json", "--frames=4", "--save-checkpoints", "-o", "4.checkpoint")
        os.remove("d.8.obj")
        shutil.copy("d.5.obj", "d.6.obj")
        self.assertEqual(self.redone(*run, "--checkpoint=4.checkpoint"), ["6.ply", "7.ply"])
        shutil.copy("d.9.obj", "d.3.obj")
        self.assertIn("another set-up", self.refusal("a.json", 5, "--checkpoint=4.checkpoint"))


class Fields(Solved):
    def test_every_field_of_a_file_acts_or_is_refused(self):
        self.example("skin")
        Path("a.glsl").write_text("float sdf(vec3 p) { return length(p) - 1.0; }")
        Path("other.obj").write_text(triangle(7))
        sliding_triangles(1, 3)
        Path("both.obj").write_text("v 1 2 3\nv 4 2 3\nv 1 5 4\nf 1 2 3\nl 1 2\n")
        box = {"min": dict.fromkeys("xyz", -2), "max": dict.fromkeys("xyz", 2)}
        field = {"glsl_field": {"code": {"node": "in"}, "bounds": box, "voxel_size": 0.5}}
        uses = {
            "mesh": ({"path": "both.obj"}, {}),
            "sequence": ({"path": "t.#.obj", "frames": "1-2"}, {}),
            "character": (
                {"path": "skin/arm.glb"},
                {"out": {"skinning": {"character": {"node": "in"}}}},
            ),
            "code": (
                {"path": "a.glsl"},
                {"f": field, "out": {"mesh_field": {"field": {"node": "f"}}}},
            ),
        }
        changes = {
            "path": "other.obj",
            "frames": "2-3",
            "kind": "curves",
            "up": "z",
            "forward": "x",
            "clip": "1",
            "prim": "/a",
            "units": "cm",
            "scale": "2",
            "mirror": "y",
            "offset": None,
            "space_of": "z_up",
            "start_frame": "4",
            "outside": "loop",
            "parts": "Absent",
            "animation": "other.obj",
        }
        idle = {
            ("mesh", "outside"): "A still is the same in every frame.",
            ("code", "outside"): "Its time runs on without end.",
            ("sequence", "kind"): "It only chooses, and these files hold one kind.",
            ("character", "kind"): "A character is always a mesh.",
            ("character", "space_of"): "glTF declares its own axes and units.",
            ("code", "kind"): "It holds no geometry.",
            ("code", "space_of"): "It holds no geometry.",
            ("code", "units"): "They only label a result.",
        }
        schema = Path(__file__).parents[2].joinpath("proto/sinew/v1/rig.proto").read_text()
        message = schema[schema.index("message File {") :].split("\n}")[0]
        self.assertEqual(set(re.findall(r"(?m)^  \w.* (\w+) = \d+\b", message)), set(changes))

        def outcome(*setting):
            shutil.rmtree("out", ignore_errors=True)
            words = [SINEW, "run", "a.json", "--frames=3,13,55", *setting, "-o", "out/#.obj"]
            if use == "sequence":
                words[3] = "--frames=1,3,13"
            code = subprocess.run(words, capture_output=True).returncode
            return (
                code if code else [obj_points(path) for path in sorted(Path("out").glob("*.obj"))]
            )

        for use, (file, nodes) in uses.items():
            others = {
                "space": {"file": {"path": "other.obj", "units": "m", "up": "y", "forward": "z"}},
                "z_up": {"file": {"path": "other.obj", "units": "cm", "up": "z"}},
            }
            file = file | ({} if use == "code" else {"units": "m"})
            write_job("a.json", others | {"in": {"file": file}} | nodes, "out" if nodes else "in")
            plain = outcome()
            self.assertIsInstance(plain, list, use)
            for name, value in changes.items():
                with self.subTest(use, field=name):
                    changed = outcome(
                        f"--set=in.{name}={value}" if value else "--set=in.offset.x=1"
                    )
                    self.assertEqual(changed == plain, (use, name) in idle)
                    self.assertTrue(changed == 3 or isinstance(changed, list), changed)

    def test_a_setting_that_this_run_does_not_need_is_named(self):
        run = ("run", self.example("skin"), "--frames=1", "--set=skin.stretch=2", "-o", "a.ply")
        self.assertIn("skin.stretch", self.sinew(*run, "--output=muscles").stderr)
        self.assertNotIn("skin.stretch", self.sinew(*run).stderr)

    def test_checks_run_with_or_without_a_report(self):
        job = self.example("skin")
        edit_job(job, lambda job, nodes: job.update(report_checks=["skin"]))
        poor = ("--frames=24", "--set=skin.iterations=1", "--output=muscles", "--output=bones")
        self.sinew("run", job, *poor, "-o", "{output}.ply", code=5)

    def test_a_check_of_another_output_waits_for_that_or_for_a_report(self):
        job = self.example("creature")
        run = ("run", job, "--frames=1", "--progress=lines", "-o", "a.ply")
        for more, is_checked in (
            ((), False),
            (("--output=hair",), True),
            (("--report=a.json",), True),
        ):
            self.assertEqual("hair_quality" in self.sinew(*run, *more).stderr, is_checked, more)

    def test_settings_that_an_export_of_release_1_overrode_stay_idle(self):
        Path("guides.obj").write_text("v -1 0 -2\nv 0 0 0\nv 1 0 -2\nv 0.1 0 0\nl 2 1\nl 4 3\n")
        tail = {"guides": {"node": "guides"}, "count": 3, "layer_count": 1}
        write_job(
            "tail.json", {"guides": {"file": {"path": "guides.obj"}}, "n": {"tail": tail}}, "n"
        )
        Path("a.obj").write_text(triangle() + "v 0 0 1\nf 1 3 4\nf 1 4 2\nf 2 4 3\n")
        wrap = {"source": {"node": "a"}, "target": {"node": "a"}, "mode": "MODE_AFFINE"}
        write_job("wrap.json", {"a": {"file": {"path": "a.obj"}}, "n": {"wrap": wrap}}, "n")
        angles = dict.fromkeys("fan lift swing roll cup bend curl twist".split(), 20)
        forces = {"attach": 1, "slide": 0.7, "max_slide": 0.02, "fat_keep": 0.5, "stretch": 1}
        forces |= {
            "compress": 0.3,
            "bend": 1,
            "mass": 1,
            "damping": 0.3,
            "gravity": 0,
            "bound": 0.2,
        }
        for job, node, kind, overridden in (
            ("tail.json", "n", "tail", angles | {"translate": {"y": 1}, "rotate": {}}),
            ("wrap.json", "n", "wrap", {"stiffness": 0.5, "snap": True}),
            (self.example("skin"), "skin", "skin", forces),
        ):
            self.sinew("pack", job, "-o", f"packed/{kind}")
            packed = Path(f"packed/{kind}/job.json")
            plain = self.result(packed, 12)
            stored = json.loads(packed.read_text())
            [own] = [each for each in stored["rig"]["nodes"] if each["name"] == node]
            own[kind] |= overridden
            packed.write_text(json.dumps(stored))
            self.assertEqual(self.result(packed, 12), plain, kind)
        self.refusal("packed/tail/job.json", 1, "--set=n.fan=20")

    def test_a_key_that_is_given_twice_is_refused(self):
        text = Path(self.small_job()).read_text()
        for key, twice in (("frames", '"frames": "5", '), ("path", '"path": "a.obj", ')):
            Path("profile/a.json").write_text(text.replace(f'"{key}"', f'{twice}"{key}"', 1))
            self.assertIn(f"'{key}'", self.refusal("profile/a.json", 1))

    def test_a_syntax_error_is_told_by_its_line(self):
        lines = Path(self.example("skin")).read_text().splitlines()
        ends = [k for k, line in enumerate(lines) if line.endswith(",")]
        for k in (ends[1], ends[len(ends) // 2], ends[-1]):
            for broken, line in (
                (lines[k][:-1], k + 2),
                (lines[k] + ",", k + 1),
                ("// " + lines[k], k + 1),
            ):
                for line_end in ("\n", "\r\n"):
                    text = line_end.join([*lines[:k], broken, *lines[k + 1 :]])
                    Path("a.json").write_bytes(text.encode())
                    self.assertIn(f"a.json: line {line}:", self.refusal("a.json", 1))
        Path("a.json").write_text("\n".join(lines[:50]) + "\n")
        self.assertIn("a.json: line 50:", self.refusal("a.json", 1))


unittest.main(verbosity=2)
