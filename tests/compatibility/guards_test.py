"""What would break a promise is refused: a job of a newer format, and a leak of private headers."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import sinew

ROOT = Path(__file__).resolve().parents[2]


def run(*words):
    return subprocess.run(words, capture_output=True, text=True)


class Guards(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_a_job_of_a_newer_format_is_refused_by_its_version(self):
        path, out = sinew.rigs.tail(count=3).save(self.folder), self.folder / "out"
        job = json.loads(path.read_text())
        newer = job["format_version"] + 1
        words = rf"job\.json.*\b{newer}\b.*(?i:upgrade|newer)"
        # A newer format may add a field, or change the type of one.
        for change in ({}, {"novelty": 1}, {"frames": {"first": 1}}):
            path.write_text(json.dumps({**job, **change, "format_version": newer}))
            for command, *more in (["run", "-o", out / "a.obj"], ["pack", "-o", out], ["check"]):
                with self.subTest(command, change=change):
                    done = run("sinew", command, path, *more)
                    self.assertEqual((done.returncode, out.exists()), (3, False))
                    self.assertRegex(done.stderr, words)
            self.assertRaisesRegex(sinew.InputError, words, sinew.load_job, path)

    def test_a_public_header_cannot_include_a_private_one(self):
        for name in ("client", "core", "server", "wire"):
            shutil.copytree(ROOT / name, self.folder / name)
        with open(self.folder / "core/wrap/mesh_wrap.h", "a") as header:
            header.write('#include "core/wrap/secret.h"\n')
        places = [f"-DSOURCE={self.folder}", f"-DDESTINATION={self.folder / 'include'}"]
        done = run("cmake", *places, "-P", ROOT / "cmake/stage_headers.cmake")
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stderr, r"(?s)mesh_wrap\.h is public.*core/wrap/secret\.h")


if __name__ == "__main__":
    unittest.main()
