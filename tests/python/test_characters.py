"""Wigs on whole characters. Each rig says where its own head and waist are."""

import dataclasses
import os
import unittest
import warnings
from pathlib import Path

import numpy as np

import sinew
from support import ROOT, Case

DATA = Path(os.environ.get("SINEW_TEST_DATA", ROOT.parent / "shared/data"))
RIGGED = {
    "characters/mage.glb": "head",
    "characters/knight.glb": "head",
    "characters/kenney/character.glb": "torso",
    "characters/sintel.glb": "head",
    "characters/clips.glb": "head",
    "characters/mannequiny.glb": "head",
    "characters/horse.glb": "head",
    "characters/dragon.glb": "head",
    "characters/gull.glb": "head",
    "bodies/Fox.glb": "b_Head_05",
}
# Model-labelled from pictures: the top of each skull, and the way that it faces.
UNRIGGED = {
    "characters/cat.obj": ((-0.45, 1.2, -0.13), (-1, 0, 0)),
    "characters/penguin.obj": ((0.05, 1.33, 0.0), (-0.5, 0, 0.87)),
    "heads/suzanne.obj": ((0, 0.98, -0.05), (0, 0, 1)),
}


def roots_of(hair):
    return hair.points[np.cumsum(hair.counts) - hair.counts]


def gaps(points, to):
    return np.sqrt(((points[:, None] - to[None]) ** 2).sum(2).min(1))


def joint_named(character, name):
    return next(k for k, own in enumerate(character.joints) if own.name.lower() == name.lower())


def share_of(character, name):
    """Of each point's weight, on that joint and those below it."""
    below = np.arange(len(character.joints)) == joint_named(character, name)
    for index, joint in enumerate(character.joints):
        below[index] |= joint.parent is not None and below[joint.parent]
    return (below[character.influences] * character.weights).sum(1)


def turned(character, name, axis, degrees):
    """Its mesh, with that joint turned about an axis of the scene."""
    pivot = character.joints[joint_named(character, name)].bind[:3, 3]
    cross = np.cross(np.eye(3), axis)
    angles = np.radians(degrees) * share_of(character, name)[:, None]
    offsets = character.mesh.points - pivot
    moves = np.sin(angles) * (offsets @ cross.T) + (1 - np.cos(angles)) * (
        offsets @ (cross @ cross).T
    )
    return dataclasses.replace(character.mesh, points=character.mesh.points + moves)


def landmarks_of(anatomy):
    names = anatomy.attributes["landmark"]
    return {names.labels[k]: point for k, point in zip(names.values, anatomy.points) if k}


def roles_of(anatomy):
    """The role of most faces of each object."""
    roles, objects = anatomy.attributes["role"], anatomy.attributes["object"]
    return {
        name: roles.labels[np.bincount(roles.values[objects.values == k]).argmax()]
        for k, name in enumerate(objects.labels)
    }


class WithCharacters(Case):
    def setUp(self):
        if not DATA.is_dir():
            (self.fail if os.environ.get("CI") == "true" else self.skipTest)(f"No data at {DATA}")
        super().setUp()
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        self.client = self.enterContext(sinew.connect())
        self.source = sinew.read(DATA / "grooms/sintel/head.obj")
        self.guides = sinew.read(DATA / "grooms/sintel/guides.obj")

    def character(self, name):
        return sinew.read(DATA / name, character=True)

    def anatomy(self, mesh, **settings):
        rig = sinew.Rig()
        rig.add_output("anatomy", rig.add("anatomy", "find_anatomy", mesh=mesh, **settings))
        return self.client.solve(rig)["anatomy"]


