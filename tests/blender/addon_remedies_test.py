"""Remedies are in Blender's terms, and following them cures the fault."""

import math
import os
import re
from pathlib import Path

import addon
import bmesh
import bpy
import numpy as np
import objects
from mathutils import Matrix
from numpy.testing import assert_allclose

from sinew_blender import live
from sinew_blender.wig import SYSTEM

DATA = Path(os.environ.get("SINEW_TEST_DATA", addon.HERE.parents[2] / "shared/data"))


class Remedies(addon.Case):
    def setUp(self):
        super().setUp()
        self.hair, self.head, self.target = objects.wig_example(self.folder, every=12)
        self.picks = bpy.context.scene.sinew_wig
        self.picks.hair, self.picks.source, self.picks.target = self.hair, self.head, self.target

    def transform(self, obj, matrix):
        obj.matrix_world = matrix @ obj.matrix_world
        bpy.context.view_layer.update()

    def character(self, name):
        """All its parts, as one mesh."""
        if not DATA.is_dir():
            (self.fail if os.environ.get("CI") == "true" else self.skipTest)(f"No data at {DATA}")
        addon.sinew_command("convert", DATA / "characters" / name, self.folder / "character.obj")
        bpy.ops.wm.obj_import(filepath=str(self.folder / "character.obj"))
        bpy.context.view_layer.objects.active = bpy.context.selected_objects[0]
        if len(bpy.context.selected_objects) > 1:
            bpy.ops.object.join()
        bpy.ops.object.transform_apply()
        return bpy.context.object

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

    def test_hair_is_tucked_under_a_hat_as_its_warning_says(self):
        target = self.picks.target = self.character("mage.glb")
        self.assertIn("turn on Tuck Under Hat", " ".join(self.warnings_of_refit()))
        wig = bpy.context.view_layer.objects.active
        before, wig.sinew_wig.use_tuck = objects.world_points(wig), True
        bpy.ops.sinew.update()
        self.assertNotIn("headwear", " ".join(live.status(SYSTEM, wig).warnings))
        self.assertGreater(
            abs(objects.world_points(wig) - before).max(), 0.005 * target.dimensions.z
        )

    def test_one_of_two_heads_is_chosen_by_its_scalp(self):
        target = self.picks.target = self.character("mannequiny.glb")
        # Blender takes a minute to attach hair by this model's overlapping UVs.
        while target.data.uv_layers:
            target.data.uv_layers.remove(target.data.uv_layers[0])
        mesh = bmesh.new()
        mesh.from_mesh(target.data)
        bmesh.ops.translate(mesh, verts=mesh.verts, vec=(2, 0, 0))
        mesh.from_mesh(target.data)
        mesh.to_mesh(target.data)
        self.warnings_of_refit()
        wig = bpy.context.view_layer.objects.active
        self.assertIn("pick that as Scalp", wig.sinew_wig.poor_result)
        x, _, z = objects.world_points(target).T
        is_other = (x > 1) != (objects.world_points(wig)[0, 0] > 1)
        scalp = np.flatnonzero(is_other & (z > z.max() - 0.1))
        target.vertex_groups.new(name="Scalp").add(scalp.tolist(), 1, "ADD")
        wig.sinew_wig.target_scalp = "Scalp"
        bpy.ops.sinew.update()
        self.assertNotIn("head_doubt", wig.sinew_wig.poor_result)
        assert_allclose(objects.world_points(wig)[:, 0].mean(), x[scalp].mean(), atol=0.1)
