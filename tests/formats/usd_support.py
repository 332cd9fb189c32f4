"""OpenUSD's own account of a stage, to judge Sinew's by."""

import json
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
from pxr import Ar, Gf, Sdf, Usd, UsdGeom, UsdSkel

from support import Case

INPUTS = Path(__file__).parent / "inputs/usd"
HEADER = '#usda 1.0\n(metersPerUnit = 1; upAxis = "Y"; {})\n'
TRIANGLE = """
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    point3f[] points = [(0,0,0), (1,0,0), (0,1,1)]
"""


def png(red):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 6, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes([0, red, 0, 0, 255])))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def shown(stage, time, schema=UsdGeom.Mesh):
    return [
        prim
        for prim in stage.Traverse(Usd.TraverseInstanceProxies())
        if prim.IsA(schema)
        and schema(prim).ComputeVisibility(time) != "invisible"
        and schema(prim).ComputePurpose() in ("default", "render")
    ]


def world_points(prim, time):
    place = np.array(UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(time))
    return np.array(prim.GetAttribute("points").Get(time)) @ place[:3, :3] + place[3, :3]


def evaluated(path, time, schema=UsdGeom.Mesh):
    """The points that a render shows, with skinning baked by OpenUSD."""
    stage = Usd.Stage.Open(str(path))
    stage.SetEditTarget(stage.GetSessionLayer())
    while instances := [prim for prim in stage.Traverse() if prim.IsInstance()]:
        for prim in instances:
            prim.SetInstanceable(False)
    stage = Usd.Stage.Open(stage.Flatten())
    # Baking visits only the times that have a sample.
    for prim in stage.Traverse():
        if prim.IsA(UsdSkel.Animation):
            for attribute in prim.GetAuthoredAttributes():
                if attribute.GetNumTimeSamples():
                    attribute.Set(attribute.Get(time), time)
    if any(prim.IsA(UsdSkel.Root) for prim in stage.Traverse()):
        UsdSkel.BakeSkinning(stage.Traverse(), Gf.Interval(time))
    return np.concatenate([world_points(prim, time) for prim in shown(stage, time, schema)])


def layout(stage):
    """Its prims, and the names of what each has."""
    return {
        str(prim.GetPath()): (prim.GetTypeName(), set(prim.GetAuthoredPropertyNames()))
        for prim in stage.Traverse(Usd.TraverseInstanceProxies())
    }


def texture_bytes(attribute):
    asset = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(attribute.Get().resolvedPath))
    return bytes(asset.GetBuffer())


class UsdCase(Case):
    def hero(self):
        self.write("assets/maps/skin.png", png(200))
        return self.write("assets/hero.usda", (INPUTS / "hero.usda").read_text())

    def assert_is_hero(self, stage, path="/Hero"):
        """It has all the prims and properties of that asset, and its texture is found."""
        own = layout(stage)
        for name, (kind, properties) in layout(Usd.Stage.Open(str(INPUTS / "hero.usda"))).items():
            name = name.replace("/Hero", path, 1)
            self.assertEqual(own[name][0], kind, name)
            self.assertLessEqual(properties, own[name][1], name)
        image = stage.GetAttributeAtPath(f"{path}/Looks/Skin/image.inputs:file")
        self.assertEqual(texture_bytes(image), png(200))

    def job(self, files, **nodes):
        """`files` has the fields of each file node. Each of the other nodes is an output."""
        listed = [{"name": name, "file": fields} for name, fields in files.items()]
        for name, (kind, inputs) in nodes.items():
            listed.append({"name": name, kind: {key: {"node": own} for key, own in inputs.items()}})
        rig = {"nodes": listed, "outputs": [{"name": n, "from": {"node": n}} for n in nodes]}
        return self.write("job.json", json.dumps({"format_version": 1, "rig": rig}))

    def stage_file(self, name, body, metadata=""):
        return self.write(name, HEADER.format(metadata) + body.replace("TRIANGLE", TRIANGLE))

    def open(self, name):
        Sdf.Layer.FindOrOpen(str(self.folder / name)).Reload()
        self.stage = Usd.Stage.Open(str(self.folder / name))
        self.assertEqual([str(error) for error in self.stage.GetCompositionErrors()], [])
        return self.stage

    def checked(self, name):
        checker = Path(sys.executable).with_name("usdchecker")
        done = subprocess.run(
            [checker, "--strict", name],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return self.open(name)

    def obj_points(self, name):
        lines = (self.folder / name).read_text().splitlines()
        return np.array([line.split()[1:4] for line in lines if line.startswith("v ")], float)

    def assert_near(self, points, expected, tolerance=1e-4):
        self.assertEqual(np.shape(points), np.shape(expected))
        np.testing.assert_allclose(points, expected, 0, tolerance)
