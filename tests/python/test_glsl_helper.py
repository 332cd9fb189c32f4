"""How a server finds and runs sinew-glsl."""

import os
import shutil
import subprocess
from pathlib import Path
from unittest import mock

import sinew
from support import BALL, PROGRAMS, Case


class Helper(Case):
    def setUp(self):
        super().setUp()
        Path("moved").mkdir()
        for name in ("sinew", "sinewd"):
            shutil.copy(PROGRAMS / name, "moved")
        Path("ball.glsl").write_text(BALL)
        self.enterContext(mock.patch.dict(os.environ, SINEW_BIN="moved", PATH=os.getcwd()))

    def mesh(self, **options):
        words = "moved/sinew blob mesh ball.glsl --bounds 1 --voxel 0.1 -o ball.obj".split()
        return subprocess.run(words, capture_output=True, text=True, **options)

    def replace_helper(self, script):
        Path("moved/sinew-glsl").write_text(f"#!/bin/sh\n{script}\n")
        Path("moved/sinew-glsl").chmod(0o755)

    def test_it_is_found_beside_a_moved_program_or_on_path(self):
        for folder in ("moved", "."):
            copy = shutil.copy(PROGRAMS / "sinew-glsl", folder)
            self.assertEqual(self.mesh().returncode, 0, folder)
            os.remove(copy)

    def test_a_missing_or_broken_helper_is_not_blamed_on_the_text(self):
        for script in (None, "exit 127", "echo Another program."):
            if script:
                self.replace_helper(script)
            done = self.mesh()
            self.assertEqual(done.returncode, 4, done.stderr)
            self.assertRegex(done.stderr, "needs the program .*sinew-glsl.*Install it beside")
            self.assertNotIn("ball.glsl", done.stderr)

    def test_it_inherits_no_descriptor(self):
        # It notes each one that it has, without opening another, and then does the real work.
        self.replace_helper(
            "for n in 0 1 2 $KEPT; do [ -e /proc/$$/fd/$n ] && held=$held$n,; done\n"
            f"(echo $held >held)\nexec {PROGRAMS}/sinew-glsl"
        )
        os.dup2(self.enterContext(open("ball.glsl")).fileno(), 77)
        self.addCleanup(os.close, 77)
        done = self.mesh(pass_fds=[77], env={**os.environ, "KEPT": "77"})
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(Path("held").read_text(), "0,1,\n")

    def test_an_edit_of_a_uniform_does_not_run_it_again(self):
        self.replace_helper(f"(echo ran >>runs)\nexec {PROGRAMS}/sinew-glsl")
        with sinew.connect() as client:
            for radius in (0.3, 0.6):
                ball = client.glsl(BALL, 1, 0.1, uniforms={"radius": radius})["body"]
                self.assertAlmostEqual(ball.points.max(), radius, delta=0.02)
        self.assertEqual(Path("runs").read_text(), "ran\n")

    def test_cancelling_a_call_ends_it(self):
        self.replace_helper("(echo $$ >id)\nexec /bin/sleep 600")
        with sinew.connect() as client:
            with client.preview(sinew.rigs.glsl(BALL, 1, 0.1)):
                helper = self.eventually(lambda: Path("id").exists() and Path("id").read_text())
            self.eventually(lambda: not Path("/proc", helper.strip()).exists())
