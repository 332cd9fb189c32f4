"""A connection to a server, and one call for each common job."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import grpc

from sinew import rigs
from sinew._bake import Bake, OnProgress, OnWaiting, Work
from sinew._characters import Character
from sinew._errors import InputError
from sinew._files import load_job
from sinew._frames import Frame, Frames, parse_frames
from sinew._preview import Preview
from sinew._programs import LocalServer
from sinew._results import outputs_to_solve, require_sound_labels
from sinew._rig import Outside, Rig
from sinew._schema import message
from sinew._transport import SERVICE, Connection, Tls, closed_error, error_for
from sinew._values import Geometry

Job = Rig | str | os.PathLike[str]

# A bake or a preview may outlive a client that was never closed, and still needs its server.
_servers_in_use: WeakKeyDictionary[Any, LocalServer | None] = WeakKeyDictionary()


def connect(
    address: str | None = None,
    *,
    tls: Tls | None = None,
    retry_seconds: float = 10,
    threads: int = 0,
) -> Client:
    """Reaches the sinewd at HOST:PORT or unix:PATH, or else starts one with that many `threads`.

    ipv4:A:PORT,B:PORT names several replicas, as does a host name with several addresses.
    A bake keeps trying a server that is busy or gone for `retry_seconds` after its last frame.
    `tls` defaults to the files that SINEW_TLS_CA, SINEW_TLS_CERT and SINEW_TLS_KEY name.
    """
    return Client(address, tls=tls, retry_seconds=retry_seconds, threads=threads)


def _rig_of(job: Job) -> Rig:
    rig = job.copy() if isinstance(job, Rig) else load_job(job)
    if not rig.outputs:
        raise InputError("The rig has no outputs. Add one.")
    require_sound_labels(rig)
    return rig


class Client:
    """Made by `connect`. Safe to use from many threads. Its calls raise subclasses of Error.

    A frame with a figure over its limit raises PoorResult, unless its call has `accept_poor`.
    """

    def __init__(
        self, address: str | None, *, tls: Tls | None, retry_seconds: float, threads: int
    ) -> None:
        self._server: LocalServer | None = None
        if not address:
            self._server = LocalServer(threads)
            address = self._server.address
        self._connection = Connection(address, tls)
        self._channel = self._connection.channel
        self._retry_seconds = retry_seconds
        _servers_in_use[self._channel] = self._server

    def close(self) -> None:
        """Ends its calls, and the server if it started one."""
        self._connection.close()
        if self._server is not None:
            self._server.stop()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def capabilities(self, timeout_seconds: float = 5) -> dict[str, Any]:
        """The server's "version", "node_kinds" and "limits"."""
        try:
            reply = self._channel.unary_unary(SERVICE + "GetCapabilities")(b"", timeout_seconds)
        except grpc.RpcError as error:
            raise error_for(error.code(), error.details() or "") from None
        except ValueError as error:
            raise closed_error() from error
        own = type(message("GetCapabilitiesResponse")).FromString(reply)
        limits = {
            field.name: getattr(own.limits, field.name) for field in own.limits.DESCRIPTOR.fields
        }
        return {"version": own.version, "node_kinds": list(own.node_kinds), "limits": limits}

    def run(
        self,
        job: Job,
        frames: Frames | None = None,
        outputs: str | Sequence[str] | None = None,
        *,
        on_progress: OnProgress | None = None,
        on_waiting: OnWaiting | None = None,
        timeout_seconds: float | None = None,
        accept_poor: bool = False,
    ) -> Bake:
        """Bakes a rig or a job file, with its checks. The defaults are its own range and outputs.

        `on_progress` gets the share done and the node that is about to run, in the thread that
        iterates. `on_waiting` likewise gets "a worker" or "memory" when the bake has to wait for
        it. `timeout_seconds` counts from this call, and covers all the frames.
        """
        rig = _rig_of(job)
        times = parse_frames((rig.frames or 1) if frames is None else frames)
        wanted = outputs_to_solve(rig, outputs)
        work = Work(
            self._connection,
            rig,
            times,
            wanted,
            self._retry_seconds,
            timeout_seconds,
            on_progress,
            on_waiting,
        )
        return Bake(work, accept_poor)

    def solve(
        self,
        job: Job,
        time: float = 1,
        outputs: str | Sequence[str] | None = None,
        *,
        accept_poor: bool = False,
    ) -> Frame:
        """One frame of `run`."""
        [frame] = self.run(job, time, outputs, accept_poor=accept_poor)
        return frame

    def preview(
        self,
        job: Job,
        time: float = 1,
        outputs: str | Sequence[str] | None = None,
        *,
        accept_poor: bool = False,
    ) -> Preview:
        """Keeps one frame of `run` up to date while the rig is edited."""
        return Preview(self._channel, _rig_of(job), outputs, parse_frames([time])[0], accept_poor)

    def wig(
        self,
        source: Geometry | Character,
        hair: Geometry | Mapping[str, Geometry],
        target: Geometry | Character,
        *,
        time: float = 1,
        accept_poor: bool = False,
        **options: Any,
    ) -> Frame:
        """Solves `rigs.wig`, which takes the `options`. Each layer is an output."""
        rig = rigs.wig(source, hair, target, **options)
        layers = list(hair) if isinstance(hair, Mapping) else None
        return self.solve(rig, time, layers, accept_poor=accept_poor)

    def wrap(
        self,
        source: Geometry | Character,
        target: Geometry | Character,
        *,
        accept_poor: bool = False,
        **settings: Any,
    ) -> Frame:
        """Solves `rigs.wrap`, whose output is "mesh"."""
        return self.solve(rigs.wrap(source, target, **settings), accept_poor=accept_poor)

    def glsl(
        self,
        code: str,
        bounds: float,
        voxel_size: float | None = None,
        *,
        time: float = 1,
        uniforms: Mapping[str, float | Sequence[float]] | None = None,
        part: str = "",
        accept_poor: bool = False,
    ) -> Frame:
        """Solves `rigs.glsl`, whose output is "body"."""
        rig = rigs.glsl(code, bounds, voxel_size, uniforms=uniforms, part=part)
        return self.solve(rig, time, accept_poor=accept_poor)

    def skin(
        self,
        character: Character,
        frames: Frames | None = None,
        *,
        outside: Outside | None = None,
        accept_poor: bool = False,
        **settings: Any,
    ) -> Bake:
        """Bakes `rigs.skin`, with muscles, bones and maps that are found automatically."""
        proposal = rigs.skin_proposal(character)
        found = self.solve(proposal, outputs=proposal.outputs, accept_poor=accept_poor)
        muscles = rigs.proposed_muscles(found)
        rig = rigs.skin(
            character, muscles, found["bones"], found["maps"], outside=outside, **settings
        )
        return self.run(rig, frames, accept_poor=accept_poor)

    def tail(self, *, time: float = 1, accept_poor: bool = False, **settings: Any) -> Frame:
        """Solves `rigs.tail`, whose first output is "feathers"."""
        return self.solve(rigs.tail(**settings), time, accept_poor=accept_poor)
