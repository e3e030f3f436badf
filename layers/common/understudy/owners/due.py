"""When an owner's tick next runs. It is an item of its own, so that any function may bring it forward."""

import uuid
from datetime import datetime

from understudy.storage.keys import Kind
from understudy.storage.records import Record
from understudy.storage.store import Store

TICK = "tick"


class Due(Record):
    kind = Kind.DUE

    id: str = TICK
    stamp: str = ""
    """New with every write, so that a run cannot put off what was brought forward, or set by a later run, meanwhile."""


def bring_forward(store: Store) -> None:
    store.put(due_now(store.clock.now()))


def due_now(now: datetime) -> Due:
    return Due(due_at=now, stamp=uuid.uuid4().hex)


def put_off(store: Store, seen: Due | None, until: datetime | None) -> None:
    """Set the next run, unless the tick was brought forward since `seen` was read."""
    stamp, later = seen.stamp if seen else "", Due(due_at=until, stamp=uuid.uuid4().hex)
    store.change(Due, TICK, lambda due: later if due and due.stamp == stamp else None)
