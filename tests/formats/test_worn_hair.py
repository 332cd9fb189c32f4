"""Hair for a rigged target plays with it, as glTF's specification and OpenUSD evaluate both."""

import dataclasses
import warnings

import numpy as np
from gltf_support import Gltf, GltfCase, mapped, png, quaternion
from pxr import Usd, UsdGeom, UsdShade, UsdSkel
from usd_support import UsdCase, evaluated

import sinew

MOVES = "bodies/makehuman/moves.glb"
KENNEY = "characters/kenney/character.glb"


def read_obj(path):
    rows = [line.split() for line in path.read_text().splitlines()]
    points = np.array([row[1:4] for row in rows if row[:1] == ["v"]], float)
    faces = [[int(c.split("/")[0]) - 1 for c in row[1:]] for row in rows if row[:1] == ["f"]]
    return points, faces


def weights_by_joint(file):
    """Of the first primitive's vertices."""
    attributes = file["meshes"][0]["primitives"][0]["attributes"]
    joints, weights = (file.array(attributes[name]) for name in ("JOINTS_0", "WEIGHTS_0"))
    names = [file.names("nodes")[node] for node in file["skins"][0]["joints"]]
    return {names[int(k)]: (weights * (joints == k)).sum(1) for k in np.unique(joints[weights > 0])}


def played(file, clip, seconds):
    """The points of the first primitive, which may be lines."""
    node = next(node for node in file["nodes"] if "mesh" in node)
    attributes = file["meshes"][node["mesh"]]["primitives"][0]["attributes"]
    maps = file.skinning(node, attributes, file.places(clip, seconds))
    return np.einsum("vij,vj->vi", maps[:, :3, :3], bound(file)) + maps[:, :3, 3]


def bound(file):
    return file.array(file["meshes"][0]["primitives"][0]["attributes"]["POSITION"])


def nearest(points, among):
    return np.array([np.square(among - point).sum(1).argmin() for point in points])


def largest_slip(hair, body, hair_then, body_then):
    """How far these points of hair leave the nearest vertices of the body."""
    under = nearest(hair, body)
    before, after = (
        np.linalg.norm(own - skin[under], axis=1)
        for own, skin in ((hair, body), (hair_then, body_then))
    )
    return np.abs(after - before).max()


class Worn(GltfCase, UsdCase):
    def refit(self, target, output, *more, hair=None, source=None):
        source = source or self.data("grooms/sintel/head.obj")
        hair = hair or [self.data("grooms/sintel/guides.obj")]
        words = ["--source", source, "--hair", *hair, "--target", target, "-o", output]
        return self.sinew("wig", "refit", *words, *more)

    def cards_file(self):
        """MakeHuman's bob, in two primitives, with what only glTF can hold."""
        points, quads = read_obj(self.data("grooms/makehuman_cards/bob02.obj"))
        file, count = Gltf(), len(points)
        uv = np.random.default_rng(0).random((count, 2))
        primitives = []
        for half in np.array_split(np.array(quads)[:, [0, 1, 2, 0, 2, 3]], 2):
            used, indices = np.unique(half.ravel(), return_inverse=True)
            values = {
                "POSITION": points[used],
                "TEXCOORD_0": uv[used],
                "COLOR_0": np.c_[uv, uv][used],
                "NORMAL": np.tile([0, 0, 1], (len(used), 1)),
                "TANGENT": np.tile([1, 0, 0, 1], (len(used), 1)),
            }
            attributes = {name: file.add(own) for name, own in values.items()}
            primitives.append(
                {"attributes": attributes, "indices": file.add(indices, "u2"), "material": 0}
            )
        material = {
            "name": "hair",
            "alphaMode": "BLEND",
            "doubleSided": True,
            "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
            "extensions": {"KHR_materials_sheen": {"sheenRoughnessFactor": 0.25}},
        }
        picture = file.add_view(png([[[200, 100, 0, 128]]]))
        file.json |= {
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "Bob", "mesh": 0}],
            "meshes": [{"primitives": primitives}],
            "materials": [material],
            "textures": [{"source": 0}],
            "images": [{"mimeType": "image/png", "bufferView": picture}],
            "extensionsUsed": ["KHR_materials_sheen"],
        }
        return file.save(self.folder / "bob.glb")


