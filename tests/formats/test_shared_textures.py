"""Many materials that share one atlas."""

import itertools
import os
import subprocess

import numpy as np
from gltf_support import GltfCase, png

from support import SINEW

MATERIALS = 100


class Atlas(GltfCase):
    def peak_bytes(self, *words):
        """Of sinew, or of a program that it runs."""
        with subprocess.Popen([SINEW, *words], cwd=self.folder, stdout=subprocess.DEVNULL) as run:
            _, status, usage = os.wait4(run.pid, 0)
        self.assertEqual(status, 0)
        return 1024 * usage.ru_maxrss

    def test_it_is_held_once_on_its_way_through_each_format(self):
        atlas = png(np.random.default_rng(1).integers(256, size=(1024, 1024, 4)))
        self.write("atlas.png", atlas)
        library = "newmtl m{}\nmap_Kd atlas.png\nmap_d atlas.png\n"
        self.write("a.mtl", "".join(map(library.format, range(MATERIALS))))
        faces = "".join(map("usemtl m{}\nf 1/1 2/1 3/1\n".format, range(MATERIALS)))
        self.write("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n" + faces)
        names = ["a.obj", "b.glb", "c.usda", "d.obj", "e.glb"]
        for source, target in itertools.pairwise(names):
            with self.subTest(source):
                self.assertLess(self.peak_bytes("convert", source, target), MATERIALS * len(atlas))
        last = self.valid("e.glb")
        self.assertEqual((len(last["materials"]), len(last["images"])), (MATERIALS, 1))
        for material in last["materials"]:
            self.assertTrue(
                last.texture(material["pbrMetallicRoughness"]["baseColorTexture"]) == atlas
            )
