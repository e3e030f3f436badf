"""Reads a Telegram update into the little that the bot keeps of it.

This is on the webhook's cold path, so it needs only the standard library.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from understudy.spans import Span
from understudy.telegram.entities import as_markdown
from understudy.telegram.utf16 import well_formed
from understudy.texts import Language

Kind = Literal["text", "document", "unsupported"]
UPDATES = ("message", "callback_query", "my_chat_member")
"""The kinds of update that the bot asks Telegram for."""
_Fields = dict[str, Any]

_COMMAND = re.compile(r"/(\w+)(?:@\w+)?(\s.*)?", re.DOTALL)
# What a person can send besides text and files. Anything else is a service message, which nobody expects an answer to.
_UNSUPPORTED = frozenset(
    {"animation", "audio", "checklist", "contact", "dice", "game", "live_photo", "location", "paid_media", "photo"}
    | {"poll", "rich_message", "sticker", "story", "venue", "video", "video_note", "voice"}
)
_LAST_DATE = 2**37  # Within what datetime can hold.


@dataclass(frozen=True)
class Update:
    update_id: int
    owner: int
    """The sender, who has yet to be checked against the allow-list."""
    language: Language


@dataclass(frozen=True)
class Document:
    file_id: str
    name: str
    size: int
    """In bytes; 0 when Telegram does not say."""


@dataclass(frozen=True)
class Incoming(Update):
    message_id: int
    text: str
    """The text or caption, as Markdown."""
    kind: Kind = "text"
    edited: bool = False
    forwarded: bool = False
    """Not the sender's own words."""
    reply_to: int | None = None
    """Only the id: the text of the message replied to may be a guess, which must not come back in."""
    document: Document | None = None
    sent: int = 0
    """Unix time."""

    @property
    def command(self) -> tuple[str, str] | None:
        """The name and the rest. A forwarded command is someone else's wish, so it is none."""
        match = None if self.forwarded else _COMMAND.fullmatch(self.text.strip())
        return (match[1].lower(), (match[2] or "").strip()) if match else None


@dataclass(frozen=True)
class Tap(Update):
    tap_id: str
    message_id: int | None
    action: str
    argument: str


@dataclass(frozen=True)
class Presence(Update):
    blocked: bool
    sent: int = 0
    """Unix time."""


def parse_update(raw: object) -> Incoming | Tap | Presence | None:
    """None for all that needs no work: a malformed or unknown update, a group, a bot. Never raises."""
    update = _fields(raw)
    update_id = _number(update.get("update_id"))
    name = next((name for name in _READERS if name in update), "")
    body = _fields(update.get(name))
    sender = _fields(body.get("from"))
    owner = _number(sender.get("id"))
    if update_id is None or not owner or sender.get("is_bot"):
        return None
    russian = _text(sender.get("language_code")).lower().partition("-")[0] == "ru"
    return _READERS[name](Update(update_id, owner, "ru" if russian else "en"), body)


def _incoming(update: Update, message: _Fields, *, edited: bool = False) -> Incoming | None:
    message_id, sent, kind = _number(message.get("message_id")), _number(message.get("date")), _kind(message)
    if message_id is None or sent is None or sent > _LAST_DATE or kind is None or not _is_private(message, update):
        return None
    if edited and kind == "unsupported":
        return None  # A live location is edited every few seconds.
    text, entities = ("text", "entities") if kind == "text" else ("caption", "caption_entities")
    return Incoming(
        **vars(update),
        message_id=message_id,
        text=as_markdown(_text(message.get(text)), _spans(message.get(entities))),
        kind=kind,
        edited=edited,
        forwarded=any(message.get(name) is not None for name in ("forward_origin", "via_bot")),
        reply_to=_number(_fields(message.get("reply_to_message")).get("message_id")),
        document=_document(message) if kind == "document" else None,
        sent=sent,
    )


def _edited(update: Update, message: _Fields) -> Incoming | None:
    return _incoming(update, message, edited=True)


def _tap(update: Update, query: _Fields) -> Tap | None:
    tap_id, message = _text(query.get("id")), _fields(query.get("message"))
    if not tap_id or (message and not _is_private(message, update)):
        return None
    action, _, argument = _text(query.get("data")).partition(":")
    message_id = _number(message.get("message_id"))
    return Tap(**vars(update), tap_id=tap_id, message_id=message_id, action=action, argument=argument)


def _presence(update: Update, change: _Fields) -> Presence | None:
    status = _fields(change.get("new_chat_member")).get("status")
    if status not in ("kicked", "member") or not _is_private(change, update):
        return None
    return Presence(**vars(update), blocked=status == "kicked", sent=_number(change.get("date")) or 0)


_READERS: dict[str, Callable[[Update, _Fields], Incoming | Tap | Presence | None]] = {
    "message": _incoming,
    "edited_message": _edited,
    "callback_query": _tap,
    "my_chat_member": _presence,
}


def _is_private(holder: _Fields, update: Update) -> bool:
    chat = _fields(holder.get("chat"))
    return chat.get("type") == "private" and _number(chat.get("id")) == update.owner


def _kind(message: _Fields) -> Kind | None:
    if _text(message.get("text")):
        return "text"
    if not _UNSUPPORTED.isdisjoint(message):  # Before documents, because an animation also comes as one.
        return "unsupported"
    return "document" if _document(message).file_id else None


def _document(message: _Fields) -> Document:
    file = _fields(message.get("document"))
    return Document(_text(file.get("file_id")), _text(file.get("file_name")), _number(file.get("file_size")) or 0)


def _spans(entities: object) -> Iterator[Span]:
    for entity in map(_fields, entities if isinstance(entities, list) else ()):
        offset, length = _number(entity.get("offset")), _number(entity.get("length"))
        if offset is not None and length is not None:
            yield Span(
                _text(entity.get("type")), offset, length, _text(entity.get("url")), _text(entity.get("language"))
            )


def _fields(value: object) -> _Fields:
    return value if isinstance(value, dict) else {}


def _number(value: object) -> int | None:
    return value if type(value) is int and 0 <= value < 2**63 else None


def _text(value: object) -> str:
    return well_formed(value) if isinstance(value, str) else ""
