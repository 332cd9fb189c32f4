"""Sinew's own programs: a private server, and the command that reads and writes files."""

import os
import shutil
import subprocess
import tempfile
import time
import weakref
from pathlib import Path

from sinew._errors import InputError, SetupError, SolveError

_EXIT_USAGE, _EXIT_BAD_INPUT = 2, 3


def find_program(name: str) -> str:
    """In the folder that SINEW_BIN names, or else on PATH."""
    path = shutil.which(name, path=os.environ.get("SINEW_BIN") or None)
    if path is None:
        raise SetupError(
            f"The program {name} was not found. Install Sinew's package, or put its folder on PATH or in SINEW_BIN."
        )
    return path


def run_sinew(*arguments: str | os.PathLike[str]) -> list[str]:
    """Returns its warnings."""
    done = subprocess.run(
        [find_program("sinew"), *arguments], capture_output=True, text=True, errors="replace"
    )
    if done.returncode != 0:
        text = (
            done.stderr.split("sinew: error: ", 1)[-1].strip().removesuffix("Do not retry.").strip()
        )
        raise (InputError if done.returncode in (_EXIT_USAGE, _EXIT_BAD_INPUT) else SolveError)(
            text
        )
    prefix = "sinew: warning: "
    return [
        line.removeprefix(prefix) for line in done.stderr.splitlines() if line.startswith(prefix)
    ]


def _stop(process: "subprocess.Popen[bytes]", folder: Path) -> None:
    process.kill()
    process.communicate()
    shutil.rmtree(folder, ignore_errors=True)


class LocalServer:
    """A sinewd on a socket that only this user can reach. It ends with this process at the latest."""

    def __init__(self, threads: int) -> None:
        program = find_program("sinewd")
        folder = Path(tempfile.mkdtemp(prefix="sinew-"))
        self.address = f"unix:{folder / 'socket'}"
        with open(folder / "log", "wb") as log:
            process = subprocess.Popen(
                [
                    program,
                    "--listen",
                    self.address,
                    "--until-eof",
                    "--drain-seconds",
                    "0",
                    "--threads",
                    str(threads),
                ],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.stop = weakref.finalize(self, _stop, process, folder)
        give_up_at = time.monotonic() + 60
        while "event=listening" not in (folder / "log").read_text(errors="replace"):
            if process.poll() is not None or time.monotonic() > give_up_at:
                said = (folder / "log").read_text(errors="replace")
                self.stop()
                raise SetupError(f"{program} did not start: {said.strip()}")
            time.sleep(0.005)
