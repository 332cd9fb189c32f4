"""The generated pages are current, and say what their sources do."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

import node_reference
import pages
from reference import generated_pages

PROTO = """
syntax = "proto3";
package sinew.v1;
import "sinew/v1/options.proto";

message Job {
  // In any order.
  repeated Node nodes = 1;
}
message Node {
  oneof kind { BigBall big_ball = 1; }
}
message Unused {}

// A ball. It is
// round.
// Output "mesh".
message BigBall {
  option (node_kind) = {outputs: "mesh"};
  enum Size {
    // Under <1> * `a<b`.
    SIZE_UNSPECIFIED = 0;
  }
  message Dent {
    // Those pushed in.
    repeated int32 faces = 1;
    // How deep.
    optional double depth = 2 [
      (parameter) = {default: 0.5 above: 0 max: 2000 unit: UNIT_SCENE_UNITS}
    ];
  }

  // See docs/jobs.md.
  Size size = 1;

  // For the rest.

  // |depth| counts.
  optional Dent dent = 2;
}
"""


def page_of(proto):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sinew/v1").mkdir(parents=True)
        shutil.copy(pages.ROOT / "proto/sinew/v1/options.proto", Path(folder, "sinew/v1"))
        Path(folder, "sinew/v1/job.proto").write_text(proto)
        return node_reference.page(Path(folder))


class Reference(unittest.TestCase):
    def test_the_pages_are_current(self):
        for path, text in generated_pages(Path(os.environ["SINEW_BIN"], "sinew")).items():
            with self.subTest(path.name):
                is_current = path.read_text(encoding="utf-8") == text
                self.assertTrue(is_current, f"{path} is stale. Run scripts/reference.")

    def test_no_two_types_share_an_anchor(self):
        page = node_reference.page(pages.ROOT / "proto")
        self.assertEqual([name for name in pages.anchors(page) if name.endswith("-1")], [])

    def test_comments_become_tables(self):
        page = page_of(PROTO)
        for expected in (
            "| [`big_ball`](#big_ball) | A ball. |\n",
            '### `big_ball`\n\nA ball. It is round.\n\nOutput "mesh".\n',
            "| `size` | [BigBall.Size](#bigballsize) | See [jobs.md](jobs.md). |\n"
            "|  |  | For the rest. |\n"
            "| `dent` | optional [BigBall.Dent](#bigballdent) | \\|depth\\| counts. |\n",
            "| `SIZE_UNSPECIFIED` | Under \\<1> \\* `a<b`. |\n",
            "| `faces` | list of integer |  |  |  | Those pushed in. |\n"
            "| `depth` | number | 0.5 | above 0, to 2,000 | scene units | How deep. |\n",
        ):
            self.assertIn(expected, page)
        self.assertNotIn("Unused", page)

    def test_a_field_without_a_comment_is_named(self):
        with self.assertRaisesRegex(ValueError, "faces"):
            page_of(PROTO.replace("// Those pushed in.", ""))

    def test_an_output_without_a_comment_is_named(self):
        with self.assertRaisesRegex(ValueError, 'output "mesh"'):
            page_of(PROTO.replace('// Output "mesh".', ""))
