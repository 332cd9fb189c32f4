"""Settings that cure a fault, and their wording as Python."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from sinew._schema import Message


@dataclass(frozen=True)
class Remedy:
    """`settings` for the rig's `node` cure what `fault` describes.

    If `input` is set, such as "hair" or "target", the node is an upload in that role, and the
    settings are keyword arguments of `sinew.place`, with a node's name for `space_of`. Otherwise
    they are the node's own parameters.
    """

    fault: str
    node: str
    input: str
    settings: dict[str, Any]

    def describe(self) -> str:
        """The fault, and then the remedy as Python."""
        keywords = ", ".join(
            f"{name}={_variable(value) if name == 'space_of' else repr(value)}"
            for name, value in self.settings.items()
        )
        if not self.input:
            return f"{self.fault} Remedy: pass {keywords} for the node {self.node!r}."
        old = _variable(self.node)
        return (
            f"{self.fault} Remedy: pass sinew.place({old}, {keywords}) in place of {old}. "
            f"In a rig, or a job from sinew.load_job, that is rig.value({self.node!r}): "
            "upload the result under the same name."
        )


def _variable(node: str) -> str:
    """The standard rigs name their uploads after their arguments."""
    return node if node.isidentifier() else f"rig.value({node!r})"


def _value_of(setting: Message) -> Any:
    if setting.HasField("vector"):
        return setting.vector.x, setting.vector.y, setting.vector.z
    return setting.number if setting.HasField("number") else setting.word


def remedy_of(fault: str, own: Message) -> Remedy:
    settings = {setting.field: _value_of(setting) for setting in own.settings}
    return Remedy(fault, own.node, own.input, settings)
