"""Channels, and what a bake and a preview share."""

import os
import queue
import random
import ssl
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc

from sinew import _wire as wire
from sinew._errors import Cancelled, Error, InputError, SolveError, Unavailable
from sinew._frames import Figure, Frame
from sinew._remedies import remedy_of
from sinew._schema import Message, blobs_in, message

SERVICE = "/sinew.v1.SinewService/"
_FAULT_TRAILER = "sinew-fault-bin"
_CHUNK_BYTES = 1 << 20
_MOST_MESSAGE_BYTES = 64 << 20
_OPTIONS: dict[str, Any] = {
    # A studio's web proxy, named in the environment, is no way to its own servers.
    "grpc.enable_http_proxy": 0,
    "grpc.max_receive_message_length": _MOST_MESSAGE_BYTES,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.keepalive_time_ms": 60_000,
    "grpc.http2.max_pings_without_data": 0,
}
_RETRY_OPTIONS = {"grpc.lb_policy_name": "round_robin", "grpc.use_local_subchannel_pool": 1}


@dataclass(frozen=True)
class Tls:
    """The PEM files for mutual TLS: who signed the server's certificate, and your own."""

    authority: str | os.PathLike[str]
    certificate: str | os.PathLike[str]
    key: str | os.PathLike[str]


def _credentials(tls: Tls) -> Any:
    paths = [os.fspath(path) for path in (tls.authority, tls.key, tls.certificate)]
    try:
        # gRPC would report a bad file as an unreachable server.
        trial = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        trial.load_verify_locations(tls.authority)
        trial.load_cert_chain(tls.certificate, tls.key, password="")
        return grpc.ssl_channel_credentials(*(Path(path).read_bytes() for path in paths))
    except OSError as error:
        raise InputError(
            f"The TLS files {paths} cannot be used: {error.strerror}. Give an authority, a "
            "certificate and its own key, as PEM files with no password."
        ) from error


class Connection:
    """The way to a server. Calls on `channel` stay with one replica, and so with its caches."""

    def __init__(self, address: str, tls: Tls | None) -> None:
        self._address, self._options = address, _OPTIONS
        if address.startswith("unix:"):
            # Older versions would send the socket's path, which is no valid authority.
            self._options, tls = {**_OPTIONS, "grpc.default_authority": "localhost"}, None
        elif tls is None and os.environ.get("SINEW_TLS_CA"):
            tls = Tls(*(os.environ.get(f"SINEW_TLS_{name}", "") for name in ("CA", "CERT", "KEY")))
        self._credentials = None if tls is None else _credentials(tls)
        self._lock = threading.Lock()
        self._is_closed = False
        self._channels: weakref.WeakSet[Any] = weakref.WeakSet()
        self.channel = self._open({})

    def open_for_retries(self) -> Any:
        """A channel whose calls go to each replica in turn, over connections of its own."""
        return self._open(_RETRY_OPTIONS)

    def close(self) -> None:
        """Ends the calls on all its channels."""
        with self._lock:
            self._is_closed = True
            channels = list(self._channels)
        for channel in channels:
            channel.close()

    def _open(self, more_options: dict[str, Any]) -> Any:
        options = list((self._options | more_options).items())
        with self._lock:
            if self._is_closed:
                raise closed_error()
            if self._credentials is None:
                channel = grpc.insecure_channel(self._address, options)
            else:
                channel = grpc.secure_channel(self._address, self._credentials, options)
            self._channels.add(channel)
        return channel


def closed_error() -> Error:
    return Cancelled("The client has been closed. Connect again.")


def _fault_of(call: Any) -> Message:
    """What the server added to a failed call's status."""
    return type(message("Fault")).FromString(
        dict(call.trailing_metadata() or ()).get(_FAULT_TRAILER, b"")
    )


