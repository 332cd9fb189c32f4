"""Debian 12's Docker builds with the classic builder, which lacks BuildKit's syntax."""

import re
import unittest
from pathlib import Path

DOCKERFILE = Path(__file__).resolve().parents[2] / "Dockerfile"
# From the Dockerfile reference for Docker 20.10.
CLASSIC_FLAGS = {
    "ADD": {"chown"},
    "COPY": {"chown", "from"},
    "FROM": {"platform"},
    "HEALTHCHECK": {"interval", "timeout", "start-period", "retries"},
}


class Dockerfile(unittest.TestCase):
    def test_it_uses_only_what_the_classic_builder_knows(self):
        text = DOCKERFILE.read_text().replace("\\\n", " ")
        self.assertNotRegex(text, r"(?m)^#\s*syntax\s*=|<<")
        instructions = re.findall(r"(?m)^([A-Z]+)((?: +--\S+)*)", text)
        self.assertIn("RUN", dict(instructions))
        for name, flags in instructions:
            used = set(re.findall(r"--([\w-]+)", flags))
            self.assertLessEqual(used, CLASSIC_FLAGS.get(name, set()), name)
