"""`sinew convert` from glTF to glTF."""

import copy

import numpy as np
from gltf_support import INPUTS, Gltf, GltfCase, character, png, quaternion


class Copies(GltfCase):
    def converted(self, file, selection="", *options, name="b.glb"):
        source = file.save(self.folder / "a.glb")
        self.said = self.sinew("convert", f"{source}{selection}", name, *options).stderr
        return self.valid(name)

    def assert_same(self, result, source):
        for key in source.json.keys() - {"accessors", "bufferViews", "buffers", "images"}:
            self.assertEqual(result[key], source[key], key)
        self.assertEqual(len(result["accessors"]), len(source["accessors"]))
        for k in range(len(source["accessors"])):
            self.assert_near(result.array(k), source.array(k), 0)
        for k in range(len(source["images"])):
            self.assertEqual(result.image(k), source.image(k))

    def test_everything_is_kept(self):
        for name in ("card.gltf", "skinned_no_clip.gltf", "animation_pointer.gltf"):
            for output in ("out/a.glb", "out/a.gltf"):
                self.assertEqual(self.sinew("convert", INPUTS / name, output).stderr, "")
                self.assert_same(self.valid(output), Gltf(INPUTS / name))

    def test_an_unknown_extension_keeps_its_data_and_its_numbers(self):
        file = character()
        own = {"bufferView": file.add_view(b"twelve bytes"), "accessor": file.add([4, 5, 6])}
        file.json |= {"extensions": {"ACME_cloth": own}, "extensionsUsed": ["ACME_cloth"]}
        self.assert_same(self.converted(file), file)
        result = self.converted(file, ":Ring")
        self.assertEqual(result.view(own["bufferView"]), b"twelve bytes")
        self.assert_near(result.array(own["accessor"])[:, 0], [4, 5, 6])
        self.assertEqual(set(result.shown().objects), {"Ring"})

    def test_real_characters_are_kept(self):
        for name in ("characters/sintel.glb", "characters/kenney/character.glb", "bodies/Fox.glb"):
            self.assertEqual(self.sinew("convert", self.data(name), "a.gltf").stderr, "")
            self.assert_same(self.valid("a.gltf"), Gltf(self.data(name)))

    def test_a_selection_takes_only_what_its_parts_need(self):
        file = character()
        whole = file.shown(0, 1)
        result = self.converted(file, ":!Ring")
        self.assertEqual(result.names("nodes"), ["Rig", "Limb", "shoulder", "elbow", "Shot"])
        self.assertEqual(
            result.names("materials") + result.names("images"), ["Sleeve", "Skin", "cloth"]
        )
        self.assert_near(result.shown(0, 1).points, whole.points[whole.objects == "Limb"])
        result = self.converted(file, ":Ring")
        self.assertEqual((result.names("meshes"), result["skins"]), (["ring"], []))
        self.assertEqual(result.image(0), file.image(1))
        self.assert_near(result.shown(0, 1).points, whole.points[whole.objects == "Ring"])
        half = self.converted(file, ":Skin").shown(0, 1)
        self.assertEqual(len(half.points), 84)
        self.assert_near(half.points[half.faces], whole.points[whole.faces[144:288]])

    def test_a_vrm_forgets_the_meshes_that_are_left_out(self):
        file = character()
        binds = [{"mesh": 0, "index": 0, "weight": 100}]
        vrm = {"blendShapeMaster": {"blendShapeGroups": [{"binds": binds}]}}
        vrm["firstPerson"] = {
            "meshAnnotations": [{"mesh": 0}, {"mesh": 1, "firstPersonFlag": "Both"}]
        }
        file.json["extensions"] = {"VRM": vrm}
        result = self.converted(file, ":Ring", name="b.vrm")
        self.assertEqual(result.names("nodes"), file.names("nodes"))
        kept = result["extensions"]["VRM"]
        self.assertEqual(
            kept["firstPerson"]["meshAnnotations"], [{"mesh": 0, "firstPersonFlag": "Both"}]
        )
        self.assertEqual(kept["blendShapeMaster"]["blendShapeGroups"], [{"binds": []}])

    def test_one_clip(self):
        file = character()
        result = self.converted(file, "", "--clip", "twist")
        self.assertEqual(result.names("animations"), ["twist"])
        self.assert_near(result.shown(0, 1).points, file.shown(1, 1).points)

    def test_a_change_of_space_takes_clips_and_cameras_along(self):
        file = character()
        file.add_clip("hop", (0, "translation", [0, 1], [[0, 0, 0], [0, 1, 2]]))
        file["animations"][2]["channels"].append(
            {"sampler": 0, "target": {"node": 5, "path": "translation"}}
        )
        for options, change in (
            (["--from-up=z", "--from-units=cm"], lambda p: p[:, [0, 2, 1]] * [0.01, 0.01, -0.01]),
            (["--from-mirror=x", "--from-offset=1,2,3"], lambda p: p * [-1, 1, 1] + [1, 2, 3]),
            (["--to-up=z", "--to-units=cm"], lambda p: p),
        ):
            result = self.converted(file, "", *options)
            self.assertEqual(result.names("nodes"), file.names("nodes"))
            for clip in (0, 2):
                self.assert_near(result.shown(clip, 1).points, change(file.shown(clip, 1).points))
            self.assert_near(result.places(2, 1)[5][None, :3, 3], change(np.array([[0, 1, 2]])))
            self.assert_near(self.points("b.glb"), change(file.shown().points))

    def test_what_the_specification_forbids_is_mended(self):
        file = character()
        attributes = file["meshes"][0]["primitives"][0]["attributes"]
        attributes["WEIGHTS_0"] = file.add(
            0.7 * file.array(attributes["WEIGHTS_0"]) + [0, 0, 0.1, 0]
        )
        attributes["NORMAL"] = file.add(2 * file.array(attributes["NORMAL"]))
        file["accessors"][attributes["POSITION"]]["max"] = [0, 0, 0]
        file["skins"][0]["skeleton"] = 4
        file.node("Rig")["children"] = [1, 2, 3]
        file.node("shoulder")["children"] = []
        file["nodes"][3] = {
            "name": "elbow",
            "children": [4],
            "matrix": [*np.eye(4).ravel()[:13], 1, 0, 1],
        }
        file["nodes"][4] = {
            "name": "Ring",
            "mesh": 1,
            "matrix": [1, 0, 0, 0, 0.5, *np.eye(4).ravel()[5:]],
        }
        turns = np.array([[0, 0, 0, 2], quaternion([1, 0, 0], 30), quaternion([1, 0, 0], 60)])
        file.add_clip("jerk", (2, "rotation", [0, 1, 1], turns))
        expected = copy.deepcopy(file)
        del expected["nodes"][3]["matrix"]
        result = self.converted(file)
        self.assert_near(result.shown(0, 1).points, expected.shown(0, 1).points)
        for words in ("skin weights", "normals", "key times", "rotations"):
            self.assertIn(words, self.said)

    def test_only_images_are_taken_from_beside_a_file(self):
        file = character()
        self.write("notes.png", "Not for anyone else to read.")
        self.write("maps/my gold.png", png([[9]]))
        file.json["images"] = [{"uri": "../notes.png"}, {"uri": "..\\maps\\my%20gold.png"}]
        self.write("in/a.glb", b"")
        said = self.sinew("convert", file.save(self.folder / "in/a.glb"), "out/b.gltf").stderr
        self.assertIn("notes.png are missing or are not images", said)
        result = self.valid("out/b.gltf")
        self.assertNotIn(b"anyone", result.image(0))
        self.assertEqual(result.image(1), png([[9]]))
        self.assertRegex(result["images"][1]["uri"], r"^my%20gold-\w+\.png$")

    def test_a_clip_from_another_file_takes_the_place_of_its_own(self):
        played = character()
        played.save(self.folder / "moves.glb")
        file = character()
        del file["animations"][0]
        result = self.converted(file, "", "--animation=moves.glb:bend")
        self.assertEqual(result.names("animations"), ["bend"])
        self.assertEqual(result["materials"], file["materials"])
        self.assert_near(result.shown(0, 1).points, played.shown(0, 1).points, 1e-3)
