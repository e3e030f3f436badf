"""The portrait's buttons. All go through chat's queue, so that none overtakes a message."""

from datetime import timedelta
from typing import Literal

from understudy.errors import UserError
from understudy.messages import Button
from understudy.owners.owner import Owner
from understudy.owners.proposals import Proposal, open_proposal
from understudy.portrait_function.owner_portrait import ALL
from understudy.storage.keys import Kind
from understudy.storage.records import short_id

Purpose = Literal["forget", "search", "ingest", "evidence"]

OPEN_FOR = timedelta(hours=1)


def hold(owner: Owner, occasion: str, purpose: Purpose, **terms: str) -> str:
    """Store terms that do not fit in a button, and return their id.

    `occasion` goes into the id, so that a redelivery does not store a second copy.
    """
    proposal_id, expires = f"{purpose}-{short_id(occasion)}", owner.now() + OPEN_FOR
    owner.store.put(Proposal(id=proposal_id, action="portrait", terms=terms, expires=expires))
    return proposal_id


def held(owner: Owner, purpose: Purpose, proposal_id: str) -> dict[str, str]:
    """Return the terms that `hold` stored. Raise UserError if they are gone or were for another purpose."""
    if not proposal_id.startswith(f"{purpose}-"):
        raise UserError("chat.stale_button")
    return open_proposal(owner, "portrait", proposal_id).terms


def confirming(owner: Owner, occasion: str, purpose: Purpose, label: str, **terms: str) -> list[list[Button]]:
    """Store the terms, and return a row of two buttons that confirm and cancel them."""
    proposal_id = hold(owner, occasion, purpose, **terms)
    cancel = Button(owner.say("chat.cancel"), "dismiss", proposal_id)
    return [[Button(label, "portrait", f"{purpose}:{proposal_id}"), cancel]]


def close_after_forgetting(owner: Owner, token: str) -> None:
    """Delete what a forget leaves behind: open confirmations of the same thing, searches and storage's own copies.

    An earlier confirmation would now apply to newer data than its preview showed.
    """
    for proposal in owner.store.all(Proposal, "forget-"):
        if token in (ALL, proposal.terms["token"]):
            owner.store.delete(Proposal, proposal.id)
    # Expired ones too, which DynamoDB keeps for days: their words may be those of what was forgotten.
    owner.store.erase(Kind.PROPOSAL, "search-")
    owner.edges.erase_remains(owner.id, dead_letters=False)
