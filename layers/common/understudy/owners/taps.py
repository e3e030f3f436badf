"""The two ways of answering a tap."""

from contextlib import suppress

from understudy.messages import Message, Text
from understudy.owners.owner import Owner
from understudy.telegram.errors import NotSent
from understudy.telegram.updates import Tap


def redraw(owner: Owner, tap: Tap, message: Message | Text) -> None:
    """Edit the tapped message in place, or send a new one if it can no longer be edited."""
    if tap.message_id is not None:
        with suppress(NotSent):
            owner.edges.telegram.edit(owner.id, tap.message_id, message)
            return
    owner.send(message)


def settle(owner: Owner, tap: Tap, message: Message | Text | None = None) -> None:
    """Take the buttons off the tapped message, and send `message`, if given, as the outcome."""
    if tap.message_id is not None:
        owner.edges.telegram.clear_buttons(owner.id, tap.message_id)
    if message is not None:
        owner.send(message)
