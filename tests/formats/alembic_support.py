"""Builds and takes apart Alembic archives with no help from Sinew, and runs Alembic's own tools."""

import itertools
import os
import struct
import subprocess
import sys
import warnings
from dataclasses import dataclass, field

import numpy as np

from support import ROOT, SINEW, Case

os.environ.setdefault("SINEW_BIN", str(SINEW.parent))
sys.path.insert(0, str(ROOT / "client/python"))
import sinew

TOOLS = ROOT / "build/tools/alembic/bin"
DATA_BIT = 1 << 63
TYPES = ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8", "text"]
ACYCLIC = sys.float_info.max / 32
FRAMES = (1 / 24, [1 / 24])
SCALE, TRANSLATE, ROTATE, MATRIX, ROTATE_X, ROTATE_Y, ROTATE_Z = range(0, 0x70, 0x10)

# Two squares side by side, which face +Z.
POINTS = np.array([[0, 0, 0], [1, 0, 0], [2, 0, 0], [0, 1, 0], [1, 1, 0], [2, 1, 0]], "f")
FACES = [[0, 1, 4, 3], [1, 2, 5, 4]]


@dataclass
class Leaf:
    """`times` is a period and the times within it, in seconds."""

    type: str
    samples: list
    extent: int = 1
    metadata: str = ""
    is_array: bool = True
    times: tuple = FRAMES


@dataclass
class Compound:
    children: dict
    metadata: str = ""


@dataclass
class Node:
    metadata: str = ""
    properties: dict = field(default_factory=dict)
    children: dict = field(default_factory=dict)

    def __getitem__(self, path):
        """An object, and then perhaps a property of it."""
        found = self
        for name in path.strip("/").split("/"):
            own = getattr(found, "properties", {})
            found = own[name] if name in own else found.children[name]
        return found

    def paths(self):
        for name, child in self.children.items():
            yield f"/{name}"
            yield from (f"/{name}{path}" for path in child.paths())


def scalar(type, *samples, **more):
    return Leaf(type, list(samples), np.size(samples[0]), is_array=False, **more)


def parameter(type, scope, *samples, extent=1, meaning="", indices=None, group=1, **more):
    name = {"f4": "float32_t", "i4": "int32_t", "text": "string"}.get(type, "")
    metadata = f"arrayExtent={group};geoScope={scope};interpretation={meaning};isGeomParam=true"
    metadata += f";podExtent={extent};podName={name}"
    values = Leaf(type, list(samples), extent, metadata, **more)
    if indices is None:
        return values
    return Compound({".vals": values, ".indices": Leaf("u4", [indices])}, metadata)


def typed(schema, compound, properties, children=None, **own):
    base = "" if compound == ".xform" else ";schemaBaseType=AbcGeom_GeomBase_v1"
    metadata = f"schema=AbcGeom_{schema}{base}"
    title = f";schemaObjTitle=AbcGeom_{schema}:{compound}"
    return Node(metadata + title, {compound: Compound(properties, metadata), **own}, children or {})


def xform(children, ops=(), *values, inherits=True, times=FRAMES, **own):
    properties = {}
    if ops:
        properties = {
            ".inherits": scalar("?", *[inherits] * len(values), times=times),
            ".ops": scalar("u1", ops),
            ".vals": scalar("f8", *values, times=times),
            "isNotConstantIdentity": scalar("?", True),
        }
    return typed("Xform_v3", ".xform", properties, children, **own)


def shape(schema, points, properties, times=FRAMES, arbitrary=None, children=None, **own):
    points = [np.asarray(sample, "f").reshape(-1, 3) for sample in points]
    boxes = [[*sample.min(0, initial=1e30), *sample.max(0, initial=-1e30)] for sample in points]
    properties = {
        ".selfBnds": scalar("f8", *boxes, metadata="interpretation=box", times=times),
        "P": Leaf("f4", points, 3, "geoScope=vtx;interpretation=point", times=times),
        **properties,
    }
    if arbitrary:
        properties[".arbGeomParams"] = Compound(arbitrary)
    return typed(schema, ".geom", properties, children, **own)


def mesh(*points, faces=(FACES,), more=None, schema="PolyMesh_v1", **rest):
    """`faces` has a list for each sample, and they wind anticlockwise."""
    topology = {
        ".faceIndices": Leaf("i4", [[k for face in own for k in face[::-1]] for own in faces]),
        ".faceCounts": Leaf("i4", [[len(face) for face in own] for own in faces]),
    }
    return shape(schema, points or [POINTS], {**topology, **(more or {})}, **rest)


