"""Jobs and geometry files. The program `sinew` reads and writes them, in every format it knows."""

import contextlib
import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from google.protobuf import json_format

from sinew._assets import asset_of
from sinew._characters import Character
from sinew._errors import InputError, SetupError
from sinew._programs import run_sinew
from sinew._provenance import InputFile, note_read_from, would_destroy_input
from sinew._results import units_of
from sinew._rig import FORMAT_VERSION, Rig, file_nodes_in
from sinew._schema import Message, blobs_in, message
from sinew._storing import digest_of, write_whole
from sinew._values import Asset, Geometry, Kind
from sinew._wire import Value


@contextlib.contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="sinew-") as folder:
        yield Path(folder)


def _warn(texts: list[str]) -> None:
    for text in texts:
        warnings.warn(text, stacklevel=3)


def _parse_job(text: bytes, path: str | os.PathLike[str]) -> Message:
    """What `sinew pack` wrote, which may be of a later release than this package."""
    if (version := json.loads(text)["format_version"]) > FORMAT_VERSION:
        raise SetupError(
            f"{path} has format version {version}, and this package reads up to {FORMAT_VERSION}. "
            "Install a newer version of it."
        )
    try:
        return json_format.Parse(text, message("Job"))
    except json_format.ParseError as error:
        raise SetupError(f"{path} needs a newer version of this package: {error}") from error


def _pack(path: str | os.PathLike[str]) -> tuple[Rig, list[str]]:
    with _scratch() as folder:
        said = run_sinew("pack", os.path.abspath(path), "-o", folder, "--for-client")
        job = _parse_job((folder / "job.json").read_bytes(), path)
        rig = Rig(job.frames)
        rig.checks, rig.report_checks = list(job.checks), list(job.report_checks)
        rig.default_outputs = list(job.default_outputs)
        rig.units, rig.up, rig._message = job.units, job.up, job.rig
        rig._arrays = {
            digest: (folder / "arrays" / digest.hex()).read_bytes() for digest in blobs_in(job.rig)
        }
    return rig, said


def _note_file(rig: Rig, name: str, file: Message) -> None:
    """Remembers the file that the upload of that name was read from."""
    rig._inputs |= {InputFile.read_by(file)}
    if file.animation:
        rig._inputs |= {InputFile(Path(file.animation))}
    file.ClearField("space_of")
    upload = rig._message.nodes[rig.nodes.index(name)].upload
    rig._assets[name] = Asset(file.SerializeToString(), upload.value.HasField("character"))


def load_job(path: str | os.PathLike[str]) -> Rig:
    """A job, with all its files read."""
    rig, said = _pack(path)
    job = Path(os.path.abspath(path))
    for name, file in file_nodes_in(job).items():
        file.path = os.fspath(job.parent / file.path)
        if file.animation:
            file.animation = os.fspath(job.parent / file.animation)
        _note_file(rig, name, file)
    rig._loaded_digest = digest_of(job)
    _warn(said)
    return rig


def _selection_of(parts: Iterable[str]) -> str:
    """The text of a file node's `parts`."""
    names = list(parts) if isinstance(parts, Iterable) else []
    if not names or not all(isinstance(name, str) and name for name in names):
        raise InputError(f"parts cannot be {parts!r:.60}. Give a name, or a list of names.")
    return ",".join(name.replace(",", "\\,") for name in names)


def read(
    path: str | os.PathLike[str],
    kind: Kind | None = None,
    *,
    character: bool = False,
    **options: Any,
) -> Any:
    """Geometry, an Image or, with `character`, a Character, in the file's own units.

    `path` may end in ":" and the parts to take. `kind` chooses from a file that holds several.
    `options` are the fields of a job's file node, such as `parts`, `clip`, `animation` and `up`.
    `parts` may also be a list. A clip starts at frame 1, or at `start_frame`.
    """
    rig = Rig()
    if not isinstance(options.get("parts"), str | None):
        options["parts"] = _selection_of(options["parts"])
    if options.get("animation"):
        options["animation"] = os.path.abspath(options["animation"])
    if character:
        options.setdefault("start_frame", 1)
    source = rig.add("file", "file", path=os.path.abspath(path), kind=kind, **options)
    file = rig._message.nodes[0].file
    if character:
        rig.add("use", "skinning", character=source)
    with _scratch() as folder:
        rig, said = _pack(rig.save(folder))
    _warn(said)
    _note_file(rig, "file", file)
    value = rig.value("file")
    note_read_from(value, InputFile.read_by(file))
    return value


def _add_asset(rig: Rig, asset: Asset) -> None:
    """As the output "asset", posed if it is a character."""
    rig._message.nodes.add(name="file", file=asset.file_node())
    source = rig.add("posed", "skinning", character="file") if asset.is_character else "file"
    rig.add_output("asset", source)
    rig.frames = f"{asset.frame:f}"
    if asset.frames_per_second:
        rig.frames_per_second = asset.frames_per_second


def _add_wearer(rig: Rig, wearer: Geometry | Character, anatomy: Geometry | None) -> None:
    asset = asset_of(wearer)
    if asset is None or anatomy is None:
        raise InputError(
            "worn_by must be a target that was read from a file, and needs its anatomy. "
            'Pass anatomy=frame["target_anatomy"].'
        )
    file = asset.file_node()
    for field in ("animation", "clip", "start_frame"):
        file.ClearField(field)
    rig._message.nodes.add(name="wearer", file=file)
    rig.add_output("wearer", "wearer")
    rig.upload("anatomy", anatomy)


def write(
    path: str | os.PathLike[str],
    value: Value,
    units: str = "",
    *,
    overwrite: bool = False,
    worn_by: Geometry | Character | None = None,
    anatomy: Geometry | None = None,
) -> None:
    """In the format of its extension, whole or not at all.

    A value that has an `asset` is written back into it, or into another format with its materials.
    `units` is a word such as "cm", and by default those that the value states. Without `overwrite`,
    a result does not replace a file that it was made from, nor a part of a scene that scene.

    In glTF or USD, refitted hair is skinned to the rig of the target that it is `worn_by`. That
    needs the refit's output "target_anatomy" as `anatomy`.
    """
    if not overwrite and would_destroy_input(value, path):
        raise InputError(
            f"{path} is an input of what is being written, and would be lost. "
            "Choose another name, or pass overwrite=True."
        )
    rig = Rig()
    rig.upload("value", value)
    rig.units = units or units_of(value)
    if asset := asset_of(value):
        _add_asset(rig, asset)
    if worn_by is not None:
        _add_wearer(rig, worn_by, anatomy)
    with _scratch() as folder:
        said = run_sinew("unpack", "--", rig.save(folder), path, folder / "draft")
        write_whole(Path(path), (folder / "draft").read_bytes())
    _warn(said)
