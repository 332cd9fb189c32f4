"""Readers of OBJ, MTL, PLY, HAIR and TFX that share nothing with Sinew's, and small inputs."""

import itertools
import struct
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np

CURVES = Path(__file__).parent / "inputs/curves"
# The turn and the stretch that `sheared` gives to points.
SHEAR = np.array([[1.1, 0.15, 0], [-0.1, 0.9, 0.1], [0.05, 0, 1.2]])


def png(*pixel):
    """Two by two pixels of one grey, RGB or RGBA value."""

    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    header = struct.pack(">IIBBBBB", 2, 2, 8, {1: 0, 3: 2, 4: 6}[len(pixel)], 0, 0, 0)
    rows = zlib.compress(bytes([0, *pixel, *pixel]) * 2)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    )


def egg(rings=8, spokes=12):
    """The points and the quads of a closed lopsided surface, without its poles."""
    points = [
        (
            np.sin(a) * np.cos(b) * (1 + 0.2 * np.cos(a)),
            1.5 * np.cos(a),
            0.7 * np.sin(a) * np.sin(b),
        )
        for a in np.linspace(0.3, 2.8, rings)
        for b in np.linspace(0, 2 * np.pi, spokes, endpoint=False)
    ]
    quads = [
        [(r + dr) * spokes + (s + ds) % spokes for dr, ds in ((0, 0), (0, 1), (1, 1), (1, 0))]
        for r, s in itertools.product(range(rings - 1), range(spokes))
    ]
    return np.array(points), quads


def obj_text(points, elements, keyword="f"):
    lines = [f"v {x:.7f} {y:.7f} {z:.7f}" for x, y, z in points]
    lines += [" ".join([keyword, *(str(k + 1) for k in own)]) for own in elements]
    return "\n".join(lines) + "\n"


def sheared(points):
    return np.asarray(points) @ SHEAR.T + (0.2, 0.1, -0.1)


def read_obj(path):
    """Each number must name something that comes before it."""
    obj = SimpleNamespace(v=[], vt=[], vn=[], faces=[], lines=[], libraries=[])
    state = {"o": "", "g": "", "usemtl": "", "s": ""}
    for line in Path(path).read_text().splitlines():
        keyword, *words = line.split(" # ")[0].split() or [""]
        if keyword in ("v", "vt", "vn"):
            getattr(obj, keyword).append([float(word) for word in words])
        elif keyword in state:
            state[keyword] = " ".join(words)
        elif keyword == "mtllib":
            obj.libraries.append(Path(path).parent / " ".join(words))
        elif keyword in ("f", "l"):
            own = SimpleNamespace(v=[], vt=[], vn=[], **state)
            for word in words:
                for sort, digits in zip(("v", "vt", "vn"), word.split("/"), strict=False):
                    if digits:
                        count, index = len(getattr(obj, sort)), int(digits)
                        assert 0 < abs(index) <= count, line
                        getattr(own, sort).append(index - 1 if index > 0 else count + index)
            (obj.faces if keyword == "f" else obj.lines).append(own)
    obj.points = np.array([own[:3] for own in obj.v])
    return obj


def corner_values(obj, sort):
    return np.array([getattr(obj, sort)[k] for face in obj.faces for k in getattr(face, sort)])


def read_mtl(path):
    """The words of each statement of each material."""
    materials = {}
    for line in Path(path).read_text().splitlines():
        keyword, *words = line.split() or ["#"]
        if keyword == "newmtl":
            own = materials[" ".join(words)] = {}
        elif keyword != "#":
            own[keyword] = words
    return materials


PLY_TYPES = dict(
    zip("char uchar short ushort int uint float double".split(), "bBhHiIfd", strict=True)
)


def read_ply(path):
    """`ply[ELEMENT][PROPERTY]` is a list with an item for each row."""
    header, body = Path(path).read_bytes().split(b"end_header\n", 1)
    lines = header.decode().splitlines()
    words, offset = iter(body.split()), 0

    def number(kind):
        nonlocal offset
        code = "<" + PLY_TYPES[kind]
        if "format ascii 1.0" in lines:
            return (float if code[1] in "fd" else int)(next(words))
        offset += struct.calcsize(code)
        return struct.unpack_from(code, body, offset - struct.calcsize(code))[0]

    layout = []
    for keyword, *rest in map(str.split, lines):
        if keyword == "element":
            layout.append((rest[0], int(rest[1]), []))
        elif keyword == "property":
            layout[-1][2].append(rest)
    ply = {"header": lines}
    for name, rows, properties in layout:
        table = ply[name] = {own[-1]: [] for own in properties}
        for own in properties * rows:
            is_list = own[0] == "list"
            table[own[-1]].append(
                [number(own[2]) for _ in range(number(own[1]))] if is_list else number(own[0])
            )
    assert offset in (0, len(body))
    ply["points"] = np.array([ply["vertex"][axis] for axis in "xyz"]).T
    return ply


def read_hair(path):
    data = Path(path).read_bytes()
    magic, strands, count, flags, segments = struct.unpack_from("<4s4I", data)
    assert magic == b"HAIR"
    hair, offset = SimpleNamespace(header=data[:128], counts=[segments + 1] * strands), 128
    if flags & 1:
        hair.counts = (np.frombuffer(data, "<u2", strands, offset) + 1).tolist()
        offset += 2 * strands
    for name, flag, width in (("points", 2, 3), ("width", 4, 1), ("clear", 8, 1), ("color", 16, 3)):
        if flags & flag:
            setattr(
                hair, name, np.frombuffer(data, "<f4", count * width, offset).reshape(-1, width)
            )
            offset += 4 * count * width
    assert offset == len(data)
    return hair


def load_tfx(path):
    """With the demands of TressFX's own loader."""
    data = Path(path).read_bytes()
    version, strands, count, positions, uvs, _, _, colours = struct.unpack_from("<f7I", data)
    assert version >= 4 and count in (4, 8, 16, 32, 64) and uvs >= 160
    points = np.frombuffer(data, "<f4", strands * count * 4, positions).reshape(strands, count, 4)
    tfx = SimpleNamespace(points=points[..., :3], flags=points[..., 3])
    tfx.uvs = np.frombuffer(data, "<f4", 2 * strands, uvs).reshape(-1, 2)
    if colours:
        tfx.colours = np.frombuffer(data, "<f4", strands * count * 4, colours).reshape(points.shape)
    return tfx


def distances_to(points, dense_curve):
    """From each point to the nearest segment of a polyline."""
    starts, steps = dense_curve[:-1], np.diff(dense_curve, axis=0)
    offsets = np.asarray(points)[:, None] - starts
    shares = np.clip((offsets * steps).sum(-1) / np.maximum((steps * steps).sum(-1), 1e-30), 0, 1)
    return np.linalg.norm(offsets - shares[..., None] * steps, axis=-1).min(1)
