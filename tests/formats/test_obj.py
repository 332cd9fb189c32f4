"""OBJ files keep their statements, their parts and their materials."""

import re
import shutil

import numpy as np
from numpy.testing import assert_allclose
from plain_support import (
    CURVES,
    SHEAR,
    corner_values,
    egg,
    obj_text,
    png,
    read_mtl,
    read_obj,
    sheared,
)
from pxr import Usd, UsdGeom

from support import Case

TWO_OBJECTS = """# Made by hand
mtllib my look.mtl
o Left wing
v 0 0 0 1 0 0 # a corner
v 1 0 0 0 1 0
v 1 1 0 0 0 1
v 0 1 0 1 1 1
vt 0 0
vt 1 0 0.5
vt 1 1
vn 0 0 1
g top outer
usemtl Material #25
s 1
f 1/1/1 2/2/1 3/3/1
g under
s 2
f -4/1/-1 -2/3/-1 -1/2/-1
o Right
v 3 0 0 1 1 0
v 4 0 0 1 1 0
v 4 0 1 1 1 0
vt 0.25 0.75
vn 0 -1 0
g
usemtl Plain
s off
f -3/4/2 -2/4/2 -1/1/2
t crease 2/1/0 0 2 2.5
t crease 2/1/0 4 5 3
t corner 1/1/0 6 4
"""
LIBRARY = """# A library
newmtl Material #25
Kd 0.5 0.25 1
Ks 0.1 0.2 0.3
Ns 250
map_Kd -s 2 3 1 -o 0.5 0 0 C:\\art\\Maps\\My Skin.PNG
bump bumps.png -bm 0.5
newmtl Plain
Kd 1 0 0
Tr 0.25
map_Ks shine.png
"""
SKIN, BUMPS, SHINE = png(200, 100, 50), png(90), png(1, 80, 160)


class WithAsset(Case):
    def setUp(self):
        super().setUp()
        self.write("in/a.obj", TWO_OBJECTS)
        self.write("in/my look.mtl", LIBRARY)
        self.write("in/maps/my skin.png", SKIN)
        self.write("in/bumps.png", BUMPS)
        self.write("in/shine.png", SHINE)

    def convert(self, *words):
        """The warnings, and the file."""
        return self.sinew("convert", *words).stderr, read_obj(self.folder / words[1])

    def map_of(self, obj, material, keyword):
        words = read_mtl(obj.libraries[0])[material][keyword]
        (name,) = (word for word in words if word.endswith(".png"))
        return (obj.libraries[0].parent / name).read_bytes()


