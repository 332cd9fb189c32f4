"""Archives that are built here, with answers that are known, and real exporters' files."""

import struct

import numpy as np
from alembic_support import (
    ACYCLIC,
    FACES,
    MATRIX,
    POINTS,
    ROTATE,
    ROTATE_X,
    ROTATE_Y,
    ROTATE_Z,
    SCALE,
    TRANSLATE,
    AlembicCase,
    Compound,
    Leaf,
    Ogawa,
    camera,
    close,
    curves,
    encode,
    face_set,
    instance,
    labels,
    mesh,
    parameter,
    scalar,
    shape,
    sized,
    xform,
)

LINE = np.array([[k, k * k, 0] for k in range(7)], "f")


def turn(axis, degrees):
    matrix, (a, b) = np.eye(3), ((axis + 1) % 3, (axis + 2) % 3)
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix[a, a], matrix[a, b], matrix[b, a], matrix[b, b] = cosine, -sine, sine, cosine
    return matrix


def rows(linear, offset=(0, 0, 0)):
    return np.block([[linear.T, np.zeros((3, 1))], [np.array([*offset, 1])]]).ravel()


class Meshes(AlembicCase):
    def test_faces_turn_anticlockwise_with_their_corners(self):
        clockwise = [k for face in FACES for k in face[::-1]]
        uv = parameter("f4", "fvr", POINTS[:, :2], extent=2, indices=clockwise)
        self.save({"a": mesh(more={"uv": uv})})
        read = self.read()
        self.assertEqual([own.tolist() for own in read.elements()], FACES)
        close(read.attributes["uv"].values, read.points[read.corners, :2])

    def test_parameters_of_every_scope_and_type(self):
        colors = [[255, 0, 51, 102]] * 6
        arbitrary = {
            "one": parameter("f8", "con", [2.5]),
            "list": parameter("i2", "con", [1, 2, 3]),
            "side": parameter("text", "uni", ["left", "right"], indices=[1, 0]),
            "half": parameter("f2", "var", [0.5, -2, 0, 6e-8, 1, 65504]),
            "pairs": parameter("i4", "vtx", range(12), group=2),
            "unscoped": parameter("?", "", [True, False]),
            "paint": parameter("u1", "vtx", colors, extent=4, meaning="rgba"),
            "short": parameter("f4", "vtx", [1, 2, 3]),
            "stray": parameter("f4", "uni", [1], indices=[0, 5]),
            "huge": parameter("i8", "con", [2**40]),
        }
        self.save({"a": mesh(arbitrary=arbitrary)})
        read = self.read()
        found = {name: (own.domain, own.values.size) for name, own in read.attributes.items()}
        wanted = {"one": ("constant", 1), "list": ("constant", 3), "side": ("element", 2)}
        wanted |= {"half": ("point", 6), "pairs": ("point", 12), "unscoped": ("element", 2)}
        wanted |= {"color": ("point", 18), "alpha": ("point", 6), "object": ("element", 2)}
        self.assertEqual(found, wanted)
        self.assertEqual(labels(read, "side"), ["right", "left"])
        close(read.attributes["half"].values, np.array([0.5, -2, 0, 6e-8, 1, 65504], "f2"), 0)
        close(read.attributes["color"].values[0], [1, 0, 0.2])
        close(read.attributes["alpha"].values, 0.4)
        for name in ("short", "stray", "huge"):
            self.assertIn(f'"{name}"', self.told)

    def test_face_sets_and_paths_are_parts(self):
        sets = {"lips": face_set([1]), "face": face_set([0, 1])}
        head = xform({"headShape": mesh(children=sets)})
        self.save({"hero": xform({"head": head, "hat": xform({"hatShape": mesh(POINTS + 5)})})})
        self.assertEqual(labels(self.read(), "group"), ["face", "lips face", "default", "default"])
        for parts, faces in (("lips", 1), ("head", 2), ("hatShape", 2), ("/hero", 4), ("!lips", 3)):
            self.sinew("convert", f"in.abc:{parts}", "part.ply")
            self.assertEqual(len(self.read("part.ply").counts), faces, parts)

    def test_subdivision_surfaces_keep_creases_corners_and_holes(self):
        more = {
            ".scheme": scalar("text", "loop"),
            ".creaseIndices": Leaf("i4", [[0, 1, 4]]),
            ".creaseLengths": Leaf("i4", [[3]]),
            ".creaseSharpnesses": Leaf("f4", [[2.5]]),
            ".cornerIndices": Leaf("i4", [[5]]),
            ".cornerSharpnesses": Leaf("f4", [[7]]),
            ".holes": Leaf("i4", [[1]]),
        }
        self.save({"a": mesh(more=more, schema="SubD_v1"), "b": mesh()})
        read = self.read()
        self.assertEqual(labels(read, "subdivision"), ["loop", "loop", "none", "none"])
        close(read.attributes["crease"].values[:8], [2.5, 2.5, 0, 0, 0, 0, 0, 2.5])
        close(read.attributes["corner_sharpness"].values[:6], [0, 0, 0, 0, 0, 7])
        close(read.attributes["hole"].values, [0, 1, 0, 0])

    def test_normals_are_computed_where_only_others_have_them(self):
        normals = {"N": parameter("f4", "vtx", [[0, 0.6, 0.8]] * 6, extent=3, meaning="normal")}
        self.save({"a": mesh(more=normals), "b": mesh()})
        close(self.read().attributes["normal"].values[::6], [[0, 0.6, 0.8], [0, 0, 1]])

    def test_a_name_that_is_not_utf8_is_escaped(self):
        whole = encode({"a": mesh(arbitrary={"crQpe": parameter("f4", "con", [1])})})
        self.write("in.abc", whole.replace(b"crQpe", "crêpe".encode("latin-1")))
        self.assertIn(r"cr\xeape", self.read().attributes)

    def test_what_else_it_holds_is_named(self):
        noted = mesh(more={".userProperties": Compound({"assetId": scalar("i4", 7)})})
        hidden = mesh(visible=scalar("i1", 0))
        self.save({"a": noted, "proxy": hidden, "shotCam": camera()})
        told = self.sinew("convert", "in.abc", "out.ply").stderr
        for loss in ("cameras (shotCam)", "hidden objects (proxy)", "user properties (assetId)"):
            self.assertIn(loss, told)


