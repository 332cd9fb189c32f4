"""Drives `sinew` as a farm does. Usage: test_farm.py SINEW [SUITE]"""

import fcntl
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from command_line import SINEW, Case, contents, stamps, stand_in


class Resume(Case):
    def test_chunks_give_the_bytes_of_the_whole_range(self):
        for name in ("wig", "profile", "blob", "skin", "tail"):
            with self.subTest(name):
                job = self.example(name)
                self.sinew("run", job, "--frames", "9,20", "-o", f"{name}/whole/#.ply")
                self.sinew("run", job, "--frames", "20", "-o", f"{name}/chunk.ply")
                chunk = Path(name, "chunk.ply").read_bytes()
                self.assertTrue(chunk == Path(name, "whole/20.ply").read_bytes())

    def test_keeps_only_whole_frames_of_the_same_inputs(self):
        job, out = self.small_job(), ("--frames", "1-4", "-o", "out/#.obj")
        self.sinew("run", job, *out, "--report", "first.json")
        shutil.copytree("out", "first")
        shutil.copytree("profile", "moved", copy_function=shutil.copy)
        self.assertEqual(self.redone("moved/job.json", *out, "--threads", "1"), [])
        os.truncate("out/2.obj", 100)
        os.remove("out/4.obj")
        self.assertEqual(self.redone(job, *out, "--report", "second.json"), ["2.obj", "4.obj"])
        self.assert_same("first", "out")
        self.assertEqual(Path("first.json").read_text(), Path("second.json").read_text())
        self.assertEqual(self.redone(job, "--frames", "4-5", "-o", "out/#.obj"), ["5.obj"])
        self.assertEqual(self.redone(job, "--frames", "1.25", "-o", "out/#.obj"), ["1.obj"])

        limb = Path("profile/limb.obj")
        dates = limb.stat()
        limb.write_text(re.sub(r"(?m)^(v \S+\.\d)\d*", r"\g<1>1", limb.read_text(), count=1))
        os.utime(limb, ns=(dates.st_atime_ns, dates.st_mtime_ns))
        self.assertEqual(len(self.redone(job, *out)), 4)
        Path(job).write_text(json.dumps(json.loads(Path(job).read_text()) | {"units": "cm"}))
        self.assertEqual(len(self.redone(job, *out)), 4)

    def test_a_kept_poor_frame_is_still_poor(self):
        run = (self.example("skin"), "--frames", "24", "-o", "out/#.ply")
        self.sinew("run", *run)
        poor = ("--set", "skin.iterations=1")
        self.assertEqual(self.redone(*run, *poor, code=5), ["24.ply"])
        self.assertEqual(self.redone(*run, *poor, code=5), [])

    def test_frames_of_another_server_version_are_made_again(self):
        version = self.sinew("--version").stdout.strip().encode()
        program = Path(SINEW).with_name("sinewd").read_bytes()
        other = stand_in("other", "")
        other.write_bytes(program.replace(version + b"\0", b"9" + version[1:] + b"\0"))
        run = (self.small_job(), "--frames=1-2", "-o", "out/#.obj")
        self.sinew("run", *run)
        address = f"unix:{self.folder}/socket"
        with subprocess.Popen([other, "--listen", address], stderr=subprocess.DEVNULL) as server:
            try:
                self.assertEqual(self.redone(*run, "--server", address), ["1.obj", "2.obj"])
                self.assertEqual(self.redone(*run, "--server", address), [])
            finally:
                server.terminate()
        self.assertEqual(self.redone(*run), ["1.obj", "2.obj"])

    def test_signals_and_rival_tasks_leave_whole_frames(self):
        run = ("run", self.example("profile"), "--resume", "-o")
        self.sinew(*run, "whole/##.obj")
        whole = contents("whole")

        def start(folder):
            return subprocess.Popen(
                [SINEW, *run, f"{folder}/##.obj"],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

        for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT):
            task = start(number.name)
            task.stdout.readline()
            task.send_signal(number)
            log = task.communicate()[0]
            self.assertEqual(task.returncode, -number)
            if number != signal.SIGKILL:
                self.assertTrue(log.endswith(" Retry.\n"), log)
                self.assertEqual(list(Path(number.name).rglob("*.tmp")), [])
            before = stamps(number.name)
            for name in before:
                self.assertTrue(Path(number.name, name).read_bytes() == whole[name], name)
            self.sinew(*run, f"{number.name}/##.obj")
            self.assert_same("whole", number.name)
            self.assertLessEqual(before.items(), stamps(number.name).items())
        for task in [start("out"), start("out")]:
            log = task.communicate()[0]
            self.assertEqual(task.returncode, 0, log)
        self.assert_same("whole", "out")
        self.assertEqual(self.redone(*run[1:2], "-o", "out/##.obj"), [])

    def test_only_dead_drafts_are_removed(self):
        dead, live = (Path(f".sinew-{digit * 16}.tmp") for digit in "01")
        job = self.small_job("shot")
        dead.write_text("v 0")
        with live.open("w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            self.sinew("run", job, "--frames", "1", "-o", "a.obj")
        self.assertEqual((dead.exists(), live.exists()), (False, True))

    def test_no_room_leaves_the_old_frame(self):
        run = (self.small_job(), "-o", "out/a.obj", "--frames")
        self.sinew("run", *run, "1")
        before = contents("out")
        log = self.sinew(
            "run",
            *run,
            "9",
            code=4,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        ).stderr
        self.assertRegex(log, r"out/a.obj: cannot be written.*\n.*Make room.* Retry.\n$")
        self.assertTrue(contents("out") == before)
        self.assertEqual(self.redone(*run, "1"), [])


class Logs(Case):
    def test_a_limit_on_address_space_is_kept_or_named(self):
        run = ("run", self.example("skin"), "--frames", "1", "--threads", "2", "-o", "a.ply")

        def within(megabytes):
            return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)

        log = self.sinew(*run, code=3, preexec_fn=within(300)).stderr
        self.assertRegex(log, r"needs \d+ MB of address space.*\n.*Do not retry.\n$")
        self.sinew(*run, preexec_fn=within(1024))

    def test_a_chunk_names_its_report_by_its_first_frame(self):
        run = ("run", self.small_job(), "--frames", "7-8", "-o", "a.##.obj")
        self.sinew(*run, "--report", "fit.##.json", "--preview", "fit.##.png")
        self.assertEqual(sorted(map(str, Path().glob("fit.*"))), ["fit.07.json", "fit.07.png"])

    def test_a_killed_usd_program_is_worth_retrying(self):
        shutil.copy(SINEW, "sinew")
        stand_in("sinew-usd", "kill -KILL $$")
        done = subprocess.run(
            ["./sinew", "convert", "a.usda", "a.obj"], capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 75, done.stderr)
        self.assertIn("a.usda: sinew-usd was killed", done.stderr)

    def test_a_colon_can_be_a_step(self):
        self.sinew("run", self.small_job(), "--frames=1-10:3", "--colon=step", "-o", "o/#.obj")
        self.assertEqual(set(contents("o")), {"1.obj", "4.obj", "7.obj", "10.obj"})

    def test_progress_rises_and_cannot_be_forged(self):
        job = self.small_job()
        forged = "\nopenjd_progress: 777\nTR_PROGRESS 777% TR_EXIT_STATUS 0 Progress: 777%\n"
        marks = {"tractor": "TR_PROGRESS", "deadline": "Progress:", "openjd": "openjd_progress:"}
        for style, mark in marks.items():
            log = self.sinew(
                "run", job, "--frames=1-3", "--progress", style, "-o", forged + "/#.obj"
            )
            shares = [int(share) for share in re.findall(mark + r" (\d+)", log.stdout)]
            self.assertEqual(shares, sorted(set(shares)))
            self.assertGreater(len(shares), 2)
            self.assertEqual(shares[-1], 100)
            log = self.sinew("run", forged, "--progress", style, "-o", "a.obj", code=3)
            self.assertNotRegex(log.stdout + log.stderr, mark + "|TR_EXIT_STATUS")
            self.assertEqual(log.stdout.startswith("openjd_fail: "), style == "openjd")
            self.assertTrue(log.stderr.endswith("Do not retry.\n"))

    def test_a_lost_server_is_worth_retrying(self):
        server = ("--server", f"unix:{self.folder}/none", "--retry-seconds", "0")
        log = self.sinew("run", self.small_job(), *server, "-o", "#.obj", code=75)
        self.assertTrue(log.stderr.endswith(" Retry.\n"))


