"""The lock that lets only one process serve a folder. The kernel frees it however that process ends."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from understudy.errors import UserError
from understudy.standalone.folder import LOCK
from understudy.storage.files import explained, make_private_folder

_TRIES, _PAUSE = 10, 0.05


@contextmanager
def serving_alone(folder: Path) -> Iterator[None]:
    """Hold the lock, or refuse because another process does."""
    with explained(folder):
        make_private_folder(folder)
        handle = os.open(folder / LOCK, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        _take(handle, folder)
        yield
    finally:
        os.close(handle)


def note_firing(folder: Path, at: datetime) -> None:
    """The lock file's date is that of the timer's last firing, so that an idle minute writes nothing else."""
    with suppress(OSError):
        os.utime(folder / LOCK, (at.timestamp(),) * 2)


def last_firing(folder: Path) -> datetime | None:
    """When the timer of the process that serves this folder last fired. None if none is running."""
    with explained(folder / LOCK), suppress(FileNotFoundError), (folder / LOCK).open("rb") as file:
        if not _locks(file.fileno(), fcntl.LOCK_SH):
            return datetime.fromtimestamp(os.fstat(file.fileno()).st_mtime, UTC)
    return None


def _take(handle: int, folder: Path) -> None:
    for _ in range(_TRIES):  # `last_firing` holds it for an instant.
        if _locks(handle, fcntl.LOCK_EX):
            return
        time.sleep(_PAUSE)
    raise UserError("standalone.already_running", folder=folder)


def _locks(handle: int, how: int) -> bool:
    try:
        fcntl.flock(handle, how | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
