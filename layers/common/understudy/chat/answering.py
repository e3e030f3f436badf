"""One chat turn: a plugin if one takes the message, or else the model."""

from dataclasses import dataclass
from typing import Any

from understudy.agent.action_tools import ActionTools
from understudy.agent.loop import converse, spoken
from understudy.agent.portrait_tool import portrait_tool
from understudy.agent.prompt import system_prompt
from understudy.agent.reading_tools import ReadingTools
from understudy.chat import sessions
from understudy.chat.indicator import typing
from understudy.insight.offers import replies
from understudy.language import language_of, words
from understudy.plugins.host import Event
from understudy.plugins.installed import enabled_plugins
from understudy.plugins.manifest import Plugin
from understudy.plugins.running import run_plugin, track_health
from understudy.turns.trace import Trace
from understudy.turns.turn import Stopped, Turn

# The advice is kept apart from each cause's text, which a Brief or /insights also quotes with nothing to try again.
_ADVICE = {
    "model_down": "chat.try_later",
    "model_slow": "chat.try_again",
    "model_nonsense": "chat.try_again",
    "model_request": "chat.try_new",
}


@dataclass(frozen=True)
class Ask:
    """The request that a chat turn has to answer."""

    text: str
    command: tuple[str, str] | None = None
    forwarded: bool = False
    reply_to: int | None = None
    again: bool = False
    """Whether the owner rejected a plugin's answer to this request. If so, it goes straight to the model."""


def answer(turn: Turn, ask: Ask) -> Trace:
    """Work out the reply, and store it in the turn's Trace."""
    session = sessions.join_session(turn)
    plugins = enabled_plugins(turn.owner.store)
    turn.foreign = ask.forwarded
    reply = _by_plugin(turn, ask, plugins) or _by_model(turn, ask, plugins, session)
    return turn.finish(session=session.name, request=ask.text, forwarded=ask.forwarded, again=ask.again, **reply)


def _by_plugin(turn: Turn, ask: Ask, plugins: list[Plugin]) -> dict[str, Any] | None:
    if ask.forwarded or ask.again:
        return None
    text = ask.command[1] if ask.command else ask.text
    event = Event(
        "command" if ask.command else "message", text, language_of(text) if words(text) else turn.owner.language
    )
    for plugin in _addressed(ask, plugins):
        if plugin.manifest.kind == "code":
            outcome = run_plugin(turn, plugin, event)
            track_health(turn, plugin, outcome)
            if outcome.reply is not None:
                return {"reply": outcome.reply, "answered_by": "plugin", "plugin": plugin.manifest.name}
    return None


def _addressed(ask: Ask, plugins: list[Plugin]) -> list[Plugin]:
    return [plugin for plugin in plugins if not ask.command or plugin.manifest.command == ask.command[0]]


def _by_model(turn: Turn, ask: Ask, plugins: list[Plugin], session: sessions.Session) -> dict[str, Any]:
    owner = turn.owner
    earlier = sessions.history(owner.store, session)
    about = (
        replies.About()
        if ask.forwarded or ask.command or ask.again
        else replies.about_offer(owner, ask.text, ask.reply_to)
    )
    if about.reply:
        return {"reply": about.reply, "card": about.card}
    turn.foreign |= about.foreign
    try:
        reply = _converse(turn, ask, plugins, earlier, about.context)
    except Stopped as stop:
        # With no model to hand a failed request to, the failure itself is the most useful thing to say.
        return {"reply": "\n".join([*_plugin_failures(turn), _why_stopped(turn, stop)])}
    return {"reply": reply, "answered_by": "model", "card": about.card}


def _converse(turn: Turn, ask: Ask, plugins: list[Plugin], earlier: list[Trace], context: str) -> str:
    if turn.owner.edges.model is None:
        raise Stopped("no_model")
    turn.foreign |= any(trace.forwarded for trace in earlier)
    reading = ReadingTools(turn, [] if ask.again else plugins)
    reading.addresses.read("\n".join([*(trace.request for trace in earlier), ask.text]))
    skills = [reading.follow(plugin) for plugin in _addressed(ask, reading.plugins) if _is_skill_for(plugin, ask)]
    tools = [*reading.tools(), *ActionTools(turn, wary=any(trace.foreign for trace in earlier)).tools()]
    tools.append(portrait_tool(turn))
    entries = [*sessions.as_entries(earlier), sessions.said(ask.text, ask.forwarded)]
    with typing(turn.owner):
        completion = converse(turn, system_prompt(turn.owner, *skills, context), entries, tools)
    return spoken(turn, completion) if completion else ""


def _is_skill_for(plugin: Plugin, ask: Ask) -> bool:
    return plugin.manifest.kind == "skill" and not ask.forwarded and bool(ask.command or plugin.triggered_by(ask.text))


def _why_stopped(turn: Turn, stop: Stopped) -> str:
    why = stop.say(turn.owner.language)
    return f"{why} {turn.owner.say(_ADVICE[stop.cause])}" if stop.cause in _ADVICE else why


def _plugin_failures(turn: Turn) -> list[str]:
    failed = (failure for failure in turn.failures if failure.where == "plugin")
    return [f"{each.name}: {turn.owner.say(f'sandbox.{each.cause}', detail=each.detail)}" for each in failed]
