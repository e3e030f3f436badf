"""Sending the home folder's portrait to a stack's portrait function, from memory and in pieces.

The ledger has two entries for a session. Once it has arrived, its witness shows for good whether the stack has since
forgotten it. Until then, the stack's dated marks do: any that is later than the one noted when its move began.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import get_args

from understudy.operations.move_ledger import Ledger
from understudy.owners.forgetting import marks
from understudy.portrait.merging import Outcome, SessionPart, StoredSession
from understudy.portrait_function.owner_portrait import tokens_over
from understudy.storage.store import Store

PIECE_BYTES = 4_000_000
"""Of JSON. Within Lambda's limit even if it does not shrink at all when packed."""
_BYTES_A_CHARACTER = 24  # Twelve for an escaped emoji, and as much again left for the session's counts.

Send = Callable[[Sequence[SessionPart]], list[Outcome]]


def move_portrait(sessions: Sequence[StoredSession], send: Send, store: Store, ledger: Ledger) -> Counter[Outcome]:
    """Gives the number of sessions with each outcome. `store` is the owner's on the stack."""
    known = marks(store)
    unbegun = [each.name for each in sessions if ledger.get(_begun(each.name)) is None]
    ledger.record({_begun(name): str(_last_forgotten(name, known)) for name in unbegun})
    outcomes: dict[str, list[Outcome]] = {each.name: [] for each in sessions}
    for piece in _pieces(_parts(sessions, ledger)):
        known = marks(store)
        kept = [part for part in piece if part.witness or not _forgotten_on_the_way(part.session, known, ledger)]
        sent = dict(zip(kept, send(kept), strict=True))
        for part in piece:
            outcomes[part.session].append(sent.get(part, "forgotten"))
    ledger.record({_arrived(each.name): each.witness for each in sessions if not ledger.get(_arrived(each.name))})
    return Counter(max(each, key=get_args(Outcome).index) for each in outcomes.values())


def _parts(sessions: Sequence[StoredSession], ledger: Ledger) -> Iterator[SessionPart]:
    for session in sessions:
        yield from session.parts(PIECE_BYTES // _BYTES_A_CHARACTER, ledger.get(_arrived(session.name)) or "")


def _pieces(parts: Iterable[SessionPart]) -> Iterator[list[SessionPart]]:
    piece, size = list[SessionPart](), 0
    for part in parts:
        length = len(json.dumps(asdict(part))) + len(", ")
        if piece and size + length > PIECE_BYTES:
            yield piece
            piece, size = [], 0
        piece.append(part)
        size += length
    if piece:
        yield piece


def _forgotten_on_the_way(session: str, known: Mapping[str, datetime], ledger: Ledger) -> bool:
    # Two of the stack's own dates are compared, so this machine's clock does not matter.
    return _last_forgotten(session, known) > float(ledger.get(_begun(session)) or 0)


def _last_forgotten(session: str, known: Mapping[str, datetime]) -> float:
    return max((known[token].timestamp() for token in tokens_over(session) if token in known), default=0)


def _begun(session: str) -> str:
    return f"portrait/begun/{session}"


def _arrived(session: str) -> str:
    return f"portrait/arrived/{session}"
