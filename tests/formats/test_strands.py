"""Curves of every form reach the formats that hold only polylines, and those keep what they can."""

import math
import struct

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from plain_support import (
    CURVES,
    distances_to,
    load_tfx,
    obj_text,
    read_hair,
    read_obj,
    read_ply,
)
from pxr import Usd, UsdGeom

from support import Case

CONTROLS = np.array([[0, 0, 0], [0, 1, 0], [1, 1, 1], [1, 0, 0], [2, 0, 1], [3, 2, 0], [2, 3, 1.0]])
SHARES = np.linspace(0, 1, 2001)[:, None]


def bezier(controls):
    n = len(controls) - 1
    return sum(
        math.comb(n, k) * SHARES**k * (1 - SHARES) ** (n - k) * p for k, p in enumerate(controls)
    )


def b_spline(controls, knots, degree, low, high):
    """By the recursion of Cox and de Boor."""
    u = low + SHARES * (high - low - 1e-12)

    def basis(k, d):
        if d == 0:
            return 1.0 * ((knots[k] <= u) & (u < knots[k + 1]))
        rise, fall = knots[k + d] - knots[k], knots[k + d + 1] - knots[k + 1]
        left = (u - knots[k]) / rise * basis(k, d - 1) if rise else 0
        return left + ((knots[k + d + 1] - u) / fall * basis(k + 1, d - 1) if fall else 0)

    return sum(basis(k, degree) * p for k, p in enumerate(controls))


def usd_curve(basis, wrap, controls, more=""):
    return f"""#usda 1.0
(metersPerUnit = 1)
def BasisCurves "Hair" {{
    uniform token basis = "{basis}"
    uniform token wrap = "{wrap}"
    int[] curveVertexCounts = [{len(controls)}]
    point3f[] points = {[tuple(own) for own in controls.tolist()]}
    {more}
}}"""


