"""`sinew submit` on a real Slurm. `scripts/check-deployment slurm` runs it."""

import os
import re
import signal
import unittest
from pathlib import Path

import slurm
from command_line import AWKWARD, DYNAMIC, SINEW, Case, stand_in, wait_until
from slurm import ask


class Slurm(Case):
    def test_an_array_survives_a_killed_task(self):
        self.assertIsNone(slurm.why_not())
        run = ("run", self.example("skin", AWKWARD), *DYNAMIC, "--frames=1-6", "-o")
        self.sinew(*run, "whole/#.ply")
        self.enterContext(slurm.cluster(self.folder))
        farm = ("--folder", AWKWARD + "farm", "--chunk=3", "--name", AWKWARD)
        told = self.sinew("submit", "slurm", *farm, *run, "out/#.ply").stdout
        array = re.search(r"submitted frames as Slurm job (\d+)", told)[1]

        def solver():
            # The array's last task has the array's own number.
            for pid in re.findall(r"(?m)^(\d+)", ask("scontrol", "listpids", array)):
                if os.path.realpath(f"/proc/{pid}/exe") == os.path.realpath(SINEW):
                    return int(pid)

        os.kill(wait_until(solver, "the task did not start"), signal.SIGKILL)
        task = f"{array}_1"
        wait_until(lambda: "Restarts=1" in ask("scontrol", "show", "job", task), "no requeue")
        wait_until(lambda: not ask("squeue", "-h"), "the array did not end")
        states = re.findall(r"JobState=(\w+)", ask("scontrol", "show", "job", array))
        self.assertEqual(states, ["COMPLETED"] * 2)
        self.assert_same("whole", "out")
        log = Path(f"{AWKWARD}farm/frames.{task}.log").read_text()
        self.assertTrue(log.endswith("exit 0: done.\n"), log)

        waiter = stand_in("waiter", "echo started; exec sleep 600")
        told = self.sinew(
            "submit", "slurm", "--folder=plain", "--program", waiter, *run, "#.ply"
        ).stdout
        array = re.search(r"as Slurm job (\d+)", told)[1]
        log = Path(f"plain/frames.{array}_0.log")
        wait_until(lambda: log.exists() and "started" in log.read_text(), "the task did not start")
        ask("scancel", array)
        wait_until(lambda: "CANCELLED" in log.read_text(), "the log gives no reason")


unittest.main(verbosity=2)
