"""One frame of a rig, kept up to date while it is edited."""

from __future__ import annotations

import copy
import threading
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import grpc

from sinew._errors import Cancelled, Error, PoorResult, Unavailable
from sinew._frames import Frame, parse_frames
from sinew._results import label_results, outputs_to_solve, require_sound_labels
from sinew._rig import Outside, Rig
from sinew._schema import Message, blobs_in
from sinew._transport import Stream, error_for
from sinew._wire import Value

_CODES = {code.value[0]: code for code in grpc.StatusCode}


class Preview:
    """Made only by a Client. The latest edit wins.

    Only `wait` ever waits, so the rest may be called from an interface.
    An edit that leaves the rig at fault raises from `poll` or `wait`, and a later edit may mend it.
    So does one whose frame is poor, unless the preview was made with `accept_poor`.
    After Unavailable, start a new preview. Leaving a `with` block, or dropping it, closes it.
    """

    def __init__(
        self,
        channel: Any,
        rig: Rig,
        outputs: str | Sequence[str] | None,
        time: float,
        accept_poor: bool,
    ) -> None:
        self._changed = threading.Condition()
        self._rig, self._time, self._accepts_poor = rig.copy(), time, accept_poor
        self._outputs = [outputs] if isinstance(outputs, str) else list(outputs or ())
        self._sent = self._rig
        self._wanted = 0  # Counts the caller's edits.
        self._answered = -1
        self._answer: Frame | Error = Unavailable("The preview has no frame yet.")
        self._is_new = False
        self._ending: Error | None = None
        self._stream = Stream(channel, "Preview")
        self._edits = [0]  # For each that was sent, the last of the caller's that it holds.
        self._has_started = False
        wanted = outputs_to_solve(self._rig, self._outputs)
        try:
            self._stream.send(start={"rig": self._sent._message, "outputs": wanted, "time": time})
        except Error:
            self._stream.cancel()
            raise
        weakref.finalize(self, self._stream.cancel)
        threading.Thread(
            target=_listen, args=(self._stream, weakref.ref(self)), daemon=True
        ).start()

    def update(
        self,
        rig: Rig | None = None,
        *,
        time: float | None = None,
        outputs: str | Sequence[str] | None = None,
    ) -> None:
        """Changes the rig, the frame or the outputs. Only what differs is sent and solved."""
        if rig is not None:
            require_sound_labels(rig)
        with self._changed:
            outputs = [outputs] if isinstance(outputs, str) else outputs
            self._time = self._time if time is None else parse_frames([time])[0]
            self._rig = self._rig if rig is None else rig.copy()
            self._outputs = self._outputs if outputs is None else list(outputs)
            self._wanted += 1
            if self._has_started:
                self._send_edit()

    def upload(
        self, node: str, value: Value | Mapping[float, Value], *, outside: Outside | None = None
    ) -> None:
        """As Rig.upload."""
        with self._changed:
            rig = self._rig.copy()
            rig.upload(node, value, outside=outside)
            self.update(rig)

    def set(self, path: str, value: Any) -> None:
        """As Rig.set."""
        with self._changed:
            rig = self._rig.copy()
            rig.set(path, value)
            self.update(rig)

    @property
    def is_current(self) -> bool:
        """Whether the last edit has been answered."""
        return self._answered == self._wanted

    def poll(self) -> Frame | None:
        """The newest frame, or None if there has been none since the last call."""
        with self._changed:
            return self._take() if self._is_new or self._ending else None

    def wait(self, timeout_seconds: float | None = None) -> Frame:
        """The frame that answers the last edit."""
        with self._changed:
            if not self._changed.wait_for(lambda: self.is_current or self._ending, timeout_seconds):
                raise Unavailable("The preview was not answered in time.")
            return self._take()

    def close(self) -> None:
        """Cancels what is being solved."""
        self._end(Cancelled("The preview was closed."))

    def __enter__(self) -> Preview:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _take(self) -> Frame:
        answer = self._ending or self._answer
        self._is_new = False
        if isinstance(answer, Error):
            # A copy, since the traceback of one that is kept here would keep the preview alive.
            raise copy.copy(answer)
        if not (answer.passed or self._accepts_poor):
            raise PoorResult(answer)
        return answer

    def _end(self, ending: Error) -> None:
        with self._changed:
            self._ending = self._ending or ending
            self._changed.notify_all()
        self._stream.cancel()

    def _send_edit(self) -> None:
        if self._ending:
            return
        now, before = self._rig._message, self._sent._message
        wanted = outputs_to_solve(self._rig, self._outputs)
        edit: dict[str, Any] = {"time": self._time, "outputs": wanted}
        is_same_graph = (self._rig.nodes, now.outputs, now.frames_per_second) == (
            self._sent.nodes,
            before.outputs,
            before.frames_per_second,
        )
        if is_same_graph:
            edit["nodes"] = [node for node, old in zip(now.nodes, before.nodes) if node != old]
        else:
            edit["rig"] = now
        try:
            self._stream.send(edit=edit)
        except Error as error:
            return self._end(error)
        self._stream.send_arrays(blobs_in(now) - blobs_in(before), self._rig._arrays)
        self._sent = self._rig
        self._edits.append(self._wanted)

    def _receive(self, response: Message) -> None:
        if response.HasField("missing"):
            with self._changed:
                self._stream.send_arrays(response.missing.sha256, self._sent._arrays)
                self._has_started = True
                if self._wanted > 0:
                    self._send_edit()
            return
        failure = response.failure
        answer = (
            self._stream.frame(response.frame, {})
            if response.HasField("frame")
            else error_for(_CODES[failure.code], failure.message, failure.fault)
        )
        with self._changed:
            if isinstance(answer, Frame):
                label_results(answer, self._sent)
            self._answer, self._answered, self._is_new = answer, self._edits[response.edit], True
            self._changed.notify_all()


def _listen(stream: Stream, owner: weakref.ref[Preview]) -> None:
    """Holds the preview only while it answers, so that one that is dropped ends."""
    ending: Error = Unavailable("The preview has ended.")
    try:
        for response in stream.responses():
            if preview := owner():
                preview._receive(response)
            del preview
    except Error as error:
        ending = copy.copy(error)
    finally:
        if preview := owner():
            preview._end(ending)
