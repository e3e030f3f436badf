"""The tools with which a model writes a plugin. None of them installs, schedules or sends."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field, ValidationError

from understudy.agent.loop import Arguments, Tool, ToolOutput, problems_in
from understudy.insight.drafts.rounds import DraftRounds
from understudy.insight.miner.request import PastRequest
from understudy.messages import LINK_LIKE
from understudy.plugins.manifest import Manifest, Plugin
from understudy.plugins.marketplace import ready_plugins
from understudy.texts import Language
from understudy.turns.trace import Trace

_PARAMS_CHARS = 600


class OpenTurn(Arguments):
    turn: str = Field(description="Such as t7")


class TryDraft(Arguments):
    turns: list[str] = Field(description="Every turn of this chore, such as t3")
    name: str = Field(description="Lower case with hyphens, at most 32 characters")
    title: str = Field(description="The chore in a few words, at most 60 characters. No digits or links")
    description: str = Field(max_length=200, description="One sentence on what the plugin does. No digits or links")
    source: str = Field(description="The Python file; for a skill, the instructions")
    kind: Literal["code", "skill"] = "code"
    command: str = Field("", description="An optional command, without the slash")
    hosts: list[str] = Field([], description="Every host that the code fetches")
    uses_model: bool = False
    schedule: str = Field("", description="Five cron fields, only if the plugin should also run by itself")
    params: dict[str, str] = Field({}, description="The owner's constants; the offer names them")
    triggers: list[list[str]] = Field(
        [], description="For a skill: it applies when a message has all words of one list"
    )


@dataclass
class DraftTools:
    """The `open_turn` and `try_draft` tools, over the requests that the model is shown. DraftRounds has `offer`."""

    rounds: DraftRounds
    turns: Mapping[str, PastRequest]
    """The requests by label, such as t7. Only these can be opened or cited."""
    traces: Mapping[str, Trace]
    """The Traces by id, for the requests that have one."""
    installed: Sequence[Plugin]
    language: Language
    objection: Callable[[Plugin, list[PastRequest]], str | None] = lambda plugin, cited: None
    """The caller's own check of a draft and its cited requests: a reason not to try it, worded for the model."""
    last_name: str = ""
    """The name of the last draft that was tried."""

    def open_tool(self) -> Tool[OpenTurn]:
        return Tool("open_turn", "Show a turn's whole request, its steps and its reply.", OpenTurn, self._open)

    def try_tool(self) -> Tool[TryDraft]:
        return Tool("try_draft", "Check a plugin and run it on the cited turns.", TryDraft, self._try)

    def _open(self, call: OpenTurn) -> ToolOutput | str:
        if (request := self.turns.get(call.turn)) is None:
            return ToolOutput("There is no such turn.", failed=True)
        rows = [f"request: {request.text[:3000]}"]
        if trace := self.traces.get(request.id):
            tools = [step for step in trace.steps if step.kind == "tool"]
            rows += [f"tool {step.name} {step.given} began its result with: {step.result}" for step in tools]
            rows.append(f"reply: {trace.reply[:1500] if trace.answered_by == 'model' else '(none)'}")
        return "\n".join(rows)

    def _try(self, call: TryDraft) -> ToolOutput:
        cited = [request for label, request in self.turns.items() if label in call.turns]
        try:
            plugin = _plugin(call, self.language)
        except ValidationError as error:
            return ToolOutput(f"The manifest is not valid. {problems_in(error)}", failed=True)
        if objection := self._fault_in(call, plugin) or self.objection(plugin, cited):
            return ToolOutput(objection, failed=True)
        self.last_name = plugin.manifest.name
        return self.rounds.attempt(plugin, cited)

    def _fault_in(self, call: TryDraft, plugin: Plugin) -> str | None:
        """Say what is wrong with the call, apart from its code. Such a fault uses up none of the model's drafts."""
        if unknown := sorted(set(call.turns) - set(self.turns)):
            return f"These turns do not exist: {', '.join(unknown[:5])}"
        # Code writes every count in an offer, so the model's own words may hold none.
        if re.search(r"\d", words := f"{call.title} {call.description}") or LINK_LIKE.search(words):
            return "The title and description may hold no digits, links, @names or /commands."
        if sum(map(len, call.params.values())) > _PARAMS_CHARS:
            return f"The offer names the params in full, so their values may hold {_PARAMS_CHARS} characters in all."
        if any(_clash(other.manifest, plugin.manifest) for other in (*self.installed, *ready_plugins())):
            return "Another plugin has that name or command."
        return None


def _clash(one: Manifest, other: Manifest) -> bool:
    return one.name == other.name or (one.command is not None and one.command == other.command)


def _plugin(call: TryDraft, language: Language) -> Plugin:
    manifest = call.model_dump(exclude={"turns", "source"}) | {
        "title": {language: call.title},
        "description": {language: call.description},
        "command": call.command.removeprefix("/") or None,
        "schedule": call.schedule or None,
    }
    return Plugin.model_validate({"manifest": manifest, "source": call.source})
