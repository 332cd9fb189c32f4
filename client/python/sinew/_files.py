"""Jobs and geometry files. The program `sinew` reads and writes them, in every format it knows."""

import os
import tempfile
import warnings
from pathlib import Path
from typing import Any

from google.protobuf import json_format

from sinew._programs import run_sinew
from sinew._rig import Rig, write_whole
from sinew._schema import blobs_in, message
from sinew._values import Kind
from sinew._wire import Value


def _run(*arguments: str | os.PathLike[str]) -> None:
    for warning in run_sinew(*arguments):
        warnings.warn(warning, stacklevel=3)


def load_job(path: str | os.PathLike[str]) -> Rig:
    """A job, with all its files read."""
    with tempfile.TemporaryDirectory(prefix="sinew-") as folder:
        _run("pack", os.path.abspath(path), "-o", folder)
        job = json_format.Parse(Path(folder, "job.json").read_bytes(), message("Job"))
        rig = Rig(job.frames)
        rig.checks, rig.units, rig._message = list(job.checks), job.units, job.rig
        rig._arrays = {
            digest: Path(folder, "arrays", digest.hex()).read_bytes()
            for digest in blobs_in(job.rig)
        }
    return rig


def read(
    path: str | os.PathLike[str],
    kind: Kind | None = None,
    *,
    character: bool = False,
    **options: Any,
) -> Any:
    """Geometry, an Image or, with `character`, a Character.

    `kind` chooses from a file that holds several. `options` are the fields of a job's file node,
    such as `prim`, `clip`, `up` and `scale`.
    """
    rig = Rig()
    source = rig.add("file", "file", path=os.path.abspath(path), kind=kind, **options)
    if character:
        rig.add("use", "skinning", character=source)
    with tempfile.TemporaryDirectory(prefix="sinew-") as folder:
        return load_job(rig.save(folder)).value("file")


def write(path: str | os.PathLike[str], value: Value, units: str = "") -> None:
    """In the format of its extension, whole or not at all. `units` is a word such as "cm"."""
    rig = Rig()
    rig.units = units
    rig.add_output("geometry", rig.upload("value", value))
    with tempfile.TemporaryDirectory(prefix="sinew-") as folder:
        # Under a plain name first, since `sinew run` would take a # in this one for a frame.
        draft = Path(folder, "out" + Path(path).suffix)
        _run("run", rig.save(folder), "-o", draft)
        write_whole(Path(path), draft.read_bytes())
