"""/plugins: list, read, disable and remove."""

from understudy.errors import UserError
from understudy.messages import Button, Message, Text, bold, inert, join, lines
from understudy.owners import problems
from understudy.owners.owner import Owner
from understudy.owners.taps import redraw
from understudy.plugins.installed import Installed
from understudy.plugins.sheet import sheet, source_view
from understudy.plugins.worth import worth_of
from understudy.schedules.routines import Routine, planned, with_firings
from understudy.storage.keys import Kind
from understudy.storage.secrets import plugin_folder
from understudy.telegram.updates import Tap
from understudy.turns.trace import KEPT, traces_since


def overview(owner: Owner) -> Message:
    """List the installed plugins, each with how much it has been used lately."""
    installed = owner.store.all(Installed)
    if not installed:
        return Message(owner.say("plugins.empty"))
    traces = traces_since(owner.store, owner.now() - KEPT, "chat", "routine", "watch")
    rows: list[Text] = [bold(owner.say("plugins.title"))]
    for each in installed:
        worth = owner.say("plugins.worth", **vars(worth_of(each.id, traces)))
        rows.append(join(_heading(owner, each), f": {worth}"))
    return Message(lines(rows), [_buttons(owner, each, by_name=len(installed) > 1) for each in installed])


def on_command(owner: Owner, _: str) -> Message:
    return overview(owner)


def on_list(owner: Owner, tap: Tap) -> None:
    redraw(owner, tap, overview(owner))


def on_open(owner: Owner, tap: Tap) -> None:
    """Show one plugin's description, permissions and buttons."""
    installed = _tapped(owner, tap)
    manifest = installed.plugin.manifest
    body = [
        _heading(owner, installed),
        inert(manifest.description_in(owner.language)),
        *sheet(manifest, owner.language),
    ]
    back = Button(owner.say("menu.back"), "plugins")
    redraw(owner, tap, Message(lines(body), [_buttons(owner, installed, by_name=False), [back]]))


def on_source(owner: Owner, tap: Tap) -> None:
    """Send the plugin's source."""
    owner.send(source_view(_tapped(owner, tap).plugin))


def on_switch(owner: Owner, tap: Tap) -> None:
    """Enable or disable a plugin. Its Routines stop and start with it, except those that the owner has paused."""
    installed, enabled = _tapped(owner, tap), tap.action == "enable"
    if installed.enabled != enabled:
        following = [each for each in _routines(owner, installed.id) if (each.held if enabled else not each.paused)]
        routines = [routine.but(paused=not enabled, held=not enabled) for routine in following]
        firings = [planned(owner, routine, owner.now()) for routine in routines]
        owner.store.commit(put=[installed.but(enabled=enabled), *routines, *firings])
        problems.resolve(owner.store, "plugin", installed.id)
    on_list(owner, tap)


def on_remove(owner: Owner, tap: Tap) -> None:
    """Ask the owner to confirm that the plugin is to be removed."""
    name = _tapped(owner, tap).id
    buttons = [
        Button(owner.say("plugins.confirm_remove"), "removed", tap.argument),
        Button(owner.say("menu.back"), "plugins"),
    ]
    redraw(owner, tap, Message(owner.say("plugins.remove_warning", name=name), [buttons]))


def on_confirm_remove(owner: Owner, tap: Tap) -> None:
    installed = _tapped(owner, tap)
    remove(owner, installed)
    redraw(owner, tap, owner.say("plugins.removed", name=installed.id))


def remove(owner: Owner, installed: Installed) -> None:
    """Remove a plugin with its state, secrets and Routines.

    The plugin itself goes last, so that an interrupted removal can be tapped again.
    """
    owner.store.erase(Kind.PLUGINSTATE, f"{installed.id}/")
    if installed.plugin.manifest.secrets:
        owner.edges.secrets.erase(plugin_folder(owner.id, installed.id))
    problems.resolve(owner.store, "plugin", installed.id)
    owner.store.commit(delete=[installed, *with_firings(_routines(owner, installed.id))])


def _routines(owner: Owner, name: str) -> list[Routine]:
    return [routine for routine in owner.store.all(Routine) if routine.plugin == name]


def _tapped(owner: Owner, tap: Tap) -> Installed:
    """Return the installation that the button names, so that an old button cannot remove a reinstalled plugin."""
    installed = owner.store.get(Installed, tap.argument.partition(" ")[0])
    if installed is None or _handle(installed) != tap.argument:
        raise UserError("plugins.not_installed")
    return installed


def _handle(installed: Installed) -> str:
    return f"{installed.id} {int(installed.since.timestamp())}"


def _heading(owner: Owner, installed: Installed) -> Text:
    command = installed.plugin.manifest.command
    state = "" if installed.enabled else f" ({owner.say('plugins.disabled')})"
    return join(bold(installed.id), f" /{command}" if command else "", state)


def _buttons(owner: Owner, installed: Installed, by_name: bool) -> list[Button]:
    handle = _handle(installed)
    if by_name:
        return [Button(installed.id, "plugin", handle)]
    actions = ("source", "disable" if installed.enabled else "enable", "remove")
    return [Button(owner.say(f"plugins.{action}"), action, handle) for action in actions]
