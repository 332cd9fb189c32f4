"""What the tests that drive `sinew` share. Each is run as: FILE SINEW [SUITE]"""

import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

SINEW = os.path.abspath(sys.argv.pop(1))
AWKWARD = "a'b\"c $HOME $(X) `id` {{Task.Param.Index}} %j%% \\n\r\n#SBATCH é\n"
DYNAMIC = ("--set", "skin.solver=dynamic", "--set", "skin.dynamics.run_up_frames=1")


def contents(folder):
    return {p.name: p.read_bytes() for p in Path(folder).iterdir() if p.name != ".sinew"}


def stamps(folder):
    return {p.name: (p.stat().st_ino, p.stat().st_mtime_ns) for p in Path(folder).glob("[!.]*")}


def wait_until(condition, what):
    for _ in range(6000):
        if result := condition():
            return result
        time.sleep(0.02)
    raise TimeoutError(what)


def stand_in(name, code):
    Path(name).write_text(f"#!/bin/sh\n{code}\n")
    Path(name).chmod(0o755)
    return Path(name).absolute()


def tube(rings, sides, place):
    """An OBJ of quads. `place` gives the point at a ring and a side."""
    points = [place(ring, side) for ring in range(rings) for side in range(sides)]
    rows = ["v {} {} {}\n".format(*point) for point in points]
    for point in range((rings - 1) * sides):
        a, b = point + 1, point - point % sides + (point + 1) % sides + 1
        rows.append(f"f {a} {b} {b + sides} {a + sides}\n")
    return "".join(rows)


@functools.cache
def coarse_profile_example():
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    subprocess.run([SINEW, "example", "profile", folder.name], check=True, capture_output=True)
    limb = Path(folder.name, "limb.obj")
    points = obj_points(limb)  # 121 rings of 48.
    limb.write_text(tube(21, 12, lambda ring, side: points[6 * ring * 48 + 4 * side]))
    return folder.name


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.chdir(self.folder)

    def sinew(self, *words, code=0, **options):
        done = subprocess.run([SINEW, *words], capture_output=True, text=True, **options)
        self.assertEqual(done.returncode, code, done.stderr)
        return done

    def example(self, name, folder=None):
        self.sinew("example", name, folder or name)
        return f"{folder or name}/job.json"

    def small_job(self, folder="profile"):
        """The profile example on a coarse limb, for tests of files and not of shapes."""
        shutil.copytree(coarse_profile_example(), folder)
        return f"{folder}/job.json"

    def assert_same(self, one, other):
        self.assertTrue(contents(one))
        self.assertEqual(sorted(contents(one)), sorted(contents(other)))
        self.assertTrue(contents(one) == contents(other))

    def redone(self, *words, code=0):
        before = stamps("out")
        self.sinew("run", *words, "--resume", code=code)
        return sorted(name for name, stamp in stamps("out").items() if before.get(name) != stamp)


def obj_points(path):
    rows = Path(path).read_text().splitlines()
    return [tuple(map(float, row.split()[1:4])) for row in rows if row.startswith("v ")]


def edit_job(path, change):
    """`change` gets the job, and its nodes by name."""
    job = json.loads(Path(path).read_text())
    change(job, {node["name"]: node for node in job["rig"]["nodes"]})
    Path(path).write_text(json.dumps(job))


def write_job(name, nodes, output, **more):
    """`nodes` are by name, and `output` is the node whose first output the job gives."""
    listed = [{"name": key} | node for key, node in nodes.items()]
    rig = {"nodes": listed, "outputs": [{"name": "result", "from": {"node": output}}]}
    Path(name).write_text(json.dumps({"format_version": 1, "rig": rig} | more))
    return name


def triangle(x=0):
    return f"v {x} 0 0\nv {x + 1} 0 0\nv {x} 1 0\nf 1 2 3\n"


def usd_triangle(header="", points="points = [(0,0,0), (1,0,0), (0,1,0)]"):
    return f"""#usda 1.0
(metersPerUnit = 1; upAxis = "Y"; defaultPrim = "prop"; {header})
def Mesh "prop" {{
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    point3f[] {points}
}}
"""
