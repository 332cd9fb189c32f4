"""Runs `sinew` in a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SINEW = Path(os.environ.get("SINEW_BIN", ROOT / "build/bin")) / "sinew"
DATA = Path(os.environ.get("SINEW_TEST_DATA", ROOT.parent / "shared/data"))


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def data(self, name):
        """A file of the real test data. Without it the test is skipped, or in CI fails."""
        if not DATA.is_dir():
            (self.fail if os.environ.get("CI") == "true" else self.skipTest)(f"No data at {DATA}")
        return DATA / name

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def sinew(self, *words, code=0):
        done = subprocess.run(
            [SINEW, *map(str, words)], cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def inspect(self, file):
        return json.loads(self.sinew("check", "--json", file).stdout)