class OnTheCurve(Case):
    def polylines_of(self, source):
        """Its points, as each format that holds polylines gets them."""
        for name, read in (
            ("out.hair", lambda path: read_hair(path).points),
            ("out.tfx", lambda path: load_tfx(path).points.reshape(-1, 3)),
            ("out.obj", lambda path: read_obj(path).points[read_obj(path).lines[0].v]),
            ("out.ply", lambda path: read_ply(path)["points"]),
        ):
            self.sinew("convert", source, name, "--kind=curves")
            yield name, read(self.folder / name)

    def assert_follows(self, source, curve, tolerance=1e-4):
        for name, points in self.polylines_of(source):
            with self.subTest(name):
                self.assertLess(distances_to(points, curve).max(), tolerance)
                assert_allclose(points[[0, -1]], curve[[0, -1]], atol=1e-5)

    def free_form(self, statements, controls=CONTROLS):
        vertices = "".join(f"v {' '.join(map(str, own))}\n" for own in controls)
        numbers = " ".join(str(k + 1) for k in range(len(controls)))
        return self.write("in.obj", vertices + statements.replace("POINTS", numbers) + "\nend\n")

    def test_a_bezier_gives_no_handles(self):
        self.assert_follows(CURVES / "bezier.usda", bezier(CONTROLS[:4] * (1, 1, 0)))

    def test_splines_of_usd(self):
        def ends(p):
            return np.array([2 * p[0] - p[1], *p, 2 * p[-1] - p[-2]])

        for wrap, controls in (
            ("nonperiodic", CONTROLS),
            ("pinned", ends(CONTROLS)),
            ("periodic", np.array([CONTROLS[-1], *CONTROLS, *CONTROLS[:2]])),
        ):
            curve = b_spline(controls, range(len(controls) + 4), 3, 3, len(controls))
            source = self.write("in.usda", usd_curve("bspline", wrap, CONTROLS))
            for name, points in self.polylines_of(source):
                self.assertLess(distances_to(points, curve).max(), 1e-4, (wrap, name))
                assert_allclose(points[0], curve[0], atol=1e-5)

    def test_attributes_follow_the_curve(self):
        # Widths that equal x must still equal it wherever the points go.
        widths = f'float[] widths = {CONTROLS[:, 0].tolist()} (interpolation = "vertex")'
        for basis in ("bezier", "bspline"):
            self.write("in.usda", usd_curve(basis, "nonperiodic", CONTROLS, widths))
            self.sinew("convert", "in.usda", "a.hair")
            hair = read_hair(self.folder / "a.hair")
            self.assertEqual(hair.counts, [7])
            assert_allclose(hair.width[:, 0], hair.points[:, 0], atol=1e-6)

    def test_ply_gives_sinew_its_control_points_back_unless_it_was_edited(self):
        self.write("in.usda", usd_curve("bezier", "nonperiodic", CONTROLS))
        self.sinew("convert", "in.usda", "a.ply", "--text")
        text = (self.folder / "a.ply").read_text()
        self.write("b.ply", text.replace("end_header\n0 0 0", "end_header\n0 0 5"))
        for name, form, first in (
            ("a.ply", "cubic", CONTROLS[:2]),
            ("b.ply", "linear", [[0, 0, 5]]),
        ):
            self.sinew("convert", name, "b.usda")
            stage = Usd.Stage.Open(str(self.folder / "b.usda"))
            stage.Reload()
            (prim,) = (own for own in stage.Traverse() if own.IsA(UsdGeom.BasisCurves))
            self.assertEqual(prim.GetAttribute("type").Get(), form)
            assert_array_equal(np.array(prim.GetAttribute("points").Get())[: len(first)], first)

    def test_degree_one_is_its_polygon(self):
        for _, points in self.polylines_of(CURVES / "degree1.obj"):
            assert_array_equal(points, [[0, 0, 0], [0, 1, 0], [1, 1, 0], [1, 0, 0]])

    def test_beziers_of_other_degrees(self):
        flat = CONTROLS[:5] * (1, 1, 0)
        self.assert_follows(
            CURVES / "quadratic_bezier.obj", np.vstack([bezier(flat[:3]), bezier(flat[2:])])
        )
        self.assert_follows(
            self.free_form("cstype bezier\ndeg 6\ncurv 0 1 POINTS"), bezier(CONTROLS), 2e-4
        )

    def test_knots_and_ranges(self):
        for degree, knots, low, high in (
            (3, [0, 0, 0, 0, 1, 2, 5, 6, 6, 6, 6], 0, 6),
            (3, list(range(11)), 3, 7),
            (2, [0, 0, 0, 1, 2, 3, 4, 5, 5, 5], 0.5, 4.25),
        ):
            parm = " ".join(map(str, knots))
            source = self.free_form(
                f"cstype bspline\ndeg {degree}\ncurv {low} {high} POINTS\nparm u {parm}"
            )
            self.assert_follows(source, b_spline(CONTROLS, knots, degree, low, high))

    def test_a_rational_arc_is_round(self):
        arc = [[1, 0, 0, 1], [1, 1, 0, 0.5**0.5], [0, 1, 0, 1]]
        source = self.free_form(
            "cstype rat bspline\ndeg 2\ncurv 0 1 POINTS\nparm u 0 0 0 1 1 1", arc
        )
        angles = SHARES * np.pi / 2
        self.assert_follows(source, np.hstack([np.cos(angles), np.sin(angles), 0 * angles]))

    def test_cardinal_taylor_and_basis_matrix(self):
        a, b, c, d = four = CONTROLS[:4]
        matrix = "step 3\nbmat u 1 -3 3 -1 0 3 -6 3 0 0 3 -3 0 0 0 1"
        for settings, curve in (
            ("cardinal", bezier([b, b + (c - a) / 6, c - (d - b) / 6, c])),
            ("taylor\ndeg 3", a + b * SHARES + c * SHARES**2 + d * SHARES**3),
            (f"bmatrix\ndeg 3\n{matrix}", bezier(four)),
        ):
            self.assert_follows(
                self.free_form(f"cstype {settings}\ncurv 0 1 POINTS\nparm u 0 1", four), curve
            )

    def test_a_line_beside_a_bezier_stays_straight(self):
        source = self.free_form("l 1 2 3 4\ncstype bezier\ndeg 3\ncurv 0 1 1 2 3 4")
        self.sinew("convert", source, "a.hair")
        hair = read_hair(self.folder / "a.hair")
        line, curve = np.split(hair.points, hair.counts[:1])
        self.assertLess(distances_to(line, CONTROLS[:4]).max(), 1e-6)
        self.assertLess(distances_to(curve, bezier(CONTROLS[:4])).max(), 1e-5)

    def test_settings_that_do_not_fit_are_refused_by_line(self):
        for statements, cause in (
            ("cstype bezier\ndeg 4\ncurv 0 1 POINTS", "whole segments"),
            ("cstype spiral\ndeg 3\ncurv 0 1 POINTS", "spiral"),
            ("cstype bspline\ndeg 99\ncurv 0 1 POINTS", "from 1 to 20"),
            ("cstype bezier\ndeg 3\ncurv 0 1 POINTS\nparm u 0 2 1", "do not rise"),
        ):
            said = self.sinew("convert", self.free_form(statements), "a.hair", code=3).stderr
            self.assertRegex(said, f"in.obj: line 10: .*{cause}")


