"""The wig's options: its method, render hair, an artist's own parts and an animated head."""

import json
import math
from unittest import mock

import addon
import bpy
import numpy as np
import objects
from addon_wig_test import HEAD, POINTS_PER_STRAND, drag, refit
from numpy.testing import assert_allclose

from sinew_blender import live
from sinew_blender.wig import SINEW_PT_wig_layers, SINEW_PT_wig_options, SINEW_PT_wig_quality


def lengths_from_roots(points):
    strands = points.reshape(-1, POINTS_PER_STRAND, 3)
    return np.linalg.norm(strands[:, 1:] - strands[:, :1], axis=2)


def roots_of(hair):
    return objects.world_points(hair)[[own.first_point_index for own in hair.data.curves]]


class WigOptions(addon.Case):
    def setUp(self):
        super().setUp()
        self.hair, self.source, self.target = objects.wig_example(self.folder, every=8)
        self.target.location = (1, 0.5, 0.25)

    def exported_nodes(self):
        bpy.ops.sinew.export_job(directory=str(self.folder / "job"))
        nodes = json.loads((self.folder / "job/job.json").read_text())["rig"]["nodes"]
        return {node["name"]: node for node in nodes}

    def test_the_panels_show_every_option(self):
        refit(self.hair, self.source, self.target)
        panel = mock.MagicMock()
        for own in (SINEW_PT_wig_options, SINEW_PT_wig_layers):
            own.draw(panel, bpy.context)
        shown = [arguments for name, arguments, _ in panel.mock_calls if name.endswith(".prop")]
        for data, name in shown:
            self.assertIn(name, data.bl_rna.properties)
        options = "method source_curvenet use_animation shell source_shaping_curvenet density"
        self.assertLessEqual({*options.split(), "render_count"}, {name for _, name in shown})

    def test_the_length_slider_cuts_the_strands(self):
        def length():
            strands = objects.world_points(wig).reshape(-1, POINTS_PER_STRAND, 3)
            return np.linalg.norm(np.diff(strands, axis=1), axis=2).sum()

        wig = refit(self.hair, self.source, self.target)
        before, wig.sinew_wig.length = length(), 0.5
        bpy.ops.sinew.update()
        assert_allclose(length() / before, 0.5, atol=0.1)

    def test_a_head_may_be_turned_by_any_angle_after_its_refit(self):
        wig = refit(self.hair, self.source, self.target)
        before = np.array([point.vector for point in wig.data.position_data])
        for degrees in ((0, 0, 28), (0, 0, -131), (11, -7, 63)):
            self.target.rotation_euler = [math.radians(own) for own in degrees]
            self.assertEqual(bpy.ops.sinew.update(), {"FINISHED"})
            after = np.array([point.vector for point in wig.data.position_data])
            self.assertLess(np.linalg.norm(after - before, axis=1).mean(), 0.03 * HEAD)

    def test_the_quality_panel_lists_the_figures(self):
        refit(self.hair, self.source, self.target)
        panel = mock.MagicMock()
        SINEW_PT_wig_quality.draw(panel, bpy.context)
        labels = [keywords.get("text") for _, _, keywords in panel.mock_calls]
        self.assertIn("Worst stretch", labels)

    def test_the_landmark_method_keeps_each_strands_shape(self):
        bpy.context.scene.sinew_wig.method = "LANDMARKS"
        wig = refit(self.hair, self.source, self.target)
        before = lengths_from_roots(objects.world_points(self.hair))
        ratios = lengths_from_roots(objects.world_points(wig)) / before
        self.assertLess(np.ptp(ratios, axis=1).max(), 1e-3)
        self.assertLess(objects.distances(roots_of(wig), self.target).max(), 0.02 * HEAD)
        self.assertIsNone(wig.sinew_wig.curvenet)
        with self.assertRaisesRegex(RuntimeError, "needs the curvenet method"):
            bpy.ops.sinew.wig_add_render_hair()

        wig.sinew_wig.method = "CURVENET"
        bpy.ops.sinew.update()
        self.assertEqual(wig.sinew_wig.curvenet.parent, self.target)

    def test_render_hair_grows_where_its_map_is_white(self):
        wig = refit(self.hair, self.source, self.target)
        layer = wig.sinew_wig.layers[0]
        layer.render_count = 500
        bpy.ops.sinew.wig_add_render_hair()
        even = roots_of(layer.render_hair)
        assert_allclose(len(even), 500, rtol=0.2)
        self.assertLess(objects.distances(even, self.target).max(), 0.01 * HEAD)

        layer.density = bpy.data.images.load(str(self.folder / "density.png"))
        live.wait()
        self.assertFalse(np.array_equal(roots_of(layer.render_hair), even))
        from_image = objects.world_points(layer.render_hair)
        nodes = self.exported_nodes()
        nodes["hair_density"] = {"name": "hair_density", "file": {"path": "../density.png"}}
        job = json.loads((self.folder / "job/job.json").read_text())
        job["rig"]["nodes"] = list(nodes.values())
        path, out = self.folder / "job/with_file.json", self.folder / "render.obj"
        path.write_text(json.dumps(job))
        addon.sinew_command("run", path, "--output", "hair_render", "-o", out)
        assert_allclose(objects.obj_points(out), from_image, atol=1e-5)

    def test_an_artists_shell_and_nets_take_the_place_of_the_automatic_ones(self):
        heads = ["--source", self.folder / "source.obj", "--target", self.folder / "target.obj"]
        setup = self.folder / "setup"
        addon.sinew_command("wig", "init", *heads, "--hair", self.folder / "hair.obj", "-o", setup)

        def net(name, rows):
            points = objects.obj_points(setup / f"{name}.obj")
            lines = objects.open_lines(setup / f"{name}.obj", "l ")[rows]
            own = objects.polylines(name, [points[np.array(r.split()[1:], int) - 1] for r in lines])
            own.rotation_euler = self.source.rotation_euler
            return own

        wig = refit(self.hair, self.source, self.target)
        automatic, own = objects.world_points(wig), wig.sinew_wig
        bpy.ops.wm.obj_import(filepath=str(setup / "hair_shell.obj"))
        own.layers[0].shell = bpy.context.selected_objects[0]
        own.layers[0].source_shaping_curvenet = net("hair_shaping", slice(1, None))
        own.source_curvenet = net("source_curvenet", slice(None))
        objects.select(wig)
        bpy.ops.sinew.update()

        nodes = self.exported_nodes()
        for name in ("hair_shell", "hair_shaping", "source_curvenet"):
            self.assertIn("upload", nodes[name])
        fitted = objects.world_points(wig)
        self.assertLess(np.median(np.linalg.norm(fitted - automatic, axis=1)), 0.02 * HEAD)
        shaping = own.layers[0].shaping_curvenet
        self.assertEqual(len(shaping.data.splines), 6)
        place = objects.world_points(shaping)[5]
        drag(shaping, shaping.data.splines[1].points[1], (0.06, 0.03, 0))
        live.wait()
        nearest = np.argmin(np.linalg.norm(fitted - place, axis=1))
        self.assertGreater((objects.world_points(wig) - fitted)[nearest, 0], 0.03)

    def test_an_exported_job_follows_an_animated_head(self):
        wig = refit(self.hair, self.source, self.target)
        fitted, scene = objects.world_points(wig), bpy.context.scene
        scene.frame_end = 3
        lift = self.target.modifiers.new("lift", "DISPLACE")
        lift.direction, lift.space, lift.mid_level = "Z", "GLOBAL", 0
        for frame, strength in ((1, 0), (3, 0.1)):
            lift.strength = strength
            lift.keyframe_insert("strength", frame=frame)
        scene.frame_set(1)
        wig.sinew_wig.use_animation = True
        lifted = objects.run_job(self.folder, "--frames", 3)
        assert_allclose(lifted, fitted + (0, 0, 0.1), atol=0.01 * HEAD)
        self.assertEqual(scene.frame_current, 1)

        self.target.modifiers.new("smooth", "SUBSURF")
        with self.assertRaisesRegex(RuntimeError, "change its number of vertices"):
            bpy.ops.sinew.export_job(directory=str(self.folder / "other"))
