"""The files that each value came from, so that a result is never written over its own input."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from sinew._programs import files_named_by
from sinew._schema import Message
from sinew._values import Document
from sinew._wire import Value

_FRAME_MARK = re.compile(r"(?:[#@]+|%0?\d*d|\$F\d*)")
_SELECTION = re.compile(r"(.*?\.\w+):")
_USD_FORMATS = (".usd", ".usda", ".usdc", ".usdz")
# These hold a whole scene, of which a value is only a part.
_SCENE_FORMATS = (".abc", ".glb", ".gltf", ".vrm", *_USD_FORMATS)


@dataclass(frozen=True)
class InputFile:
    """`path` is absolute. That of a sequence has a mark for the frame."""

    path: Path
    is_sequence: bool = False
    is_part: bool = False

    @staticmethod
    def read_by(file: Message) -> "InputFile":
        """Of a file node, whose path may end in a selection."""
        path = file.path
        if not os.path.exists(path) and (selected := _SELECTION.match(path)):
            path = selected[1]
        return InputFile(Path(path), bool(file.frames), path != file.path or bool(file.parts))

    def covers(self, other: Path) -> bool:
        if self.is_sequence:
            known = self.path.parent.resolve() / self.path.name
            pattern = r"-?\d+".join(map(re.escape, _FRAME_MARK.split(str(known))))
            places = (other.resolve(), other.parent.resolve() / other.name)
            if any(re.fullmatch(pattern, str(place)) for place in places):
                return True
        if not self.path.exists():
            return False
        is_stage = self.path.suffix.lower() in _USD_FORMATS
        files = [self.path, *(files_named_by(self.path) if is_stage else ())]
        return any(file.exists() and file.samefile(other) for file in files)


Inputs = frozenset[InputFile]

_read_from: WeakKeyDictionary[Value, InputFile] = WeakKeyDictionary()
_made_from: WeakKeyDictionary[Value, Inputs] = WeakKeyDictionary()


def _is_tracked(value: Value) -> bool:
    """A document cannot be hashed, and no file that Sinew reads geometry from could hold one."""
    return isinstance(value, Value) and not isinstance(value, Document)


def note_read_from(value: Value, file: InputFile) -> None:
    if _is_tracked(value):
        _read_from[value] = file


def note_made_from(value: Value, inputs: Inputs) -> None:
    if inputs and _is_tracked(value):
        _made_from[value] = inputs


def inputs_of(values: Iterable[Value]) -> Inputs:
    tracked = [value for value in values if _is_tracked(value)]
    files = frozenset(_read_from[value] for value in tracked if value in _read_from)
    return files.union(*(_made_from.get(value, ()) for value in tracked))


def would_destroy_input(value: Value, path: str | os.PathLike[str]) -> bool:
    """What was read may go back to its own file, as after painting, if it is all of that."""
    place = Path(path)
    if not (_is_tracked(value) and os.path.exists(place)):
        return False
    is_part = place.suffix.lower() in _SCENE_FORMATS or (
        value in _read_from and _read_from[value].is_part
    )
    inputs = inputs_of([value]) if is_part else _made_from.get(value, frozenset())
    return any(file.covers(place) for file in inputs)
