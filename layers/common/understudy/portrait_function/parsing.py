"""Parsing the text after /portrait. A shell's rules do not apply: an apostrophe or a quote is part of the words."""

import re

from understudy.errors import UserError
from understudy.portrait.commands import Command, PortraitRequest

# A phone turns two hyphens into a dash, and may capitalise what follows.
_FLAG = re.compile(r"(?<!\S)(?:--|[—–]-?)(all|outside|session|decision|yes|json)(?:=|(?!\S))", re.IGNORECASE)
_PREVIEWS: dict[str, Command] = {"session": "preview_session", "decision": "preview_decision", "all": "preview_all"}
# A name that is copied from an answer arrives in backticks.
_WRAPPING = "`\"'“”«»‘’ "


def read_request(text: str) -> PortraitRequest:
    flags = {flag.lower() for flag in _FLAG.findall(text)} - {"yes", "json"}
    name, words = [*_FLAG.sub("", text).strip().split(maxsplit=1), "", ""][:2]
    match name.lower(), words:
        case "", "" if not flags:
            return PortraitRequest("overview")
        case "style", "" if not flags:
            return PortraitRequest("style")
        case "decisions", _ if flags <= {"all"}:
            return PortraitRequest("history" if flags else "decisions", words, page=1)
        case "draft", _ if flags <= {"outside"}:
            return PortraitRequest("outside" if flags else "draft", words)
        case "forget", _:
            return _preview(flags, words.strip(_WRAPPING))
    raise UserError("portraitist.usage")


def _preview(flags: set[str], target: str) -> PortraitRequest:
    flag = flags.pop() if len(flags) == 1 else ""
    if flag not in _PREVIEWS or (flag == "all") == bool(target):
        raise UserError("portrait.forget_what")
    return PortraitRequest(_PREVIEWS[flag], target)
