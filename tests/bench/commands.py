"""Times whole commands on every core, start-up and files included."""

import json
import os
import subprocess
from pathlib import Path
from statistics import median
from time import perf_counter

from common import write_obj
from makehuman import MakeHuman

Word = str | Path


def measure(command: list[Word]) -> tuple[float, float, int]:
    """Seconds, peak megabytes, and the exit code."""
    start = perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 5):
        raise subprocess.CalledProcessError(process.returncode, command)
    return perf_counter() - start, usage.ru_maxrss / 1024, process.returncode


def cpu_seconds() -> float:
    """Of all the commands that have ended."""
    times = os.times()
    return times.children_user + times.children_system


def time_commands(sinew: Path, data: Path, out: Path, runs: int) -> None:
    groom, lee = data / "grooms/sintel", data / "heads/lee_perry_smith.obj"
    head, guides = groom / "head.obj", groom / "guides.obj"
    print("\n| Refit of Sintel's | Seconds | Peak MB | Within limits |\n|---|--:|--:|--:|")

    def row(label: str, hair: Path, targets: list[Path], count: int, *outputs: Word) -> None:
        inputs: list[Word] = ["--source", head, "--hair", hair, "--target", *targets]
        report = out / "fit.json"
        command = [sinew, "wig", "refit", *inputs, *outputs, "--report", report]
        seconds, megabytes, _ = zip(*(measure(command) for _ in range(count)))
        passed = sum(result["passed"] for result in json.loads(report.read_text())["results"])
        cells = f"{median(seconds):.1f} | {max(megabytes):.0f} | {passed} of {len(targets)}"
        print(f"| {label} | {cells} |", flush=True)

    previewed: list[Word] = ["-o", out / "{target}.obj", "--preview", out / "hair.png"]
    row("228 guides, with a preview", guides, [lee], runs, *previewed)
    row("11,400 strands, with a preview", groom / "strands.tfx", [lee], runs, *previewed)

    crowd = [out / f"crowd/{k}.obj" for k in range(45)]
    crowd[0].parent.mkdir()
    for path, body in zip(crowd, MakeHuman(data).crowd(len(crowd))):
        write_obj(path, body)
    row("228 guides to 45 bodies, with a contact sheet", guides, crowd, 1, *previewed)

    heads: list[Word] = ["--source", head, "--hair", guides, "--target", head]
    measure([sinew, "wig", "init", *heads, "-o", out / "job"])
    costs = []
    for count in (100_000, 1_000_000):
        grown = out / "grown.hair"
        grow = ["--output", "hair_render", "--set", f"hair_grow.count={count}"]
        measure([sinew, "run", out / "job/job.json", *grow, "-o", grown])
        before = cpu_seconds()
        row(f"{count:,} grown strands of 16 points", grown, [lee], 1, "-o", out / "dense.hair")
        costs.append(f"{1e9 * (cpu_seconds() - before) / (16 * count):.0f}")
    print(f"\nThose two refits take {' and '.join(costs)} ns of CPU a point.")
