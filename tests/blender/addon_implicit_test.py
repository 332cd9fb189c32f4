"""Implicit bodies, against Blender's own metaballs and against motion that is known."""

import math

import addon
import bpy
import numpy as np
from mathutils import Euler
from mathutils.bvhtree import BVHTree
from objects import reopen
from scenes import attribute, exported, go_to, key_linearly, names, points, undo

from sinew_blender import live


def metaball(kind="BALL", name="Mball", **fields):
    obj = bpy.data.objects.new(name, bpy.data.metaballs.new(name))
    obj.data.resolution = 0.08
    bpy.context.collection.objects.link(obj)
    bpy.context.view_layer.objects.active = obj
    add_element(obj, kind, **fields)
    return obj


def add_element(obj, kind="BALL", **fields):
    element = obj.data.elements.new(type=kind)
    for name, value in fields.items():
        setattr(element, name, value)
    return element


def body_of(obj):
    bpy.context.view_layer.objects.active = obj
    bpy.ops.sinew.implicit_from_metaballs()
    return bpy.data.objects[f"{obj.name} Body"]


def surface(obj):
    own = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = own.to_mesh()
    places = [own.matrix_world @ v.co for v in mesh.vertices]
    return places, BVHTree.FromPolygons(places, [tuple(p.vertices) for p in mesh.polygons])


def gaps(first, second):
    """From each surface to the other."""
    (a, a_tree), (b, b_tree) = surface(first), surface(second)
    pairs = ((a[::5], b_tree), (b[::5], a_tree))
    return np.array([tree.find_nearest(p)[3] for places, tree in pairs for p in places])


class Metaballs(addon.Case):
    def test_each_element_alone_has_blenders_surface(self):
        turn = Euler((0.3, 0.5, 0.9)).to_quaternion()
        sizes = {"size_x": 1.1, "size_y": 0.7, "size_z": 0.5}
        for kind in ("BALL", "CAPSULE", "PLANE", "ELLIPSOID", "CUBE"):
            with self.subTest(kind):
                obj = metaball(kind, kind, co=(1, 0, 0.5), rotation=turn, stiffness=3, **sizes)
                obj.data.threshold = 0.9
                obj.location, obj.rotation_euler, obj.scale = (3, 2, 1), (1, 0, 2), (0.8, 1, 1.3)
                # A quarter of a cell of Blender's own lattice.
                self.assertLess(gaps(obj, body_of(obj)).max(), 0.02)

    def test_blends_and_cuts_are_near_blenders(self):
        for name, fields, mean, most in (
            ("Blend", {"co": (2.2, 0, 0)}, 0.005, 0.02),
            ("Uneven", {"co": (1.6, 0, 0), "radius": 1.2}, 0.005, 0.04),
            ("Cut", {"co": (1.2, 0, 0), "radius": 1.2, "use_negative": True}, 0.005, 0.07),
        ):
            with self.subTest(name):
                obj = metaball(name=name)
                add_element(obj, **fields)
                add_element(obj, co=(0, 0, 2), hide=True)
                shares = gaps(obj, body_of(obj)) / 2  # Of the radius.
                print(f"{name}: mean {shares.mean():.4f}, most {shares.max():.4f}")
                self.assertLess(shares.mean(), mean)
                self.assertLess(shares.max(), most)

    def test_velocity_is_that_of_the_keys_even_through_the_vertical(self):
        bpy.context.scene.render.fps = 30
        obj = metaball("CAPSULE", radius=1)
        obj.rotation_mode = "ZYX"
        key_linearly(obj, "location", {1: (0, 0, 0), 31: (3, 0, 0)})
        key_linearly(obj, "rotation_euler", {1: (-1, math.pi / 2, 0), 31: (1, math.pi / 2, 0)})
        body = body_of(obj)
        go_to(16)
        truth = (3, 0, 0) + np.cross((2, 0, 0), points(body) - (1.5, 0, 0))
        # The turn within the instant between two keys is 0.002 radians.
        np.testing.assert_allclose(attribute(body, "velocity"), truth, atol=0.02)

    def test_a_family_gives_parts_and_follows_edits_without_keys(self):
        first, second = metaball(), metaball()
        second.data.name = "head"
        key_linearly(second, "location", {1: (0, 0, 2), 9: (0, 0, 3)})
        body = body_of(first)
        heights, head = points(body)[:, 2], attribute(body, "head")
        self.assertGreater(head[heights > 2.8].min(), 0.99)
        self.assertLess(head[heights < 0].max(), 0.01)
        second.location.z = 5
        live.wait()
        self.assertEqual(second.location.z, 5)
        self.assertLess(gaps(first, body).max(), 0.02)

    def test_the_job_gives_what_the_saved_file_shows(self):
        scene, obj = bpy.context.scene, metaball()
        scene.frame_start, scene.frame_end = 3, 6
        element = add_element(obj, "ELLIPSOID", size_z=0.6)
        key_linearly(element, "co", {3: (0.5, 0, 0), 6: (1.5, 0, 0.5)})
        key_linearly(element, "radius", {3: 2, 6: 1.5})
        go_to(3)
        body_of(obj).sinew_implicit.voxel_size = 0.12
        bpy.ops.sinew.implicit_add_circuits()
        reopen(self.folder)
        obj, body = bpy.data.objects["Mball"], bpy.data.objects["Mball Body"]
        job = exported(self.folder, "implicit", "body", "circuits")
        for frame in (6, 4):
            go_to(frame)
            self.assertLess(gaps(obj, body).mean(), 0.05)
            np.testing.assert_allclose(job["body", frame].points, points(body), atol=1e-4)
            speeds = job["body", frame].attributes["velocity"].values
            np.testing.assert_allclose(speeds, attribute(body, "velocity"), atol=1e-3)
            splines = body.sinew_implicit.circuits.data.splines
            knots = [knot.co.xyz for spline in splines for knot in spline.points]
            np.testing.assert_allclose(job["circuits", frame].points, knots, atol=1e-4)
            tree = surface(body)[1]
            nearest = [(knot, *tree.find_nearest(knot)[:2]) for knot in knots[::7]]
            self.assertGreater(len(nearest), 20)
            self.assertTrue(all((knot - at).dot(normal) < 0 for knot, at, normal in nearest))

    def test_undo_removes_the_body(self):
        obj = metaball()
        undo(lambda: body_of(obj))
        self.assertEqual([own.display_type for own in bpy.data.objects], ["TEXTURED"])


