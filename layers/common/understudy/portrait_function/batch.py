"""Working through a batch of queue messages, which may belong to several owners.

SQS counts a try against every message that is handed back, tried or not. So a failure holds back only its own owner's
later messages, and on its last try none: otherwise one bad message would take a forget command with it to the
dead-letter queue.
"""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

from understudy.clock import Deadline
from understudy.portrait_function import service
from understudy.queues.consuming import Delivery, consume, retry_soon
from understudy.queues.portrait import PortraitJob
from understudy.storage.queues import LAST_TRY

if TYPE_CHECKING:
    from understudy.wiring import Edges

Records = list[dict[str, Any]]


def serve_batch(edges: "Edges", records: Records, deadline: Deadline) -> dict[str, Any]:
    """Serve each owner's messages in order, and return Lambda's partial batch response."""
    groups: dict[str, Records] = {}
    for record in records:
        groups.setdefault(record["attributes"]["MessageGroupId"], []).append(record)
    failed = [record for group in groups.values() for record in _failed_of(edges, group, deadline)]
    return {"batchItemFailures": [{"itemIdentifier": record["messageId"]} for record in failed]}


def _failed_of(edges: "Edges", records: Records, deadline: Deadline) -> Records:
    """Serve one owner's messages, and return those that failed or have to wait behind one that did."""
    dead: Records = []
    waiting: Records = []
    for run in _runs(records):
        if waiting:
            waiting += run
        elif not _served(edges, run, deadline):
            (dead if _is_last_try(run[0]) else waiting).extend(run)
    if waiting[1:]:
        retry_soon(waiting[1:], edges, "portrait")
    return dead + waiting


def _runs(records: Records) -> Iterator[Records]:
    """Group consecutive turns, to be observed together. A turn on its last try goes alone, as does any other job."""
    for together, same in groupby(records, lambda record: _is_turn(record) and not _is_last_try(record)):
        run = list(same)
        yield from [run] if together else ([record] for record in run)


def _served(edges: "Edges", run: Records, deadline: Deadline) -> bool:
    def work(first: Delivery) -> None:
        jobs = [PortraitJob.from_message(json.loads(record["body"])) for record in run]
        if jobs[0].about == "turn":
            service.observe(edges, jobs, deadline)
        else:
            service.serve(edges, jobs[0], deadline, last=first.attempt >= LAST_TRY)

    return not consume({"Records": run[:1]}, edges, "portrait", work)["batchItemFailures"]


def _is_turn(record: dict[str, Any]) -> bool:
    try:
        return bool(json.loads(record["body"])["about"] == "turn")
    except (ValueError, KeyError, TypeError):
        return False


def _is_last_try(record: dict[str, Any]) -> bool:
    return int(record["attributes"]["ApproximateReceiveCount"]) >= LAST_TRY
