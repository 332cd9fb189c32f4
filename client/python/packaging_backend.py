"""Builds the package for pip (PEP 517) with nothing to download, since farms are often offline."""

import base64
import hashlib
import io
import re
import tarfile
import tomllib
import zipfile
from pathlib import Path

SOURCE = Path("client/python")
NOTICES = Path("THIRD-PARTY.md")
PROJECT = tomllib.loads(Path("pyproject.toml").read_text())["project"]
VERSION = re.findall(r'__version__ = "(.+)"', (SOURCE / "sinew/__init__.py").read_text())[0]
STEM = f"{PROJECT['name']}-{VERSION}"


def _package_files() -> list[Path]:
    kinds = (".py", ".typed", ".binpb", ".jsonc")
    return sorted(path for path in (SOURCE / "sinew").rglob("*") if path.suffix in kinds)


def _metadata() -> bytes:
    lines = [
        "Metadata-Version: 2.2",
        f"Name: {PROJECT['name']}",
        f"Version: {VERSION}",
        f"Summary: {PROJECT['description']}",
        f"Requires-Python: {PROJECT['requires-python']}",
        *(f"Requires-Dist: {need}" for need in PROJECT["dependencies"]),
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def _record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    about, name = f"{STEM}.dist-info", f"{STEM}-py3-none-any.whl"
    files = {path.relative_to(SOURCE).as_posix(): path.read_bytes() for path in _package_files()}
    files[f"{about}/{NOTICES.name}"] = NOTICES.read_bytes()
    files[f"{about}/METADATA"] = _metadata()
    files[f"{about}/WHEEL"] = (
        b"Wheel-Version: 1.0\nGenerator: sinew\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    )
    record = "".join(_record_line(*file) for file in files.items())
    files[f"{about}/RECORD"] = f"{record}{about}/RECORD,,\n".encode()
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    paths = [Path("pyproject.toml"), NOTICES, SOURCE / Path(__file__).name, *_package_files()]
    files = {path.as_posix(): path.read_bytes() for path in paths} | {"PKG-INFO": _metadata()}
    with tarfile.open(Path(sdist_directory, f"{STEM}.tar.gz"), "w:gz") as archive:
        for path, data in files.items():
            entry = tarfile.TarInfo(f"{STEM}/{path}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return f"{STEM}.tar.gz"
