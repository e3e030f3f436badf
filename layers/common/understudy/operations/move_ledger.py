"""What earlier moves took from this home folder to one stack."""

import hashlib
import uuid
from collections.abc import Mapping

from understudy.storage.sqlite.database import Database


class Ledger:
    """The revision of each thing as it was moved. A name may hold the owner's words, so only its hash is stored."""

    def __init__(self, database: Database, target: str, owner: int) -> None:
        self._database, self._whose = database, (target, owner)
        select = "SELECT key_hash, revision FROM moved WHERE target = ? AND owner = ?"
        self._revisions: dict[str, str] = dict(database.rows(select, self._whose))

    @property
    def id(self) -> str:
        """Tells this folder's moves from another's."""
        if self.get("id") is None:
            self.record({"id": uuid.uuid4().hex})
        return self._revisions[hashed("id")]

    def get(self, name: str) -> str | None:
        return self._revisions.get(hashed(name))

    def record(self, revisions: Mapping[str, str]) -> None:
        self.record_hashed({hashed(name): revision for name, revision in revisions.items()})

    def record_hashed(self, revisions: Mapping[str, str]) -> None:
        with self._database.transaction():
            for row in revisions.items() - self._revisions.items():
                self._database.change("REPLACE INTO moved VALUES (?, ?, ?, ?)", (*self._whose, *row))
        self._revisions.update(revisions)


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
