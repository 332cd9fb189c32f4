"""What game characters arrive as."""

import json
import struct
import subprocess

import numpy as np
from gltf_support import INPUTS, Gltf, GltfCase, character, quaternion, tube, unit
from pxr import Usd, UsdSkel


class Compression(GltfCase):
    def sheet(self):
        """Enough smooth and rough data for several blocks, and for each way of coding them."""
        file, limb = Gltf(), tube(40, 33)
        noise = np.random.default_rng(1).random((len(limb.points), 2))
        attributes = {
            "POSITION": file.add(limb.points),
            "NORMAL": file.add(limb.normals),
            "COLOR_0": file.add(np.c_[limb.uv, noise]),
        }
        primitive = {"attributes": attributes, "indices": file.add(limb.faces.ravel(), "u2")}
        file.json |= {"meshes": [{"primitives": [primitive]}], "scenes": [{"nodes": [0]}]}
        file.json["nodes"] = [{"name": "Sheet", "mesh": 0}]
        return file.save(self.folder / "sheet.glb")

    def test_meshopt_gives_what_its_own_fallback_buffer_holds(self):
        source = self.sheet()
        for name, header, options in (
            ("EXT_meshopt_compression", 0xA0, ["-cf"]),
            ("KHR_meshopt_compression", 0xA1, ["-cf", "-ce", "khr"]),
            ("KHR_meshopt_compression", 0xA1, ["-cf", "-ce", "khr", "-noq"]),
        ):
            with self.subTest(options=options):
                packed = Gltf(self.gltfpack(source, "packed.gltf", "-kn", *options))
                stream = packed["bufferViews"][0]["extensions"][name]
                self.assertEqual(packed.buffers[0][stream.get("byteOffset", 0)], header)
                (self.folder / packed["buffers"][1]["uri"]).unlink()
                self.assertIn(name, self.sinew("convert", "packed.gltf", "plain.glb").stderr)
                plain = self.valid("plain.glb")
                self.assertNotIn(name, plain["extensionsUsed"])
                for key, index in packed["meshes"][0]["primitives"][0]["attributes"].items():
                    own = plain["meshes"][0]["primitives"][0]["attributes"][key]
                    self.assert_near(plain.array(own), packed.array(index), 0)
                self.assertIn("Sheet", json.dumps(self.inspect("packed.gltf")))

    def test_the_tightest_meshopt_stream_gives_back_every_bit(self):
        source = self.sheet()
        self.sinew("convert", self.gltfpack(source, "packed.glb", "-cz", "-noq"), "plain.glb")
        ours, theirs = (Gltf(path).shown() for path in (self.folder / "plain.glb", source))
        self.assert_near(np.unique(ours.points, axis=0), np.unique(theirs.points, axis=0), 0)

    def test_meshopt_filters(self):
        source = self.sheet()
        for options in (["-cc"], ["-cz"], ["-cz", "-vpf", "-vc", "12", "-vn", "12"]):
            columns = self.columns(self.gltfpack(source, "packed.glb", *options))
            exact = self.columns(self.gltfpack(source, "exact.glb", options[0], "-noq"))
            for own in (
                columns,
                exact,
            ):  # The error is in glTF's linear colours, and PLY's are sRGB.
                for key in ("red", "green", "blue"):
                    level = own[key] / 255
                    curved = ((level + 0.055) / 1.055) ** 2.4
                    own[key] = 255 * np.where(level <= 0.04045, level / 12.92, curved)
            for key, values in exact.items():
                step = 2.5 if key in ("red", "green", "blue", "alpha") else 0.02
                self.assert_near(columns[key], values, step * max(1, values.max() / 255))

    def test_a_packed_character_moves_as_the_original(self):
        source = character().save(self.folder / "hero.glb")
        expected = Gltf(source).shown(0, 1).points
        for options in (["-cc"], ["-cz"]):
            packed = self.gltfpack(source, "packed.glb", "-kn", *options)
            posed = self.points(packed, "--clip", "bend", "--frames", "25")
            gaps = np.linalg.norm(posed[:, None] - expected, axis=2)
            self.assertLess(max(gaps.min(0).max(), gaps.min(1).max()), 5e-3)  # Quantised.

    def draco(self, method, change=bytes):
        limb = tube()
        self.write_mesh("limb.obj", limb.points, limb.faces)
        words = ["draco_encoder", "-i", "limb.obj", "-o", "limb.drc", "-qp", "20", "-cl", method]
        subprocess.run(words, cwd=self.folder, capture_output=True, check=True)
        file, name = Gltf(), "KHR_draco_mesh_compression"
        view = file.add_view(change((self.folder / "limb.drc").read_bytes()))
        primitive = {"attributes": {"POSITION": 0}, "indices": 1}
        primitive["extensions"] = {name: {"bufferView": view, "attributes": {"POSITION": 0}}}
        file.json |= {
            "extensionsUsed": [name],
            "extensionsRequired": [name],
            "accessors": [
                {"componentType": 5126, "type": "VEC3", "count": len(limb.points)},
                {"componentType": 5123, "type": "SCALAR", "count": limb.faces.size},
            ],
            "meshes": [{"primitives": [primitive]}],
            "nodes": [{"mesh": 0}],
            "scenes": [{"nodes": [0]}],
        }
        return file.save(self.folder / "draco.glb")

    def test_draco(self):
        def faces(mesh):
            a, b, c = mesh.points[mesh.faces].swapaxes(0, 1)
            rows = np.c_[a + b + c, np.cross(b - a, c - a)]
            return rows[np.argsort(rows[:, :3] @ [1, np.pi, 7])]

        for method in ("0", "7", "10"):
            self.sinew("convert", self.draco(method), "plain.glb")
            self.assert_near(faces(self.valid("plain.glb").shown()), faces(tube()), 1e-4)

    def test_draco_with_a_skin_uvs_and_colours(self):
        """The input is `character()`, compressed by glTF Transform."""
        self.sinew("convert", INPUTS / "draco_limb.glb", "plain.glb")
        files = (self.valid("plain.glb"), character())
        ours, theirs = (file.shown(0, 1, []).points for file in files)
        gaps = np.linalg.norm(ours[:, None] - theirs, axis=2)
        self.assertLess(max(gaps.min(0).max(), gaps.min(1).max()), 5e-3)  # Quantised.
        for key in ("TEXCOORD_0", "COLOR_0"):
            ring, whole = (
                own.array(own["meshes"][1]["primitives"][0]["attributes"][key]) for own in files
            )
            self.assert_near(ring, whole[gaps[-156:, -156:].argmin(1)], 1e-3)

    def test_damaged_streams_are_refused(self):
        for change, words in (
            (lambda data: data[: len(data) // 2], "Draco"),
            (lambda data: data[:12] + b"\xff\xff\xff\xff\x03" + data[13:], "claims"),
        ):
            done = self.sinew("check", self.draco("7", change), code=3)
            self.assertRegex(done.stderr, f"draco.glb: .*{words}")
        self.gltfpack(self.sheet(), "packed.gltf", "-cz")
        for change, words in (({"count": 10**9}, "claims"), ({"byteLength": 400}, "meshopt")):
            scene = json.loads((self.folder / "packed.gltf").read_text())
            scene["bufferViews"][0]["extensions"]["KHR_meshopt_compression"] |= change
            done = self.sinew("check", self.write("bad.gltf", json.dumps(scene)), code=3)
            self.assertRegex(done.stderr, f"bad.gltf: .*{words}")


class Scenes(GltfCase):
    def test_sparse_indices(self):
        self.sinew("convert", INPUTS / "sparse_indices.gltf", "a.obj")
        self.assertIn("f 1 2 3", (self.folder / "a.obj").read_text())

    def test_pointers_move_nodes_and_weigh_morphs(self):
        self.assert_near(
            self.points(INPUTS / "animation_pointer.gltf", "--frames=25")[:, 2], [5] * 3
        )
        for weights in ("/nodes/1/weights", "/nodes/1/weights/0", "/meshes/0/weights"):
            file = character()
            expected = file.shown(0, 0.5).points
            for channel in file["animations"][0]["channels"]:
                node, path = channel["target"].values()
                pointer = {"pointer": weights if path == "weights" else f"/nodes/{node}/{path}"}
                channel["target"] = {
                    "path": "pointer",
                    "extensions": {"KHR_animation_pointer": pointer},
                }
            self.assert_near(self.points(file.save(self.folder / "a.glb"), "--frames=13"), expected)

    def test_instances_are_placed_within_their_node(self):
        file = character()
        attributes = {
            "TRANSLATION": file.add([[0, 0, 0], [3, 0, 1]]),
            "ROTATION": file.add([[0, 0, 0, 1], quaternion([1, 2, 0], 40)]),
            "SCALE": file.add([[1, 1, 1], [2, -1, 1]]),
        }
        file.node("Ring")["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
        path = file.save(self.folder / "a.glb")
        self.assert_near(self.points(path, "--frames=25"), file.shown(0, 1).points)
        self.sinew("convert", path, "b.glb")
        self.assertIn("extensions", self.valid("b.glb").node("Ring"))

    def test_every_vrm_faces_as_gltf_does(self):
        forward = character().shown(0, 1).points
        for name, turn in (("VRM", [-1, 1, -1]), ("VRMC_vrm", 1)):
            file = character()
            file.json |= {
                "extensions": {name: {"meta": {"title": "Hero"}}},
                "extensionsUsed": [name],
            }
            source = file.save(self.folder / "hero.vrm")
            self.assert_near(self.points(source, "--frames=25"), forward * turn)
            self.assertIn("VRM metadata", self.sinew("convert", source, "a.obj").stderr)
            self.sinew("convert", source, "hero.glb")
            self.sinew("convert", "hero.glb", "back.vrm")
            self.assert_near(self.points("hero.glb", "--frames=25"), forward * turn)
            self.assert_near(self.valid("hero.glb", "back.vrm").shown(0, 1).points, forward * turn)
            back = Gltf(self.folder / "back.vrm")
            for key in ("asset", "extensions", "nodes"):
                self.assertEqual(back[key], file[key])
        self.assertIn(".glb", self.sinew("convert", "a.obj", "a.vrm", code=3).stderr)

    def test_minus_one_stands_for_an_index_that_is_not_set(self):
        file = character()
        expected = file.shown().points
        file.node("Rig").update(mesh=-1, skin=-1)
        for primitive in file["meshes"][0]["primitives"]:
            primitive["targets"][0].update(TANGENT=-1, extra={"name": "bulge"})
        self.sinew("convert", file.save(self.folder / "a.vrm"), "b.glb")
        self.assert_near(self.valid("b.glb").shown().points, expected)

    def test_alpha_and_further_uvs(self):
        columns, uv = self.columns(f"{character().save(self.folder / 'a.glb')}:Limb"), tube().uv
        alpha = columns["alpha"]
        self.assert_near(alpha / alpha.max(), 1 - uv[:, 1], 0.005)
        self.assert_near(np.c_[columns["uv_1_x"], 1 - columns["uv_1_y"]], uv[:, ::-1])

    def test_a_mesh_with_no_normals_costs_the_others_none(self):
        file = character()
        ring = file["meshes"][1]["primitives"][0]
        ring["attributes"] = {"POSITION": ring["attributes"]["POSITION"]}
        columns = self.columns(file.save(self.folder / "a.glb"))
        normals = np.c_[columns["nx"], columns["ny"], columns["nz"]]
        self.assert_near(np.split(normals, 2)[0], tube().normals)
        self.assert_near(normals, unit(normals))

    def test_parts_have_the_files_own_names(self):
        file = character()
        file.node("Ring")["name"] = "elbow"
        file.node("Limb")["name"] = 'Bras "é"'
        path = file.save(self.folder / "a.glb")
        for name, count in (("elbow", 156), ('Bras "é"', 156), ("Sleeve", 84)):
            self.assertEqual(len(self.points(f"{path}:{name}")), count)

    def test_a_morph_of_several_meshes_keeps_its_name(self):
        self.sinew("convert", INPUTS / "skinned_no_clip.gltf", "a.usda")
        stage = Usd.Stage.Open(str(self.folder / "a.usda"))
        shapes = [UsdSkel.BindingAPI(prim).GetBlendShapesAttr().Get() for prim in stage.Traverse()]
        self.assertEqual({name for names in shapes for name in names or ()}, {"jawOpen"})

    def test_namesake_morphs_that_are_keyed_apart_stay_apart(self):
        file = Gltf(INPUTS / "skinned_no_clip.gltf")
        file.add_clip("talk", (0, "weights", [0, 1], [0, 1]), (1, "weights", [0, 1], [0, 0.5]))
        posed = self.points(file.save(self.folder / "a.glb"), "--frames=25")
        self.assert_near(posed, file.shown(0, 1).points)

    def test_names_all_that_another_format_drops(self):
        file = character()
        file["materials"][1]["extensions"] = {"KHR_materials_sheen": {}}
        file["images"][1] = {"uri": "gone.png"}
        file.json["extensions"] = {
            "KHR_lights_punctual": {"lights": [{"name": "Sun", "type": "directional"}]},
            "KHR_materials_variants": {"variants": [{"name": "Winter"}]},
        }
        source = file.save(self.folder / "a.glb")
        # PLY keeps colour textures, and Alembic bakes morphs.
        said = "".join(self.sinew("convert", source, name).stderr for name in ("a.ply", "a.abc"))
        for word in "Lens Sun Winter tangents sheen gone.png cloth.png rig) twist bulge".split():
            self.assertIn(word, said)
        self.assertNotIn("no clip", said)

    def test_a_message_lists_few_clips(self):
        file = character()
        file.json["animations"] = [file["animations"][0] | {"name": f"take{k}"} for k in range(40)]
        done = self.sinew("convert", file.save(self.folder / "a.glb"), "b.glb", "--clip=x", code=3)
        self.assertIn('11 "take11" and 28 more', done.stderr)

    def test_damage_is_named(self):
        for key, value in (
            ("nodes", {"0": {}}),
            ("nodes", [7]),
            ("scene", 1.5),
            ("skins", [{"joints": ["elbow"]}]),
            (
                "animations",
                [{"channels": [{"sampler": 9, "target": {"node": 3, "path": "scale"}}]}],
            ),
        ):
            file = character()
            file.json[key] = value
            done = self.sinew("convert", file.save(self.folder / "bad.glb"), "b.glb", code=3)
            self.assertIn("bad.glb: ", done.stderr)
        whole = bytearray(character().save(self.folder / "a.glb").read_bytes())
        struct.pack_into("<I", whole, 12, 2**32 - 4)
        self.assertIn("cut short", self.sinew("check", self.write("a.glb", whole), code=3).stderr)
        self.assertFalse((self.folder / "b.glb").exists())
