"""When an owner's tick next runs. It is an item of its own, so that any function may bring it forward."""

import uuid
from datetime import datetime

from understudy.storage.keys import Kind
from understudy.storage.records import Record
from understudy.storage.store import Store

TICK = "tick"


class Due(Record):
    """The item that says when the owner's tick next runs."""

    kind = Kind.DUE

    id: str = TICK
    stamp: str = ""
    """A value that changes with every write, so that a run cannot postpone a time that was set while it worked."""


def bring_forward(store: Store) -> None:
    """Make the owner's tick run at the next firing."""
    store.put(due_now(store.clock.now()))


def due_now(now: datetime) -> Due:
    """Build the item that makes the owner due, for a caller to write along with its own records."""
    return Due(due_at=now, stamp=uuid.uuid4().hex)


def put_off(store: Store, seen: Due | None, until: datetime | None) -> None:
    """Set the next run, unless the tick was brought forward since `seen` was read."""
    stamp, later = seen.stamp if seen else "", Due(due_at=until, stamp=uuid.uuid4().hex)
    store.change(Due, TICK, lambda due: later if due and due.stamp == stamp else None)
