"""Muscle and skin, against Blender's own armature deformation."""

from unittest import mock

import addon
import bpy
import numpy as np
from objects import reopen
from scenes import exported, go_to, key_linearly, names, points, undo

from sinew_blender import live
from sinew_blender.problems import Problem
from sinew_blender.skin import SYSTEM

BONES = {"chest": (-0.2, 0), "upper": (0, 0.3), "fore": (0.3, 0.56), "hand": (0.56, 0.68)}


def skinned_arm(rings=45, sides=12):
    """A closed tube along X, whose elbow bends upwards from frame 3 to frame 8."""
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end, scene.frame_current, scene.render.fps = 3, 8, 3, 30
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for name, (head, tail) in BONES.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = (head, 0, 0), (tail, 0, 0), parent
        parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    along, turns = np.linspace(-0.2, 0.68, rings), np.arange(sides) * 2 * np.pi / sides
    radii = np.interp(along, (-0.2, -0.06, 0.03, 0.3, 0.68), (0.13, 0.13, 0.055, 0.045, 0.03))
    places = [(x, r * np.cos(t), r * np.sin(t)) for x, r in zip(along, radii) for t in turns]
    grid = np.arange(rings * sides).reshape(rings, sides)
    rolled = np.roll(grid, -1, 1)
    faces = np.stack([grid[:-1], rolled[:-1], rolled[1:], grid[1:]], -1).reshape(-1, 4).tolist()
    arm = bpy.data.objects.new("Arm", bpy.data.meshes.new("Arm"))
    arm.data.from_pydata(places, [], [*faces, grid[0, ::-1].tolist(), grid[-1].tolist()])
    scene.collection.objects.link(arm)
    for name, (head, tail) in BONES.items():
        group = arm.vertex_groups.new(name=name)
        for ring, x in zip(grid.tolist(), along):
            if (weight := min(1, 0.5 + min(x - head, tail - x) / 0.08)) > 0:
                group.add(ring, weight, "REPLACE")
    arm.parent = arm.modifiers.new("Armature", "ARMATURE").object = rig
    fore = rig.pose.bones["fore"]
    fore.rotation_mode = "XYZ"
    key_linearly(fore, "rotation_euler", {3: (0, 0, 0), 8: (1.4, 0, 0)})
    return arm


def set_up():
    bpy.ops.sinew.skin_set_up()
    return bpy.data.objects["Arm Skin"]


def biceps_height(obj):
    rest = np.array([v.co for v in bpy.data.objects["Arm"].data.vertices])
    return points(obj)[abs(rest[:, 0] - 0.14) < 0.03, 2].max()


