"""Prints the figures of Sinew's refits beside a plain warp's: wig_quality.py SINEW DATA"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from plain_warp import plain_warp
from wig_figures import Skin, figures, read_strands

HEADS = [
    *(f"makehuman_{name}" for name in ("neutral", "male", "baby", "wide", "long")),
    "ict_neutral_skin",
    "ict_variant_skin",
    "lee_perry_smith",
]


def print_row(label: str, values: dict[str, float]) -> None:
    print(f"| {label} | " + " | ".join(f"{value:.3f}" for value in values.values()) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sinew", type=Path)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    groom = args.data / "grooms/sintel"
    source, hair = Skin.read(groom / "head.obj"), read_strands(groom / "guides.obj")
    targets = [args.data / f"heads/{head}.obj" for head in HEADS]
    ours, warps = [], []
    with tempfile.TemporaryDirectory() as folder:
        inputs = ["--source", groom / "head.obj", "--hair", groom / "guides.obj"]
        command = [args.sinew, "wig", "refit", *inputs, "--target", *targets]
        subprocess.run(
            [*command, "-o", f"{folder}/{{target}}.obj"], check=True, capture_output=True
        )
        for path in targets:
            target = Skin.read(path)
            ours.append(figures(source, hair, target, read_strands(Path(folder) / path.name)))
            warps.append(figures(source, hair, target, plain_warp(source, hair, target)))

    names = list(ours[0])
    print("| Target | " + " | ".join(names) + " |\n|---|" + "--:|" * len(names))
    for head, row in zip(HEADS, ours):
        print_row(f"`{head}`", row)
    for label, rows in (("Sinew", ours), ("Plain warp", warps)):
        for summary, reduce in (("mean", np.mean), ("worst", np.max)):
            print_row(
                f"**{label}, {summary}**", {n: float(reduce([r[n] for r in rows])) for n in names}
            )


if __name__ == "__main__":
    main()
