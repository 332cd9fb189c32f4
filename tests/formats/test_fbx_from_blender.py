"""What Blender exports is read as Blender shows it."""

import os
import subprocess
from pathlib import Path

import numpy as np
from gltf_support import GltfCase, png


class FromBlender(GltfCase):
    def test_a_character_as_fbx_and_stl(self):
        fur = self.write("fur.png", png([[[200, 100, 50]]]))
        script = Path(__file__).with_name("export_fbx.py")
        words = ["blender", "-b", "--factory-startup", "--python-exit-code", "1", "-P", script]
        # Blender takes its Python from PATH, and needs Debian's for NumPy.
        debian = os.environ | {"PATH": "/usr/bin:/bin"}
        subprocess.run(words, cwd=self.folder, env=debian, capture_output=True, check=True)
        truth = np.load(self.folder / "blender.npz")
        z_up = ("--to-up", "z", "--to-units", "m")

        for file in ("y.fbx", "z.fbx"):
            for part in ("Suzanne", "Cone"):
                self.assert_near(
                    self.points(f"{file}:{part}", "--frames", 6, *z_up), truth[part], 1e-4
                )
        for file in ("binary.stl", "text.stl"):
            points = self.points(file)
            self.assertEqual(len(points), len(truth["Cone"]))
            self.assertLess(
                np.linalg.norm(points[:, None] - truth["Cone"], axis=2).min(0).max(), 1e-5
            )

        # A file with no mesh, whose bones have other axes, drives the one that has.
        driven = self.points("z.fbx:Cone", "--animation", "bare.fbx", "--frames", 6)
        self.assert_near(driven, truth["Cone"], 1e-3)

        picture = fur.read_bytes()
        fur.unlink()
        self.sinew("convert", "y.fbx:Suzanne", "out.glb")
        out = self.valid("out.glb")
        shading = out["materials"][0]["pbrMetallicRoughness"]
        self.assertEqual(out.texture(shading["baseColorTexture"]), picture)
        self.assert_near([shading["metallicFactor"], shading["roughnessFactor"]], [0.25, 0.75])
        self.assertEqual(out["meshes"][0]["extras"]["targetNames"], ["Smile.L"])
        attributes = out["meshes"][0]["primitives"][0]["attributes"]
        self.assertIn("TEXCOORD_1", attributes)
        alpha = out.array(attributes["COLOR_0"])[: len(truth["alpha"]), 3]
        self.assert_near(alpha, truth["alpha"], 0.01)
