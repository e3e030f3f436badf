"""A stretch of formatting in a message. It is apart from `messages`, which the webhook's cold path does without."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    """A Telegram message entity. Offset and length count UTF-16 units."""

    type: str
    offset: int
    length: int
    url: str | None = None
    language: str | None = None
