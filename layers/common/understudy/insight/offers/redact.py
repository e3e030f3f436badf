"""Cuts secrets and personal ids out of text that may become public. Pure."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus

CUT = "[cut]"
_SHORTEST = 4
_SHAPES = re.compile(
    r"""
    \d{5,}(?::|%3A)[\w-]{20,}                       # a bot token
    | \b(?:sk|pk|rk|ghp|gho|xox\w|hf)[-_][\w-]{8,}  # a provider's key
    | \b(?:AKIA|ASIA)[A-Z0-9]{12,}
    | (?<=://)[^/\s@]+(?=@)                         # user:password in a URL
    | (?<=\?)[\w%-]+=\S*                            # a query string
    | (?<=bearer\s)\S+
    | [\w.+-]{1,64}@[\w-]+\.[\w.-]+
    | (?=[\w+=-]{0,64}\d)[\w+=-]{32,}               # anything else that looks like a key
    | \d{7,}                                        # Telegram and AWS account ids, phone numbers
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NAMED = re.compile(r"""((?:key|token|secret|password)\\?["']?\s*[:=]\s*\\?["']?)[^\s"'&,}]+""", re.IGNORECASE)


def redact(text: str, known: Iterable[str]) -> str:
    """Cut each known value in every form, then whatever has the shape of a secret or an id."""
    forms = {form for value in known for form in _forms(value) if len(form) >= _SHORTEST}
    if forms:
        text = re.sub("|".join(map(re.escape, sorted(forms, key=len, reverse=True))), CUT, text, flags=re.IGNORECASE)
    return _NAMED.sub(rf"\1{CUT}", _SHAPES.sub(CUT, text))


def _forms(value: str) -> Iterator[str]:
    for form in (value, *_in_base64(value)):
        yield from (form, quote(form), quote(form, safe=""), quote_plus(form))
        for escaped in (json.dumps(form)[1:-1], json.dumps(form, ensure_ascii=False)[1:-1]):
            yield from (escaped, escaped.replace("/", "\\/"))


def _in_base64(value: str) -> Iterator[str]:
    """Yield the ways in which the value can appear inside a longer base64 string.

    It has three spellings, by its offset. Their ends depend on the neighbouring bytes, so they are left off.
    """
    for offset, skip in ((0, 0), (1, 2), (2, 3)):
        raw = bytes(offset) + value.encode()
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            yield encode(raw).decode()[skip : len(raw) * 4 // 3]
