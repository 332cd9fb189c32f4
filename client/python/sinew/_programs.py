"""Sinew's own programs: a private server, and the command that reads and writes files."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import weakref
from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sinew._errors import InputError, SetupError, SolveError

_ERRORS_BY_EXIT_CODE = {2: InputError, 3: InputError, 4: SolveError}
_LONGEST_SOCKET_PATH = 107


def find_program(name: str) -> str:
    """In the folder that SINEW_BIN names, or else on PATH."""
    path = shutil.which(name, path=os.environ.get("SINEW_BIN") or None)
    if path is None:
        raise SetupError(
            f"The program {name} was not found. Install Sinew's package, "
            "or put its folder on PATH or in SINEW_BIN."
        )
    return path


def _start(
    name: str, *arguments: str | os.PathLike[str], **options: Any
) -> subprocess.Popen[bytes]:
    program = find_program(name)
    try:
        return subprocess.Popen([program, *arguments], **options)
    except OSError as error:
        raise SetupError(f"{program} did not start: {error.strerror}. Install it again.") from error


def run_sinew(*arguments: str | os.PathLike[str]) -> list[str]:
    """Returns its warnings."""
    return _run(*arguments)[1]


def files_named_by(stage: Path) -> list[Path]:
    """The layers, clips and textures of a USD file. One that cannot be read names none."""
    try:
        return [Path(own) for own in json.loads(_run("check", stage, "--json")[0])["named_files"]]
    except InputError:
        return []


def _texts_by_level(said: bytes) -> defaultdict[str, list[str]]:
    """Each line is a ConsoleMessage, unless it is from the system's loader or a library."""
    texts = defaultdict(list)
    for line in said.splitlines():
        try:
            own = json.loads(line)
            texts[own["level"]].append(own["text"])
        except (ValueError, TypeError, KeyError):
            texts["foreign"].append(line.decode(errors="replace"))
    return texts


def _run(*arguments: str | os.PathLike[str]) -> tuple[bytes, list[str]]:
    """Returns its standard output and its warnings."""
    pipe = subprocess.PIPE
    with _start(
        "sinew", "--json-messages", *arguments, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe
    ) as process:
        printed, said = process.communicate()
    texts = _texts_by_level(said)
    if process.returncode == 0:
        return printed, texts["warning"]
    if texts["error"] and process.returncode in _ERRORS_BY_EXIT_CODE:
        raise _ERRORS_BY_EXIT_CODE[process.returncode](" ".join(texts["error"]))
    raise SetupError(
        f"The program sinew ended with status {process.returncode}. "
        + " ".join(texts["error"] + texts["foreign"])
    )


def _is_listening(path: bytes) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(path) == 0


def _stop(process: subprocess.Popen[bytes], folder: Path, owner: int) -> None:
    if os.getpid() != owner:  # A forked copy of this process is ending.
        return
    with process:
        process.kill()
    shutil.rmtree(folder, ignore_errors=True)


class LocalServer:
    """A sinewd on a socket that only this user can reach. It never outlives this process."""

    def __init__(self, threads: int) -> None:
        folder = Path(tempfile.mkdtemp(prefix="sinew-"))
        log, path = folder / "log", os.fsencode(folder / "socket")
        self.address = "unix:" + quote(path)
        try:
            if len(path) > _LONGEST_SOCKET_PATH:
                raise SetupError(f"{folder} is too long a path for a socket. Set a shorter TMPDIR.")
            with log.open("wb") as stream:
                process = _start(
                    "sinewd",
                    f"--listen={self.address}",
                    f"--threads={threads}",
                    "--until-eof",
                    "--drain-seconds=0",
                    stdin=subprocess.PIPE,
                    stdout=stream,
                    stderr=stream,
                    start_new_session=True,  # Ctrl-C is for the caller to handle.
                )
        except SetupError:
            shutil.rmtree(folder)
            raise
        self.stop = weakref.finalize(self, _stop, process, folder, os.getpid())
        give_up_at = time.monotonic() + 60
        while not _is_listening(path):
            if process.poll() is not None or time.monotonic() > give_up_at:
                said = log.read_text(errors="replace").strip()
                self.stop()
                raise SetupError(f"The program sinewd did not start: {said}")
            time.sleep(0.005)
