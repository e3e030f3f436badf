"""`understudy plugin`. `new` and `try` need no AWS, so the other commands import it only when they run."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from understudy.cli import authoring
from understudy.cli.output import JsonFlag, LocalFlag, OwnerOption, StackOption, print_json, terminal_language
from understudy.cli.terminal import ASKS_A_SECRET, ask_secret, refuse_stray, said, show, tell
from understudy.errors import UserError
from understudy.plugins.folders import load_folder

if TYPE_CHECKING:
    from understudy.owners.owner import Owner

PluginName = Annotated[str, typer.Argument(metavar="PLUGIN", help="An installed plugin's name.")]

plugin = typer.Typer(no_args_is_help=True, help="Write a plugin, offer it to the owner, and look after installed ones.")
plugin.command("new")(authoring.new)
plugin.command("try")(authoring.try_)


@plugin.command()
def propose(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The plugin's folder.")],
    stack: StackOption = None,
    owner: OwnerOption = None,
    as_json: JsonFlag = False,
    local: LocalFlag = False,
) -> None:
    """Try a plugin on the owner's recent requests, and send them the usual offer. Only their taps install it."""
    from understudy.cli.home_chat import send_to_terminal_if_no_token
    from understudy.insight.offers import proposing

    written = load_folder(folder)
    with _owner(stack, local, owner) as whose, closing(whose.edges.sandbox):
        if local:
            send_to_terminal_if_no_token(whose.edges)
        done = proposing.propose(whose, written, terminal_language())
    card, examples = done.card, len(written.manifest.examples)
    counts = {"examples": done.examples, "requests": done.requests, "taken": done.taken, "failed": done.failed}
    if as_json:
        print_json({"name": card.name, "fingerprint": card.fingerprint, "untried": card.untried, **counts})
        return
    tell("operating.tried", total=examples, **counts)
    if card.untried:
        tell("operating.untried", hosts=", ".join(card.untried))
    tell("operating.offered", name=card.name, owner=whose.id)


@plugin.command("list")
def list_(
    stack: StackOption = None, owner: OwnerOption = None, as_json: JsonFlag = False, local: LocalFlag = False
) -> None:
    """The installed plugins, and what each did in the last 30 days."""
    from understudy.operations import plugins

    with _owner(stack, local, owner) as whose:
        found = plugins.listed(whose)
    if as_json:
        print_json(found)
    else:
        show("\n".join(map(_row, found)) or said("operating.no_plugins"))


@plugin.command()
def remove(
    name: PluginName,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    stack: StackOption = None,
    owner: OwnerOption = None,
    local: LocalFlag = False,
) -> None:
    """Remove a plugin with its data, secrets and Routines."""
    from understudy.controls import plugins as controls
    from understudy.operations import plugins

    with _owner(stack, local, owner) as whose:
        installed = plugins.installed(whose, name)
        if not (yes or typer.confirm(said("plugins.remove_warning", name=name), err=True)):
            raise UserError("operating.kept", name=name)
        controls.remove(whose, installed)
    tell("plugins.removed", name=name)


@plugin.command(context_settings=ASKS_A_SECRET)
def secret(
    context: typer.Context,
    name: PluginName,
    which: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The secret's, if there are several.")] = None,
    stack: StackOption = None,
    owner: OwnerOption = None,
    local: LocalFlag = False,
) -> None:
    """Ask for a key that a plugin needs, and store it. The plugin never sees it."""
    from understudy.operations import plugins

    refuse_stray(context)
    with _owner(stack, local, owner) as whose:
        declared = plugins.declared_secret(whose, name, which)
        about = {"secret": declared.name, "host": declared.host}
        plugins.store_secret(whose, name, declared, ask_secret(said("operating.ask_secret", **about)))
    tell("operating.secret_stored", **about)


@contextmanager
def _owner(stack: str | None, local: bool, owner: int | None) -> Iterator["Owner"]:
    from understudy.cli.deployed import deployed

    with deployed(stack, local) as it:
        yield it.owner(owner)


def _row(listed: dict[str, Any]) -> str:
    notes = [said("plugins.worth", **listed)]
    notes += [] if listed["enabled"] else [said("plugins.disabled")]
    notes += [said("operating.lacks_secret", secret=name) for name in listed["missing_secrets"]]
    return f"{listed['name']}: {'; '.join(notes)}"
