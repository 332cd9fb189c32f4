"""C++ and Python read the standard rigs alike, and their options give the same files."""

import dataclasses
import itertools
import json
import re
from pathlib import Path

import numpy as np
from google.protobuf import json_format

import sinew
from sinew._schema import message
from sinew._standard_rigs import definitions
from support import BALL, PROGRAMS, ROOT, Case, sheet

# The second has every character that means something in a definition.
LAYERS = ["hair", 'a.b | @{layer}? in "é"']


def conditional_nodes(definition):
    """Those whose presence the file's own steps depend on."""
    text = json.dumps(definition)
    names = set(re.findall(r'"if": "@([^"]+)"', text)) | set(re.findall(r'"@([^"]+)\?"', text))
    for choices in re.findall(r'"@([^"]+ \| [^"]+)"', text):
        names.update(choices.split(" | ")[:-1])
    return sorted({name.split(".")[0].replace("{layer}", LAYERS[0]) for name in names})


def values_like(default):
    if isinstance(default, list):
        return [default[:1], LAYERS] if default else [[], LAYERS[:1], LAYERS]
    return [False, True] if isinstance(default, bool) else [default, LAYERS[1]]


def every_request():
    for name, definition in definitions().items():
        options, nodes = definition["options"], conditional_nodes(definition)
        for values in itertools.product(*map(values_like, options.values())):
            for flags in itertools.product((False, True), repeat=len(nodes)):
                present = list(itertools.compress(nodes, flags))
                yield {"name": name, "nodes": present, "options": dict(zip(options, values))}


def job_from_python(name, nodes, options):
    rig = sinew.Rig()
    for node in nodes:
        rig._message.nodes.add(name=node)
    try:
        sinew.rigs.add_standard_rig(rig, name, **options)
    except sinew.InputError:
        return None
    return message("Job", rig=rig._message, checks=rig.checks)


class Readers(Case):
    def jobs_from_cpp(self, requests):
        text = "".join(json.dumps(request) + "\n" for request in requests)
        lines = self.run_program(PROGRAMS / "expand-rigs", input=text, encoding="utf-8")
        return [
            None if line == "refused" else json_format.Parse(line, message("Job"))
            for line in lines.splitlines()
        ]

    def test_they_agree_on_every_combination_of_each_files_options_and_conditions(self):
        requests, built = list(every_request()), set()
        for request, job in zip(requests, self.jobs_from_cpp(requests), strict=True):
            self.assertEqual(job_from_python(**request), job, request)
            if job is not None:
                built.add(request["name"])
        self.assertEqual(built, definitions().keys())

    def test_both_refuse_a_bad_request(self):
        for name, nodes, options, words in [
            ("toupee", [], {}, "no standard rig 'toupee'.*wig"),
            ("wig", [], {"layer": "hair"}, "no option 'layer'.*layers"),
            ("wig", [], {"layers": "hair"}, "'layers' must be"),
            ("wig", ["seat"], {}, "'seat' has the name of another"),
            ("wig", [], {"layers": ["curvenet"]}, "'curvenet' has the name of another"),
        ]:
            with self.subTest(words):
                request = {"name": name, "nodes": nodes, "options": options}
                self.assertEqual(self.jobs_from_cpp([request]), [None])
                rig = sinew.Rig()
                for node in nodes:
                    rig.upload(node, sheet(1))
                with self.assertRaisesRegex(sinew.InputError, words):
                    sinew.rigs.add_standard_rig(rig, name, **options)
                self.assertEqual((rig.nodes, rig.outputs), (nodes, []))

    def test_the_manual_names_every_node_output_and_option(self):
        page = (ROOT / "docs/jobs.md").read_text()
        for name, definition in definitions().items():
            steps = json.dumps(definition["steps"]).replace("{layer}", "LAYER")
            words = re.findall(r'"(?:name|output)": "(?:\{prefix\})?([^"]+)"', steps)
            is_whole = f"| `{name}` |" in page
            self.assertTrue(is_whole or name.startswith("wig_"), name)
            for word in [*words, *(definition["options"] if is_whole else ())]:
                self.assertTrue(f"`{word}`" in page, f"{name}: {word}")

    def test_a_wigs_options_are_checked(self):
        head, strands = sheet(1), sinew.Geometry.curves(np.ones((1, 2, 3)))
        image = sinew.Image(np.zeros((2, 2, 1), np.uint8))
        for hair, options, words in [
            (strands, {"method": "rigid"}, "curvenet.*landmarks.*'rigid'"),
            (strands, {"method": "landmarks", "density": image}, "need the curvenet method"),
            (strands, {"shell": {"brows": head}}, "shell names the layer 'brows'.*hair"),
            (strands, {"unedited_target": strands}, "need target_curvenet"),
            (strands, {"animated_target": head}, "must be a dict"),
            (strands, {"settings": {"seat.lift": 1}}, "no parameter 'lift'"),
            (head, {"density": image}, "'hair' is not curves"),
        ]:
            with self.subTest(words), self.assertRaisesRegex(sinew.InputError, words):
                sinew.rigs.wig(head, hair, head, **options)


