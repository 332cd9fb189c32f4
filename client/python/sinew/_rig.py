"""A graph of nodes, built in code or loaded from a job."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from google.protobuf import json_format

from sinew import _parameters as parameters
from sinew import _wire as wire
from sinew._assets import asset_of
from sinew._characters import Character
from sinew._errors import InputError
from sinew._parameters import Input as Input
from sinew._provenance import Inputs, inputs_of
from sinew._schema import Message, blobs_in, copy_of, message
from sinew._storing import may_hold_edits, write_sealed, write_whole
from sinew._values import Asset, Geometry
from sinew._wire import Arrays, Value

FORMAT_VERSION = 1

Outside = Literal["hold", "loop"]


class Rig:
    """Nodes, outputs and the arrays of uploads. The kinds and parameters are those of a job file.

    `frames` and `default_outputs` are what is run by default. `checks` and `report_checks` are
    outputs that are solved with every frame, for their quality figures. `units` and `up` are words
    such as "cm" and "z", which its results declare.
    """

    def __init__(self, frames: str = "", frames_per_second: float | None = None) -> None:
        self.frames = frames
        self.checks: list[str] = []
        self.report_checks: list[str] = []
        self.default_outputs: list[str] = []
        self.units = ""
        self.up = ""
        self._message = message("Rig", frames_per_second=frames_per_second)
        self._arrays: Arrays = {}
        self._inputs: Inputs = frozenset()
        self._assets: dict[str, Asset] = {}  # By upload.
        self._loaded_digest: str | None = None  # Of the job file that it was loaded from.

    @property
    def frames_per_second(self) -> float:
        """Seconds count from frame 1."""
        return self._message.frames_per_second or 24.0

    @frames_per_second.setter
    def frames_per_second(self, rate: float) -> None:
        self._message.frames_per_second = rate

    @property
    def nodes(self) -> list[str]:
        """Their names."""
        return [node.name for node in self._message.nodes]

    @property
    def outputs(self) -> list[str]:
        """Their names. The first is the default."""
        return [output.name for output in self._message.outputs]

    def upload(
        self, name: str, value: Value | Mapping[float, Value], *, outside: Outside | None = None
    ) -> Input:
        """Makes the node of that name a copy of a value, or of one for each of some frames.

        A frame more than 12 before or after those frames, or a character's clip, is refused unless
        `outside` is "hold" or "loop". An upload that replaces another keeps its choice by default.
        """
        node = message("Node", name=name)
        if outside is not None:
            parameters.assign(node.upload, "outside", outside, f"{name}.outside", self.upload)
        elif name in self.nodes:
            node.upload.outside = self._message.nodes[self.nodes.index(name)].upload.outside
        if isinstance(value, Mapping):
            if not value:
                raise InputError(f"{name}: there are no samples. Give one for at least one frame.")
            for time in sorted(value):
                node.upload.samples.add(
                    time=float(time), value=wire.encode(value[time], self._arrays, name)
                )
        else:
            node.upload.value.CopyFrom(wire.encode(value, self._arrays, name))
            if isinstance(value, Character) and value.start_frame is not None:
                node.upload.start_frame = value.start_frame
        values = [value[time] for time in sorted(value)] if isinstance(value, Mapping) else [value]
        self._inputs |= inputs_of(values)
        self._assets.pop(name, None)
        if asset := asset_of(values[0]):
            self._assets[name] = asset
        return self._put(node)

    def add(self, name: str, kind: str, /, **settings: Any) -> Input:
        """Adds a node, or replaces the one of that name, and returns its first output.

        A message is a dict, a vector or a scale three numbers, and a choice a word such as
        "static". An input is an Input, a node's name, or a value, which is uploaded. None leaves
        the default.
        """
        node = message("Node", name=name)
        kinds = [field.name for field in node.DESCRIPTOR.oneofs_by_name["kind"].fields]
        if kind not in kinds:
            raise InputError(f"{name}: {kind!r} is not one of the kinds: {', '.join(kinds)}.")
        parameters.assign(node, kind, settings, name, self.upload)
        return self._put(node)

    def add_output(self, name: str, source: Input | str | None = None) -> None:
        """Offers a node's output. By default it is the node of the same name."""
        source = source if isinstance(source, Input) else Input(source or name)
        outputs = self._message.outputs
        output = (
            outputs[self.outputs.index(name)] if name in self.outputs else outputs.add(name=name)
        )
        getattr(output, "from").CopyFrom(message("Input", **vars(source)))

    def set(self, path: str, value: Any) -> None:
        """Sets a parameter such as "seat.clearance" or "tail.spokes.0.lift", and drops its keys."""
        node, parameter = self._edited(path)
        kind = getattr(node, node.WhichOneof("kind"))
        parameters.assign_path(kind, parameter.split("."), value, path, self.upload)
        self._put(node)

    def key(
        self,
        path: str,
        keys: Mapping[float, float],
        interpolation: Literal["linear", "smooth", "step"] = "linear",
    ) -> None:
        """Animates a numeric parameter, with a value for each of some frames."""
        node, parameter = self._edited(path)
        track = node.tracks.add(parameter=parameter)
        parameters.assign(track, "interpolation", interpolation, path, self.upload)
        parameters.assign(
            track, "keys", [{"time": t, "value": keys[t]} for t in sorted(keys)], path, self.upload
        )
        self._put(node)

    def value(self, name: str) -> Value:
        """A copy of what an upload holds, or of its first sample."""
        node = next((node for node in self._message.nodes if node.name == name), None)
        if node is None or not node.HasField("upload"):
            raise InputError(
                f"The rig has no upload {name!r}. Its nodes are: {', '.join(self.nodes)}."
            )
        upload = node.upload
        value = wire.decode(
            upload.samples[0].value if upload.samples else upload.value, self._arrays
        )
        if isinstance(value, Character) and upload.HasField("start_frame"):
            value.start_frame = upload.start_frame
        if isinstance(value, Geometry | Character):
            value.asset = self._assets.get(name)
        return value

    def copy(self) -> Rig:
        """It shares the arrays, which never change, so it costs little."""
        other = Rig(self.frames)
        other.checks, other.units, other.up = list(self.checks), self.units, self.up
        other.report_checks = list(self.report_checks)
        other.default_outputs = list(self.default_outputs)
        other._message, other._arrays = copy_of(self._message), dict(self._arrays)
        other._assets = dict(self._assets)
        other._inputs, other._loaded_digest = self._inputs, self._loaded_digest
        return other

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Writes job.json, for `sinew run`, and a folder of arrays. Returns the job's path.

        Without `overwrite`, it replaces only a job that `save` wrote or that this rig was loaded
        from, and only if that has not been edited since.
        """
        job = message(
            "Job",
            format_version=FORMAT_VERSION,
            frames=self.frames,
            rig=self._message,
            checks=self.checks,
            report_checks=self.report_checks,
            default_outputs=self.default_outputs,
            units=self.units,
            up=self.up,
        )
        text = json_format.MessageToJson(job, preserving_proto_field_name=True).encode()
        path = Path(folder, "job.json")
        if not overwrite:
            self._require_no_work_lost(path, text)
        for digest in blobs_in(self._message):
            write_whole(Path(folder, "arrays", digest.hex()), self._arrays[digest])
        write_sealed(path, text)
        return path

    def _require_no_work_lost(self, path: Path, text: bytes) -> None:
        uploads = {node.name for node in self._message.nodes if node.HasField("upload")}
        if lost := sorted(uploads & file_nodes_in(path).keys()):
            raise InputError(
                f"{path} reads {', '.join(lost)} from files, and would no longer see them edited. "
                "Save to another folder."
            )
        if may_hold_edits(path, text, self._loaded_digest):
            raise InputError(
                f"{path} exists, and may hold edits. Save to another folder, or delete that file."
            )

    def _edited(self, path: str) -> tuple[Message, str]:
        """A copy of the parameter's node without its keys, and its path within that."""
        owners = [node for node in self._message.nodes if path.startswith(node.name + ".")]
        if not owners:
            raise InputError(
                f"{path!r} is not NODE.PARAMETER with one of these nodes: {', '.join(self.nodes)}."
            )
        node = copy_of(max(owners, key=lambda owner: len(owner.name)))
        parameter = path[len(node.name) + 1 :]
        for index in reversed(range(len(node.tracks))):
            if f"{node.tracks[index].parameter}.".startswith(f"{parameter}."):
                del node.tracks[index]
        return node, parameter

    def _put(self, node: Message) -> Input:
        nodes = self._message.nodes
        old = next((old for old in nodes if old.name == node.name), None)
        had_arrays = old is not None and old.HasField("upload")
        (nodes.add() if old is None else old).CopyFrom(node)
        if had_arrays:
            self._arrays = {digest: self._arrays[digest] for digest in blobs_in(self._message)}
        return Input(node.name)


def file_nodes_in(path: Path) -> dict[str, Message]:
    """The File of each by its name, or none if that is no job."""
    job = message("Job")
    with contextlib.suppress(OSError, ValueError, json_format.ParseError):
        json_format.Parse(path.read_text("utf-8-sig"), job, ignore_unknown_fields=True)
    return {node.name: node.file for node in job.rig.nodes if node.HasField("file")}
