"""The standard rigs, to run as they are or to edit first.

They are the rigs that the command line makes, with the nodes and outputs that the manual describes.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from google.protobuf import json_format

from sinew._characters import Character
from sinew._errors import InputError
from sinew._frames import Frame
from sinew._rig import Outside, Rig
from sinew._standard_rigs import Expansion, Options, name_clash
from sinew._values import Document, Domain, Geometry, Image
from sinew._wire import Value

__all__ = [
    "add_standard_rig",
    "glsl",
    "proposed_muscles",
    "skin",
    "skin_proposal",
    "tail",
    "wig",
    "wrap",
]

_Own = TypeVar("_Own")
# One value for every layer of a wig, or a dict that gives some layers their own.
PerLayer: TypeAlias = _Own | Mapping[str, _Own] | None


def add_standard_rig(rig: Rig, name: str, /, **options: bool | str | Sequence[str]) -> None:
    """Adds the nodes, outputs and checks of a standard rig to a rig that has its inputs.

    The functions below upload those inputs and call this. Call it yourself where other nodes give
    them. The manual's page on jobs lists the names, inputs and options.
    """
    _expand_into(rig, name, options)


def _expand_into(rig: Rig, name: str, options: Options) -> Expansion:
    added = Expansion(name, options, rig.nodes, rig.outputs)
    part = {"nodes": added.nodes, "outputs": added.outputs}
    rig._message.MergeFrom(json_format.ParseDict(part, type(rig._message)()))
    rig.checks += added.checks
    return added


def _rig_of_uploads(values: Mapping[str, Value | None]) -> Rig:
    rig = Rig()
    for name, value in values.items():
        if value is not None:
            rig.upload(name, value)
    return rig


def _set_each(rig: Rig, node: str, settings: Mapping[str, Any]) -> None:
    """None leaves a parameter as it is. A value is uploaded under the parameter's name."""
    for name, value in settings.items():
        if value is not None:
            rig.set(
                f"{node}.{name}", rig.upload(name, value) if isinstance(value, Value) else value
            )


