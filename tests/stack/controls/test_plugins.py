"""/plugins, and the offer to remove a plugin that nobody uses."""

import pytest

from tests.stack.harness import calls, code_plugin, labels, ready
from tests.stack.insight.chores import PACE, VAT, begun, handler, install, installed, morning
from understudy.plugins.installed import StateValue
from understudy.schedules.routines import Routine

SENSOR = code_plugin(handler("ping", 'return "pong"'), "sensor", schedule="0 12 * * *")


@pytest.fixture
def bot(bot):
    return begun(bot)


def test_with_no_plugins_it_says_how_to_get_one(bot):
    assert "no plugins yet" in bot.say("/plugins")[0].text


def test_runs_failures_and_saved_calls_are_counted_from_the_traces(bot, model):
    bot.given_installed(code_plugin(VAT.source, "add-vat")).given_installed(code_plugin(PACE.source, "run-pace"))
    for text in ("VAT on 1", "hello", "VAT on what?", "VAT on 2", "VAT on 3"):
        bot.say(text)
    bot.tap("Ask the model instead")
    model.will(calls("plugin_add_vat", request="vat 4"))
    bot.say("and the tax on four?")

    [overview] = bot.say("/plugins")
    assert "add-vat: 5 runs, 2 failures, 2 model calls saved" in overview.text
    assert "run-pace: 0 runs, 0 failures, 0 model calls saved" in overview.text
    bot.say("/set language ru")
    assert "5 запусков, 2 сбоя" in bot.say("/plugins")[0].text
    assert "add-vat: 0 запусков" in bot.wait(days=31).say("/plugins")[0].text


def test_a_skill_runs_and_saves_no_call(bot):
    bot.given_installed(ready("standup")).say("standup: yesterday the migration, today tests")
    assert "1 run, 0 failures, 0 model calls saved" in bot.say("/plugins")[0].text


def test_one_of_several_is_opened_read_disabled_and_enabled(bot):
    bot.given_installed(code_plugin(VAT.source, "add-vat")).given_installed(SENSOR)
    bot.say("/plugins")
    assert "Sites that it may reach: none" in bot.tap("add-vat")[0].text
    assert VAT.source.strip() in bot.tap("Source")[0].text

    assert "add-vat (disabled)" in bot.tap("Disable")[0].text
    assert bot.say("VAT on 1")[0].text == "Noted."
    bot.tap("add-vat")
    bot.tap("Enable")
    assert "1.20" in bot.say("VAT on 1")[0].text


def test_disabling_stops_its_routine_and_removing_takes_all_that_was_its_own(bot):
    bot.given_offer(SENSOR)
    install(bot)
    bot.store.commit(put=[StateValue(id="sensor/seen", value="1"), StateValue(id="sensor-two/seen", value="2")])
    bot.say("/plugins")
    bot.tap("Disable")
    bot.run_until("03-02 13:00")
    assert not bot.traces("watch")

    bot.tap("Remove")
    assert installed(bot)
    bot.tap("Confirm remove")
    assert not installed(bot)
    assert not bot.store.all(Routine)
    assert [each.id for each in bot.store.all(StateValue)] == ["sensor-two/seen"]
    assert "No such plugin" in bot.tap("Confirm remove")[0].text


@pytest.mark.parametrize("by_hand", [False, True])
def test_enabling_resumes_only_the_routines_that_disabling_paused(bot, by_hand):
    bot.given_offer(SENSOR)
    install(bot)
    bot.say("/routines")
    if by_hand:
        bot.tap("Pause 1")
    bot.say("/plugins")
    bot.tap("Disable")
    bot.say("/routines")
    assert "Enable it in /plugins first" in bot.tap("Resume 1")[0].text

    bot.tap("Enable")
    bot.tick("03-02 12:00")
    assert len(bot.traces("watch")) == (0 if by_hand else 1)


@pytest.mark.parametrize("answer", [None, "No thanks", "Remove"])
def test_a_plugin_unused_for_thirty_days_is_offered_for_removal_once(bot, model, answer):
    bot.given_installed(code_plugin(VAT.source, "add-vat")).at("03-10 12:00").say("VAT on 1")
    assert morning(bot.at("04-09 09:00")) == []

    [offer] = morning(bot)
    assert "add-vat has not been used for 30 days" in offer.text
    assert labels(offer) == ["Remove", "No thanks"]
    if answer:
        bot.tap(answer)
    assert bool(installed(bot)) == (answer != "Remove")
    assert morning(bot.wait(days=40)) == []
    assert not model.asked


def test_a_plugin_that_only_runs_on_its_schedule_is_in_use(bot):
    bot.given_offer(SENSOR)
    install(bot)
    bot.at("04-05 11:00").run_until("04-05 12:05")
    assert morning(bot) == []
