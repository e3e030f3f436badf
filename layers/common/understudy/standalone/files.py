"""The home's files as a handler sees them.

A command shows a file's failure to the person who typed it. A handler would send it to the owner and take the work for
done, so here it becomes a failed call, which is tried again as one to AWS would be.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from understudy.errors import UserError
from understudy.logs import logger
from understudy.storage.objects import Objects, Stored
from understudy.storage.ports import Secrets
from understudy.storage.secrets import FRESH_SECONDS


class FileFailed(Exception):
    """A secret or a portrait's file could not be read or written."""


@dataclass(frozen=True)
class HandlerSecrets:
    _secrets: Secrets

    def get(self, name: str, max_age: float = FRESH_SECONDS) -> str:
        with _as_failed_call():
            return self._secrets.get(name, max_age)

    def put(self, name: str, value: str) -> None:
        with _as_failed_call():
            self._secrets.put(name, value)

    def erase(self, folder: str) -> None:
        with _as_failed_call():
            self._secrets.erase(folder)


@dataclass(frozen=True)
class HandlerObjects:
    _objects: Objects

    def read(self, name: str, unless: str | None = None) -> Stored | None:
        with _as_failed_call():
            return self._objects.read(name, unless)

    def write(self, name: str, chunks: Iterable[bytes], etag: str | None) -> str:
        with _as_failed_call():
            return self._objects.write(name, chunks, etag)

    def delete(self, name: str) -> bool:
        with _as_failed_call():
            return self._objects.delete(name)


@contextmanager
def _as_failed_call() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        logger.error(error.say("en"))  # It names only a path and the system's reason.
        raise FileFailed from None
