"""A rig's frames, as they are solved."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from typing import Any

from sinew._errors import Cancelled, PoorResult, SolveError, Unavailable
from sinew._frames import Frame
from sinew._results import label_results
from sinew._rig import Rig
from sinew._transport import Connection, Stream, pauses

OnProgress = Callable[[float, str], None]
OnWaiting = Callable[[str], None]

# Retries then get new connections, which a balancer of connections may send to another replica.
_RETRIES_PER_CHANNEL = 4


class _VersionChanged(Exception):
    """Ends a bake with no retry: another version may solve the rest of the shot differently."""


class Bake(Iterator[Frame]):
    """Made only by a Client. Yields each frame once, in order, and starts when one is asked for.

    A bake that loses its server goes on from the next frame. Leaving a `with` block, or dropping
    the bake, cancels what is left. Its length is the number of all its frames. A poor frame raises
    PoorResult in place of being yielded, and the next can still be asked for.
    """

    def __init__(self, work: Work, accept_poor: bool) -> None:
        self._work, self._accepts_poor = work, accept_poor
        self._frames = work.run()

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        return self._work.progress

    def cancel(self) -> None:
        """Makes the wait for the next frame raise Cancelled. Any thread may call it."""
        self._work.cancel()

    def __len__(self) -> int:
        return len(self._work.times)

    def __next__(self) -> Frame:
        frame = next(self._frames)
        frame._accepts_poor = self._accepts_poor
        if not (frame.passed or self._accepts_poor):
            raise PoorResult(frame)
        return frame

    def __enter__(self) -> Bake:
        return self

    def __exit__(self, *error: object) -> None:
        self.cancel()


class Work:
    """The calls behind a bake. It is apart from Bake, so that nothing keeps a dropped one alive."""

    def __init__(
        self,
        connection: Connection,
        rig: Rig,
        times: list[float],
        outputs: list[str],
        retry_seconds: float,
        timeout_seconds: float | None = None,
        on_progress: OnProgress | None = None,
        on_waiting: OnWaiting | None = None,
    ) -> None:
        self.times = times
        self.progress = 0.0
        self._connection, self._rig, self._outputs = connection, rig, outputs
        self._retry_seconds, self._on_progress = retry_seconds, on_progress
        self._on_waiting = on_waiting
        self._pauses = pauses(retry_seconds)
        self._version: str | None = None
        self._deadline = None if timeout_seconds is None else time.monotonic() + timeout_seconds
        self._done = 0
        self._cancelled = threading.Event()
        self._stream: Stream | None = None

    def cancel(self) -> None:
        self._cancelled.set()
        if self._stream is not None:
            self._stream.cancel()

    def run(self) -> Generator[Frame, None, None]:
        channel, retries = self._connection.channel, 0
        with ExitStack() as retry_channel:
            while self._done < len(self.times):
                try:
                    yield from self._call(channel)
                except _VersionChanged as error:
                    raise Unavailable(*error.args) from None
                except Unavailable:
                    self._raise_if_cancelled()
                    if self._done == len(self.times):
                        return
                    pause, left = next(self._pauses, None), self._seconds_left()
                    if pause is None or (left is not None and left <= pause):
                        raise
                    self._cancelled.wait(pause)
                    if retries % _RETRIES_PER_CHANNEL == 0:
                        retry_channel.close()
                        channel = retry_channel.enter_context(self._connection.open_for_retries())
                    retries += 1

    def _seconds_left(self) -> float | None:
        return None if self._deadline is None else self._deadline - time.monotonic()

    def _raise_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled("The bake was cancelled.") from None

    def _report(self, frames_done: float, node: str) -> None:
        self.progress = max(self.progress, frames_done / len(self.times))
        if self._on_progress is not None:
            self._on_progress(self.progress, node)

    def _solve_more(self, output: str, frame: float) -> Frame:
        [solved] = Work(self._connection, self._rig, [frame], [output], self._retry_seconds).run()
        return solved

    def _note_waiting(self, for_what: str) -> None:
        self._pauses = pauses(self._retry_seconds)
        if self._on_waiting is not None:
            self._on_waiting(for_what)

    def _require_one_version(self, version: str) -> None:
        if self._version not in (None, version):
            raise _VersionChanged(
                f"The server changed from version {self._version!r} to {version!r} during the "
                "bake. Run all of it again."
            )
        self._version = version

    def _call(self, channel: Any) -> Iterator[Frame]:
        first, left = self._done, self.times[self._done :]
        stream = self._stream = Stream(channel, "Bake", self._seconds_left())
        try:
            self._raise_if_cancelled()
            stream.send(start={"rig": self._rig._message, "frames": left, "outputs": self._outputs})
            for response in stream.responses():
                self._raise_if_cancelled()
                if response.HasField("missing"):
                    stream.send_arrays(response.missing.sha256, self._rig._arrays)
                    stream.finish_sending()
                elif response.progress.waiting:
                    self._note_waiting(response.progress.waiting)
                elif response.HasField("progress"):
                    self._report(
                        first + len(left) * response.progress.fraction, response.progress.node
                    )
                elif response.HasField("frame"):
                    self._require_one_version(response.frame.version)
                    self._pauses = pauses(self._retry_seconds)
                    frame = stream.frame(response.frame, self._rig._arrays)
                    label_results(frame, self._rig)
                    frame._solve_more = self._solve_more
                    self._done += 1
                    self._report(self._done, "")
                    yield frame
        finally:
            stream.cancel()
        if self._done < len(self.times):
            raise SolveError("The server ended the bake before its last frame.")
