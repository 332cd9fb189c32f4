"""Remedies are in Blender's terms, and following them cures the fault."""

import math
import re

import addon
import bpy
import objects
from mathutils import Matrix
from numpy.testing import assert_allclose

from sinew_blender import live
from sinew_blender.wig import SYSTEM


class Remedies(addon.Case):
    def setUp(self):
        super().setUp()
        self.hair, self.head, self.target = objects.wig_example(self.folder, every=12)
        self.picks = bpy.context.scene.sinew_wig
        self.picks.hair, self.picks.source, self.picks.target = self.hair, self.head, self.target

    def transform(self, obj, matrix):
        obj.matrix_world = matrix @ obj.matrix_world
        bpy.context.view_layer.update()

    def warnings_of_refit(self):
        self.assertEqual(bpy.ops.sinew.wig_refit(), {"FINISHED"})
        return live.status(SYSTEM, bpy.context.view_layer.objects.active).warnings

    def test_hair_is_told_how_to_be_transformed(self):
        wanted = objects.world_points(self.hair)
        self.transform(self.hair, Matrix.Scale(100, 4) @ Matrix.Rotation(-math.pi / 2, 4, "X"))
        with self.assertRaises(RuntimeError) as caught:
            bpy.ops.sinew.wig_refit()
        text = str(caught.exception)
        self.assertNotRegex(text, r"--[a-z]|sinew\.place")
        self.assertIn("+Y becomes the source head's top and +Z its front", text)
        self.transform(self.hair, Matrix.Rotation(math.pi / 2, 4, "X"))
        self.transform(self.hair, Matrix.Scale(float(re.search(r"by ([\d.]+)\.", text)[1]), 4))
        assert_allclose(objects.world_points(self.hair), wanted, atol=1e-4)
        self.assertEqual(self.warnings_of_refit(), [])

    def test_a_target_may_face_any_way_but_is_told_to_stand(self):
        self.transform(self.target, Matrix.Rotation(math.pi / 2, 4, "Z"))
        self.assertEqual(self.warnings_of_refit(), [])
        self.transform(self.target, Matrix.Rotation(-math.pi / 2, 4, "Y"))
        [warning] = self.warnings_of_refit()
        self.assertIn("Rotate it to stand along +Z", warning)
