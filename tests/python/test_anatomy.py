"""Anatomy by shape alone, on characters that are cut, posed and merged. Rigs give the truth."""

import functools
import itertools
import subprocess
import unittest

import numpy as np

import sinew
from support import PROGRAMS
from test_characters import (
    DATA,
    WithCharacters,
    joint_named,
    landmarks_of,
    roots_of,
    share_of,
    turned,
)

# The joints at the left shoulder, elbow, hip and knee.
PEOPLE = {
    "characters/sintel.glb": "upperarm_l lowerarm_l thigh_l calf_l",
    "characters/mannequiny.glb": "upperarm.l lowerarm.l thigh.l calf.l",
    "bodies/makehuman/elbow_flex.glb": "upperarm01.L lowerarm01.L upperleg01.L lowerleg01.L",
}


def place_of(character, joint):
    return character.joints[joint_named(character, joint)].bind[:3, 3]


def stripped(mesh, is_kept=None, points=None):
    """With no names, and only the faces whose points are all kept."""
    faces = [face for face in mesh.elements() if is_kept is None or is_kept[face].all()]
    return sinew.Geometry.mesh(mesh.points if points is None else points, faces)


def merged(a, b):
    faces = [*a.elements(), *(face + len(a.points) for face in b.elements())]
    return sinew.Geometry.mesh(np.vstack([a.points, b.points]), faces)


def box(low, high):
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return sinew.Geometry.mesh(np.array(list(itertools.product(*zip(low, high)))), faces)


def rotation(axis, degrees):
    cross = np.cross(np.eye(3), axis)
    angle = np.radians(degrees)
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def degrees_between(a, b):
    return np.degrees(np.arccos(np.clip(a @ b / np.linalg.norm(a) / np.linalg.norm(b), -1, 1)))


class Limbs(WithCharacters):
    def test_they_start_and_bend_at_the_joints(self):
        for name, joints in PEOPLE.items():
            person = self.character(name)
            height = np.ptp(person.mesh.points[:, 1])
            for rig, tolerance in ((person, 0.005), (None, 0.05)):
                found = landmarks_of(self.anatomy(stripped(person.mesh), character=rig))
                self.assertNotIn("left_wing_tip", found)
                landmarks = ("arm_root", "arm_middle", "leg_root", "leg_middle")
                for landmark, joint in zip(landmarks, joints.split()):
                    for side, sign in (("left_", 1), ("right_", -1)):
                        gap = found[side + landmark] - place_of(person, joint) * [sign, 1, 1]
                        self.assertLess(np.linalg.norm(gap), tolerance * height, (name, landmark))

    def test_arms_that_hang_beside_the_trunk_are_found(self):
        person = self.character("characters/mannequiny.glb")
        points = person.mesh.points.copy()
        for joint, degrees in (("upperarm.l", -78), ("upperarm.r", 78)):
            points += turned(person, joint, (0, 0, 1), degrees).points - person.mesh.points
        found = landmarks_of(self.anatomy(stripped(person.mesh, points=points)))
        hand = points[share_of(person, "hand.l") > 0.5]
        self.assertLess(np.linalg.norm(hand - found["left_arm_tip"], axis=1).min(), 0.02)

    def test_a_dragon_has_four_legs_two_wings_and_a_tail(self):
        dragon = self.character("characters/dragon.glb")
        found = landmarks_of(self.anatomy(dragon.mesh, character=dragon))
        pairs = {
            f"{side}_{kind}" for side in ("left", "right") for kind in ("leg", "foreleg", "wing")
        }
        self.assertEqual({own[:-4] for own in found if own.endswith("_tip")}, {*pairs, "tail"})