class Copy(WithAsset):
    def test_beside_its_source_it_is_the_same_text(self):
        for text in (TWO_OBJECTS, TWO_OBJECTS.replace("\n", "\r\n")):
            self.write("in/a.obj", text)
            self.assertEqual(self.convert("in/a.obj", "in/b.obj")[0], "")
            self.assertEqual((self.folder / "in/b.obj").read_bytes(), text.encode())

    def test_elsewhere_it_brings_its_library_and_textures(self):
        said, obj = self.convert("in/a.obj", "out/b.obj")
        shutil.rmtree(self.folder / "in")
        self.assertEqual(said, "")
        self.assertEqual(self.map_of(obj, "Material #25", "map_Kd"), SKIN)
        self.assertEqual(self.map_of(obj, "Material #25", "bump"), BUMPS)
        self.assertEqual(self.map_of(obj, "Plain", "map_Ks"), SHINE)
        without_files = re.sub(r"textures/\S+", "", obj.libraries[0].read_text())
        self.assertEqual(without_files, re.sub(r"C:.*|\w+\.png", "", LIBRARY))
        again = self.convert("out/b.obj", "third/c.obj")[1]
        self.assertEqual(again.libraries[0].name, obj.libraries[0].name)

    def test_no_other_file_is_copied_as_a_library_or_a_texture(self):
        secret = self.write("private.png", "a secret\n")
        self.write("in/a.obj", f"mtllib {secret}\n" + TWO_OBJECTS)
        self.write("in/my look.mtl", f"newmtl Plain\nmap_Kd {secret}\nmap_d ../private.png\n")
        for name in ("out/b.obj", "out/b.glb", "out/b.ply"):
            self.assertIn("private.png", self.sinew("convert", "in/a.obj", name).stderr)
        for path in (self.folder / "out").rglob("*.*"):
            self.assertNotIn(b"a secret", path.read_bytes())

    def test_a_mirror_keeps_faces_outward_and_values_on_their_corners(self):
        before = read_obj(self.folder / "in/a.obj")
        _, obj = self.convert("in/a.obj", "in/b.obj", "--from-mirror=z", "--from-scale=0.1")
        assert_allclose(obj.points, before.points * (0.1, 0.1, -0.1))
        for face, old in zip(obj.faces, before.faces, strict=True):
            a, b, c = obj.points[face.v]
            assert_allclose(np.cross(b - a, c - a) / 0.01, obj.vn[face.vn[0]], atol=1e-9)
            self.assertEqual(set(zip(face.v, face.vt)), set(zip(old.v, old.vt)))
            self.assertEqual((face.s, face.g), (old.s, old.g))
        self.assertIn("v 0 0 0 1 0 0 # a corner", (self.folder / "in/b.obj").read_text())

    def test_a_selection_leaves_nothing_of_the_other_parts(self):
        _, obj = self.convert("in/a.obj:Right", "out/b.obj")
        text = (self.folder / "out/b.obj").read_text()
        assert_allclose(obj.v, [[3, 0, 0, 1, 1, 0], [4, 0, 0, 1, 1, 0], [4, 0, 1, 1, 1, 0]])
        assert_allclose(corner_values(obj, "vt"), [[0.25, 0.75], [0.25, 0.75], [0, 0]])
        self.assertEqual((len(obj.vt), obj.vn), (2, [[0, -1, 0]]))
        self.assertNotRegex(text, "Left|top|#25")
        self.assertEqual(
            re.findall("(?m)^t .*", text), ["t crease 2/1/0 0 1 3", "t corner 1/1/0 2 4"]
        )
        self.assertEqual(list(read_mtl(obj.libraries[0])), ["Plain"])
        for selection, count in (("outer", 1), ("Material #25", 2), ("Left*,!under", 1)):
            self.assertEqual(len(self.convert(f"in/a.obj:{selection}", "c.obj")[1].faces), count)

    def test_real_files_keep_their_text(self):
        for path in sorted(self.data("formats/obj").glob("*.obj")):
            self.sinew("convert", path, "b.obj")
            self.assertEqual((self.folder / "b.obj").read_bytes(), path.read_bytes(), path.name)


class Normals(Case):
    def test_missing_ones_are_those_of_the_face(self):
        for options in ((), ("--kind=mesh",)):
            self.sinew("convert", CURVES / "some_normals.obj", "a.obj", *options)
            assert_allclose(corner_values(read_obj(self.folder / "a.obj"), "vn"), [[0, 0, -1]] * 6)

    def test_they_are_smooth_within_a_smoothing_group(self):
        roof = "v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\nvn 0 0 0\nf 1//1 1//1 1//1\n"
        half = 0.5**0.5
        for second, ridge in (("1", [0, 1, 0]), ("2", [half, half, 0])):
            self.write("a.obj", f"{roof}s 1\nf 1 2 3\ns {second}\nf 2//1 1//1 4//1\n")
            self.sinew("convert", "a.obj", "b.obj")
            normals = corner_values(read_obj(self.folder / "b.obj"), "vn")
            assert_allclose(normals[3:6], [ridge, ridge, [half, half, 0]], atol=1e-6)
            assert_allclose(np.linalg.norm(normals, axis=1), 1, atol=1e-6)


