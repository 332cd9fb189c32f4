"""Wraps of whole characters. Rigs and shared meshes give the truth, and the target hides it."""

import dataclasses
import os
import subprocess
import unittest
import warnings
from pathlib import Path

import numpy as np

import sinew
from support import PROGRAMS, ROOT, Case

DATA = Path(os.environ.get("SINEW_TEST_DATA", ROOT.parent / "shared/data"))
MOVES = DATA / "bodies/makehuman/moves.glb"


def share_of(character, name):
    """Of each point's weight, on that joint and those below it."""
    below = np.array([joint.name == name for joint in character.joints])
    for index, joint in enumerate(character.joints):
        below[index] |= joint.parent is not None and below[joint.parent]
    return (below[character.influences] * character.weights).sum(1)


def place_of(character, name):
    return next(joint for joint in character.joints if joint.name == name).bind[:3, 3]


def t_pose(body):
    """Straightens each elbow, and then lays the arm along X."""
    points = body.mesh.points.astype(float)
    for side, outwards in (("L", 1), ("R", -1)):
        shoulder, elbow, wrist = (
            place_of(body, f"{name}.{side}") for name in ("upperarm01", "lowerarm01", "wrist")
        )
        for name, pivot, before, after in (
            ("lowerarm01", elbow, wrist - elbow, elbow - shoulder),
            ("upperarm01", shoulder, elbow - shoulder, np.array([outwards, 0, 0])),
        ):
            axis = np.cross(before, after)
            angles = np.arctan2(np.linalg.norm(axis), before @ after)
            angles = angles * share_of(body, f"{name}.{side}")[:, None]
            axis /= np.linalg.norm(axis)
            across = np.cross(axis, points - pivot)
            points += np.sin(angles) * across + (1 - np.cos(angles)) * np.cross(axis, across)
    return points


def remeshed(points, triangles):
    """The same surface on the middles of its triangles too, with all in a new order."""
    random = np.random.default_rng(1)
    middles = len(points) + np.arange(len(triangles))
    points = np.r_[points, points[triangles].mean(1)]
    fans = np.concatenate([np.c_[triangles[:, k - 1], triangles[:, k], middles] for k in range(3)])
    order = random.permutation(len(points))
    return sinew.Geometry.mesh(points[order], random.permutation(np.argsort(order)[fans]))


def quad_normals(points, quads):
    corners = points[quads]
    return np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])


def figure(frame, name):
    return next(own for own in frame.figures if own.name == name)