def _by_layer(argument: str, given: Any, layers: Sequence[str]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        return {} if given is None else dict.fromkeys(layers, given)
    if unknown := [name for name in given if name not in layers]:
        raise InputError(
            f"{argument} names the layer {unknown[0]!r}, but the layers are: {', '.join(layers)}."
        )
    return {name: own for name, own in given.items() if own is not None}


def _mesh_and_rig(name: str, head: Geometry | Character) -> dict[str, Value | None]:
    if not isinstance(head, Character):
        return {name: head}
    if head.mesh is None:
        raise InputError(f"{head.name or name}: it is a skeleton with no mesh. Give it one.")
    return {name: head.mesh, f"{name}_character": head}


def wig(
    source: Geometry | Character,
    hair: Geometry | Mapping[str, Geometry],
    target: Geometry | Character,
    *,
    length: float = 1,
    tuck: bool = False,
    method: Literal["curvenet", "landmarks"] = "curvenet",
    source_landmarks: Geometry | None = None,
    target_landmarks: Geometry | None = None,
    target_scalp: Geometry | None = None,
    source_curvenet: Geometry | None = None,
    target_curvenet: Geometry | None = None,
    unedited_source: Geometry | None = None,
    unedited_target: Geometry | None = None,
    shell: PerLayer[Geometry] = None,
    shaping: bool = False,
    shaping_curvenet: PerLayer[Geometry] = None,
    edits: PerLayer[Sequence[Mapping[str, Any]]] = None,
    density: PerLayer[Image] = None,
    animated_target: Mapping[float, Geometry] | None = None,
    outside: Outside | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Rig:
    """Moves a groom from `source` to `target`. A lone layer is named "hair".

    Each layer's name is that of the node that holds it, and of the output that is its result. A
    layer of curves also has the output "LAYER_render", which grows where `density` is white.

    A head may be a whole character, and the rig of a Character helps to find its anatomy. `length`
    multiplies that of each strand, and `tuck` presses the hair under the target's hat.

    `source_curvenet` takes the place of the proposed net on the source, and `target_curvenet` that
    of its fit, the output "curvenet". Given the two nets as they were before any edit, the edits
    follow a remodelled target.

    `shell` is a closed mesh around a layer. `edits` are those of the node ShapeShell, to the knots
    of `shaping_curvenet` or else of a proposed net. `shaping` proposes a net for every layer.

    `animated_target` is the target in some frames, which become the rig's, and `outside` is as in
    Rig.upload. `settings` are further parameters by their paths, such as "hair_grow.count".
    """
    layers = dict(hair) if isinstance(hair, Mapping) else {"hair": hair}
    names = list(layers)
    if not layers:
        raise InputError("There is no hair. Give at least one layer.")
    if method not in ("curvenet", "landmarks"):
        raise InputError(f'The method is "curvenet" or "landmarks", and not {method!r}.')
    curvenets = {
        "source_curvenet": source_curvenet,
        "target_curvenet": target_curvenet,
        "unedited_source": unedited_source,
        "unedited_target": unedited_target,
    }
    if target_curvenet is None and (unedited_source or unedited_target):
        raise InputError("The unedited curvenets need target_curvenet. Give it too, or neither.")
    shells = _by_layer("shell", shell, names)
    shaping_nets = _by_layer("shaping_curvenet", shaping_curvenet, names)
    layer_edits = _by_layer("edits", edits, names)
    densities = _by_layer("density", density, names)
    guides = [name for name in names if getattr(layers[name], "kind", None) == "curves"]
    if isinstance(density, Image) and guides:
        densities = dict.fromkeys(guides, density)
    if cards := [name for name in densities if name not in guides]:
        raise InputError(f"The layer {cards[0]!r} is not curves, so it cannot have a density map.")
    shapes = shaping or shaping_nets or layer_edits
    extras = (*curvenets.values(), shells, shapes, densities, animated_target)
    if method == "landmarks" and any(extras):
        raise InputError(
            "Curvenets, shells, shaping, density and an animated target need the curvenet method."
        )

    inputs = {
        **_mesh_and_rig("source", source),
        **_mesh_and_rig("target", target),
        "source_landmarks": source_landmarks,
        "target_landmarks": target_landmarks,
        "target_scalp": target_scalp,
        **curvenets,
        **{f"{name}_shell": own for name, own in shells.items()},
        **{f"{name}_shaping": own for name, own in shaping_nets.items()},
        **{f"{name}_density": own for name, own in densities.items()},
    }
    rig = _rig_of_uploads(inputs | layers)
    if animated_target is not None:
        rig.upload("animated_target", animated_target, outside=outside)
        rig.frames = _frames_of(animated_target)
    options: Options = {
        "layers": names,
        "landmark_method": method == "landmarks",
        "shaped_layers": names if shaping else list(layer_edits),
        "render_layers": guides,
    }
    special = _expand_into(rig, "wig", options).looked_for | inputs.keys()
    if clashes := sorted(special & layers.keys()):
        raise name_clash(clashes[0])
    if length != 1 and len(guides) < len(names):
        raise InputError("Only strands can be cut or grown, and a layer is not curves.")
    for name in guides if length != 1 else ():
        rig.set(f"{name}_cut.length", length)
    for node in rig._message.nodes:
        if node.HasField("tuck_hair"):
            node.tuck_hair.tucks = tuck
    for name, own in layer_edits.items():
        rig.set(f"{name}_shape.edits", own)
    for path, value in (settings or {}).items():
        rig.set(path, value)
    return rig


def _frames_of(samples: Mapping[float, Geometry]) -> str:
    if not isinstance(samples, Mapping):
        raise InputError("animated_target must be a dict of the target in each of some frames.")
    return f"{math.floor(min(samples))}-{math.ceil(max(samples))}"


def wrap(
    source: Geometry | Character,
    target: Geometry | Character,
    *,
    source_anatomy: Geometry | Mapping[str, Any] | None = None,
    target_anatomy: Geometry | Mapping[str, Any] | None = None,
    **settings: Any,
) -> Rig:
    """Lays `source` on `target`, as the output "mesh". `settings` are those of the node Wrap.

    Either may be a whole character, and the rig of a Character helps to find its anatomy. An
    anatomy may be given instead, or overruled by fields of FindAnatomy, such as {"worn": "Cape"}.
    """
    anatomies = {"source_anatomy": source_anatomy, "target_anatomy": target_anatomy}
    rig = _rig_of_uploads(
        {
            **_mesh_and_rig("source", source),
            **_mesh_and_rig("target", target),
            **{name: own for name, own in anatomies.items() if isinstance(own, Geometry)},
        }
    )
    is_affine = str(settings.get("mode")).lower().endswith("affine")
    if is_affine and any(own is not None for own in anatomies.values()):
        raise InputError("An affine wrap uses no anatomy. Leave it out.")
    add_standard_rig(rig, "wrap", affine=is_affine)
    for name, own in anatomies.items():
        if isinstance(own, Mapping):
            for field, value in own.items():
                rig.set(f"{name}.{field}", value)
    _set_each(rig, "wrap", settings)
    return rig


def glsl(
    code: str,
    bounds: float,
    voxel_size: float | None = None,
    *,
    uniforms: Mapping[str, float | Sequence[float]] | None = None,
    part: str = "",
) -> Rig:
    """Meshes `float sdf(vec3 p)` in the cube from -bounds to bounds, as the output "body".

    The output "volume" is the same as an OpenVDB level set.
    """
    rig = _rig_of_uploads({"code": Document(code.encode(), "glsl", "the GLSL")})
    add_standard_rig(rig, "implicit")
    rig.set("field.bounds", {"min": [-bounds] * 3, "max": [bounds] * 3})
    rig.set("field.voxel_size", voxel_size)
    rig.set(
        "field.uniforms",
        [{"name": name, "value": np.ravel(value)} for name, value in (uniforms or {}).items()],
    )
    rig.set("mesh.part", part)
    return rig


def skin_proposal(character: Character) -> Rig:
    """Finds a first set-up for `skin`, as the outputs "muscles", "bones" and "maps"."""
    rig = Rig()
    rig.upload("character", character, outside="hold")
    add_standard_rig(rig, "skin_proposal")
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

    The first outputs are "skin", "muscles" and "skinned" (plain skinning, to compare). `settings`
    are those of the node Skin, such as `solver="dynamic"`, and `outside` is as in Rig.upload.
    """
    has_bones = bones is not None and len(bones.counts) > 0
    rig = _rig_of_uploads({"maps": maps, "rest_bones": bones if has_bones else None})
    rig.upload("character", character, outside=outside)
    first = 1 if character.start_frame is None else math.floor(character.start_frame)
    rig.frames = f"{first}-{max(first, character.frame_count)}"
    add_standard_rig(rig, "skin", has_maps=maps is not None, has_bones=has_bones)
    rig.set("muscles.muscles", muscles)
    _set_each(rig, "skin", settings)
    return rig


def tail(**settings: Any) -> Rig:
    """Its first outputs are "feathers", "joints" and "robe". `settings` are those of the node Tail.

    The output "crossings" brings its quality figures.
    """
    rig = Rig()
    add_standard_rig(rig, "tail")
    _set_each(rig, "tail", settings)
    rig.set("quality.ground", settings.get("ground"))
    return rig
