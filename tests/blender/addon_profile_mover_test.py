"""The Profile Mover, which must reproduce any rigid motion of its net exactly."""

import addon
import bpy
import numpy as np
import objects
from numpy.testing import assert_allclose

from sinew_blender import live


class ProfileMover(addon.Case):
    def test_the_mesh_follows_a_knot_and_comes_back_on_undo(self):
        sheet, net = objects.sheet_and_net()
        rest = objects.world_points(sheet)
        bpy.ops.sinew.profile_mover_bind()
        assert_allclose(objects.world_points(bpy.data.objects["sheet posed"]), rest, atol=1e-5)
        bpy.ops.ed.undo_push()

        posed = bpy.data.objects["net posed"]
        posed.data.splines[1].points[1].co.z += 0.5  # Where two splines cross.
        bpy.ops.ed.undo_push()
        live.wait()
        self.assertEqual(posed.data.splines[4].points[1].co.z, 0.5)
        middle = np.argmin(np.linalg.norm(rest - sheet.location, axis=1))
        lifted = objects.world_points(bpy.data.objects["sheet posed"])
        assert_allclose(lifted[middle] - rest[middle], (0, 0, 0.5), atol=0.02)
        assert_allclose(objects.world_points(sheet), rest)

        for step, expected in ((bpy.ops.ed.undo, rest), (bpy.ops.ed.redo, lifted)):
            step()
            live.wait()
            now = objects.world_points(bpy.data.objects["sheet posed"])
            assert_allclose(now, expected, atol=1e-5)

    def test_an_animated_bezier_net_is_followed_baked_and_exported(self):
        sheet, net = objects.sheet_and_net()
        bpy.context.view_layer.objects.active = net
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.curve.select_all(action="SELECT")
        bpy.ops.curve.spline_type_set(type="BEZIER")
        bpy.ops.curve.handle_type_set(type="AUTOMATIC")
        bpy.ops.object.mode_set(mode="OBJECT")
        objects.select(sheet, net)
        bpy.ops.sinew.profile_mover_bind()
        result, scene = bpy.data.objects["sheet posed"], bpy.context.scene
        handle = objects.link("handle", None)
        hook = result.sinew_profile_mover.posed_curvenet.modifiers.new("hook", "HOOK")
        hook.object = handle
        hook.vertex_indices_set(range(54))
        scene.frame_end = 3
        for frame, angle in ((1, 0), (3, np.pi / 2)):
            handle.rotation_euler.z = angle
            handle.keyframe_insert("rotation_euler", frame=frame)
        rest = objects.world_points(sheet)
        turned = rest @ np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])

        for frame, expected in ((1, rest), (3, turned)):
            scene.frame_set(frame)
            live.wait()
            assert_allclose(objects.world_points(result), expected, atol=1e-4)
        assert_allclose(objects.run_job(self.folder, "--frames", 3), turned, atol=1e-4)
        bpy.ops.sinew.profile_mover_bake()
        for frame, expected in ((1, rest), (3, turned)):
            scene.frame_set(frame)
            assert_allclose(objects.world_points(result, evaluated=True), expected, atol=1e-4)
        result.sinew_profile_mover.is_live = True
        live.wait()
        self.assertIsNone(result.data.shape_keys)