def curves(points, sizes, cubic=False, periodic=False, basis=0, more=None, **rest):
    form = scalar("u1", [int(not cubic), int(periodic), basis, basis])
    properties = {"nVertices": Leaf("i4", [sizes]), "curveBasisAndType": form, **(more or {})}
    return shape("Curve_v2", [points], properties, **rest)


def face_set(*samples):
    bounds = scalar("f8", [0] * 6, metadata="interpretation=box")
    return typed("FaceSet_v1", ".faceset", {".selfBnds": bounds, ".faces": Leaf("i4", samples)})


def instance(path):
    return Node("isInstance=1", {".instanceSource": scalar("text", path)})


def camera():
    return typed("Camera_v1", ".geom", {".core": scalar("f8", [35.0] + [1.0] * 15)})


class Ogawa:
    def __init__(self):
        self.bytes = bytearray(16)

    def block(self, content):
        self.bytes += struct.pack("<Q", len(content)) + content
        return DATA_BIT + len(self.bytes) - 8 - len(content)

    def group(self, children):
        self.bytes += struct.pack(f"<{len(children) + 1}Q", len(children), *children)
        return len(self.bytes) - 8 - 8 * len(children)

    def archive(self, top, samplings=((1.0, [0.0]),), metadata=""):
        times = b"".join(
            struct.pack(f"<IdI{len(own)}d", 1, period, len(own), *own) for period, own in samplings
        )
        numbers = [self.block(struct.pack("<i", number)) for number in (0, 10800)]
        rest = [self.block(own) for own in (metadata.encode(), times, b"")]
        self.bytes[:16] = b"Ogawa\xff\0\1" + struct.pack("<Q", self.group([*numbers, top, *rest]))
        return bytes(self.bytes)


def sized(text):
    return struct.pack("<I", len(text.encode())) + text.encode()


def encode(children, metadata=""):
    """Every digest is zero, which the format allows."""
    file, samplings = Ogawa(), [(1.0, [0.0])]

    def leaf(own):
        samples = own.samples
        parts = []
        for sample in samples:
            if own.type == "text":
                words = [sample] if isinstance(sample, str) else sample
                content = b"".join(word.encode() + b"\0" for word in words)
                dimensions = file.block(struct.pack("<Q", len(words)))
            else:
                content, dimensions = np.asarray(sample, own.type).tobytes(), DATA_BIT
            parts += [file.block(bytes(16) + content), dimensions][: 1 + own.is_array]
        if own.times not in samplings:
            samplings.append(own.times)
        bits = 1 + own.is_array | TYPES.index(own.type) << 4 | 1 << 8 | own.extent << 12
        bits |= (len(samples) == 1) << 11
        return file.group(parts), bits, struct.pack("<II", len(samples), samplings.index(own.times))

    def compound(properties):
        parts, headers = [], b""
        for name, own in properties.items():
            is_leaf = isinstance(own, Leaf)
            group, bits, counts = leaf(own) if is_leaf else (compound(own.children), 0, b"")
            parts.append(group)
            headers += struct.pack("<I", bits | 2 << 2 | 0xFF << 20) + counts
            headers += sized(name) + sized(own.metadata)
        return file.group([*parts, file.block(headers)]) if parts else 0

    def node(own):
        parts = [compound(own.properties), *map(node, own.children.values())]
        headers = b"".join(
            sized(name) + b"\xff" + sized(child.metadata) for name, child in own.children.items()
        )
        return file.group([*parts, file.block(headers + bytes(32))])

    return file.archive(node(Node(children=children)), samplings, metadata)


class Fields:
    def __init__(self, content):
        self.rest = content

    def take(self, size):
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def number(self, size=4):
        return int.from_bytes(self.take(size), "little")

    def text(self, size):
        return self.take(self.number(size)).decode()


