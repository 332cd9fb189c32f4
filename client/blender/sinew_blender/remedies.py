"""Sinew's errors and warnings, with their remedies in Blender's terms and not in Python's."""

from __future__ import annotations

from typing import Any

from .service import sinew

# For the source, and for the target.
_CHOOSING_A_HEAD = (
    "Under Options, pick Landmarks that lie on the right head.",
    "Put the right head's scalp in a vertex group, and pick that as Scalp, under Options.",
)


def _direction(axis: str) -> str:
    return axis.upper() if axis.startswith("-") else f"+{axis.upper()}"


def _for_head(_: dict[str, Any]) -> str:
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
    if "tucks" in remedy.settings:
        return f"{remedy.fault} For that, turn on Tuck Under Hat."
    if "head" in remedy.settings:
        return f"{remedy.fault} {_CHOOSING_A_HEAD[remedy.node == 'target_anatomy']}"
    word = {"hair": _for_hair, "source": _for_head, "target": _for_head}.get(remedy.input)
    return f"{remedy.fault} {word(remedy.settings)}" if word else remedy.fault


def advice_of(figure: sinew.Figure, frame: sinew.Frame) -> str:
    advice = worded(figure.advice or "", frame.remedies.get(figure.advice or ""))
    if figure.name == "facing_doubt":
        return f"{advice} Stand it along +Z. Under Options, set its Facing and turn on Exact."
    return advice


def of_error(error: BaseException) -> str:
    return worded(str(error), getattr(error, "remedy", None))


def warnings_of(frame: sinew.Frame) -> list[str]:
    return [worded(text, frame.remedies.get(text)) for text in frame.warnings]
