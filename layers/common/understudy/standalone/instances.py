"""Running the handlers as Lambda does: each invocation has an instance to itself, and idle instances are reused."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from understudy import texts
from understudy.clock import Clock, Deadline
from understudy.standalone.edges import HomeEdges
from understudy.template.document import Template
from understudy.template.functions import Handler, TimedInvocation, function_specs

_IDLE_SECONDS = 120


@dataclass
class _Instance:
    handler: Handler
    edges: HomeEdges
    last_used: float = 0


class Instances:
    """No connection or sandbox is shared by two invocations, so a slow one holds up no other."""

    def __init__(self, new_edges: Callable[[str], HomeEdges], clock: Clock) -> None:
        self.specs = function_specs(Template())
        self._new_edges, self._clock = new_edges, clock
        self._idle: dict[str, list[_Instance]] = {name: [] for name in self.specs}
        self._lock = threading.Lock()
        # One of each now, so that a bad setting is an error at the start, and no two threads import at once.
        for name, idle in self._idle.items():
            idle.append(self._start(name))

    def invoke(self, name: str, event: dict[str, Any]) -> Any:
        with self._lock:
            instance = self._idle[name].pop() if self._idle[name] else self._start(name)
        try:
            with texts.for_standalone():
                return instance.handler(event, TimedInvocation(Deadline.after(self._clock, self.specs[name].timeout)))
        finally:
            instance.last_used = self._clock.monotonic()
            with self._lock:
                self._idle[name].append(instance)

    def close_spare(self) -> None:
        """Give back the memory of a busy spell. The last used instance of each function stays."""
        oldest = self._clock.monotonic() - _IDLE_SECONDS
        with self._lock:
            for idle in self._idle.values():
                while len(idle) > 1 and idle[0].last_used < oldest:
                    idle.pop(0).edges.close()

    def close(self) -> None:
        with self._lock:
            for idle in self._idle.values():
                while idle:
                    idle.pop().edges.close()

    def _start(self, name: str) -> _Instance:
        edges = self._new_edges(name)
        return _Instance(self.specs[name].load(edges), edges)