class Heads(WithCharacters):
    def assert_wears(self, hair, top, forward):
        """Sintel's parting is over her crown, and her lowest roots are at the back."""
        roots = roots_of(hair)
        width = np.ptp(roots, axis=0).max()
        self.assertLess(gaps(np.array([top]), roots)[0], 0.25 * width)
        own = roots_of(self.guides)
        ahead = roots[own[:, 2] > np.median(own[:, 2])].mean(0) - roots.mean(0)
        ahead[1] = 0
        self.assertGreater(ahead @ forward / np.linalg.norm(ahead) / np.linalg.norm(forward), 0.9)

    def test_a_wig_lands_on_the_head_with_or_without_rig_and_names(self):
        for name, joint in RIGGED.items():
            character = self.character(name)
            on_head = character.mesh.points[share_of(character, joint) > 0.5]
            bare = dataclasses.replace(character.mesh, attributes={})
            for target in (character, bare):
                with self.subTest(name, is_rigged=target is character):
                    roots = roots_of(self.client.wig(self.source, self.guides, target)["hair"])
                    width = np.ptp(roots, axis=0).max()
                    self.assertLess(np.median(gaps(roots, on_head)), 0.25 * width)
                    self.assertGreater(roots[:, 1].mean(), on_head[:, 1].min())
                    own = roots_of(self.guides)[:, 2]
                    self.assertGreater(np.corrcoef(own, roots[:, 2])[0, 1], 0.6)

    def test_animals_with_no_rig_wear_it_the_right_way_round(self):
        for name, (top, forward) in UNRIGGED.items():
            with self.subTest(name):
                frame = self.client.wig(self.source, self.guides, sinew.read(DATA / name))
                self.assert_wears(frame["hair"], top, forward)

    def test_no_hair_grows_on_a_raised_muzzle(self):
        cat = sinew.read(DATA / "characters/cat.obj")
        roots = roots_of(self.client.wig(self.source, self.guides, cat)["hair"])
        self.assertGreater(roots[:, 0].min(), -0.78)  # Model-labelled: its eyes.

    def test_a_head_is_found_whichever_way_its_file_faces(self):
        for name, forward in (("goat", (-1, 0, 0)), ("spot_triangles", (0, 0, -1))):
            found = landmarks_of(self.anatomy(sinew.read(DATA / f"heads/{name}.obj")))
            ahead = found["skull_front"] - found["skull"]
            self.assertGreater(ahead @ forward / np.linalg.norm(ahead), 0.98, name)

    def test_a_bare_head_has_no_waist_to_shorten_its_hair(self):
        for name in ("makehuman_long", "makehuman_wide", "lee_perry_smith", "ict_neutral_full"):
            found = landmarks_of(self.anatomy(sinew.read(DATA / f"heads/{name}.obj")))
            self.assertFalse({"waist", "ground"} & set(found), name)

    def test_a_scalp_alone_serves_as_the_source(self):
        is_near = gaps(self.source.points, roots_of(self.guides)) < 0.025
        cap = sinew.Geometry.mesh(
            self.source.points, [face for face in self.source.elements() if is_near[face].all()]
        )
        for name in ("heads/lee_perry_smith.obj", "heads/suzanne.obj"):
            target = sinew.read(DATA / name)
            whole, cut = (
                roots_of(self.client.wig(source, self.guides, target)["hair"])
                for source in (self.source, cap)
            )
            apart = np.median(np.linalg.norm(whole - cut, axis=1))
            self.assertLess(apart, 0.15 * np.ptp(whole[:, 0]), name)

    def test_a_stated_facing_is_obeyed(self):
        spot = sinew.read(DATA / "heads/spot_triangles.obj")
        found = landmarks_of(self.anatomy(spot, keeps_forward=True))
        self.assertGreater(found["skull_front"][2], found["skull"][2])

    def test_a_posed_head_is_found_through_its_rig(self):
        horse = self.character("characters/horse.glb")
        grazing = turned(horse, "head", (1, 0, 0), -60)
        rest, posed = (
            landmarks_of(self.anatomy(own, character=horse)) for own in (horse.mesh, grazing)
        )
        ups = [own["skull_top"] - own["skull"] for own in (rest, posed)]
        cosine = ups[0] @ ups[1] / np.prod(np.linalg.norm(ups, axis=1))
        self.assertAlmostEqual(np.degrees(np.arccos(cosine)), 60, delta=20)

    def test_of_two_heads_the_user_chooses(self):
        head = sinew.read(DATA / "heads/makehuman_neutral.obj")
        points = np.vstack([head.points, head.points + [5, 0, 0]])
        twins = sinew.Geometry.mesh(
            points, [*head.elements(), *(f + len(head.points) for f in head.elements())]
        )
        with self.assertRaisesRegex(sinew.PoorResult, "another head"):
            self.client.wig(self.source, self.guides, twins)
        for x in (0, 5):
            place = {"target_anatomy.head": head.points.mean(0) + [x, 0, 0]}
            hair = self.client.wig(self.source, self.guides, twins, settings=place)["hair"]
            self.assertAlmostEqual(hair.points[:, 0].mean(), x, delta=0.3)

    def test_a_tube_has_no_head(self):
        with self.assertRaisesRegex(sinew.PoorResult, "plainly a head"):
            self.client.wig(self.source, self.guides, sinew.read(DATA / "bodies/RiggedSimple.glb"))


