"""Measures Sinew's speed, and prints the tables of docs/performance.md."""

import argparse
import json
import os
import subprocess
import tempfile
from dataclasses import asdict
from pathlib import Path

from chart import draw_chart
from commands import time_caches, time_examples, time_refits
from growth import time_body, time_growth
from hair_files import time_hair_files
from race import HERE, TARGETS, race
from swaps import SWAPS, time_libraries

PARTS = ("race", "growth", "commands", "files", "libraries")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--parts", nargs="+", choices=(*PARTS, "all"), default=["race"])
    parser.add_argument(
        "--only", nargs="+", choices=TARGETS, default=list(TARGETS), help="the workloads to race"
    )
    parser.add_argument(
        "--kernels", nargs="+", choices=SWAPS, default=list(SWAPS), help="those of `libraries`"
    )
    parser.add_argument("--runs", type=int, default=3, help="how many runs each median is of")
    parser.add_argument("--json", type=Path, help="where to write the race's rows")
    parser.add_argument("--chart", type=Path, help="where to draw the race, as a PNG")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    parts = PARTS if "all" in args.parts else args.parts
    sinew, bench = args.programs / "sinew", args.programs / "sinew_bench"
    data = Path(os.environ.get("SINEW_TEST_DATA", HERE.parents[2] / "shared/data"))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if "race" in parts or args.json or args.chart:
            results = race(bench, scratch, args.only, args.runs)
            if args.json:
                args.json.parent.mkdir(parents=True, exist_ok=True)
                args.json.write_text(json.dumps([asdict(row) for row in results], indent=2) + "\n")
            if args.chart:
                draw_chart(results, args.chart)
        if "growth" in parts:
            time_growth(bench, scratch, args.runs)
            if data.is_dir():
                time_body(bench, data, args.runs)
        if "commands" in parts:
            time_examples(sinew, scratch, args.runs)
            if data.is_dir():
                time_refits(sinew, data, scratch, args.runs)
                time_caches(sinew, data, scratch, args.runs)
        if "files" in parts:
            subprocess.run([bench, "files"], check=True)
            time_hair_files(sinew, scratch, args.runs)
        if "libraries" in parts:
            if not data.is_dir():
                raise SystemExit(f"{data} has no test data. Set SINEW_TEST_DATA to its folder.")
            time_libraries(args.programs, data, scratch, args.kernels, args.runs)


if __name__ == "__main__":
    main()
