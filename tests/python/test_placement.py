"""A set-up follows its character. The truth is the unplaced result, placed by NumPy."""

import dataclasses
import json
from pathlib import Path

import numpy as np

import sinew
from shots import SOLVERS, Glb, ShotCase, gap, matrix, moved, quaternion, volume

TURN = quaternion((1, 2, 3), 130)
PLACES = {
    "nudged": {"translation": (0.01, 0, 0)},
    "moved": {"translation": (2, 0, -1)},
    "turned and scaled": {"translation": (0, 30, 5), "rotation": TURN, "scale": (100, 100, 100)},
    "shrunk": {"scale": (0.01, 0.01, 0.01)},
    "stretched": {"translation": (1, 0, 0), "rotation": TURN, "scale": (1, 2, 0.7)},
    "mirrored": {"translation": (0, 1, 0), "rotation": TURN, "scale": (-1, 1, 1)},
}
PARTS = ("skin", "muscles", "bones")
TOLERANCE = 1e-4  # A tenth of a millimetre, on the character as it was set up.
Y_TO_Z = matrix(rotation=quaternion((1, 0, 0), 90))


def write_stage(place, metadata=""):
    rows = ", ".join(str(tuple(map(float, row))) for row in place.T)
    Path("job/shot.usda").write_text(f"""#usda 1.0
        (
            startTimeCode = 1
            endTimeCode = 48
            {metadata or "metersPerUnit = 1"}
        )
        def Xform "top" {{
            matrix4d xformOp:transform = ({rows})
            uniform token[] xformOpOrder = ["xformOp:transform"]
            def Xform "hero" (references = @asset.usda@) {{}}
        }}""")


