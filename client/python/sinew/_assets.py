"""Traces a result to the file whose geometry it is, so that it can be written back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from sinew._characters import Character
from sinew._schema import Message, kind_of
from sinew._values import Asset, Geometry
from sinew._wire import Value


def asset_of(value: Value) -> Asset | None:
    return value.asset if isinstance(value, Geometry | Character) else None


def _deformed_input(node: Message, output: str) -> Message | None:
    """The input that this output is, with new points. An empty name means the first output."""
    owner = getattr(node, node.WhichOneof("kind"))
    kind = kind_of(owner)
    if kind.output_per_layer:
        owner = next((own for own in owner.layers if output in ("", own.name)), None)
    elif output not in ("", *kind.outputs[:1]):
        return None
    inputs = [getattr(owner, name) for name in kind.deforms] if owner is not None else []
    return next((own for own in inputs if own.node), None)


def trace_asset(
    rig: Message, assets: Mapping[str, Asset], output: str, time: float
) -> Asset | None:
    """Of an output of a rig that has been solved, and so has no cycle. `assets` go by upload."""
    nodes = {node.name: node for node in rig.nodes}
    source = next((getattr(own, "from") for own in rig.outputs if own.name == output), None)
    while source is not None and not nodes[source.node].HasField("upload"):
        source = _deformed_input(nodes[source.node], source.output)
    if source is None or source.node not in assets:
        return None
    upload, asset = nodes[source.node].upload, assets[source.node]
    if not (upload.value.HasField("character") or upload.samples):
        return asset
    file = asset.file_node()
    file.outside = upload.outside
    if upload.HasField("start_frame"):
        file.start_frame = upload.start_frame
    return replace(
        asset, file=file.SerializeToString(), frame=time, frames_per_second=rig.frames_per_second
    )
