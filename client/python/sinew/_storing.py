"""Writes files whole, and knows a job that it wrote from one that someone may have edited."""

import contextlib
import errno
import hashlib
import os
import stat
import uuid
from pathlib import Path

from sinew._errors import SolveError


def write_whole(path: Path, data: bytes) -> None:
    """A symbolic link is written through, and a file that is replaced keeps its mode."""
    place = Path(os.path.realpath(path))
    draft = place.with_name(f".sinew-{uuid.uuid4().hex[:12]}.tmp")
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        mode = place.stat().st_mode if os.path.lexists(place) else None
        if mode is not None and not stat.S_ISREG(mode):
            raise OSError(errno.EEXIST, "It is not a plain file")
        if mode is not None and not mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
            raise OSError(errno.EACCES, "It is read-only")
        with draft.open("xb") as stream:
            if mode is not None:
                draft.chmod(stat.S_IMODE(mode))
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(place)
    except OSError as error:
        raise SolveError(
            f"{path} cannot be written ({error.strerror}). Check the folder and its free space."
        ) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def digest_of(path: Path) -> str | None:
    """None if there is no such file, or nothing in it."""
    try:
        data = path.read_bytes() if path.is_file() else b""
    except OSError as error:
        raise SolveError(f"{path} cannot be read ({error.strerror}). Check its mode.") from error
    return hashlib.sha256(data).hexdigest() if data else None


def _seal_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def write_sealed(path: Path, data: bytes) -> None:
    """Also leaves its digest beside it, which shows later whether it has been edited."""
    write_whole(path, data)
    write_whole(_seal_of(path), hashlib.sha256(data).hexdigest().encode())


def may_hold_edits(path: Path, data: bytes, known_digest: str | None) -> bool:
    """Whether the file is none of: absent, `data`, that of `known_digest`, or as it was sealed."""
    digest = digest_of(path)
    if digest is None or digest in (known_digest, hashlib.sha256(data).hexdigest()):
        return False
    with contextlib.suppress(OSError):
        return digest.encode() != _seal_of(path).read_bytes()
    return True
