"""Working through the messages of an SQS event."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from understudy.logs import log_failure
from understudy.owners import problems
from understudy.storage.queues import LAST_TRY
from understudy.storage.store import Store

if TYPE_CHECKING:
    from understudy.wiring import Edges, QueueName

_LONGEST_TRY = timedelta(minutes=10)


@dataclass(frozen=True)
class Delivery:
    """A queue message as it was received: its body, and which try this is, counting from 1."""

    body: dict[str, Any]
    attempt: int

    @property
    def owner(self) -> int:
        return int(self.body["owner"])


def consume(
    event: Mapping[str, Any], edges: "Edges", queue: "QueueName", work: Callable[[Delivery], None]
) -> dict[str, Any]:
    """Do `work` for each message, and return Lambda's partial batch response.

    The first message that fails goes back to the queue with all that follow it, which keeps a FIFO queue's order.
    """
    records = event["Records"]
    for position, record in enumerate(records):
        try:
            delivery = Delivery(json.loads(record["body"]), int(record["attributes"]["ApproximateReceiveCount"]))
            _attempt(delivery, edges, queue, work)
        except Exception as error:  # noqa: BLE001  Lambda would log its message, which may quote the owner.
            log_failure(error, queue=queue, message_id=record["messageId"])
            return retry_soon(records[position:], edges, queue)
    return {"batchItemFailures": []}


def retry_soon(records: list[dict[str, Any]], edges: "Edges", queue: "QueueName") -> dict[str, Any]:
    """Have the messages delivered again shortly, and return the batch response that marks them as failed."""
    edges.count("Failures")
    # If this fails too, the messages come back after the visibility timeout.
    with suppress(Exception):
        for record in records:
            edges.queue(queue).retry_soon(record["receiptHandle"])
    return {"batchItemFailures": [{"itemIdentifier": record["messageId"]} for record in records]}


def _attempt(delivery: Delivery, edges: "Edges", queue: "QueueName", work: Callable[[Delivery], None]) -> None:
    if delivery.attempt < LAST_TRY:
        work(delivery)
        return
    # A try that is killed cannot report anything, so the dead letter is recorded first and withdrawn on success.
    store = Store(edges.table, delivery.owner, edges.clock)
    expected = problems.expect(store, "dead_letter", queue, _LONGEST_TRY)
    try:
        work(delivery)
    except Exception:
        problems.report(store, "dead_letter", queue)
        raise
    if expected:
        problems.resolve(store, "dead_letter", queue)