class Skin(addon.Case):
    def test_the_character_is_deformed_as_blender_does_it(self):
        arm = skinned_arm()
        rig, scene = arm.parent, bpy.context.scene
        rig.rotation_euler, rig.scale = (0.4, 0, 1), (2, 2, 2)
        key_linearly(rig, "location", {3: (1, 2, 3), 8: (2, 2, 3)})
        key_linearly(arm, "location", {3: (0, 0.01, 0), 8: (0, 0, 0.02)})
        target = bpy.data.objects.new("Target", None)
        scene.collection.objects.link(target)
        key_linearly(target, "location", {3: (2, 4, 3), 8: (2, 3, 5)})
        rig.pose.bones["hand"].constraints.new("DAMPED_TRACK").target = target
        key_linearly(rig.pose.bones["upper"], "scale", {3: (1, 1, 1), 8: (1, 1.2, 1)})
        rig.data.bones["fore"].inherit_scale = "NONE"
        arm.vertex_groups["chest"].remove(range(12))
        arm.shape_key_add()
        swell = arm.shape_key_add()
        swell.vertex_group = "fore"
        for own in swell.data:
            own.co.y *= 1.3
        swell.driver_add("value").driver.expression = "(frame - 3) / 5"
        skin = set_up()
        job = exported(self.folder, "skin", "skinned")
        # Bound everywhere, the skin too is plain skinning.
        skin.sinew_skin.groups.bound, skin.sinew_skin.bound = "", 1
        for frame in (3, 6, 8):
            go_to(frame)
            np.testing.assert_allclose(job["skinned", frame].points, points(arm), atol=1e-5)
            np.testing.assert_allclose(points(skin), points(arm), atol=1e-5)
        rig.pose.bones["fore"].rotation_euler.x = 0.2  # With no key.
        live.wait()
        self.assertAlmostEqual(rig.pose.bones["fore"].rotation_euler.x, 0.2)
        np.testing.assert_allclose(points(skin), points(arm), atol=1e-5)

    def test_the_skin_is_the_same_wherever_its_rig_is_put(self):
        arm, skin = skinned_arm(), set_up()
        go_to(8)
        usual, rig = points(skin), arm.parent
        rig.location, rig.rotation_euler, rig.scale = (2, 1, 0), (0.5, 0.7, 1), (3, 3, 3)
        go_to(7)
        go_to(8)
        back = np.array(rig.matrix_world.inverted())
        np.testing.assert_allclose(points(skin) @ back[:3, :3].T + back[:3, 3], usual, atol=1e-4)

    def test_scrubbing_bulges_and_painting_binds(self):
        arm, skin = skinned_arm(), set_up()
        carriers = {own.bone for muscle in skin.sinew_skin.muscles for own in muscle.path}
        self.assertIn("fore", carriers)
        self.assertLessEqual(carriers, set(BONES))
        key_linearly(skin.sinew_skin.muscles[0], "activation", {3: 0, 8: 1})
        job = exported(self.folder, "skin", "skin")
        for frame in (5, 8):
            go_to(frame)
            np.testing.assert_allclose(job["skin", frame].points, points(skin), atol=1e-5)
        self.assertGreater(biceps_height(skin), 1.05 * biceps_height(arm))

        bpy.ops.sinew.skin_paint(force="bound")
        self.assertEqual((bpy.context.object, bpy.context.mode), (arm, "PAINT_WEIGHT"))
        top = [v.index for v in arm.data.vertices if v.co.z > 0]
        arm.vertex_groups.active.add(top, 1, "REPLACE")
        bpy.ops.sinew.skin_finish_painting()
        live.wait()
        np.testing.assert_allclose(points(skin)[top], points(arm)[top], atol=1e-5)
        self.assertGreater(np.abs(points(skin) - points(arm)).max(), 1e-3)

    def test_a_muscle_between_two_bones_rides_on_them(self):
        arm, skin = skinned_arm(), set_up()
        settings = skin.sinew_skin
        while settings.muscles:
            bpy.ops.sinew.skin_remove_muscle()
        go_to(8)
        without = biceps_height(skin)
        with self.assertRaisesRegex(RuntimeError, "two deforming bones of Rig"):
            bpy.ops.sinew.skin_add_muscle(origin="upper", insertion="tail")
        bpy.ops.sinew.skin_add_muscle(origin="upper", insertion="fore")
        live.wait()
        self.assertGreater(biceps_height(skin), 1.03 * without)
        place = arm.parent.pose.bones["fore"].center
        bpy.context.scene.cursor.location = place
        bpy.ops.sinew.skin_attach_at_cursor(index=1)
        live.wait()
        np.testing.assert_allclose(settings.muscles[0].path[1].position, (0.43, 0, 0), atol=1e-5)
        self.assertLess(np.linalg.norm(points(settings.muscle_mesh) - place, axis=1).min(), 0.005)

    def test_a_bake_plays_from_the_saved_file_as_the_job_runs(self):
        arm = skinned_arm()
        key_linearly(arm.parent, "location", {3: (0, 0, 1), 8: (0.2, 0, 1)})
        skin = set_up()
        go_to(6)
        static = points(skin)
        bpy.ops.sinew.skin_bake()
        job = exported(self.folder, "skin", "skin")
        skin.sinew_skin.is_live = False
        reopen(self.folder)
        skin = bpy.data.objects["Arm Skin"]
        for frame in (8, 3, 6):
            bpy.context.scene.frame_set(frame)
            np.testing.assert_allclose(job["skin", frame].points, points(skin), atol=1e-5)
        self.assertGreater(np.abs(points(skin) - static).max(), 1e-4)
        bpy.ops.sinew.skin_free_bake()
        bpy.ops.sinew.update()
        np.testing.assert_allclose(points(skin), static, atol=1e-5)

    def test_failure_and_undo_leave_the_scene_as_it_was(self):
        def state():
            arm = bpy.data.objects["Arm"]
            return names(), arm.vertex_groups.keys(), arm.hide_get(), arm.hide_render

        arm, before = skinned_arm(), state()
        with mock.patch.object(SYSTEM, "apply", side_effect=Problem("At the last step.")):
            self.assertRaisesRegex(RuntimeError, "last step", set_up)
        self.assertEqual(state(), before)
        arm.modifiers.clear()
        bpy.context.view_layer.objects.active = arm
        self.assertRaisesRegex(RuntimeError, "Arm has no Armature modifier", set_up)
        arm.modifiers.new("Armature", "ARMATURE").object = arm.parent
        arm.modifiers[0].use_bone_envelopes = True
        self.assertRaisesRegex(RuntimeError, "Bone Envelopes", set_up)
        arm.modifiers[0].use_bone_envelopes = False
        undo(set_up)
        self.assertEqual(state(), before)
