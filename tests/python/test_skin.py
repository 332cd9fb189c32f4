"""The skin under scaled joints, and with keyed forces."""

import numpy as np

import sinew
from shots import SOLVERS, Glb, ShotCase, gap, quaternion, volume

OUTPUTS = ["skin", "skinned", "muscles"]


class JointScales(ShotCase):
    def setUp(self):
        super().setUp()
        self.sinew("example skin job")
        character = self.edited().value("character")
        # Of each point, the share that the forearm and the hand carry.
        below = [k for k, joint in enumerate(character.joints) if joint.name in ("forearm", "hand")]
        self.share = (character.weights * np.isin(character.influences, below)).sum(axis=1)
        self.forearm = self.share > 1 - 1e-6
        self.upper_arm = character.mesh.points[:, 0] < 0.17

    def scaled(self, keys, interpolation="LINEAR"):
        Glb("job/arm.glb").key("forearm", "scale", keys, interpolation).write("job/shot.glb")
        return self.edited(path="shot.glb")

    def test_a_forearm_keyed_to_nothing_vanishes(self):
        for interpolation in ("LINEAR", "STEP"):
            rig = self.scaled({1: (1, 1, 1), 12: (0, 0, 0)}, interpolation)
            for solver in SOLVERS:
                for time in (12, 20):
                    with self.subTest(interpolation, solver=solver, time=time):
                        frame = self.solve(rig, time, OUTPUTS, solver)
                        skin, plain = frame["skin"].points, frame["skinned"].points
                        self.assertLess(np.ptp(skin[self.forearm], axis=0).max(), 1e-6)
                        self.assertLess(gap(skin[self.share > 0.5], plain[self.share > 0.5]), 1e-4)

    def test_flesh_is_scaled_with_its_joint_and_no_other(self):
        for solver in SOLVERS:
            usual = self.solve(self.edited(), 24, OUTPUTS, solver)
            bulge = np.linalg.norm(usual["skin"].points - usual["skinned"].points, axis=1)
            for scale in (
                [0] * 3,
                [0.05] * 3,
                [0.5] * 3,
                [3] * 3,
                (1.5, 0.6, 1),
                (1, 0, 0),
                (1, 1, -1),
            ):
                with self.subTest(solver=solver, scale=scale):
                    frame = self.solve(self.scaled({1: scale, 48: scale}), 24, OUTPUTS, solver)
                    skin, most = frame["skin"].points, np.abs(scale).max()
                    own = np.linalg.norm(skin - frame["skinned"].points, axis=1)
                    self.assertLess(
                        gap(skin[self.upper_arm], usual["skin"].points[self.upper_arm]),
                        0.1 * bulge.max(),
                    )
                    self.assertLess(own.max(), 1.2 * max(most, 1) * bulge.max())
                    if len(set(scale)) == 1:
                        wanted = most * bulge[self.forearm]
                        self.assertLessEqual(
                            np.abs(own[self.forearm] - wanted).max(),
                            0.2 * most * bulge.max() + 1e-6,
                        )

    def test_it_does_not_pop_as_it_shrinks_away(self):
        rig = self.scaled({24: (0.1, 0.1, 0.1), 27: (0, 0, 0)})
        frames = [self.solve(rig, time, OUTPUTS) for time in np.linspace(24, 27, 13)]
        offsets = [frame["skin"].points - frame["skinned"].points for frame in frames]
        self.assertLess(max(map(gap, offsets, offsets[1:])), 0.001)

    def test_a_whole_character_vanishes_and_comes_back(self):
        keys = {1: (1, 1, 1), 4: (0, 0, 0), 8: (0, 0, 0), 12: (1, 1, 1)}
        Glb("job/arm.glb").key("shoulder", "scale", keys).write("job/shot.glb")
        for solver in SOLVERS:
            rig = self.edited(path="shot.glb")
            gone = self.solve(rig, 6, OUTPUTS, solver)
            self.assertLess(np.ptp(gone["skin"].points, axis=0).max(), 1e-6)
            self.assertEqual(volume(gone["muscles"]), 0)
            usual = self.solve(self.edited(), 26, OUTPUTS, solver)["skin"].points
            self.assertLess(gap(self.solve(rig, 26, OUTPUTS, solver)["skin"].points, usual), 1e-4)


class Figures(ShotCase):
    def test_a_forearm_that_is_folded_into_its_upper_arm_fails(self):
        self.sinew("example skin job")
        glb = Glb("job/arm.glb")
        glb.json["animations"][0]["channels"].clear()
        glb.key("forearm", "rotation", {1: quaternion((0, 0, 1), 165)}).write("job/shot.glb")
        self.assertIn("overlap", self.complaints(self.edited(path="shot.glb"), "skin"))

    def test_skin_that_is_sucked_inside_out_fails(self):
        self.sinew("example skin job")
        rig = self.edited()
        rig.set("skin.beneath", [])
        rig.set("skin.pressure_acceleration", -400)
        self.assertIn("crumpled_area", self.complaints(rig, "skin"))


class Forces(ShotCase):
    def setUp(self):
        super().setUp()
        self.stored_job("skin")

    def skin(self, time, solver, keys=None, **numbers):
        rig = self.edited()
        for name, number in numbers.items():
            rig.set(f"skin.{name}", number)
        for name, own in (keys or {}).items():
            rig.key(f"skin.{name}", own)
        return self.solve(rig, time, "skin", solver)["skin"].points

    def test_dynamic_skin_settles_as_its_keys_say_and_is_not_changed_before_them(self):
        keys = {"stretch": {3: 1, 6: 40}}
        np.testing.assert_array_equal(self.skin(3, "dynamic", keys), self.skin(3, "dynamic"))
        stiff = self.skin(18, "dynamic", stretch=40)
        self.assertLess(
            gap(self.skin(18, "dynamic", keys), stiff), gap(self.skin(18, "dynamic"), stiff) / 50
        )

    def test_a_number_scales_the_map_that_paints_its_force(self):
        rig = self.edited()
        maps = rig.value("maps")
        slide = maps.attributes["slide"].values
        maps.attributes["slide"] = sinew.Attribute(0.2 * slide / slide.max())
        rig.upload("maps", maps)
        repainted = self.solve(rig, 7, "skin")["skin"].points
        self.assertLess(gap(self.skin(7, "static", slide=0.2), repainted), 1e-6)
        self.assertGreater(gap(self.skin(7, "static"), repainted), 1e-4)
