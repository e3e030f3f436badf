"""Merging one portrait into another, session by session.

A block's counts cannot be told apart by message. So a block is added only if none of its messages is counted yet, and
replaces one only if it holds all of that one's messages. Decisions are known by message, and always merge.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from understudy.portrait.blocks import messages_in, unpacked
from understudy.portrait.counts import Counts
from understudy.portrait.journal import Journal, MessageLine, as_text
from understudy.portrait.observation import digest

Outcome = Literal["same", "copied", "diverged", "forgotten"]
"""`diverged`: each portrait has counted messages that the other has not, so the receiving one keeps its counts."""


@dataclass(frozen=True)
class SessionPart:
    """A session, or some of a long one's journal, as plain data that can cross a network."""

    session: str
    journal: str
    block: str = ""
    """Only in a session's last part, so that its messages are not counted before all their decisions have come."""
    witness: str = ""
    """Of a session that was merged before. If the message that it names is gone, the session has been forgotten."""


@dataclass(frozen=True)
class StoredSession:
    """All that a portrait holds of one session."""

    name: str
    block: str
    lines: dict[str, list[MessageLine]]
    """By message."""

    @property
    def witness(self) -> str:
        """A digest of its first message's id."""
        return digest(messages_in(self.block.encode())[0] if self.block else next(iter(self.lines)))

    def parts(self, most_characters: int, witness: str = "") -> Iterator[SessionPart]:
        """The journal is cut between messages, since a message that has one line there is taken to have them all."""
        texts, size = list[str](), 0
        for text in map(as_text, self.lines.values()):
            if texts and size + len(text) > most_characters:
                yield SessionPart(self.name, "".join(texts), witness=witness)
                texts, size = [], 0
            texts.append(text)
            size += len(text)
        yield SessionPart(self.name, "".join(texts), self.block, witness)


def sessions_of(counts: Counts, journal: Journal) -> list[StoredSession]:
    lines = journal.by_session()
    return [
        StoredSession(name, bytes(counts.sessions.get(name, b"")).decode(), lines.get(name, {}))
        for name in sorted(counts.sessions.keys() | lines.keys())
    ]


class Merge:
    """What some parts add to a portrait."""

    def __init__(self, counts: Counts, journal: Journal, parts: Sequence[SessionPart]) -> None:
        self._counts, self._known = counts, journal.by_session()
        self.lines: list[MessageLine] = []
        self.blocks: dict[str, bytes] = {}
        self.outcomes = [self._take(part) for part in parts]

    def counts(self) -> Counts:
        counts = self._counts
        for session, block in self.blocks.items():
            if not set(counts.messages(session)).isdisjoint(messages_in(block)):
                counts = counts.without_session(session)
        return counts.with_blocks((session, unpacked(block)) for session, block in self.blocks.items())

    def _take(self, part: SessionPart) -> Outcome:
        counted, recorded = set(self._counts.messages(part.session)), self._known.get(part.session, {})
        if part.witness and not _is_among(part.witness, [*counted, *recorded]):
            return "forgotten"
        # A forgotten decision leaves a line for its message, which keeps it out here.
        offered = Journal.parse(part.journal.encode()).by_session().get(part.session, {})
        lines = [line for message, its_lines in offered.items() if message not in recorded for line in its_lines]
        self.lines += lines
        messages = set(messages_in(part.block.encode()) if part.block else ())
        if messages <= counted:
            return "copied" if lines else "same"
        if counted <= messages or counted.isdisjoint(messages):
            self.blocks[part.session] = part.block.encode()
            return "copied"
        return "diverged"


def _is_among(witness: str, messages: Iterable[str]) -> bool:
    return witness in map(digest, messages)
