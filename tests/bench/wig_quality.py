"""Prints the figures of Sinew's refits beside other methods': wig_quality.py SINEW DATA"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from common import write_obj
from makehuman import MakeHuman, own_refit
from plain_warp import plain_warp
from wig_figures import DEEP, Skin, figures, read_obj, read_strands
from wig_truth import MORPHED_HEADS, ScalpTrial, facial_errors, run

HEADS = [
    *(f"makehuman_{name}" for name in ("neutral", "male", "baby", "wide", "long")),
    "ict_neutral_skin",
    "ict_variant_skin",
    "lee_perry_smith",
]
MORPHS = ["african-male-young", "asian-female-baby", "head-scale-horiz-incr"]


def refit(sinew: Path, source: Path, hair: Path, targets: list[Path], *more: str | Path) -> None:
    inputs: list[str | Path] = ["--source", source, "--hair", hair, "--target", *targets]
    run(sinew, "wig", "refit", *inputs, *more)


def print_row(label: str, values: dict[str, float]) -> None:
    print(f"| {label} | " + " | ".join(f"{value:.3f}" for value in values.values()) + " |")


def compare_methods(sinew: Path, data: Path, folder: Path) -> None:
    head, guides = data / "grooms/sintel/head.obj", data / "grooms/sintel/guides.obj"
    source, hair = Skin.read(head), read_strands(guides)
    targets = [data / f"heads/{name}.obj" for name in HEADS]
    for method in ("curvenet", "landmarks"):
        output = folder / method / "{target}.obj"
        refit(sinew, head, guides, targets, "--method", method, "-o", output)
    rows: dict[str, list[dict[str, float]]] = {"Sinew": [], "Plain warp": [], "Landmark method": []}
    for path in targets:
        target = Skin.read(path)
        ours, rigid = (read_strands(folder / m / path.name) for m in ("curvenet", "landmarks"))
        for label, result in zip(rows, (ours, plain_warp(source, hair, target), rigid)):
            rows[label].append(figures(source, hair, target, result))

    names = list(rows["Sinew"][0])
    print("| Target | " + " | ".join(names) + " |\n|---|" + "--:|" * len(names))
    for name, row in zip(HEADS, rows["Sinew"]):
        print_row(f"`{name}`", row)
    for label, some in rows.items():
        for summary, reduce in (("mean", np.mean), ("worst", np.max)):
            values = {n: float(reduce([r[n] for r in some])) for n in names}
            print_row(f"**{label}, {summary}**", values)


def compare_cards(sinew: Path, data: Path, folder: Path) -> None:
    """Against MakeHuman's own refit, which knows the true correspondence of the bodies."""
    human = MakeHuman(data)
    bodies = {"base": human.points} | {name: human.morphed({name: 1}) for name in MORPHS}
    for name, points in bodies.items():
        write_obj(folder / f"{name}.obj", human.body(points))
    skins = {name: Skin.read(folder / f"{name}.obj") for name in bodies}
    print("\n| Cards | Morph | Median gap | 95% gap | Sinew, inside % | MakeHuman, inside % |")
    print("|---|---|--:|--:|--:|--:|")
    for cards in sorted((data / "grooms/makehuman_cards").glob("*.obj")):
        targets = [folder / f"{name}.obj" for name in MORPHS]
        refit(sinew, folder / "base.obj", cards, targets, "-o", folder / "cards/{target}.obj")
        depth = DEEP * skins["base"].cranium_width()
        was_outside = skins["base"].heights(read_obj(cards, "f")[0]) >= -depth
        for name in MORPHS:
            ours = read_obj(folder / f"cards/{name}.obj", "f")[0]
            theirs = own_refit(cards.with_suffix(".mhclo"), bodies[name])
            width = skins[name].cranium_width()
            gaps = np.percentile(np.linalg.norm(ours - theirs, axis=1) / width, [50, 95])
            inside = [
                (skins[name].heights(p) < -DEEP * width) & was_outside for p in (ours, theirs)
            ]
            cells = [*gaps, *(100 * mask.mean() for mask in inside)]
            print_row(f"`{cards.stem}` | `{name}`", {str(k): v for k, v in enumerate(cells)})


def print_table(heading: str, rows: dict[str, dict[str, float]]) -> None:
    names = list(next(iter(rows.values())))
    print(f"\n| {heading} | " + " | ".join(names) + " |\n|---|" + "--:|" * len(names))
    for label, values in rows.items():
        print_row(label, values)


def compare_with_truth(sinew: Path, data: Path, folder: Path) -> None:
    trial = ScalpTrial(sinew, data, folder)
    print_table("Target", {f"`makehuman_{name}`": trial.refit(name) for name in MORPHED_HEADS})
    heads = [trial.stages(name) for name in MORPHED_HEADS]
    means = {
        stage: {key: float(np.mean([head[stage][key] for head in heads])) for key in row}
        for stage, row in heads[0].items()
    }
    print_table("Stage", means)
    print_table("Morph", facial_errors(sinew, data, folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sinew", type=Path)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare_methods(args.sinew, args.data, Path(folder))
        compare_cards(args.sinew, args.data, Path(folder))
    with tempfile.TemporaryDirectory() as folder:
        compare_with_truth(args.sinew, args.data, Path(folder))


if __name__ == "__main__":
    main()
