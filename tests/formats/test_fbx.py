"""FBX against the hosts' own frames, and against files whose answer is known."""

import base64
import os
import shutil
import struct
import subprocess
import zlib

import numpy as np
from fbx_support import (
    AUTOMATIC,
    CUBIC,
    SQUARE,
    STEPPED,
    Fbx,
    array,
    layer,
    moved,
    scaled,
    turned,
)
from gltf_support import GltfCase, mapped, png

from support import SINEW


class FbxCase(GltfCase):
    def posed(self, file, frame, *options):
        return self.points(self.write("in.fbx", file.text()), "--frames", frame, *options)

    def refused(self, content, pattern, *options):
        done = self.sinew("convert", self.write("bad.fbx", content), "out.ply", *options, code=3)
        self.assertRegex(done.stderr, f"bad.fbx: .*{pattern}")
        self.assertFalse((self.folder / "out.ply").exists())


class HostFrames(FbxCase):
    def test_skins_match_what_maya_and_max_export(self):
        # Each file's rate, its take's first frame, and the frames that its host exported.
        cases = {
            "max_transformed_skin_7500_binary": (30, 0, "max_transformed_skin", (5, 15)),
            "maya_game_sausage_7500_binary_combined": (24, 1, "maya_game_sausage_wiggle", (10, 18)),
        }
        for kind in ("ascii", "binary"):
            cases[f"maya_transformed_skin_7700_{kind}"] = (
                24,
                0,
                "maya_transformed_skin",
                (0, 4, 8),
            )
        for name, (rate, first, stem, frames) in cases.items():
            source = self.data(f"formats/fbx/{name}.fbx")
            self.sinew("convert", source, "rig.glb")
            rig = self.valid("rig.glb")
            for frame in frames:
                reference = f"{stem}_{frame}"
                lines = source.with_name(reference + ".obj").read_text().splitlines()
                wanted = np.array([line.split()[1:] for line in lines if line[:2] == "v "], float)
                posed = self.points(source, "--frames", frame)
                self.assertEqual(len(posed), len(wanted))
                played = 100 * rig.shown(0, (frame - first) / rate).points
                if name.startswith(
                    "max"
                ):  # It is Z up, and its OBJ has the points in another order.
                    played = played[:, [0, 2, 1]] * [1, -1, 1]
                else:
                    self.assert_near(posed, wanted)
                for points in (posed, played):
                    gaps = np.linalg.norm(points[:, None] - wanted, axis=2).min(1)
                    self.assertLess(gaps.max(), 1e-3 * np.ptp(wanted, axis=0).max(), reference)

    def test_a_skin_job_plays_the_take_that_is_named(self):
        source = self.data("formats/fbx/maya_game_sausage_7500_binary_combined.fbx")
        self.assertEqual(self.inspect(source)["clips"], ["wiggle", "spin", "deform"])
        self.sinew("skin", "init", source, "--clip", "SPIN", "-o", "job")
        self.sinew("run", "job/job.json", "--output", "skinned", "--frames", 9, "-o", "a.ply")
        # In its own file, that take starts in frame 20.
        self.assert_near(self.points("a.ply"), self.points(source, "--clip", 1, "--frames", 28))
        self.assertGreater(
            np.abs(self.points("a.ply") - self.points(source, "--frames", 9)).max(), 0.1
        )


