"""Each outside call fails in turn, in every way, and the work is delivered again."""

import pytest

from tests.stack.guarantees.faults import Fault, World, sweep
from tests.stack.harness import calls, code_plugin, labels, moment
from tests.stack.on_sqlite import on_both
from tests.stack.portrait.kit import dead_letters, objects, stored
from understudy.agent.notes import Note
from understudy.insight.offers.cards import Card, Draft
from understudy.models.contract import ToolResult
from understudy.owners.due import due_now
from understudy.owners.news import news
from understudy.plugins.installed import Installed, StateValue
from understudy.schedules.reminders import Reminder
from understudy.schedules.routines import Firing, Routine
from understudy.texts import say

pytestmark = on_both

COUNTER = """
from host import Event, state_get, state_set

def handle(event: Event) -> str | None:
    count = state_get("count", 0) + 1
    state_set("count", count)
    state_set("copy", count)
    return f"Counted {count}"
"""


def test_a_message_for_the_model_is_answered_and_its_note_is_saved_once(bot, model):
    model.default = lambda asked: (
        "It is noted."
        if isinstance(asked.entries[-1], ToolResult)
        else calls("note_save", text="the gate code is 4711")
    )
    update = bot.begin().phone.message("please note that the gate code is 4711")

    def check(world, call, fault):
        notes = [note.text for note in bot.store.all(Note)]
        [trace] = bot.traces("chat")
        assert world.saw(trace.reply) in (1, 2)
        if call and call.service == "model" and not fault.kill:
            assert [failure.where for failure in trace.failures] == ["model"]
            assert len(notes) <= 1
        else:
            assert (trace.reply, notes) == ("It is noted.", ["the gate code is 4711"])

    sweep(bot, lambda world: world.post(update), check)


def test_a_plugin_answers_and_its_writes_count_once(bot):
    bot.begin().given_installed(code_plugin(COUNTER)).say("count this")
    update = bot.phone.message("count this too")

    def check(world, call, fault):
        assert {each.text.partition("\n")[0] for each in world.shown} == {"Counted 2"}
        assert [each.value for each in bot.store.all(StateValue)] == ["2", "2"]

    sweep(bot, lambda world: world.post(update), check, only=in_chat)


def in_chat(call):
    """The webhook treats all messages alike, and is swept with the first."""
    return call.function == "chat"


def test_an_insight_runs_once_and_offers_nothing_that_is_not_stored(bot):
    bot.begin(insightTimes="09:30", briefTimes="off").repeat().at("03-05 09:30")

    def check(world, call, fault):
        assert sum(each.items == ["Query EVIDENCE/"] and each.function == "tick" for each in world.calls) <= 1
        offers = [each for each in world.shown if "Install" in labels(each)]
        assert len(offers) <= 1 if fault else len(offers) == 1
        for offer in offers:
            card = bot.store.get(Card, offer.buttons[0].argument)
            assert bot.store.get(Draft, card.fingerprint).plugin.fingerprint == card.fingerprint
        assert [each.at for each in bot.stack.edges.table.due(moment("03-07 00:00"))] == [
            moment("03-06 09:30").timestamp()
        ]

    sweep(bot, lambda world: world.fire_for(hours=1), check)


def test_an_install_is_whole(bot):
    plugin = code_plugin(COUNTER, schedule="0 12 * * *")
    bot.begin().given_offer(plugin)
    bot.tap("Install")
    update = bot.phone.tapping("Confirm install")

    def check(world, call, fault):
        assert [each.plugin for each in bot.store.all(Installed)] == [plugin]
        assert [card.answer for card in bot.store.all(Card)] == ["accepted"]
        [routine] = bot.store.all(Routine)
        assert bot.store.get(Firing, routine.id).due_at == moment("03-02 12:00")
        assert world.shown

    sweep(bot, lambda world: world.post(update), check)


