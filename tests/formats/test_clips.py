"""Clips from other files, and clips that loop."""

import json
import shutil

import numpy as np
from gltf_support import Gltf, GltfCase, character, matrix_of, quaternion, unit

# Each joint's parent, and its bone in a T pose.
BONES = {
    "Root": (None, [0, 0, 0]),
    "Hips": ("Root", [0, 1, 0]),
    "Chest": ("Hips", [0, 0.4, 0]),
    "Head": ("Chest", [0, 0.2, 0]),
}
for side, x in (("Left", 1), ("Right", -1)):
    BONES |= {
        side + "Arm": ("Chest", [0.2 * x, 0, 0]),
        side + "ForeArm": (side + "Arm", [0.3 * x, 0, 0]),
        side + "Hand": (side + "ForeArm", [0.3 * x, 0, 0]),
        side + "UpLeg": ("Hips", [0.1 * x, 0, 0]),
        side + "Leg": (side + "UpLeg", [0, -0.45, 0]),
        side + "Foot": (side + "Leg", [0, -0.45, 0]),
        side + "Toe": (side + "Foot", [0, -0.1, 0.15]),
    }
TIMES = np.arange(25) / 24


def rotation(axis, degrees):
    return matrix_of({"rotation": quaternion(axis, degrees)})[:3, :3]


def quaternion_of(matrix):
    """The leading eigenvector of Davenport's matrix."""
    form = np.zeros((4, 4))
    form[:3, :3] = matrix + matrix.T - np.trace(matrix) * np.eye(3)
    form[3] = [*(matrix - matrix.T)[[2, 0, 1], [1, 2, 0]], np.trace(matrix)]
    return np.linalg.eigh(form)[1][:, -1].tolist()


def squat(seconds):
    """Each joint's turn, and the hips' shift. The feet stay put, and the arms swing."""
    bend = 50 * np.sin(np.pi * seconds) ** 2
    turns = {"Chest": rotation([0, 1, 0], bend / 2)}
    for side in ("Left", "Right"):
        turns[side + "UpLeg"] = turns[side + "Foot"] = rotation([1, 0, 0], -bend)
        turns[side + "Leg"] = rotation([1, 0, 0], 2 * bend)
        turns[side + "Arm"] = rotation([1, 2, 3], bend)
        turns[side + "ForeArm"] = rotation([0, 1, 0], -bend)
    return turns, np.array([0, 0.9 * (np.cos(np.radians(bend)) - 1), 0])


def hop(seconds):
    turns, shift = squat(seconds)
    return turns, shift + [0, 0, 2 * seconds]


def figure(name=str, bones=None, roll=0, space=None, size=1, has_mesh=True, **clips):
    """A biped with a small triangle on each joint. `roll` gives its bones random axes."""
    file, random = Gltf(), np.random.default_rng(3)
    offsets = {
        key: size * np.array((bones or {}).get(key, own), float) for key, (_, own) in BONES.items()
    }
    axes = {key: rotation(random.normal(size=3), roll * random.uniform(-1, 1)) for key in BONES}
    axes[None] = np.eye(3) if space is None else space.T
    for key, (parent, _) in BONES.items():
        node = {"name": name(key), "translation": (axes[parent].T @ offsets[key]).tolist()}
        index = file.append("nodes", node | {"rotation": quaternion_of(axes[parent].T @ axes[key])})
        if parent:
            file.node(name(parent)).setdefault("children", []).append(index)
    file.json["scenes"] = [{"nodes": [0]}]
    for clip, pose in clips.items():
        poses = [pose(time) for time in TIMES]
        tracks = [
            (
                1,
                "translation",
                TIMES,
                [axes["Root"].T @ (offsets["Hips"] + size * shift) for _, shift in poses],
            )
        ]
        for key in poses[0][0]:
            turns = [
                quaternion_of(axes[BONES[key][0]].T @ own[key] @ axes[key]) for own, _ in poses
            ]
            tracks.append((list(BONES).index(key), "rotation", TIMES, turns))
        file.add_clip(clip, *tracks)
    if has_mesh:
        binds = np.array([place for _, place in sorted(file.places().items())])
        joints = np.repeat(range(1, len(BONES)), 3)
        points = binds[joints, :3, 3] + np.tile(0.02 * size * np.tri(3, k=-1), (len(BONES) - 1, 1))
        attributes = {
            "POSITION": file.add(points),
            "JOINTS_0": file.add(np.outer(joints, [1, 0, 0, 0]), "u1"),
            "WEIGHTS_0": file.add([[1, 0, 0, 0]] * len(joints)),
        }
        inverses = file.add(np.linalg.inv(binds).swapaxes(1, 2))
        file.append("skins", {"joints": list(range(len(BONES))), "inverseBindMatrices": inverses})
        file.append("meshes", {"primitives": [{"attributes": attributes}]})
        file["scenes"][0]["nodes"].append(
            file.append("nodes", {"name": "Body", "mesh": 0, "skin": 0})
        )
    return file


