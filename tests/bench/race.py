"""Times Sinew and its peers on the same workloads, in one run, and prints the ratios."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from commands import time_commands

HERE = Path(__file__).resolve().parent
PHASES = ("bind", "pose")
PEERS = {
    "hair": ("mesh_deform", "surface_deform"),
    "shell_10k": ("arap",),
    "shell_100k": ("arap",),
    "profile_10k": ("laplacian_deform",),
    "profile_100k": ("laplacian_deform",),
    "blobs": ("metaballs", "volume_union"),
    "skin": ("cloth",),
    "feathers": ("armature",),
}
Command = Sequence[str | Path]


def timings(command: Command, runs: int) -> dict[str, float]:
    """The median of each phase over some runs of a program that prints one JSON line."""
    # Blender takes its Python from PATH, and needs Debian's for NumPy.
    environment = {**os.environ, "PATH": os.defpath}
    lines = []
    for _ in range(runs):
        output = subprocess.check_output(command, text=True, env=environment)
        lines += [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    medians = {phase: median(line[f"{phase}_ms"] for line in lines) for phase in PHASES}
    return {**medians, "vertices": lines[0]["vertices"]}


def peer_command(folder: Path, workload: str, peer: str) -> Command:
    if peer == "arap":
        return [sys.executable, HERE / "igl_peers.py", folder, workload, peer]
    blender = ["blender", "-b", "--factory-startup", "-t", "1", "-P"]
    return [*blender, HERE / "blender_peers.py", "--", folder, workload, peer]


def race(bench: Path, folder: Path, workloads: list[str], runs: int) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    print("| Workload | Peer | Phase | Sinew, ms | Peer, ms | Times as fast |")
    print("|---|---|---|--:|--:|--:|")
    for workload in workloads:
        ours = timings([bench, folder, workload], runs)
        for peer in PEERS[workload]:
            theirs = timings(peer_command(folder, workload, peer), runs)
            if workload == "blobs" and ours["vertices"] < 0.97 * theirs["vertices"]:
                sys.exit(f"Unfair: {ours['vertices']} vertices against {theirs['vertices']}.")
            for phase in PHASES:
                if ours[phase] == 0:
                    continue
                a, b = ours[phase], theirs[phase]
                names = {"workload": workload, "phase": phase}
                rows.append({**names, "sinew_ms": a, "peer": peer, "peer_ms": b})
                cells = f"`{workload}` | `{peer}` | {phase} | {a:.1f} | {b:.1f} | {b / a:.1f}"
                print(f"| {cells} |", flush=True)
    return rows


def time_body(bench: Path, data: Path, runs: int) -> None:
    body = data / "bodies/makehuman/elbow_flex.glb"
    print("\n| Threads | 30 muscles, ms | A static frame, ms |\n|--:|--:|--:|")
    for threads in ("1", "2"):
        parts = ("muscles", "skin")
        cells = [timings([bench, body, part, threads], runs)["pose"] for part in parts]
        print(f"| {threads} | {cells[0]:.1f} | {cells[1]:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build folder")
    parser.add_argument("--json", type=Path, help="where to write the rows")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", nargs="*", choices=PEERS, default=list(PEERS))
    args = parser.parse_args()
    data = Path(os.environ.get("SINEW_TEST_DATA", HERE.parents[2] / "shared/data"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, HERE / "workloads.py", folder], check=True)
        rows = race(args.build / "bin/sinew_bench", folder, args.only, args.runs)
        if args.json:
            args.json.parent.mkdir(parents=True, exist_ok=True)
            args.json.write_text(json.dumps(rows, indent=2) + "\n")
        subprocess.run([args.build / "bin/sinew_bench", "files"], check=True)
        if data.is_dir():
            time_body(args.build / "bin/sinew_bench", data, args.runs)
            time_commands(args.build / "bin/sinew", data, folder, args.runs)


if __name__ == "__main__":
    main()
