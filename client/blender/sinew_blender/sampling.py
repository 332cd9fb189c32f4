"""Reads the scene at other frames, and turns what changes into a rig's tracks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import bpy

import sinew

Sample = TypeVar("Sample")
Settings = dict[str, Any]

# A key this share of a frame later gives a velocity at the frame, and not its mean until the next.
INSTANT = 1 / 32


def frames_per_second(scene: Any) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def new_rig(scene: Any) -> sinew.Rig:
    return sinew.Rig(f"{scene.frame_start}-{scene.frame_end}", frames_per_second(scene))


@contextmanager
def _scratch_scene(scene: Any, objects: Sequence[Any]) -> Iterator[Any]:
    scratch = bpy.data.scenes.new("Sinew sampling")
    try:
        scratch.render.fps, scratch.render.fps_base = scene.render.fps, scene.render.fps_base
        for own in dict.fromkeys(objects):
            scratch.collection.objects.link(own)
        yield scratch
    finally:
        bpy.data.scenes.remove(scratch)


def sample(
    scene: Any, objects: Sequence[Any], times: Sequence[float], read: Callable[[Any], Sample]
) -> dict[float, Sample]:
    """Calls `read` with a dependency graph in which `objects` are at each time.

    That graph is of a scene that holds nothing else. Changing the frame of the user's own scene
    would evaluate all of it, and throw away any pose that has no key yet.
    """
    for own in objects:
        if own.hide_viewport:
            raise sinew.InputError(
                f"{own.name} is disabled in viewports, so its motion cannot be read. "
                "Enable it, and hide it with the eye icon instead."
            )
    samples = {}
    with _scratch_scene(scene, objects) as scratch:
        for time in times:
            scratch.frame_set(int(time // 1), subframe=time % 1)
            samples[time] = read(scratch.view_layers[0].depsgraph)
    return samples


def _numbers(value: Any, path: str) -> Iterator[tuple[str, float]]:
    if isinstance(value, Mapping):
        for name, member in value.items():
            yield from _numbers(member, f"{path}.{name}")
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _numbers(member, f"{path}.{index}")
    elif isinstance(value, float):
        yield path, value


def add_keyed(rig: sinew.Rig, name: str, kind: str, samples: Mapping[float, Settings]) -> None:
    """Adds a node from its settings at some times, with a track for each float that changes."""
    times = sorted(samples)
    rig.add(name, kind, **samples[times[0]])
    numbers = [dict(_numbers(samples[time], name)) for time in times]
    for path in numbers[0]:
        values = [own[path] for own in numbers]
        keys = {
            time: values[k]
            for k, time in enumerate(times)
            if len(set(values[max(k - 1, 0) : k + 2])) > 1
        }
        if keys:
            rig.key(path, keys)


def xyz(numbers: Any) -> dict[str, float]:
    """A vector in the form that `add_keyed` can key."""
    return dict(zip("xyz", map(float, numbers)))
