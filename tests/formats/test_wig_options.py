"""A refit's animation, units and remedies, on the command line."""

import numpy as np
from gltf_support import Gltf, GltfCase


class WigOptions(GltfCase):
    def setUp(self):
        super().setUp()
        self.sinew("example", "wig", ".")
        self.groom = ["--source", "source.obj", "--hair", "hair.obj"]

    def rows(self, name, keyword):
        lines = (self.folder / name).read_text().splitlines()
        return [line.split()[1:] for line in lines if line.startswith(keyword + " ")]

    def obj_points(self, name):
        return np.array(self.rows(name, "v"), float)[:, :3]

    def stand_in_z(self, *names):
        for name in names:
            lines = (self.folder / name).read_text().splitlines()
            points = [f"v {x} {-z} {y}" for x, y, z in self.obj_points(name)]
            others = [line for line in lines if not line.startswith("v ")]
            self.write(name, "\n".join(points + others) + "\n")

    def moving_target(self, corners):
        """Each quad is split into those corners, and the whole moves along X."""
        quads = [[int(c.split("/")[0]) - 1 for c in row] for row in self.rows("target.obj", "f")]
        triangles = [np.array(face)[corners] if len(face) == 4 else face for face in quads]
        file = Gltf()
        primitive = {
            "attributes": {"POSITION": file.add(self.obj_points("target.obj"))},
            "indices": file.add(np.concatenate(triangles), "u4"),
        }
        file.json |= {
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [primitive]}],
        }
        file.add_clip("slide", (0, "translation", [0, 1], [[0, 0, 0], [2.4, 0, 0]]))
        return file.save(self.folder / "moving.glb")

    def test_a_target_of_quads_follows_an_animation_of_triangles(self):
        words = ["wig", "refit", *self.groom, "--target", "target.obj", "--frames", "1,3"]
        words += ["-o", "out/{layer}.#.obj", "--animation"]
        self.sinew(*words, self.moving_target([1, 2, 3, 3, 0, 1]))
        first, third = (self.obj_points(f"out/hair.{frame}.obj") for frame in (1, 3))
        self.assert_near((third - first).mean(0), [0.2, 0, 0], 1e-3)
        refusal = self.sinew(*words, self.moving_target([3, 2, 1, 1, 0, 3]), code=3)
        self.assertIn("faces or curves, but", refusal.stderr)

    def test_a_unit_that_changes_nothing_is_pointed_out(self):
        words = ["wig", "refit", *self.groom, "--target", "target.obj", "-o", "out.obj"]
        self.assertIn("changes nothing", self.sinew(*words, "--hair-units", "m").stderr)
        both = self.sinew(*words, "--hair-units", "m", "--source-units", "m")
        self.assertNotIn("changes nothing", both.stderr)

    def test_the_head_that_lies_down_is_named_and_its_remedy_replaces_the_setup(self):
        for side, names in (("source", ["source.obj", "hair.obj"]), ("target", ["target.obj"])):
            with self.subTest(side):
                originals = {name: (self.folder / name).read_bytes() for name in names}
                self.stand_in_z(*names)
                words = ["wig", "init", *self.groom, "--target", "target.obj", "-o", side]
                remedy = [f"--{side}-up=z", f"--{side}-forward=-y"]
                self.assertIn(" ".join(remedy), self.sinew(*words, code=5).stderr)
                net = self.folder / side / "target_curvenet.obj"
                unedited = net.read_text()
                net.write_text(unedited + "# mine\n")
                self.assertIn("may hold edits", self.sinew(*words, *remedy, code=2).stderr)
                net.write_text(unedited)
                self.sinew(*words, *remedy)
                for name, content in originals.items():
                    self.write(name, content)
