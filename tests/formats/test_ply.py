"""PLY files keep what Sinew does not know, and give up their strips, alpha and textures."""

import json
import shutil
import struct

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from plain_support import egg, png, read_hair, read_mtl, read_obj, read_ply, sheared

from support import Case

XYZ = "property float x\nproperty float y\nproperty float z\n"
SCAN_HEADER = """ply
format ascii 1.0
comment Scanned on # a Tuesday
comment TextureFile first map.png
comment TextureFile second.png
obj_info rig 7
element camera 1
property double focal
property list uchar short lens
element vertex {points}
property double x
property double y
property double z
property float nx
property float ny
property float nz
property uchar red
property uchar green
property uchar blue
property uchar alpha
property ushort quality
property list uchar char views
element face {faces}
property list ushort uint vertex_indices
property list uchar float texcoord
property char texnumber
element edge 2
property int vertex1
property int vertex2
property uchar crease
end_header
35.123456789012 2 -3 4
"""
FIRST, SECOND = png(10, 20, 30), png(200, 0, 0)


def as_lines(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


class Scan(Case):
    def setUp(self):
        super().setUp()
        self.points, self.quads = egg()
        normals = (self.points / np.linalg.norm(self.points, axis=1)[:, None]).astype("f4")
        text = SCAN_HEADER.format(points=len(self.points), faces=len(self.quads))
        text += as_lines(
            [*point, *map(float, normals[k]), k, 2, 3, 51, 600 + k, 1, k]
            for k, point in enumerate(self.points)
        )
        text += as_lines(
            [4, *quad, 8, *(u for p in quad for u in (p / 128, 0.5)), int(k >= 48)]
            for k, quad in enumerate(self.quads)
        )
        self.write("in/a.ply", text + "0 1 5\n90 91 6\n")
        self.write("in/first map.png", FIRST)
        self.write("in/second.png", SECOND)
        self.before = read_ply(self.folder / "in/a.ply")

    def convert(self, *words):
        return self.sinew("convert", *words).stderr, read_ply(self.folder / words[1])

    def textures_of(self, ply, folder):
        names = [own.split(" ", 2)[2] for own in ply["header"] if "TextureFile" in own]
        return [(self.folder / folder / name).read_bytes() for name in names]

    def assert_keeps_the_rest(self, ply, changed=()):
        def declarations(own):
            return [line for line in own["header"][2:] if "TextureFile" not in line]

        self.assertEqual(declarations(ply), declarations(self.before))
        for element in ("camera", "vertex", "face", "edge"):
            for name, rows in self.before[element].items():
                if name not in changed:
                    self.assertEqual(ply[element][name], rows, name)

    def test_a_copy_keeps_everything(self):
        said, ply = self.convert("in/a.ply", "out/b.ply")
        self.assertEqual((said, ply["header"][1]), ("", "format binary_little_endian 1.0"))
        self.assert_keeps_the_rest(ply)
        _, text = self.convert("out/b.ply", "out/c.ply", "--text")
        shutil.rmtree(self.folder / "in")
        self.assert_keeps_the_rest(text, ("nx", "ny", "nz", "texcoord"))
        self.assertEqual(self.textures_of(text, "out"), [FIRST, SECOND])

    def test_a_new_space_is_applied_and_declared(self):
        options = ("--from-mirror=x", "--from-units=m", "--to-units=cm", "--to-up=z")
        _, ply = self.convert("in/a.ply", "in/b.ply", *options)
        turn = np.array([[-1, 0, 0], [0, 0, -1], [0, 1, 0]])
        assert_allclose(ply["points"], 100 * self.points @ turn.T, atol=1e-12)
        assert_allclose(ply["vertex"]["nz"], self.before["vertex"]["ny"])
        self.assertEqual(ply["face"]["vertex_indices"], [q[:1] + q[:0:-1] for q in self.quads])
        assert_array_equal(
            128 * np.array(ply["face"]["texcoord"])[:, ::2], ply["face"]["vertex_indices"]
        )
        self.assertEqual(ply["camera"], self.before["camera"])
        _, back = self.convert("in/b.ply", "in/c.ply", "--to-units=m", "--to-up=y")
        assert_allclose(back["points"], self.points * (-1, 1, 1), atol=1e-12)

    def test_a_result_is_the_file_with_new_points(self):
        self.write("target.obj", as_lines(["v", *own] for own in sheared(self.points)))
        with (self.folder / "target.obj").open("a") as target:
            target.write(as_lines(["f", *np.add(own, 1)] for own in self.quads))
        self.sinew(
            "wrap", "--source=in/a.ply", "--target=target.obj", "--affine", "-o", "out/b.ply"
        )
        ply = read_ply(self.folder / "out/b.ply")
        assert_allclose(ply["points"], sheared(self.points), atol=0.02)
        self.assertGreater(
            np.abs(np.subtract(ply["vertex"]["nx"], self.before["vertex"]["nx"])).max(), 0.1
        )
        self.assert_keeps_the_rest(ply, ("x", "y", "z", "nx", "ny", "nz"))
        self.assertEqual(self.textures_of(ply, "out"), [FIRST, SECOND])

    def test_a_texture_names_a_part(self):
        self.write(
            "in/a.ply",
            (self.folder / "in/a.ply")
            .read_text()
            .replace("list uchar short lens", "short a\nproperty short b\nproperty short c"),
        )
        _, ply = self.convert("in/a.ply:second", "in/b.ply")
        assert_array_equal(ply["points"], self.points[48:])
        self.assertEqual(ply["face"]["vertex_indices"], (np.array(self.quads[48:]) - 48).tolist())
        self.assertEqual(ply["vertex"]["views"], [[k] for k in range(48, 96)])
        self.assertEqual(ply["edge"], {"vertex1": [42], "vertex2": [43], "crease": [6]})

    def test_textures_pass_to_obj_and_back_and_the_rest_is_named(self):
        said = self.sinew("convert", "in/a.ply", "out/a.obj").stderr
        for lost in ("elements (camera, edge)", "views", "alpha", "quality"):
            self.assertIn(lost, said)
        obj = read_obj(self.folder / "out/a.obj")
        self.assertEqual([face.usemtl for face in obj.faces], ["first map"] * 48 + ["second"] * 36)
        file = read_mtl(obj.libraries[0])["second"]["map_Kd"][0]
        self.assertEqual((self.folder / "out" / file).read_bytes(), SECOND)
        _, ply = self.convert("out/a.obj", "back/a.ply")
        self.assertEqual(self.textures_of(ply, "back"), [FIRST, SECOND])
        self.assertEqual(ply["face"]["texnumber"], self.before["face"]["texnumber"])

    def test_alpha_runs_from_zero_to_one(self):
        self.sinew("convert", "in/a.ply", "a.usda")
        self.assertRegex((self.folder / "a.usda").read_text(), r"displayOpacity = \[0.2, 0.2")
        _, ply = self.convert("a.usda", "b.ply")
        self.assertIn("property uchar alpha", ply["header"])
        self.assertEqual(set(ply["vertex"]["alpha"]), {51})


class Strips(Case):
    def setUp(self):
        super().setUp()
        self.points = [(k // 2, 1 - k % 2, 0) for k in range(8)]
        header = (
            f"ply\nformat binary_big_endian 1.0\nelement vertex 8\n{XYZ}element face 1\n"
            "property list uchar int vertex_indices\nelement tristrips 2\n"
            "property list int int vertex_indices\nproperty uchar patch\nend_header\n"
        )
        # The first restarts at -1, and the second joins two strips by repeated vertices.
        self.strips = [[0, 1, 2, 3, -1, 2, 3, 4], [4, 5, 6, 6, 5, 5, 6, 7]]
        body = np.array(self.points, ">f4").tobytes() + struct.pack(">B3i", 3, 3, 5, 4)
        body += b"".join(struct.pack(">9iB", 8, *own, 7 + k) for k, own in enumerate(self.strips))
        self.write("a.ply", header.encode() + body)

    def test_they_are_triangles_that_all_face_one_way(self):
        self.sinew("convert", "a.ply", "a.obj")
        obj = read_obj(self.folder / "a.obj")
        self.assertEqual(
            sorted(sorted(face.v) for face in obj.faces), [[k, k + 1, k + 2] for k in range(6)]
        )
        for a, b, c in (obj.points[face.v] for face in obj.faces):
            assert_array_equal(np.cross(b - a, c - a), [0, 0, 1])

    def test_a_copy_keeps_them_and_a_mirror_makes_them_faces(self):
        self.sinew("convert", "a.ply", "b.ply", "--from-scale=2")
        self.assertEqual(
            read_ply(self.folder / "b.ply")["tristrips"]["vertex_indices"], self.strips
        )
        self.sinew("convert", "a.ply", "b.ply", "--from-mirror=z")
        ply = read_ply(self.folder / "b.ply")
        self.assertEqual(ply["face"]["patch"], [0, 7, 7, 7, 8, 8])
        for a, b, c in ply["points"][ply["face"]["vertex_indices"]]:
            assert_array_equal(np.cross(b - a, c - a), [0, 0, -1])

    def test_a_strip_cannot_name_a_missing_vertex(self):
        data = (self.folder / "a.ply").read_bytes()
        self.write("a.ply", data[:-2] + b"\x09\x08")
        self.assertRegex(self.sinew("check", "a.ply", code=3).stderr, "a.ply: .*vertex 9")


class Strands(Case):
    def test_a_strand_element_gives_curves(self):
        header = f"ply\nformat ascii 1.0\nelement vertex 5\n{XYZ}"
        header += "element strand 2\nproperty ushort nsegs\n"
        self.write(
            "a.ply", header + "end_header\n" + as_lines([k, 0, 0] for k in range(5)) + "2\n1\n"
        )
        self.assertEqual(self.sinew("convert", "a.ply", "a.hair").stderr, "")
        self.assertEqual(read_hair(self.folder / "a.hair").counts, [3, 2])

    def test_whole_number_coordinates_get_a_type_that_holds_the_new_ones(self):
        header = (
            f"ply\nformat ascii 1.0\nelement vertex 1\n{XYZ.replace('float', 'char')}end_header\n"
        )
        self.write("a.ply", header + "1 2 100\n")
        self.sinew("convert", "a.ply", "b.ply", "--from-scale=1.5")
        assert_array_equal(read_ply(self.folder / "b.ply")["points"], [[1.5, 3, 150]])

    def test_a_comment_with_no_keyword_gets_one(self):
        header = f"ply\nformat ascii 1.0\nCreated by Blender3D 247\nelement vertex 1\n{XYZ}"
        self.write("a.ply", header + "end_header\n1 2 3\n")
        self.sinew("convert", "a.ply", "b.ply")
        self.assertIn("comment Created by Blender3D 247", read_ply(self.folder / "b.ply")["header"])

    def test_a_refit_of_bare_edges_adds_its_attributes(self):
        groom = self.data("grooms/sintel")
        guides = read_obj(groom / "guides.obj")
        edges = [(a, b, 9) for own in guides.lines for a, b in zip(own.v, own.v[1:], strict=False)]
        header = (
            f"ply\nformat ascii 1.0\ncomment Combed\nelement vertex {len(guides.v)}\n{XYZ}"
            f"element edge {len(edges)}\nproperty int vertex1\nproperty int vertex2\n"
            "property uchar stiffness\nend_header\n"
        )
        self.write("a.ply", header + as_lines(guides.v) + as_lines(edges))
        heads = ("--source", groom / "head.obj", "--target", groom / "head.obj")
        self.sinew("wig", "refit", *heads, "--hair=a.ply", "-o", "b.ply")
        ply = read_ply(self.folder / "b.ply")
        self.assertIn("comment Combed", ply["header"])
        self.assertEqual(set(ply["edge"]["stiffness"]), {9})
        self.assertEqual(ply["curve"]["vertex_indices"], [own.v for own in guides.lines])
        assert_allclose(ply["points"], guides.points, atol=0.005)
        self.assertIn("root_uv", json.dumps(self.inspect("b.ply")))