class TressFx(Case):
    def convert(self, source):
        return self.sinew("convert", source, "a.tfx").stderr, load_tfx(self.folder / "a.tfx")

    def test_ten_points_become_sixteen_with_root_uvs(self):
        said, tfx = self.convert(CURVES / "ten_points.obj")
        self.assertEqual(tfx.points.shape, (3, 16, 3))
        self.assertTrue((np.diff(tfx.points[..., 1]) > 0).all())
        assert_allclose(tfx.points[:, [0, -1]], [[[x, 0, 0], [x, 0.9, 0]] for x in range(3)])
        assert_array_equal(tfx.flags, [[0, 0] + [1] * 14] * 3)
        self.assertTrue(((tfx.uvs >= 0) & (tfx.uvs <= 1)).all())
        self.assertRegex(said, "(?s)resampled to 16.*root UVs")

    def test_strands_of_any_counts_keep_their_shapes(self):
        turns = np.linspace(0, 3, 200)
        long = np.array([np.cos(turns), np.sin(turns), turns]).T
        points = np.vstack([CONTROLS, long])
        self.write("a.obj", obj_text(points, [range(7), [3], range(7, 207)], "l"))
        said, tfx = self.convert("a.obj")
        self.assertIn("64, from as many as 200", said)
        self.assertLess(distances_to(tfx.points[0], CONTROLS).max(), 1e-6)
        self.assertLess(distances_to(CONTROLS, tfx.points[0]).max(), 1e-6)
        assert_array_equal(tfx.points[1], [CONTROLS[3]] * 64)
        self.assertLess(distances_to(long, tfx.points[2]).max(), 1e-3)

    def test_root_uvs_come_from_the_strands(self):
        self.write("a.obj", obj_text(CONTROLS, []) + "vt 0.25 0.75\nvt 1 1\nl 1/1 2/2 3/2 4/2\n")
        assert_array_equal(self.convert("a.obj")[1].uvs, [[0.25, 0.75]])

    def test_pins_are_kept(self):
        source = CURVES / "root_only_pinned.tfx"
        self.assertEqual(self.convert(source)[0], "")
        self.assertEqual((self.folder / "a.tfx").read_bytes(), source.read_bytes())
        five = np.hstack([CONTROLS[:5], [[0], [1], [1], [0], [0]]]).astype("<f4")
        self.write("b.tfx", struct.pack("<f3I", 4, 1, 5, 160).ljust(160, b"\0") + five.tobytes())
        assert_array_equal(self.convert("b.tfx")[1].flags, [[0, 1, 1, 1, 1, 0, 0, 0]])

    def test_version_3_may_pin_both_ends(self):
        _, tfx = self.convert(self.data("grooms/ponytail/original/back.tfx"))
        assert_array_equal(tfx.flags, [[0, 0] + [1] * 12 + [0, 0]] * 517)


