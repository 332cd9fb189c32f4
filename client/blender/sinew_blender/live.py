"""Keeps the results of live setups up to date, without ever waiting for the server.

Handlers only mark a setup as stale. A timer sends it, and applies what comes back. Nothing here
holds on to Blender's data, which undo and loading replace: setups are known by name.
"""

from __future__ import annotations

import traceback
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy

from . import remedies, service, verdicts
from .problems import Problem, is_for_user
from .service import sinew
from .setups import System, forget_owners, stale, systems

_BUSY_SECONDS, _IDLE_SECONDS = 0.01, 0.1
_HANDWORK_MODES = ("EDIT", "SCULPT", "SCULPT_CURVES")


@dataclass
class Status:
    """What a panel says about a setup."""

    is_solving: bool = False
    error: str = ""
    warnings: list[str] = field(default_factory=list)
    figures: list[sinew.Figure] = field(default_factory=list)


@dataclass
class _Session:
    fingerprint: Hashable
    preview: sinew.Preview | None = None
    status: Status = field(default_factory=Status)
    memo: dict[str, Any] = field(default_factory=dict)

    def close(self) -> None:
        if self.preview is not None:
            self.preview.close()
        self.preview, self.status.is_solving = None, False


_sessions: dict[tuple[str, str], _Session] = {}
# While an operator is solving, the timer leaves the scene alone.
running_operators: set[object] = set()


def current_time() -> float:
    scene = bpy.context.scene
    return float(scene.frame_current + scene.frame_subframe)


def status(system: System, owner: bpy.types.Object) -> Status:
    session = _sessions.get(_key(system, owner))
    return session.status if session else Status()


def memo(system: System, owner: bpy.types.Object) -> dict[str, Any]:
    """For what is slow to read. It lasts over new frames, until anything watched is edited."""
    bpy.context.view_layer.update()
    session = _session(system, owner)
    if not system.settings(owner).is_live:  # Nothing is watched then.
        session.memo = {}
        return {}
    return session.memo


def apply(system: System, owner: bpy.types.Object, frame: sinew.Frame) -> None:
    """Writes a solved frame, with the verdict on it."""
    system.apply(owner, frame)
    if not system.shows_bake(owner):
        verdicts.store(system.settings(owner), verdicts.of(frame))


def is_stale(system: System, owner: bpy.types.Object) -> bool:
    """Whether an input has changed since the setup was last sent."""
    return _key(system, owner) in stale


def discard_pending(system: System, owner: bpy.types.Object) -> None:
    _session(system, owner).close()
    stale.discard(_key(system, owner))


def mark_solved(system: System, owner: bpy.types.Object, frame: sinew.Frame) -> None:
    """Says that an operator has just written this frame, so that it is not solved again."""
    bpy.context.view_layer.update()
    discard_pending(system, owner)
    session = _session(system, owner)
    session.fingerprint = system.fingerprint(owner)
    session.status = Status(warnings=remedies.warnings_of(frame), figures=frame.figures)


def wait(timeout_seconds: float = 600) -> None:
    """Brings every live setup up to date, and raises Problem if one is at fault.

    It is for scripts, during which Blender runs no timers.
    """
    while True:
        bpy.context.view_layer.update()
        is_busy = [_advance(*setup, timeout_seconds) for setup in list(_live_setups())]
        if not any(is_busy):
            break
    for system, owner in _live_setups():
        if error := status(system, owner).error:
            raise Problem(error)


def stop_all() -> None:
    for session in _sessions.values():
        session.close()
    _sessions.clear()


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def _key(system: System, owner: bpy.types.Object) -> tuple[str, str]:
    return system.name, owner.name_full


def _session(system: System, owner: bpy.types.Object) -> _Session:
    key = _key(system, owner)
    if key not in _sessions:
        _sessions[key] = _Session(system.fingerprint(owner))
    return _sessions[key]


def _live_setups() -> Iterator[tuple[System, bpy.types.Object]]:
    for system in systems.values():
        for owner in system.owners(bpy.context.scene):
            if system.settings(owner).is_live:
                yield system, owner


