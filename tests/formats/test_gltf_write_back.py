"""A deformed glTF file is that file with new points."""

import json

import numpy as np
from gltf_support import (
    INPUTS,
    Gltf,
    GltfCase,
    character,
    mapped,
    matrix_of,
    quaternion,
    tube,
    unit,
)

SIMILARITY = matrix_of(
    {"translation": [0.3, -0.2, 0.5], "rotation": quaternion([1, 3, 1], 25), "scale": 1.5}
)


def bent(points):
    x, y, z = points.T
    return np.c_[1.2 * x + 0.15 * y**2, 1.1 * y, z + 0.1 * np.sin(2 * y)]


class WriteBack(GltfCase):
    def run_job(self, nodes, *outputs, frames="1"):
        rig = {"nodes": nodes, "outputs": [{"name": "out", "from": {"node": nodes[-1]["name"]}}]}
        self.write("job.json", json.dumps({"format_version": 1, "frames": frames, "rig": rig}))
        self.said = "".join(self.sinew("run", "job.json", "-o", name).stderr for name in outputs)

    def follow(self, source, move, *, output="b.glb", **fields):
        """The file follows a cage that `move` moves. Returns it, and the same result's points."""
        cage = tube()
        points = cage.points * [6, 2, 6] - [0, 1, 0]
        self.write_mesh("rest.obj", points, cage.faces)
        self.write_mesh("posed.obj", move(points), cage.faces)
        nodes = [{"name": "geometry", "file": {"path": str(source)} | fields}]
        nodes += [{"name": f"{n}_surface", "file": {"path": f"{n}.obj"}} for n in ("rest", "posed")]
        inputs = {node["name"]: {"node": node["name"]} for node in nodes}
        self.run_job([*nodes, {"name": "follow", "follow_surface": inputs}], "b.ply")
        self.run_job([*nodes, {"name": "follow", "follow_surface": inputs}], output)
        return self.valid(output), self.points("b.ply")

    def saved(self, file):
        return file.save(self.folder / "a.glb")

    def assert_same_asset(self, result, source):
        for key in ("materials", "textures", "samplers", "cameras", "scenes"):
            self.assertEqual(result[key], source[key], key)
        for key in ("nodes", "meshes", "animations"):
            self.assertEqual(result.names(key), source.names(key))
        for key in ("children", "extras", "mesh", "skin"):
            self.assertEqual(
                *([node.get(key) for node in own["nodes"]] for own in (result, source))
            )
        for k in range(len(source["images"])):
            self.assertEqual(result.image(k), source.image(k))
        for new, old in zip(result["meshes"], source["meshes"], strict=True):
            self.assertEqual(new.get("extras"), old.get("extras"))
            for ours, theirs in zip(new["primitives"], old["primitives"], strict=True):
                self.assertEqual(len(ours.get("targets", [])), len(theirs.get("targets", [])))
                for key in theirs["attributes"].keys() - {"POSITION", "NORMAL", "TANGENT"}:
                    self.assert_near(
                        result.array(ours["attributes"][key]),
                        source.array(theirs["attributes"][key]),
                    )

    def test_a_similarity_carries_everything_exactly(self):
        file = character()
        result, _ = self.follow(self.saved(file), lambda points: mapped(SIMILARITY, points))
        self.assertEqual(self.said, "")
        self.assert_same_asset(result, file)
        self.assertEqual(result.node("Rig"), file.node("Rig"))
        for moment in ((None, 0), (0, 0.5), (0, 1), (1, 1)):
            before, after = file.shown(*moment), result.shown(*moment)
            self.assert_near(after.points, mapped(SIMILARITY, before.points), 1e-3)
            self.assert_near(after.normals, unit(before.normals @ SIMILARITY[:3, :3].T), 1e-3)
            self.assert_near(after.tangents, unit(before.tangents @ SIMILARITY[:3, :3].T), 1e-3)
            self.assert_near(after.faces, before.faces)

    def test_the_turn_of_the_whole_passes_through_any_parent(self):
        for scale in ([0.01] * 3, [-2, 2, 2], [1, 2, 3]):
            file = character()
            file.node("Rig").update(scale=scale, rotation=quaternion([1, 0, 0], -90))
            result, points = self.follow(
                self.saved(file), lambda points: mapped(SIMILARITY, points)
            )
            self.assert_near(result.shown().points, points, 1e-4)
            expected = mapped(SIMILARITY, file.shown(0, 1).points)
            self.assert_near(result.shown(0, 1).points, expected, 5e-3)

    def test_joints_stay_inside_a_reshaped_limb(self):
        file = character()
        result, points = self.follow(self.saved(file), bent)
        self.assert_near(result.shown().points, points)
        self.assert_near(self.points("b.glb"), points)
        self.assert_near(result.shown(0, 0, [0.25]).points, points)
        middle = slice(6 * 12, 7 * 12)  # The ring of points around the elbow.
        moved = points[middle].mean(0) - file.shown().points[middle].mean(0)
        self.assertGreater(np.linalg.norm(moved), 0.15)
        self.assert_near(result.places()[3][:3, 3] - [0, 1, 0], moved, 0.05)

    def test_nodes_that_share_a_mesh_and_instances_each_get_their_own_shape(self):
        file = character()
        del file.json["animations"]
        file["nodes"][1] = {"name": "Twin", "mesh": 1, "matrix": SIMILARITY.T.ravel().tolist()}
        copies = {
            "TRANSLATION": file.add([[0, 0, 0], [0, 3, 0]]),
            "SCALE": file.add([[1, 1, 1], [1, -1, 1]]),
        }
        file.node("Ring")["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": copies}}
        result, points = self.follow(self.saved(file), bent)
        self.assertIn("no longer instances", self.said)
        self.assert_near(result.shown().points, points)
        self.assert_near(result.shown().faces, file.shown().faces)
        self.assertEqual(result.node("Twin")["matrix"], file.node("Twin")["matrix"])

    def test_a_hidden_prop_stays_whole(self):
        file = character()
        file.node("Ring")["scale"] = [0, 0, 0]
        file.add_clip("show", (4, "scale", [0, 1], [[0, 0, 0], [1, 1, 1]]))
        result, _ = self.follow(self.saved(file), lambda points: mapped(SIMILARITY, points))
        sizes = [np.ptp(own.shown(2, 1).points[156:], axis=0).max() for own in (result, file)]
        self.assertGreater(sizes[0], 0.9 * sizes[1])

    def test_a_flattened_prop_takes_its_new_shape(self):
        file = character()
        file.node("Ring")["scale"] = [1, 0, 1]
        result, points = self.follow(self.saved(file), bent)
        self.assert_same_asset(result, file)
        self.assert_near(result.shown().points, points)

    def test_a_rig_that_cannot_be_written_back_is_written_anew_with_every_clip(self):
        file = character()
        expected = mapped(SIMILARITY, file.shown(1, 1).points)
        ring = file["meshes"][1]["primitives"]
        ring.append(ring[0] | {"mode": 1})
        copies = {"attributes": {"SCALE": file.add([[1, 1, 1]])}}
        file.node("Ring")["extensions"] = {"EXT_mesh_gpu_instancing": copies}
        result, _ = self.follow(self.saved(file), lambda points: mapped(SIMILARITY, points))
        self.assertIn("cameras (Lens)", self.said)
        self.assertEqual(result.names("animations"), ["bend", "twist"])
        self.assertEqual(result.names("materials"), file.names("materials"))
        self.assert_near(result.shown(1, 1).points, expected, 1e-3)

    def test_a_packed_character(self):
        self.gltfpack(self.saved(character()), "packed.glb", "-cc", "-kn")
        result, points = self.follow("packed.glb", bent)
        self.assert_near(result.shown().points, points, 1e-4)
        self.assertEqual(result.names("animations"), ["bend", "twist"])

    def test_selected_parts_in_another_space(self):
        source = self.saved(character())
        for fields in (
            {"parts": "Skin,Ring"},
            {"mirror": "x", "scale": 0.5},
            {"up": "z", "parts": "Limb"},
        ):
            result, points = self.follow(source, bent, **fields)
            self.assertEqual(result.names("animations"), ["bend", "twist"], fields)
            upright = points[:, [0, 2, 1]] * [1, 1, -1] if "up" in fields else points
            self.assert_near(result.shown().points, upright)

    def test_a_far_result_keeps_its_digits(self):
        file = character()
        result, _ = self.follow(self.saved(file), lambda points: points + np.array([1e5, 0, 0]))
        self.assert_near(result.shown().points - [1e5, 0, 0], file.shown().points, 1e-4)

    def test_a_vrm_stays_one(self):
        file = character()
        file.json["extensions"] = {"VRM": {"meta": {"title": "Hero"}}}
        result, points = self.follow(file.save(self.folder / "a.vrm"), bent, output="b.vrm")
        self.assertEqual(
            (result["extensions"], result.node("Rig")), (file["extensions"], file.node("Rig"))
        )
        self.assert_near(result.shown().points * [-1, 1, -1], points)

    def test_each_frame_of_a_clip_is_the_character_in_that_pose(self):
        for scale in (1, 0.01):
            file = character()
            file.node("Rig")["scale"] = [scale] * 3
            nodes = [
                {
                    "name": "hero",
                    "file": {"path": str(self.saved(file)), "clip": "bend", "scale": 1 / scale},
                },
                {"name": "skinning", "skinning": {"character": {"node": "hero"}}},
            ]
            self.run_job(nodes, f"{scale}/f.##.glb", frames="13,25")
            for frame, seconds in ((13, 0.5), (25, 1)):
                result, expected = (
                    self.valid(f"{scale}/f.{frame}.glb"),
                    file.shown(0, seconds).points / scale,
                )
                self.assertEqual(result.names("animations"), ["bend", "twist"])
                self.assert_near(result.shown().points, expected)
                self.assert_near(result.shown(0, seconds).points, expected)
                self.assert_near(self.points(f"{scale}/f.{frame}.glb"), expected)

    def test_cards_refitted_to_their_own_head_are_as_they_were(self):
        self.sinew("example", "wig", "wig")
        head, file = self.points("wig/source.obj"), Gltf(INPUTS / "card.gltf")
        size = np.ptp(head, axis=0).min()
        top = head[head[:, 1].argmax()] + [0, 0.005 * size, 0]
        file.node("Card").update(
            translation=top.tolist(), scale=[0.1 * size] * 3, rotation=quaternion([1, 0, 0], -90)
        )
        attributes = file["meshes"][0]["primitives"][0]["attributes"]
        attributes["NORMAL"] = file.add([[0, 0.6, 0.8]] * 3)
        self.write("hair.png", file.image(0))
        heads = ("--source=wig/source.obj", "--target=wig/source.obj")
        self.sinew("wig", "refit", *heads, "--hair", self.saved(file), "-o", "out/card.gltf")
        result = self.valid("out/card.gltf")
        self.assert_same_asset(result, file)
        self.assert_near(result.shown().normals, file.shown().normals, 0.02)
        self.assert_near(result.shown().tangents, file.shown().tangents, 0.02)

    def test_a_wrapped_character_still_plays_its_clips(self):
        source = Gltf(self.data("characters/kenney/character.glb"))
        still = source.shown()
        self.write_mesh("target.obj", 1.5 * still.points, still.faces)
        path = self.data("characters/kenney/character.glb")
        self.sinew("wrap", "--affine", "--source", path, "--target=target.obj", "-o", "a.glb")
        result = self.valid("a.glb")
        self.assert_same_asset(result, source)
        for clip in range(len(source["animations"])):
            self.assert_near(
                result.shown(clip, 0.2).points, 1.5 * source.shown(clip, 0.2).points, 0.01
            )