class Glsl(addon.Case):
    def test_uniforms_follow_keys_objects_and_the_text(self):
        bpy.context.scene.frame_end = 3
        text = bpy.data.texts.new("ball")
        text.write(
            "uniform float radius = 0.5; uniform vec3 centre; // uniform float gone;\n"
            "float sdf_ball(vec3 p) { return distance(p, centre) - radius; }\n"
            "float sdf(vec3 p) { return sdf_ball(p); }\n"
        )
        bpy.ops.sinew.implicit_from_glsl(text="ball")
        body, carrier = bpy.context.object, bpy.data.objects.new("Carrier", None)
        bpy.context.collection.objects.link(carrier)
        radius, centre = body.sinew_implicit.uniforms
        centre.object = carrier
        key_linearly(carrier, "location", {1: (0, 0, 0), 25: (0, 0, 6)})
        key_linearly(radius, "number", {1: 0.5, 25: 2.9})
        go_to(3)
        outwards = points(body) - (0, 0, 0.5)
        np.testing.assert_allclose(np.linalg.norm(outwards, axis=1), 0.7, atol=1e-3)
        truth = (0, 0, 6) + 2.4 * outwards / 0.7
        np.testing.assert_allclose(attribute(body, "velocity"), truth, atol=0.02)
        self.assertEqual(attribute(body, "ball").min(), 1)
        job = exported(self.folder, "implicit", "body")
        np.testing.assert_allclose(job["body", 3].points, points(body), atol=1e-4)

        text.from_string("float sdf(vec3 p) { return length(p) - 1.0; }")
        live.wait()
        np.testing.assert_allclose(np.linalg.norm(points(body), axis=1), 1, atol=1e-3)

    def test_a_fault_names_its_line_and_leaves_nothing(self):
        bpy.data.texts.new("bad").write("\nfloat sdf(vec3 p) { return q; }")
        before = names()
        with self.assertRaisesRegex(RuntimeError, "bad:2"):
            bpy.ops.sinew.implicit_from_glsl(text="bad")
        with self.assertRaisesRegex(RuntimeError, "not a metaball"):
            bpy.ops.sinew.implicit_from_metaballs()
        self.assertEqual(names(), before)

    def test_the_example_stands_along_z(self):
        bpy.ops.sinew.implicit_from_glsl()
        body = bpy.context.object
        self.assertGreater(points(body)[attribute(body, "head") > 0.9, 2].min(), 0.7)
