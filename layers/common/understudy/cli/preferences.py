"""`understudy proactive` and `understudy usage`: what /set and /usage do in the chat."""

from typing import Annotated

import typer

from understudy.cli.deployed import deployed
from understudy.cli.output import JsonFlag, LocalFlag, OwnerOption, StackOption, print_json
from understudy.cli.terminal import said, show, tell
from understudy.controls.preferences import change
from understudy.settings.values import shown
from understudy.turns.usage import Usage, by_day, by_source, chart, week

proactive = typer.Typer(no_args_is_help=True, help="An owner's settings: Notices, their times and the token limits.")
usage = typer.Typer(no_args_is_help=True, help="The tokens that an owner spent in the last seven days.")


@proactive.command("show")
def show_settings(
    stack: StackOption = None, owner: OwnerOption = None, as_json: JsonFlag = False, local: LocalFlag = False
) -> None:
    """Every setting, as `set` takes it."""
    with deployed(stack, local) as it:
        _print_settings(shown(it.owner(owner).settings), as_json)


@proactive.command("set")
def set_setting(
    key: Annotated[str, typer.Argument(help="As `show` names it.")],
    value: Annotated[list[str], typer.Argument(metavar="VALUE")],
    stack: StackOption = None,
    owner: OwnerOption = None,
    as_json: JsonFlag = False,
    local: LocalFlag = False,
) -> None:
    """Change one setting."""
    with deployed(stack, local) as it:
        whose = it.owner(owner)
        reply = change(whose, key, " ".join(value))
    if as_json:
        print_json({"message": reply, "settings": shown(whose.settings)})
    else:
        show(reply)


@usage.command("by-source")
def usage_by_source(
    stack: StackOption = None, owner: OwnerOption = None, as_json: JsonFlag = False, local: LocalFlag = False
) -> None:
    """By kind of turn."""
    counts = by_source(_week(stack, local, owner))
    if as_json:
        print_json(counts)
    else:
        tell("turns.by_source")
        show(chart({said(f"turns.source_{source}"): count for source, count in counts.items()}).text)


@usage.command("week")
def usage_by_day(
    stack: StackOption = None, owner: OwnerOption = None, as_json: JsonFlag = False, local: LocalFlag = False
) -> None:
    """By the owner's day."""
    counts = by_day(_week(stack, local, owner))
    if as_json:
        print_json(counts)
    else:
        tell("turns.by_day")
        show(chart(counts).text)


def _week(stack: str | None, local: bool, owner: int | None) -> list[Usage]:
    with deployed(stack, local) as it:
        whose = it.owner(owner)
        return week(whose.store, whose.local().date())


def _print_settings(settings: dict[str, str], as_json: bool) -> None:
    if as_json:
        print_json(settings)
    else:
        width = max(map(len, settings))
        show("\n".join(f"{name:<{width}}  {value}" for name, value in settings.items()))
