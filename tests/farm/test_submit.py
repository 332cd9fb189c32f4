"""`sinew submit`, with its tasks run as each scheduler would."""

import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from command_line import AWKWARD, DYNAMIC, SINEW, Case, edit_job, stand_in


class Submit(Case):
    def setUp(self):
        super().setUp()
        self.kubernetes = ("kubernetes", "--dry-run", "--image=sinew", f"--volume=a={self.folder}")

    def run_pods(self, manifest):
        spec = json.loads(Path(manifest).read_text())["spec"]
        container = spec["template"]["spec"]["containers"][0]
        words = container["command"] + container["args"]
        self.assertNotIn("$", "".join(words).replace("$$", ""))
        for index in reversed(range(spec["completions"])):
            env = os.environ | {"JOB_COMPLETION_INDEX": str(index)}
            subprocess.run([w.replace("$$", "$") for w in words], env=env, cwd="/", check=True)
        return spec["completions"]

    def test_wig_targets_as_an_indexed_job(self):
        self.example("wig", AWKWARD)
        shutil.copy(f"{AWKWARD}/target.obj", f"{AWKWARD}.obj")
        refit = ["wig", "refit", "--source", f"{AWKWARD}/source.obj", "--target-offset=-1,0,2"]
        refit += ["--hair", f"{AWKWARD}/hair.obj"]
        refit += ["--target", f"{AWKWARD}/source.obj", f"{AWKWARD}.obj", "-o"]
        self.sinew(*refit, "whole/{target}.ply")
        farm = ("--folder=farm", "--program", SINEW, "--name", AWKWARD)
        self.sinew("submit", *self.kubernetes, *farm, *refit, "out/{target}.ply")
        self.assertEqual(self.run_pods("farm/targets.json"), 2)
        self.assert_same("whole", "out")

    def test_paths_are_mapped(self):
        job = self.folder / self.small_job("here")
        run = ("run", job, "--frames=-1-1x0.5", "-o")
        self.sinew(*run, "whole/###.#.obj")
        farm = ("--folder=farm", "--program", SINEW, f"--map-path=here={self.folder}/there")
        self.sinew("submit", *self.kubernetes, *farm, *run, job.parent / "o/###.#.obj", "--chunk=2")
        os.rename("here", "there")
        self.assertEqual(self.run_pods("farm/frames.json"), 3)
        self.assert_same("whole", "there/o")

    def test_dynamics_as_an_openjd_template(self):
        # With no `dynamics` of its own, which a task's checkpoint must not seem to add.
        run = ("run", self.example("skin", AWKWARD), *DYNAMIC[:2], "--frames=1-3", "-o")
        self.sinew(*run, "whole/#.ply")
        farm = ("--folder=farm", "--program", SINEW, "--chunk=2", "--name", AWKWARD)
        self.sinew("submit", "openjd", *farm, *run, "out/#.ply")
        text = Path("farm/template.json").read_text()
        self.assertEqual(text.count("{{"), 4)
        first, second = json.loads(text)["steps"]
        self.assertEqual(second["dependencies"], [{"dependsOn": first["name"]}])
        for step, index in ((first, "0"), (second, "1"), (second, "0")):
            script = step["script"]["embeddedFiles"][0]["data"]
            subprocess.run(["/bin/sh", "-c", script, "task", index], cwd="/", check=True)
        self.assert_same("whole", "out")
        self.assertIn("kept 3 of 3", self.sinew(*run, "out/#.ply", "--resume").stdout)

    def test_a_task_has_as_many_threads_as_it_reserved(self):
        job = self.small_job()
        farm = ("--folder=farm", "--dry-run", "--program=echo")

        def threads(script, **more):
            env = os.environ | {"SLURM_ARRAY_TASK_ID": "0", "JOB_COMPLETION_INDEX": "0"} | more
            told = subprocess.check_output(
                ["/bin/sh", "-c", script, "task", "0"], env=env, text=True
            )
            for log in Path("farm").glob("*.log"):
                told += log.read_text()
                log.unlink()
            return re.findall(r"--threads (\d+)", told)

        for given, expected in (((), "1"), (("--threads=3",), "3")):
            for engine in (("slurm",), ("openjd",), ("kubernetes", *self.kubernetes[2:])):
                self.sinew("submit", *engine, *farm, "run", job, *given, "-o", "#.obj")
            pod = json.loads(Path("farm/frames.json").read_text())["spec"]["template"]["spec"]
            step = json.loads(Path("farm/template.json").read_text())["steps"][0]
            batch = Path("farm/frames.sh").read_text()
            self.assertEqual(
                threads(" ".join(pod["containers"][0]["args"]).replace("$$", "$")), [expected]
            )
            self.assertEqual(threads(step["script"]["embeddedFiles"][0]["data"]), [expected])
            self.assertEqual(threads(batch), [expected])
            self.assertEqual(threads(batch, SLURM_CPUS_PER_TASK="8"), [expected if given else "8"])

    def test_pods_run_as_a_user_and_a_group(self):
        submit = ("submit", *self.kubernetes, "--folder=farm", "run", self.small_job())
        self.sinew(*submit, "-o", "#.obj", "--run-as=1000:3000")
        pod = json.loads(Path("farm/frames.json").read_text())["spec"]["template"]["spec"]
        context = pod["securityContext"]
        self.assertEqual((context["runAsUser"], context["runAsGroup"]), (1000, 3000))
        for bad in ("1000:", "0:1", "me", "1:9999999999"):
            self.sinew(*submit, "-o", "#.obj", "--run-as", bad, code=2)

    def test_the_wait_for_checkpoints_outlasts_failed_polls(self):
        run = ("run", self.example("skin"), *DYNAMIC, "--frames=1-2", "-o", "#.ply")
        self.sinew("submit", *self.kubernetes, "--folder=farm", "--chunk=1", *run)
        stand_in("sleep", "")
        env = os.environ | {"PATH": f"{self.folder}:{os.environ['PATH']}"}
        for failures, calls, code in ((2, ["get"] * 3 + ["create"], 0), (99, ["get"] * 60, 1)):
            Path("calls").write_text("")
            answer = (
                f'[ $1 = create ] || [ "$(grep -c get calls)" -gt {failures} ] && echo Complete'
            )
            stand_in("kubectl", f"echo $1 >>calls\n{answer}")
            done = subprocess.run(["/bin/sh", "farm/submit.sh"], env=env, capture_output=True)
            self.assertEqual(done.returncode, code, done.stderr)
            self.assertEqual(Path("calls").read_text().split(), ["create", *calls])

    def test_refuses_what_would_fail_every_task(self):
        submit = ("submit", "slurm", "--dry-run", "--folder=farm", "run", self.small_job())
        self.sinew(*submit, "-o", "a.obj", code=2)
        self.sinew(*submit, "-o", "a.usdc", code=2)
        self.sinew(*submit, "-o", "#.obj", "--report", "a.json", code=2)
        self.sinew(*submit, "-o", "#.obj", "--output", "none", code=3)
        self.assertFalse(Path("farm").exists())


