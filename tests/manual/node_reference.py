"""Describes a job file in Markdown, from the comments and annotations of the .proto files."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    EnumValueDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
    SourceCodeInfo,
)
from pages import CODE, anchor

PACKAGE = ".sinew.v1."
INTRODUCTION = """\
# Nodes and the job file

Every field of a [job](jobs.md), by its name in JSON and in `--set`. A job file is a [Job](#job).
Each of its [nodes](#node) has a name and one of these kinds. A number that is left out takes its
default. Before anything is solved, the nodes that the run needs are checked against
these ranges, in the frames that it asks for."""
SCALARS = {
    FieldDescriptorProto.TYPE_BOOL: "boolean",
    FieldDescriptorProto.TYPE_BYTES: "base64",
    FieldDescriptorProto.TYPE_DOUBLE: "number",
    FieldDescriptorProto.TYPE_FLOAT: "number",
    FieldDescriptorProto.TYPE_INT32: "integer",
    FieldDescriptorProto.TYPE_INT64: "integer",
    FieldDescriptorProto.TYPE_STRING: "string",
    FieldDescriptorProto.TYPE_UINT32: "integer",
    FieldDescriptorProto.TYPE_UINT64: "integer",
}
# Comments give each output, figure and status a line of its own.
NEW_PARAGRAPH = re.compile(r"\n\n|(?<=\.)\n(?= (?:Output|One output|Figure|[A-Z_]{5,}:))")

Address = tuple[int, ...]


@dataclass
class Type:
    """A message or an enum."""

    name: str
    file: str
    descriptor: DescriptorProto | EnumDescriptorProto
    address: Address
    locations: dict[Address, SourceCodeInfo.Location]

    @property
    def is_enum(self) -> bool:
        return isinstance(self.descriptor, EnumDescriptorProto)

    @property
    def fields(self) -> list[FieldDescriptorProto]:
        return [] if self.is_enum else list(self.descriptor.field)

    @property
    def members(self) -> list[FieldDescriptorProto | EnumValueDescriptorProto]:
        return list(self.descriptor.value if self.is_enum else self.descriptor.field)

    def location(self) -> SourceCodeInfo.Location:
        return self.locations[self.address]

    def member_location(self, index: int) -> SourceCodeInfo.Location:
        values, fields = EnumDescriptorProto.VALUE_FIELD_NUMBER, DescriptorProto.FIELD_FIELD_NUMBER
        return self.locations[(*self.address, values if self.is_enum else fields, index)]


def compile_job(protos: Path) -> list[FileDescriptorProto]:
    """job.proto and its imports, each after those that it needs."""
    with tempfile.NamedTemporaryFile() as output:
        options = ["--include_imports", "--include_source_info", f"-o{output.name}"]
        subprocess.run(["protoc", *options, "sinew/v1/job.proto"], cwd=protos, check=True)
        return list(FileDescriptorSet.FromString(output.read()).file)


def types_in(file: FileDescriptorProto) -> list[Type]:
    """In the order that they are written."""
    locations = {tuple(location.path): location for location in file.source_code_info.location}

    def walk(
        parent: FileDescriptorProto | DescriptorProto, prefix: str, at: Address
    ) -> Iterator[Type]:
        for field, members in parent.ListFields():
            if field.name in ("message_type", "nested_type", "enum_type"):
                for index, member in enumerate(members):
                    address = (*at, field.number, index)
                    yield Type(prefix + member.name, file.name, member, address, locations)
                    yield from walk(member, f"{prefix}{member.name}.", address)

    return sorted(walk(file, "", ()), key=lambda type_: type_.location().span[0])


def type_of(field: FieldDescriptorProto) -> str:
    return str(field.type_name).removeprefix(PACKAGE)


def is_choice(field: FieldDescriptorProto) -> bool:
    """Whether it is in a written oneof: `optional` makes a hidden one."""
    return field.HasField("oneof_index") and not field.proto3_optional


def paragraphs(comment: str) -> list[str]:
    """As Markdown. Only its code spans and its names of the manual's pages are taken as markup."""
    pieces = CODE.split(comment)
    pieces[::2] = [re.sub(r"[\\<*\[\]]", r"\\\g<0>", piece) for piece in pieces[::2]]
    text = re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", "`".join(pieces))
    return [" ".join(part.split()) for part in NEW_PARAGRAPH.split(text) if part.strip()]


def number_text(number: float) -> str:
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e9 else f"{number:g}".replace("e+", "e")


def range_text(parameter: Any) -> str:
    low, high = parameter.WhichOneof("lower"), parameter.HasField("max")
    least, most = number_text(getattr(parameter, low or "min")), number_text(parameter.max)
    if low == "min":
        return f"{least} to {most}" if high else f"at least {least}"
    if low == "above":
        return f"above {least}, to {most}" if high else f"above {least}"
    return f"at most {most}" if high else ""


def unit_text(parameter: Any) -> str:
    name = (
        parameter.DESCRIPTOR.fields_by_name["unit"].enum_type.values_by_number[parameter.unit].name
    )
    return "" if name == "UNIT_NONE" else str(name).removeprefix("UNIT_").replace("_", " ").lower()


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines
    )


class Reference:
    def __init__(self, files: list[FileDescriptorProto]) -> None:
        self.types = {type_.name: type_ for file in files for type_ in types_in(file)}
        pool = descriptor_pool.DescriptorPool()
        for file in files:
            pool.Add(file)
        names = [file.name for file in files]
        self.classes = message_factory.MessageFactory(pool).GetMessages(names)
        node = self.types["Node"]
        self.kinds: dict[str, str] = {
            type_of(field): field.name for field in node.fields if is_choice(field)
        }

    def annotation(self, owner: FieldDescriptorProto | DescriptorProto, name: str) -> Any:
        """That extension of its options, or None."""
        options = self.classes[owner.options.DESCRIPTOR.full_name]()
        options.ParseFromString(owner.options.SerializeToString())
        return next((value for field, value in options.ListFields() if field.name == name), None)

    def reached_from(self, name: str, reached: dict[str, None]) -> dict[str, None]:
        """The names of the types that it holds, at any depth, in the order first met."""
        if name not in reached:
            reached[name] = None
            for field in self.types[name].fields:
                if field.type_name:
                    self.reached_from(type_of(field), reached)
        return reached

    def title(self, name: str) -> str:
        return f"`{self.kinds[name]}`" if name in self.kinds else name

    def link(self, name: str) -> str:
        return f"[{self.title(name)}](#{anchor(self.title(name))})"

    def type_cell(self, field: FieldDescriptorProto) -> str:
        name = self.link(type_of(field)) if field.type_name else SCALARS[field.type]
        if field.label == FieldDescriptorProto.LABEL_REPEATED:
            return f"list of {name}"
        if field.proto3_optional:
            return f"optional {name}" if field.type_name else name
        return f"{name}, as one choice" if field.HasField("oneof_index") else name

    def number_cells(self, field: FieldDescriptorProto) -> list[str]:
        """Its default, range and unit."""
        parameter = self.annotation(field, "parameter")
        if parameter is None:
            return ["", "", ""]
        is_plain = field.label != FieldDescriptorProto.LABEL_REPEATED and not field.type_name
        has_default = parameter.HasField("default") or (is_plain and not field.proto3_optional)
        default = number_text(parameter.default) if has_default else ""
        return [default, range_text(parameter), unit_text(parameter)]

    def has_numbers(self, type_: Type) -> bool:
        return any(any(self.number_cells(field)) for field in type_.fields)

    def meaning(self, type_: Type, index: int) -> str:
        """A member's comment, or else what goes without saying. Empty if there is neither."""
        location = type_.member_location(index)
        if text := " ".join(paragraphs(location.leading_comments + location.trailing_comments)):
            return text
        member = type_.members[index]
        if type_.is_enum:
            is_unset = member.name.endswith("_UNSPECIFIED")
            return "Refused: name another value." if is_unset else ""
        if is_choice(member) and member.type_name:
            return self.summary(type_of(member))
        return f"Along {member.name.upper()}." if member.name in ("x", "y", "z") else ""

    def undescribed(self) -> list[str]:
        """The members whose rows would say nothing."""
        return [
            f"{type_.file}: {type_.name}.{member.name}"
            for type_ in (self.types[name] for name in self.reached_from("Job", {}))
            for index, member in enumerate(type_.members)
            if not self.meaning(type_, index)
        ]

    def undescribed_outputs(self) -> list[str]:
        """Those that their node's comment does not name."""
        return [
            f'{type_.file}: the output "{output}" of {type_.name}'
            for type_ in (self.types[name] for name in self.kinds)
            for output in getattr(self.annotation(type_.descriptor, "node_kind"), "outputs", ())
            if f'"{output}"' not in type_.location().leading_comments
        ]

    def member_rows(self, type_: Type) -> Iterator[list[str]]:
        if type_.is_enum:
            starts = [[f"`{value.name}`"] for value in type_.descriptor.value]
        else:
            starts = [[f"`{field.name}`", self.type_cell(field)] for field in type_.fields]
        if self.has_numbers(type_):
            starts = [own + self.number_cells(field) for own, field in zip(starts, type_.fields)]
        for index, start in enumerate(starts):
            for comment in type_.member_location(index).leading_detached_comments:
                yield [*[""] * len(start), " ".join(paragraphs(comment))]
            yield [*start, self.meaning(type_, index)]

    def section(self, type_: Type) -> Iterator[str]:
        location = type_.location()
        for comment in location.leading_detached_comments:
            yield from paragraphs(comment)
        yield f"{'####' if '.' in type_.name else '###'} {self.title(type_.name)}"
        yield from paragraphs(location.leading_comments)
        if rows := list(self.member_rows(type_)):
            header = ["Value"] if type_.is_enum else ["Field", "Type"]
            numbers = ["Default", "Range", "Unit"] if self.has_numbers(type_) else []
            yield table([*header, *numbers, "Means"], rows)

    def summary(self, name: str) -> str:
        first, *_ = paragraphs(self.types[name].location().leading_comments) or [""]
        return re.split(r"(?<=\.) ", first)[0]

    def parts(self) -> Iterator[str]:
        yield INTRODUCTION
        yield table(["Kind", "Is"], [[self.link(name), self.summary(name)] for name in self.kinds])
        reached = self.reached_from("Job", {})
        for file in dict.fromkeys(self.types[name].file for name in reached):
            yield f"## {Path(file).name}"
            for type_ in self.types.values():
                if type_.file == file and type_.name in reached:
                    yield from self.section(type_)


def page(protos: Path) -> str:
    """Raises ValueError if a row or an output would have no description."""
    reference = Reference(compile_job(protos))
    if bare := reference.undescribed() + reference.undescribed_outputs():
        raise ValueError("\n  ".join(["These have no description. Give each a comment:", *bare]))
    return "\n\n".join(reference.parts()) + "\n"
