"""decisions.jsonl: one line for each decision, each supersession, and each record that the owner removed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import to_json

from understudy.portrait.decisions.search import Index
from understudy.portrait.decisions.supersede import subject_of
from understudy.portrait.formats import JOURNAL, unreadable
from understudy.portrait.layers import Decision, GuessFenced
from understudy.portrait.observation import Observation, digest
from understudy.portrait.succession import DecisionLine, in_order, reconsidered, successors


@dataclass
class Supersede:
    """Derived from the records. Of several lines about one record, the last holds."""

    version: Literal[1]
    type: Literal["supersede"]
    id: str
    by: str | None


@dataclass
class Removed:
    """Stands where a wrong record stood, so that seeing its message again does not bring it back."""

    version: Literal[1]
    type: Literal["removed"]
    session: str
    message: str


Line = DecisionLine | Supersede | Removed
MessageLine = DecisionLine | Removed
"""What a message leaves in the journal. Supersede lines follow from these."""
_LINES = TypeAdapter(list[Annotated[Line, Field(discriminator="type")]])


def records_of(seen: Observation, position: int) -> Iterator[DecisionLine]:
    at = datetime.fromisoformat(seen.at) if seen.at else None
    for number, quote in enumerate(seen.quotes):
        yield DecisionLine(
            version=1,
            type="decision",
            id=digest(f"{seen.session}\0{seen.message}\0{number}"),
            quote=quote,
            session=seen.session,
            message=seen.message,
            at=at,
            place=(position, number),
            tools=seen.tools,
            keys=tuple(sorted(subject_of(quote).keys)),
        )


def as_text(lines: Iterable[Line]) -> str:
    return b"".join(map(_row, lines)).decode()


def _row(line: Line) -> bytes:
    return to_json(vars(line)) + b"\n"


class Journal:
    """Immutable: each change gives a new journal."""

    def __init__(self, body: bytes = b"", lines: Sequence[Line] = ()) -> None:
        self.body = body
        self._lines = lines

    @classmethod
    def parse(cls, body: bytes) -> "Journal":
        rows = [row for row in body.removeprefix(b"\xef\xbb\xbf").split(b"\n") if row.strip()]
        try:
            return cls(body, _LINES.validate_json(b"[%s]" % b",".join(rows)))
        except ValidationError as error:
            raise unreadable(JOURNAL, error) from None

    def decisions(self, words: str = "", *, superseded: bool = False) -> list[Decision]:
        """Best match first; with no words, oldest first."""
        records = [self._ordered[at] for at in self._index.search(words)] if words.strip() else self._ordered
        return [
            Decision(record.id, record.quote, record.session, record.at, record.tools, by)
            for record in records
            if (by := self._successors.get(record.id)) is None or superseded
        ]

    def sessions(self) -> set[str]:
        return {session for session, _ in self._messages}

    def by_session(self) -> dict[str, dict[str, list[MessageLine]]]:
        """Each session's lines, by message."""
        found: dict[str, dict[str, list[MessageLine]]] = {}
        lines: list[MessageLine] = [*self._ordered, *self._removed]
        for line in lines:
            found.setdefault(line.session, {}).setdefault(line.message, []).append(line)
        return found

    def count_in(self, session: str) -> int:
        return sum(record.session == session for record in self._records)

    def missing(self, records: Iterable[DecisionLine]) -> list[DecisionLine]:
        """Those whose message has left no line yet. An edited message has, so it adds nothing."""
        return [record for record in records if (record.session, record.message) not in self._messages]

    def appended(self, records: Sequence[DecisionLine]) -> "Journal":
        if not all(isinstance(record, DecisionLine) for record in records):
            raise GuessFenced("only the owner's own sentences enter the journal")
        new = in_order(records)
        now = successors(new, self._ordered, self._successors)
        changes = [
            Supersede(1, "supersede", record.id, now.get(record.id))
            for record in (*self._ordered, *new)
            if now.get(record.id) != self._successors.get(record.id)
        ]
        return self._extended(_after_their_causes(new, changes))

    def merged(self, lines: Sequence[MessageLine]) -> "Journal":
        """With another journal's lines about messages that this one does not know."""
        records = [line for line in lines if not isinstance(line, Removed)]
        return self.appended(records)._extended([line for line in lines if isinstance(line, Removed)])

    def without_session(self, session: str) -> "Journal":
        removed = [line for line in self._removed if line.session != session]
        return self._rewritten(lambda record: record.session != session, removed)

    def without_decision(self, decision: str) -> "Journal":
        marks = [Removed(1, "removed", gone.session, gone.message) for gone in self._records if gone.id == decision]
        return self._rewritten(lambda record: record.id != decision, [*self._removed, *marks])

    def _rewritten(self, keep: Callable[[DecisionLine], bool], removed: Sequence[Removed]) -> "Journal":
        kept = [record for record in self._ordered if keep(record)]
        now = reconsidered(kept, self._successors, [record for record in self._ordered if not keep(record)])
        marks = [Supersede(1, "supersede", record.id, now[record.id]) for record in kept if record.id in now]
        return Journal()._extended([*_after_their_causes(kept, marks), *removed])

    def _extended(self, lines: Sequence[Line]) -> "Journal":
        start = self.body + b"\n" if self.body and not self.body.endswith(b"\n") else self.body
        return Journal(b"".join([start, *map(_row, lines)]), [*self._lines, *lines])

    @cached_property
    def _records(self) -> list[DecisionLine]:
        return [line for line in self._lines if type(line) is DecisionLine]

    @cached_property
    def _removed(self) -> list[Removed]:
        return [line for line in self._lines if type(line) is Removed]

    @cached_property
    def _successors(self) -> dict[str, str]:
        latest = {line.id: line.by for line in self._lines if type(line) is Supersede}
        return {earlier: later for earlier, later in latest.items() if later}

    @cached_property
    def _messages(self) -> set[tuple[str, str]]:
        return {(line.session, line.message) for lines in (self._records, self._removed) for line in lines}

    @cached_property
    def _ordered(self) -> list[DecisionLine]:
        return in_order(self._records)

    @cached_property
    def _index(self) -> Index:
        return Index([record.quote for record in self._ordered])


def _after_their_causes(records: Sequence[DecisionLine], changes: Sequence[Supersede]) -> list[Line]:
    """Each supersede line follows the later of its two records, so one ingest and many turns write the same file."""
    place: dict[str | None, int] = {record.id: number for number, record in enumerate(records)}

    def position(line: DecisionLine | Supersede) -> int:
        return place.get(line.by, len(place)) if isinstance(line, Supersede) else place[line.id]

    lines: list[DecisionLine | Supersede] = [*records, *changes]
    return [*sorted(lines, key=position)]