class Curves(AlembicCase):
    def test_each_basis_and_wrap(self):
        for basis, name in ((0, "bspline"), (1, "bezier"), (2, "bspline"), (3, "linear")):
            self.save({"a": curves(LINE, [7], cubic=True, basis=basis)})
            read = self.read()
            self.assertEqual((read.basis, "curve_basis" in read.attributes), (name, basis == 3))
        self.save({"a": curves(LINE, [3, 4], periodic=True)})
        self.assertEqual(self.read().corners.tolist(), [0, 1, 2, 0, 3, 4, 5, 6, 3])
        self.save({"a": curves(LINE, [2, 5], cubic=True, basis=1)})
        self.assertEqual(self.read().basis, "linear")
        self.assertIn("do not fit its basis", self.told)

    def test_hermite_and_power_curves_keep_their_shape(self):
        t = np.linspace(0, 1, 5)[:, None]
        a, b, c, d = terms = np.random.default_rng(1).normal(size=(4, 3))
        for basis, points in ((4, [d, c, a + b + c + d, 3 * a + 2 * b + c]), (5, terms)):
            self.save({"a": curves(points, [4], cubic=True, basis=basis)})
            p = self.read().points
            found = (
                (1 - t) ** 3 * p[0] + 3 * t * (1 - t) * ((1 - t) * p[1] + t * p[2]) + t**3 * p[3]
            )
            close(found, a * t**3 + b * t**2 + c * t + d)

    def test_varying_widths_reach_every_point(self):
        width = {"width": parameter("f4", "var", [3, 6, 0])}
        self.save({"a": curves(LINE, [7], cubic=True, basis=1, more=width)})
        close(self.read().attributes["width"].values, [3, 4, 5, 6, 4, 2, 0])

    def test_points_have_ids_widths_and_velocities(self):
        more = {
            ".pointIds": Leaf("u8", [range(10, 17)]),
            ".widths": parameter("f4", "con", [0.5]),
            ".velocities": Leaf("f4", [LINE], 3),
        }
        self.save({"a": xform({"b": shape("Points_v1", [LINE], more)}, [SCALE], [2, 2, 2])})
        read = self.read()
        close(read.attributes["id"].values, range(10, 17))
        close(read.attributes["width"].values, [1])
        close(read.attributes["velocity"].values, 2 * LINE)