class InGltf(Worn):
    def test_scalp_hair_moves_with_the_head_in_every_clip(self):
        for name, head in (("characters/mage.glb", "head"), (KENNEY, "torso")):
            with self.subTest(name):
                target = Gltf(self.data(name))
                self.refit(self.data(name), "hair.glb")
                self.refit(self.data(name), "hair.obj")
                hair = self.valid("hair.glb")
                self.assertEqual(hair.names("animations"), target.names("animations"))
                rest = self.obj_points("hair.obj")
                self.assert_near(played(hair, None, 0), rest)
                joint, roots = target.names("nodes").index(head), slice(0, None, 32)
                for clip in range(1, len(target["animations"]), 9 if head == "head" else 1):
                    motion = target.places(clip, 0.3)[joint] @ np.linalg.inv(target.places()[joint])
                    self.assert_near(
                        played(hair, clip, 0.3)[roots], mapped(motion, rest[roots]), 1e-4
                    )

    def test_long_hair_passes_to_the_spine_and_takes_nothing_from_arms(self):
        source = f"{self.data('bodies/makehuman/base.obj')}:body"
        cards = [self.data("grooms/makehuman_cards/long01.obj")]
        self.refit(self.data(MOVES), "hair.glb", source=source, hair=cards)
        hair, body = self.valid("hair.glb"), Gltf(self.data(MOVES))
        weights, rest = weights_by_joint(hair), bound(hair)
        self.assertEqual([n for n in weights if n.startswith(("clav", "shoul", "upper"))], [])
        self.assertLess(np.max(weights.get("jaw", 0)), 0.02)
        place = {body.names("nodes")[k]: own[:3, 3] for k, own in body.places().items()}
        self.assertGreater(weights["head"][rest[:, 1] > place["head"][1] + 0.08].min(), 0.99)
        on_spine = sum(own for name, own in weights.items() if name.startswith(("spine", "root")))
        self.assertGreater(on_spine[rest[:, 1] < place["spine01"][1]].min(), 0.99)
        # A sudden change of weights would tear the cards.
        edges = hair.shown().faces[:, :2]
        for clip in range(len(body["animations"])):
            before, after = (
                np.linalg.norm(np.subtract(*own[edges.T]), axis=1)
                for own in (rest, played(hair, clip, 0.5))
            )
            self.assertLess((after / before).max(), 2.5, clip)

    def test_cards_keep_their_own_looks(self):
        cards, head = self.cards_file(), self.data("heads/makehuman_neutral.obj")
        self.refit(self.data(MOVES), "hair.gltf", source=head, hair=[cards])
        self.refit(self.data(MOVES), "hair.obj", source=head, hair=[cards])
        before, after = Gltf(cards), self.valid("hair.gltf")
        self.assertEqual(after["materials"], before["materials"])
        self.assertEqual(after.image(0), before.image(0))
        for old, new in zip(*(own["meshes"][0]["primitives"] for own in (before, after))):
            self.assertLess({*old["attributes"], "JOINTS_0"}, set(new["attributes"]))
            for name in ("TEXCOORD_0", "COLOR_0"):
                self.assert_near(
                    after.array(new["attributes"][name]), before.array(old["attributes"][name])
                )
        self.assert_near(after.shown().points, self.obj_points("hair.obj"))

    def test_a_characters_own_hair_leaves_its_rig_behind(self):
        sintel, target = self.data("characters/sintel.glb"), self.data("characters/mannequiny.glb")
        self.refit(target, "hair.glb", source=sintel, hair=[f"{sintel}:Hair"])
        hair = self.valid("hair.glb")
        self.assertEqual(hair.names("materials"), ["Hair"])
        self.assertLessEqual(set(hair.names("nodes")), {*Gltf(target).names("nodes"), "Hair"})

    def test_a_job_gives_the_same_file(self):
        self.refit(self.data(KENNEY), "refit.glb")
        groom = ["--source", self.data("grooms/sintel/head.obj")]
        groom += ["--hair", self.data("grooms/sintel/guides.obj")]
        self.sinew("wig", "init", *groom, "--target", self.data(KENNEY), "-o", "setup")
        self.sinew("run", "setup/job.json", "-o", "job.glb")
        self.assert_near(
            played(self.valid("job.glb"), 2, 0.2), played(self.valid("refit.glb"), 2, 0.2), 1e-3
        )


