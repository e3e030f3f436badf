"""Typed replies to an offer."""

import pytest

from tests.stack.harness import BILLS, labels
from tests.stack.insight.chores import VAT, begun, cards, installed, morning, offered

BUTTONS = ["Install", "No thanks"]


@pytest.fixture
def bot(bot):
    return begun(bot)


@pytest.fixture
def offer(bot):
    return morning(bot.repeat(BILLS))[0]


def replying(message):
    return {"reply_to_message": {"message_id": message.message_id}}


def test_yes_and_no_bring_the_buttons_and_decide_nothing(bot, model, offer):
    for text in ("yes", "Yes please!", "ok, install it", "да", "давай, ставь", "no thanks", "не надо"):
        [reply] = bot.say(text)
        assert labels(reply) == BUTTONS
        assert ("Only a tap" in reply.text) == (text[:2] not in ("no", "не"))
    assert not model.asked
    assert not installed(bot)
    assert cards(bot)[0].answer == "pending"
    assert "What split-bill may do" in bot.tap("Install")[0].text


def test_a_question_is_answered_in_the_offers_context(bot, model, offer):
    for text in ("what would it do?", "does it handle tips?", "а что он умеет?", "подробнее", "is the plugin any good"):
        assert labels(bot.say(text)[0]) == BUTTONS
        assert offer.text in model.asked[-1].system
    assert "Only a tap" in bot.say("yes")[0].text


@pytest.mark.parametrize("text", ["what time is it in Tokyo?", "will it rain?", "как это сказать по-немецки: кот"])
def test_an_unrelated_question_and_the_ok_after_it_are_ordinary_chat(bot, model, offer, text):
    for said in (text, "ok", "what would it do?"):
        assert not labels(bot.say(said)[0])
        assert offer.text not in model.asked[-1].system
    assert len(model.asked) == 3


@pytest.mark.parametrize("between", [lambda bot: bot.say("/new"), lambda bot: bot.wait(hours=7)])
def test_a_new_session_does_not_bring_the_offer_back_into_view(bot, offer, between):
    bot.say("why do cats purr?")
    between(bot)
    assert not labels(bot.say("ok")[0])


@pytest.mark.parametrize(("hours", "text", "buttons"), [(3, "ok", []), (3, "yes", BUTTONS), (25, "yes", [])])
def test_an_ok_counts_for_an_hour_and_a_yes_for_a_day(bot, offer, hours, text, buttons):
    assert labels(bot.wait(hours=hours).say(text)[0]) == buttons


def test_a_reply_to_the_offer_is_understood_however_late(bot, offer):
    bot.wait(days=9).say("why do cats purr?")
    assert labels(bot.say("yes", **replying(offer))[0]) == BUTTONS


def test_install_it_is_understood_after_other_talk(bot, offer):
    bot.say("why do cats purr?")
    assert labels(bot.say("install it")[0]) == BUTTONS


def test_a_reply_to_another_message_is_not_about_the_offer(bot, offer):
    assert not labels(bot.say("yes", **replying(bot.say("/help")[0]))[0])


def test_a_yes_to_the_models_question_about_the_offer_goes_to_the_model(bot, model, offer):
    model.will("It splits bills. Would you like an example?", "Say 10 between 2.")
    bot.say("what would it do?")
    assert bot.say("yes")[0].text == "Say 10 between 2."


def test_a_yes_to_a_question_asked_just_before_the_offer_goes_to_the_model(bot, model):
    bot.repeat(BILLS)
    model.will("Shall I make it shorter?")
    bot.at("03-05 09:28").say("write a toast")
    assert morning(bot, "A shorter toast.")

    [reply] = bot.say("yes")
    assert (reply.text, labels(reply)) == ("A shorter toast.", [])


def test_an_answered_offer_is_out_of_view(bot, offer):
    bot.tap("No thanks")
    assert not labels(bot.say("ok")[0])


def test_yes_after_an_older_offer_is_shown_again_brings_that_ones_buttons(bot, offer):
    offered(bot, VAT)
    bot.say("/insights")
    bot.tap("Show: split-bill")
    assert "buttons for split-bill" in bot.say("yes")[0].text
