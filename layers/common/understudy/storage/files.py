"""Secrets and settings as files that only their owner can read."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from understudy.errors import UserError
from understudy.storage.secrets import FRESH_SECONDS


@dataclass(frozen=True)
class FileSecrets:
    """One file for each secret. It is read each time, so a new value counts at once."""

    folder: Path
    given: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Values from the environment. They win over the files, and are never written."""

    def get(self, name: str, max_age: float = FRESH_SECONDS) -> str:
        return self.given[name] if name in self.given else read_private(self._path(name)).strip()

    def put(self, name: str, value: str) -> None:
        write_private(self._path(name), value)

    def erase(self, folder: str) -> None:
        with explained(self._path(folder)), suppress(FileNotFoundError):
            shutil.rmtree(self._path(folder))

    def names(self, folder: str) -> list[str]:
        """Of every secret under this path."""
        files = (path for path in self._path(folder).rglob("[!.]*") if path.is_file())
        return sorted(path.relative_to(self.folder).as_posix() for path in files)

    def _path(self, name: str) -> Path:
        if not {"", ".", ".."}.isdisjoint(name.split("/")):
            raise ValueError("a secret's name is a path inside the folder")
        return self.folder / name


def read_private(path: Path) -> str:
    """The file's text, or "" if there is no such file."""
    with explained(path), suppress(FileNotFoundError):
        return path.read_text("utf-8-sig")
    return ""


def write_private(path: Path, text: str) -> None:
    """Replace the file whole or not at all. It gets mode 0600, and each new folder above it 0700."""
    with explained(path):
        make_private_folder(path.parent)
        handle, unfinished = tempfile.mkstemp(prefix=".", dir=path.parent)
        try:
            with os.fdopen(handle, "w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(handle)
            Path(unfinished).replace(path)
        finally:
            Path(unfinished).unlink(missing_ok=True)


def make_private_folder(folder: Path) -> None:
    for each in (*reversed(folder.parents), folder):
        if not each.is_dir():
            each.mkdir(0o700, exist_ok=True)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a failure to read or write into a line that names the path."""
    try:
        yield
    except UnicodeDecodeError:
        raise UserError("local.script_not_utf8", path=path) from None
    except OSError as error:
        raise UserError("standalone.unusable", path=path, why=error.strerror) from None
