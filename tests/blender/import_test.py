"""Blender imports what Sinew writes. Run inside Blender, with the path of `sinew` after `--`."""

import subprocess
import sys
import tempfile
import unittest
from itertools import pairwise
from pathlib import Path

import addon_utils
import bpy
import numpy

numpy.bool = bool  # Blender 3.4's glTF importer uses an alias that NumPy 1.24 removed.
addon_utils.enable("io_scene_obj")

SINEW = sys.argv[-1]
POINTS = [(0, 0, 0), (2, 0, 0), (2, 2, 0), (1, 0.5, 0), (0, 2, 0), (1, 0, -3)]
FACES = [(0, 1, 2, 3, 4), (1, 0, 5)]
VECTOR_AREA = (0, -3, 2.5)  # Of the triangle, and of the concave pentagon.
STRANDS = [(0, 1, 2, 3), (4, 5)]
VERTICES = "".join(f"v {x} {y} {z}\n" for x, y, z in POINTS)
MESH = (
    VERTICES
    + "".join(f"vt {x / 4} {y / 8}\n" for x, y, _ in POINTS)
    + "".join("f" + "".join(f" {k + 1}/{k + 1}" for k in face) + "\n" for face in FACES)
)
HAIR = VERTICES + "".join("l" + "".join(f" {k + 1}" for k in line) + "\n" for line in STRANDS)
IMPORTERS = {
    ".obj": bpy.ops.wm.obj_import,
    ".ply": bpy.ops.import_mesh.ply,
    ".gltf": bpy.ops.import_scene.gltf,
    ".glb": bpy.ops.import_scene.gltf,
}


def imported(text, extension, importer, through=()):
    """Blender's mesh of what Sinew made of this OBJ, and its points in the file's own axes."""
    bpy.data.batch_remove(bpy.data.objects)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "given.obj")]
        files += [Path(folder, "crème brûlée" + step) for step in (*through, extension)]
        files[0].write_text(text)
        for given, written in pairwise(files):
            subprocess.run([SINEW, "convert", given, written], check=True)
        importer(filepath=str(files[-1]))
    bpy.context.view_layer.update()
    (thing,) = bpy.context.scene.objects
    points = [thing.matrix_world @ vertex.co for vertex in thing.data.vertices]
    # PLY has no up axis, so Blender leaves it unturned.
    upright = [p if extension == ".ply" else (p.x, p.z, -p.y) for p in points]
    return thing.data, numpy.array(upright).round(5)


class Import(unittest.TestCase):
    def test_a_mesh_keeps_its_points_and_winding(self):
        for extension, importer in IMPORTERS.items():
            with self.subTest(extension):
                mesh, points = imported(MESH, extension, importer)
                numpy.testing.assert_array_equal(points, POINTS)
                mesh.calc_loop_triangles()
                a, b, c = points[numpy.transpose([t.vertices for t in mesh.loop_triangles])]
                areas = numpy.cross(b - a, c - a) / 2
                numpy.testing.assert_allclose(areas.sum(axis=0), VECTOR_AREA, atol=1e-5)
                self.assertAlmostEqual(numpy.linalg.norm(areas, axis=1).sum(), 5.5, places=5)
                if extension in (".obj", ".ply"):
                    self.assertEqual([tuple(face.vertices) for face in mesh.polygons], FACES)

    def test_a_mesh_keeps_its_uvs(self):
        for extension, importer in IMPORTERS.items():
            with self.subTest(extension):
                # From PLY, Blender takes only UVs of points, which is how glTF holds them.
                through = [".glb"] if extension == ".ply" else []
                mesh, points = imported(MESH, extension, importer, through)
                numpy.testing.assert_allclose(
                    [corner.uv for corner in mesh.uv_layers[0].data],
                    [points[loop.vertex_index, :2] / (4, 8) for loop in mesh.loops],
                    atol=1e-6,
                )

    def test_hair_keeps_every_segment(self):
        segments = {frozenset(pair) for line in STRANDS for pair in pairwise(line)}
        # Blender 3.4's newer OBJ importer drops all but the first segment of any polyline.
        for extension, importer in {**IMPORTERS, ".obj": bpy.ops.import_scene.obj}.items():
            with self.subTest(extension):
                mesh, points = imported(HAIR, extension, importer)
                numpy.testing.assert_array_equal(points, POINTS)
                self.assertEqual({frozenset(edge.vertices) for edge in mesh.edges}, segments)


if __name__ == "__main__":
    sys.exit(not unittest.main(argv=["import_test"], exit=False).result.wasSuccessful())
