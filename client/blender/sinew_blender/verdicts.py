"""Says why a result is poor. Such a result is still written, since seeing it helps to mend it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .remedies import advice_of
from .service import sinew


def of(frame: sinew.Frame) -> str:
    """Empty for a frame that is within its limits."""
    faults = [
        replace(own, advice=advice_of(own, frame)).describe()
        for own in frame.figures
        if own.advice is not None
    ]
    return f"Poor result in frame {frame.time:g}: {' '.join(faults)}" if faults else ""


def of_several(verdicts: Sequence[str]) -> str:
    """The first that is not empty, and how many more there are."""
    poor = [own for own in verdicts if own]
    if len(poor) < 2:
        return "".join(poor)
    return f"{poor[0]} In all, {len(poor)} of {len(verdicts)} frames are poor."


def store(settings: Any, verdict: str) -> None:
    """In the setup, so that it is saved with the result that it judges."""
    if settings.poor_result != verdict:  # Setting it makes Blender evaluate the object again.
        settings.poor_result = verdict
