"""Sinew's errors and warnings, with their remedies in Blender's terms and not in Python's."""

from __future__ import annotations

from typing import Any

from .service import sinew


def _direction(axis: str) -> str:
    return axis.upper() if axis.startswith("-") else f"+{axis.upper()}"


def _for_target(_: dict[str, Any]) -> str:
    return "Rotate it to stand along +Z and face -Y, and press Refit."


def _for_hair(settings: dict[str, Any]) -> str:
    steps = []
    if "mirror" in settings:
        steps.append(f"mirror it along {settings['mirror'].upper()}")
    if "up" in settings:
        forward = settings.get("forward", "-y" if settings["up"] == "z" else "z")
        steps.append(
            f"rotate it so that {_direction(settings['up'])} becomes the source head's top and "
            f"{_direction(forward)} its front"
        )
    if "scale" in settings:
        steps.append(f"scale it by {settings['scale']:g}")
    if "offset" in settings:
        steps.append("move it by ({:g}, {:g}, {:g})".format(*settings["offset"]))
    return f"Select the hair and, with the world's origin as the pivot, {', then '.join(steps)}."


def worded(text: str, remedy: sinew.Remedy | None) -> str:
    if remedy is None:
        return text
    word = {"hair": _for_hair, "target": _for_target}.get(remedy.input)
    return f"{remedy.fault} {word(remedy.settings)}" if word else remedy.fault


def of_error(error: BaseException) -> str:
    return worded(str(error), getattr(error, "remedy", None))


def warnings_of(frame: sinew.Frame) -> list[str]:
    return [worded(text, frame.remedies.get(text)) for text in frame.warnings]