class Skins(ShotCase):
    def assert_placed(self, got, usual, place, outputs=PARTS, tolerance=TOLERANCE):
        for name in outputs:
            back = moved(got[name].points, np.linalg.inv(place))
            self.assertLess(gap(back, usual[name].points), tolerance, name)
            self.assertGreater(volume(got[name]), 0, name)

    def check(self, time, shots, usual=None):
        """Each shot is a name, a rig and its placement."""
        usual = usual or self.edited()
        wanted = {solver: self.solve(usual, time, PARTS, solver) for solver in SOLVERS}
        for name, rig, place in shots:
            for solver in SOLVERS:
                with self.subTest(name, solver=solver):
                    self.assert_placed(self.solve(rig, time, PARTS, solver), wanted[solver], place)

    def under_top_nodes(self, places):
        for name, fields in places.items():
            Glb("job/arm.glb").add_top_node(**fields).write("job/shot.glb")
            yield name, self.edited(path="shot.glb"), matrix(**fields)

    def test_the_example_follows_a_top_node_of_gltf(self):
        self.sinew("example skin job")
        self.check(5, self.under_top_nodes(PLACES))

    def test_a_job_of_release_1_follows_too(self):
        self.stored_job("skin")
        self.check(5, self.under_top_nodes(PLACES))

    def test_a_job_that_was_set_up_in_one_shot_moves_to_another(self):
        self.stored_job("skin")
        first, second = PLACES["stretched"] | {"scale": (2, 2, 2)}, PLACES["moved"]
        Glb("job/arm.glb").add_top_node(**first).write("first.glb")
        Glb("job/arm.glb").add_top_node(**second).write("second.glb")
        Path("job").rename("old")
        self.sinew("skin init first.glb -o job")
        place = matrix(**second) @ np.linalg.inv(matrix(**first))
        self.check(5, [("second", self.edited(path="../second.glb"), place)])

    def test_it_follows_a_usd_shot_of_any_units_and_axes(self):
        self.stored_job("skin")
        self.sinew("convert job/arm.glb job/asset.usda")

        def shots():
            for name, fields in PLACES.items():
                write_stage(matrix(**fields))
                yield name, self.edited(path="shot.usda"), matrix(**fields)
            place = matrix(scale=(100, 100, 100)) @ Y_TO_Z
            write_stage(place, 'metersPerUnit = 0.01\nupAxis = "Z"')
            yield "centimetres", self.edited(path="shot.usda"), place

        self.check(5, shots())

    def test_a_z_up_asset_follows_a_y_up_shot(self):
        self.stored_job("skin")
        self.sinew("convert job/arm.glb asset.usda --to-up z")
        Path("job").rename("old")
        self.sinew("skin init asset.usda -o job")
        usual, place = self.edited(), np.linalg.inv(Y_TO_Z)
        Path("asset.usda").rename("job/asset.usda")
        write_stage(place)
        self.check(5, [("Y up", self.edited(path="shot.usda"), place)], usual)

    def test_it_follows_the_fields_of_its_file_and_its_job(self):
        self.stored_job("skin")
        Path("job/set.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        rig = json.loads(Path("job/job.json").read_text())["rig"]
        rig["nodes"].insert(
            0, {"name": "set", "file": {"path": "set.obj", "units": "m", "up": "z"}}
        )
        self.check(
            5,
            [
                ("offset", self.edited(offset={"x": 2}), matrix((2, 0, 0))),
                ("scale", self.edited(scale=3), matrix(scale=(3, 3, 3))),
                ("mirror", self.edited(mirror="z"), matrix(scale=(1, 1, -1))),
                ("up", self.edited(up="z"), matrix()),
                ("units", self.edited(units="cm"), matrix()),
                ("job's units", self.edited(job={"units": "cm"}), matrix(scale=[100] * 3)),
                (
                    "both units",
                    self.edited(job={"units": "m"}, units="dm"),
                    matrix(scale=[0.1] * 3),
                ),
                ("job's axes", self.edited(job={"rig": rig}), Y_TO_Z),
            ],
        )

    def test_it_follows_a_placement_that_only_keys_give(self):
        self.stored_job("skin")

        def shots():
            for name, fields in PLACES.items():
                glb = Glb("job/arm.glb").add_top_node()
                for path, value in fields.items():
                    glb.key("top", path, {1: value, 7: value})
                glb.write("job/shot.glb")
                yield name, self.edited(path="shot.glb"), matrix(**fields)

        self.check(5, shots())

    def test_it_follows_a_placement_that_moves(self):
        self.stored_job("skin")
        last = {
            "translation": (2.2, 0, 0),
            "rotation": quaternion((0, 1, 0), 20),
            "scale": (1.3, 1.1, 1),
        }
        glb = Glb("job/arm.glb").add_top_node(translation=(2, 0, 0))
        for path, first in {
            "translation": (2, 0, 0),
            "rotation": (0, 0, 0, 1),
            "scale": (1, 1, 1),
        }.items():
            glb.key("top", path, {1: first, 7: last[path]})
        glb.write("job/shot.glb")
        # Skin with mass lags a little behind what moves it.
        for solver, tolerance in {"static": TOLERANCE, "dynamic": 0.003}.items():
            got = self.solve(self.edited(path="shot.glb"), 7, PARTS, solver)
            usual = self.solve(self.edited(), 7, PARTS, solver)
            self.assert_placed(got, usual, matrix(**last), tolerance=tolerance)

    def test_muscles_alone_follow_from_the_command_line(self):
        self.stored_job("skin")
        self.sinew("run job/job.json --frames 5 --output muscles -o usual.ply")
        self.sinew(
            "run job/job.json --frames 5 --output muscles -o far.ply --set character.offset.y=2"
        )
        self.assertLess(
            gap(sinew.read("far.ply").points - (0, 2, 0), sinew.read("usual.ply").points), TOLERANCE
        )

    def test_a_partly_remodelled_character_is_still_placed_exactly(self):
        self.stored_job("skin")
        usual = self.solve(self.edited(), 5, PARTS)
        Glb("job/arm.glb").add_top_node(**PLACES["stretched"]).write("job/shot.glb")
        rig = self.edited(path="shot.glb")
        character = rig.value("character")
        points = character.mesh.points.copy()
        points[-50:] += 0.02
        mesh = dataclasses.replace(character.mesh, points=points)
        rig.upload("character", dataclasses.replace(character, mesh=mesh))
        got = self.client.solve(rig, 5, ["muscles", "bones"])
        self.assert_placed(got, usual, matrix(**PLACES["stretched"]), ["muscles", "bones"])

    def test_a_rig_of_python_follows_or_is_refused(self):
        self.stored_job("skin")
        Glb("job/arm.glb").add_top_node(**PLACES["moved"]).write("job/shot.glb")
        own, placed = (
            self.edited(path=path).value("character") for path in ("arm.glb", "shot.glb")
        )
        found = self.client.solve(sinew.rigs.skin_proposal(own), 1, ["muscles", "bones", "maps"])
        setup = sinew.rigs.proposed_muscles(found), found["bones"], found["maps"]
        shot = "python", sinew.rigs.skin(placed, *setup), matrix(**PLACES["moved"])
        self.check(5, [shot], sinew.rigs.skin(own, *setup))
        with self.assertRaisesRegex(sinew.InputError, "lie off it.*setup_mesh"):
            self.client.solve(sinew.rigs.skin(placed, *setup[:2]), 5)

    def test_a_render_mesh_and_what_has_no_rest_input_follow(self):
        self.stored_job("skin")
        self.sinew("convert job/maps.ply job/render.obj")
        text = json.loads(Path("job/job.json").read_text())
        [skin] = [node["skin"] for node in text["rig"]["nodes"] if node["name"] == "skin"]
        for beneath in skin["beneath"]:
            del beneath["rest"]
        inputs = {"geometry": {"node": "render_rest"}, "posed_surface": {"node": "skin"}}
        inputs["rest_surface"] = {"node": "skinned", "output": "rest"}
        text["rig"]["nodes"] += [
            {
                "name": "render_rest",
                "file": {"path": "render.obj", "space_of": "character", "scale": 1.1},
            },
            {"name": "render", "follow_surface": inputs},
        ]
        text["rig"]["outputs"].append({"name": "render", "from": {"node": "render"}})
        outputs = ["skin", "render"]
        usual = self.solve(self.edited(job=text), 5, outputs)
        got = self.solve(self.edited(job=text | {"units": "cm"}, offset={"x": 300}), 5, outputs)
        self.assert_placed(got, usual, matrix((300, 0, 0), scale=[100] * 3), outputs)

    def test_a_mesh_from_the_characters_own_file_is_placed_once(self):
        self.stored_job("skin")
        Glb("job/arm.glb").add_top_node(**PLACES["mirrored"]).write("job/arm.glb")
        text = json.loads(Path("job/job.json").read_text())
        inputs = {"geometry": {"node": "own"}, "posed_surface": {"node": "skin"}}
        inputs["rest_surface"] = {"node": "skinned", "output": "rest"}
        text["rig"]["nodes"] += [
            {"name": "own", "file": {"path": "arm.glb", "space_of": "character"}},
            {"name": "render", "follow_surface": inputs},
        ]
        text["rig"]["outputs"].append({"name": "render", "from": {"node": "render"}})
        frame = self.solve(self.edited(job=text), 5, ["skin", "render"])
        self.assertLess(gap(frame["render"].points, frame["skin"].points), TOLERANCE)

    def test_the_creature_takes_its_hair_and_tail_along(self):
        self.sinew("example creature job")
        outputs = ["skin", "hair", "feathers"]
        usual = self.solve(self.edited(), 20, outputs)
        fields = {
            "translation": (3, 0, 1),
            "rotation": quaternion((0, 1, 0), 100),
            "scale": (2, 2, 2),
        }
        Glb("job/strongman.glb").add_top_node(**fields).write("job/shot.glb")
        got = self.solve(self.edited(path="shot.glb"), 20, outputs)
        for name in outputs:
            back = moved(got[name].points, np.linalg.inv(matrix(**fields)))
            self.assertLess(gap(back, usual[name].points), 10 * TOLERANCE, name)
        with self.assertRaisesRegex(sinew.InputError, "mirror image"):
            self.client.solve(self.edited(mirror="x"), 20, "hair")


class OtherSetUps(ShotCase):
    def placed(self, rig, nodes, place):
        rig = rig.copy()
        for node in nodes:
            value = rig.value(node)
            rig.upload(node, dataclasses.replace(value, points=moved(value.points, place)))
        return rig

    def test_a_wig_follows_its_target_and_is_not_left_behind_by_its_source(self):
        self.stored_job("wig")
        rig = sinew.load_job("job/job.json")
        usual = self.solve(rig, 1, "hair")["hair"].points
        place = matrix((5, 1, 0), scale=(3, 3, 3))
        rig.upload("animated_target", rig.value("target"))
        got = self.solve(self.placed(rig, ["target", "animated_target"], place), 1, "hair")
        self.assertLess(gap(moved(got["hair"].points, np.linalg.inv(place)), usual), 0.02)
        nudged = self.placed(rig, ["source", "hair"], matrix((0.03, 0, 0)))
        self.assertIn("curvenet lies off the source", self.complaints(nudged, "hair"))

    def test_a_profile_mover_is_placed_with_its_net_or_refused(self):
        self.stored_job("profile")
        rig, place = sinew.load_job("job/job.json"), matrix(**PLACES["turned and scaled"])
        usual = self.solve(rig, 3, "surface")["surface"].points
        rig.upload("pose", sinew.read("job/net.0003.obj", kind="curves"))
        for nodes in (["pose"], ["pose", "net", "sheet"]):
            got = self.solve(self.placed(rig, nodes, place), 3, "surface")["surface"].points
            self.assertLess(gap(moved(got, np.linalg.inv(place)), usual), TOLERANCE)
        with self.assertRaisesRegex(sinew.InputError, "off the surface"):
            self.client.solve(self.placed(rig, ["sheet"], matrix((0, 0, 2))), 3, "surface")
