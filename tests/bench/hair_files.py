"""Times whole conversions of heavy hair through Alembic and PLY, and a shot's memory."""

import shutil
import struct
from pathlib import Path

import numpy as np

from commands import COSTS, costs
from processes import Command
from tables import print_heading, print_row

PER_STRAND = 20


def write_hair(path: Path, count: int, seed: int) -> None:
    """A HAIR file of `count` points, with their widths."""
    header = b"HAIR" + struct.pack(
        "<4I5f", count // PER_STRAND, count, 6, PER_STRAND - 1, 1, 0, 1, 1, 1
    )
    numbers = np.random.default_rng(seed).random(4 * count, np.float32)
    path.write_bytes(header.ljust(128, b"\0") + numbers.tobytes())


def time_hair_files(sinew: Path, scratch: Path, runs: int) -> None:
    out = scratch / "hair"
    out.mkdir()
    write_hair(out / "in.hair", 10_000_000, 0)
    print_heading(["10 million points, with widths"], [*COSTS, "Written, MB"])
    for names in (("in.hair", "a.{}"), ("a.{}", "out.hair"), ("a.{}", "b.{}")):
        for extension in ("ply", "abc"):
            source, result = (out / name.format(extension) for name in names)
            cells = costs([sinew, "convert", source, result], runs)
            label = f"`{source.suffix}` to `{result.suffix}`"
            print_row(label, *cells, result.stat().st_size / 1e6)

    print_heading(["A million points a frame, into one `.abc`"], [*COSTS, "Written, MB"])
    for frame in range(1, 101):
        write_hair(out / f"in.{frame}.hair", 1_000_000, frame)
    for count in (10, 100):
        shot = out / f"shot{count}.abc"
        command: Command = [sinew, "convert", out / "in.#.hair", shot, "--frames", f"1-{count}"]
        print_row(f"{count} frames", *costs(command, runs), shot.stat().st_size / 1e6)
    shutil.rmtree(out)
