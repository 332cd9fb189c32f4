"""Tails, against where their sliders, curves and bones point."""

from math import radians

import addon
import bpy
import numpy as np
from mathutils import Vector
from objects import reopen
from scenes import attribute, exported, go_to, key_linearly, names, points, undo

from sinew_blender import live
from sinew_blender.tail import SYSTEM


def tail(**sliders):
    bpy.ops.sinew.tail_add()
    obj = bpy.context.object
    for name, value in {"count": 12, "layer_count": 1, "variation": 0, "bow": 0, **sliders}.items():
        setattr(obj.sinew_tail, name, value)
    live.wait()
    return obj


def tips(obj):
    """The far end of each feather, from the hub."""
    feathers = (points(obj) - obj.matrix_world.translation).reshape(obj.sinew_tail.count, -1, 3)
    return np.array([own[np.linalg.norm(own, axis=1).argmax()] for own in feathers])


def degrees_between(first, second):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(first, second)), np.dot(first, second)))


class Tail(addon.Case):
    def test_it_follows_its_sliders_and_its_object_with_z_up(self):
        obj = tail(lift=radians(30), fan=radians(40), length=2)
        self.assertLess(degrees_between(tips(obj).mean(0), (0, 3**0.5, 1)), 2)
        before = points(obj)
        obj.location, obj.rotation_euler, obj.scale = (4, 5, 6), (0.2, 0.4, 2), (3, 3, 3)
        live.wait()
        truth = [obj.matrix_world @ Vector(own) for own in before[::50]]
        np.testing.assert_allclose(points(obj)[::50], truth, atol=1e-3)
        # The quills start a tenth of their length out from the hub.
        np.testing.assert_allclose(np.linalg.norm(tips(obj), axis=1).max(), 6.6, rtol=0.01)

    def test_it_stays_above_the_ground(self):
        ground = bpy.data.objects.new("Ground", None)
        ground.location.z = -0.6
        bpy.context.collection.objects.link(ground)
        obj = tail(lift=radians(-50), fan=radians(40))
        self.assertLess(points(obj)[:, 2].min(), -1)
        obj.sinew_tail.ground = ground
        live.wait()
        self.assertAlmostEqual(points(obj)[:, 2].min(), -0.58, delta=0.02)

    def test_new_spokes_keep_the_pose_and_then_lead_it(self):
        for kind in ("CURVES", "BONES"):
            with self.subTest(kind):
                obj = tail(lift=radians(50), swing=0.4, roll=0.2, cup=0.1, fan=radians(90))
                obj.rotation_euler.z = 1
                live.wait()
                before = tips(obj)
                bpy.ops.sinew.tail_add_spokes(kind=kind)
                live.wait()
                np.testing.assert_allclose(tips(obj), before, atol=0.1)
                spokes = obj.sinew_tail.spokes
                if kind == "BONES":
                    for bone in spokes.pose.bones:
                        if bone.parent is None:
                            bone.rotation_quaternion = (np.cos(0.2), np.sin(0.2), 0, 0)
                    live.wait()
                    goal = spokes.pose.bones["spoke_3_3"].tail
                else:
                    for knot in (k for own in spokes.data.splines for k in own.bezier_points):
                        knot.co.z *= 0.3
                    live.wait()
                    goal = spokes.data.splines[2].bezier_points[-1].co
                middle = min(degrees_between(t, spokes.matrix_world @ goal) for t in tips(obj))
                self.assertLess(middle, 6)  # Half the angle between two feathers, and a little.
                self.assertGreater(np.abs(tips(obj) - before).max(), 0.4)

    def test_spokes_are_sent_where_blender_has_them(self):
        obj = tail(is_live=False)
        obj.location, obj.rotation_euler = (1, 2, 3), (0.3, 0, 1)
        bpy.ops.sinew.tail_add_spokes(kind="BONES", count=11)
        rig = obj.sinew_tail.spokes
        rig.pose.bones["spoke_10_2"].rotation_quaternion = (1, 0.3, 0, 0)
        bpy.context.scene.frame_set(1)
        ends = [rig.matrix_world @ rig.pose.bones[f"spoke_{k}_3"].tail for k in range(1, 12)]
        np.testing.assert_allclose(SYSTEM.rig(obj).value("spokes").points[3::4], ends, atol=1e-5)
        bpy.ops.sinew.tail_add_spokes(kind="CURVES", count=3)
        curve = obj.sinew_tail.spokes
        sent = SYSTEM.rig(obj).value("spokes")
        ends = [curve.matrix_world @ own.bezier_points[-1].co for own in curve.data.splines]
        np.testing.assert_allclose([sent.points[e[-1]] for e in sent.elements()], ends, atol=1e-5)

    def test_velocity_is_that_of_the_keys(self):
        obj = tail()
        key_linearly(obj.sinew_tail, "swing", {1: 0, 25: 2})
        go_to(7)
        truth = np.cross((0, 0, 2), points(obj))
        np.testing.assert_allclose(attribute(obj, "velocity"), truth, atol=0.05)

    def test_the_job_gives_what_the_saved_file_shows(self):
        for kind in ("SLIDERS", "BONES"):
            with self.subTest(kind):
                bpy.context.scene.frame_start, bpy.context.scene.frame_end = 4, 8
                obj = tail(dynamics=0.7, sway=0.01)
                name = obj.name
                key_linearly(obj, "location", {1: (0, 0, 0), 8: (1, 0, 0.5)})
                key_linearly(obj.sinew_tail, "fan", {1: 0.8, 6: 2})
                if kind == "BONES":
                    bpy.ops.sinew.tail_add_spokes(kind=kind)
                    bone = obj.sinew_tail.spokes.pose.bones["spoke_2_2"]
                    key_linearly(bone, "rotation_quaternion", {2: (1, 0, 0, 0), 7: (1, 0.1, 0, 0)})
                reopen(self.folder)
                job = exported(self.folder, "tail", "feathers")
                for frame in (8, 4):
                    go_to(frame)
                    shown = points(bpy.data.objects[name])
                    np.testing.assert_allclose(job["feathers", frame].points, shown, atol=1e-4)

    def test_crossing_feathers_are_shown_and_marked_as_poor_until_they_part(self):
        obj = tail(count=100, layer_count=4, fan=radians(35), bow=1)
        self.assertEqual(obj.sinew_tail.poor_result, "")
        sound = points(obj)
        obj.sinew_tail.fan, obj.sinew_tail.cup, obj.sinew_tail.curl = map(radians, (360, 60, 200))
        live.wait()
        self.assertGreater(np.abs(points(obj) - sound).max(), 0.1)
        self.assertRegex(obj.sinew_tail.poor_result, "^Poor result.*crossings is")
        name, obj.sinew_tail.is_live = obj.name, False
        reopen(self.folder)
        settings = bpy.data.objects[name].sinew_tail
        self.assertIn("crossings", settings.poor_result)
        settings.fan, settings.cup, settings.curl = radians(90), 0, 0
        bpy.ops.sinew.update()
        self.assertEqual(settings.poor_result, "")

    def test_spokes_hold_long_after_their_last_key(self):
        obj = tail()
        bpy.context.scene.frame_end = 60
        bpy.ops.sinew.tail_add_spokes(kind="BONES")
        bone = obj.sinew_tail.spokes.pose.bones["spoke_2_2"]
        key_linearly(bone, "rotation_quaternion", {2: (1, 0, 0, 0), 7: (1, 0.05, 0, 0)})
        go_to(60)
        last = exported(self.folder, "tail", "feathers")["feathers", 60]
        np.testing.assert_allclose(last.points, points(obj), atol=1e-4)

    def test_exporting_again_replaces_the_job_unless_it_was_edited(self):
        obj, job = tail(), self.folder / "job.json"
        for obj.sinew_tail.seed in (41, 42):
            bpy.ops.sinew.export_job(directory=str(self.folder))
        edited = job.read_text().replace('"seed": 42', '"seed": 43')
        self.assertIn('"seed": 43', edited)
        job.write_text(edited)
        with self.assertRaisesRegex(RuntimeError, "may hold edits"):
            bpy.ops.sinew.export_job(directory=str(self.folder))
        self.assertEqual(job.read_text(), edited)

    def test_removing_a_split_keeps_the_keys_of_the_others(self):
        settings = tail().sinew_tail
        for gap in (0.1, 0.3):
            bpy.ops.sinew.tail_add_split()
            key_linearly(settings.splits[-1], "gap", {1: 0, 5: gap})
        bpy.ops.sinew.tail_remove_split(index=0)
        go_to(5)
        self.assertAlmostEqual(settings.splits[0].gap, 0.3)

    def test_bad_spokes_leave_the_feathers_and_undo_removes_them(self):
        before = names()
        undo(tail)
        self.assertEqual(names(), before)
        obj = tail()
        feathers = points(obj)
        bpy.ops.sinew.tail_add_spokes(kind="BONES")
        obj.sinew_tail.bone_prefix = "quill"
        with self.assertRaisesRegex(Exception, "Tail Spokes has 0 chains.*Rename"):
            live.wait()
        np.testing.assert_array_equal(points(obj), feathers)
