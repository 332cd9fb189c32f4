"""Many frames in one Alembic file."""

import os
import resource
import signal
import subprocess

import numpy as np
from alembic_support import (
    ROTATE_Y,
    AlembicCase,
    close,
    curves,
    decode,
    faces_of,
    xform,
)

from support import SINEW


class Shots(AlembicCase):
    def sequence(self, frames):
        """Frame n is a fan of n triangles. Only frame 3 has a group and UVs."""
        for n in frames:
            lines = [f"v {k} {k * k} {n}" for k in range(n + 2)] + ["g odd", "vt 0 1"] * (n == 3)
            corner = "{}/1" if n == 3 else "{}"
            lines += ["f " + " ".join(map(corner.format, (1, k + 2, k + 3))) for k in range(n)]
            self.write(f"in.{n}.obj", "\n".join(lines) + "\n")

    def test_changing_topology_at_uneven_frames(self):
        self.sequence([1, 3, 4, 9])
        self.sinew("convert", "in.#.obj", "out.abc", "--frames", "1,3,4,9")
        fan = decode(self.folder / "out.abc")["mesh/meshShape"]
        close(np.array(fan[".geom/P"].times) * 24, [1, 3, 4, 9])
        self.assertEqual([len(faces_of(fan[".geom"], k)) for k in range(4)], [1, 3, 4, 9])
        for name, sizes in (
            ("odd/.faceset/.faces", [0, 3, 0, 0]),
            (".geom/uv/.indices", [0, 9, 0, 0]),
        ):
            self.assertEqual([len(sample) for sample in fan[name].samples], sizes)
        self.judge("out.abc")
        close(self.box("out.abc", 4 / 24), [[0, 0, 4], [5, 25, 4]])

    def test_frames_are_added_to_a_shot(self):
        self.sequence(range(1, 7))
        for frames in ("3-4", "1-2", "4-6"):
            self.sinew("convert", "in.#.obj", "out.abc", "--frames", frames)
        self.sinew("convert", "in.#.obj", "whole.abc", "--frames", "1-6")
        added, whole = (decode(self.folder / name) for name in ("out.abc", "whole.abc"))
        for name in (".geom/P", ".geom/.faceIndices", ".geom/uv/.vals", "odd/.faceset/.faces"):
            found, wanted = (top[f"mesh/meshShape/{name}"] for top in (added, whole))
            close(found.times, wanted.times, 1e-12)
            self.assertEqual(str(found.samples), str(wanted.samples))
        self.judge("out.abc")

    def big_shot(self, frames):
        """Hair of 1.2 MB a frame, which one transform moves."""
        points = np.random.default_rng(3).random((100_000, 3))
        angles = [[k] for k in range(frames)]
        self.save({"a": xform({"b": curves(points, [20] * 5000)}, [ROTATE_Y], *angles)})
        return [SINEW, "convert", "in.abc", "out.abc", "--frames", f"1-{frames}"]

    def test_a_longer_shot_takes_no_more_memory(self):
        peaks = []
        for frames in (50, 150):
            task = subprocess.Popen(
                self.big_shot(frames), cwd=self.folder, stdout=subprocess.DEVNULL
            )
            _, task.returncode, usage = os.wait4(task.pid, 0)
            self.assertEqual(task.returncode, 0)
            peaks.append(usage.ru_maxrss * 1024)
        self.assertGreater((self.folder / "out.abc").stat().st_size, 150 * 1_200_000)
        self.assertLess(peaks[1] - peaks[0], 20 * 1_200_000)

    def test_a_full_disk_leaves_no_file(self):
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (8 << 20, 8 << 20))

        done = subprocess.run(
            self.big_shot(12), cwd=self.folder, capture_output=True, check=False, preexec_fn=limit
        )
        self.assertIn(b"out.abc: cannot be written", done.stderr)
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual([own.name for own in self.folder.iterdir()], ["in.abc"])

    def test_a_skin_and_blobs_that_split(self):
        for name in ("skin", "blob"):
            self.sinew("example", name, name)
            self.sinew("run", f"{name}/job.json", "--frames", "20-21", "-o", f"{name}.abc")
            self.sinew("run", f"{name}/job.json", "--frames", "21", "-o", "alone.ply")
            found, wanted = self.read(f"{name}.abc", frame=21), self.read("alone.ply")
            close(found.points, wanted.points)
            self.assertEqual(found.corners.tolist(), wanted.corners.tolist())
            self.judge(f"{name}.abc")
        close(found.attributes["velocity"].values, wanted.attributes["velocity"].values)