def joints_at(file, seconds, clip=0):
    return {
        file["nodes"][k]["name"]: place[:3, 3] for k, place in file.places(clip, seconds).items()
    }


class ClipCase(GltfCase):
    def save(self, name, file):
        return file.save(self.folder / name)

    def driven(self, target, clip, *options):
        words = ("--animation", self.save("clip.glb", clip), *options)
        self.sinew("convert", self.save("hero.glb", target), "out.glb", *words)
        return self.valid("out.glb")

    def run_job(self, frame, *options):
        self.sinew("run", "job/job.json", "--frames", frame, "-o", "frame.ply", *options)
        return self.points("frame.ply")

    def skinning_job(self, **file):
        nodes = [
            {"name": "hero", "file": file},
            {"name": "pose", "skinning": {"character": {"node": "hero"}}},
        ]
        rig = {"nodes": nodes, "outputs": [{"name": "mesh", "from": {"node": "pose"}}]}
        self.write("job/job.json", json.dumps({"format_version": 1, "rig": rig}))


class OtherFiles(ClipCase):
    def test_names_bone_axes_units_and_spaces_make_no_difference(self):
        wanted = figure(hop=hop).shown(0, 0.375).points
        for options in (
            {},
            {"name": lambda key: "mixamorig:" + key},
            {"name": lambda key: "DEF_" + key.upper().replace("LEFT", "left.")},
            {"roll": 180},
            {"roll": 180, "has_mesh": False},
            {"size": 100, "space": rotation([0, 1, 0], 180), "roll": 90},
            {"space": rotation([1, 0, 0], 90)},
        ):
            with self.subTest(options=options):
                out = self.driven(figure(own=squat), figure(hop=hop, **options))
                self.assertEqual(out.names("animations"), ["hop"])
                self.assert_near(out.shown(0, 0.375).points, wanted, 1e-4)

    def test_a_skeleton_that_is_saved_in_a_pose(self):
        clip = figure(has_mesh=False, hop=hop)
        clip.json["nodes"] = json.loads(json.dumps(clip.posed_nodes(0, 0.5)))
        clip.node("Hips")["rotation"] = quaternion([0, 1, 0], 60)
        clip.add_clip("facing", (1, "rotation", [0], [[0, 0, 0, 1]]))
        facing, whole = clip["animations"].pop(), clip["animations"][0]
        whole["channels"].append(facing["channels"][0] | {"sampler": len(whole["samplers"])})
        whole["samplers"] += facing["samplers"]
        out = self.driven(figure(), clip)
        self.assert_near(out.shown(0, 0.25).points, figure(hop=hop).shown(0, 0.25).points, 1e-4)

    def test_a_skeleton_that_was_scaled_and_posed_after_it_was_bound(self):
        clip = figure(hop=hop)
        clip.node("Root")["scale"] = [3, 3, 3]
        clip.node("Head")["translation"] = [0, 0.2, 0.1]
        wanted = figure(hop=hop)
        wanted.node("Head")["translation"] = [0, 0.2, 0.1]
        self.assert_near(
            self.driven(figure(), clip).shown(0, 0.25).points, wanted.shown(0, 0.25).points, 1e-4
        )

    def test_bones_keep_their_lengths_and_point_as_the_clips_do_with_feet_planted(self):
        # Short thighs, long shins, high heels, and arms that hang in an A.
        bones = {"Hips": [0, 0.75, 0]}
        for side, x in (("Left", 1), ("Right", -1)):
            bones |= {
                side + "Leg": [0, -0.2, 0],
                side + "Foot": [0, -0.45, 0],
                side + "Toe": [0, -0.1, 0.05],
            }
            bones |= {side + "ForeArm": [0.15 * x, -0.15, 0], side + "Hand": [0.3 * x, -0.3, 0]}
        clip = figure(squat=squat)
        out = self.driven(figure(bones=bones, roll=180), clip)
        rest, start = joints_at(out, 0, None), joints_at(out, 0)
        for seconds in TIMES[::4]:
            own, other = joints_at(out, seconds), joints_at(clip, seconds)
            for key in ("LeftForeArm", "RightHand", "LeftLeg", "RightFoot", "Chest"):
                parent = BONES[key][0]
                length = np.linalg.norm(rest[key] - rest[parent])
                self.assert_near(
                    own[key] - own[parent], length * unit(other[key] - other[parent]), 1e-4
                )
            for key in ("LeftFoot", "RightToe"):
                self.assert_near(own[key], start[key], 1e-3)
                self.assert_near(own[key][1], rest[key][1], 1e-3)

    def test_a_wig_follows_a_target_that_plays_the_clip(self):
        self.sinew("example", "wig", "wig")
        self.sinew("convert", "wig/target.obj", "head.glb")
        head = Gltf(self.folder / "head.glb")
        head["nodes"][0]["name"] = "Head"
        clip = Gltf()
        clip.json |= {"scenes": [{"nodes": [0]}], "nodes": [{"name": "rig:head"}]}
        clip.add_clip("rest", (0, "translation", [0, 1], [[0, 0, 0], [0, 0, 1]]))
        clip.add_clip("shift", (0, "translation", [0, 1], [[0, 0, 0], [2, 0, 0]]))
        self.save("clips.glb", clip)
        inputs = (
            "--source",
            "wig/source.obj",
            "--hair",
            "wig/hair.obj",
            "--target",
            self.save("head.glb", head),
        )
        self.sinew("wig", "init", *inputs, "--animation", "clips.glb:shift", "--loop", "-o", "job")
        start = self.run_job(1)
        self.assert_near(self.run_job(24 + 13), start + [1, 0, 0], 1e-4)

    def test_travel_is_in_proportion_to_the_legs(self):
        out = self.driven(figure(size=0.5), figure(hop=hop))
        self.assert_near(joints_at(out, 1)["Hips"], [0, 0.5, 1], 1e-4)

    def test_morphs_go_by_name_and_a_clip_may_be_usd(self):
        bare = character()
        del bare.json["animations"]
        out = self.driven(bare, character(), "--clip", "bend")
        self.assert_near(out.shown(0, 0.5).points, character().shown(0, 0.5).points, 1e-4)
        self.sinew("convert", self.save("hop.glb", figure(hop=hop)), "hop.usda", "--to-up", "z")
        self.sinew("convert", self.save("still.glb", figure()), "still.usda")
        for hero, clip in (("still.glb", "hop.usda"), ("still.usda", "hop.glb")):
            points = self.points(hero, "--animation", clip, "--frames", 10)
            self.assert_near(points, figure(hop=hop).shown(0, 0.375).points, 1e-3)
        self.sinew("convert", "still.usda", "played.usda", "--animation", "hop.glb")
        self.assert_near(self.points("played.usda", "--frames", 10), points, 1e-3)

    def test_what_cannot_be_played_is_refused(self):
        self.save("hero.glb", figure())
        self.save("other.glb", figure(name=lambda key: key[::-1], hop=hop))
        self.save("clips.glb", figure(hop=hop))
        for animation, cause in (
            ("other.glb", "other.glb: only 0 of the 12 joints.* hero.glb.*spiH.*Hips.*Rename"),
            ("hero.glb", "hero.glb: it has no clip"),
            ("clips.glb:swim", 'clips.glb: there is no clip "swim"'),
        ):
            done = self.sinew("convert", "hero.glb", "out.glb", "--animation", animation, code=3)
            self.assertRegex(done.stderr, cause)
        self.sinew(
            "convert", "hero.glb", "out.glb", "--animation", "clips.glb:hop", "--clip", "x", code=2
        )
        self.assertFalse((self.folder / "out.glb").exists())
        before = (self.folder / "clips.glb").read_bytes()
        self.sinew("convert", "hero.glb", "clips.glb", "--animation", "clips.glb", code=2)
        self.assertEqual((self.folder / "clips.glb").read_bytes(), before)

    def test_a_job_resumes_only_while_the_clips_file_is_the_same(self):
        self.save("hero.glb", figure())
        self.skinning_job(path="../hero.glb", animation="../clips.glb:move")
        for pose in (squat, hop):
            clip = figure(rest=lambda _: squat(0), move=pose)
            self.save("clips.glb", clip)
            self.assert_near(self.run_job(10, "--resume"), clip.shown(1, 0.375).points, 1e-4)
            written = (self.folder / "frame.ply").stat().st_mtime_ns
            self.run_job(10, "--resume")
            self.assertEqual((self.folder / "frame.ply").stat().st_mtime_ns, written)
        self.sinew("pack", "job/job.json", "-o", "packed")
        (self.folder / "clips.glb").unlink()
        shutil.rmtree(self.folder / "job")
        (self.folder / "packed").rename(self.folder / "job")
        self.assert_near(self.run_job(10), clip.shown(1, 0.375).points, 1e-4)

    def test_an_animals_own_clip_is_unchanged_by_retargeting(self):
        for name in ("dragon", "horse", "kenney/character"):
            file = self.data(f"characters/{name}.glb")
            own = self.points(file, "--clip", 1, "--frames", 3)
            self.assert_near(
                self.points(file, "--animation", f"{file}:1", "--frames", 3), own, 1e-4
            )

    def test_a_mannequins_clips_drive_sintel(self):
        clips, sintel = self.data("characters/clips.glb"), self.data("characters/sintel.glb")
        self.sinew("convert", sintel, "out.glb", "--animation", f"{clips}:Jumping Jacks")
        out, source = self.valid("out.glb"), Gltf(clips)
        self.assertEqual(out.names("images"), Gltf(sintel).names("images"))
        clip = source.names("animations").index("Jumping Jacks")
        rest = joints_at(out, 0, None)
        for seconds in (0.25, 0.5):
            own, other = joints_at(out, seconds), joints_at(source, seconds, clip)
            for top, end in (
                ("upperarm_l", "lowerarm_l"),
                ("lowerarm_r", "hand_r"),
                ("calf_l", "foot_l"),
            ):
                length = np.linalg.norm(rest[end] - rest[top])
                self.assert_near(own[end] - own[top], length * unit(other[end] - other[top]), 1e-3)
            self.assert_near(own["ball_l"], other["ball_l"], 0.01)  # Their legs are alike.