class Skulls(WithCharacters):
    def assert_doubts(self, figure, mesh):
        with self.assertRaisesRegex(sinew.PoorResult, figure):
            self.client.wig(self.source, self.guides, mesh)

    def assert_is_skull_of(self, character, found, turn=None):
        """It lies in what the head's joint moves, and is about as wide."""
        head = character.mesh.points[share_of(character, "head") > 0.9]
        centre = found["skull"] if turn is None else turn.T @ found["skull"]
        self.assertTrue(((head.min(0) < centre) & (centre < head.max(0))).all())
        width = 2 * np.linalg.norm(found["skull_top"] - found["skull"])
        self.assertAlmostEqual(width / np.ptp(head[:, 0]), 0.9, delta=0.25)

    def test_a_turned_or_mirrored_cartoon_faces_its_own_way(self):
        knight = self.character("characters/knight.glb")
        for turn in (np.diag([-1, 1, 1]), *(rotation((0, 1, 0), own) for own in (10, 130, 180))):
            mesh = stripped(knight.mesh, points=knight.mesh.points @ turn.T)
            found = landmarks_of(self.anatomy(mesh))
            self.assert_is_skull_of(knight, found, turn)
            self.assertLess(degrees_between(found["skull_front"] - found["skull"], turn[:, 2]), 5)

    def test_a_figure_of_boxes_faces_across_its_shoulders(self):
        parts = [box((-0.4, 1.9, -0.4), (0.4, 2.7, 0.4)), box((-0.4, 1, -0.3), (0.4, 1.9, 0.3))]
        for x in (-1, 1):
            parts.append(box((0.2 * x - 0.2, 0, -0.2), (0.2 * x + 0.2, 1, 0.2)))
            parts.append(box((0.6 * x - 0.2, 0.8, -0.2), (0.6 * x + 0.2, 1.9, 0.2)))
        found = landmarks_of(self.anatomy(functools.reduce(merged, parts)))
        np.testing.assert_allclose(found["skull"], (0, 2.3, 0), atol=0.05)
        np.testing.assert_allclose(found["skull_front"], (0, 2.3, 0.4), atol=0.05)

    def test_a_bowed_head_has_its_pitch_with_no_rig(self):
        person = self.character("characters/clips.glb")
        for degrees in (-35, 45):
            bowed = turned(person, "neck_01", (1, 0, 0), degrees)
            found = landmarks_of(self.anatomy(stripped(bowed)))
            up = rotation((1, 0, 0), degrees)[:, 1]
            self.assertLess(degrees_between(found["skull_top"] - found["skull"], up), 18)

    def test_hair_that_is_the_only_cover_of_a_skull_bears_the_wig(self):
        sintel = self.character("characters/sintel.glb")
        objects = sintel.mesh.attributes["object"]
        is_hair = np.zeros(len(sintel.mesh.points), bool)
        on_hair = np.repeat(
            objects.values.ravel() == objects.labels.index("Hair"), sintel.mesh.counts
        )
        is_hair[sintel.mesh.corners[on_hair]] = True
        _, y, z = sintel.mesh.points.T
        is_scalp = (y > 1.66) & (y - 0.6 * z > 1.73)
        target = stripped(sintel.mesh, is_hair | ~is_scalp)
        frame = self.client.wig(self.source, self.guides, target)
        self.assert_is_skull_of(sintel, landmarks_of(frame["target_anatomy"]))
        self.assertGreater(roots_of(frame["hair"])[:, 1].max(), y.max() - 0.005)

    def test_a_very_long_head_has_a_skull_as_wide_as_it_is(self):
        head = sinew.read(DATA / "heads/makehuman_long.obj")
        found = landmarks_of(self.anatomy(head))
        width = 2 * np.linalg.norm(found["skull_top"] - found["skull"])
        self.assertGreater(width, 0.7 * np.ptp(head.points[:, 0]))

    def test_a_raised_bushy_tail_is_no_head(self):
        fox = sinew.read(DATA / "bodies/Fox.glb", character=True, clip="Run")
        rig = sinew.Rig()
        rig.add_output("posed", rig.add("posed", "skinning", character=fox))
        for time in (12, 20):
            posed = self.client.solve(rig, time=time)["posed"]
            head = posed.points[share_of(fox, "b_Head_05") > 0.5]
            skull = landmarks_of(self.anatomy(stripped(posed)))["skull"]
            self.assertTrue(((head.min(0) < skull) & (skull < head.max(0))).all(), time)

    def test_a_body_with_no_head_is_doubted(self):
        for name in ("sintel", "clips"):
            person = self.character(f"characters/{name}.glb")
            self.assert_doubts("head_doubt", stripped(person.mesh, share_of(person, "head") < 0.3))

    def test_a_person_who_lies_along_the_wrong_axis_is_doubted(self):
        mesh = sinew.read(DATA / "characters/mannequiny.glb")
        sinew.write("z_up.obj", stripped(mesh, points=mesh.points @ rotation((1, 0, 0), 90).T))
        line = [PROGRAMS / "sinew", "anatomy", "z_up.obj", "-o", "a.ply"]
        said = subprocess.run(line, capture_output=True, text=True, check=False)
        self.assertEqual(said.returncode, 5)
        self.assertIn("State its up axis", said.stderr)
        self.sinew("anatomy z_up.obj --character-up z -o a.ply")

    def test_of_two_unlike_characters_the_user_chooses(self):
        horse, person = (self.character(f"characters/{own}.glb") for own in ("horse", "clips"))
        shift = np.array([2, 0, 0])
        both = merged(horse.mesh, stripped(person.mesh, points=person.mesh.points + shift))
        self.assert_doubts("another head", both)
        found = landmarks_of(self.anatomy(both, head=place_of(person, "head") + shift))
        self.assert_is_skull_of(person, {name: place - shift for name, place in found.items()})
        self.assertIn("left_arm_tip", found)

    def test_a_plinth_is_a_floor(self):
        person = self.character("characters/mannequiny.glb")
        anatomy = self.anatomy(merged(person.mesh, box((-0.6, -0.4, -0.6), (0.6, 0, 0.6))))
        roles = anatomy.attributes["role"]
        self.assertEqual({roles.labels[k] for k in roles.values.ravel()[-6:]}, {"floor"})
        self.assertAlmostEqual(landmarks_of(anatomy)["ground"][1], 0, delta=0.03)


if __name__ == "__main__":
    unittest.main()
