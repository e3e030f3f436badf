"""Which addresses the model may fetch. A URL can carry data out, so foreign text must not get to compose one."""

import re
from dataclasses import dataclass, field

_ADDRESS = re.compile(r"https?://[^\s<>\"'`«»]+|(?<![\w@./-])(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}(?:/[^\s<>\"'`«»]*)?")


@dataclass
class Addresses:
    """The addresses that stand verbatim in what the turn has read."""

    _seen: set[str] = field(default_factory=set)

    def read(self, text: str) -> None:
        for found in _ADDRESS.findall(text):
            # A sentence's punctuation, or a bracket around the address, may or may not be part of it.
            self._seen |= {_plain(found), _plain(found.rstrip(".,;:!?")), _plain(found.rstrip(".,;:!?)]}"))}

    def hold(self, url: str) -> bool:
        """The whole address counts: a piece of one would let the cut carry data."""
        return _plain(url) in self._seen


def _plain(url: str) -> str:
    return re.sub(r"^https?://", "", url.strip()).removesuffix("/")
