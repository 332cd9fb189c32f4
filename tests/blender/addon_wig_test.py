"""A wig, from picking its objects to a job for the farm."""

import addon
import bpy
import numpy as np
import objects
from mathutils import Matrix, Vector
from mathutils.geometry import barycentric_transform, intersect_point_tri_2d
from numpy.testing import assert_allclose

from sinew_blender import live, writing
from sinew_blender.wig import SYSTEM

POINTS_PER_STRAND = 20
HEAD = 0.2  # About the width of the example's heads.


def refit(hair, source, target):
    picks = bpy.context.scene.sinew_wig
    picks.hair, picks.source, picks.target = hair, source, target
    assert bpy.ops.sinew.wig_refit() == {"FINISHED"}
    return bpy.context.view_layer.objects.active


def place_at_uv(head, uv):
    mesh = head.data
    mesh.calc_loop_triangles()
    uvs = objects.values(mesh.uv_layers.active.data, "uv", 2)
    corners = uvs[np.array([own.loops[:] for own in mesh.loop_triangles])]
    for index in np.flatnonzero(((corners.min(1) <= uv) & (uv <= corners.max(1))).all(1)):
        flat = [Vector((*own, 0)) for own in corners[index]]
        if intersect_point_tri_2d(uv, *flat):
            solid = [mesh.vertices[k].co for k in mesh.loop_triangles[index].vertices]
            return head.matrix_world @ barycentric_transform((*uv, 0), *flat, *solid)
    raise AssertionError(f"No face has the UV {uv}")


def drag(net, point, shift):
    point.co.xyz += net.matrix_world.inverted().to_3x3() @ Vector(shift)


