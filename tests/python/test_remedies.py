"""Each client words a remedy in its own terms, and following those words cures the fault."""

import dataclasses
import json
import pickle
import re
import subprocess
import warnings
from pathlib import Path

import numpy as np

import sinew
from support import PROGRAMS, ROOT, Case, obj_points, sheet

Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])  # Takes +Y to +Z, and +Z to -Y.
FLAG = r"(?<!\S)(--[a-z]|-o )"
PLATE = "float sdf(vec3 p) { return max(abs(p.y - 0.2 * p.x) - 0.02, length(p) - 0.7); }"


def mapped(geometry, matrix, offset=0):
    return dataclasses.replace(geometry, points=geometry.points @ np.transpose(matrix) + offset)


class WigCase(Case):
    def setUp(self):
        super().setUp()
        self.sinew("example wig wig")
        self.head = sinew.read("wig/source.obj")
        groom = sinew.read("wig/hair.obj", "curves")
        self.hair = sinew.Geometry.curves([groom.points[own] for own in groom.elements()[::12]])
        self.size = np.ptp(self.hair.points, axis=0).max()

    def assert_near(self, points, wanted):
        """An offset is estimated from the roots, so a cure is not exact."""
        self.assertLess(np.linalg.norm(points - wanted, axis=1).max(), 0.03 * self.size)


class CommandLine(WigCase):
    refit = "wig refit --source wig/source.obj --target wig/source.obj -o out.obj --hair"

    def said(self, line, *exit_codes):
        done = subprocess.run([PROGRAMS / "sinew", *line.split()], capture_output=True, text=True)
        self.assertIn(done.returncode, exit_codes, done.stderr)
        return done.stderr

    def remedy(self, said):
        return re.search(r"Remedy: .*run it with (.*)", said)[1]

    def test_a_remedy_allows_for_the_options_that_were_given(self):
        for matrix, given in (
            (100 * Z_UP, "--hair-scale=0.1"),
            (100 * Z_UP @ Z_UP, "--hair-up=z"),
            (100 * Z_UP, "--hair-offset=0,30,0"),
        ):
            with self.subTest(given):
                sinew.write("hair.ply", mapped(self.hair, matrix))
                remedy = self.remedy(self.said(f"{self.refit} hair.ply {given}", 3))
                options = dict(own.split("=") for own in f"{given} {remedy}".split())
                self.sinew(f"{self.refit} hair.ply " + " ".join(map("=".join, options.items())))
                self.assert_near(obj_points("out.obj"), self.hair.points)

    def test_a_mirror_that_was_given_in_error_is_to_be_left_out(self):
        sinew.write("hair.ply", self.hair)
        said = self.said(f"{self.refit} hair.ply --hair-mirror=y", 3)
        self.assertIn("run it without --hair-mirror", said)

    def test_a_job_is_told_to_set_its_files_fields(self):
        sinew.write("hair.ply", self.hair)
        self.sinew("wig init --source wig/source.obj --hair hair.ply --target wig/source.obj -o a")
        job = json.loads(Path("a/job.json").read_text())
        [node] = [own for own in job["rig"]["nodes"] if own["name"] == "hair"]
        del node["file"]["space_of"]  # As in a job that was written by hand.
        Path("a/job.json").write_text(json.dumps(job))
        sinew.write("hair.ply", mapped(self.hair, 100 * Z_UP, (500, 0, 0)))
        said = self.said("run a/job.json -o out.obj", 3)
        self.assertNotIn("--hair-", said)
        self.assertIn("--set hair.scale=0.01", said)
        self.sinew(f"run a/job.json -o out.obj {self.remedy(said)}")
        self.assert_near(obj_points("out.obj"), self.hair.points)

    def test_a_warning_names_the_targets_axes_in_the_report_too(self):
        sinew.write("hair.ply", self.hair)
        sinew.write("lying.obj", mapped(self.head, Z_UP))
        line = "wig refit --source wig/source.obj --hair hair.ply --target lying.obj -o out.obj"
        remedy = self.remedy(self.said(f"{line} --report r.json", 0, 5))
        self.assertEqual(remedy, "--target-up=z --target-forward=-y")
        self.assertIn(remedy, Path("r.json").read_text())
        self.assertNotIn("seems", self.said(f"{line} {remedy}", 0))
        self.assert_near(obj_points("out.obj"), self.hair.points @ Z_UP.T)

    def test_advice_names_the_commands_own_option(self):
        Path("plate.glsl").write_text(PLATE)
        line = "blob mesh plate.glsl --bounds 1 -o out.ply"
        remedy = self.remedy(self.said(f"{line} --voxel=0.06", 5))
        self.assertRegex(remedy, r"^--voxel=[\d.]+$")
        self.sinew(f"{line} {remedy}")

    def test_a_job_that_is_too_large_to_try_is_still_submitted(self):
        sinew.rigs.glsl(PLATE, 1, 0.0006).save("large")
        line = "submit slurm --folder farm --dry-run run large/job.json --threads 1 -o out.#.ply"
        done = subprocess.run(
            ["prlimit", f"--as={800 << 20}", PROGRAMS / "sinew", *line.split()],
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stderr, r"warning: .* too large to try .* needs \w+ \d+ MB")


