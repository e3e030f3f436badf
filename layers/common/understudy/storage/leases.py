"""Work that one invocation holds at a time: an owner's lock, and the claim on an update."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from understudy.storage.keys import Item, Kind, key
from understudy.storage.ports import Conflict, Held
from understudy.storage.records import Record
from understudy.storage.store import Store

LOCK_TIME = timedelta(minutes=20)
MARK_KEPT = timedelta(days=30)
"""Far beyond Telegram's day of retries and a dead letter's four."""


class LockLost(Exception):
    """The lock expired and was taken over, so this run may write nothing more."""


class Busy(Exception):
    """Another invocation is working on this update. It has to come again, in case that one dies."""


@dataclass(frozen=True)
class Lease:
    store: Store
    kind: Kind
    item_id: str
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    def take(self, time: timedelta) -> bool:
        now = self.store.clock.now()
        return self.store.table.leases.take(self._key, self.token, now, now + time, now + MARK_KEPT)

    def release(self) -> None:
        self.store.table.leases.release(self._key, self.token)

    def finish(self) -> None:
        self.store.table.leases.finish(self._key, self.token)

    def is_done(self) -> bool:
        return "done" in (self.store.table.get(self._key) or {})

    def commit(self, *, put: Sequence[Record] = (), delete: Sequence[Record] = ()) -> None:
        """Write only while this is still the holder."""
        try:
            self.store.commit(put=put, delete=delete, check=Held(self._key, self.token))
        except Conflict:
            raise LockLost from None

    @property
    def _key(self) -> Item:
        return key(self.kind, self.store.owner, self.item_id)


@contextmanager
def owner_lock(store: Store) -> Iterator[Lease | None]:
    """The owner's lock, or None for the loser."""
    lock = Lease(store, Kind.STATE, "lock")
    try:
        yield lock if lock.take(LOCK_TIME) else None
    finally:
        # Conditional on the token, so it is harmless for the loser, and frees a take that failed after taking effect.
        lock.release()


@contextmanager
def claim(store: Store, work_id: str, seconds: float) -> Iterator[bool]:
    """True if the work is this invocation's to do, False if it is done. Work that raises can be claimed again."""
    lease = Lease(store, Kind.UPDATE, work_id)
    try:
        mine = lease.take(timedelta(seconds=seconds + 1))
        if not mine and not lease.is_done():
            raise Busy
        yield mine
        if mine:
            lease.finish()
    except Exception:
        lease.release()
        raise