class OneShot(Case):
    def submit(self, *words, code=0, **options):
        farm = ("submit", "slurm", "--dry-run", "--folder=farm")
        return self.sinew(*farm, *words, code=code, **options)

    def task(self, index, script="farm/frames.sh"):
        env = os.environ | {"SLURM_ARRAY_TASK_ID": str(index), "SLURM_ARRAY_JOB_ID": "1"}
        return subprocess.run(["/bin/sh", script], env=env).returncode

    def test_a_task_refuses_a_job_that_has_changed(self):
        job = self.example("tail")
        self.submit("--chunk=2", "run", job, "--frames=1-4", "-o", "out/#.ply")
        self.assertEqual(self.task(0), 0)
        submitted = Path(job).read_text()
        edit_job(job, lambda job, nodes: nodes["tail"]["tail"].update(count=50))
        self.assertEqual(self.task(1), 3)
        self.assertIn("since it was submitted", Path("farm/frames.1_1.log").read_text())
        self.assertFalse(Path("out/3.ply").exists())
        Path(job).write_text(json.dumps(json.loads(submitted)))
        self.assertEqual(self.task(1), 0)

    def test_only_the_task_that_reads_a_changed_frame_refuses(self):
        self.submit("--chunk=2", "run", self.small_job(), "--frames=9-12", "-o", "#.obj")
        shutil.copy("profile/poses/curvenet.0030.obj", "profile/poses/curvenet.0012.obj")
        self.assertEqual([self.task(0), self.task(1)], [0, 3])

    def test_a_refit_refuses_a_target_that_has_changed(self):
        self.example("wig")
        shutil.copy("wig/target.obj", "other.obj")
        refit = ("wig", "refit", "--source=wig/source.obj", "--hair=wig/hair.obj")
        refit += ("-o", "out/{target}.obj", "--target", "wig/target.obj")
        self.submit(*refit, "absent.obj", code=3)
        self.assertFalse(Path("farm").exists())
        self.submit(*refit, "other.obj")
        shutil.copy("wig/source.obj", "other.obj")
        self.assertEqual([self.task(k, "farm/targets.sh") for k in (0, 1)], [0, 3])
        self.assertEqual(os.listdir("out"), ["target.obj"])

    def test_two_dynamic_shots_share_a_folder(self):
        run = ("run", self.example("skin"), *DYNAMIC, "--frames=1-4")
        scripts = []
        for name, mass in (("light", 1), ("heavy", 3)):
            own = (*run, "--set", f"skin.mass={mass}", "-o")
            self.sinew(*own, f"whole/{name}.#.ply")
            told = self.submit("--chunk=2", *own, f"out/{name}.#.ply").stdout
            scripts.append(re.findall(r"wrote (\S+/(?:checkpoints|frames).sh)", told))
        for checkpoints, _ in scripts:
            self.assertEqual(self.task(0, checkpoints), 0)
        for _, frames in scripts:
            self.assertEqual([self.task(1, frames), self.task(0, frames)], [0, 0])
        self.assert_same("whole", "out")

    def test_nothing_is_queued_that_would_fail(self):
        profile, tail = self.small_job(), self.example("tail")
        Path("file").touch()
        os.remove("profile/poses/curvenet.0040.obj")
        track = {
            "parameter": "bias",
            "keys": [{"time": 40, "value": 0.5}, {"time": 60, "value": 9}],
        }
        shutil.copy(tail, "keyed.json")
        edit_job("keyed.json", lambda job, nodes: nodes["tail"].update(tracks=[track]))
        for words, code, cause in (
            ((profile, "-o", "#.obj"), 3, "curvenet.0040.obj"),
            ((profile, "--frames=1001-1003", "-o", "#.obj"), 3, "1-48"),
            ((profile, "--frames=1", "-o", "file/#.obj"), 2, "no folder"),
            ((profile, "--frames=1", "-o", "#.png"), 2, "must end in"),
            ((profile, "--frames=1", "-o", "#.obj", "--report", profile), 2, "an input"),
            ((tail, "--set=tail.layer_count=-1", "-o", "#.ply"), 3, "layer"),
            (("keyed.json", "-o", "#.ply"), 3, "bias"),
        ):
            with self.subTest(cause):
                self.assertIn(cause, self.submit("run", *words, code=code).stderr)
                self.assertFalse(Path("farm").exists())
        self.submit("run", profile, "--frames=1-30", "-o", "#.obj")
        self.submit("run", "keyed.json", "--frames=1-40", "-o", "#.ply")

    def test_keys_that_are_each_in_range_but_not_together_are_refused(self):
        job = self.example("tail")
        keys = [{"time": 1, "value": 0.1}, {"time": 9, "value": 0.6}]

        def widen(job, nodes):
            nodes["tail"]["tail"]["splits"] = [{"at": 0.3, "gap": 0.6}, {"at": 0.7}]
            nodes["tail"]["tracks"] = [{"parameter": "splits.1.gap", "keys": keys}]

        edit_job(job, widen)
        self.submit("run", job, "--frames=1-2", "-o", "#.ply")
        self.assertIn("sum", self.submit("run", job, "--frames=1-9", "-o", "#.ply", code=3).stderr)

    def test_an_array_fits_the_cluster(self):
        run = ("run", self.small_job(), "--set=pose.outside=hold", "--frames=1-1500")
        run += ("-o", "#.obj")
        env = os.environ | {"PATH": f"{self.folder}:{os.environ['PATH']}"}
        stand_in("scontrol", "exit 1")
        self.assertRegex(
            self.submit("--chunk=1", *run, code=2, env=env).stderr, "MaxArraySize.* --chunk 2 "
        )
        stand_in("scontrol", "echo 'MaxArraySize            = 2000'")
        self.submit("--chunk=1", *run, env=env)
        self.assertIn("--array=0-1499", Path("farm/submit.sh").read_text())
        stand_in("scontrol", "echo 'MaxArraySize            = 50'")
        stand_in("sbatch", "echo $@ >queued")
        self.sinew("submit", "slurm", "--folder=farm", *run, env=env)
        self.assertIn("--array=0-49\n", Path("queued").read_text())

    def test_results_must_land_in_a_volume(self):
        os.mkdir("show")
        submit = ("submit", "kubernetes", "--dry-run", "--image=sinew", "--folder=farm")
        submit += (f"--volume=show={self.folder}/show",)
        run = ("run", self.small_job("show/arm"), "--frames=1")
        for stray in (
            ("-o", "showreel/#.obj"),
            ("-o", "show/../#.obj"),
            ("-o", "show/#.obj", "--report=fit.json"),
        ):
            self.assertIn("no --volume", self.sinew(*submit, *run, *stray, code=2).stderr)
        dynamic = ("run", self.example("skin", "show/skin"), *DYNAMIC, "-o", "show/#.ply")
        self.assertIn(".checkpoint is in no", self.sinew(*submit, *dynamic, code=2).stderr)
        self.sinew(*submit, f"--volume=other={self.folder}/show/", *run, "-o", "show/#.obj", code=2)
        self.assertFalse(Path("farm").exists())

        self.sinew(*submit, "--volume=show=/again", *run, "-o", "/again/#.obj")
        pod = json.loads(Path("farm/frames.json").read_text())["spec"]["template"]["spec"]
        [volume] = pod["volumes"]
        mounts = pod["containers"][0]["volumeMounts"]
        self.assertEqual([mount["name"] for mount in mounts], [volume["name"]] * 2)


unittest.main(verbosity=2)
