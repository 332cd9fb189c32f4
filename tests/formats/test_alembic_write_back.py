"""An Alembic asset comes back as itself: copied, or with new points."""

import json

import numpy as np
from alembic_support import (
    FACES,
    POINTS,
    ROTATE_Y,
    SCALE,
    TRANSLATE,
    AlembicCase,
    Compound,
    camera,
    close,
    decode,
    face_set,
    instance,
    mesh,
    parameter,
    scalar,
    sinew,
    xform,
)

TURN = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
UP = parameter("f4", "fvr", [[0, 0.6, 0.8]] * 8, extent=3, meaning="normal")


def asset():
    """A moving head with a face set and a note, a mirrored copy of it, and a camera."""
    note = Compound({"assetId": scalar("i4", 7)})
    arbitrary = {"wet": parameter("f8", "uni", [0.25, 0.5])}
    sets = {"lips": face_set([1])}
    head = mesh(more={"N": UP, ".userProperties": note}, arbitrary=arbitrary, children=sets)
    return {
        "head": xform({"headShape": head}, [TRANSLATE, ROTATE_Y], [0, 0, 1, 30], [0, 0, 2, 40]),
        "twin": xform({"copy": instance("/head/headShape")}, [SCALE], [-2, 2, 2]),
        "shotCam": xform({"lens": camera()}, [TRANSLATE], [0, 0, 9], [0, 1, 9], [0, 2, 9]),
    }


class Copies(AlembicCase):
    def test_a_copy_keeps_everything(self):
        for path in (self.save(asset()), self.data("formats/abc/maya_cache.abc")):
            self.assertEqual(self.sinew("convert", path, "out.abc").stderr, "")
            with np.printoptions(threshold=20):
                self.assertEqual(str(decode(self.folder / "out.abc")), str(decode(path)))
        # Alembic's own tool compares the digests of samples.
        self.tool("abcdiff", path, "out.abc", "difference.abc")
        self.assertNotIn("name=P", self.tool("abcecho", "difference.abc"))

    def test_a_copy_of_some_parts_in_other_units(self):
        self.save(asset())
        units = ("--from-units", "m", "--to-units", "cm", "--to-up", "z")
        self.sinew("convert", "in.abc:twin", "out.abc", *units)
        top = decode(self.folder / "out.abc")
        self.assertEqual(list(top.children), ["twin", "shotCam"])
        self.assertEqual(len(top["shotCam/.xform/.vals"].samples), 3)
        wanted = POINTS * [-200, 200, 200] @ TURN.T
        close(self.read("out.abc").points, wanted)
        close(self.judge("out.abc"), [wanted.min(0), wanted.max(0)])


class WriteBack(AlembicCase):
    def follow(self, *words, path="in.abc", **placing):
        """A sheet carries the file. In frame n it has made n - 1 quarter turns."""
        sheet = (POINTS - [1, 0.5, 0]) * 40
        for n in (1, 2, 3):
            points = sheet @ np.linalg.matrix_power(TURN, n - 1).T
            sinew.write(self.folder / f"sheet.{n}.ply", sinew.Geometry.mesh(points, FACES))
        inputs = {"geometry": "asset", "rest_surface": "rest", "posed_surface": "posed"}
        nodes = [
            {"name": "asset", "file": {"path": path, **placing}},
            {"name": "rest", "file": {"path": "sheet.1.ply"}},
            {"name": "posed", "file": {"path": "sheet.#.ply", "frames": "1-3"}},
            {"name": "follow", "follow_surface": {k: {"node": n} for k, n in inputs.items()}},
        ]
        rig = {"nodes": nodes, "outputs": [{"name": "moved", "from": {"node": "follow"}}]}
        self.write("job.json", json.dumps({"format_version": 1, "frames": "1-3", "rig": rig}))
        return self.sinew("run", "job.json", "-o", "out.abc", *words).stderr

    def test_a_shot_is_the_asset_with_new_points(self):
        given = decode(self.save(asset()))
        self.follow()
        top = decode(self.folder / "out.abc")
        self.assertEqual(set(top.paths()), {*given.paths(), "/twin/copy/lips"})
        for name in (".userProperties/assetId", ".arbGeomParams/wet", ".faceIndices"):
            found, wanted = (own[f"head/headShape/.geom/{name}"] for own in (top, given))
            self.assertEqual((found.type, str(found.samples)), (wanted.type, str(wanted.samples)))
        self.assertEqual(len(top["shotCam/.xform/.vals"].samples), 3)
        rest = self.read()
        for frame in (1, 2, 3):
            turn = np.linalg.matrix_power(TURN, frame - 1)
            found = self.read("out.abc", frame=frame)
            close(found.points, rest.points @ turn.T, 1e-4)
            close(
                found.attributes["normal"].values, rest.attributes["normal"].values @ turn.T, 1e-4
            )
        self.judge("out.abc")
        close(
            self.box("out.abc", 3 / 24)[:, :2],
            [found.points.min(0)[:2], found.points.max(0)[:2]],
            1e-4,
        )

    def test_frames_are_added_and_the_camera_keeps_its_own(self):
        self.save(asset())
        self.follow("--frames", "1-2")
        self.follow("--frames", "3")
        top = decode(self.folder / "out.abc")
        close([sample[1] for sample in top["shotCam/.xform/.vals"].samples], [0, 1, 2])
        self.assertEqual(len(top["head/headShape/.geom/N"].samples), 3)
        close(self.read("out.abc", frame=2).points, self.read().points @ TURN.T, 1e-4)

    def test_a_still_of_one_part_at_another_scale(self):
        self.save(asset())
        told = self.follow("--frames", "2", path="in.abc:head", scale=3)
        self.assertIn("animated transforms (/head/headShape)", told)
        top = decode(self.folder / "out.abc")
        self.assertEqual(list(top.children), ["head", "shotCam"])
        close(top["shotCam/.xform/.vals"].samples[0][:16], np.diag([3, 3, 3, 1]).ravel())
        close(self.read("out.abc").points, 3 * self.read().points[:6] @ TURN.T, 1e-4)

    def test_part_of_a_mesh_is_written_anew(self):
        self.save(asset())
        self.assertIn("cameras (lens)", self.follow(path="in.abc:lips"))
        self.assertEqual(len(self.read("out.abc", frame=2).counts), 2)
