"""Builds small FBX files, as text."""

import struct

import numpy as np
from gltf_support import matrix_of, quaternion

TICKS = 46186158000
LINEAR, STEPPED, CUBIC, AUTOMATIC = 0x4, 0x2, 0x408, 0x6108
SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 2, 0], [0, 2, 1]], float)


def moved(vector):
    return matrix_of({"translation": np.array(vector, float)})


def scaled(vector):
    return np.diag([*vector, 1.0])


def turned(degrees, order="xyz"):
    """About the first axis of `order` first."""
    matrix = np.eye(4)
    for axis in map("xyz".index, order):
        matrix = matrix_of({"rotation": quaternion(np.eye(3)[axis], degrees[axis])}) @ matrix
    return matrix


def array(name, values):
    values = np.ravel(values).tolist()
    return f"{name}: *{len(values)} {{\n a: {','.join(map(str, values))}\n}}\n"


def layer(kind, name, mapping, values, indices=None, number=0, label=""):
    index = {"UV": "UVIndex", "Colors": "ColorIndex", "Normals": "NormalsIndex"}.get(name)
    return (
        f'LayerElement{kind}: {number} {{\nName: "{label}"\nMappingInformationType: "{mapping}"\n'
        f'ReferenceInformationType: "{"Direct" if indices is None else "IndexToDirect"}"\n'
        f"{array(name, values)}{'' if indices is None else array(index, indices)}}}\n"
    )


def properties(values):
    """An underscore in a name stands for a space."""

    def line(key, value):
        text = f'"{value}"' if isinstance(value, str) else ",".join(map(str, np.ravel(value)))
        return f'P: "{key.replace("_", " ")}", "", "", "A",{text}\n'

    return f"Properties70:  {{\n{''.join(line(*item) for item in values.items())}}}\n"


class Fbx:
    def __init__(self, program="", version=7400, **settings):
        self.program, self.version, self.settings = program, version, settings
        self.objects, self.links = [], []

    def add(self, kind, name="", subtype="", to=None, key=None, body="", **values):
        own = len(self.objects) + 1
        self.objects.append(
            f'{kind}: {own}, "{kind}::{name}", "{subtype}" {{\n{properties(values)}{body}}}\n'
        )
        if to is not None:
            self.link(own, to, key)
        return own

    def link(self, source, to, key=None):
        self.links.append(f'C: "OP",{source},{to}, "{key}"' if key else f'C: "OO",{source},{to}')

    def bone(self, name, parent=0, **values):
        return self.add("Model", name, "LimbNode", parent, **values)

    def mesh(self, name, parent=0, points=SQUARE, faces=((0, 1, 2, 3),), body="", **values):
        """Gives its Model and its Geometry."""
        model = self.add("Model", name, "Mesh", parent, **values)
        corners = [k for face in faces for k in (*face[:-1], ~face[-1])]
        body = array("Vertices", points) + array("PolygonVertexIndex", corners) + body
        return model, self.add("Geometry", name, "Mesh", model, body=body)

    def skin(self, geometry, *clusters, kind="Linear"):
        """Each cluster is a bone, its bind matrix, and a weight for each point."""
        skin = self.add("Deformer", "", "Skin", geometry, body=f'SkinningType: "{kind}"\n')
        for bone, bind, weights in clusters:
            used = np.flatnonzero(weights)
            body = array("Indexes", used) + array("Weights", np.array(weights)[used])
            body += array("Transform", np.linalg.inv(bind).T) + array("TransformLink", bind.T)
            self.link(bone, self.add("Deformer", "", "Cluster", skin, body=body))

    def take(self, name="take", start=0, stop=1):
        """Gives its stack and its first layer."""
        ticks = {"LocalStart": round(start * TICKS), "LocalStop": round(stop * TICKS)}
        stack = self.add("AnimationStack", name, **ticks)
        return stack, self.add("AnimationLayer", "base", to=stack)

    def key(self, in_layer, target, key, times, values, flags=LINEAR, data=(0, 0, 0), body=""):
        """`data` holds each span's two slopes, and its packed weights."""
        node = self.add("AnimationCurveNode", to=in_layer)
        self.link(node, target, key)
        bits = struct.unpack("<4i", struct.pack("<2f2i", *data, 0))
        for axis, column in zip("XYZ", np.reshape(values, (len(times), -1)).T, strict=False):
            own = array("KeyTime", [round(time * TICKS) for time in times])
            own += array("KeyValueFloat", column) + array("KeyAttrFlags", flags)
            own += array("KeyAttrDataFloat", bits) + array("KeyAttrRefCount", len(times))
            self.add("AnimationCurve", to=node, key=f"d|{axis}", body=own + body)

    def text(self):
        maker = properties({"LastSaved|ApplicationName": self.program})
        return (
            f"; FBX 7.4.0 project file\nFBXHeaderExtension:  {{\nFBXVersion: {self.version}\n"
            f'SceneInfo: "SceneInfo::GlobalInfo", "UserData" {{\n{maker}}}\n}}\n'
            f"GlobalSettings:  {{\n{properties(self.settings)}}}\n"
            f"Objects:  {{\n{''.join(self.objects)}}}\n"
            "Connections:  {\n" + "\n".join(self.links) + "\n}\n"
        )
