"""When Insight calls the model, and what it does when a turn goes wrong."""

import pytest

from tests.stack.harness import BILLS, calls
from tests.stack.insight.chores import OFFER, TOPICS, VAT, begun, cards, given_turn, morning, offered
from understudy.insight.finding import daily
from understudy.insight.offers.history import LastRun
from understudy.models.contract import ModelError
from understudy.storage.leases import LockLost
from understudy.turns.usage import usage_on


@pytest.fixture
def bot(bot):
    return begun(bot)


def calls_each_morning(bot, days, *replies):
    counts = []
    for _ in range(days):
        assert morning(bot, *replies) == []
        counts.append(len(bot.stack.model.asked))
    return counts


def test_thirty_idle_days_make_no_model_call(bot):
    assert calls_each_morning(bot, 30) == [0] * 30
    assert len(bot.traces("insight")) == 30


def test_the_model_reviews_the_digest_at_ten_new_requests_and_once(bot, model):
    for text in (*TOPICS[:9], "hello", "thanks", "ok"):
        given_turn(bot, request=text)
    assert calls_each_morning(bot, 1) == [0]

    given_turn(bot, request=TOPICS[9])
    assert calls_each_morning(bot, 1) == [1]
    assert all(topic in model.asked[0].text for topic in TOPICS[:10])
    assert calls_each_morning(bot, 2) == [0, 0]


def test_the_review_can_find_a_chore_that_the_miner_missed(bot, model):
    texts = ("gross for 100 incl vat", "client owes 250, put vat on top", "35 net; vat?")
    for text in TOPICS[:7]:
        given_turn(bot, request=text)
    [offer] = morning(bot.repeat(texts), VAT.draft(turns=["t8", "t9", "t10"]), OFFER)
    assert "You asked 3 times on 3 days" in offer.text


def test_a_repeat_that_the_model_turned_down_must_grow_before_it_is_asked_again(bot):
    counts = calls_each_morning(bot.repeat(VAT.texts), 2)
    for amount in (1, 2, 3):
        given_turn(bot, request=f"add VAT to {amount}")
        counts += calls_each_morning(bot, 1)
    assert counts == [1, 0, 0, 0, 1]


def test_one_long_turn_or_one_steered_job_is_no_reason_to_call_the_model(bot):
    given_turn(bot, request="research the history of the violin", seconds=200, input_tokens=90_000)
    for text in ("write a toast for my sister", "no, shorter", "no, that's wrong, make it funnier", "no, try again"):
        given_turn(bot, request=text, session="one")
    assert calls_each_morning(bot, 1) == [0]


def test_forwards_and_scheduled_turns_are_no_evidence(bot):
    for text in BILLS:
        bot.wait(days=1).forward(text)
        given_turn(bot, "routine", request=text)
        given_turn(bot, "insight", request=text)
    assert calls_each_morning(bot, 1) == [0]


def test_requests_older_than_fourteen_days_are_no_evidence(bot):
    assert calls_each_morning(bot.repeat(BILLS).at("03-17 08:00"), 1) == [0]


def test_an_unanswered_offer_costs_nothing_while_the_owner_goes_on_asking(bot):
    offered(bot, VAT)
    for day in range(3):
        for amount in range(4):
            given_turn(bot, request=f"add VAT to {day}{amount}")
        assert calls_each_morning(bot, 1) == [0]


def test_a_model_that_is_down_is_asked_once_a_day_and_the_chore_waits_for_it(bot):
    assert calls_each_morning(bot.repeat(VAT.texts), 4, ModelError("down", 503)) == [1] * 4
    assert "It was stopped" in bot.say("/insights")[0].text
    assert morning(bot, VAT.draft(), OFFER)


@pytest.mark.parametrize(
    ("replies", "cost"),
    [([ModelError("slow")], 1), ([calls("read_cards"), ModelError("down")], 2), ([calls("read_cards")] * 20, 14)],
)
def test_a_look_that_is_paid_for_and_never_ends_is_tried_twice(bot, replies, cost):
    assert calls_each_morning(bot.repeat(VAT.texts), 4, *replies) == [cost, cost, 0, 0]


def test_the_marketplace_needs_no_tokens_under_the_ceiling(bot, model):
    bot.say("/set ceilingTokensPerDay 1")
    assert morning(bot.repeat(BILLS))
    assert not model.asked


def test_the_turn_is_traced_and_counted_like_any_other(bot, monkeypatch):
    counted = []
    bot.repeat(VAT.texts)
    monkeypatch.setattr(bot.stack.functions["tick"].edges, "count", lambda name, *_: counted.append(name))
    morning(bot, VAT.draft(), OFFER)

    [trace] = bot.traces("insight")
    assert [step.name or step.kind for step in trace.steps] == ["model", "try_draft", "model", "offer"]
    assert trace.tokens == usage_on(bot.store, trace.at.date()).tokens["insight"] == 220
    assert counted.count("Turns") == 1


def test_a_crash_is_traced_and_not_repeated_that_day(bot, model):
    bot.repeat(VAT.texts)
    model.will(RuntimeError("boom"))
    assert bot.tick("03-05 09:30") == []
    assert [each.cause for each in bot.traces("insight")[0].failures] == ["RuntimeError"]
    assert "did not finish" in bot.say("/insights")[0].text
    assert "already run" in bot.say("/insight now")[0].text


def test_a_lost_lock_is_not_a_crash_and_nothing_more_is_written(bot, monkeypatch):
    def lose(case):
        raise LockLost

    monkeypatch.setattr(daily, "from_marketplace", lose)
    assert morning(bot.repeat(BILLS)) == []
    assert not bot.traces("insight")
    assert not cards(bot)
    assert bot.store.get(LastRun, "insight").verdict == "interrupted"