class Transforms(FbxCase):
    def test_pivots_offsets_and_each_order_of_rotation(self):
        random = np.random.default_rng(1)
        file, wanted = Fbx(), []
        _, base = file.take()
        for number, order in enumerate(("xyz", "xzy", "yzx", "yxz", "zxy", "zyx")):
            place, r_offset, r_pivot, s_offset, s_pivot, shift = random.normal(size=(6, 3))
            pre, post, turn, twist = random.uniform(-170, 170, (4, 3))
            size = random.uniform(0.5, 2, 3)
            model, _ = file.mesh(
                order,
                RotationOrder=number,
                Lcl_Translation=place,
                Lcl_Scaling=size,
                RotationOffset=r_offset,
                RotationPivot=r_pivot,
                ScalingOffset=s_offset,
                ScalingPivot=s_pivot,
                PreRotation=pre,
                PostRotation=post,
                GeometricTranslation=shift,
                GeometricRotation=twist,
            )
            file.key(base, model, "Lcl Rotation", [0, 1], [0 * turn, 3 * turn])
            whole = moved(place + r_offset + r_pivot) @ turned(pre) @ turned(turn, order)
            whole = whole @ turned(post).T @ moved(s_offset + s_pivot - r_pivot) @ scaled(size)
            wanted.append(mapped(whole @ moved(shift - s_pivot) @ turned(twist), SQUARE))
        self.assert_near(self.posed(file, 9), np.concatenate(wanted), 1e-4)

    def test_each_way_of_inheriting_scale(self):
        for size in ([2, 2, 2], [1, 3, 0.5]):
            file, turn = Fbx(), [10, 20, 50]
            parent = file.bone("parent", Lcl_Rotation=[0, 30, 0])
            file.key(file.take()[1], parent, "Lcl Scaling", [0, 1], [[1, 1, 1], size])
            for kind in range(3):
                file.mesh(
                    f"m{kind}",
                    parent,
                    InheritType=kind,
                    Lcl_Translation=[1, 1, 1],
                    Lcl_Rotation=turn,
                )
            inner = (turned(turn) @ scaled(size), scaled(size) @ turned(turn), turned(turn))
            wanted = [mapped(turned([0, 30, 0]) @ moved(size) @ own, SQUARE) for own in inner]
            self.assert_near(self.posed(file, 25), np.concatenate(wanted))

    def test_axes_unit_and_handedness(self):
        for sign in (1, -1):
            file = Fbx(
                UpAxis=2, FrontAxis=1, FrontAxisSign=-1, CoordAxisSign=sign, UnitScaleFactor=2.54
            )
            file.mesh("square")
            self.sinew("convert", self.write("in.fbx", file.text()), f"{sign}.glb")
            wanted = 0.0254 * SQUARE[:, [0, 2, 1]] * [sign, 1, -1]
            self.assert_near(self.valid(f"{sign}.glb").shown().points, wanted, 1e-7)


class Takes(FbxCase):
    def slide(self, *keys, start=0, stop=1, **more):
        """A square whose x is keyed."""
        file = Fbx()
        file.key(
            file.take(start=start, stop=stop)[1],
            file.mesh("m")[0],
            "Lcl Translation",
            *keys,
            **more,
        )
        return file

    def test_spans_are_stepped_or_curved_as_they_are_keyed(self):
        stepped = self.slide([0, 0.5, 1], [0, 4, 8], STEPPED)
        self.assert_near([self.posed(stepped, frame)[0, 0] for frame in (12, 13)], [0, 4])
        # Hermite's cubic, with slopes of 6 and -3.
        self.assert_near(
            self.posed(self.slide([0, 1], [0, 1], CUBIC, (6, -3, 0)), 13)[0, 0], 0.5 + 9 / 8
        )
        # Flat handles that reach 0.9 and 0.2333 of the span put its middle at 0.75 of the time.
        weighted = self.slide([0, 1], [0, 1], CUBIC | 0x3000000, (0, 0, 9000 | 2333 << 16))
        self.assert_near(self.posed(weighted, 19)[0, 0], 0.5, 1e-4)
        # Automatic slopes are flat at the ends, and 4 in the middle.
        self.assert_near(self.posed(self.slide([0, 0.5, 1], [0, 2, 4], AUTOMATIC), 7)[0, 0], 0.75)

    def test_the_first_take_that_does_anything_starts_in_frame_one(self):
        file = Fbx()
        model, _ = file.mesh("m")
        file.key(file.take("idle")[1], model, "Lcl Translation", [0, 1], [0, 0])
        file.key(file.take(start=2, stop=3)[1], model, "Lcl Translation", [0, 10], [0, 240])
        self.assertEqual(self.inspect(self.write("in.fbx", file.text()))["frames"], "1-25")
        self.assert_near(self.posed(file, 3)[0, 0], 50)

    def test_layers_add_override_and_are_muted(self):
        file = Fbx()
        model, _ = file.mesh("m")
        stack, base = file.take()
        file.key(base, model, "Lcl Rotation", [0], [40, 0, 0])
        file.key(base, model, "Lcl Translation", [0, 1], [0, 2])
        added = file.add("AnimationLayer", to=stack, BlendMode=0, Weight=50)
        file.key(added, model, "Lcl Rotation", [0, 1], [[0, 0, 0], [0, 60, 0]])
        file.key(added, model, "Lcl Translation", [0], [4])
        over = file.add("AnimationLayer", to=stack, BlendMode=2, Weight=25)
        file.key(over, model, "Lcl Translation", [0], [8])
        file.key(file.add("AnimationLayer", to=stack, Mute=1), model, "Lcl Translation", [0], [99])
        wanted = moved([5, 0, 0]) @ turned([40, 0, 0]) @ turned([0, 30, 0])
        self.assert_near(self.posed(file, 25), mapped(wanted, SQUARE))

    def test_a_blend_shape_passes_through_its_in_between(self):
        file = Fbx()
        deformer = file.add("Deformer", "face", "BlendShape", file.mesh("m")[1])
        full = array("FullWeights", [25, 100])
        slider = file.add("Deformer", "face.smile", "BlendShapeChannel", deformer, body=full)
        for move in ([0, 1, 0], [3, 0, 0]):
            file.add(
                "Geometry", "", "Shape", slider, body=array("Indexes", 0) + array("Vertices", move)
            )
        file.key(file.take()[1], slider, "DeformPercent", [0, 1], [0, 100])
        for frame, wanted in {
            4: [0, 0.5, 0],
            7: [0, 1, 0],
            16: [1.5, 0.5, 0],
            25: [3, 0, 0],
        }.items():
            self.assert_near(self.posed(file, frame)[0], wanted)
        self.sinew("convert", "in.fbx", "out.glb")
        self.assertEqual(
            self.valid("out.glb")["meshes"][0]["extras"]["targetNames"], ["smile_25", "smile"]
        )

    def twisted(self, degrees, kind):
        file = Fbx()
        bones = [file.bone(name) for name in "ab"]
        clusters = [(bone, np.eye(4), [0.5, 0.5, 0.5, 0]) for bone in bones]
        file.skin(file.mesh("m")[1], *clusters, kind=kind)
        file.key(file.take()[1], bones[1], "Lcl Rotation", [0, 1], [0, degrees])
        return file

    def test_weights_blend_and_a_point_with_none_stays(self):
        wanted = (SQUARE + mapped(turned([120, 0, 0]), SQUARE)) / 2
        wanted[3] = SQUARE[3]
        self.assert_near(self.posed(self.twisted(120, "Linear"), 25), wanted)

    def test_what_would_play_wrongly_is_refused_but_its_still_is_read(self):
        constrained = self.twisted(5, "Linear")
        constrained.link(1, constrained.add("Constraint", "aim"), "Constrained Object")
        cached = self.slide([0, 1], [0, 1])
        cached.add("Deformer", "cloth", "VertexCacheDeformer")
        for file, cause in (
            (self.twisted(120, "DualQuaternion"), "dual quaternions.* 50.0% .*linear"),
            (constrained, 'constraint "aim".*Bake'),
            (cached, 'point cache "cloth".*Bake'),
            (
                self.slide([0, 0.5], [0, 1], body="Post-Extrapolation: {\nType: R\n}\n"),
                "repeats.*Bake",
            ),
        ):
            self.refused(file.text(), cause, "--frames", 5)
            self.sinew("convert", "bad.fbx", "out.glb", code=3)
            self.assert_near(self.points("bad.fbx"), SQUARE)
        self.assertEqual(len(self.posed(self.twisted(5, "DualQuaternion"), 25)), 4)