class Hierarchy(AlembicCase):
    def test_every_operation_in_its_order(self):
        ops = [TRANSLATE | 1, ROTATE_Z, ROTATE_Y, ROTATE_X, ROTATE, MATRIX, SCALE]
        shear = np.array([[1, 0.5, 0], [0, 1, 0], [0, 0, 1]])
        values = [1, 2, 3, 10, 20, 30, 0, 0, 2, 40, *rows(shear, (4, 5, 6)), 2, 3, 4]
        self.save({"a": xform({"b": mesh()}, ops, values)})
        turns = turn(2, 10) @ turn(1, 20) @ turn(0, 30) @ turn(2, 40)
        wanted = (POINTS * [2, 3, 4] @ shear.T + [4, 5, 6]) @ turns.T + [1, 2, 3]
        close(self.read().points, wanted)

    def test_a_transform_may_leave_its_parent(self):
        free = xform({"c": mesh()}, [TRANSLATE], [0, 0, 1], inherits=False)
        self.save({"a": xform({"b": free}, [TRANSLATE], [9, 9, 9])})
        close(self.read().points, POINTS + np.array([0, 0, 1]))

    def test_mirrored_faces_still_face_outwards(self):
        normals = {"N": parameter("f4", "vtx", [[0, 0, 1]] * 6, extent=3, meaning="normal")}
        self.save({"a": xform({"b": mesh(more=normals)}, [SCALE], [1, 1, -3])})
        read = self.read()
        a, b, c = read.points[read.corners[:3]]
        close(np.cross(b - a, c - b), [0, 0, -1])
        close(read.attributes["normal"].values, [[0, 0, -1]] * 6)

    def test_instances_are_copies_in_their_own_places(self):
        pair = xform({"again": instance("/tree")}, [TRANSLATE], [0, 0, 1])
        far = xform({"more": instance("/pair")}, [TRANSLATE], [0, 0, 2])
        self.save({"tree": xform({"leaf": mesh()}), "pair": pair, "far": far})
        read = self.read()
        close(read.points[::6, 2], [0, 1, 3])
        self.assertEqual(labels(read, "object")[-1], "/far/more/again/leaf")

    def test_visibility_is_inherited_and_may_change(self):
        shown = mesh(POINTS + 1, visible=scalar("i1", 1))
        hidden = xform({"no": mesh(), "yes": shown}, visible=scalar("i1", 0))
        self.save({"a": hidden, "late": mesh(POINTS + 2, visible=scalar("i1", 0, -1))})
        close(self.read(frame=1.5).points[::6, 2], [1])
        close(self.read(frame=2).points[::6, 2], [1, 2])


class Time(AlembicCase):
    def frames(self):
        return self.sinew("check", "in.abc").stdout.split("frames: ")[1].split()[0]

    def test_each_sampling_at_and_between_its_samples(self):
        for times, frames, metadata in (
            ((1 / 30, [1001 / 30]), [1001, 1002, 1003, 1004], ""),
            ((1001 / 24000, [0.0]), [0, 1, 2, 3], "_ai_DCC_FPS=23.976024"),
            ((2 / 24, [-2 / 24]), [-2, 0, 2, 4], ""),
            ((1 / 48, [0.0]), [0, 0.5, 1, 1.5], "FramesPerTimeUnit=24.000000"),
            ((1 / 25, [0.75 / 25, 1.25 / 25]), [0.75, 1.25, 1.75, 2.25], ""),
            ((ACYCLIC, [k / 24 for k in (1, 2, 5, 11)]), [1, 2, 5, 11], ""),
        ):
            self.save(
                {"a": mesh(*[POINTS + k * k for k in range(4)], times=times)}, metadata=metadata
            )
            close(self.read(frame=frames[2]).points, POINTS + 4)
            close(self.read(frame=0.75 * frames[2] + 0.25 * frames[3]).points, POINTS + 5.25)

    def test_transforms_turn_between_samples(self):
        for ops, values in (
            ([ROTATE_Z], ([0], [120])),
            ([MATRIX], (rows(np.eye(3)), rows(turn(2, 120)))),
            ([ROTATE], ([1, 0, 0, 0], [0, 0, 1, 120])),
        ):
            self.save({"a": xform({"b": mesh()}, ops, *values)})
            close(self.read(frame=1.25).points, POINTS @ turn(2, 30).T)

    def test_changing_topology_holds_until_the_next_sample(self):
        faces = (FACES, FACES[::-1], [], [[0, 1, 2]])
        self.save({"a": mesh(POINTS, POINTS + 1, [], POINTS[:3], faces=faces)})
        self.assertEqual(self.frames(), "1-4")
        close(self.read(frame=1.5).points, POINTS)
        self.assertEqual(self.read(frame=2).elements()[0].tolist(), FACES[1])
        self.assertEqual(self.read(frame=4).counts.tolist(), [3])