class OnTheSkin(Worn):
    """Hair that is made on the target itself, so that only its binding is judged."""

    def setUp(self):
        super().setUp()
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        self.body = Gltf(self.data(MOVES))
        self.skin = bound(self.body)
        self.weights = weights_by_joint(self.body)

    def worn(self, hair):
        target = sinew.read(self.body.save(self.folder / "body.glb"))
        rig = sinew.Rig()
        rig.add_output("anatomy", rig.add("anatomy", "find_anatomy", mesh=target))
        with sinew.connect() as client:
            anatomy = client.solve(rig)["anatomy"]
        sinew.write(self.folder / "hair.glb", hair, worn_by=target, anatomy=anatomy)
        return self.valid("hair.glb")

    def cards_at(self, vertices, length):
        """A triangle that stands on each."""
        attributes = self.body["meshes"][0]["primitives"][0]["attributes"]
        roots, normals = self.skin[vertices], self.body.array(attributes["NORMAL"])[vertices]
        tips = roots + length * normals
        points = np.stack([roots, tips, tips + [0.1 * length, 0, 0]], 1).reshape(-1, 3)
        return sinew.Geometry.mesh(points, np.arange(len(points)).reshape(-1, 3))

    def test_fur_follows_the_limbs_and_a_beard_the_jaw(self):
        jaw = self.body.names("nodes").index("jaw")
        clip = self.body.add_clip("gape", (jaw, "rotation", [0], [quaternion([1, 0, 0], 100)]))
        fur = self.cards_at(np.arange(0, len(self.skin), 37), 0.005)
        strands = sinew.Geometry.curves(list(fur.points.reshape(-1, 3, 3)))
        beard = self.cards_at(np.flatnonzero(self.weights["jaw"] > 0.8)[::7], 0.005)
        for name, groom, own in (("cards", fur, 1), ("curves", strands, 1), ("beard", beard, clip)):
            with self.subTest(name):
                hair, then = self.worn(groom), played(self.body, own, 0.5)
                roots = played(hair, own, 0.5)[::3]
                self.assertLess(largest_slip(bound(hair)[::3], self.skin, roots, then), 1e-3)

    def test_lashes_turn_with_a_blink(self):
        lid = self.body.names("nodes").index("orbicularis03.L")
        pivot, share = self.body.places()[lid][:3, 3], self.weights["orbicularis03.L"]

        def blinked(points, shares):
            angles, (x, y, z) = 0.5 * shares, (points - pivot).T
            cos, sin = np.cos(angles), np.sin(angles)
            return pivot + np.c_[x, cos * y - sin * z, sin * y + cos * z]

        # The lid turns as a whole, so the lashes' true places are known.
        offsets = blinked(self.skin, 1.0 * (share > 0)) - self.skin
        mesh = self.body["meshes"][0]
        mesh["primitives"][0]["targets"] = [
            {"POSITION": self.body.add(own)} for own in (offsets, 0 * offsets)
        ]
        mesh |= {"weights": [0, 0], "extras": {"targetNames": ["blink", "idle"]}}
        faces = self.body.shown().faces
        within = np.setdiff1d(np.flatnonzero(share > 0), faces[(share[faces] == 0).any(1)])
        lashes = self.cards_at(within[share[within] > 0.5 * share.max()], 0.004)
        hair = self.worn(lashes)
        self.assertEqual(hair["meshes"][0]["extras"]["targetNames"], ["blink"])
        errors = np.linalg.norm(hair.shown(weights=[1]).points - blinked(lashes.points, 1), axis=1)
        self.assertLess(np.percentile(errors, 90), 5e-4)

    def test_a_target_that_was_moved_is_not_taken_for_its_rig(self):
        target = sinew.read(self.data(MOVES))
        rig = sinew.Rig()
        moved = dataclasses.replace(target, points=target.points + 1)
        rig.add_output("anatomy", rig.add("anatomy", "find_anatomy", mesh=moved))
        with sinew.connect() as client, self.assertWarnsRegex(Warning, "not skinned"):
            anatomy, hair = client.solve(rig)["anatomy"], self.cards_at([0], 0.01)
            sinew.write(self.folder / "hair.glb", hair, worn_by=target, anatomy=anatomy)


