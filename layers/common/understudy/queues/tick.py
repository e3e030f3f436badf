"""A message to the tick: one item of an owner's that has come due."""

from understudy.storage.queues import QueueMessage


def tick_message(owner: int, kind: str, item: str, occasion: object, **more: object) -> QueueMessage:
    """Each reminder and Routine is a group of its own, so that a long Insight delays none."""
    group = f"{owner}/{kind}/{item}"
    return QueueMessage({"owner": owner, "kind": kind, "item": item, **more}, group, f"{group}/{occasion}")
