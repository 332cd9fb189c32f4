"""Times whole commands on every core, start-up and files included."""

import json
import shutil
from pathlib import Path
from statistics import median

from common import write_obj
from makehuman import MakeHuman
from processes import OUTSIDE_LIMITS, Command, measure
from tables import print_heading, print_row

EXAMPLES = ("wig", "profile", "blob", "skin", "tail", "creature")
COSTS = ["Seconds", "CPU seconds", "Peak MB"]


def costs(command: Command, runs: int) -> list[float]:
    done = [measure(command, (0, OUTSIDE_LIMITS)) for _ in range(runs)]
    each = ((run.seconds, run.cpu_seconds, run.peak_megabytes) for run in done)
    return [median(values) for values in zip(*each)]


def time_examples(sinew: Path, scratch: Path, runs: int) -> None:
    print_heading(["48 frames of the example"], [*COSTS, "Written, MB"])
    for name in EXAMPLES:
        job, out = scratch / "examples" / name, scratch / "frames"
        measure([sinew, "example", name, job])
        command: Command = [sinew, "run", job / "job.json", "--frames", "1-48", "-o"]
        cells = costs([*command, out / "frame.####.ply"], runs)
        print_row(f"`{name}`", *cells, sum(file.stat().st_size for file in out.glob("*.ply")) / 1e6)
        shutil.rmtree(out)


def time_caches(sinew: Path, data: Path, out: Path, runs: int) -> None:
    """One frame should cost the same, however long the cache that it comes from."""
    print_heading(["One frame of a scan, from a cache of"], COSTS)
    scan, cache = data / "heads/lee_perry_smith.obj", out / "cache"
    measure([sinew, "convert", scan, cache / "scan.####.obj", "--frames", "1-400"])
    for count in (10, 400):
        node = {"name": "scan", "file": {"path": "scan.####.obj", "frames": f"1-{count}"}}
        rig = {"nodes": [node], "outputs": [{"name": "scan", "from": {"node": "scan"}}]}
        (cache / "job.json").write_text(json.dumps({"format_version": 1, "rig": rig}))
        run: Command = [sinew, "run", cache / "job.json", "--frames", "5", "-o", out / "frame.ply"]
        print_row(f"{count} files", *costs(run, runs))
    shutil.rmtree(cache)


def time_refits(sinew: Path, data: Path, out: Path, runs: int) -> None:
    groom, lee = data / "grooms/sintel", data / "heads/lee_perry_smith.obj"
    head, guides = groom / "head.obj", groom / "guides.obj"
    print_heading(["Refit of Sintel's"], [*COSTS, "Within limits"])

    def row(label: str, hair: Path, targets: list[Path], outputs: Command) -> None:
        inputs: Command = ["--source", head, "--hair", hair, "--target", *targets]
        report = out / "fit.json"
        cells = costs([sinew, "wig", "refit", *inputs, *outputs, "--report", report], runs)
        passed = sum(result["passed"] for result in json.loads(report.read_text())["results"])
        print_row(label, *cells, f"{passed} of {len(targets)}")

    plain: Command = ["-o", out / "{target}.obj"]
    previewed: Command = [*plain, "--preview", out / "hair.png"]
    row("228 guides", guides, [lee], plain)
    row("228 guides, with a preview", guides, [lee], previewed)
    row("11,400 strands, with a preview", groom / "strands.tfx", [lee], previewed)

    crowd = [out / f"crowd/{k}.obj" for k in range(45)]
    crowd[0].parent.mkdir()
    for path, body in zip(crowd, MakeHuman(data).crowd(len(crowd))):
        write_obj(path, body)
    row("228 guides to 45 bodies, with a contact sheet", guides, crowd, previewed)

    heads: Command = ["--source", head, "--hair", guides, "--target", head]
    measure([sinew, "wig", "init", *heads, "-o", out / "job"])
    for count in (100_000, 1_000_000):
        grown = out / "grown.hair"
        grow = ["--output", "hair_render", "--set", f"hair_grow.count={count}"]
        grow += ["--set", "hair_grow.point_count=16"]
        measure([sinew, "run", out / "job/job.json", *grow, "-o", grown])
        row(f"{count:,} grown strands of 16 points", grown, [lee], ["-o", out / "dense.hair"])
