"""The queue message that tells the tick that one of an owner's items is due."""

from understudy.storage.queues import QueueMessage


def tick_message(owner: int, kind: str, item: str, occasion: object, **more: object) -> QueueMessage:
    """Build the message for one due item. `occasion` goes into its id, so that the queue drops duplicates.

    Each reminder and Routine is a FIFO group of its own, so that a long Insight delays none of them.
    """
    group = f"{owner}/{kind}/{item}"
    return QueueMessage({"owner": owner, "kind": kind, "item": item, **more}, group, f"{group}/{occasion}")