class InUsd(Worn):
    def assert_stays_on(self, name, target, times):
        """The first of `times` is the pose that the hair was fitted to."""
        body = [evaluated(target, time) for time in times]
        hair = [evaluated(self.folder / name, time, UsdGeom.BasisCurves)[::32] for time in times]
        self.assertGreater(np.abs(hair[1] - hair[0]).max(), 0.01 * np.ptp(body[0]))
        self.assertLess(largest_slip(hair[0], body[0], hair[1], body[1]), 0.003 * np.ptp(body[0]))

    def test_hair_is_bound_to_a_target_that_starts_in_a_pose(self):
        target = self.data("bodies/CesiumMan.usdz")
        start = Usd.Stage.Open(str(target)).GetStartTimeCode()
        self.refit(target, "hair.usda")
        self.refit(target, "hair.obj")
        self.assertTrue(self.checked("hair.usda").GetPrimAtPath("/World/hair").IsA(UsdGeom.Curves))
        fitted = evaluated(self.folder / "hair.usda", start, UsdGeom.BasisCurves)
        self.assert_near(fitted, self.obj_points("hair.obj"), 1e-3)
        self.assert_stays_on("hair.usda", target, (start, start + 20))

    def test_a_groom_in_usd_keeps_its_prims(self):
        groom = self.data("grooms/sintel/head_and_guides.usda")
        self.sinew("convert", self.data(MOVES), "body.usdc", "--clip", "dance")
        self.refit("body.usdc", "hair.usda", source=groom, hair=[groom])
        stage = self.checked("hair.usda")
        self.assertTrue(stage.GetPrimAtPath("/Sintel").IsA(UsdSkel.Root))
        self.assertTrue(stage.GetPrimAtPath("/Sintel/guides").HasAPI(UsdSkel.BindingAPI))
        self.assert_stays_on("hair.usda", self.folder / "body.usdc", (1, 20))

    def test_layers_share_a_skeleton_and_keep_their_materials(self):
        self.sinew("convert", self.cards_file(), "bob.usda")
        head = self.data("heads/makehuman_neutral.obj")
        layers = ["bob.usda", self.data("grooms/makehuman_cards/afro01.obj")]
        self.sinew("convert", self.data(MOVES), "body.usdc")
        self.refit(self.data(MOVES), "hair.usdz", source=head, hair=layers)
        self.refit(self.data(MOVES), "{layer}.hair.glb", source=head, hair=layers)
        stage = self.checked("hair.usdz")
        self.assertEqual(sum(prim.IsA(UsdSkel.Skeleton) for prim in stage.Traverse()), 1)
        bob = stage.GetPrimAtPath("/World/hair_bob")
        self.assertEqual(
            UsdShade.MaterialBindingAPI(bob).ComputeBoundMaterial()[0].GetPath().name, "hair"
        )
        count = len(UsdGeom.Mesh(bob).GetPointsAttr().Get())
        expected = self.valid("bob.hair.glb").shown(0, 0.5).points[:count]
        self.assert_near(evaluated(self.folder / "hair.usdz", 13)[:count], expected, 1e-3)