def hair_file(flags, *arrays):
    """Of one strand of four points."""
    header = struct.pack(
        "<4s4I5f88s", b"HAIR", 1, 4, flags, 3, 0.1, 0.25, 0.5, 0.4, 0.3, b"By hand"
    )
    return header + b"".join(np.asarray(own, "<f4").tobytes() for own in arrays)


class Hair(Case):
    def test_a_copy_has_the_same_bytes(self):
        full = hair_file(30, CONTROLS[:4], [1, 2, 3, 4], [0, 0.5, 0.5, 1], CONTROLS[:4] / 2)
        for data in (hair_file(2, CONTROLS[:4]), full):
            self.write("a.hair", data)
            self.assertEqual(self.sinew("convert", "a.hair", "b.hair").stderr, "")
            self.assertEqual((self.folder / "b.hair").read_bytes(), data)
        self.assertIn("string (By hand)", self.sinew("convert", "a.hair", "a.tfx").stderr)
        colours = load_tfx(self.folder / "a.tfx").colours[0]
        assert_array_equal(colours, np.hstack([CONTROLS[:4] / 2, [[1], [0.5], [0.5], [0]]]))
        self.sinew("convert", "a.tfx", "c.hair")
        assert_array_equal(read_hair(self.folder / "c.hair").clear[:, 0], [0, 0.5, 0.5, 1])

    def test_a_scale_changes_the_default_thickness(self):
        self.write("a.hair", hair_file(2, CONTROLS[:4]))
        self.sinew("convert", "a.hair", "b.hair", "--from-scale=2")
        hair = read_hair(self.folder / "b.hair")
        assert_array_equal(hair.points, 2 * CONTROLS[:4])
        assert_allclose(struct.unpack_from("<2f", hair.header, 20), [0.2, 0.25])

    def test_a_refit_keeps_the_header(self):
        groom = self.data("grooms/ponytail")
        heads = ("--source", groom / "head.obj", "--target", groom / "head.obj")
        self.sinew("wig", "refit", *heads, "--hair", groom / "back.hair", "-o", "a.hair")
        before, after = read_hair(groom / "back.hair"), read_hair(self.folder / "a.hair")
        self.assertEqual(after.header[24:], before.header[24:])
        self.assertEqual(after.counts, before.counts)


def strand_data(*strands):
    parts = (struct.pack("<i", len(own)) + np.asarray(own, "<f4").tobytes() for own in strands)
    return struct.pack("<i", len(strands)) + b"".join(parts)


class ResearchData(Case):
    def test_strands_of_any_counts_are_read(self):
        self.write("a.DATA", strand_data(CONTROLS[:4], CONTROLS[4:5], [], CONTROLS[5:]))
        self.assertIn("1 strands have no points", self.sinew("convert", "a.DATA", "a.hair").stderr)
        hair = read_hair(self.folder / "a.hair")
        self.assertEqual(hair.counts, [4, 1, 2])
        assert_array_equal(hair.points, CONTROLS)

    def test_damage_is_refused_by_name(self):
        whole = strand_data(CONTROLS[:4], CONTROLS[4:])
        for data, cause in (
            (whole[:-1], "cut off"),
            (whole[:2], "cut off"),
            (whole + b"more", "end at byte"),
            (struct.pack("<i", 400_000_000) + whole[4:], "cut off"),
            (struct.pack("<2i", 1, 400_000_000), "claims 400000000 points"),
            (struct.pack("<2i", 1, -1), "limit"),
            (strand_data([[0, np.nan, 0]]), "finite"),
            (b"5.1,3.5,1.4,0.2,Iris-setosa\n", "USC-HairSalon"),
        ):
            self.write("a.data", data)
            self.assertRegex(self.sinew("check", "a.data", code=3).stderr, f"a.data: .*{cause}")