class Wig(addon.Case):
    def setUp(self):
        super().setUp()
        self.hair, self.source, self.target = objects.wig_example(self.folder, every=8)
        self.target.location = (1, 0.5, 0.25)

    def test_a_live_edit_that_spoils_the_fit_is_marked_as_poor(self):
        setup = refit(self.hair, self.source, self.target).sinew_wig
        self.assertEqual(setup.poor_result, "")
        for spline in setup.curvenet.data.splines:
            for point in spline.points:
                point.co.xyz = Matrix.Rotation(0.8, 3, "Z") @ point.co.xyz
        live.wait()
        self.assertIn("over its limit", setup.poor_result)

    def test_hair_curves_are_attached_and_follow_their_curvenets(self):
        groom = objects.link("groom", writing.new_hair_data("groom", np.full(150, 20)))
        points = objects.world_points(self.hair)
        groom.scale = (0.5, 0.5, 0.5)
        writing.set_attribute(groom.data, "position", 2 * points)
        radii = np.tile(np.linspace(0.002, 0.0005, POINTS_PER_STRAND), 150)
        writing.set_attribute(groom.data, "radius", radii)
        writing.set_attribute(groom.data, "clump", np.arange(150), "CURVE")
        self.target.scale = (2, 2, 2)
        wig = refit(groom, self.source, self.target)

        bpy.context.view_layer.update()
        self.assertFalse(live.is_stale(SYSTEM, wig))
        assert_allclose(objects.world_points(groom), points, atol=1e-6)
        self.assertEqual((wig.type, wig.data.surface), ("CURVES", self.target))
        self.assertEqual(wig.data.surface_uv_map, self.target.data.uv_layers.active.name)
        attributes = wig.data.attributes
        self.assertEqual([own.value for own in attributes["clump"].data], list(range(150)))
        assert_allclose(
            2 * objects.values(attributes["radius"].data, "value", 1)[:, 0], radii / 2, 1e-5
        )
        assert_allclose(
            objects.values(attributes["rest_position"].data, "vector", 3),
            objects.values(attributes["position"].data, "vector", 3),
        )
        fitted = objects.world_points(wig)
        roots = fitted[::POINTS_PER_STRAND]
        self.assertLess(objects.distances(roots, self.target).max(), 0.01 * HEAD)
        uvs = objects.values(attributes["surface_uv_coordinate"].data, "vector", 2)
        for strand in range(5, 150, 29):
            assert_allclose(place_at_uv(self.target, uvs[strand]), roots[strand], atol=0.01 * HEAD)

        with self.subTest("Blender's own node carries the hair with the skin"):
            lift = self.target.modifiers.new("lift", "DISPLACE")
            lift.direction, lift.space, lift.strength, lift.mid_level = "Z", "GLOBAL", 0.1, 0
            rise = objects.world_points(self.target, True)[0] - objects.world_points(self.target)[0]
            self.assertGreater(rise[2], 0.05)
            assert_allclose(objects.world_points(wig, True), fitted + rise, atol=1e-3)
            self.target.modifiers.remove(lift)

        with self.subTest("the hairline follows a knot, of which one copy is dragged"):
            net = wig.sinew_wig.curvenet
            before = objects.world_points(net)
            copies = np.flatnonzero((before == before[0]).all(axis=1))
            self.assertGreater(len(copies), 1)
            bpy.ops.sinew.edit_curvenet(name=net.name)
            drag(net, net.data.splines[0].points[0], (0, 0.02, 0.03))
            live.wait()
            bpy.ops.object.mode_set(mode="OBJECT")
            assert_allclose(
                objects.world_points(net)[copies] - before[0] - (0, 0.02, 0.03), 0, atol=1e-5
            )
            moves = objects.world_points(wig)[::POINTS_PER_STRAND] - roots
            order = np.argsort(np.linalg.norm(roots - before[0], axis=1))
            self.assertGreater(moves[order[0], 2], 0.01)
            self.assertLess(np.linalg.norm(moves[order[-1]]), 0.005)

        with self.subTest("a shaping knot goes where it is put, in a reopened file"):
            name = wig.name
            objects.reopen(self.folder)
            wig = bpy.data.objects[name]
            net = wig.sinew_wig.layers[0].shaping_curvenet
            before, place = objects.world_points(wig), objects.world_points(net)[9]
            drag(net, net.data.splines[2].points[1], (0.06, 0.03, 0))
            live.wait()
            nearest = np.argmin(np.linalg.norm(before - place, axis=1))
            self.assertGreater((objects.world_points(wig) - before)[nearest, 0], 0.03)
            objects.select(wig)
            knots = objects.run_job(self.folder, "--output", "hair_shaping")
            assert_allclose(knots[9], place + (0.06, 0.03, 0), atol=1e-4)

        with self.subTest("the job gives the same hair"):
            assert_allclose(objects.run_job(self.folder), objects.world_points(wig), atol=1e-5)

        with self.subTest("a net with a point too many is refused, and reset mends it"):
            net.data.splines[0].points.add(1)
            net.data.update_tag()
            with self.assertRaisesRegex(Exception, "shaping had 24 points.*reset"):
                live.wait()
            bpy.ops.sinew.wig_reset()
            assert_allclose(objects.world_points(wig), fitted, atol=1e-4)

    def test_layers_fit_a_turned_head_and_stay_on_it(self):
        self.hair.data.bevel_depth = 0.001
        strands = objects.world_points(self.hair).reshape(-1, POINTS_PER_STRAND, 3)[::5]
        cards = objects.link("cards", bpy.data.meshes.new("cards"))
        edges = np.stack([strands, strands + (0.002, 0, 0.002)], axis=2).reshape(-1, 3)
        starts = [k for k in range(0, len(edges), 2) if (k + 2) % (2 * POINTS_PER_STRAND)]
        cards.data.from_pydata(edges.tolist(), [], [(k, k + 1, k + 3, k + 2) for k in starts])
        picks = bpy.context.scene.sinew_wig
        picks.more_layers = bpy.data.collections.new("layers")
        picks.more_layers.objects.link(cards)
        self.target.rotation_euler.z = np.pi / 2
        picks.target_facing = "+X"
        wig = refit(self.hair, self.source, self.target)

        self.assertEqual(wig.type, "CURVES")
        assert_allclose(objects.values(wig.data.attributes["radius"].data, "value", 1), 0.001, 1e-5)
        fitted = objects.world_points(wig)
        middle = objects.world_points(self.target).mean(axis=0)
        self.assertLess(fitted[:, 0].mean(), middle[0])  # The hair hangs behind the head.
        fitted_cards = objects.world_points(wig.sinew_wig.layers[1].result)
        beside = fitted.reshape(-1, POINTS_PER_STRAND, 3)[::5].reshape(-1, 3)
        self.assertLess(np.median(np.linalg.norm(fitted_cards[::2] - beside, axis=1)), 0.02 * HEAD)

        local = objects.values(wig.data.attributes["position"].data, "vector", 3)
        self.target.rotation_euler.y, self.target.rotation_euler.z = 1, 3
        bpy.ops.sinew.update()
        moves = objects.values(wig.data.attributes["position"].data, "vector", 3) - local
        self.assertLess(np.median(np.linalg.norm(moves, axis=1)), 0.02 * HEAD)

    def test_a_refusal_leaves_the_scene_as_it_was(self):
        with self.assertRaisesRegex(RuntimeError, "hair is not set. Pick"):
            bpy.ops.sinew.wig_refit()
        self.hair.location.x = 5
        before = objects.contents()
        with self.assertRaisesRegex(RuntimeError, "hair.*source"):
            refit(self.hair, self.source, self.target)
        self.assertEqual(objects.contents(), before)
        self.assertFalse(self.target.add_rest_position_attribute)