class Surfaces(FbxCase):
    def test_points_polygons_and_parts_are_the_files_own(self):
        file = Fbx()
        points = np.r_[SQUARE, [[9, 9, 9], [2, 0, 0], [0, 0, 0]]]
        body = layer("Material", "Materials", "ByPolygon", [1, 0, 1])
        body += layer("Normal", "Normals", "ByPolygon", np.eye(3))
        model, geometry = file.mesh("Body", 0, points, [(6, 1, 2, 3), (1, 5, 2), (3, 2, 0)], body)
        twin = file.add("Model", "Twin", "Mesh", 0, Lcl_Scaling=[-1, 1, 1])
        file.link(geometry, twin)
        for name in ("Skin", "Lips"):
            file.add("Material", name, to=model)
        file.mesh("Proxy", Visibility=0)
        file.add("Model", "Shot", "Camera", 0)
        done = self.sinew("convert", self.write("in.fbx", file.text()), "out.obj")
        self.assertRegex(done.stderr, r"cameras \(Shot\); hidden meshes \(Proxy\)")
        lines = [line.split() for line in (self.folder / "out.obj").read_text().splitlines()]
        faces = [
            [int(w.split("/")[0]) - 1 for w in line[1:]] for line in lines if line[:1] == ["f"]
        ]
        self.assertEqual(faces[:4], [[6, 1, 2, 3], [1, 5, 2], [3, 2, 0], [13, 10, 9, 8]])
        self.assert_near(self.points("in.fbx"), np.r_[points, points * [-1, 1, 1]])
        self.assert_near(self.points("in.fbx:Twin"), np.delete(points, 4, 0) * [-1, 1, 1])
        self.assert_near(self.points("in.fbx:Skin"), points[[1, 2, 5]])
        self.sinew("convert", "in.fbx:Skin", "out.glb")
        self.assert_near(self.valid("out.glb").shown().normals, [[0, 1, 0]] * 3)

    def test_a_mesh_with_no_normals_costs_the_others_none(self):
        file, triangle = Fbx(), {"points": np.eye(3), "faces": [(0, 1, 2)]}
        file.mesh("bare", **triangle)
        file.mesh("lit", body=layer("Normal", "Normals", "ByPolygon", [[0, 1, 0]]), **triangle)
        self.sinew("convert", self.write("in.fbx", file.text()), "out.glb")
        self.assert_near(
            self.valid("out.glb").shown().normals, [[3**-0.5] * 3] * 3 + [[0, 1, 0]] * 3
        )

    def test_textures_are_embedded_or_beside_it_and_only_ever_pictures(self):
        red, blue = png([[[255, 0, 0]]]), png([[[0, 0, 255]]])
        file = Fbx()
        body = layer("UV", "UV", "ByVertex", SQUARE[:, :2], [0, 1, 2, -1], label="first")
        body += layer("UV", "UV", "ByPolygonVertex", [0, 1], [0] * 4, 1, "second")
        material = file.add("Material", "Skin", to=file.mesh("m", body=body)[0], Opacity=0.5)

        def texture(key, path, **values):
            body = f'RelativeFilename: "{path}"\n'
            return file.add("Texture", to=material, key=key, body=body, **values)

        content = f'Content: ,\n "{base64.b64encode(red).decode()}"\n'
        file.add("Video", to=texture("DiffuseColor", "red.png"), body=content)
        texture("EmissiveColor", r"C:\art\Blue.PNG", UVSet="second")
        texture("NormalMap", "notes.png")
        self.write("in.fbm/blue.png", blue)
        self.write("notes.png", "This is no picture, and must not be copied.")
        done = self.sinew("convert", self.write("in.fbx", file.text()), "out.glb")
        self.assertIn("are not images (notes.png)", done.stderr)
        out = self.valid("out.glb")
        skin = out["materials"][0]
        self.assertEqual(out.texture(skin["pbrMetallicRoughness"]["baseColorTexture"]), red)
        self.assertEqual(skin["pbrMetallicRoughness"]["baseColorFactor"], [1, 1, 1, 0.5])
        self.assertEqual(out.texture(skin["emissiveTexture"]), blue)
        self.assertEqual((skin["emissiveTexture"]["texCoord"], len(out["images"])), (1, 2))