class Python(WigCase):
    def setUp(self):
        super().setUp()
        self.client = self.enterContext(sinew.connect())

    def follow(self, text, **variables):
        self.assertNotRegex(text, FLAG)
        return eval(re.search(r"pass (.*) in place of", text)[1], {"sinew": sinew, **variables})

    def test_the_call_that_an_error_names_cures_the_hair(self):
        for name, matrix, offset in (
            ("centimetres", 100 * np.eye(3), 0),
            ("axes", Z_UP, 0),
            ("mirror and place", np.diag([1, 1, -1]), (3, 0, 1)),
        ):
            with self.subTest(name):
                wrong = mapped(self.hair, matrix, offset)
                with self.assertRaises(sinew.InputError) as caught:
                    self.client.wig(self.head, wrong, self.head)
                cured = self.follow(str(caught.exception), hair=wrong, source=self.head)
                frame = self.client.wig(self.head, cured, self.head)
                self.assert_near(frame["hair"].points, self.hair.points)

    def test_an_error_holds_the_layer_and_its_settings_in_a_bake_and_a_preview(self):
        layers = {"top": self.hair, "fringe": mapped(self.hair, 100 * np.eye(3))}
        rig = sinew.rigs.wig(self.head, layers, self.head)
        with self.client.preview(rig) as preview:
            for call in (lambda: self.client.solve(rig), preview.wait):
                with self.assertRaises(sinew.InputError) as caught:
                    call()
                remedy = pickle.loads(pickle.dumps(caught.exception)).remedy
                self.assertEqual(
                    (remedy.node, remedy.input, remedy.settings),
                    ("fringe", "hair", {"scale": 0.01}),
                )
                # This is all that a plain gRPC client sees.
                self.assertIn("at 100 times its head's scale", remedy.fault)
                self.assertNotRegex(remedy.fault, FLAG)

    def test_the_call_that_a_warning_names_silences_it(self):
        lying = mapped(self.head, Z_UP)
        frame = self.client.wig(self.head, self.hair, lying, accept_poor=True)
        [warning] = frame.warnings
        self.assertEqual(frame.remedies[warning].settings, {"up": "z", "forward": "-y"})
        frame = self.client.wig(self.head, self.hair, self.follow(warning, target=lying))
        self.assertEqual(frame.warnings, [])
        self.assert_near(frame["hair"].points, self.hair.points @ Z_UP.T)

    def test_a_poor_result_names_the_call_that_cures_it(self):
        with self.assertRaises(sinew.PoorResult) as caught:
            self.client.glsl(PLATE, 1, 0.06)
        self.assertTrue(self.client.glsl(PLATE, 1, **caught.exception.remedy.settings).passed)
        lying = mapped(self.head, Z_UP)
        frame = self.client.wig(self.head, self.hair, lying, accept_poor=True)
        cured = self.follow(str(sinew.PoorResult(frame)), target=lying)
        self.assertEqual(self.client.wig(self.head, self.hair, cured).warnings, [])

    def test_advice_holds_keyword_arguments(self):
        frame = self.client.glsl(PLATE, 1, 0.06, accept_poor=True)
        [advice] = [own.advice for own in frame.figures if own.name == "thin_share"]
        self.assertIn("pass voxel_size=", advice)
        self.assertTrue(self.client.glsl(PLATE, 1, **frame.remedies[advice].settings).passed)


