"""Facial hair and fur. A morph or a pose of one mesh says where each root belongs."""

import dataclasses

import numpy as np

import sinew
from faces import (
    LIPS,
    Follicles,
    blinking,
    inside_share,
    lengths_of,
    lip_level,
    makehuman,
    moustache,
    read,
    remeshed,
    strands_of,
    triangles_of,
    unit,
)
from test_characters import DATA, WithCharacters, landmarks_of

NEUTRAL = "heads/makehuman_neutral.obj"
MILLIMETRE = 0.01  # In MakeHuman's units.


def on_brows(places, normals):
    is_level = (abs(places[:, 1] - 7.42) < 0.04) & (abs(abs(places[:, 0]) - 0.33) < 0.22)
    return is_level & (places[:, 2] > 1.25) & (normals[:, 2] > 0.3)


def on_chin(places, normals):
    is_level = (abs(places[:, 1] - 6.28) < 0.12) & (abs(places[:, 0]) < 0.3)
    return is_level & (places[:, 2] > 1.4) & (normals[:, 2] > 0.7)


def errors_of(hair, truth):
    return np.linalg.norm(strands_of(hair)[:, 0] - truth, axis=1)


def failed(frame):
    return {figure.name for figure in frame.figures if figure.advice}


def named(places):
    labels = list(places)
    names = sinew.Attribute(np.arange(len(labels), dtype="i"), "point", labels=labels)
    return sinew.Geometry(np.array(list(places.values()), "f"), attributes={"name": names})


class Faces(WithCharacters):
    def test_a_moustache_stays_between_nose_and_mouth(self):
        # Each head is a source once and a target once, of a head that is unlike it.
        names = list(LIPS)
        for source, target in zip(names, names[5:] + names[:5]):
            with self.subTest(source=source, target=target):
                hair = self.client.wig(read(source), moustache(source)[1], read(target))["hair"]
                roots = strands_of(hair)[:, 0]
                levels = lip_level(target, roots)
                self.assertGreater(levels.min(), 0.25)
                self.assertLess(np.percentile(levels, 90), 1)
                self.assertLess(abs(roots[:, 0]).max(), 1.3 * LIPS[target][3])

    def test_roots_land_within_5_mm_on_another_mesh_and_exactly_on_the_same(self):
        source, (lip, _) = read(NEUTRAL), moustache(NEUTRAL)
        brows = Follicles.scatter(source, on_brows, 100, 50_000)
        both = Follicles(np.r_[lip.triangles, brows.triangles], np.r_[lip.weights, brows.weights])
        hair = both.grow(source, 0.06)
        for name in ("male", "baby", "long"):
            target = read(f"heads/makehuman_{name}.obj")
            with self.subTest(name):
                result = self.client.wig(source, hair, remeshed(target))["hair"]
                self.assertLess(
                    np.percentile(errors_of(result, both.on(target)), 95), 5 * MILLIMETRE
                )
        result = self.client.wig(source, hair, target)["hair"]
        self.assertLess(errors_of(result, both.on(target)).max(), 0.01 * MILLIMETRE)

    def test_a_mirror_image_is_not_taken_for_the_same_mesh(self):
        source, (lip, hair) = read(NEUTRAL), moustache(NEUTRAL)
        mirrored = dataclasses.replace(source, points=source.points * np.float32([-1, 1, 1]))
        result = self.client.wig(source, hair, mirrored)["hair"]
        self.assertLess(errors_of(result, lip.on(source)).max(), 2 * MILLIMETRE)

    def test_a_stated_landmark_moves_the_hair_and_one_across_the_lips_does_not_pass(self):
        source, (lip, hair) = read(NEUTRAL), moustache(NEUTRAL)
        found = landmarks_of(self.anatomy(source))
        places = {k: found[k] for k in ("nose_base", "upper_lip", "left_ear", "right_ear")}
        lowered = places | {"nose_base": found["upper_lip"], "upper_lip": found["lower_lip"]}
        frame = self.client.wig(
            source,
            hair,
            source,
            source_landmarks=named(places),
            target_landmarks=named(lowered),
            accept_poor=True,
        )
        is_central = abs(lip.on(source)[:, 0]) < 0.04
        self.assertLess(lip_level(NEUTRAL, strands_of(frame["hair"])[is_central, 0]).max(), 0.4)
        self.assertIn("misplaced_share", failed(frame))

    def test_scalp_hair_is_the_same_with_a_moustache_in_its_file(self):
        name, target = "grooms/sintel/head.obj", read("heads/lee_perry_smith.obj")
        whiskers = moustache(name)[0].grow(self.source, 0.007, points=32)
        both = sinew.Geometry.curves(np.r_[strands_of(whiskers), strands_of(self.guides)])
        together = strands_of(self.client.wig(self.source, both, target)["hair"])
        apart = [
            self.client.wig(self.source, own, target)["hair"] for own in (whiskers, self.guides)
        ]
        np.testing.assert_allclose(together, np.concatenate([*map(strands_of, apart)]), atol=1e-4)

    def test_a_long_beard_hangs_outside_the_chest_of_a_bowed_head(self):
        body = makehuman()
        hair = Follicles.scatter(body, on_chin, 30).grow(body, 2.5, fall=3, points=12)
        self.assertEqual(inside_share(body, strands_of(hair)[:, 2::3].reshape(-1, 3)), 0)
        angles = np.radians(25) * np.clip((body.points[:, 1:2] - 5.6) / 0.4, 0, 1)
        offsets = body.points - [0, 6.2, 0.2]
        moves = np.sin(angles) * np.cross([1, 0, 0], offsets) - (1 - np.cos(angles)) * offsets * [
            0,
            1,
            1,
        ]
        bowed = dataclasses.replace(body, points=body.points + moves)
        result = self.client.wig(body, hair, remeshed(bowed))["hair"]
        strands = strands_of(result)
        self.assertLess(unit(strands[:, -1] - strands[:, 0])[:, 1].max(), -0.85)
        self.assertEqual(inside_share(bowed, strands[:, 2::3].reshape(-1, 3)), 0)
        np.testing.assert_allclose(lengths_of(result), lengths_of(hair), rtol=0.1)

    def test_a_cartoon_takes_brows_over_its_eyes_and_asks_where_a_moustache_goes(self):
        source, mage = read(NEUTRAL), self.character("characters/mage.glb")
        cards = read("grooms/makehuman_cards/eyebrow001.obj")
        # His own brows are in the way, which another figure may report.
        frame = self.client.wig(source, cards, mage, accept_poor=True)
        self.assertNotIn("landmark_gap", failed(frame))
        brows = frame["hair"]
        # Model-labelled: straight over each eye, between its top and the fringe.
        heights = brows.points[abs(abs(brows.points[:, 0]) - 0.2) < 0.04, 1]
        self.assertGreater(np.median(heights), 1.67)
        self.assertLess(heights.max(), 1.85)
        frame = self.client.wig(source, moustache(NEUTRAL)[1], mage, accept_poor=True)
        self.assertIn("landmark_gap", failed(frame))

    def test_render_hair_grows_between_the_guides_of_a_moustache(self):
        name = "heads/lee_perry_smith.obj"
        frame = self.client.wig(
            read(NEUTRAL), moustache(NEUTRAL)[1], read(name), settings={"hair_grow.count": 2000}
        )
        levels = lip_level(name, strands_of(frame["hair_render"])[:, 0])
        self.assertGreater(len(levels), 1000)
        self.assertGreater(((levels > 0) & (levels < 1.2)).mean(), 0.9)

    def test_scalp_roots_land_near_their_true_places(self):
        source = read(NEUTRAL)
        scalp = Follicles.scatter(source, lambda places, _: places[:, 1] > 7.85, 200, 20_000)
        for name in ("wide", "long"):
            target = read(f"heads/makehuman_{name}.obj")
            hair = self.client.wig(source, scalp.grow(source, 0.2), remeshed(target))["hair"]
            width = np.ptp(scalp.on(target)[:, 0])
            self.assertLess(np.median(errors_of(hair, scalp.on(target))), 0.025 * width, name)


