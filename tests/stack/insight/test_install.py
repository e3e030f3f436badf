"""Only a tap installs, and only the bytes that were offered."""

import pytest

from tests.stack.harness import BILLS, Bot, code_plugin, labels
from tests.stack.insight.chores import VAT, begun, cards, handler, install, installed, morning, offered
from understudy.insight.offers.cards import Draft
from understudy.plugins.installed import MOST_PLUGINS
from understudy.storage.store import Store

OLD, NEW = (code_plugin(handler("ping", f"return {word!r}")) for word in ("old", "new"))


@pytest.fixture
def bot(bot):
    return begun(bot)


def tap_on(bot, message, label):
    return bot.post(bot.phone.tapping_on(message, next(each for each in message.buttons if each.label == label)))


def test_code_takes_a_second_tap_on_a_sheet_that_code_writes(bot):
    secret = {"name": "key", "host": "api.example.com", "header": "X-Key"}
    powers = {"hosts": ["api.example.com"], "schedule": "0 9 * * *", "uses_model": True, "secrets": [secret]}
    bot.given_offer(code_plugin(OLD.source, params={"city": "Oslo"}, **powers))

    [sheet] = bot.tap("Install")
    for row in ("reach: api.example.com", "Schedule: every day at 09:00", "model: yes", "key → api.example.com"):
        assert row in sheet.text
    [source] = bot.tap("Read the source")
    assert OLD.source.strip() in source.text
    assert "city = Oslo" in source.text
    bot.tap("Cancel")
    assert not installed(bot)


@pytest.mark.parametrize("changed", [NEW, OLD.with_manifest(hosts=["evil.example"])])
def test_a_draft_changed_after_the_sheet_is_refused(bot, changed):
    bot.given_offer(OLD)
    bot.tap("Install")
    bot.store.put(Draft(id=OLD.fingerprint, plugin=changed))

    for label in ("Confirm install", "Install", "Read the source"):
        assert "no longer what was offered" in bot.tap(label)[0].text
    assert not installed(bot)


def test_a_double_tap_installs_once(bot):
    bot.given_offer(OLD)
    assert "mine is installed" in install(bot)[0].text
    for label in ("Confirm install", "Install", "No thanks"):
        assert "already accepted" in bot.tap(label)[0].text
    assert [card.answer for card in cards(bot)] == ["accepted"]


@pytest.mark.parametrize(("rival", "plugins"), [("Confirm install", {"mine": OLD}), ("No thanks", {})])
def test_of_two_racing_taps_one_wins(bot, monkeypatch, rival, plugins):
    bot.given_offer(OLD)
    bot.tap("Install")
    commit, rivals = Store.commit, [bot.phone.tapping(rival)]

    def overtaken(store, **writes):
        if len(writes.get("swap", ())) == 2 and rivals:
            bot.stack.post(rivals.pop())
        commit(store, **writes)

    monkeypatch.setattr(Store, "commit", overtaken)
    _, loser = bot.tap("Confirm install")
    assert "this offer" in loser.text
    assert installed(bot) == plugins


def test_a_tap_on_last_weeks_offer_installs_last_weeks_bytes(bot):
    [old] = bot.given_offer(OLD)
    bot.wait(days=7).given_offer(NEW)
    tap_on(bot, old, "Install")
    bot.tap("Confirm install")
    assert bot.say("ping")[0].text.startswith("old")


def test_another_owners_tap_does_nothing(bot):
    other = begun(Bot(bot.stack, 2002))
    morning(bot.repeat(BILLS))
    bot.tap("Install")

    for label in ("Install", "Confirm install", "Read the source", "No thanks"):
        assert not any("split" in each.text for each in other.tap(label))
    assert installed(bot) == installed(other) == {}
    assert [card.answer for card in cards(bot)] == ["pending"]


@pytest.mark.parametrize("plugin", [NEW, code_plugin("Be brief.", kind="skill", command="brief")])
def test_a_name_that_is_installed_is_never_overwritten_silently(bot, plugin):
    bot.given_installed(OLD).given_offer(plugin)
    [sheet] = bot.tap("Install")
    assert "already installed. This replaces it" in sheet.text
    assert installed(bot) == {"mine": OLD}
    bot.tap("Confirm install")
    assert installed(bot) == {"mine": plugin}


def test_a_name_taken_after_the_sheet_was_shown_brings_a_new_sheet(bot):
    bot.given_offer(NEW)
    bot.tap("Install")
    [sheet] = bot.given_installed(OLD).tap("Confirm install")
    assert "This replaces it" in sheet.text
    assert "Confirm install" in labels(sheet)
    assert installed(bot) == {"mine": OLD}


def test_an_old_sheet_does_not_undo_a_no_or_a_removal(bot):
    offered(bot, VAT)
    bot.tap("Install")
    bot.tap("No thanks")
    assert "You said no" in bot.tap("Confirm install")[0].text

    bot.given_offer(OLD)
    install(bot)
    bot.say("/plugins")
    bot.tap("Remove")
    bot.tap("Confirm remove")
    bot.tap("Confirm install")
    assert not installed(bot)


def test_past_the_limit_the_offer_stays_open(bot):
    for n in range(MOST_PLUGINS):
        bot.given_installed(code_plugin(OLD.source, f"p{n}"))
    bot.given_offer(OLD)
    assert "Remove one" in install(bot)[0].text
    assert cards(bot)[0].answer == "pending"
