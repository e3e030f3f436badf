"""Rechecking damaged items, so that the owner hears when they are repaired and the schedules that waited resume."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from understudy.agent.notes import Note
from understudy.controls.presence import resume_schedules
from understudy.insight.offers.cards import Card
from understudy.insight.offers.history import LastRun
from understudy.notices.alerts import ToldOfCeiling
from understudy.notices.run import Proactive, Run
from understudy.owners import problems
from understudy.plugins.installed import Installed
from understudy.schedules.reminders import Reminder
from understudy.schedules.routines import Routine
from understudy.settings.record import Settings
from understudy.storage.keys import Kind
from understudy.storage.records import Damaged
from understudy.storage.store import Store

LOOK_AGAIN = timedelta(hours=1)

# How to read every item of each long-lived kind. Damage to any other kind expires once it stops being reported.
_READERS: dict[str, Callable[[Store], object]] = {
    Kind.SETTINGS: lambda store: store.get(Settings),
    Kind.STATE: lambda store: [store.get(type(each), each.id) for each in (Proactive(), LastRun(), ToldOfCeiling())],
    Kind.ROUTINE: lambda store: store.all(Routine),
    Kind.REMINDER: lambda store: store.all(Reminder),
    Kind.PLUGIN: lambda store: store.all(Installed),
    Kind.CARD: lambda store: store.all(Card),
    Kind.NOTE: lambda store: store.all(Note),
}


def review_damage(run: Run, known: list[problems.Problem]) -> datetime | None:
    """Report the damage that this run found, and resolve what has been repaired. Return when to look again."""
    store = run.owner.store
    suspects = [problem.subject for problem in known if problem.topic == "damaged" and problem.subject in _READERS]
    for kind in suspects:
        with suppress(Damaged):
            _READERS[kind](store)
    if suspects:
        resume_schedules(run.owner)
    damaged = set[str](store.damaged)
    for kind in set(suspects) - damaged:
        problems.resolve(store, "damaged", kind)
    problems.report_damage(store)
    return run.now + LOOK_AGAIN if damaged & _READERS.keys() else None
