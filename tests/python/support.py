"""Shapes, servers and comparisons for the tests of the Python client."""

import dataclasses
import os
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np

import sinew

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ["SINEW_BIN"])
BALL = "uniform float radius = 0.5; float sdf(vec3 p) { return length(p) - radius; }"


def sheet(size=4):
    """Quads over the unit square of x and y."""
    x, y = np.meshgrid(*[np.linspace(0, 1, size + 1, dtype="f")] * 2)
    firsts = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    points = np.stack([x, y, 0 * x], -1).reshape(-1, 3)
    return sinew.Geometry.mesh(points, firsts + [0, 1, size + 2, size + 1])


def rising(count=8):
    """A rig whose output "cloud" is at the height of its frame."""
    flat = np.random.default_rng(0).random((count, 3), "f") * np.float32([1, 0, 1])
    rig = sinew.Rig()
    rig.upload("cloud", {t: sinew.Geometry(flat + np.float32([0, t, 0])) for t in (0, 1024)})
    rig.add_output("cloud")
    return rig


def obj_points(path):
    lines = Path(path).read_text().splitlines()
    return np.array([line.split()[1:4] for line in lines if line.startswith("v ")], "f")


class Case(unittest.TestCase):
    """Each test runs in an empty folder."""

    def setUp(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))

    def run_program(self, *words, **options):
        done = subprocess.run(words, capture_output=True, text=True, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def sinew(self, line):
        return self.run_program(PROGRAMS / "sinew", *line.split())

    def eventually(self, condition):
        for _ in range(6000):
            if result := condition():
                return result
            time.sleep(0.01)
        self.fail("It never happened.")

    def logged(self, pattern):
        return self.eventually(lambda: re.search(pattern, Path("log").read_text()))

    def serve(self, *options, listen="127.0.0.1:0"):
        """Starts `self.server`, and returns its address."""
        with open("log", "w") as log:
            words = [PROGRAMS / "sinewd", "--listen", listen, "--threads=1", *options]
            self.server = self.enterContext(subprocess.Popen(words, stderr=log))
        self.addCleanup(self.server.kill)
        return self.logged(r'event=listening address="(.+)"')[1]

    def assert_same(self, got, wanted, tolerance=0, path="value"):
        """Compares all but what a value is called, and where `wanted` leaves a default."""
        if isinstance(wanted, sinew.Geometry) and wanted.indices is None:
            wanted = dataclasses.replace(wanted, indices=wanted.corners)
        if isinstance(got, sinew.Geometry):
            got = dataclasses.replace(got, indices=got.corners)
        if dataclasses.is_dataclass(wanted):
            self.assertIs(type(got), type(wanted), path)
            for name, member in vars(wanted).items():
                is_default = name == "forward" and None in (member, got.forward)
                if not (
                    is_default
                    or name == "asset"
                    or (name == "name" and isinstance(wanted, sinew.Value))
                ):
                    self.assert_same(getattr(got, name), member, tolerance, f"{path}.{name}")
        elif isinstance(wanted, dict):
            self.assertEqual(sorted(got), sorted(wanted), path)
            for key in wanted:
                self.assert_same(got[key], wanted[key], tolerance, f"{path}.{key}")
        elif isinstance(wanted, list | tuple):
            self.assertEqual(len(got), len(wanted), path)
            for index, pair in enumerate(zip(got, wanted)):
                self.assert_same(*pair, tolerance, f"{path}.{index}")
        elif isinstance(wanted, np.ndarray | float):
            self.assertEqual(np.shape(got), np.shape(wanted), path)
            np.testing.assert_allclose(got, wanted, 0, tolerance, False, path)
        else:
            self.assertEqual(got, wanted, path)
