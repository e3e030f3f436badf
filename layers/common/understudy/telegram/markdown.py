"""Shows a model's Markdown in Telegram without losing any of its text.

Markdown reads much ordinary text as markup: `<b>` is dropped as HTML, and `2*3*4` comes out as 234. So such characters
are swapped for private-use ones during the conversion. Each is one UTF-16 unit like the original, so the offsets hold.
"""

import re
from itertools import filterfalse

from telegramify_markdown import RenderConfig, convert

from understudy.messages import Rich
from understudy.spans import Span
from understudy.telegram.utf16 import well_formed

_MARKS = "<$&|*_]\\"
_LITERAL = re.compile(
    r"""
      (?P<escape> \\[*_`\#|~<>$] )
    | \\                                          # paths, regular expressions and LaTeX
    | <(?!https?://[^\s<>]+>)                     # HTML, but not an autolink
    | [$&]                                        # prices are not mathematics, and &amp; is not &
    | \|\|+                                       # "or", not a spoiler
    | (?<=[\w)%$€£₽])\*(?=[\w($€£]|-\d)           # products
    | (?<=[\w)])\*\*(?=\d)                        # powers
    | (?<!\*)\*(?=\.\w)                           # *.py
    | (?m:^\*$)                                   # a lone asterisk, not an empty list
    | \b__[a-z0-9_]{1,40}__\b                     # __init__
    | \](?=:|\((?!https?://))                     # handlers[0](event), and links that Telegram cannot open
    """,
    re.VERBOSE,
)
_TABLE_ROW = re.compile(r"(?m)^ *\|.*")
# A model stuck in a loop writes "- - - - ...". As nested lists, its indentation would grow with the square of that.
_DEEP_NESTING = re.compile(r"(?:(?:[-+*]|\d{1,9}[.)])[ \t][ \t>]{0,20}){10}")
_WORD = re.compile(r"[^\W_]+")


def from_markdown(text: str) -> Rich:
    text = well_formed(text)
    if _DEEP_NESTING.search(text):
        return Rich(text)
    unused = filterfalse(set(text).__contains__, map(chr, range(0xE000, 0xF900)))
    stand_ins = dict(zip(_MARKS, unused, strict=False))
    hide, show = str.maketrans(stand_ins), str.maketrans({hidden: mark for mark, hidden in stand_ins.items()})
    source = _LITERAL.sub(lambda match: match["escape"] or match[0].translate(hide), text)
    # A table is shown in monospace, which can hold no link, so its links stay written out.
    source = _TABLE_ROW.sub(lambda row: row[0].replace("]", "]".translate(hide)), source)
    shown, entities = convert(source, latex_escape=False, config=_STYLE)
    spans = tuple(
        Span(e.type, e.offset, e.length, e.url and e.url.translate(show), e.language and e.language.translate(show))
        for e in entities
    )
    rich = Rich(shown.translate(show), spans)
    return rich if _says_all(rich, source) else Rich(text)


def _says_all(rich: Rich, source: str) -> bool:
    """Markdown also renumbers lists and drops a table's spare cells. Unformatted text is better than altered text."""
    kept = " ".join([rich.text, *(span.url or span.language or "" for span in rich.spans)])
    words = set(_WORD.findall(re.sub(r"\[[xX]\]", "", source)))
    return bool(rich.text.strip()) and all(word in kept for word in words)


def _style() -> RenderConfig:
    style = RenderConfig.isolated()
    symbols = style.markdown_symbol
    symbols.heading_level_1 = symbols.heading_level_2 = symbols.heading_level_3 = symbols.heading_level_4 = ""
    symbols.image = ""
    symbols.unordered_list_item = "•"
    return style


_STYLE = _style()