def error_for(code: Any, text: str, fault: Message | None = None) -> Error:
    if fault is not None and fault.HasField("remedy"):
        remedy = remedy_of(text, fault.remedy)
        error = InputError(remedy.describe())
        error.remedy = remedy
        return error
    codes = grpc.StatusCode
    if code == codes.CANCELLED and text == "Channel closed!":
        return closed_error()
    if code == codes.INVALID_ARGUMENT:
        return InputError(text)
    if code == codes.DEADLINE_EXCEEDED:
        return Unavailable("The time allowed has run out. Allow more, or ask for fewer frames.")
    if code == codes.RESOURCE_EXHAUSTED and "larger than max" in text:
        # gRPC gives this the code of a busy server, though it would be refused every time.
        return InputError(
            f"{text}. Use fewer samples or keys in the rig, or give the server more memory."
        )
    if code == codes.RESOURCE_EXHAUSTED:
        return Unavailable(f"The server is busy. {text} Try again later.")
    # A server that is stopping cancels. A proxy that loses one resets the stream, or ends it with
    # no status, which is UNKNOWN.
    is_cut_off = text.startswith(("Received RST_STREAM", "Stream removed"))
    if code in (codes.UNAVAILABLE, codes.CANCELLED, codes.UNKNOWN) or is_cut_off:
        return Unavailable(
            f"The server is unreachable: {text}. "
            "Check that it runs, its address, and both sides' TLS certificates."
        )
    return SolveError(text)


class Stream:
    """One two-way call. Sending never waits."""

    def __init__(self, channel: Any, rpc: str, timeout: float | None = None) -> None:
        self._channel = channel  # Which keeps a server that was started for it alive.
        self._request = f"{rpc}Request"
        self._outbox: queue.SimpleQueue[Iterable[bytes] | None] = queue.SimpleQueue()
        self._pieces: defaultdict[bytes, list[bytes]] = defaultdict(list)
        self._known: wire.Arrays = {}
        parse = type(message(f"{rpc}Response")).FromString
        requests = (data for batch in iter(self._outbox.get, None) for data in batch or ())
        try:
            self._call = channel.stream_stream(SERVICE + rpc, response_deserializer=parse)(
                requests, timeout
            )
        except ValueError as error:
            raise closed_error() from error

    def send(self, **step: Any) -> None:
        data = message(self._request, **step).SerializeToString()
        if len(data) > _MOST_MESSAGE_BYTES:
            raise InputError(
                f"The rig has {len(data)} bytes without its arrays, and the limit is "
                f"{_MOST_MESSAGE_BYTES}. Use fewer samples or keys."
            )
        self._outbox.put([data])

    def send_arrays(self, hashes: Iterable[bytes], arrays: wire.Arrays) -> None:
        wanted = {digest: arrays[digest] for digest in hashes}
        self._outbox.put(
            message(
                self._request, chunk={"sha256": digest, "data": data[start : start + _CHUNK_BYTES]}
            ).SerializeToString()
            for digest, data in wanted.items()
            for start in range(0, len(data), _CHUNK_BYTES)
        )

    def finish_sending(self) -> None:
        self._outbox.put(None)

    def cancel(self) -> None:
        self._call.cancel()
        self.finish_sending()

    def responses(self) -> Iterator[Message]:
        """All but the chunks, which wait for their frame."""
        try:
            for response in self._call:
                if response.HasField("chunk"):
                    self._pieces[response.chunk.sha256].append(response.chunk.data)
                else:
                    yield response
        except grpc.RpcError as error:
            raise error_for(error.code(), error.details() or "", _fault_of(error)) from None

    def frame(self, own: Message, uploaded: wire.Arrays) -> Frame:
        arrived = {digest: b"".join(pieces) for digest, pieces in self._pieces.items()}
        self._pieces.clear()
        held = uploaded | self._known | arrived
        self._known = {digest: held[digest] for digest in blobs_in(own)}
        remedies = [remedy_of(text, remedy) for text, remedy in own.remedies.items()]
        worded = {remedy.fault: remedy.describe() for remedy in remedies}
        figures = [
            Figure(
                f.node,
                f.name,
                f.value,
                f.limit if f.HasField("limit") else None,
                worded.get(f.advice, f.advice) if f.HasField("advice") else None,
            )
            for f in own.figures
        ]
        outputs = {name: wire.decode(value, self._known) for name, value in own.outputs.items()}
        warnings = [worded.get(text, text) for text in own.warnings]
        by_text = {worded[remedy.fault]: remedy for remedy in remedies}
        return Frame(own.time, outputs, figures, warnings, by_text)


def pauses(patience: float) -> Iterator[float]:
    """Pauses that double, each cut by a random share so that clients do not return in step."""
    give_up_at = time.monotonic() + patience
    pause = 0.05
    while (left := give_up_at - time.monotonic()) > 0:
        yield min(left, pause * random.uniform(0.5, 1))
        pause = min(2 * pause, 3.2)
