"""STL, as text and as binary."""

import struct

import numpy as np
from gltf_support import GltfCase

POINTS = np.array([[0, 0, 0], [1.5, 0, 0], [0, 2, 0], [0, 0, -2.5e-3]])
FACES = np.array([[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])


def solid(name, points=POINTS):
    def facet(face):
        vertices = "".join(f"      vertex {x:e} {y:e} {z:e}\n" for x, y, z in points[face])
        return f"  facet normal 0 0 0\n    outer loop\n{vertices}    endloop\n  endfacet\n"

    return f"solid {name}\n{''.join(map(facet, FACES))}endsolid {name}\n"


def binary(header=b"", count=4, color=0, points=POINTS):
    triangles = [struct.pack("<12fH", 0, 0, 0, *points[face].ravel(), color) for face in FACES]
    return header.ljust(80) + struct.pack("<I", count) + b"".join(triangles)


class Stl(GltfCase):
    def test_each_spelling_gives_one_welded_mesh(self):
        text = solid("part")
        for content in (
            text,
            text.upper(),
            "\ufeff\n" + text.replace("\n", "\r\n"),
            text.replace("\n", "\r").replace("  ", "\t"),
            text.replace("vertex 0.0", "vertex -0.0", 1).rstrip(),
            text.replace("normal 0 0 0", "normal -1.#IND00 -nan(ind) NaN"),
            solid("one facet per vertex"),
            binary(),
            binary(b"solid, but binary"),
            binary() + bytes(64),
        ):
            self.sinew("convert", self.write("in.STL", content), "out.glb")
            shown = self.valid("out.glb").shown()
            self.assert_near(shown.points, POINTS, 1e-7)
            self.assertEqual(shown.faces.tolist(), FACES.tolist())

    def test_solids_are_parts(self):
        self.write("in.stl", solid("Left ear") + "solid\nendsolid\n" + solid("Nose", POINTS + 1))
        self.assert_near(self.points("in.stl"), np.r_[POINTS, POINTS + 1])
        self.assert_near(self.points("in.stl:Left*"), POINTS)

    def test_both_kinds_of_colour(self):
        for content in (binary(color=0x8000 | 31 << 10), binary(b"COLOR=\0\0\xff\xff", color=31)):
            self.sinew("convert", self.write("in.stl", content), "out.glb")
            out = self.valid("out.glb")
            colors = out.array(out["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"])
            self.assert_near(colors[:, :3], [[1, 0, 0]] * 4)

    def test_damage_is_refused_by_name(self):
        text = solid("part")
        for content, cause in (
            (binary(count=4_000_000_000), "claims 4000000000 triangles, and it holds 4"),
            (binary(count=2), "claims 2 triangles"),
            (binary()[:-10], "claims 4 triangles, and it holds 3"),
            (binary()[:50], "cut off"),
            (binary(points=POINTS * [1, np.nan, 1]), "triangle 0 .*not finite"),
            (text[: text.rindex("  facet")], "cut off"),
            (text.replace("endloop", "vertex 1 1 1\nendloop", 1), "three vertices"),
            (text.replace("1.500000e+00", "wide", 1), "damaged"),
            ("solid\nendsolid\n", "no triangles"),
        ):
            done = self.sinew("convert", self.write("bad.stl", content), "out.obj", code=3)
            self.assertRegex(done.stderr, f"bad.stl: .*{cause}")
            self.assertFalse((self.folder / "out.obj").exists())
