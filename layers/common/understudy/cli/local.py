"""`understudy replay` and `understudy chat`. They need the `local` extra, so it is imported only when they run."""

import importlib.util
from pathlib import Path
from typing import Annotated

import typer

from understudy.cli.output import JsonFlag
from understudy.errors import UserError


def replay(file: Annotated[Path, typer.Argument(help="One JSON object a line.")], as_json: JsonFlag = False) -> None:
    """Run a script through the real handlers, with no AWS account."""
    _need_moto()
    from understudy.cli import conversation

    conversation.replay(file, as_json)


def chat() -> None:
    """Talk to the real handlers in the terminal, with time that you move. Nothing is kept: for that, see `run`."""
    _need_moto()
    from understudy.cli import conversation

    conversation.chat()


def _need_moto() -> None:
    if importlib.util.find_spec("moto") is None:
        raise UserError("local.no_moto")
