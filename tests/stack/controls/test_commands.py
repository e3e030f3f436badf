"""What follows from the table of commands and taps."""

import pytest
from pydantic import ValidationError

from tests.stack.harness import code_plugin
from understudy.commands import COMMANDS, TAPS, Route
from understudy.local.stack import running
from understudy.messages import Button, Message
from understudy.texts import entries

STALE = "That button has already been used, or has expired."


def gain(monkeypatch, table, name, function, handler):
    """One more row, as a later version would have it."""
    monkeypatch.setattr("understudy.controls.help.on_gained", handler, raising=False)
    monkeypatch.setitem(table, name, Route(function, "controls.help:on_gained"))


def press(bot, action, argument=""):
    [shown] = bot.during(lambda: bot.owner.send(Message("An old message", [[Button("Old", action, argument)]])))
    return [call.text for call in bot.post(bot.phone.tapping_on(shown, shown.buttons[0]))]


def test_help_lists_the_table_in_order_and_then_the_owners_plugins(bot):
    bot.given_installed(code_plugin("pass", "abacus", command="count"))
    rows = [row for row in bot.say("/help")[-1].text.splitlines() if row.startswith("/")]
    assert rows == [*(f"/{name} — {entries('commands')[name]['en']}" for name in COMMANDS), "/count — abacus"]


def test_a_tap_with_no_route_is_told_that_its_button_is_stale(bot):
    bot.say("/help")
    assert press(bot, "vanished") == [STALE]
    assert press(bot, "portrait", "vanished:1") == [STALE]
    assert [call.method for call in bot.stack.telegram.calls].count("answerCallbackQuery") == 2


@pytest.mark.parametrize("function", ["webhook", "chat"])
def test_one_row_routes_a_command_and_reserves_its_name(bot, monkeypatch, function):
    assert "do not know that command" in bot.say("/echo hello")[-1].text
    code_plugin("pass", command="echo")

    gain(monkeypatch, COMMANDS, "echo", function, lambda _, text: f"{running.get()} heard {text}")

    assert [call.text for call in bot.say("/echo hello")] == [f"{function} heard hello"]
    with pytest.raises(ValidationError, match="/echo is one of the bot's own commands"):
        code_plugin("pass", command="echo")


def test_one_row_routes_a_tap(bot, monkeypatch):
    heard = []
    gain(monkeypatch, TAPS, "quick", "webhook", lambda _, tap: heard.append((running.get(), tap.argument)))
    press(bot, "quick", "a")
    gain(monkeypatch, TAPS, "slow", "chat", lambda _, tap: heard.append((running.get(), tap.argument)))
    press(bot, "slow", "b")
    gain(monkeypatch, TAPS, "portrait:own", "portrait", lambda *given: heard.append((running.get(), given[3])))
    press(bot, "portrait", "own:c")

    assert heard == [("webhook", "a"), ("chat", "b"), ("portrait", "c")]