class SameFiles(Case):
    def setUp(self):
        super().setUp()
        # Both sides use one server, whose cache then spares the second its binds.
        self.address = self.serve()
        self.client = self.enterContext(sinew.connect(self.address))

    def solve(self, line):
        self.sinew(f"{line} --server {self.address}")

    def assert_same_bytes(self, value, path):
        if isinstance(value, sinew.Geometry) and len(value.points) == 0:
            # The header of a file with no points has an origin, which an array cannot keep.
            self.assertIn(b"element vertex 0\n", Path(path).read_bytes())
            return
        own = Path("python" + Path(path).suffix)
        sinew.write(own, value)
        got, wanted = own.read_bytes(), Path(path).read_bytes()
        if own.suffix == ".checkpoint":
            # The state lies between a hash of how the set-up is written, and a checksum.
            got, wanted = (data.split(b"\n", 1)[1][32:-32] for data in (got, wanted))
        self.assertTrue(got == wanted, path)

    def assert_same_outputs(self, rig, job, arguments, time=1, **extensions):
        """Compares every output of a job with the rig's. Each is a .ply, unless it is named."""
        outputs = [own["name"] for own in json.loads(Path(job).read_text())["rig"]["outputs"]]
        self.assertEqual(rig.outputs, outputs)
        frame = self.client.solve(rig, time)
        for output in outputs:
            path = f"{output}.{extensions.get(output, 'ply')}"
            with self.subTest(output):
                self.solve(f"run {job} {arguments} --frames {time} --output {output} -o {path}")
                self.assert_same_bytes(frame[output], path)

    def wig_files(self):
        self.sinew("example wig .")
        hair = sinew.read("hair.obj")
        few = sinew.Geometry.curves([hair.points[own] for own in hair.elements()[::8]])
        sinew.write("few.obj", few)
        return [sinew.read(f"{name}.obj") for name in ("source", "few", "target")]

    def test_an_edited_animated_wig_with_render_hair(self):
        source, hair, target = self.wig_files()
        for time in (1, 2):
            leaning = target.points + target.points[:, 1:2] * np.float32([0.05 * time, 0, 0])
            sinew.write(f"head.{time}.obj", dataclasses.replace(target, points=leaning))
        self.solve(
            "wig init --source source.obj --hair few.obj --target target.obj -o setup "
            "--density density.png --animation head.#.obj --frames 1-2"
        )
        net = sinew.read("setup/target_curvenet.obj")
        net.points[0, 1] += 0.005
        sinew.write("setup/target_curvenet.obj", net, overwrite=True)
        files = {
            "source_curvenet": "source_curvenet",
            "target_curvenet": "target_curvenet",
            "unedited_source": "unedited/source",
            "unedited_target": "unedited/target",
            "shell": "hair_shell",
            "shaping_curvenet": "hair_shaping",
        }
        options = {name: sinew.read(f"setup/{file}.obj") for name, file in files.items()} | {
            "edits": [{"knot": 9, "translate": (0, 0, 0.1)}],
            "density": sinew.read("density.png"),
            "animated_target": {time: sinew.read(f"head.{time}.obj") for time in (1, 2)},
            "settings": {"hair_grow.count": 300},
        }
        rig = sinew.rigs.wig(source, hair, target, **options)
        job = sinew.load_job("setup/job.json")
        self.assertEqual(
            (sorted(rig.nodes), rig.checks, rig.frames), (sorted(job.nodes), job.checks, job.frames)
        )
        edits = "--set hair_shape.edits.0.knot=9 --set hair_shape.edits.0.translate.z=0.1"
        arguments = f"{edits} --set hair_grow.count=300"
        self.assert_same_outputs(
            rig, "setup/job.json", arguments, 2, preview="png", hair_density="png"
        )
        frame = self.client.wig(source, hair, target, time=2, **options)
        self.assertEqual(sorted(frame), ["hair", "hair_buried"])
        self.assert_same_bytes(frame["hair"], "hair.ply")

    def test_a_wig_by_landmarks_and_one_with_a_proposed_shaping_net(self):
        source, hair, target = self.wig_files()
        files = "--source source.obj --hair few.obj --target source.obj"
        self.solve(f"wig refit {files} --method landmarks -o rigid.ply")
        rigid = self.client.wig(source, hair, source, method="landmarks")
        self.assert_same_bytes(rigid["hair"], "rigid.ply")

        self.solve("run job.json --set hair.path=few.obj --frames 24 -o flared.ply")
        edits = [{"knot": knot, "translate": (0, 0, 0.25)} for knot in range(8, 12)]
        flared = self.client.wig(source, hair, target, edits=edits)
        self.assert_same_bytes(flared["hair"], "flared.ply")

    def test_a_knots_frame_foretells_where_an_edit_puts_it(self):
        source, hair, target = self.wig_files()
        steps = np.random.default_rng(0).uniform(-0.1, 0.1, (12, 3))
        edits = [{"knot": knot, "translate": step} for knot, step in enumerate(steps)]
        rig = sinew.rigs.wig(source, hair, target, edits=edits)
        rig.add_output("frames", sinew.Input("hair_shape", "knot_frames"))
        frame = self.client.solve(rig, 1, ["frames", "hair_shaping"], accept_poor=True)
        axes = [frame["frames"].attributes[f"{axis}_axis"].values for axis in "xyz"]
        moves = np.einsum("ka,akc->kc", steps, axes)
        self.assertGreater(np.linalg.norm(moves, axis=1).min(), 0.002)
        # The head is about 0.2 wide, and its points are floats.
        np.testing.assert_allclose(
            frame["frames"].points + moves, frame["hair_shaping"].points, atol=1e-6
        )

    def test_a_skin(self):
        self.sinew("example skin .")
        character = sinew.read("arm.glb", character=True)
        found = self.client.solve(sinew.rigs.skin_proposal(character))
        muscles = sinew.rigs.proposed_muscles(found)
        bones, maps = sinew.read("bones.obj"), sinew.read("maps.ply")
        rig = sinew.rigs.skin(character, muscles, bones, maps, solver="dynamic")
        rig.units = "m"  # A job takes them from its glTF file.
        kinds = {"nurbs": "obj", "checkpoint": "checkpoint", "preview": "png"}
        self.assert_same_outputs(rig, "job.json", "--set skin.solver=dynamic", 3, **kinds)

    def test_a_tail(self):
        self.solve("tail init --count 12 -o .")
        job = json.loads(Path("job.json").read_text())
        del job["rig"]["nodes"][0]["tracks"]
        Path("job.json").write_text(json.dumps(job))
        rig = sinew.rigs.tail(**job["rig"]["nodes"][0]["tail"], translate=(0, 1, 0))
        self.assert_same_outputs(rig, "job.json", "--set tail.translate.y=1", preview="png")
        self.assertEqual(list(self.client.solve(rig)), ["feathers"])

    def test_a_wraps_and_a_blobs_pictures(self):
        source, target = sheet(3), sheet(4)
        target.points[:, 2] = 0.2 * target.points[:, 0] ** 2
        sinew.write("source.obj", source)
        sinew.write("target.obj", target)
        self.solve("wrap --source source.obj --target target.obj -o out.obj --preview wrap.png")
        wrapped = self.client.wrap(sinew.read("source.obj"), sinew.read("target.obj"))
        self.assert_same_bytes(wrapped["preview"], "wrap.png")

        Path("ball.glsl").write_text(BALL)
        mesh = "blob mesh ball.glsl --bounds 1 --voxel 0.1"
        self.solve(f"{mesh} -o ball.ply --preview ball.png")
        self.solve(f"{mesh} -o ball.vdb")
        ball = self.client.glsl(BALL, 1, 0.1)
        for output, path in [("body", "ball.ply"), ("preview", "ball.png"), ("volume", "ball.vdb")]:
            self.assert_same_bytes(ball[output], path)
