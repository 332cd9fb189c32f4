"""Long hair on other bodies, and in their poses."""

import dataclasses
import unittest

import numpy as np

import sinew
from test_characters import DATA, WithCharacters, joint_named, turned


def triangles_of(mesh):
    fans = [(f[0], a, b) for f in mesh.elements() for a, b in zip(f[1:], f[2:])]
    return mesh.points[np.array(fans)].astype(float)


def share_inside(mesh, points):
    """By winding number."""
    triangles, count = triangles_of(mesh), 0
    for point in points:
        corners = triangles - point
        a, b, c = np.moveaxis(corners / np.linalg.norm(corners, axis=2, keepdims=True), 1, 0)
        dots = (a * b + b * c + c * a).sum(1)
        count += np.arctan2((a * np.cross(b, c)).sum(1), 1 + dots).sum() > np.pi
    return count / len(points)


def lowest(points, share=0.1):
    return points[:, 1] < np.quantile(points[:, 1], share)


class WithLongHair(WithCharacters):
    def long_guides(self):
        """The person, and waist-length guides on her."""
        person = self.character("bodies/makehuman/elbow_flex.glb")
        return person, self.client.wig(self.source, self.guides, person, length=3)["hair"]


class OnOtherBodies(WithLongHair):
    def setUp(self):
        super().setUp()
        self.body = sinew.read(DATA / "bodies/makehuman/base.obj")
        self.cards = sinew.read(DATA / "grooms/makehuman_cards/long01.obj")
        self.braid = sinew.read(DATA / "grooms/makehuman_cards/braid01.obj")

    def test_it_ends_at_the_waist_of_a_cartoon(self):
        mage = self.character("characters/mage.glb")
        end = self.client.wig(self.body, self.cards, mage)["hair"].points[:, 1].min()
        hips, chest = (
            mage.joints[joint_named(mage, name)].bind[1, 3] for name in ("hips", "chest")
        )
        self.assertTrue(hips < end < chest, (hips, end, chest))

    def test_it_stays_outside_clothes(self):
        person, guides = self.long_guides()
        hair = self.client.wig(person, guides, self.character("characters/knight.glb"))["hair"]
        dressed = sinew.read(DATA / "characters/knight.glb:Knight_Body,Knight_Arm*,Knight_Leg*")
        self.assertLess(share_inside(dressed, hair.points[::5]), 0.005)

    def test_a_braid_fits_the_body_that_it_was_made_on(self):
        hair = self.client.wig(self.body, self.braid, self.body)["hair"]
        np.testing.assert_allclose(hair.points, self.braid.points, atol=0.02)

    def test_a_braid_that_gets_shorter_gets_thinner(self):
        frame = self.client.wig(self.body, self.braid, self.character("characters/knight.glb"))
        end = lowest(self.braid.points, 0.4)
        growth = np.ptp(frame["hair"].points[end, 0]) / np.ptp(self.braid.points[end, 0])
        head = np.ptp(frame["hair"].points[:, 0]) / np.ptp(self.braid.points[:, 0])
        self.assertLess(growth, 0.7 * head)

    def test_it_lies_on_the_neck_of_a_horse(self):
        horse = self.character("characters/horse.glb")
        hair = self.client.wig(self.body, self.braid, horse, accept_poor=True)["hair"]
        tip = hair.points[lowest(self.braid.points)].mean(0)
        skin = horse.mesh.points
        under = skin[np.linalg.norm((skin - tip)[:, ::2], axis=1).argsort()[:12]]
        self.assertGreater(tip[1], under[:, 1].mean())
        self.assertLess(np.linalg.norm(skin - tip, axis=1).min(), 0.1 * np.ptp(skin[:, 1]))

    def test_with_no_shoulders_under_it_it_falls_straighter(self):
        def drift(hair):
            strands = hair.points.reshape(-1, 32, 3)
            fall = strands[:, -1] - strands[:, 21]
            return np.mean(np.linalg.norm(fall[:, ::2], axis=1) / -fall[:, 1])

        person, guides = self.long_guides()
        bare = self.client.wig(person, guides, sinew.read(DATA / "heads/suzanne.obj"))["hair"]
        self.assertLess(drift(bare), 0.75 * drift(guides))

    def test_hair_that_passes_through_a_plate_fails(self):
        person, guides = self.long_guides()
        level = guides.points[:, 1].max() - 0.35
        corners = [(x, level, z) for x, z in ((-1, -1), (-1, 1), (1, 1), (1, -1))]
        count = len(person.mesh.points)
        plated = sinew.Geometry.mesh(
            np.vstack([person.mesh.points, corners]),
            [*person.mesh.elements(), np.arange(4) + count],
        )
        is_plate = (np.arange(len(plated.counts)) == len(plated.counts) - 1).astype(np.int32)
        plated.attributes["object"] = sinew.Attribute(is_plate, "element", ("body", "plate"))
        rig = sinew.Rig()
        target = rig.add("target", "find_anatomy", mesh=plated, worn="plate")
        inputs = {"rest_hair": guides, "posed_hair": guides, "source": person.mesh}
        rig.add_output(rig.add("judged", "measure_refit", target=target, **inputs).node)
        figures = {own.name: own for own in self.client.solve(rig, accept_poor=True).figures}
        strands = guides.points.reshape(-1, 32, 3)
        through = (strands[:, :, 1].min(1) < level).mean()
        self.assertAlmostEqual(figures["piercing_share"].value, through, delta=0.05)
        self.assertIsNotNone(figures["piercing_share"].advice)

    def test_strands_take_the_length_that_is_asked_for(self):
        def lengths(hair):
            return np.linalg.norm(np.diff(hair.points.reshape(-1, 32, 3), axis=1), axis=2).sum(1)

        for factor in (0.5, 1.3):
            hair = self.client.wig(self.source, self.guides, self.source, length=factor)["hair"]
            self.assertAlmostEqual(
                np.median(lengths(hair) / lengths(self.guides)), factor, delta=0.03
            )