def _send(system: System, owner: bpy.types.Object, session: _Session) -> None:
    system.check(owner)
    system.prepare(owner)
    rig = system.rig(owner)
    outputs = system.outputs(owner, rig)
    if session.preview is None:
        session.preview = service.client().preview(rig, current_time(), outputs, accept_poor=True)
    else:
        session.preview.update(rig, time=current_time(), outputs=outputs)
    session.status.is_solving = True


def _receive(
    system: System, owner: bpy.types.Object, session: _Session, timeout_seconds: float | None
) -> None:
    preview = session.preview
    if preview is None or not session.status.is_solving:
        return
    is_last = preview.is_current or timeout_seconds is not None
    frame = preview.wait(timeout_seconds) if is_last else preview.poll()
    if frame is None:
        return
    key = _key(system, owner)
    bpy.context.view_layer.update()
    was_stale = key in stale
    apply(system, owner, frame)
    bpy.context.view_layer.update()
    if not was_stale:  # A setup's own writing is no reason to solve it again.
        stale.discard(key)
    session.status = Status(
        not is_last, warnings=remedies.warnings_of(frame), figures=frame.figures
    )


def _advance(system: System, owner: bpy.types.Object, timeout_seconds: float | None = None) -> bool:
    """Returns whether there was anything to do."""
    key, session = _key(system, owner), _session(system, owner)
    if any(own.mode in _HANDWORK_MODES for own in system.results(owner)):
        system.settings(owner).is_live = False
        session.close()
        return True
    fingerprint = system.fingerprint(owner)
    if fingerprint != session.fingerprint:
        session.fingerprint = fingerprint
        stale.add(key)
    if not (key in stale or session.status.is_solving):
        return False
    try:
        # One edit at a time: a drag then shows each answer, where newer edits would cancel them.
        if session.status.is_solving:
            _receive(system, owner, session, timeout_seconds)
        else:
            try:
                _send(system, owner, session)
            finally:
                stale.discard(key)
    except Exception as error:
        session.close()
        session.status = Status(error=remedies.of_error(error) or repr(error))
        service.recover_from(error)
        if not is_for_user(error):
            traceback.print_exc()
    return True


def _tick() -> float:
    if running_operators or bpy.app.is_job_running("RENDER"):
        return _IDLE_SECONDS
    setups = list(_live_setups())
    for key in _sessions.keys() - {_key(*setup) for setup in setups}:
        _sessions[key].close()
    is_busy = False
    for setup in setups:
        was_solving = status(*setup).is_solving
        if _advance(*setup):
            is_busy = True
            if not (was_solving and status(*setup).is_solving):
                redraw()
    return _BUSY_SECONDS if is_busy else _IDLE_SECONDS


def _mark_changes(depsgraph: bpy.types.Depsgraph, is_new_frame: bool) -> None:
    if depsgraph.mode != "VIEWPORT" or depsgraph.scene != bpy.context.scene:
        return
    changed = {
        update.id.original
        for update in depsgraph.updates
        if update.is_updated_geometry
        or update.is_updated_transform
        or not isinstance(update.id, bpy.types.Object)
    }
    if any(isinstance(own, bpy.types.Collection) for own in changed):
        forget_owners()
    for system, owner in _live_setups():
        if (is_new_frame and system.follows_time) or not changed.isdisjoint(system.watched(owner)):
            stale.add(_key(system, owner))
            if not is_new_frame and (session := _sessions.get(_key(system, owner))):
                session.memo.clear()


def _after_edit(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    _mark_changes(depsgraph, is_new_frame=False)


def _after_frame_change(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    _mark_changes(depsgraph, is_new_frame=True)


def _after_undo(*_: Any) -> None:
    forget_owners()
    # An undo step holds the result as it was just before the edit was answered.
    stale.update(_key(*setup) for setup in _live_setups())
    for session in _sessions.values():
        session.memo.clear()


def _before_load(*_: Any) -> None:
    stop_all()
    stale.clear()
    forget_owners()


_HANDLERS = {
    "depsgraph_update_post": _after_edit,
    "frame_change_post": _after_frame_change,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
    "load_pre": _before_load,
}


def register() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(bpy.app.handlers.persistent(handler))
    bpy.app.timers.register(_tick, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
    _before_load()