def test_a_reminder_is_set_once(bot):
    update, noon = bot.begin().phone.message("/remind 12:00 water the ferns"), moment("03-02 12:00")

    def check(world, call, fault):
        assert [(each.text, each.due_at) for each in bot.store.all(Reminder)] == [("water the ferns", noon)]
        assert world.saw("water the ferns")

    sweep(bot, lambda world: world.post(update), check, only=in_chat)


def test_a_reminder_is_never_lost(bot):
    bot.begin(briefTimes="off").say("/remind 12:00 water the ferns")
    bot.run_until("03-02 11:59")

    def check(world, call, fault):
        assert world.saw("water the ferns") in ((1, 2) if fault else (1,))
        assert [each.sent for each in bot.store.all(Reminder)] == [True]

    sweep(bot, lambda world: world.fire_for(hours=1), check)


def test_a_brief_never_doubles(bot):
    bot.begin().say("/remind 12:00 water the ferns")
    bot.run_until("03-02 08:29")
    sweep(bot, lambda world: world.fire_for(hours=1), at_most_once("water the ferns"))


def test_watch_never_doubles(bot):
    bot.begin(briefTimes="off").run_until("03-02 09:00")
    now = bot.stack.clock.now()
    bot.store.commit(put=[news(now, "release", "Version 2 is out"), due_now(now)])
    sweep(bot, lambda world: world.fire_for(hours=1), at_most_once("Version 2 is out"))


def at_most_once(words):
    """A Notice is recorded and then sent, so it may be lost to a fault between the two, and to no other."""

    def check(world, call, fault):
        recording = call is not None and "PutItem STATE/proactive" in call.items and fault.after
        assert world.saw(words) in ((0, 1) if recording else (1,))

    return check


def test_an_observation_counts_once(bot):
    """Passing the turn on comes after the reply, and is not worth a second reply: only there may it be lost."""
    bot.begin(portrait="on").say("We decided to use Redis for the session cache.")
    update = bot.phone.message("We decided to use Postgres for the shop.")

    def check(world, call, fault):
        portrait = stored(bot)
        unsent = call is not None and str(call) == "chat: SendMessage" and fault == Fault()
        assert portrait.style().messages == len(portrait.decisions()) == (1 if unsent else 2)

    sweep(bot, lambda world: world.post(update), check, only=passing_on)


def passing_on(call):
    """The rest of a chat turn is swept above."""
    return call.function == "portrait" or str(call) == "chat: SendMessage"


def test_a_forget_erases_both_objects_and_says_so(bot):
    bot.begin(portrait="on").say("We decided to use Postgres for the shop.")
    bot.say("/portrait forget --all")
    update = bot.phone.tapping("Forget")

    def check(world, call, fault):
        assert objects(bot.stack) == {}
        assert world.saw("Forgotten")

    sweep(bot, lambda world: world.post(update), check, only=passing_on)


@pytest.mark.parametrize("fault", [Fault(), Fault(kill=True)], ids=str)
def test_a_turn_that_fails_twice_gets_an_apology_and_no_third_try(bot, model, fault):
    world = World(bot.begin(), lambda _, call: fault if call.items == ["Query PLUGIN/"] else None)
    world.post(bot.phone.message("a message that cannot be answered"))

    assert sum(call.items == ["Query PLUGIN/"] for call in world.calls) == 2
    assert [call.text for call in world.shown] == [say("en", "chat.apology")]
    assert [call.text for call in bot.say("and the next one?")] == ["Noted."]


@pytest.mark.parametrize("fault", [Fault(), Fault(kill=True)], ids=str)
def test_a_dead_letter_raises_an_alert(bot, fault):
    def chat_cannot_send(_, call):
        return fault if (call.function, call.operation) == ("chat", "sendMessage") else None

    world = World(bot.begin(briefTimes="off"), chat_cannot_send)
    world.post(bot.phone.message("a message whose answer never goes"))
    world.fire_for(hours=1)

    assert len(dead_letters(bot.stack, "chat")) == 1
    assert world.saw("chat dead-letter queue") == len(world.shown) == 1