def decode(path):
    """The top object, with the archive's metadata. A leaf's `times` are those of its samples."""
    content = path.read_bytes()

    def count_at(offset):
        return struct.unpack_from("<Q", content, offset)[0] if offset else 0

    def group(offset):
        return struct.unpack_from(f"<{count_at(offset)}Q", content, offset + 8)

    def block(reference):
        offset = reference - DATA_BIT
        return content[offset + 8 : offset + 8 + count_at(offset)]

    root = group(count_at(8))
    samplings, table = [], [""]
    fields = Fields(block(root[4]))
    while fields.rest:
        _, period, count = struct.unpack("<IdI", fields.take(16))
        samplings.append((period, np.frombuffer(fields.take(8 * count))))
    fields = Fields(block(root[5]))
    while fields.rest:
        table.append(fields.text(1))

    def leaf(offset, bits, fields, width):
        own = Leaf(TYPES[bits >> 4 & 15], [], bits >> 12 & 255, is_array=bool(bits & 2))
        count = fields.number(width)
        first, last = (0, 0) if bits & 1 << 11 else (1, count - 1)
        if bits & 1 << 9:
            first, last = fields.number(width), fields.number(width)
        period, times = samplings[fields.number(width) if bits & 1 << 8 else 0]
        own.times = [times[k % len(times)] + k // len(times) * period for k in range(count)]
        stored = group(offset)[:: 1 + own.is_array]
        for k in range(count):
            values = block(stored[0 if k < first or last == 0 else min(k, last) - first + 1])[16:]
            if own.type == "text":
                own.samples.append(values.decode().split("\0")[:-1])
            else:
                numbers = np.frombuffer(values, own.type)
                is_flat = own.extent == 1 or not own.is_array
                own.samples.append(numbers if is_flat else numbers.reshape(-1, own.extent))
        return own

    def compound(offset):
        properties, parts = {}, group(offset)
        fields = Fields(block(parts[-1]) if parts else b"")
        for part in parts[:-1]:
            bits = fields.number()
            width = 1 << (bits >> 2 & 3)
            own = leaf(part, bits, fields, width) if bits & 3 else Compound(compound(part))
            properties[fields.text(width)] = own
            index = bits >> 20 & 255
            own.metadata = fields.text(width) if index == 255 else table[index]
        return properties

    def node(offset, metadata):
        parts = group(offset)
        own, fields = Node(metadata, compound(parts[0])), Fields(block(parts[-1])[:-32])
        for part in parts[1:-1]:
            name, index = fields.text(4), fields.number(1)
            own.children[name] = node(part, fields.text(4) if index == 255 else table[index])
        return own

    return node(root[2], block(root[3]).decode())


def expanded(parameter, sample=0):
    if isinstance(parameter, Leaf):
        return np.asarray(parameter.samples[sample])
    values, indices = (parameter.children[name].samples[sample] for name in (".vals", ".indices"))
    return np.asarray(values)[indices]


def faces_of(schema, sample=0):
    """Anticlockwise."""
    counts, indices = (schema.children[n].samples[sample] for n in (".faceCounts", ".faceIndices"))
    ends = itertools.pairwise([0, *np.cumsum(counts)])
    return [indices[start:end][::-1].tolist() for start, end in ends]


def labels(geometry, name):
    own = geometry.attributes[name]
    return [own.labels[k] for k in np.ravel(own.values)]


def close(found, wanted, tolerance=1e-5):
    np.testing.assert_allclose(found, wanted, rtol=0, atol=tolerance)


class AlembicCase(Case):
    def save(self, children, name="in.abc", metadata=""):
        return self.write(name, encode(children, metadata))

    def read(self, name="in.abc", kind=None, frame=None):
        if frame is not None:
            self.sinew("convert", name, "frame.ply", "--frames", frame)
            name = "frame.ply"
        with warnings.catch_warnings(record=True) as told:
            warnings.simplefilter("always")
            geometry = sinew.read(self.folder / name, kind)
        self.told = " ".join(str(own.message) for own in told)
        return geometry

    def tool(self, name, *words):
        """The output of one of Alembic's own programs, which must have nothing to complain of."""
        if not TOOLS.is_dir():
            self.skipTest("Alembic's tools are missing. Run scripts/alembic-tools.")
        done = subprocess.run(
            [TOOLS / name, *map(str, words)],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout)
        return done.stdout

    def judge(self, name):
        """Has Alembic's library open every object, and gives the box that it finds."""
        listed = self.tool("abcecho", name)
        for path in decode(self.folder / name).paths():
            self.assertIn(f"Object name={path}\n", listed)
        self.tool("abcls", "-arlv", name)
        return self.box(name)

    def box(self, name, *seconds):
        last = self.tool("abcechobounds", name, *seconds).splitlines()[-1]
        return np.array(last.replace("(", "").replace(")", "").split()[1:], float).reshape(2, 3)