class Damage(FbxCase):
    def test_a_file_that_is_cut_off_is_refused(self):
        for kind in ("ascii", "binary"):
            whole = self.data(f"formats/fbx/maya_transformed_skin_7700_{kind}.fbx").read_bytes()
            for share in (0.001, 0.1, 0.5, 0.7, 0.93):
                self.refused(whole[: int(share * len(whole))], "again")

    def test_false_claims_bad_indices_and_old_versions_are_refused(self):
        file = Fbx()
        file.mesh("m")
        text = file.text()
        self.refused(text.replace("*12", "*2000000000"), "claims 2000000000 numbers")
        self.refused(text.replace("*12", "*9"), "claims 9 numbers, and has 12")
        self.refused(text.replace("0,1,2,-4", "0,1,7,-4"), "refers to point 7, but has 4")
        self.refused(text.replace("2.0,1.0", "2.0,1.#INF"), "point 3 .*not a finite")
        self.refused(text.replace("7400", "6100"), "version 6100.*FBX 2011")
        self.refused("A: {" * 100000, "nested too deeply")
        bad_uvs = Fbx()
        bad_uvs.mesh("m", body=layer("UV", "UV", "ByPolygonVertex", [0, 1], [0, 0, 5, 0]))
        self.refused(bad_uvs.text(), '"m" has damaged normals, UVs')
        stored = zlib.compress(bytes(24))
        field = b"d" + struct.pack("<3I", 2**31, 1, len(stored)) + stored
        head = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack(
            "<4I", 7400, 41 + len(field), 1, len(field)
        )
        self.refused(head + b"\1A" + field + bytes(13), "claims 2147483648 numbers")

    def test_sinew_assimp_is_named_if_it_is_missing_or_crashes(self):
        file = Fbx()
        file.mesh("m")
        self.write("in.fbx", file.text())
        program = shutil.copy(SINEW, self.folder)

        def error():
            words, alone = [program, "check", "in.fbx"], os.environ | {"PATH": str(self.folder)}
            done = subprocess.run(
                words, cwd=self.folder, env=alone, capture_output=True, text=True, check=False
            )
            self.assertEqual(done.returncode, 3)
            return done.stderr

        self.assertRegex(error(), "in.fbx: .*need the program sinew-assimp")
        self.write("sinew-assimp", "#!/bin/sh\nkill -ABRT $$\n").chmod(0o755)
        self.assertRegex(error(), r"in.fbx: it is damaged.*\(Aborted\)")