class InPoses(WithLongHair):
    def moving(self, person, guides, poses):
        rig = sinew.rigs.wig(
            person.mesh, guides, person.mesh, animated_target=dict(enumerate(poses, 1))
        )
        return np.array([own["hair"].points for own in self.client.run(rig)])

    def test_it_hangs_down_from_a_tilted_head(self):
        person, guides = self.long_guides()
        poses = [turned(person, "head", (0, 0, 1), degrees) for degrees in (0, 35)]
        rest, tilted = self.moving(person, guides, poses)
        np.testing.assert_allclose(rest, guides.points, atol=1e-3)
        # Carried rigidly, these would swing out by a quarter of a metre.
        self.assertLess(abs((tilted - rest)[lowest(rest), 0].mean()), 0.04)

    def test_it_lies_on_a_back_that_bows(self):
        person, guides = self.long_guides()
        bowed = turned(person, "spine03", (1, 0, 0), 60)
        (hair,) = self.moving(person, guides, [bowed])
        is_free = np.arange(len(hair)) % 32 > 8
        self.assertLess(share_inside(bowed, hair[is_free][::23]), 0.005)

    def test_a_character_that_turns_takes_its_hair_along(self):
        person, guides = self.long_guides()
        turn = np.array([[-0.6, 0, 0.8], [0, 1, 0], [-0.8, 0, -0.6]])
        away = dataclasses.replace(person.mesh, points=person.mesh.points @ turn.T + [3, 0, 1])
        (hair,) = self.moving(person, guides, [away])
        np.testing.assert_allclose(hair, guides.points @ turn.T + [3, 0, 1], atol=2e-3)

    def test_it_moves_evenly_as_a_head_turns(self):
        person, guides = self.long_guides()
        poses = [turned(person, "head", (0, 1, 0), degrees) for degrees in np.arange(0, 61, 2)]
        steps = np.linalg.norm(np.diff(self.moving(person, guides, poses), axis=0), axis=2)
        self.assertLess((steps.max(0) / np.median(steps, axis=0)).max(), 3)


if __name__ == "__main__":
    unittest.main()