class RealFiles(AlembicCase):
    def test_boxes_are_those_that_alembic_finds(self):
        for name, frames in (("cube", (1001, 1006, 1012)), ("maya_cache", (1, 173, 400))):
            path = self.data(f"formats/abc/{name}.abc")
            for frame in frames:
                points = self.read(path, frame=frame).points
                close([points.min(0), points.max(0)], self.box(path, frame / 24), 2e-5)

    def test_a_cube_from_maya_faces_its_own_normals(self):
        read = self.read(self.data("formats/abc/cube.abc"))
        quads = read.points[read.corners].reshape(6, 4, 3)
        across = np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])
        across /= np.linalg.norm(across, axis=1, keepdims=True)
        close(read.attributes["normal"].values[::4], across)

    def test_hdf5_is_refused_with_its_remedy(self):
        told = self.sinew("check", self.data("formats/abc/cube_hdf5.abc"), code=3).stderr
        self.assertIn("abcconvert -toOgawa", told)


class Damage(AlembicCase):
    def refused(self, content, cause):
        self.write("bad.abc", content)
        told = self.sinew("convert", "bad.abc", "out.abc", code=3).stderr
        self.assertRegex(told, f"bad.abc.*{cause}")
        self.assertEqual([own.name for own in self.folder.iterdir()], ["bad.abc"])

    def test_a_file_that_is_cut_off_or_unfinished(self):
        whole = encode({"a": mesh()})
        for size in (6, 15, 16, len(whole) // 2, len(whole) - 1):
            self.refused(whole[:size], "cut off")
        self.refused(whole[:5] + b"\0" + whole[6:], "not finished")
        self.refused(b"version 1\n" * 4, "not an Alembic file")

    def test_sizes_that_the_file_cannot_hold(self):
        whole = encode({"a": mesh()})
        size = struct.pack("<Q", 16 + POINTS.nbytes)
        self.refused(
            whole.replace(size + bytes(16), struct.pack("<Q", 2**60) + bytes(16)), "would end past"
        )
        root = struct.unpack_from("<Q", whole, 8)[0]
        self.refused(whole[:root] + struct.pack("<Q", 2**61) + whole[root + 8 :], "would end past")

    def test_groups_that_hold_or_share_each_other(self):
        file = Ogawa()
        headers = file.block((sized("a") + b"\0") * 2 + bytes(32))
        own = len(file.bytes)
        self.refused(file.archive(file.group([0, own, own, headers])), "hold each other")
        shared = 0
        for _ in range(60):
            shared = file.group([0, shared, shared, headers])
        self.refused(file.archive(shared), "hold each other")

    def test_instances_that_never_end(self):
        self.refused(encode({"a": xform({"b": instance("/a")})}), "holds it")
        self.refused(encode({"a": instance("/gone")}), "/gone")
        levels = {"0": mesh()}
        for k in range(40):
            levels[f"{k + 1}"] = xform({"a": instance(f"/{k}"), "b": instance(f"/{k}")})
        self.refused(encode(levels), "too many objects")

    def test_geometry_that_does_not_add_up(self):
        self.refused(encode({"a": mesh(faces=([[0, 1, 6]],))}), ":/a: a face refers to point 6")
        self.refused(encode({"a": curves(LINE, [3, 3])}), "add up to 6")
        self.refused(encode({"a": mesh(POINTS * np.nan)}), "point 0")
        self.refused(encode({"a": xform({"b": mesh()}, [MATRIX], [1, 2])}), "operations")
        self.refused(encode({"a": camera()}), "no meshes")
