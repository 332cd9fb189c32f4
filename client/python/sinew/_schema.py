"""The protocol's messages. They are built from its descriptors, which suit any protobuf version."""

from importlib import resources
from typing import Any

from google.protobuf import descriptor_pb2, message_factory

Message = Any

_IMAGE = resources.files(__package__).joinpath("schema.binpb").read_bytes()
# The annotations extend descriptor.proto, which must be the installed protobuf's own.
_CLASSES = message_factory.GetMessages(
    [
        descriptor_pb2.FileDescriptorProto.FromString(descriptor_pb2.DESCRIPTOR.serialized_pb),
        *descriptor_pb2.FileDescriptorSet.FromString(_IMAGE).file,
    ]
)


def message(name: str, /, **fields: Any) -> Message:
    """A new message of the package sinew.v1."""
    return _CLASSES[f"sinew.v1.{name}"](**fields)


def kind_of(parameters: Message) -> Message:
    """The NodeKind annotation of a node's own message."""
    options = _CLASSES["google.protobuf.MessageOptions"].FromString(
        parameters.DESCRIPTOR.GetOptions().SerializeToString()
    )
    return next(value for field, value in options.ListFields() if field.name == "node_kind")


def copy_of(original: Message) -> Message:
    copy = type(original)()
    copy.CopyFrom(original)
    return copy


def blobs_in(owner: Message) -> set[bytes]:
    """The hashes of the arrays that a message refers to."""
    if owner.DESCRIPTOR.name == "Blob":
        return {owner.sha256} if owner.size_bytes else set()
    hashes: set[bytes] = set()
    for field, value in owner.ListFields():
        if field.message_type is None:
            continue
        members = value.values() if field.message_type.GetOptions().map_entry else value
        for member in [value] if hasattr(value, "ListFields") else members:
            hashes |= blobs_in(member)
    return hashes
