"""Values to and from the protocol's messages and their hashed arrays."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from sinew._characters import Channel, Character, Joint, Morph
from sinew._errors import InputError
from sinew._schema import Message, message
from sinew._values import (
    Array,
    Attribute,
    Basis,
    Document,
    Domain,
    Geometry,
    Image,
    Kind,
    Nurbs,
    NurbsSurface,
    usual_forward,
)

Value = Geometry | Image | Document | Character | Nurbs
Arrays = dict[bytes, bytes]

# Each in the order of its enumeration. None is for a value that is left unspecified.
_KINDS = (None, *get_args(Kind))
_DOMAINS = (None, *get_args(Domain))
_BASES = get_args(Basis)
_FORMATS: tuple[Any, ...] = (None, "glsl", "vdb", "checkpoint")
_TARGETS: tuple[Any, ...] = (None, "translation", "rotation", "scale", "morph")
_INTERPOLATIONS: tuple[Any, ...] = ("linear", "step", "cubic")
_FLOAT32, _INT32 = 1, 2
# What NumPy and protobuf raise for data of the wrong shape or type.
_FAULTS = (AttributeError, IndexError, OverflowError, TypeError, ValueError)


def vector(numbers: ArrayLike) -> dict[str, float]:
    if np.shape(numbers) != (3,):
        raise ValueError("a vector has three numbers")
    x, y, z = np.asarray(numbers, float).tolist()
    return {"x": x, "y": y, "z": z}


def _triple(own: Message) -> tuple[float, float, float]:
    return own.x, own.y, own.z


def _axes(value: Geometry | Nurbs) -> dict[str, Any]:
    return {
        "up": vector(value.up),
        "forward": vector(usual_forward(value.up) if value.forward is None else value.forward),
    }


def _axes_of(own: Message) -> dict[str, Any]:
    return {name: _triple(getattr(own, name)) for name in ("up", "forward") if own.HasField(name)}


def _choice(word: str, words: Sequence[Any]) -> int:
    if word is None or word not in words:
        raise ValueError(f"{word!r} is not one of {', '.join(filter(None, words))}")
    return words.index(word)


def origin_for(points: Array) -> Array:
    """Zero, unless the points are so far off that float32 would lose their shape."""
    some = points[:: len(points) // 256 + 1]
    if points.dtype.kind not in "iuf" or points.dtype == np.float32 or len(points) == 0:
        return np.zeros(3)
    with np.errstate(all="ignore"):
        low, middle, high = np.percentile(some, [10, 50, 90], axis=0)
        is_far = np.linalg.norm(middle) > 32 * np.max(high - low)
    return np.asarray(middle) if is_far else np.zeros(3)


def _placed(points: Array, origin: Array) -> Array:
    if not origin.any():
        return points
    placed: Array = points + origin
    return placed if origin_for(placed).any() else placed.astype(np.float32)


class _Packer:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    def blob(self, numbers: ArrayLike, dtype: str) -> dict[str, Any]:
        given = np.asarray(numbers)
        if given.dtype.kind not in "biuf":
            raise ValueError(f"an array holds {given.dtype}, and not real numbers")
        with np.errstate(all="ignore"):  # The server names what is not finite.
            packed = given.astype(dtype, copy=False)
        if packed.dtype.kind != "f" and packed is not given and not np.array_equal(packed, given):
            raise ValueError(
                f"an array of {given.dtype} has numbers that {packed.dtype} cannot hold"
            )
        data = packed.tobytes()
        if not data:
            return {}
        digest = hashlib.sha256(data).digest()
        self.arrays.setdefault(digest, data)
        return {"sha256": digest, "size_bytes": len(data)}

    def attribute(self, name: str, attribute: Attribute) -> dict[str, Any]:
        try:
            if not isinstance(attribute, Attribute):
                raise TypeError(f"it is a {type(attribute).__name__}, and not a sinew.Attribute")
            return self._attribute(name, attribute)
        except _FAULTS as error:
            raise ValueError(f"attribute {name!r}: {error}") from error

    def _attribute(self, name: str, attribute: Attribute) -> dict[str, Any]:
        values = np.asarray(attribute.values)
        is_float = values.dtype.kind == "f"
        is_one = attribute.domain == "constant"
        return {
            "name": name,
            "domain": _choice(attribute.domain, _DOMAINS),
            "type": _FLOAT32 if is_float else _INT32,
            "width": values.size if is_one else int(np.prod(values.shape[1:])),
            "values": self.blob(values, "<f4" if is_float else "<i4"),
            "labels": [label.encode(errors="surrogateescape") for label in attribute.labels],
        }

    def geometry(self, geometry: Geometry, name: str) -> dict[str, Any]:
        points = np.asarray(geometry.points)
        if points.shape[1:] != (3,):
            raise ValueError(f"its points have shape {points.shape}, and not (n, 3)")
        origin = origin_for(points)
        return {
            "name": geometry.name or name,
            "kind": _choice(geometry.kind, _KINDS),
            "basis": _choice(geometry.basis, _BASES),
            "origin": vector(origin),
            "points": self.blob(points - origin if origin.any() else points, "<f4"),
            "counts": self.blob(geometry.counts, "<i4"),
            "indices": None if geometry.indices is None else self.blob(geometry.indices, "<i4"),
            "attributes": [self.attribute(*named) for named in geometry.attributes.items()],
            **_axes(geometry),
        }

    def character(self, character: Character, name: str) -> dict[str, Any]:
        keys = [np.ravel(part) for own in character.channels for part in (own.times, own.values)]
        return {
            "name": name,
            "joints": [
                {
                    "name": joint.name,
                    "parent": joint.parent,
                    "translation": vector(joint.translation),
                    "rotation": list(joint.rotation),
                    "scale": vector(joint.scale),
                    "bind": np.asarray(joint.bind)[:3].ravel("F").tolist(),
                }
                for joint in character.joints
            ],
            "morphs": [
                {
                    "name": morph.name,
                    "weight": morph.weight,
                    "points": self.blob(morph.points, "<i4"),
                    "offsets": self.blob(morph.offsets, "<f4"),
                }
                for morph in character.morphs
            ],
            "channels": [
                {
                    "target": _choice(own.target, _TARGETS),
                    "index": own.index,
                    "interpolation": _choice(own.interpolation, _INTERPOLATIONS),
                    "key_count": len(own.times),
                }
                for own in character.channels
            ],
            "keys": self.blob(np.concatenate([[], *keys]), "<f4"),
            "mesh": character.mesh and self.geometry(character.mesh, name),
            "influences": self.blob(character.influences, "<i4"),
            "weights": self.blob(character.weights, "<f4"),
        }

    def value(self, value: Value, name: str) -> dict[str, Any]:
        if isinstance(value, Geometry):
            return {"geometry": self.geometry(value, name)}
        if isinstance(value, Character):
            return {"character": self.character(value, name)}
        if isinstance(value, Image):
            height, width, channels = np.atleast_3d(value.pixels).shape
            size = {"width": width, "height": height, "channels": channels}
            return {"image": {"name": name, "pixels": self.blob(value.pixels, "u1"), **size}}
        if isinstance(value, Document):
            content = self.blob(np.frombuffer(value.content, "u1"), "u1")
            return {
                "document": {
                    "name": name,
                    "format": _choice(value.format, _FORMATS),
                    "content": content,
                }
            }
        surfaces = [{**vars(own), "points": self.blob(own.points, "<f8")} for own in value.surfaces]
        return {"nurbs": {"name": name, "surfaces": surfaces, **_axes(value)}}


def encode(value: Value, arrays: Arrays, name: str) -> Message:
    """Adds its arrays to `arrays`. Messages call it `name` if it has none of its own."""
    if not isinstance(value, Value):
        raise InputError(f"{name}: it is a {type(value).__name__}. Make it a sinew.Geometry.")
    try:
        return message("Value", **_Packer(arrays).value(value, value.name or name))
    except _FAULTS as error:
        raise InputError(f"{value.name or name}: {error}.") from error


class _Unpacker:
    def __init__(self, arrays: Mapping[bytes, bytes]) -> None:
        self.arrays = arrays

    def array(self, blob: Message, dtype: str) -> Array:
        return np.frombuffer(self.arrays[blob.sha256] if blob.size_bytes else b"", dtype).copy()

    def attribute(self, own: Message) -> Attribute:
        values = self.array(own.values, "<f4" if own.type == _FLOAT32 else "<i4")
        labels = [label.decode(errors="surrogateescape") for label in own.labels]
        return Attribute(
            values.reshape(-1, own.width) if own.width > 1 else values, _DOMAINS[own.domain], labels
        )

    def geometry(self, own: Message) -> Geometry:
        points = self.array(own.points, "<f4").reshape(-1, 3)
        return Geometry(
            _placed(points, np.array(_triple(own.origin))),
            self.array(own.counts, "<i4"),
            self.array(own.indices, "<i4") if own.indices.size_bytes else None,
            _KINDS[own.kind],
            {attribute.name: self.attribute(attribute) for attribute in own.attributes},
            _BASES[own.basis],
            name=own.name,
            **_axes_of(own),
        )

    def channels(self, character: Message) -> list[Channel]:
        keys = self.array(character.keys, "<f4")
        channels = []
        for own in character.channels:
            target, interpolation = _TARGETS[own.target], _INTERPOLATIONS[own.interpolation]
            width = {"morph": 1, "rotation": 4}.get(target, 3) * (
                3 if interpolation == "cubic" else 1
            )
            times, values, keys = np.split(keys, [own.key_count, own.key_count * (1 + width)])
            channels.append(
                Channel(target, own.index, times, values.reshape(-1, width), interpolation)
            )
        return channels

    def character(self, own: Message) -> Character:
        joints = [
            Joint(
                joint.name,
                joint.parent if joint.HasField("parent") else None,
                np.vstack([np.reshape(joint.bind, (4, 3)).T, [0, 0, 0, 1]]),
                _triple(joint.translation),
                tuple(joint.rotation),
                _triple(joint.scale),
            )
            for joint in own.joints
        ]
        morphs = [
            Morph(
                morph.name,
                self.array(morph.points, "<i4"),
                self.array(morph.offsets, "<f4").reshape(-1, 3),
                morph.weight,
            )
            for morph in own.morphs
        ]
        character = Character(joints, channels=self.channels(own), morphs=morphs, name=own.name)
        if own.mesh.points.size_bytes:
            character.mesh = self.geometry(own.mesh)
            rows = len(character.mesh.points)
            character.influences = self.array(own.influences, "<i4").reshape(rows, -1)
            character.weights = self.array(own.weights, "<f4").reshape(rows, -1)
        return character

    def nurbs(self, own: Message) -> Nurbs:
        surfaces = [
            NurbsSurface(
                self.array(s.points, "<f8").reshape(-1, 4),
                list(s.u_knots),
                list(s.v_knots),
                s.u_order,
                s.v_order,
                s.name,
            )
            for s in own.surfaces
        ]
        return Nurbs(surfaces, name=own.name, **_axes_of(own))


def decode(value: Message, arrays: Mapping[bytes, bytes]) -> Value:
    unpack = _Unpacker(arrays)
    kind = value.WhichOneof("kind")
    own = getattr(value, kind)
    if kind == "image":
        return Image(unpack.array(own.pixels, "u1").reshape(own.height, own.width, -1), own.name)
    if kind == "document":
        return Document(unpack.array(own.content, "u1").tobytes(), _FORMATS[own.format], own.name)
    if kind == "nurbs":
        return unpack.nurbs(own)
    return unpack.geometry(own) if kind == "geometry" else unpack.character(own)
