"""An installed plugin, or one on offer, outlives changes to the bot's commands, to the manifest and to its rules."""

import hashlib
import json

import pytest
from pydantic import ValidationError

from tests.stack.harness import Bot, code_plugin
from tests.stack.insight.chores import install, installed
from understudy.commands import COMMANDS, Route
from understudy.insight.offers.cards import Card, Draft, card_id
from understudy.owners.problems import Problem
from understudy.plugins.installed import Installed
from understudy.plugins.manifest import MAX_SOURCE_BYTES
from understudy.storage.keys import key
from understudy.storage.ports import Put
from understudy.storage.records import to_item
from understudy.texts import entries

SOURCE = 'def handle(event):\n    return "the plugin answers" if event.kind == "command" else None\n'
ANSWER = "the plugin answers\n⚙ tally"
TALLY = code_plugin(SOURCE, "tally", command="tally")
# As a fingerprint reads it: with no field that is at its default.
WRITTEN = {"name": "tally", "title": {"en": "Tally"}, "description": {"en": "It counts."}, "command": "tally"}
KNOWN = {"manifest": WRITTEN | {"examples": [{"text": "one"}]}, "source": SOURCE}
NEWER = {
    "manifest": WRITTEN | {"icon": "abacus", "examples": [{"text": "one", "weight": 2}]},
    "source": SOURCE,
    "signed": {"by": "me"},
}
BOTS_OWN = {"webhook": "controls.menu:on_menu", "chat": "chat.commands:on_new"}


def gain_tally(monkeypatch, function, protected=False):
    monkeypatch.setitem(COMMANDS, "tally", Route(function, BOTS_OWN[function], protected))
    monkeypatch.setitem(entries("commands"), "tally", {"en": "the bot's own", "ru": "своя"})


def says(bot, text):
    return bot.say(text)[-1].text


def bots_own_reply(bot, function):
    return says(bot, "/menu" if function == "webhook" else "/new")


def help_rows(bot):
    return [row for row in says(bot, "/help").splitlines() if row.startswith("/tally")]


def digest(plugin):
    return hashlib.sha256(json.dumps(plugin, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def write(bot, record, plugin):
    """Store the record as another version would have, with this JSON for its plugin."""
    item = to_item(record, bot.id)
    item["data"] = {"S": json.dumps(json.loads(item["data"]["S"]) | {"plugin": plugin})}
    bot.store.table.write([Put(item)])


def given_stored(bot, plugin):
    write(bot, Installed(id="tally", plugin=TALLY, since=bot.stack.clock.now()), plugin)


def given_stored_offer(bot, plugin, fingerprint):
    now = bot.stack.clock.now()
    write(bot, Draft(id=fingerprint, plugin=TALLY), plugin)
    bot.store.put(Card(id=card_id(bot.id, now), topic="proposal", at=now, name="tally", fingerprint=fingerprint))
    bot.say("/insights")
    bot.tap("Show: tally")


def newer_fields(bot):
    plugin = json.loads(bot.store.table.get(key(Installed.kind, bot.id, "tally"))["data"]["S"])["plugin"]
    return plugin["manifest"].get("icon"), plugin["manifest"]["examples"][0].get("weight"), plugin.get("signed")


@pytest.mark.parametrize("function", BOTS_OWN)
def test_a_plugin_keeps_a_command_that_the_bot_gains_later(bot, monkeypatch, function):
    other = Bot(bot.given_installed(TALLY).stack, 2002)
    gain_tally(monkeypatch, function)

    assert "tally /tally" in says(bot, "/plugins")
    assert [call.text for call in bot.say("/tally")] == [ANSWER]
    assert help_rows(bot) == ["/tally — tally"]
    assert bot.store.all(Problem) == []

    assert says(other, "/tally") == bots_own_reply(other, function)
    assert help_rows(other) == ["/tally — the bot's own"]
    with pytest.raises(ValidationError, match="bot's own commands"):
        code_plugin(SOURCE, "another", command="tally")

    bot.tap("Disable")
    assert says(bot, "/tally") == bots_own_reply(bot, function)
    bot.tap("Enable")
    assert says(bot, "/tally") == ANSWER


def test_an_offer_installs_after_the_bot_has_gained_its_command(bot, monkeypatch):
    bot.given_offer(TALLY)
    gain_tally(monkeypatch, "webhook")
    install(bot)
    assert says(bot, "/tally") == ANSWER


@pytest.mark.parametrize("function", BOTS_OWN)
def test_a_protected_command_is_never_a_plugins(bot, monkeypatch, function):
    bot.given_installed(TALLY)
    gain_tally(monkeypatch, function, protected=True)

    assert says(bot, "/tally") == bots_own_reply(bot, function)
    assert help_rows(bot) == ["/tally — the bot's own"]
    assert list(installed(bot)) == ["tally"]


def test_a_newer_versions_fields_change_no_fingerprint_and_survive_disabling(bot):
    given_stored(bot, NEWER)
    assert installed(bot)["tally"].fingerprint == digest(KNOWN)

    bot.say("/plugins")
    assert "(disabled)" in bot.tap("Disable")[0].text
    bot.tap("Enable")

    assert says(bot, "/tally") == ANSWER
    assert newer_fields(bot) == ("abacus", 2, {"by": "me"})
    assert bot.store.all(Problem) == []


@pytest.mark.parametrize(
    ("covered", "kept"), [(NEWER, ("abacus", 2, {"by": "me"})), (KNOWN, (None, None, None))], ids=["covered", "not"]
)
def test_an_offer_with_newer_fields_installs_what_its_fingerprint_covers(bot, covered, kept):
    given_stored_offer(bot, NEWER, digest(covered))
    install(bot)
    assert says(bot, "/tally") == ANSWER
    assert newer_fields(bot) == kept


def test_an_offer_with_newer_fields_is_refused_once_its_source_has_changed(bot):
    given_stored_offer(bot, NEWER, digest(NEWER))
    bot.tap("Install")
    write(bot, Draft(id=digest(NEWER), plugin=TALLY), NEWER | {"source": f"{SOURCE}# changed\n"})

    assert bot.tap("Confirm install")[0].text == bot.owner.say("insight.draft_changed")
    assert not installed(bot)


def test_a_stored_plugin_that_breaks_the_rules_for_authors_still_installs_and_answers(bot):
    hosts = [f"site{number}.example" for number in range(11)]
    plugin = {"manifest": WRITTEN | {"title": {"en": "t" * 61}, "hosts": hosts}}
    plugin["source"] = SOURCE + "#" * MAX_SOURCE_BYTES
    given_stored_offer(bot, plugin, digest(plugin))
    install(bot)

    assert says(bot, "/tally") == ANSWER
    assert help_rows(bot) == [f"/tally — {'t' * 61}"]
    assert bot.store.all(Problem) == []