class Shell(Case):
    def test_bash_completes_commands_options_and_choices(self):
        Path("sinew.bash").write_text(self.sinew("completion", "bash").stdout)
        script = """source sinew.bash; COMP_WORDS=(sinew "$@"); COMP_CWORD=$#
            $(complete -p sinew | sed 's/.*-F \\([^ ]*\\).*/\\1/'); echo "${COMPREPLY[*]}" """
        for typed, expected in {
            "w": "wig wrap",
            "wig ": "init refit",
            "wig refit --hair a b --target-u": "--target-units --target-up",
            "wig refit --target-units ": "cm dm ft in km m mm",
            "run job.json --resume --progress d": "deadline",
            "run job.json --colon =": "stagger step",
            "run job.json --colon = ste": "step",
            "run job.json --set a.b = 1 --res": "--resume",
            "run job.json -o ": "",
            "example b": "blob",
            "example blob ": "",
            "submit --name run ": "kubernetes openjd slurm",
            "submit slurm ": "run wig",
            "submit slurm wig refit --ch": "--chunk",
        }.items():
            offered = subprocess.check_output(
                ["bash", "-c", script, "-", *typed.split(" ")], text=True
            )
            self.assertEqual(offered.strip(), expected, typed)

    def test_the_reference_explains_all_that_the_help_lists(self):
        sections = re.split(r"\n## `(.*)`\n", self.sinew("reference").stdout)[1:]
        self.assertIn("sinew submit wig refit", sections)
        for command, text in zip(sections[::2], sections[1::2]):
            words = command.replace("submit ", "submit slurm ").split()[1:]
            listed = re.findall(r"(?m)^  (-[\w-]+)", self.sinew(*words, "--help").stdout)
            self.assertEqual(set(re.findall(r"(?m)^\| `(-[\w-]+)", text)), set(listed) - {"-h"})
            self.assertNotRegex(text, r"(?m)^\| `[^`]*` \|  ", "an option has no help text")


unittest.main(verbosity=2)
