"""The rigs of the common jobs, to run as they are or to edit first.

Their nodes are those that the command line makes, and the manual describes.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sinew._characters import Character
from sinew._errors import InputError
from sinew._frames import Frame
from sinew._rig import Input, Outside, Rig
from sinew._values import Document, Domain, Geometry

__all__ = ["glsl", "proposed_muscles", "skin", "skin_proposal", "tail", "wig", "wrap"]

# The nodes and outputs of `wig`, which a layer cannot be named after.
_WIG_NAMES = {
    *("source", "target", "source_landmarks", "target_landmarks", "target_scalp"),
    *("proposal", "fit", "profile", "scalp", "shells", "seat", "curvenet"),
}
_LAYER_ENDINGS = ("shell", "shaping", "shape", "shaped", "follow", "result", "quality", "buried")


def _upload_each(rig: Rig, **values: Geometry | None) -> dict[str, Input]:
    return {name: rig.upload(name, value) for name, value in values.items() if value is not None}


def wig(
    source: Geometry,
    hair: Geometry | Mapping[str, Geometry],
    target: Geometry,
    *,
    source_landmarks: Geometry | None = None,
    target_landmarks: Geometry | None = None,
    target_scalp: Geometry | None = None,
    shaping: bool = False,
) -> Rig:
    """Moves a groom from `source` to `target`. A lone layer is named "hair".

    Each layer's name is that of the node that holds it, and of the output that is its result.
    The output "curvenet" is the net on the target: upload an edited copy as the node "fit". With
    `shaping`, "LAYER_shaping" is each layer's shaping net on the target, and the node
    "LAYER_shape" takes edits to it.
    """
    layers = dict(hair) if isinstance(hair, Mapping) else {"hair": hair}
    taken = _WIG_NAMES | {f"{name}_{end}" for name in layers for end in _LAYER_ENDINGS}
    if clashes := sorted(taken & layers.keys()):
        raise InputError(
            f"The layer {clashes[0]!r} has the name of another node or output. Rename it."
        )
    if not layers:
        raise InputError("There is no hair. Give at least one layer.")
    rig = Rig()
    heads = _upload_each(rig, source=source, target=target)
    steering = _upload_each(
        rig,
        source_landmarks=source_landmarks,
        target_landmarks=target_landmarks,
        target_scalp=target_scalp,
    )
    for name, layer in layers.items():
        rig.upload(name, layer)
    net = rig.add("proposal", "propose_curvenet", source="source", hair=list(layers))
    rig.add("fit", "fit_curvenet", scalp=net["scalp"], curvenet=net, **heads, **steering)
    rig.add(
        "profile", "profile_mover", surface=net["scalp"], rest_curvenet=net, posed_curvenet="fit"
    )
    rig.add(
        "scalp", "conform_scalp", rest_scalp=net["scalp"], posed_scalp="profile", target="target"
    )
    scalps = {"rest_scalp": net["scalp"], "posed_scalp": "scalp"}
    shells = [{"name": name, "shell": f"{name}_shell", "hair": name} for name in layers]
    rig.add("shells", "refit_shells", source="source", layers=shells, **scalps)
    seated = [_add_layer(rig, name, shaping) for name in layers]
    rig.add("seat", "seat_hair", layers=seated, **heads, **scalps)
    for name in layers:
        rig.add_output(f"{name}_buried", f"{name}_quality")
        rig.checks.append(f"{name}_buried")
        if shaping:
            rig.add_output(f"{name}_shaping", Input(f"{name}_shape", "curvenet"))
    rig.add_output("curvenet", "fit")
    return rig


def _add_layer(rig: Rig, name: str, has_shaping: bool) -> dict[str, Any]:
    """Returns its entry for the node "seat"."""
    rest, scalp = Input(name), Input("proposal", "scalp")
    shell = rig.add(f"{name}_shell", "build_shell", hair=rest, scalp=scalp)
    posed, shaped = Input("shells", name), None
    if has_shaping:
        net = rig.add(f"{name}_shaping", "propose_shaping", shell=shell, hair=rest, source="source")
        posed = rig.add(
            f"{name}_shape",
            "shape_shell",
            rest_shell=shell,
            posed_shell=posed,
            curvenet=net,
            hair=rest,
            source="source",
            rest_scalp=scalp,
        )
        shaped = rig.add(
            f"{name}_shaped",
            "follow_shell",
            hair=rest,
            rest_shell=shell,
            posed_shell=posed["source_shell"],
        )
    follow = rig.add(
        f"{name}_follow", "follow_shell", hair=rest, rest_shell=shell, posed_shell=posed
    )
    heads = {"source": "source", "target": "target"}
    result = rig.add(
        f"{name}_result", "attach_hair", rest_hair=rest, posed_hair=Input("seat", name), **heads
    )
    rig.add(
        f"{name}_quality", "measure_refit", rest_hair=shaped or rest, posed_hair=result, **heads
    )
    rig.add_output(name, result)
    return {"name": name, "rest_hair": rest, "posed_hair": follow, "shaped_hair": shaped}


def wrap(source: Geometry, target: Geometry, **settings: Any) -> Rig:
    """Lays `source` on `target`, as the output "mesh". `settings` are those of the node Wrap."""
    rig = Rig()
    rig.add_output(
        "mesh",
        rig.add("wrap", "wrap", **_upload_each(rig, source=source, target=target), **settings),
    )
    return rig


def glsl(
    code: str,
    bounds: float,
    voxel_size: float | None = None,
    *,
    uniforms: Mapping[str, float | Sequence[float]] | None = None,
    part: str = "",
) -> Rig:
    """Meshes `float sdf(vec3 p)` in the cube from -bounds to bounds, as the output "body"."""
    rig = Rig()
    field = rig.add(
        "field",
        "glsl_field",
        code=rig.upload("code", Document(code.encode(), "glsl", "the GLSL")),
        bounds={"min": [-bounds] * 3, "max": [bounds] * 3},
        voxel_size=voxel_size,
        uniforms=[
            {"name": name, "value": np.ravel(value)} for name, value in (uniforms or {}).items()
        ],
    )
    mesh = rig.add("mesh", "mesh_field", field=field, part=part)
    rig.add_output("body", rig.add("masks", "part_masks", mesh=mesh, field=field))
    return rig


def skin_proposal(character: Character) -> Rig:
    """Finds a first set-up for `skin`, as the outputs "muscles", "bones" and "maps"."""
    rig = Rig()
    held = rig.upload("character", character, outside="hold")
    proposal = rig.add("proposal", "propose_skin", character=held)
    for output in ("muscles", "bones", "maps"):
        rig.add_output(output, proposal[output])
    return rig


def _decimals(numbers: Any) -> Any:
    """The shortest that give the same floats, as `sinew skin init` writes them."""
    return np.asarray(numbers).astype(str).astype(float).tolist()


def _fields_at(curves: Geometry, domain: Domain, index: int) -> dict[str, Any]:
    return {
        name: own.labels[own.values[index]] if own.labels else _decimals(own.values[index])
        for name, own in curves.attributes.items()
        if own.domain == domain
    }


def proposed_muscles(proposal: Frame) -> list[dict[str, Any]]:
    """The fields of each Muscle of a solved `skin_proposal`."""
    curves: Geometry = proposal["muscles"]
    muscles = []
    for index, points in enumerate(curves.elements()):
        path = [
            {**_fields_at(curves, "point", p), "position": _decimals(curves.points[p])}
            for p in points
        ]
        for attachment in path:
            if not attachment.get("second_joint"):
                attachment.pop("second_share", None)
        muscles.append({**_fields_at(curves, "element", index), "path": path})
    return muscles


def skin(
    character: Character,
    muscles: Sequence[Mapping[str, Any]],
    bones: Geometry | None = None,
    maps: Geometry | None = None,
    *,
    outside: Outside | None = None,
    **settings: Any,
) -> Rig:
    """Puts muscles and bones under a skin, over the character's clip.

    The outputs are "skin", "muscles", "skinned" (plain skinning, to compare) and, if there are any,
    "bones". `settings` are those of the node Skin, such as `solver="dynamic"`, and `outside` is as
    in Rig.upload.
    """
    first = 1 if character.start_frame is None else math.floor(character.start_frame)
    rig = Rig(f"{first}-{max(first, character.frame_count)}")
    rig.upload("character", character, outside=outside)
    rig.add("skinned", "skinning", character="character")
    under = [rig.add("muscles", "muscles", character="character", muscles=muscles)]
    if bones is not None and len(bones.counts):
        under.append(
            rig.add(
                "bones", "skinning", character="character", parts=rig.upload("rest_bones", bones)
            )
        )
    beneath = [{"posed": part, "rest": part["rest"]} for part in under]
    rig.add(
        "skin",
        "skin",
        character="character",
        beneath=beneath,
        **_upload_each(rig, maps=maps),
        **settings,
    )
    for output in ("skin", "muscles", "skinned", *(part.node for part in under[1:])):
        rig.add_output(output)
    return rig


def tail(**settings: Any) -> Rig:
    """Has the outputs "feathers", "joints" and "robe". `settings` are those of the node Tail."""
    rig = Rig()
    node = rig.add("tail", "tail", **settings)
    for output in ("feathers", "joints", "robe"):
        rig.add_output(output, node[output])
    return rig