class Loops(ClipCase):
    def test_a_cycle_repeats_with_no_frame_twice_and_travels_on(self):
        file = figure(squat=squat, hop=hop)
        self.save("hero.glb", file)
        for clip, stride in enumerate((0, 2)):
            for frame, cycles, seconds in (
                (25, 1, 0),
                (26, 1, 1 / 24),
                (82, 3, 0.375),
                (-14, -1, 0.375),
            ):
                points = self.points("hero.glb", "--clip", clip, "--loop", f"--frames={frame}")
                self.assert_near(
                    points, file.shown(clip, seconds).points + [0, 0, cycles * stride], 1e-4
                )
        self.assertIn(
            "--loop", self.sinew("convert", "hero.glb", "a.obj", "--frames", 82, code=3).stderr
        )

    def test_a_frame_of_a_later_cycle_is_written_back_where_it_has_travelled_to(self):
        self.save("hero.glb", figure())
        clip = self.save("clips.glb", figure(hop=hop))
        self.skinning_job(path="../hero.glb", animation=str(clip), outside="OUTSIDE_LOOP")
        self.sinew("run", "job/job.json", "--frames", 82, "-o", "out.glb")
        wanted = figure(hop=hop).shown(0, 0.375).points + [0, 0, 6]
        out = self.valid("out.glb")
        self.assert_near(out.shown().points, wanted, 1e-4)
        joints, first = joints_at(out, 0, None), joints_at(figure(hop=hop), 0.375)
        for name in list(BONES)[1:]:
            self.assert_near(joints[name], first[name] + [0, 0, 6], 1e-4)

    def test_a_usd_frame_keeps_its_skeleton_only_if_that_is_where_the_points_are(self):
        for clip, stride in ((squat, 0), (hop, 2)):
            file, name = figure(cycle=clip), f"out_{stride}.usda"
            self.sinew("convert", self.save("hero.glb", file), f"hero_{stride}.usda")
            self.skinning_job(path=f"../hero_{stride}.usda", outside="OUTSIDE_LOOP")
            said = self.sinew("run", "job/job.json", "--frames", 82, "-o", name).stderr
            self.assertEqual("written anew" in said, stride > 0)
            self.assertEqual("def Skeleton" in (self.folder / name).read_text(), stride == 0)
            wanted = file.shown(0, 0.375).points + [0, 0, 3 * stride]
            self.assert_near(self.points(name), wanted, 1e-4)

    def test_a_clip_that_is_no_cycle_starts_afresh_with_a_warning(self):
        file = figure(half=lambda seconds: hop(seconds / 2))
        self.skinning_job(path=str(self.save("hero.glb", file)), outside="OUTSIDE_LOOP")
        done = self.sinew("run", "job/job.json", "--frames", 58, "-o", "frame.ply")
        self.assertRegex(done.stderr, "hero.glb: .*jumps each time")
        self.assert_near(self.points("frame.ply"), file.shown(0, 0.375).points, 1e-4)

    def test_a_skin_job_loops_a_clip_from_another_file(self):
        source = self.data("bodies/Fox.glb")
        shutil.copy(source, self.folder / "clips.glb")
        self.sinew("skin", "init", source, "--animation", "clips.glb:Walk", "--loop", "-o", "job")
        wanted = self.points(source, "--clip", "Walk", "--frames", 4)
        self.assert_near(self.run_job(4 + 3 * 17, "--output", "skinned"), wanted, 0.01)
