"""Sinew's own programs: a private server, and the command that reads and writes files."""

import json
import os
import shutil
import subprocess
import tempfile
import time
import weakref
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sinew._errors import InputError, SetupError, SolveError

_EXIT_USAGE, _EXIT_BAD_INPUT, _EXIT_FAILED = 2, 3, 4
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
    prefix, said = "sinew: warning: ", _run(*arguments)[1]
    return [line.removeprefix(prefix) for line in said.splitlines() if line.startswith(prefix)]


def files_named_by(stage: Path) -> list[Path]:
    """The layers, clips and textures of a USD file. One that cannot be read names none."""
    try:
        return [Path(own) for own in json.loads(_run("check", stage, "--json")[0])["named_files"]]
    except InputError:
        return []


def _run(*arguments: str | os.PathLike[str]) -> tuple[str, str]:
    """Returns its standard output and its standard error."""
    pipe = subprocess.PIPE
    with _start("sinew", *arguments, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe) as process:
        printed, said = (own.decode(errors="replace") for own in process.communicate())
    if process.returncode != 0:
        text = said.split("sinew: error: ", 1)[-1].strip().removesuffix("Do not retry.").strip()
        if process.returncode in (_EXIT_USAGE, _EXIT_BAD_INPUT):
            raise InputError(text)
        if process.returncode == _EXIT_FAILED:
            raise SolveError(text)
        raise SetupError(f"The program sinew ended with status {process.returncode}. {text}")
    return printed, said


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
        log, socket = folder / "log", os.fsencode(folder / "socket")
        self.address = "unix:" + quote(socket)
        try:
            if len(socket) > _LONGEST_SOCKET_PATH:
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
        while b"event=listening" not in log.read_bytes():
            if process.poll() is not None or time.monotonic() > give_up_at:
                said = log.read_text(errors="replace").strip()
                self.stop()
                raise SetupError(f"The program sinewd did not start: {said}")
            time.sleep(0.005)
