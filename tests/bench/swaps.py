"""Times each of Sinew's own kernels beside the library that it replaces, on every core."""

from dataclasses import dataclass
from pathlib import Path
from statistics import median

from common import require
from processes import Command, measure, medians
from tables import print_heading, print_row


@dataclass
class Swap:
    kernel: str
    library: str
    program: str  # The `sinew` that libraries/CMakeLists.txt links with that library.
    commands: list[str]  # Of `whole_commands`, those that spend most on the kernel.


# By kernel_bench's name for the kernel.
SWAPS = {
    "triangles": Swap("Triangle BVH", "Embree", "sinew_embree_triangles", ["wrap"]),
    "picture": Swap("Rasteriser", "Embree", "sinew_embree_rays", ["preview"]),
    "contour": Swap("Contourer", "OpenVDB", "sinew_openvdb_contour", ["ball", "blob"]),
    "cholesky": Swap("Cholesky", "Eigen", "sinew_eigen_cholesky", ["skin"]),
}


def whole_commands(sinew: Path, data: Path, out: Path) -> dict[str, tuple[str, Command]]:
    """Writes the commands' inputs, and gives the label and arguments of each."""
    groom, heads = data / "grooms/sintel", data / "heads"
    target: Command = ["--target", heads / "lee_perry_smith.obj"]
    refit: Command = ["wig", "refit", "--source", groom / "head.obj", *target]
    refit = [*refit, "--hair", groom / "strands.tfx", "-o", out / "refit.hair"]
    (out / "ball.glsl").write_text("float sdf(vec3 p) { return length(p) - 1.0; }\n")
    ball: Command = ["blob", "mesh", out / "ball.glsl", "--bounds", "1.5", "--voxel", "0.005"]

    def example(name: str, frames: int) -> tuple[str, Command]:
        job = out / "swaps" / name
        measure([sinew, "example", name, job])
        run: Command = ["run", job / "job.json", "--frames", f"1-{frames}"]
        return f"{frames} frames of the `{name}` example", [*run, "-o", job / "frame.####.ply"]

    return {
        "preview": (
            "`wig refit` of 11,400 strands, with a preview",
            [*refit, "--preview", out / "refit.png"],
        ),
        "wrap": (
            "`wrap` of MakeHuman's head",
            ["wrap", "--source", heads / "makehuman_neutral.obj", *target, "-o", out / "wrap.obj"],
        ),
        "ball": ("`blob mesh` of a ball, 400 voxels across", [*ball, "-o", out / "ball.ply"]),
        "blob": example("blob", 6),
        "skin": example("skin", 48),
    }


def time_libraries(programs: Path, data: Path, out: Path, kernels: list[str], runs: int) -> None:
    swaps = {name: SWAPS[name] for name in kernels}
    print_heading(["Kernel", "Library"], ["Sinew, ms", "Library, ms", "Times as fast"])
    inputs = [data / "grooms/sintel/head.obj", data / "grooms/sintel/strands.tfx"]
    timers = [programs / "kernel_bench", programs / "kernel_bench_libraries"]
    for name, swap in swaps.items():
        own, other = medians([[timer, name, *inputs] for timer in timers], runs)
        # Rays and a depth buffer round the ends of a strand's segments differently.
        require(
            abs(other["checksum"] / own["checksum"] - 1) < (1e-2 if name == "picture" else 1e-5),
            f"{swap.library} gives {other['checksum']}, and Sinew {own['checksum']}",
        )
        print_row(swap.kernel, swap.library, own["ms"], other["ms"], other["ms"] / own["ms"])

    commands = whole_commands(programs / "sinew", data, out)
    print_heading(["Kernel", "Whole command"], ["Sinew, s", "With the library, s", "Time saved"])
    for swap in swaps.values():
        for label, arguments in map(commands.__getitem__, swap.commands):
            both = [[programs / program, *arguments] for program in ("sinew", swap.program)]
            rounds = [[measure(command).seconds for command in both] for _ in range(runs)]
            ours, theirs = map(median, zip(*rounds))
            print_row(
                swap.kernel, label, f"{ours:.2f}", f"{theirs:.2f}", f"{1 - ours / theirs:.0%}"
            )
