"""What every command shares: JSON on standard output, everything else beside it, and no markup read from text."""

import json
import os
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text as Styled

from understudy.messages import Text, join
from understudy.texts import Language

JsonFlag = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]
StackOption = Annotated[str | None, typer.Option("--stack", help="Work on this deployed stack.")]
LocalFlag = Annotated[bool, typer.Option("--local", help="Work on what `understudy run` keeps on this machine.")]
OwnerOption = Annotated[int | None, typer.Option("--owner", help="The owner's Telegram id, if there are several.")]

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

_STYLES = {"bold": "bold", "italic": "italic", "code": "cyan", "pre": "cyan", "text_link": "underline"}


def terminal_language() -> Language:
    locale = os.environ.get("LC_ALL") or os.environ.get("LANG", "")
    return "ru" if locale.startswith("ru") else "en"


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, ensure_ascii=False, default=str))


def styled(text: Text) -> Styled:
    """The bot's formatting, for a terminal."""
    rich = join(text)
    units = rich.text.encode("utf-16-le")
    result = Styled(rich.text)
    for span in rich.spans:
        start, end = (len(units[: 2 * at].decode("utf-16-le")) for at in (span.offset, span.offset + span.length))
        result.stylize(_STYLES.get(span.type, ""), start, end)
    return result
