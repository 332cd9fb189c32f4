"""The base of operators, which solve without freezing the interface."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import bpy

from . import live, remedies, service, verdicts
from .problems import is_for_user
from .service import sinew
from .setups import System

_TICK_SECONDS = 0.05
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "MOUSEMOVE", "INBETWEEN", "TIMER")


@dataclass
class Solve:
    """Yield one to get its list of frames. By default it is the current frame.

    If given, `on_frame` takes each frame in place of the list. It runs in another thread, and must
    not touch Blender.
    """

    rig: sinew.Rig
    outputs: Sequence[str] | None = None
    frames: str | float | Iterable[float] | None = None
    on_frame: Callable[[sinew.Frame], None] | None = None


@dataclass
class Progress:
    """Yield one now and then during long work in Blender, to let it draw and to allow Esc."""

    share: float
    text: str


Steps = Generator[Solve | Progress, Any, None]


def solve_setup(system: System, owner: bpy.types.Object) -> Steps:
    """Solves a setup at the current frame and applies it. Use it with `yield from`."""
    system.check(owner)
    system.prepare(owner)
    rig = system.rig(owner)
    [frame] = yield Solve(rig, system.outputs(owner, rig))
    live.discard_pending(system, owner)
    live.apply(system, owner, frame)
    live.mark_solved(system, owner, frame)


def finish(work: Generator[Progress, None, Any]) -> Any:
    """What a generator of progress returns, where there is no operator to show that."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value


def _collect(bake: sinew.Bake, request: Solve, warnings: dict[str, None]) -> list[sinew.Frame]:
    frames: list[sinew.Frame] = []
    judged = []
    with bake:
        for frame in bake:
            warnings.update(dict.fromkeys(remedies.warnings_of(frame)))
            judged.append(verdicts.of(frame))
            (request.on_frame or frames.append)(frame)
    if verdict := verdicts.of_several(judged):
        warnings[verdict] = None
    return frames


class _Run:
    """One pass through an operator's steps."""

    def __init__(self, steps: Steps) -> None:
        self.warnings: dict[str, None] = {}
        self.progress = Progress(0, "")
        self._steps = steps
        self._bake: sinew.Bake | None = None
        self._frames: Future[list[sinew.Frame]] | None = None
        self._worker = ThreadPoolExecutor(1)
        live.running_operators.add(self)

    def advance(self, may_wait: bool) -> bool:
        """Returns whether it has finished."""
        pause_at = time.monotonic() + _TICK_SECONDS
        while may_wait or (time.monotonic() < pause_at and not self._is_solving()):
            frames, self._frames = self._frames, None
            try:
                request = self._steps.send(frames.result() if frames else None)
            except StopIteration:
                return True
            if isinstance(request, Progress):
                self.progress = request
            else:
                self._start(request)
        return False

    def close(self) -> None:
        live.running_operators.discard(self)
        if self._bake is not None:
            self._bake.cancel()
        self._worker.shutdown()
        self._steps.close()

    def _is_solving(self) -> bool:
        return self._frames is not None and not self._frames.done()

    def _start(self, request: Solve) -> None:
        self._bake = service.client().run(
            request.rig,
            live.current_time() if request.frames is None else request.frames,
            request.outputs,
            on_progress=self._note,
            accept_poor=True,
        )
        self._frames = self._worker.submit(_collect, self._bake, request, self.warnings)

    def _note(self, share: float, _node: str) -> None:
        self.progress = Progress(share, "")


class Operator(bpy.types.Operator):
    """Implement `steps`, as a generator or, if there is nothing to solve, as a plain method.

    Read the scene, `[frame] = yield Solve(rig)`, and only then write: a Problem, a Sinew error or
    Esc then leaves the scene untouched. To undo earlier writing, use `try` and `finally`.

    From a button it is modal, and only the view can be moved meanwhile, so references to objects
    stay valid across a yield. After one, use `bpy.context`. From a script it blocks.
    """

    bl_options = {"UNDO"}

    def steps(self, context: bpy.types.Context) -> Steps | None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        self._run, self._timer = _Run(self._all_steps(context)), None
        return self._advance(context, may_wait=True)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        self._run, self._timer = _Run(self._all_steps(context)), None
        outcome = self._advance(context, may_wait=False)
        if "RUNNING_MODAL" in outcome:
            manager = context.window_manager
            self._timer = manager.event_timer_add(_TICK_SECONDS, window=context.window)
            manager.modal_handler_add(self)
        return outcome

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC":
            self._end(context)
            self.report({"INFO"}, f"{self.bl_label} was cancelled.")
            return {"CANCELLED"}
        if event.type == "TIMER":
            return self._advance(context, may_wait=False)
        return {"PASS_THROUGH" if event.type.startswith(_NAVIGATION) else "RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        self._end(context)

    def _end(self, context: bpy.types.Context) -> None:
        if self._timer is not None:
            context.window_manager.event_timer_remove(self._timer)
            self._timer = None
        if not bpy.app.background and context.workspace is not None:
            self._show(context, None)
            live.redraw()
        self._run.close()

    def _show(self, context: bpy.types.Context, text: str | None) -> None:
        if text != getattr(self, "_shown", None):
            self._shown = text
            context.workspace.status_text_set(text)
            if text is None:
                context.window.cursor_modal_restore()
            else:
                context.window.cursor_modal_set("WAIT")

    def _all_steps(self, context: bpy.types.Context) -> Steps:
        yield from self.steps(context) or ()

    def _advance(self, context: bpy.types.Context, may_wait: bool) -> set[str]:
        try:
            is_finished = self._run.advance(may_wait)
        except BaseException as error:
            self._end(context)
            if not (isinstance(error, Exception) and is_for_user(error)):
                raise
            service.recover_from(error)
            self.report({"ERROR"}, remedies.of_error(error))
            return {"CANCELLED"}
        if not is_finished:
            own = self._run.progress
            self._show(context, f"{self.bl_label}: {own.share:.0%} {own.text}    Esc cancels")
            return {"RUNNING_MODAL"}
        self._end(context)
        for warning in self._run.warnings:
            self.report({"WARNING"}, warning)
        return {"FINISHED"}
