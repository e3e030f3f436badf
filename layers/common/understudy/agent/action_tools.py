"""The tools that change what the bot will do later. Code, not the model, tells the owner what they did."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic import Field

from understudy.agent.loop import Arguments, Tool
from understudy.controls import preferences
from understudy.errors import UserError
from understudy.messages import Message
from understudy.schedules import reminders, routines
from understudy.settings.values import KEYS, find_key
from understudy.turns.turn import Turn

_TOLD = "Done. The owner has been sent this, so do not repeat it: {}"
_ASKED = "Not done yet: the owner has been sent a button, and it happens only if they tap it."


class Remind(Arguments, str_strip_whitespace=True):
    when: str = Field(description="The owner's local time, as YYYY-MM-DDTHH:MM with no offset")
    text: str = Field(min_length=1, description="What to remind of, in the owner's own words")


class Schedule(Arguments, str_strip_whitespace=True):
    cron: str = Field(description="Five cron fields, in the owner's time zone; at most every 10 minutes")
    text: str = Field(min_length=1, description="The request to carry out each time")
    plugin: str = Field("", description="An installed plugin's name, if it can carry out the request with no model")


class Change(Arguments):
    key: str = Field(description=", ".join(key.name for key in KEYS))
    value: str = Field(description="Such as on, off, 09:30, 23:00-08:00, Europe/Berlin, ru or 100000")


@dataclass
class ActionTools:
    """The tools that set a reminder, propose a Routine and change a setting, for one turn."""

    turn: Turn
    wary: bool
    """Whether fetched or forwarded text entered the session earlier. It may have shaped the replies now being read."""

    def tools(self) -> list[Tool[Any]]:
        return [
            Tool("remind", "Set a one-off reminder.", Remind, self._remind),
            Tool("propose_routine", "Offer to run a request on a repeating schedule.", Schedule, self._schedule),
            Tool("change_setting", "Change one of the bot's settings.", Change, self._change),
        ]

    @property
    def _needs_tap(self) -> bool:
        """Whether the owner must confirm each change, because someone else's text may be steering the model."""
        return self.wary or self.turn.foreign

    def _remind(self, call: Remind) -> str:
        owner = self.turn.owner
        try:
            if ":" not in call.when:
                raise ValueError("a date alone would be read as midnight")
            local = datetime.fromisoformat(call.when.strip())
            when = local.replace(tzinfo=local.tzinfo or owner.settings.zone).astimezone(UTC)
        except (ValueError, OverflowError):
            raise UserError("schedules.no_iso_time") from None
        occasion = f"{self.turn.id}/{when}"
        if self._needs_tap:
            return self._ask(reminders.propose_reminder(owner, occasion, when, call.text))
        return self._tell(reminders.set_reminder(owner, occasion, when, call.text))

    def _schedule(self, call: Schedule) -> str:
        plugin = call.plugin.removeprefix("plugin_").replace("_", "-")
        return self._ask(routines.propose_routine(self.turn.owner, self.turn.id, call.cron, call.text, plugin))

    def _change(self, call: Change) -> str:
        owner, key = self.turn.owner, find_key(call.key)
        value = key.parse(call.value, owner.settings)
        if self._needs_tap or preferences.takes_a_tap(owner.settings, key, value):
            return self._ask(preferences.propose_change(owner, self.turn.id, key, value))
        return self._tell(preferences.change(owner, key.name, call.value))

    def _tell(self, line: str) -> str:
        self.turn.owner.send(line)
        self.turn.spoke = True
        return _TOLD.format(line)

    def _ask(self, proposal: Message) -> str:
        self.turn.owner.send(proposal)
        self.turn.spoke = True
        return _ASKED