class WriteBack(WithAsset):
    def setUp(self):
        super().setUp()
        self.points, self.quads = egg()
        self.normals = self.points / np.linalg.norm(self.points, axis=1)[:, None]
        lines = ["# The egg", "mtllib my look.mtl", "o Egg"]
        lines += [f"v {x:.6f} {y:.6f} {z:.6f} 0.5 0.25 1" for x, y, z in self.points]
        lines += [f"vt {k / 100} 0.5" for k in range(len(self.points))][::-1]
        lines += [f"vn {x:.6f} {y:.6f} {z:.6f}" for x, y, z in self.normals]
        for k, quad in enumerate(self.quads):
            if k % 30 == 0:
                lines += [
                    f"g band{k}",
                    f"s {k + 1}",
                    "usemtl " + ("Plain" if k else "Material #25"),
                ]
            lines.append("f " + " ".join(f"{p + 1}/{96 - p}/{p + 1}" for p in quad))
        self.text = "\n".join([*lines, "t crease 2/1/0 0 1 2", ""])
        self.write("target.obj", obj_text(sheared(self.points), self.quads))

    def wrap(self, source, *options):
        words = ("--source", source, "--target", "target.obj", "--affine", "-o", "out/b.obj")
        self.sinew("wrap", *words, *options)
        return read_obj(self.folder / "out/b.obj")

    def test_only_points_and_normals_change(self):
        self.write("in/a.obj", self.text)
        obj = self.wrap("in/a.obj")
        assert_allclose(obj.points, sheared(self.points), atol=0.02)

        def blanked(text):
            return re.sub(r"(?m)^(vn?( \S+){3}|mtllib .*)", "", text)

        self.assertEqual(blanked((self.folder / "out/b.obj").read_text()), blanked(self.text))
        turned = self.normals @ np.linalg.inv(SHEAR)
        cosines = (turned * obj.vn).sum(1) / np.linalg.norm(turned, axis=1)
        self.assertGreater(np.median(cosines), np.cos(np.radians(3)))
        self.assertLess(np.median((self.normals * obj.vn).sum(1)), np.cos(np.radians(5)))
        self.assertEqual(self.map_of(obj, "Material #25", "map_Kd"), SKIN)

    def test_a_shared_normal_is_split_where_its_faces_turn_apart(self):
        shared = re.sub(r"/(\d+)/\d+", r"/\1/-1", self.text)
        self.write("in/a.obj", shared + "o After\nvn 0 1 0\nf 1//-1 2//-1 14//-1\n")
        obj = self.wrap("in/a.obj")
        self.sinew("convert", "in/a.obj", "in/a.ply")
        words = ("--source=in/a.ply", "--target=target.obj", "--affine", "-o", "anew.obj")
        self.sinew("wrap", *words)
        wanted = corner_values(read_obj(self.folder / "anew.obj"), "vn")
        self.assertGreater(np.ptp(wanted[:-3], axis=0).max(), 0.02)
        assert_allclose(corner_values(obj, "vn"), wanted, atol=2e-3)

    def test_only_the_selected_parts_are_written(self):
        self.write("in/a.obj", self.text + "o Hat\nv 9 9 9\nv 9 8 9\nv 8 9 9\nf -1 -2 -3\n")
        obj = self.wrap("in/a.obj:!Hat")
        assert_allclose(obj.points, sheared(self.points), atol=0.02)
        self.assertEqual({face.o for face in obj.faces}, {"Egg"})
        self.assertEqual({face.s for face in obj.faces}, {"1", "31", "61"})

    def test_a_mirrored_source_is_written_back_too(self):
        self.write("in/a.obj", self.text)
        obj = self.wrap("in/a.obj", "--source-mirror=z")
        self.assertEqual([face.v for face in obj.faces], [q[:1] + q[:0:-1] for q in self.quads])
        self.assertEqual(
            [k for f in obj.faces for k in f.vt], [95 - p for f in obj.faces for p in f.v]
        )
        self.assertEqual(obj.faces[0].s, "1")


