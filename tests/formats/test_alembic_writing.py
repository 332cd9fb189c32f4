"""What Sinew writes, taken apart here and opened by Alembic's own library."""

import numpy as np
from alembic_support import (
    FACES,
    POINTS,
    AlembicCase,
    close,
    decode,
    expanded,
    faces_of,
    labels,
    sinew,
)

TWO_OBJECTS = """
v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 5\nv 1 0 5\nv 1 1 5\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
o head\ng face\nusemtl skin\nf 1/1 2/2 3/3\ng face lips\nusemtl red/wet\nf 1/1 3/3 4/4
o hat\ng brim\nusemtl felt\nf 5/1 6/2 7/3
"""


class Anew(AlembicCase):
    def written(self, geometry):
        sinew.write(self.folder / "out.abc", geometry)
        back = self.read("out.abc")
        close(back.points, geometry.points)
        self.assertEqual(back.corners.tolist(), geometry.corners.tolist())
        self.assertEqual(back.basis, geometry.basis)
        for name, own in geometry.attributes.items():
            self.assertEqual(back.attributes[name].domain, own.domain, name)
            if own.labels:
                self.assertEqual(labels(back, name), labels(geometry, name))
            else:
                close(back.attributes[name].values.ravel(), own.values.ravel(), 0)
        self.assertEqual(set(back.attributes), {*geometry.attributes, "object"})
        top = decode(self.folder / "out.abc")
        box = [geometry.points.min(0), geometry.points.max(0)]
        np.testing.assert_allclose(self.judge("out.abc"), box, rtol=1e-5, atol=1e-5)
        return top["geometry/geometryShape/.geom"]

    def test_objects_face_sets_and_shared_uvs(self):
        self.write("in.obj", TWO_OBJECTS)
        self.sinew("convert", "in.obj", "out.abc")
        top = decode(self.folder / "out.abc")
        head = top["mesh/head/headShape"]
        self.assertEqual(faces_of(head[".geom"]), [[0, 1, 2], [0, 2, 3]])
        self.assertEqual(len(head[".geom/uv/.vals"].samples[0]), 4)
        corners = head[".geom/.faceIndices"].samples[0]
        close(expanded(head[".geom/uv"]), head[".geom/P"].samples[0][corners, :2])
        sets = {
            name: own[".faceset/.faces"].samples[0].tolist() for name, own in head.children.items()
        }
        self.assertEqual(sets, {"face": [0, 1], "lips": [1], "red_wet": [1], "skin": [0]})
        given, back = self.read("in.obj"), self.read("out.abc")
        for name in ("object", "group", "material"):
            self.assertEqual(labels(back, name), labels(given, name))
        close(self.judge("out.abc"), [[0, 0, 0], [1, 1, 5]])
        self.assertIn("0, 0, 5", self.tool("abcls", "-v", "out.abc/mesh/hat/hatShape/.geom/P/0"))

    def test_attributes_of_every_domain_and_width(self):
        numbers = np.random.default_rng(2)
        attributes = {"a/b;c=d": sinew.Attribute(np.array([1, 0] * 3), "point", ["x y", "é"])}
        for domain, count in (("constant", 1), ("element", 2), ("point", 6), ("corner", 8)):
            for width in (1, 2, 3, 4, 9):
                values = numbers.normal(size=(count, width)) * 100
                attributes[f"f{width}{domain}"] = sinew.Attribute(values.astype("f"), domain)
                attributes[f"i{width}{domain}"] = sinew.Attribute(values.astype("i"), domain)
        for name in ("color", "velocity"):
            attributes[name] = sinew.Attribute(POINTS / 2)
        attributes["alpha"] = sinew.Attribute(POINTS[:, 0] / 2)
        schema = self.written(sinew.Geometry.mesh(POINTS, FACES, attributes=attributes))
        close(schema.children[".velocities"].samples[0], POINTS / 2)
        self.assertEqual(schema.children[".arbGeomParams"].children["color"].extent, 4)

    def test_a_subdivision_surface(self):
        attributes = {
            "subdivision": sinew.Attribute(np.zeros(2, "i"), "element", ["catmullClark"]),
            "crease": sinew.Attribute(np.array([0, 3, 0, 0, 0, 0, 0, 3], "f"), "corner"),
            "corner_sharpness": sinew.Attribute(np.array([2, 0, 0, 0, 0, 0], "f")),
            "normal": sinew.Attribute(np.array([[0, 0, 1]] * 6, "f")),
        }
        schema = self.written(sinew.Geometry.mesh(POINTS, FACES, attributes=attributes))
        self.assertIn("SubD", schema.metadata)
        self.assertEqual(schema.children[".creaseIndices"].samples[0].tolist(), [1, 4])
        self.assertEqual(schema.children[".scheme"].samples[0], ["catmull-clark"])

    def test_curves_and_points(self):
        line = np.array([[k, k * k, 1] for k in range(7)], "f")
        width = {"width": sinew.Attribute(line[:, 0])}
        for basis, codes in (("linear", [1, 0, 0]), ("bezier", [0, 0, 1]), ("bspline", [0, 0, 2])):
            schema = self.written(sinew.Geometry.curves([line], basis=basis, attributes=width))
            self.assertEqual(schema.children["curveBasisAndType"].samples[0][:3].tolist(), codes)
        loop = sinew.Geometry(line, np.array([8]), np.arange(8) % 7, "curves")
        self.assertEqual(self.written(loop).children["curveBasisAndType"].samples[0][1], 1)
        self.written(sinew.Geometry(line, attributes=width))
        ids = {"id": sinew.Attribute(np.arange(7, dtype="i") * 3)}
        schema = self.written(sinew.Geometry(line, attributes=ids))
        close(schema.children[".pointIds"].samples[0], np.arange(7) * 3)

    def test_far_geometry_keeps_its_digits(self):
        self.written(sinew.Geometry.mesh(POINTS.astype("d") / 100 + 1e7, FACES))

    def test_axes_and_units_come_back(self):
        self.write("in.obj", TWO_OBJECTS)
        self.sinew("convert", "in.obj", "out.abc", "--from-units", "cm", "--from-up", "z")
        self.sinew("convert", "out.abc", "back.ply", "--to-units", "mm", "--to-up", "y")
        close(self.read("back.ply").points[-1], [10, 50, -10])
