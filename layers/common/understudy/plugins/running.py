"""Running an installed plugin inside a turn."""

from dataclasses import dataclass

from understudy.errors import UserError
from understudy.owners import problems
from understudy.owners.due import due_now
from understudy.owners.news import news_once
from understudy.plugins.host import Event, Host, Outcome
from understudy.plugins.installed import StateValue
from understudy.plugins.manifest import Plugin
from understudy.storage.records import Record
from understudy.storage.secrets import plugin_secret
from understudy.turns.trace import Failure, Step
from understudy.turns.turn import Turn

RUN_SECONDS = 45
# Room for one more run's writes in the turn's transaction of 100 items and 4 MB.
_MOST_PENDING = 30


def run_plugin(turn: Turn, plugin: Plugin, event: Event) -> Outcome:
    """Run a code plugin. Unless it passes on a message, the run and any failure go in the Trace."""
    if len(turn.writes) + len(turn.deletes) > _MOST_PENDING:
        raise UserError("plugins.too_many_changes")
    name, began = plugin.manifest.name, turn.stopwatch()
    outcome = turn.owner.edges.sandbox.run(plugin, event, _host(turn, plugin))
    if outcome.reply is not None or outcome.failure or event.kind != "message":
        turn.steps.append(Step(kind="plugin", name=name, hosts=outcome.hosts, seconds=turn.stopwatch(began)))
    if failure := outcome.failure:
        turn.failures.append(Failure(where="plugin", name=name, cause=failure.cause, detail=failure.detail))
    turn.foreign |= bool(outcome.hosts)
    return outcome


def track_health(turn: Turn, plugin: Plugin, outcome: Outcome) -> None:
    """Count failures in a row towards an Alert. A limit or an absent model is not the plugin's fault."""
    if outcome.failure and outcome.failure.cause != "refused":
        problems.report(turn.owner.store, "plugin", plugin.manifest.name, outcome.failure.cause)
    elif outcome.reply is not None:
        problems.resolve(turn.owner.store, "plugin", plugin.manifest.name)


def _host(turn: Turn, plugin: Plugin) -> Host:
    owner, manifest = turn.owner, plugin.manifest

    def notify(key: str, text: str) -> None:
        if records := news_once(owner.store, owner.now(), f"{manifest.name}/{key}", f"{manifest.name}: {text}"):
            _stage(turn, *records, due_now(owner.now()))

    def secret(name: str) -> str | None:
        host = next(each.host for each in manifest.secrets if each.name == name)
        return owner.edges.secrets.get(plugin_secret(owner.id, manifest.name, host, name)) or None

    return Host(
        now=owner.local(),
        deadline=turn.deadline.within(RUN_SECONDS),
        state=_TurnState(turn, f"{manifest.name}/"),
        fetcher=owner.edges.fetcher,
        notify=notify,
        ask=turn.ask if manifest.uses_model and owner.edges.model else None,
        secret=secret,
    )


def _stage(turn: Turn, *records: Record) -> None:
    for record in records:
        turn.deletes.pop(_slot(record), None)
        turn.writes[_slot(record)] = record


def _slot(record: Record) -> str:
    return f"{record.kind}/{record.id}"


@dataclass(frozen=True)
class _TurnState:
    """The stored state, seen through the changes that the turn has yet to write."""

    turn: Turn
    folder: str

    def get(self, key: str) -> str | None:
        wanted = StateValue(id=self.folder + key)
        if _slot(wanted) in self.turn.deletes:
            return None
        found = self.turn.writes.get(_slot(wanted)) or self.turn.owner.store.get(StateValue, wanted.id)
        return found.value if isinstance(found, StateValue) else None

    def set(self, key: str, value: str) -> None:
        _stage(self.turn, StateValue(id=self.folder + key, value=value))

    def delete(self, key: str) -> None:
        gone = StateValue(id=self.folder + key)
        self.turn.writes.pop(_slot(gone), None)
        self.turn.deletes[_slot(gone)] = gone

    def keys(self, prefix: str) -> list[str]:
        start = self.folder + prefix
        values = [*self.turn.owner.store.all(StateValue, start), *self.turn.writes.values()]
        kept = (each for each in values if isinstance(each, StateValue) and _slot(each) not in self.turn.deletes)
        return sorted({each.id.removeprefix(self.folder) for each in kept if each.id.startswith(start)})
