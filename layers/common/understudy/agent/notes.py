"""The owner's notes."""

from collections.abc import Sequence
from datetime import datetime

from understudy.portrait.decisions.search import Index
from understudy.storage.keys import Kind
from understudy.storage.records import Record

FOUND = 8


class Note(Record):
    """A text that the owner asked to have saved."""

    kind = Kind.NOTE

    text: str
    at: datetime
    foreign: bool = False
    """Whether the turn that saved it held fetched or forwarded text. If so, reading it counts as reading that text."""


def search(notes: Sequence[Note], query: str) -> list[Note]:
    """Return the notes that best match the query, best first. With no query, return the newest."""
    ordered = sorted(notes, key=lambda note: note.at)
    if not query.strip():
        return ordered[::-1][:FOUND]
    return [ordered[position] for position in Index([note.text for note in ordered]).search(query)[:FOUND]]
