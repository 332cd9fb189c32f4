"""The examples of docs/python.md run, one after another."""

import re
from pathlib import Path

import numpy as np

import sinew
from support import ROOT, Case


class Manual(Case):
    def test_its_examples(self):
        self.sinew("example wig .")
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
        names = {}
        for block in blocks:
            exec(block, names)
        names["client"].close()
        self.assertEqual(len(sinew.read("out/hair.ply").counts), len(names["hair"].counts))
        self.assertTrue(Path("fan/job.json").exists())
        refitted = names["frame"]["hair"].points
        self.assertGreater(np.abs(names["edited"].points - refitted).max(), 0)
        np.testing.assert_array_equal(sinew.read("shot.usda", "curves").points, refitted)
