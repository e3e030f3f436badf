"""Puts back the Markdown that a Telegram app turned into entities, where it changes what the words mean."""

import re
from collections.abc import Iterable

from understudy.spans import Span
from understudy.telegram import utf16

_QUOTES = ("blockquote", "expandable_blockquote")
_BLOCKS = (*_QUOTES, "pre")
_RESTORED = (*_BLOCKS, "code", "text_link")


def as_markdown(text: str, spans: Iterable[Span]) -> str:
    units = utf16.encode(text)
    restored = [span for span in spans if span.type in _RESTORED and span.length > 0]
    restored.sort(key=lambda span: (span.offset, -span.length, span.type not in _QUOTES))
    return _render(units, 0, len(units) // 2, restored)


def _render(units: bytes, start: int, end: int, spans: list[Span]) -> str:
    text = ""
    for span in spans:
        stop = span.offset + span.length
        if span.offset < start or stop > end:
            continue
        text += utf16.decode(units, start, span.offset)
        marked = _marked(units, span, spans)
        if span.type in _BLOCKS:
            # Markdown knows a block only on lines of its own.
            before = "\n" if text and not text.endswith("\n") else ""
            after = "\n" if stop < end and "\n" not in (marked[-1], utf16.decode(units, stop, stop + 1)) else ""
            marked = before + marked + after
        text += marked
        start = stop
    return text + utf16.decode(units, start, end)


def _marked(units: bytes, span: Span, spans: list[Span]) -> str:
    stop = span.offset + span.length
    if span.type in _QUOTES:
        quoted = _render(units, span.offset, stop, [inner for inner in spans if inner.type not in _QUOTES])
        return re.sub(r"(?m)^(?!\Z)", "> ", quoted)
    text = utf16.decode(units, span.offset, stop)
    if span.type == "text_link":
        return f"{text} ({span.url})" if span.url and span.url != text else text
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    if span.type == "pre":
        fence, body = ticks.ljust(3, "`"), text.removesuffix("\n")
        return f"{fence}{span.language or ''}\n{body}\n{fence}{text[len(body) :]}"
    pad = " " if "`" in (text[0], text[-1]) else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"
