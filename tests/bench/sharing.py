"""Measures how a server shares its memory and its workers, for docs/server.md.

It runs with tests/python on PYTHONPATH, and the programs' folder in SINEW_BIN.
"""

import contextlib
import os
import re
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import sinew
from daemons import Daemon, ball, cloud
from support import PROGRAMS


def example(name: str, settings: dict[str, object]) -> sinew.Rig:
    subprocess.run([PROGRAMS / "sinew", "example", name, name], check=True, capture_output=True)
    rig = sinew.load_job(f"{name}/job.json")
    for path, value in settings.items():
        rig.set(path, value)
    return rig


def peak_of(server: Daemon, budget: int) -> str:
    peak = server.peak_megabytes()
    return f"the server peaks at {peak:.0f} MB, {peak / budget:.2f} times its budget"


def measure_balls() -> None:
    for voxel_size in (0.0013, 0.002):
        with Daemon("--memory-mb=1024") as server:
            began = time.monotonic()
            try:
                server.client.solve(ball(voxel_size))
                outcome = "Solved"
            except sinew.InputError as error:
                outcome = "Refused as needing " + re.findall(r"needs (.*? MB)", str(error))[0]
            print(
                f"| A ball at voxel {voxel_size}, with `--memory-mb 1024` | {outcome}, in "
                f"{time.monotonic() - began:.1f} s; {peak_of(server, 1024)} |"
            )


def measure_crowd() -> None:
    wig = example("wig", {"hair_grow.count": 100_000, "preview.tile_size": 1500})
    work = 3 * [
        (ball(0.005), "body"),
        (wig, "hair_render"),
        (wig, "preview"),
        (sinew.rigs.tail(count=800), "feathers"),
        (cloud(40), "same"),
    ]
    for budget in (400, 8000):
        with Daemon(f"--memory-mb={budget}") as server, ThreadPoolExecutor(len(work)) as pool:
            began = time.monotonic()
            list(
                pool.map(
                    lambda one, on=server: (
                        on.client.solve(one[0], 1, one[1], accept_poor=True).time
                    ),
                    work,
                )
            )
            print(
                f"| {len(work)} heavy bakes of five kinds at once, with `--memory-mb {budget}` | "
                f"All solved, in {time.monotonic() - began:.0f} s; {peak_of(server, budget)} |"
            )


def delay_of_short_bake(server: Daemon) -> float:
    starts: list[float] = []
    began = time.monotonic()
    list(server.client.run(ball(0.1), 1, on_progress=lambda *_: starts.append(time.monotonic())))
    return starts[0] - began


def measure_delays() -> None:
    skin = example("skin", {"skin.solver": "dynamic", "character.outside": "loop"})
    for count in (2, 16):
        with Daemon() as server, ThreadPoolExecutor(count) as pool, contextlib.ExitStack() as bakes:
            for index in range(count):
                skin.set("skin.dynamics.substeps", 4 + index)
                pool.submit(list, bakes.enter_context(server.client.run(skin, 50_000)))
            time.sleep(3)
            delays = []
            for _ in range(30):
                delays.append(1000 * delay_of_short_bake(server))
                time.sleep(0.13)
            print(
                f"| Until a short bake starts, behind {count} long simulations on 2 workers "
                f"(target: 1 s) | Median {statistics.median(delays):.0f} ms; worst of 30 "
                f"{max(delays):.0f} ms |"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("| Measured | Result |\n|---|---|")
        measure_balls()
        measure_crowd()
        measure_delays()
