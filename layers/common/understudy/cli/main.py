"""The command tree. A command's module is imported only when it runs, so that each starts quickly."""

import importlib
import sys
from collections.abc import Sequence
from typing import NoReturn

import typer

from understudy.cli.output import err, terminal_language
from understudy.cli.terminal import ASKS_A_SECRET, said, show
from understudy.errors import UserError

# Each name is a function or a Typer group in that module of this package.
COMMANDS = {
    "run": "run",
    "chat": "local",
    "replay": "local",
    "portrait": "portrait",
    "repeats": "repeats",
    "plugin": "plugin",
    "setup": "setup",
    "owner": "setup",
    "move": "move",
    "doctor": "doctor",
    "proactive": "preferences",
    "usage": "preferences",
    "trace": "traces",
    "diagnose": "traces",
}


def build(names: Sequence[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="A personal Telegram assistant that turns the chores you repeat into plugins.")(lambda: None)
    for name in names:
        command = getattr(importlib.import_module(f"understudy.cli.{COMMANDS[name]}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, context_settings=ASKS_A_SECRET if name == "setup" else None)(command)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if arguments is None else arguments)
    app = build(words[:1] if words and words[0] in COMMANDS else list(COMMANDS))
    try:
        status = app(words, prog_name="understudy", standalone_mode=False)
    except UserError as error:
        _fail(error.say(terminal_language()), 1)
    except typer.TyperException as error:
        _fail(error.format_message(), error.exit_code)
    except typer.Abort:
        _fail(said("operating.aborted"), 1)
    sys.exit(status or 0)


def _fail(line: str, status: int) -> NoReturn:
    # A group that was given no command has printed its help, and has nothing to add.
    if line:
        show(line, err)
    sys.exit(status)