class Placing(Case):
    def test_place_agrees_with_a_file_node(self):
        mesh, random = sheet(), np.random.default_rng(0)
        for name, width in (("normal", 3), ("velocity", 3), ("rest_position", 3), ("colour", 3)):
            mesh.attributes[name] = sinew.Attribute(random.random((25, width), "f"))
        mesh.attributes["width"] = sinew.Attribute(random.random(25, "f"))
        mesh.attributes["uv"] = sinew.Attribute(random.random((64, 2), "f"), "corner")
        sinew.write("in.ply", mesh)
        self.sinew(
            "convert in.ply out.ply --from-up z --from-forward x --from-mirror y --from-scale 3 "
            "--from-offset 1,2,3 --to-up y --to-forward z"
        )
        placed = sinew.place(
            sinew.read("in.ply"),
            up="z",
            forward="x",
            mirror="y",
            scale=3,
            offset=(1, 2, 3),
            space_of=sheet(),
        )
        self.assert_same(placed, sinew.read("out.ply"), 1e-5)

    def test_bad_settings_are_refused(self):
        for bad in ({"up": "w"}, {"up": "x", "forward": "-x"}, {"scale": 0}, {"offset": (1, 2)}):
            self.assertRaises(sinew.InputError, sinew.place, sheet(), **bad)


class FileProgram(Case):
    def test_a_name_that_looks_like_a_message_is_quoted_whole(self):
        name = "a sinew: error: b Do not retry.obj"
        Path(name).write_text("v 0 0 0\nf 1 2 9\n")
        with self.assertRaises(sinew.InputError) as caught:
            sinew.read(name)
        self.assertTrue(str(caught.exception).startswith(str(Path(name).absolute())))

    def test_errors_and_warnings_name_no_option(self):
        image = sinew.Image(np.zeros((2, 2, 3), np.uint8))
        for name, value in (("a.xyz", sheet()), ("a.png", sheet()), ("a.obj", image)):
            with self.assertRaises(sinew.InputError) as caught:
                sinew.write(name, value)
            self.assertNotRegex(str(caught.exception), FLAG + "|exit")
        mesh = sheet()
        mesh.attributes["heat"] = sinew.Attribute(np.zeros(25, "f"))
        with warnings.catch_warnings(record=True) as told:
            warnings.simplefilter("always")
            sinew.write("a.obj", mesh)
        self.assertRegex(str(told[0].message), "^a.obj: .*heat")

    def test_each_line_is_json_even_for_wrong_usage(self):
        for words, exit_code in (([b"check", b"\xff.obj"], 3), (["run", "--\u00e9\n"], 2)):
            done = subprocess.run(
                [PROGRAMS / "sinew", "--json-messages", *words], capture_output=True
            )
            levels = [json.loads(line)["level"] for line in done.stderr.splitlines()]
            self.assertEqual((done.returncode, levels[0]), (exit_code, "error"))


class Layers(Case):
    def lines_matching(self, pattern, *folders):
        sources = [
            path
            for folder in folders
            for path in (ROOT / folder).rglob("*")
            if path.suffix in (".h", ".cpp")
        ]
        self.assertGreater(len(sources), 100)
        return [
            f"{path}: {line}"
            for path in sources
            for line in path.read_text().splitlines()
            if re.search(pattern, line.partition("//")[0])
        ]

    def test_no_library_holds_a_flag(self):
        in_a_string = r'^[^"]*(?:"[^"]*"[^"]*)*"(?:[^"]*[ `(])?--[a-z{"]'
        libraries = ("core", "wire", "server/nodes", "client/cpp", "client/formats", "client/job")
        self.assertEqual(self.lines_matching(in_a_string, *libraries), [])

    def test_core_starts_no_process(self):
        calls = r"(?<![\w.>])(v?fork|clone3?|posix_spawnp?|f?exec[lv]p?e?|popen|system)\("
        headers = r"<(unistd|spawn|sys/wait)\.h>"
        self.assertEqual(self.lines_matching(f"{calls}|{headers}", "core"), [])
