"""Puts a character in a shot, by editing its file as a DCC would."""

import json
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np

import sinew
from support import PROGRAMS, ROOT, Case

RELEASE_1 = ROOT / "tests/compatibility/release-1/jobs"
SOLVERS = ("static", "dynamic")


class Glb:
    def __init__(self, path):
        data = Path(path).read_bytes()
        [size] = struct.unpack("<I", data[12:16])
        self.json, self.binary = json.loads(data[20 : 20 + size]), data[28 + size :]

    def add_top_node(self, **fields):
        scene, nodes = self.json["scenes"][0], self.json["nodes"]
        nodes.append({"name": "top", "children": scene["nodes"], **fields})
        scene["nodes"] = [len(nodes) - 1]
        return self

    def key(self, node, path, keys, interpolation="LINEAR"):
        """`keys` are by frame."""
        clip = self.json["animations"][0]
        times = self._floats([(frame - 1) / 24 for frame in keys], "SCALAR")
        values = self._floats([*keys.values()], "VEC4" if path == "rotation" else "VEC3")
        index = [own.get("name") for own in self.json["nodes"]].index(node)
        target = {"node": index, "path": path}
        clip["channels"].append({"sampler": len(clip["samplers"]), "target": target})
        clip["samplers"].append({"input": times, "output": values, "interpolation": interpolation})
        return self

    def write(self, path):
        self.json["buffers"][0]["byteLength"] = len(self.binary)
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        Path(path).write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)

    def _floats(self, values, kind):
        data, views = np.array(values, "<f4").tobytes(), self.json["bufferViews"]
        views.append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)})
        self.binary += data
        accessor = {"componentType": 5126, "count": len(values), "type": kind}
        self.json["accessors"].append({"bufferView": len(views) - 1, **accessor})
        return len(self.json["accessors"]) - 1


def quaternion(axis, degrees):
    half = np.radians(degrees) / 2
    return [*(np.sin(half) * np.array(axis) / np.linalg.norm(axis)), np.cos(half)]


def matrix(translation=(0, 0, 0), rotation=(0, 0, 0, 1), scale=(1, 1, 1)):
    """Of a glTF node with these fields."""
    x, y, z, w = rotation
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    result = np.eye(4)
    result[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * scale
    result[:3, 3] = translation
    return result


def moved(points, place):
    return points @ place[:3, :3].T + place[:3, 3]


def gap(a, b):
    return np.linalg.norm(a - b, axis=1).max()


def volume(mesh):
    """Negative if it is inside out."""
    fans = [(f[0], f[k], f[k + 1]) for f in mesh.elements() for k in range(1, len(f) - 1)]
    points = mesh.points.astype(float)
    return np.linalg.det((points - points.mean(axis=0))[np.array(fans)]).sum() / 6


class ShotCase(Case):
    @classmethod
    def setUpClass(cls):
        cls.client = cls.enterClassContext(sinew.connect(threads=1))

    def stored_job(self, name):
        shutil.copytree(RELEASE_1 / name, "job")

    def edited(self, node="character", job=None, **fields):
        """The job, with other fields in one file node."""
        text = json.loads(Path("job/job.json").read_text()) | (job or {})
        [own] = [own for own in text["rig"]["nodes"] if own["name"] == node]
        own["file"] |= fields
        Path("job/shot.json").write_text(json.dumps(text))
        return sinew.load_job("job/shot.json")

    def solve(self, rig, time, outputs, solver="static"):
        if "skin" in rig.nodes:
            rig.set("skin.solver", solver)
            if solver == "dynamic":
                rig.set("skin.dynamics.run_up_frames", 2)
        frame = self.client.solve(rig, time, outputs)
        self.assertTrue(frame.passed, frame.figures)
        return frame

    def complaints(self, rig, output):
        """What the command line says of frame 1, which must be poor."""
        words = ["run", rig.save("poor"), "--frames=1", f"--output={output}", "-o", "poor.ply"]
        done = subprocess.run([PROGRAMS / "sinew", *words], capture_output=True, text=True)
        self.assertEqual(done.returncode, 5, done.stderr)
        return done.stdout + done.stderr
