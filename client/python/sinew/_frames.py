"""Frame ranges, and what a frame holds."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from sinew._errors import InputError, PoorResult
from sinew._remedies import Remedy
from sinew._wire import Value

Frames = str | float | Iterable[float]
_MOST_FRAMES = 100_000
_NUMBER = r"(-?\d{1,9}(?:\.\d{1,9})?)"
_RANGE = re.compile(rf" *{_NUMBER}(?: *- *{_NUMBER}(?:([xy:]){_NUMBER})?)? *", re.I | re.ASCII)


@dataclass(frozen=True)
class Figure:
    """A measure of quality. It has `advice` only when it is over its limit."""

    node: str
    name: str
    value: float
    limit: float | None
    advice: str | None

    def describe(self) -> str:
        """Its value, and if that is over its limit, the limit and the advice."""
        text = f"{self.name} is {self.value:.4g} at {self.node}"
        if self.advice is None:
            return f"{text}."
        return f"{text}, over its limit of {self.limit:g}. {self.advice}"


@dataclass(eq=False)
class Frame:
    """The outputs at one time. Index it by an output's name.

    In a frame of a bake, an output that was not asked for is solved when it is first read. Its
    figures and warnings then join the frame's, and a further fault among them raises PoorResult.
    `remedies` holds the settings that a warning or a figure's advice asks for, by its text.
    """

    time: float
    outputs: dict[str, Value]
    figures: list[Figure]
    warnings: list[str]
    remedies: dict[str, Remedy] = field(default_factory=dict)
    _solve_more: Callable[[str, float], Frame] | None = field(default=None, repr=False)
    _accepts_poor: bool = field(default=False, repr=False)

    def __getitem__(self, output: str) -> Any:
        if output not in self.outputs:
            if self._solve_more is None:
                raise InputError(
                    f"The frame has no output {output!r}. It has: {', '.join(self.outputs)}."
                )
            self._absorb(self._solve_more(output, self.time))
        return self.outputs[output]

    def _absorb(self, more: Frame) -> None:
        figures = [figure for figure in more.figures if figure not in self.figures]
        self.outputs.update(more.outputs)
        self.figures += figures
        self.remedies |= more.remedies
        self.warnings += [text for text in more.warnings if text not in self.warnings]
        if not self._accepts_poor and any(figure.advice is not None for figure in figures):
            raise PoorResult(self)

    def __contains__(self, output: str) -> bool:
        return output in self.outputs

    def __iter__(self) -> Iterator[str]:
        return iter(self.outputs)

    def __getstate__(self) -> dict[str, Any]:
        """A connection cannot be pickled."""
        return {**vars(self), "_solve_more": None}

    @property
    def passed(self) -> bool:
        """Whether every figure is within its limit."""
        return all(figure.advice is None for figure in self.figures)


def _rounded(time: float) -> float:
    """To millionths, with halves away from zero, as the command line does."""
    return math.copysign(math.floor(abs(time) * 1e6 + 0.5), time) / 1e6 + 0.0


def _steps(first: float, last: float, step: float) -> list[float]:
    count = math.floor(abs(last - first) / step + 1e-9) + 1 if step else math.inf
    if count > _MOST_FRAMES:
        raise ValueError(f"has a step of zero, or over {_MOST_FRAMES} frames")
    return [_rounded(first + k * math.copysign(step, last - first)) for k in range(int(count))]


def _times_of(part: str) -> list[float]:
    match = _RANGE.fullmatch(part)
    if match is None:
        raise ValueError("cannot be read")
    first, last = float(match[1]), float(match[2] or match[1])
    mark, step = (match[3] or "x").lower(), abs(float(match[4] or 1))
    if mark == "x":
        return _steps(first, last, step)
    if not (step.is_integer() and 1 <= step <= 1000):
        raise ValueError("needs a whole step from 1 to 1000 after y or a colon")
    if mark == "y":
        return [time for k, time in enumerate(_steps(first, last, 1)) if k % step]
    return [time for size in range(int(step), 0, -1) for time in _steps(first, last, size)]


def _listed(frames: float | Iterable[float]) -> list[float]:
    try:
        given = frames if isinstance(frames, Iterable) else [frames]
        times = [float(time) for time in itertools.islice(given, _MOST_FRAMES + 1)]
    except (TypeError, ValueError) as error:
        raise InputError(f"Frames must be numbers: {error}.") from error
    if len(times) > _MOST_FRAMES or not all(map(math.isfinite, times)):
        raise InputError(f"Frames must be finite, and no more than {_MOST_FRAMES}.")
    return times


def parse_frames(frames: Frames) -> list[float]:
    """The times of a number, of several, or of a range such as "1-48", "1-10x0.5" or "3,1,2"."""
    if not isinstance(frames, str):
        return _listed(frames)
    times: dict[float, None] = {}
    try:
        for part in frames.removesuffix(",").split(","):
            times.update(dict.fromkeys(_times_of(part)))
            if len(times) > _MOST_FRAMES:
                raise ValueError(f"has over {_MOST_FRAMES} frames")
        if not times:
            raise ValueError("holds no frame")
    except ValueError as error:
        raise InputError(
            f"The frame range {frames[:80]!r} {error}. "
            "Write one such as 1-48, -5-5, 1-10x0.5 or 3,1,2."
        ) from None
    return list(times)
