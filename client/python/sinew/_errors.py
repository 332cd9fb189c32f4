"""What a call may raise. Each message names the cause and the remedy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sinew._frames import Frame
    from sinew._remedies import Remedy


class Error(Exception):
    """The base of all that Sinew raises. `remedy` is None unless settings are known to cure it."""

    remedy: Remedy | None = None


class InputError(Error, ValueError):
    """The rig, its data or a file is at fault. Trying again will not help."""


class SolveError(Error):
    """The input is valid, but a solver found no answer, or a file could not be written."""


class PoorResult(Error):
    """`frame` was solved, but has figures over their limits. `accept_poor=True` accepts it."""

    def __init__(self, frame: Frame) -> None:
        faults = [figure.describe() for figure in frame.figures if figure.advice is not None]
        # A warning often names the cause of a poor figure, such as a head that faces backwards.
        causes = [text for text in frame.warnings if text in frame.remedies]
        super().__init__(
            f"Frame {frame.time:g} is a poor result: {' '.join(faults + causes)} "
            "To use it as it is, pass accept_poor=True, or take this error's frame."
        )
        self.frame = frame
        self.remedy = next(iter(frame.remedies.values()), None)

    def __reduce__(self) -> tuple[Any, ...]:
        """So that it can leave a worker process."""
        return PoorResult, (self.frame,)


class Unavailable(Error, ConnectionError):
    """The server is busy, gone or past the deadline. The same call may succeed later."""


class Cancelled(Error):
    """The caller ended the work, or closed its client."""


class SetupError(Error):
    """One of Sinew's programs is missing, would not start, or is too new for this package."""


# So that tracebacks show the names that callers catch.
for _error in (Error, *Error.__subclasses__()):
    _error.__module__ = "sinew"