class Poses(WithCharacters):
    def test_lashes_follow_a_blink(self):
        body = makehuman()
        shut = blinking(body, 30)
        falls = np.linalg.norm(shut.points - body.points, axis=1)
        edge = triangles_of(body)[falls[triangles_of(body)].min(1) > 0.8 * falls.max()]
        lids = sinew.Geometry.mesh(body.points, edge)
        roots = Follicles.scatter(lids, lambda _, normals: normals[:, 2] > 0.5, 60, 1000)
        hair = roots.grow(body, 8 * MILLIMETRE, fall=-0.3)
        cards = read("grooms/makehuman_cards/eyelashes01.obj")
        for name, mesh in {"body.obj": body, "shot.1.obj": body, "shot.2.obj": shut}.items():
            sinew.write(name, mesh)
        sinew.write("strands.obj", hair)
        sinew.write("cards.obj", cards)
        self.sinew(
            "wig init --source body.obj --hair strands.obj cards.obj --target body.obj "
            "--animation shot.#.obj --frames 1-2 -o setup"
        )
        self.sinew("run setup/job.json --frames 2 -o out/{output}.#.obj")
        result = sinew.read("out/hair-strands.2.obj")
        self.assertLess(errors_of(result, roots.on(shut)).max(), 0.1 * MILLIMETRE)
        np.testing.assert_allclose(lengths_of(result), lengths_of(hair), rtol=0.05)
        rises = [unit(np.diff(strands_of(own), axis=1))[..., 1].mean() for own in (hair, result)]
        self.assertLess(rises[1], rises[0] - 0.25)

        moved = sinew.read("out/hair-cards.2.obj").points
        gaps = np.linalg.norm(cards.points[:, None] - body.points[None, falls > 0], axis=2)
        on_lid = gaps.min(1) < 0.3 * MILLIMETRE
        self.assertGreater(on_lid.sum(), 5)
        under = shut.points[falls > 0][gaps.argmin(1)]
        self.assertLess(np.linalg.norm(moved - under, axis=1)[on_lid].max(), MILLIMETRE)

    def test_fur_goes_to_another_pose(self):
        for name, clip, length in [
            ("bodies/Fox.glb", "Run", 3),
            ("bodies/makehuman/moves.glb", "crouch", 0.02),
        ]:
            with self.subTest(name):
                rig = sinew.Rig()
                rig.upload("rigged", sinew.read(DATA / name, character=True, clip=clip))
                rig.add_output(
                    "posed", rig.add("posed", "skinning", character=sinew.Input("rigged"))
                )
                rest, posed = read(name), self.client.solve(rig, time=12)["posed"]
                top = rest.points[:, 1].max() - (0 if "Fox" in name else 0.28)
                roots = Follicles.scatter(
                    rest, lambda places, _, top=top: places[:, 1] < top, 2000, 4000
                )
                fur = roots.grow(rest, length, fall=0)
                result = self.client.wig(rest, fur, posed)["hair"]
                self.assertLess(
                    np.percentile(errors_of(result, roots.on(posed)), 99), 0.01 * length
                )
                np.testing.assert_allclose(lengths_of(result), length, rtol=0.1)
                steps = unit(np.diff(strands_of(result), axis=1))[:, 0]
                self.assertGreater(np.percentile((steps * roots.normals(posed)).sum(1), 10), 0.85)
