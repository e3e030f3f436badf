"""A few named objects with conditional writes: the port, a cache over it, and the objects in a folder."""

import fcntl
import os
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from understudy.errors import UserError
from understudy.storage.files import make_private_folder

T = TypeVar("T")
_BUFFER = 256 * 1024


class ObjectChanged(Exception):
    """The object is no longer the one that was read. A retried write may also be losing to its own first try."""


@dataclass(frozen=True)
class Stored:
    etag: str
    body: bytes | None
    """None when the reader already has this ETag."""


class Objects(Hashable, Protocol):
    def read(self, name: str, unless: str | None = None) -> Stored | None:
        """None if there is no such object. The body is left out if the ETag is still `unless`."""
        ...

    def write(self, name: str, chunks: Iterable[bytes], etag: str | None) -> str:
        """Replace the object with this ETag, or with None create it. Returns the new ETag, or raises ObjectChanged."""
        ...

    def delete(self, name: str) -> bool:
        """Erase the object, whatever it holds. Returns whether there was one."""
        ...


@dataclass(frozen=True)
class Loaded(Generic[T]):
    value: T
    etag: str | None


class Cached(Generic[T]):
    """One object as an immutable value. Every load asks the store, but fetches and parses only what has changed."""

    def __init__(
        self, objects: Objects, name: str, empty: T, parse: Callable[[bytes], T], dump: Callable[[T], Iterable[bytes]]
    ) -> None:
        self._objects, self._name, self._parse, self._dump = objects, name, parse, dump
        self._last = self._absent = Loaded(empty, None)

    def load(self) -> Loaded[T]:
        stored = self._objects.read(self._name, unless=self._last.etag)
        if stored is None:
            self._last = self._absent
        elif stored.body is not None:
            self._last = Loaded(self._parse(stored.body), stored.etag)
        return self._last

    def save(self, value: T, over: Loaded[T]) -> None:
        self._last = Loaded(value, self._objects.write(self._name, self._dump(value), over.etag))

    def delete(self) -> bool:
        self._last = self._absent
        return self._objects.delete(self._name)


class FolderObjects:
    """Files that only their owner can read. Writers lock the folder itself, so there is no lock file."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # One fixed name, so that whoever takes the lock next clears away what a killed writer left.
        self._unfinished = folder / ".unfinished"

    def read(self, name: str, unless: str | None = None) -> Stored | None:
        with self._explained():
            try:
                with (self._folder / name).open("rb") as file:
                    etag = _etag(os.fstat(file.fileno()))
                    return Stored(etag, None if etag == unless else file.read())
            except FileNotFoundError:
                return None

    def write(self, name: str, chunks: Iterable[bytes], etag: str | None) -> str:
        path = self._folder / name
        with self._explained():
            make_private_folder(self._folder)
            with self._locked() as folder:
                if (_etag(path.stat()) if path.exists() else None) != etag:
                    raise ObjectChanged(name)
                os.fchmod(folder, 0o700)
                self._write_unfinished(chunks)
                self._unfinished.replace(path)
                return _etag(path.stat())

    def delete(self, name: str) -> bool:
        path = self._folder / name
        with self._explained():
            if not self._folder.exists():
                return False
            with self._locked():
                existed = path.exists()
                path.unlink(missing_ok=True)
                return existed

    def _write_unfinished(self, chunks: Iterable[bytes]) -> None:
        with open(self._unfinished, "wb", _BUFFER, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.writelines(chunks)
            file.flush()
            # The kernel's own stamp moves in steps of milliseconds and inodes are reused: an ETag could come back.
            os.utime(file.fileno(), ns=(time.time_ns(),) * 2)
            os.fsync(file.fileno())

    @contextmanager
    def _locked(self) -> Iterator[int]:
        folder = os.open(self._folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            try:
                yield folder
            finally:
                self._unfinished.unlink(missing_ok=True)
        finally:
            os.close(folder)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError("portrait.folder_failed", folder=self._folder, cause=error.strerror) from error


def _etag(status: os.stat_result) -> str:
    return f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}"
