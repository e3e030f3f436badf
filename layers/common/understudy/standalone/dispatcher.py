"""The main loop: it fires the schedule each minute, and hands queued messages to the handlers, each in a thread."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from understudy.logs import log_failure
from understudy.standalone.home import Home
from understudy.standalone.housekeeping import Housekeeping
from understudy.standalone.inbox import INBOX, post_update
from understudy.standalone.instances import Instances
from understudy.standalone.lock import note_firing
from understudy.storage.sqlite.database import DatabaseFailed
from understudy.storage.sqlite.queues import Group, SqsRecord
from understudy.storage.sqlite.table import SqliteLeases
from understudy.template.functions import SCHEDULE_EVENT

MOST_AT_ONCE = 32
"""Invocations of each function."""
# A sleeping laptop stops every timer, so the clock is looked at this often and never waited for.
_LOOK_SECONDS = 0.5
_OVERRUN_SECONDS = 30
_FINISH_SECONDS = 3


class Network(Protocol):
    """Whether a reply could be sent. Work waits while it could not, and so spends none of its tries."""

    def is_up(self) -> bool: ...

    def doubt(self) -> None:
        """Something failed, perhaps for want of the network."""
        ...


@dataclass(frozen=True)
class _Batch:
    queue: str
    records: list[SqsRecord]
    give_up_at: float
    """In real time that stands still while the machine sleeps."""


class Dispatcher:
    """Only the process that holds the folder's lock may make one."""

    def __init__(self, home: Home, instances: Instances, network: Network, serves: Callable[[int], bool]) -> None:
        self._home, self._instances, self._network = home, instances, network
        self._serves = serves
        self._housekeeping = Housekeeping(home)
        self._wake = threading.Event()
        self._stopping = False
        self._running: dict[threading.Thread, _Batch] = {}
        self._minute: float | None = None
        home.messages.on_added = self._wake.set
        # Otherwise the work of a killed process would wait out its claims, and use up its tries on them.
        SqliteLeases(home.database).release_abandoned()
        home.messages.fail_running()

    def run(self) -> None:
        """Serve until `stop`. Work in hand then gets a moment to finish; the next start does the rest again."""
        while not self._stopping:
            self._wake.clear()
            self.step()
            self._wake.wait(_LOOK_SECONDS)
        ends = time.monotonic() + _FINISH_SECONDS
        for thread in self._running:
            thread.join(max(0, ends - time.monotonic()))

    def stop(self) -> None:
        """It takes no lock, so a signal's handler may call it."""
        self._stopping = True

    def step(self) -> None:
        """Fire the schedule if a new minute has begun, and start all the work that can start."""
        # However many minutes were missed, one firing finds all that is due.
        if (minute := self._home.clock.now().timestamp() // 60) != self._minute:
            self._minute = minute
            self._each_minute()
        self._forget_ended()
        busy = Counter(batch.queue for batch in self._running.values())
        for group in self._home.messages.ready():
            if self._serves(group.owner) and busy[group.queue] < MOST_AT_ONCE and self._network.is_up():
                busy[group.queue] += 1
                self._start(group)

    def _each_minute(self) -> None:
        self._housekeeping.run()
        self._instances.close_spare()
        self._instances.invoke("tick", SCHEDULE_EVENT)
        note_firing(self._home.folder, self._home.clock.now())

    def _forget_ended(self) -> None:
        """A thread cannot be killed. One that overruns its time is left to itself, and its batch counts as failed."""
        for thread, batch in list(self._running.items()):
            if not thread.is_alive():
                del self._running[thread]
            elif time.monotonic() > batch.give_up_at:
                del self._running[thread]
                self._home.messages.settle(batch.records, {record["messageId"] for record in batch.records})

    def _start(self, group: Group) -> None:
        spec = self._instances.specs[group.queue]
        if records := self._home.messages.take(group, spec.batch_size or 1):
            batch = _Batch(group.queue, records, time.monotonic() + spec.timeout + _OVERRUN_SECONDS)
            thread = threading.Thread(target=self._work, args=(batch,), name=group.queue, daemon=True)
            self._running[thread] = batch
            thread.start()

    def _work(self, batch: _Batch) -> None:
        # The database refuses the main loop's next call in the same words, and that ends the process.
        with suppress(DatabaseFailed):
            if failed := self._deliver(batch):
                self._network.doubt()
            self._home.messages.settle(batch.records, failed)
        self._wake.set()

    def _deliver(self, batch: _Batch) -> set[str]:
        """The ids of the messages that failed."""
        try:
            if batch.queue != INBOX:
                answer = self._instances.invoke(batch.queue, {"Records": batch.records})
                return {each["itemIdentifier"] for each in answer["batchItemFailures"]}
            if post_update(self._home, self._instances, batch.records[0]):
                return set()
        except Exception as error:  # noqa: BLE001  A thread would print its message, which may quote the owner.
            log_failure(error, queue=batch.queue)
        return {record["messageId"] for record in batch.records}