class Anew(WithAsset):
    def test_objects_groups_materials_and_creases_come_back(self):
        said, obj = self.convert("in/a.obj", "out/b.obj", "--kind=mesh")
        self.assertEqual(
            [(face.o, face.g, face.usemtl, face.v) for face in obj.faces],
            [
                ("Left wing", "top outer", "Material #25", [0, 1, 2]),
                ("Left wing", "under", "Material #25", [0, 2, 3]),
                ("Right", "", "Plain", [4, 5, 6]),
            ],
        )
        text = (self.folder / "out/b.obj").read_text()
        self.assertLess(text.index("o Right"), text.index("v 3 0 0"))
        self.assertEqual(re.findall("(?m)^t .*", text), re.findall("(?m)^t .*", TWO_OBJECTS))
        first, second = read_mtl(obj.libraries[0]).values()
        self.assertEqual((first["Kd"], first["Pr"]), (["0.5", "0.25", "1"], ["0.5"]))
        self.assertEqual(first["map_Kd"][:-1], "-o 0.5 0 0 -s 2 3 1".split())
        self.assertEqual(self.map_of(obj, "Material #25", "map_Kd"), SKIN)
        self.assertEqual(second["d"], ["0.75"])
        for lost in ("height maps (bumps.png)", "settings (Ks)", "(shine.png)", "(-bm)"):
            self.assertIn(lost, said)

    def test_the_pbr_extension_and_the_habits_of_exporters(self):
        self.write("in/cut.png", png(9, 9, 200, 100))
        self.write("in/normal.png", png(128, 128, 255))
        self.write(
            "in/my look.mtl",
            '\ufeffNEWMTL Plain\r\n\tKd 0 0 0\r\n\tmap_Kd -clamp on "cut.png"\r\n'
            "\tmap_d cut.png\r\nNs 900\r\nPr 0.3\r\nPm 0.7\r\nKe 2\r\nmap_Bump -bm 1 normal.png\r\n"
            "map_Pr -imfchan g shine.png\r\nmap_Ke gone.png\r\n",
        )
        said, obj = self.convert("in/a.obj", "out/b.obj", "--kind=mesh")
        own = read_mtl(obj.libraries[0])["Plain"]
        self.assertEqual(
            [own[name] for name in ("Kd", "Pr", "Pm", "Ke")],
            [["1", "1", "1"], ["0.3"], ["0.7"], ["2", "2", "2"]],
        )
        self.assertEqual(
            (own["map_Kd"][:2], own["map_d"][:2]), (["-clamp", "on"], ["-imfchan", "m"])
        )
        self.assertEqual(self.map_of(obj, "Plain", "map_Bump"), png(128, 128, 255))
        self.assertEqual(self.map_of(obj, "Plain", "map_Pr")[25], 0)  # PNG's code for grey.
        self.assertIn("gone.png", said)

    def test_usd_materials_keep_their_names(self):
        _, obj = self.convert(CURVES.parent / "usd/materials.usda", "b.obj")
        names = "Skin Lips Enamel Gums Cornea Cornea".split()
        self.assertEqual([face.usemtl for face in obj.faces], names)

    def test_tags_become_the_creases_of_usd(self):
        self.sinew("convert", self.data("formats/obj/catmark_torus_creases0.obj"), "a.usda")
        stage = Usd.Stage.Open(str(self.folder / "a.usda"))
        (mesh,) = (UsdGeom.Mesh(own) for own in stage.Traverse() if own.IsA(UsdGeom.Mesh))
        self.assertEqual(mesh.GetSubdivisionSchemeAttr().Get(), "catmullClark")
        self.assertEqual(set(mesh.GetCreaseIndicesAttr().Get()), set(range(1, 30, 4)))
        assert_allclose(mesh.GetCreaseSharpnessesAttr().Get(), [4.7] * 8, rtol=1e-6)

    def test_what_only_obj_can_hold_is_named(self):
        points, quads = egg()
        self.write("a.obj", obj_text(points, quads) + "s 1\nl 1 2\np 3\nlod 2\nt hole 1/0/0 4\n")
        said = self.sinew("convert", "a.obj", "a.ply").stderr
        for lost in ("loose lines", "point elements", "smoothing groups", "(lod)", "(hole)"):
            self.assertIn(lost, said)