@unittest.skipUnless(DATA.is_dir(), "needs the test data")
class Wraps(Case):
    def setUp(self):
        super().setUp()
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        self.client = self.enterContext(sinew.connect(self.serve()))
        self.body = sinew.read(MOVES, character=True)
        self.triangles = self.body.mesh.corners.reshape(-1, 3)
        self.hands = share_of(self.body, "wrist.L") + share_of(self.body, "wrist.R") > 0.5

    def assert_near(self, points, truth, of_body):
        """Fingers are 20 mm apart, so none can have taken another's place."""
        errors = np.linalg.norm(points - truth, axis=1)
        self.assertLess(errors[self.hands].max(), 0.012)
        self.assertLess(np.percentile(errors, 95), of_body)

    def test_an_a_pose_goes_onto_a_t_pose_in_other_units_that_faces_another_way(self):
        truth = t_pose(self.body)
        turn = np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]])
        frame = self.client.wrap(self.body.mesh, remeshed(100 * truth @ turn + 50, self.triangles))
        self.assert_near((frame["mesh"].points - 50) @ turn.T / 100, truth, 0.02)
        self.assertEqual(figure(frame, "flipped_faces").value, 0)
        self.assertEqual(figure(frame, "new_crossings").value, 0)

    def test_a_hand_that_rests_on_the_body_stays_a_hand(self):
        self.sinew(f"convert {MOVES} dance.obj --clip dance --frames 12")
        truth = sinew.read("dance.obj").points
        wrapped = self.client.wrap(self.body, remeshed(truth, self.triangles))["mesh"]
        self.assert_near(wrapped.points, truth, 0.03)

    def test_fingers_find_another_characters_and_its_hair_draws_nothing(self):
        sintel = sinew.read(DATA / "characters/sintel.glb", character=True)
        points = self.client.wrap(self.body, sintel)["mesh"].points
        for number, finger in enumerate(("thumb", "index", "middle", "ring", "pinky"), 1):
            for side in "LR":
                own = points[share_of(self.body, f"finger{number}-3.{side}") > 0.5]
                other = sintel.mesh.points[share_of(sintel, f"{finger}_03_{side.lower()}") > 0.5]
                self.assertLess(np.linalg.norm(own.mean(0) - other.mean(0)), 0.012, finger + side)
        bare = sinew.read(f"{DATA}/characters/sintel.glb:MainMesh").points
        self.assertGreater(sintel.mesh.points[:, 1].max(), bare[:, 1].max() + 0.005)
        self.assertAlmostEqual(points[:, 1].max(), bare[:, 1].max(), delta=0.002)

    def test_a_prop_goes_with_its_hand_and_keeps_its_shape(self):
        truth = t_pose(self.body)
        grip = self.body.mesh.points[share_of(self.body, "finger3-1.L") > 0.5].mean(0)
        staff = grip + np.array(
            [[0.03, -0.3, 0], [0.05, -0.3, 0], [0.04, -0.3, 0.02], [0.04, 0.3, 0]]
        )
        sides = len(truth) + np.array([[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])
        source = sinew.Geometry.mesh(
            np.r_[self.body.mesh.points, staff], np.r_[self.triangles, sides]
        )
        parts = np.repeat([0, 1], [len(self.triangles), len(sides)]).astype("i")
        source.attributes["object"] = sinew.Attribute(parts, "element", labels=["a", "b"])
        target = remeshed(truth, self.triangles)
        points = self.client.wrap(source, target, source_anatomy={"carried": "b"})["mesh"].points
        hand = np.flatnonzero(share_of(self.body, "wrist.L") > 0.99)[::50]
        before = np.linalg.norm(staff[:, None] - source.points[[*hand, -4, -1]], axis=2)
        after = np.linalg.norm(points[-4:, None] - np.r_[truth[hand], points[[-4, -1]]], axis=2)
        np.testing.assert_allclose(after, before, atol=0.02)

    def test_landmarks_are_obeyed_on_a_body(self):
        rest, truth = self.body.mesh.points, t_pose(self.body)
        marked = [rest[:, 0].argmax(), rest[:, 0].argmin(), rest[:, 1].argmax()]
        # The last goes 3 cm down the thigh from its true place.
        thigh = np.linalg.norm(rest - [0.12, -0.15, 0.12], axis=1).argmin()
        lower = np.linalg.norm(rest - rest[thigh] + [0, 0.03, 0], axis=1).argmin()
        self.assertGreater(np.linalg.norm(rest[thigh] - rest[lower]), 0.015)
        goals = truth[[*marked, lower]]
        frame = self.client.wrap(
            self.body.mesh,
            remeshed(truth, self.triangles),
            source_landmarks=sinew.Geometry(rest[[*marked, thigh]]),
            target_landmarks=sinew.Geometry(goals),
        )
        np.testing.assert_allclose(frame["mesh"].points[[*marked, thigh]], goals, atol=0.001)

    def test_one_bad_hand_fails_the_whole_and_is_named(self):
        points = t_pose(self.body)
        wrist = points[share_of(self.body, "wrist.L") > 0.5][:, 0].min()
        kept = self.triangles[points[self.triangles, 0].max(1) < wrist + 0.02]
        sinew.write("stump.obj", remeshed(points, kept))
        sinew.write("body.obj", dataclasses.replace(self.body.mesh, asset=None))
        results = []
        for threads in "13":
            words = ["wrap", "--source=body.obj", "--target=stump.obj", "-o", f"{threads}.obj"]
            done = subprocess.run(
                [PROGRAMS / "sinew", *words, "--threads", threads], capture_output=True, text=True
            )
            self.assertEqual(done.returncode, 5, done.stderr)
            self.assertRegex(done.stderr, "poor result.* region_.*left hand.*landmarks")
            self.assertNotIn("right hand", done.stderr)
            results.append(Path(f"{threads}.obj").read_bytes())
        self.assertEqual(*results)

    def test_a_mouth_bag_is_carried_and_no_face_flips(self):
        source = sinew.read(DATA / "heads/makehuman_neutral.obj")
        quads = source.corners.reshape(-1, 4)
        # Model-labelled from a section: the bag's walls, well behind the lips.
        offsets = (source.points - [0, 6.62, 0.95]) / [0.36, 0.26, 0.42]
        bag = np.linalg.norm(offsets, axis=1) < 1
        self.assertGreater(bag.sum(), 20)
        for name in ("ict_neutral_skin", "ict_neutral_full"):
            with self.subTest(name):
                target = sinew.read(DATA / f"heads/{name}.obj")
                points = self.client.wrap(source, target)["mesh"].points
                turns = (quad_normals(source.points, quads) * quad_normals(points, quads)).sum(1)
                self.assertLess((turns < 0).mean(), 0.005)
                growth = points[bag].std(0) / source.points[bag].std(0)
                overall = np.sqrt(points.var(0).sum() / source.points.var(0).sum())
                np.testing.assert_allclose(growth / overall, 1, atol=0.25)

    def test_a_person_on_a_goat_is_a_poor_result(self):
        heads = (sinew.read(DATA / f"heads/{name}.obj") for name in ("makehuman_neutral", "goat"))
        frame = self.client.wrap(*heads, accept_poor=True)
        missed = figure(frame, "region_missed_share")
        self.assertGreater(missed.value, missed.limit)

    def test_the_anatomy_of_another_mesh_is_refused(self):
        self.sinew(f"anatomy {DATA}/heads/suzanne.obj -o other.ply")
        with self.assertRaisesRegex(sinew.InputError, "other.ply.*not the anatomy"):
            self.client.wrap(self.body, self.body, target_anatomy=sinew.read("other.ply"))