class Roles(WithCharacters):
    def test_shape_alone_tells_hats_hair_and_props(self):
        wanted = {
            "characters/mage.glb": {
                "Mage_Hat": "headwear",
                "Mage_Head": "skin",
                "Mage_Cape": "worn",
                "Spellbook_open": "carried",
            },
            "characters/sintel.glb": {"Hair": "hair", "MainMesh": "skin"},
        }
        for name, roles in wanted.items():
            mesh = sinew.read(DATA / name)
            found = self.anatomy(dataclasses.replace(mesh, attributes={}))
            found.attributes["object"] = mesh.attributes["object"]
            self.assertEqual({part: roles_of(found)[part] for part in roles}, roles)

    def test_limbs_are_found_in_pairs(self):
        wanted = {"clips": {"arm", "leg"}, "horse": {"foreleg", "leg"}, "gull": {"wing", "leg"}}
        wanted["mage"] = {"arm", "leg"}  # The corners of a cape reach the ground too.
        for name, kinds in wanted.items():
            found = landmarks_of(self.anatomy(sinew.read(DATA / f"characters/{name}.glb")))
            for side, sign in (("left_", 1), ("right_", -1)):
                tips = {
                    own[len(side) : -4]: place
                    for own, place in found.items()
                    if own.startswith(side) and own.endswith("_tip")
                }
                self.assertEqual(set(tips), kinds, name)
                self.assertTrue(all(sign * place[0] > 0 for place in tips.values()), name)

    def test_a_hat_is_named_and_hair_can_be_tucked_under_it(self):
        mage = sinew.read(DATA / "characters/mage.glb")
        hat = sinew.read(DATA / "characters/mage.glb:Mage_Hat")
        loose = self.client.wig(self.source, self.guides, mage)
        self.assertIn("Mage_Hat", " ".join(loose.warnings))
        tucked = self.client.wig(self.source, self.guides, mage, tuck=True)
        self.assertNotIn("Mage_Hat", " ".join(tucked.warnings))
        self.assertGreater(self.share_through(hat, loose["hair"]), 0.05)
        self.assertLess(self.share_through(hat, tucked["hair"]), 0.005)

    def share_through(self, hat, hair):
        """Of the points, those that are over the hat and have none of it over them."""
        a, b, c = np.moveaxis(hat.points[hat.corners.reshape(-1, 3)], 1, 0)[:, None]
        points = hair.points[::4, None]
        areas = np.array(
            [np.cross(q - points, r - points)[..., 1] for q, r in ((b, c), (c, a), (a, b))]
        )
        is_in_line = (areas > 0).all(0) | (areas < 0).all(0)
        with np.errstate(all="ignore"):
            heights = (areas * np.array([a[..., 1], b[..., 1], c[..., 1]])).sum(0) / areas.sum(0)
        is_under = (is_in_line & (heights > points[..., 1])).any(1)
        return np.mean(is_in_line.any(1) & ~is_under)

    def test_a_saved_anatomy_can_be_overruled_and_used(self):
        mage = DATA / "characters/mage.glb"
        self.sinew(f"anatomy {mage} --role ignored=Mage_Hat,Mage_Cape -o mage.ply --preview a.png")
        saved = sinew.read("mage.ply")
        self.assertEqual(roles_of(saved)["Mage_Hat"], "ignored")
        self.assertRegex(self.sinew("check mage.ply"), r"ignored: \d+ faces of Mage_Hat, Mage_Cape")
        frame = self.client.wig(self.source, self.guides, saved)
        self.assertNotIn("Mage_Hat", " ".join(frame.warnings))
        np.testing.assert_allclose(
            landmarks_of(frame["target_anatomy"])["skull"], landmarks_of(saved)["skull"], atol=1e-5
        )


if __name__ == "__main__":
    unittest.main()
