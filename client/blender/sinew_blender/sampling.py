"""Reads the scene at other frames, and turns what changes into a rig's tracks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, TypeVar

import bpy

from . import live
from .service import sinew

Sample = TypeVar("Sample")
Settings = dict[str, Any]
# Gives an object, or other data, as it is at the time being read.
Evaluated = Callable[[Any], Any]

# A key this share of a frame later gives a velocity at the frame, and not its mean until the next.
INSTANT = 1 / 32


def frames_per_second() -> float:
    render = bpy.context.scene.render
    return float(render.fps / render.fps_base)


def scene_frames() -> range:
    return range(bpy.context.scene.frame_start, bpy.context.scene.frame_end + 1)


def new_rig() -> sinew.Rig:
    frames = scene_frames()
    return sinew.Rig(f"{frames[0]}-{frames[-1]}", frames_per_second())


def _stand_in(obj: bpy.types.Object, cleanup: ExitStack) -> bpy.types.Object:
    """A copy that moves as the object does, but has no costly surface to work out."""
    if obj.type == "ARMATURE" and not obj.hide_viewport:
        return obj
    copy = obj.copy()
    copy.hide_viewport = False
    if obj.type == "MESH":
        copy.modifiers.clear()
    if obj.type == "META":
        data = obj.data.copy()
        cleanup.callback(bpy.data.metaballs.remove, data)
        data.update_method = "NEVER"  # Once an object has it, this would spread to the family.
        copy.data = data
    cleanup.callback(bpy.data.objects.remove, copy)
    return copy


def sample(
    objects: Iterable[bpy.types.Object],
    times: Iterable[float],
    read: Callable[[Evaluated], Sample],
) -> dict[float, Sample]:
    """Calls `read` with `objects` at each time. It must return copies, and not Blender's data.

    They are evaluated in a scene that holds nothing else. Changing the frame of the user's own
    would evaluate all of it, and throw away any pose that has no key yet.
    """
    samples = {}
    with ExitStack() as cleanup:
        scratch, render = bpy.data.scenes.new("Sinew sampling"), bpy.context.scene.render
        cleanup.callback(bpy.data.scenes.remove, scratch)
        scratch.render.fps, scratch.render.fps_base = render.fps, render.fps_base
        stand_ins = {own: _stand_in(own, cleanup) for own in dict.fromkeys(objects)}
        for own in stand_ins.values():
            scratch.collection.objects.link(own)

        def evaluated(data: Any) -> Any:
            return stand_ins.get(data, data).evaluated_get(scratch.view_layers[0].depsgraph)

        for time in times:
            scratch.frame_set(int(time // 1), subframe=time % 1)
            samples[time] = read(evaluated)
    return samples


def with_present(
    samples: Mapping[float, Sample], read: Callable[[Evaluated], Sample]
) -> dict[float, Sample]:
    """Puts in any change to the current frame that has no key yet, as holding still."""
    depsgraph, now = bpy.context.evaluated_depsgraph_get(), live.current_time()
    present = read(lambda data: data.evaluated_get(depsgraph))
    if present == samples.get(now):
        return dict(samples)
    return {**samples, now: present, now + INSTANT: present}


def _numbers(value: Any, path: str) -> Iterator[tuple[str, float]]:
    if isinstance(value, Mapping):
        for name, member in value.items():
            yield from _numbers(member, f"{path}.{name}")
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _numbers(member, f"{path}.{index}")
    elif isinstance(value, float):
        yield path, value


def changes(times: Sequence[float], values: Sequence[Sample]) -> dict[float, Sample]:
    """The keys that straight lines need to give every value. None, if it holds still."""
    if values.count(values[0]) == len(values):
        return {}
    return {
        time: values[k]
        for k, time in enumerate(times)
        if any(near != values[k] for near in values[max(k - 1, 0) : k + 2])
    }


def set_keyed(rig: sinew.Rig, name: str, samples: Mapping[float, Settings]) -> None:
    """Gives a node its settings at some times, with a track for each float that changes."""
    times = sorted(samples)
    for parameter, value in samples[times[0]].items():
        rig.set(f"{name}.{parameter}", value)
    numbers = [dict(_numbers(samples[time], name)) for time in times]
    for path in numbers[0]:
        if keys := changes(times, [own[path] for own in numbers]):
            rig.key(path, keys)


def xyz(numbers: Iterable[float]) -> dict[str, float]:
    """A vector in the form that `set_keyed` can key."""
    return dict(zip("xyz", map(float, numbers)))
