"""An owner's first contact, and their blocking and unblocking of the bot."""

from understudy.owners.due import due_now
from understudy.owners.owner import Absence, Owner
from understudy.schedules import reminders, routines
from understudy.storage.keys import Kind
from understudy.storage.leases import MARK_KEPT
from understudy.storage.ports import Conflict
from understudy.storage.records import Record
from understudy.telegram.updates import Presence


class LastPresence(Record):
    """The newest block or unblock that Telegram has reported."""

    kind = Kind.BLOCKED

    id: str = "last"
    sent: int
    update_id: int


def note_presence(owner: Owner, update: Presence) -> None:
    """Record that the owner blocked or unblocked the bot. Updates may arrive out of order, so the newest one wins."""
    new = LastPresence(sent=update.sent, update_id=update.update_id, expires=owner.now() + MARK_KEPT)
    last = owner.store.get(LastPresence, new.id)
    if last and (last.sent, last.update_id) > (new.sent, new.update_id):
        return
    # If the two race, one fails here, and Telegram sends it again.
    owner.store.commit(swap=[new], put=[Absence()] if update.blocked else [])
    if not update.blocked:
        welcome(owner)


def welcome(owner: Owner) -> None:
    """Set up a new owner, or resume the schedules of one who has returned. Called for everything that they send.

    Either case makes the owner due at the tick's next firing.
    """
    if owner.is_new:
        try:
            owner.store.commit(swap=[owner.settings], put=[due_now(owner.now())])
        except Conflict:
            owner.settings = owner.reloaded().settings
        owner.is_new = False
    if owner.is_absent():
        # Resumed twice: first so that a crash here loses nothing, then for whatever the tick set aside in between.
        resume_schedules(owner)
        owner.store.commit(put=[due_now(owner.now())], delete=[Absence()])
        resume_schedules(owner)


def resume_schedules(owner: Owner) -> None:
    """Bring back the reminders and Routines that were set aside while the owner was absent or an item was damaged."""
    reminders.resume(owner)
    routines.replan(owner)
