"""What Python writes is whole or absent, and destroys nobody's work."""

import os
import shutil
import unittest
from pathlib import Path
from unittest import mock

import numpy as np

import sinew
from support import Case, rising, sheet


class Storing(Case):
    def assert_kept(self, path, words, call, *arguments):
        before = Path(path).read_bytes()
        self.assertRaisesRegex(sinew.InputError, words, call, *arguments)
        self.assertEqual(Path(path).read_bytes(), before)

    def test_a_link_and_a_mode_are_kept(self):
        Path("store").mkdir()
        writers = {
            "a.obj": lambda size: sinew.write("a.obj", sheet(size)),
            "job.json": lambda size: rising(size).save("."),
        }
        for name, write in writers.items():
            with self.subTest(name):
                real = Path("store", name)
                Path(name).symlink_to(real)
                write(2)
                real.chmod(0o600)
                before = real.read_bytes()
                write(3)
                self.assertNotEqual(real.read_bytes(), before)
                self.assertTrue(Path(name).is_symlink())
                self.assertEqual(real.stat().st_mode & 0o777, 0o600)

    def test_a_file_that_nobody_may_write_is_kept(self):
        Path("a.obj").write_text("approved")
        Path("a.obj").chmod(0o444)
        self.assertRaisesRegex(sinew.SolveError, "read-only", sinew.write, "a.obj", sheet())
        self.assertEqual(Path("a.obj").read_text(), "approved")

    def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(self):
        Path("a.obj").write_text("old")
        fsync = os.fsync

        def interrupt(descriptor):
            if Path(f"/proc/self/fd/{descriptor}").resolve().parent == Path.cwd():
                raise KeyboardInterrupt
            fsync(descriptor)

        with mock.patch("os.fsync", interrupt):
            self.assertRaises(KeyboardInterrupt, sinew.write, "a.obj", sheet())
        self.assertEqual({p.name: p.read_text() for p in Path().iterdir()}, {"a.obj": "old"})

    def test_a_saved_job_is_replaced_until_someone_edits_it(self):
        sinew.rigs.tail(count=10).save(".")
        path = sinew.rigs.tail(count=11).save(".")
        path.write_text(path.read_text().replace("11", "12"))
        self.assert_kept(path, "may hold edits", sinew.rigs.tail(count=13).save, ".")
        sinew.rigs.tail(count=13).save(".", overwrite=True)
        self.assertIn("13", path.read_text())

    def test_a_set_up_is_replaced_only_by_a_rig_that_holds_its_edits(self):
        self.sinew("tail init --count 12 -o .")
        self.assert_kept("job.json", "may hold edits", rising().save, ".")
        rig = sinew.load_job("job.json")
        Path("job.json").write_text(Path("job.json").read_text() + "\n")
        self.assert_kept("job.json", "may hold edits", rig.save, ".")
        rig = sinew.load_job("job.json")
        rig.set("tail.seed", 77)
        self.assertIn("77", rig.save(".").read_text())

    def test_a_result_is_not_written_over_an_input(self):
        self.sinew("example profile .")
        Path("link.obj").symlink_to("limb.obj")
        with sinew.connect(threads=1) as client:
            surface = client.solve("job.json", 20)["surface"]
            wrapped = client.wrap(sinew.read("limb.obj"), surface, mode="affine")["mesh"]
        for result in (surface, wrapped):
            for name in ("limb.obj", "link.obj", "curvenet.obj", "poses/curvenet.0040.obj"):
                self.assert_kept(name, "is an input", sinew.write, name, result)
        for _ in range(2):
            sinew.write("poses/out.obj", surface)
        sinew.write("limb.obj", surface, overwrite=True)
        np.testing.assert_allclose(sinew.read("limb.obj").points, surface.points, 1e-6)

    @unittest.skipUnless(shutil.which("sinew-usd"), "It needs a build with USD.")
    def test_a_result_is_not_written_over_a_layer_of_an_input(self):
        sinew.write("asset.usda", sheet())
        Path("shot.usda").write_text("#usda 1.0\n(subLayers = [@asset.usda@])\n")
        with sinew.connect(threads=1) as client:
            result = client.wrap(sinew.read("shot.usda"), sheet(3), mode="affine")["mesh"]
        self.assert_kept("asset.usda", "is an input", sinew.write, "asset.usda", result)

    def test_what_was_read_goes_back_to_its_file_unless_that_is_a_scene(self):
        self.sinew("example skin .")
        maps = sinew.read("maps.ply")
        maps.attributes["slide"].values[:] = 0.25
        sinew.write("maps.ply", maps)
        np.testing.assert_array_equal(sinew.read("maps.ply").attributes["slide"].values, 0.25)
        self.assert_kept("arm.glb", "is an input", sinew.write, "arm.glb", sinew.read("arm.glb"))

    def test_units_survive_reading_and_writing(self):
        sinew.write("a.ply", sheet(), "cm")
        sinew.write("a.glb", sinew.read("a.ply"))
        np.testing.assert_allclose(sinew.read("a.glb").points, sheet().points / 100, 1e-6)
