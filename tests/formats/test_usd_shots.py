"""A shot's cache is a layer over its USD asset."""

import json

import numpy as np
from pxr import Usd, UsdGeom
from usd_support import UsdCase, evaluated, world_points


class Shots(UsdCase):
    def setUp(self):
        super().setUp()
        self.asset = self.hero()
        self.pose()

    def pose(self, **fields):
        skinning = ("skinning", {"character": "hero"})
        self.job({"hero": {"path": "assets/hero.usda", **fields}}, skin=skinning, again=skinning)

    def run_job(self, frames, *words):
        return self.sinew("run", "job.json", f"--frames={frames}", "-o", *words).stderr

    def assert_plays(self, name, frames=range(101, 106), lag=0):
        stage = self.checked(name)
        self.assert_is_hero(stage)
        self.assertEqual(
            (stage.GetStartTimeCode(), stage.GetEndTimeCode()), (frames[0], frames[-1])
        )
        body = UsdGeom.Mesh.Get(stage, "/Hero/Body")
        for attribute in (body.GetPointsAttr(), body.GetExtentAttr(), body.GetVelocitiesAttr()):
            self.assertEqual(attribute.GetTimeSamples(), list(frames))
        for frame in frames:
            truth = evaluated(self.asset, frame + lag)
            self.assert_near(evaluated(self.folder / name, frame), truth)
            self.assert_near(world_points(body.GetPrim(), frame), truth[:8])
            box = UsdGeom.BBoxCache(frame, ["default"]).ComputeWorldBound(stage.GetDefaultPrim())
            box = box.ComputeAlignedRange()
            self.assertTrue(
                (truth > np.array(box.min) - 1e-4).all()
                and (truth < np.array(box.max) + 1e-4).all()
            )
        before, after = (
            np.array(body.GetPointsAttr().Get(frame)) for frame in (frames[0], frames[2])
        )
        self.assert_near(body.GetVelocitiesAttr().Get(frames[1]), (after - before) * 12, 1e-2)
        # The eye turns by its own transform, so its points are at rest in its own space.
        eye = UsdGeom.Mesh.Get(stage, "/Hero/Eye")
        self.assert_near(eye.GetVelocitiesAttr().Get(frames[1]), np.zeros((4, 3)), 1e-2)

    def test_it_holds_only_overrides_and_is_not_skinned_again(self):
        self.assertEqual(self.run_job("101-105", "out/shot.usda"), "")
        self.assert_plays("out/shot.usda")
        layer = self.stage.GetRootLayer()
        self.assertEqual(list(layer.subLayerPaths), ["../assets/hero.usda"])
        self.assertNotIn("def ", layer.ExportToString())
        self.sinew("convert", "out/shot.usda", "back.###.obj")
        self.assert_near(self.obj_points("back.104.obj"), evaluated(self.asset, 104))

    def test_the_asset_is_shifted_to_the_jobs_frames(self):
        self.pose(start_frame=1)
        self.run_job("1-5", "shot.usdc")
        self.assert_plays("shot.usdc", range(1, 6), lag=100)

    def test_instances_on_a_turntable_at_another_rate(self):
        body = """def Xform "Set" {
            float xformOp:rotateY.timeSamples = {1001: 0, 1005: 90}
            uniform token[] xformOpOrder = ["xformOp:rotateY"]
            def "A" (instanceable = true; payload = @assets/hero.usda@ (offset=900; scale=0.8)) {}
            def "B" (instanceable = true; payload = @assets/hero.usda@ (offset=901; scale=0.8)) {}
        }"""
        timing = "startTimeCode = 1001; endTimeCode = 1005; timeCodesPerSecond = 30"
        source = self.stage_file("the set.usda", body, f'{timing}; defaultPrim = "Set"')
        self.pose(path=source.name, start_frame=1)
        job = json.loads((self.folder / "job.json").read_text())
        job["rig"]["frames_per_second"] = 15
        self.write("job.json", json.dumps(job))
        self.assertEqual(self.run_job("1-3", "shot.usdc"), "")
        turn = self.checked("shot.usdc").GetAttributeAtPath("/Set.xformOp:rotateY")
        self.assertEqual(turn.GetTimeSamples(), [1, 3])
        # OpenUSD blends the joints' scales as 16-bit floats.
        self.assert_near(evaluated(self.folder / "shot.usdc", 2), evaluated(source, 1003), 1e-3)

    def test_pieces_and_single_frames_add_up_to_the_whole(self):
        self.run_job("101-105", "whole.usda")
        for name in ("added.usda", "added.usdz"):
            for frames in ("102", "101", "104-105", "103"):
                self.run_job(frames, name, "--resume")
            self.assert_plays(name)
        whole = self.open("whole.usda")
        added = Usd.Stage.Open(str(self.folder / "added.usda"))
        for name in ("points", "velocities", "primvars:normals"):
            for frame in (101, 103, 105):
                values = (
                    own.GetAttributeAtPath(f"/Hero/Body.{name}").Get(frame)
                    for own in (added, whole)
                )
                self.assert_near(*map(np.array, values), 1e-2)

    def test_frames_are_stitched_over_the_asset(self):
        self.pose(start_frame=1)
        for frames in ("4-5", "1-3"):
            self.run_job(frames, "out/frames/f.####.usdc", "--stitch", "out/shot.usda")
        self.assert_plays("out/shot.usda", range(1, 6), lag=100)
        self.assert_near(
            evaluated(self.folder / "out/frames/f.0002.usdc", 2), evaluated(self.asset, 102)
        )

    def test_only_the_selected_parts_show_in_the_jobs_units(self):
        self.pose(parts="Body")
        job = json.loads((self.folder / "job.json").read_text())
        self.write("job.json", json.dumps(job | {"units": "cm"}))
        self.run_job("101-103", "shot.usda")
        self.assertEqual(UsdGeom.GetStageMetersPerUnit(self.checked("shot.usda")), 0.01)
        self.assert_near(
            evaluated(self.folder / "shot.usda", 103), 100 * evaluated(self.asset, 103)[:8], 1e-2
        )

    def test_outputs_that_share_a_file_each_have_their_own_prim(self):
        for frames, time in [("101-103", 103), ("102", 102)]:
            told = self.run_job(frames, f"{time}.usda", "--output=skin", "--output=again")
            self.assertIn("cameras (Portrait)", told)
            stage = self.checked(f"{time}.usda")
            for output in ("skin", "again"):
                body = stage.GetPrimAtPath(f"/World/{output}/Body")
                self.assert_near(world_points(body, time), evaluated(self.asset, time)[:8])

    def test_a_dynamic_skin_keeps_its_own_velocities(self):
        self.sinew("example", "skin", "arm")
        self.sinew("convert", "arm/arm.glb", "arm/arm.usdc")
        settings = [
            "--set=character.path=arm/arm.usdc",
            "--set=skin.solver=dynamic",
            "--frames=2-3",
        ]
        for name in ("shot.usdc", "f.#.ply"):
            self.sinew("run", "arm/job.json", *settings, "-o", name)
        self.sinew("convert", "f.3.ply", "plain.usdc")
        plain = Usd.Stage.Open(str(self.folder / "plain.usdc"))
        arm = self.checked("shot.usdc").GetPrimAtPath("/World/mesh/arm")
        for name in ("points", "velocities"):
            truth = plain.GetAttributeAtPath(f"/World/mesh.{name}").Get()
            self.assert_near(np.array(arm.GetAttribute(name).Get(3)), np.array(truth))
