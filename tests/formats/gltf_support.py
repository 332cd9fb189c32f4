"""Builds glTF files, and evaluates them by the specification with none of Sinew's code."""

import base64
import json
import struct
import subprocess
import zlib
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote

import numpy as np

from support import ROOT, Case

INPUTS = Path(__file__).parent / "inputs/gltf"
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def quaternion(axis, degrees):
    half = np.radians(degrees) / 2
    return [*(np.sin(half) * unit(np.array(axis, float))).tolist(), float(np.cos(half))]


def matrix_of(node):
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T.astype(float)
    x, y, z, w = unit(np.array(node.get("rotation", [0, 0, 0, 1]), float))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def mapped(matrix, points):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def png(pixels):
    """From rows of grey, RGB or RGBA pixels."""
    pixels = np.atleast_3d(np.array(pixels, "u1"))
    height, width, channels = pixels.shape
    chunks = {
        b"IHDR": struct.pack(">2I5B", width, height, 8, {1: 0, 3: 2, 4: 6}[channels], 0, 0, 0),
        b"IDAT": zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels)),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )


class Gltf:
    """A file that has been read, or with no path an empty one to build."""

    def __init__(self, path=None):
        self.json = {"asset": {"version": "2.0"}}
        self.buffers = [b""]
        if path is None:
            return
        self.folder = Path(path).parent
        data = Path(path).read_bytes()
        size = struct.unpack_from("<I", data, 12)[0]
        self.json = json.loads(data[20 : 20 + size] if data.startswith(b"glTF") else data)
        self.buffers = [
            self.fetch(buffer["uri"]) if "uri" in buffer else data[28 + size :]
            for buffer in self.json.get("buffers", [])
        ]

    def __getitem__(self, key):
        return self.json.get(key, [])

    def names(self, key):
        return [item.get("name") for item in self[key]]

    def node(self, name):
        return self["nodes"][self.names("nodes").index(name)]

    def fetch(self, uri):
        if uri.startswith("data:"):
            return base64.b64decode(uri.split(",")[1])
        return (self.folder / unquote(uri)).read_bytes()

    def view(self, index):
        view = self["bufferViews"][index]
        return self.buffers[view["buffer"]][view.get("byteOffset", 0) :][: view["byteLength"]]

    def image(self, index):
        image = self["images"][index]
        return self.fetch(image["uri"]) if "uri" in image else self.view(image["bufferView"])

    def texture(self, reference):
        return self.image(self["textures"][reference["index"]]["source"])

    def array(self, index):
        accessor = self["accessors"][index]

        def read(owner, component, count, width):
            kind = np.dtype(COMPONENTS[component])
            view = owner["bufferView"]
            stride = self["bufferViews"][view].get("byteStride", width * kind.itemsize)
            offset, strides = owner.get("byteOffset", 0), (stride, kind.itemsize)
            return np.ndarray((count, width), kind, self.view(view), offset, strides)

        component, width = accessor["componentType"], WIDTHS[accessor["type"]]
        values = np.zeros((accessor["count"], width))
        if "bufferView" in accessor:
            values[:] = read(accessor, component, accessor["count"], width)
        if sparse := accessor.get("sparse"):
            indices, count = sparse["indices"], sparse["count"]
            places = read(indices, indices["componentType"], count, 1)[:, 0]
            values[places] = read(sparse["values"], component, count, width)
        if accessor.get("normalized"):
            return np.maximum(values / np.iinfo(COMPONENTS[component]).max, -1)
        return values

    def append(self, key, item):
        self.json.setdefault(key, []).append(item)
        return len(self[key]) - 1

    def add_view(self, data):
        view = {"buffer": 0, "byteOffset": len(self.buffers[0]), "byteLength": len(data)}
        self.buffers[0] += data + bytes(-len(data) % 4)
        return self.append("bufferViews", view)

    def add(self, values, kind="f4", **more):
        values = np.array(values, kind).reshape(len(values), -1)
        accessor = {
            "bufferView": self.add_view(values.tobytes()),
            "componentType": {name: code for code, name in COMPONENTS.items()}[kind],
            "type": {width: name for name, width in WIDTHS.items()}[values.shape[1]],
            "count": len(values),
            "min": values.min(0).tolist(),
            "max": values.max(0).tolist(),
        }
        return self.append("accessors", accessor | more)

    def add_clip(self, name, *tracks):
        """Each track is a node, a path, times and values."""
        clip = {"name": name, "samplers": [], "channels": []}
        for k, (node, path, times, values) in enumerate(tracks):
            clip["samplers"].append({"input": self.add(times), "output": self.add(values)})
            clip["channels"].append({"sampler": k, "target": {"node": node, "path": path}})
        return self.append("animations", clip)

    def save(self, path):
        data = self.buffers[0]
        buffers = [{"byteLength": len(data)}, *self["buffers"][1:]]
        if path.suffix == ".gltf":
            buffers[0]["uri"] = (
                "data:application/gltf-buffer;base64," + base64.b64encode(data).decode()
            )
        text = json.dumps(self.json | {"buffers": buffers}).encode()
        text += b" " * (-len(text) % 4)
        if path.suffix != ".gltf":
            head = struct.pack(
                "<4s3I4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON"
            )
            text = head + text + struct.pack("<I4s", len(data), b"BIN") + data
        path.write_bytes(text)
        return path

    def posed_nodes(self, clip, seconds):
        """Keys are taken as linear, and rotations are exact only on them and half-way between."""
        nodes = [dict(node) for node in self["nodes"]]
        clip = {"channels": []} if clip is None else self["animations"][clip]
        for channel in clip["channels"]:
            sampler, target = clip["samplers"][channel["sampler"]], channel["target"]
            times = self.array(sampler["input"])[:, 0]
            keys = self.array(sampler["output"]).reshape(len(times), -1)
            if sampler.get("interpolation") == "STEP":
                value = keys[max(np.searchsorted(times, np.float32(seconds), "right") - 1, 0)]
            else:
                for k in range(1, len(keys) if target["path"] == "rotation" else 0):
                    keys[k] *= -1 if keys[k] @ keys[k - 1] < 0 else 1
                value = [np.interp(seconds, times, column) for column in keys.T]
            nodes[target["node"]][target["path"]] = value
        return nodes

    def places(self, clip=None, seconds=0):
        """The matrix of each node of the scene, depth first."""
        nodes, places = self.posed_nodes(clip, seconds), {}

        def walk(index, above):
            places[index] = above @ matrix_of(nodes[index])
            for child in nodes[index].get("children", []):
                walk(child, places[index])

        for root in self["scenes"][self.json.get("scene", 0)]["nodes"]:
            walk(root, np.eye(4))
        return places

    def shown(self, clip=None, seconds=0, weights=None):
        """All that the scene draws, as one mesh. `weights` replaces those of the morph targets."""
        nodes, places = self.posed_nodes(clip, seconds), self.places(clip, seconds)
        found = {key: [] for key in ("POSITION", "NORMAL", "TANGENT", "faces", "objects")}
        for index, place in places.items():
            node = nodes[index]
            if "mesh" not in node:
                continue
            mesh = self["meshes"][node["mesh"]]
            own = node.get("weights", mesh.get("weights", [])) if weights is None else weights
            copies = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {})
            copies = {key.lower(): self.array(a) for key, a in copies.get("attributes", {}).items()}
            for k in range(max(map(len, copies.values()), default=1)):
                matrix = place @ matrix_of({key: values[k] for key, values in copies.items()})
                firsts = {}
                for primitive in mesh["primitives"]:
                    count = self["accessors"][primitive["attributes"]["POSITION"]]["count"]
                    key = json.dumps(primitive["attributes"], sort_keys=True)
                    if key not in firsts:
                        firsts[key] = len(found["objects"])
                        found["objects"] += [node.get("name")] * count
                        maps = np.tile(matrix, (count, 1, 1))
                        if "skin" in node:
                            maps = self.skinning(node, primitive["attributes"], places)
                        self.add_vertices(primitive, own, maps, found)
                    faces = (
                        self.array(primitive["indices"]) if "indices" in primitive else range(count)
                    )
                    faces = np.array(faces, int).reshape(-1, 3) + firsts[key]
                    found["faces"].append(
                        faces[:, [0, 2, 1]] if np.linalg.det(matrix) < 0 else faces
                    )
        points, normals, tangents, faces = (
            np.concatenate(found[key]) if found[key] else None for key in list(found)[:4]
        )
        objects = np.array(found["objects"])
        return SimpleNamespace(
            points=points, normals=normals, tangents=tangents, faces=faces, objects=objects
        )

    def skinning(self, node, attributes, places):
        skin = self["skins"][node["skin"]]
        motions = np.array([places[joint] for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            motions = motions @ self.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(
                1, 2
            )
        joints, weights = (
            np.hstack([self.array(attributes[key]) for key in sorted(attributes) if stem in key])
            for stem in ("JOINTS_", "WEIGHTS_")
        )
        shares = weights / weights.sum(1, keepdims=True)
        return np.einsum("vk,vkij->vij", shares, motions[joints.astype(int)])

    def add_vertices(self, primitive, weights, maps, found):
        for key in {"POSITION", "NORMAL", "TANGENT"} & primitive["attributes"].keys():
            values = self.array(primitive["attributes"][key])[:, :3]
            for weight, target in zip(weights, primitive.get("targets", []), strict=False):
                if weight != 0 and key in target:
                    values = values + weight * self.array(target[key])
            linear = maps[:, :3, :3]
            linear = np.linalg.pinv(linear).swapaxes(1, 2) if key == "NORMAL" else linear
            values = np.einsum("vij,vj->vi", linear, values)
            with np.errstate(invalid="ignore"):
                found[key].append(values + maps[:, :3, 3] if key == "POSITION" else unit(values))


def tube(rings=13, sides=12):
    """A tapered, lopsided limb from y = 0 to 2. No turn or mirror maps it onto itself."""
    v, u = (grid.ravel() for grid in np.mgrid[0 : 1 : rings * 1j, 0 : 1 - 1 / sides : sides * 1j])

    def at(u, v):
        turn = 2 * np.pi * u
        radius = (0.45 - 0.25 * v) * (1 + 0.25 * np.cos(turn) + 0.15 * np.sin(2 * turn))
        return np.c_[
            1.4 * radius * np.cos(turn) + 0.3 * v**2, 2 * v, 0.2 * v**3 - radius * np.sin(turn)
        ]

    around, along = at(u + 1e-5, v) - at(u - 1e-5, v), at(u, v + 1e-5) - at(u, v - 1e-5)
    low = np.arange((rings - 1) * sides)
    beside = low - low % sides + (low + 1) % sides
    faces = np.c_[low, beside, beside + sides, low, beside + sides, low + sides].reshape(-1, 3)
    return SimpleNamespace(
        points=at(u, v),
        normals=unit(np.cross(around, along)),
        tangents=unit(around),
        uv=np.c_[u, v],
        faces=faces,
    )


def character():
    """A skinned limb of two materials, with a morph, two clips, a ring on a joint, and a camera."""
    file, limb = Gltf(), tube()
    count, height = len(limb.points), limb.uv[:, 1]
    lower = np.clip(4 * height - 1.5, 0, 1)
    attributes = {
        "POSITION": file.add(limb.points),
        "NORMAL": file.add(limb.normals),
        "TANGENT": file.add(np.c_[limb.tangents, np.ones(count)]),
        "TEXCOORD_0": file.add(limb.uv),
        "TEXCOORD_1": file.add(limb.uv[:, ::-1]),
        "COLOR_0": file.add(np.c_[limb.uv, height, 1 - height] * 255, "u1", normalized=True),
    }
    skinned = attributes | {
        "JOINTS_0": file.add(np.outer(lower > 0, [0, 1, 0, 0]), "u1"),
        "WEIGHTS_0": file.add(np.c_[1 - lower, lower, 0 * lower, 0 * lower]),
    }
    bulge = np.sin(np.pi * height)[:, None]
    target = {"POSITION": file.add(0.1 * bulge * limb.normals)}
    target["NORMAL"] = file.add(0.1 * bulge * limb.tangents)
    halves = [
        {
            "attributes": skinned,
            "indices": file.add(half.ravel(), "u2"),
            "material": k,
            "targets": [target],
        }
        for k, half in enumerate(np.split(limb.faces, 2))
    ]
    ring = {"attributes": attributes, "indices": file.add(limb.faces.ravel(), "u2"), "material": 2}
    binds = [np.linalg.inv(matrix_of({"translation": [0, y, 0]})).T for y in (0, 1)]
    pictures = [png([[[255, 0, 0, 128], [0, 255, 0, 255]]]), png([[[0, 0, 255]]])]
    maps = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": k}}} for k in (0, 1)]
    file.json |= {
        "scene": 0,
        "scenes": [{"nodes": [0, 5]}],
        "nodes": [
            {"name": "Rig", "children": [1, 2], "extras": {"rig": {"version": 3}}},
            {"name": "Limb", "mesh": 0, "skin": 0},
            {"name": "shoulder", "children": [3]},
            {"name": "elbow", "translation": [0, 1, 0], "children": [4]},
            {"name": "Ring", "mesh": 1, "translation": [0.2, 0.5, 0], "scale": [-1.1, 0.1, 1.2]},
            {"name": "Shot", "camera": 0, "translation": [0, 1, 5]},
        ],
        "cameras": [
            {"name": "Lens", "type": "perspective", "perspective": {"yfov": 1, "znear": 1}}
        ],
        "meshes": [
            {
                "name": "limb",
                "primitives": halves,
                "weights": [0.25],
                "extras": {"targetNames": ["bulge"]},
            },
            {"name": "ring", "primitives": [ring]},
        ],
        "skins": [{"joints": [2, 3], "inverseBindMatrices": file.add(binds)}],
        "materials": [
            {"name": "Sleeve", "alphaMode": "BLEND", "doubleSided": True} | maps[0],
            {"name": "Skin", "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.5}},
            {"name": "Gold"} | maps[1],
        ],
        "textures": [{"source": 0}, {"source": 1}],
        "images": [
            {"name": name, "mimeType": "image/png", "bufferView": file.add_view(picture)}
            for name, picture in zip(("cloth", "gold"), pictures, strict=True)
        ],
    }
    file.add_clip(
        "bend",
        (3, "rotation", [0, 1], [[0, 0, 0, 1], quaternion([0, 0, 1], 70)]),
        (3, "translation", [0, 1], [[0, 1, 0], [0, 1, 0]]),
        (2, "translation", [0, 1], [[0, 0, 0], [0.5, 0, 0.25]]),
        (1, "weights", [0, 1], [0, 1]),
    )
    file.add_clip("twist", (2, "rotation", [0, 1], [[0, 0, 0, 1], quaternion([0, 1, 0], 90)]))
    return file


class GltfCase(Case):
    def valid(self, *names):
        """Khronos's validator finds no error in any. Returns the first."""
        script = Path(__file__).with_name("validate_gltf.js")
        paths = [self.folder / name for name in names]
        done = subprocess.run(["node", script, *paths], capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""))
        return Gltf(paths[0])

    def gltfpack(self, source, name, *options):
        program = ROOT / "build/tools/gltf/node_modules/gltfpack/cli.js"
        words = ["node", program, "-i", source, "-o", self.folder / name, *options]
        subprocess.run(words, capture_output=True, check=True)
        return self.folder / name

    def write_mesh(self, name, points, faces):
        lines = [f"v {x} {y} {z}" for x, y, z in points] + [
            f"f {a} {b} {c}" for a, b, c in faces + 1
        ]
        return self.write(name, "\n".join(lines) + "\n")

    def columns(self, source, *options):
        """What Sinew reads for each point, by its name in a PLY file."""
        self.sinew("convert", source, "read.ply", "--text", *options)
        return self.columns_of("read.ply")

    def columns_of(self, name):
        header, body = (self.folder / name).read_text().split("end_header\n")
        vertex = header.split("element vertex ")[1].split("element")[0].splitlines()
        rows = np.loadtxt(body.splitlines()[: int(vertex[0])], ndmin=2)
        return dict(zip((line.split()[-1] for line in vertex[1:]), rows.T, strict=True))

    def points(self, source, *options):
        columns = self.columns(source, *options)
        return np.c_[columns["x"], columns["y"], columns["z"]]

    def assert_near(self, actual, expected, tolerance=1e-5):
        """The default allows for floats, on shapes a few units wide."""
        self.assertEqual(np.shape(actual), np.shape(expected))
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, equal_nan=False)
