"""What Insight remembers of its offers, and what /insights shows of it."""

from dataclasses import replace

import pytest

from tests.stack.harness import BILLS, START, code_plugin, labels, ready
from tests.stack.insight.chores import (
    OFFER,
    PACE,
    TOPICS,
    VAT,
    Chore,
    begun,
    cards,
    given_turn,
    handler,
    install,
    installed,
    morning,
    offered,
    told,
)
from understudy.insight.offers.cards import Card

MORE_BILLS = ("split 300 between 6", "раздели счёт 4 500 на троих", "what's each person's share of 120 for 5 people")
UNITS = ("5 miles in km", "10 kg in pounds", "what's 350°F in celsius?")
SPENT = ("spent 120 on dinner", "spent 96.40 on groceries", "spent 75 on the phone bill")
RATES = ("100 usd to eur", "30 dollars in euros", "50 usd in gbp")
REWORDED = Chore(
    "gross-price",
    ("gross price for 100 including VAT", "gross price of 20 including VAT", "gross price for 7 including VAT"),
    handler("gross", 'return f"{numbers[0] * 1.2:.2f}"'),
)
CHIP_IN = Chore(
    "chip-in",
    (
        "chip in on a bill of 90, split it for me, Ann and Bo",
        "split the bill of 40, Al and I chip in",
        "we chip in: split the dinner bill of 66 for Ann, Bo and me",
    ),
    handler("chip", 'return f"{numbers[0] / 3:.2f} each"'),
)


@pytest.fixture
def bot(bot):
    return begun(bot)


def review_is_due(bot):
    for text in TOPICS[:10]:
        given_turn(bot, request=text)
    return bot


@pytest.mark.parametrize("days", [0, 400])
def test_a_declined_ready_plugin_is_not_offered_again_in_any_wording(bot, model, days):
    morning(bot.repeat(BILLS))
    assert "will not offer this chore again" in bot.tap("No thanks")[0].text
    assert morning(bot.wait(days=days).repeat(MORE_BILLS)) == []
    assert not model.asked


@pytest.mark.parametrize(
    "again",
    [
        replace(VAT, name="tax-helper", texts=("add VAT to 1", "2 with VAT", "VAT on 3")),
        replace(REWORDED, source=REWORDED.source.replace("'gross'", "'vat'")),
    ],
)
def test_a_declined_draft_is_not_offered_again_under_another_name(bot, model, again):
    offered(bot, VAT)
    bot.tap("No thanks")
    review_is_due(bot.wait(days=45).repeat(again.texts))

    assert morning(bot, again.draft(), OFFER) == []
    assert not any(f'"{text}"' in model.asked[0].text for text in again.texts)
    assert 'add-vat (declined): "add VAT to 100"' in model.asked[0].text


def test_a_declined_ready_plugins_chore_is_closed_to_the_model_too(bot, model):
    morning(bot.repeat(BILLS))
    bot.tap("No thanks")
    review_is_due(bot.wait(days=45).repeat(CHIP_IN.texts))

    assert morning(bot, CHIP_IN.draft(), OFFER) == []
    assert "already installed, declined or on offer" in told(model)[0]


def test_a_declined_drafts_chore_is_closed_to_the_marketplace_too(bot):
    offered(bot, CHIP_IN)
    bot.tap("No thanks")
    assert morning(bot.wait(days=45).repeat(BILLS)) == []


def test_a_chore_that_a_plugin_from_the_command_line_does_is_not_offered(bot):
    bot.given_installed(code_plugin(CHIP_IN.source)).repeat(CHIP_IN.texts, typed=True)
    assert morning(bot.wait(days=1).repeat(BILLS)) == []


def test_an_installed_chore_stays_closed_after_removal_until_the_owner_reopens_it(bot):
    morning(bot.repeat(BILLS))
    install(bot)
    bot.say("/plugins")
    bot.tap("Remove")
    bot.tap("Confirm remove")
    assert morning(bot.repeat(MORE_BILLS)) == []

    bot.say("/insights")
    bot.tap("Offer again: split-bill")
    install(bot)
    assert installed(bot) == {"split-bill": ready("split-bill")}


@pytest.mark.parametrize(("texts", "replies"), [(BILLS, ()), (VAT.texts, (VAT.draft(), OFFER))])
def test_an_unanswered_offer_returns_once_after_thirty_days(bot, texts, replies):
    offers = [len(morning(bot.at(start).repeat(texts), *replies)) for start in ("03-02 09:00", "03-31 09:00")]
    offers.append(len(morning(bot, *replies)))
    offers.append(len(morning(bot.at("06-01 09:00").repeat(texts), *replies)))
    assert offers == [1, 0, 1, 0]


def test_the_day_after_any_number_of_refusals_a_different_chore_is_offered(bot):
    for texts in zip(BILLS, UNITS, SPENT, VAT.texts, PACE.texts, strict=True):
        for text in texts:
            given_turn(bot, request=text)
        bot.wait(days=1)
    for replies in [(), (), (), (VAT.draft(), OFFER), (PACE.draft(), OFFER)]:
        assert len(morning(bot, *replies)) == 1
        bot.tap("No thanks")
    assert {card.name for card in cards(bot)} == {"split-bill", "convert-units", "expenses", "add-vat", "run-pace"}


def test_declining_a_ready_plugin_leaves_one_that_looks_alike_open(bot, web):
    rates = '{"result": "success", "time_last_update_unix": 1772668951, "rates": {"USD": 1, "EUR": 0.8, "GBP": 0.75}}'
    web.pages["open.er-api.com"] = rates
    morning(bot.repeat(("convert 5 miles to km", "convert 10 kg to pounds", "convert 3 feet to cm")))
    bot.tap("No thanks")
    [offer] = morning(bot.repeat([f"convert {text}" for text in RATES]))
    assert "currency" in offer.text


@pytest.mark.parametrize(
    ("word", "texts"),
    [
        ("markup", ("add my markup to 100", "what is 250 with markup added", "add markup to the quote of 35")),
        ("shipping", ("add shipping to 100", "what is 250 with shipping added", "add shipping to the invoice of 35")),
    ],
)
def test_declining_a_draft_leaves_a_chore_that_looks_alike_open(bot, word, texts):
    offered(bot, VAT)
    bot.tap("No thanks")
    assert word in offered(bot, Chore(word, texts, handler(word, "return str(numbers[0] + 9)"))).text


def test_a_no_can_be_taken_back(bot):
    morning(bot.repeat(BILLS))
    bot.tap("No thanks")
    assert "5 Mar · split-bill: declined" in bot.say("/insights")[0].text

    _, offer = bot.tap("Take back no: split-bill")
    assert labels(offer) == ["Install", "No thanks"]
    assert bot.tap("Take back no: split-bill") == []
    assert "split-bill" in morning(bot)[0].text
    install(bot)
    assert list(installed(bot)) == ["split-bill"]


def test_insights_says_when_it_ran_why_it_was_silent_and_what_nearly_qualified(bot):
    assert "has not run yet" in bot.say("/insights")[0].text
    morning(bot)
    assert "no new chore was asked" in bot.say("/insights")[0].text
    morning(bot.repeat(VAT.texts), "QUIET")

    [overview] = bot.say("/insights")
    for fragment in ("every day at 09:30", "5 Mar", "no plugin came of it", "3 similar requests on 3 days"):
        assert fragment in overview.text


def test_insights_pages_through_past_cards(bot):
    for n in range(9):
        bot.store.put(Card(id=str(n), topic="proposal", at=START, name=f"p{n}"))
    assert "p0" not in bot.say("/insights")[0].text
    assert labels(bot.tap("Older")[0]) == ["Show: p0"]


def test_insight_now_spends_todays_insight_at_once(bot):
    bot.repeat(BILLS).repeat(UNITS).at("03-07 08:00")
    assert labels(bot.say("/insight now")[0]) == ["Install", "No thanks"]
    assert "already run" in bot.say("/insight now")[0].text
    assert morning(bot) == []
    assert len(morning(bot)) == 1


def test_insight_now_works_while_off_and_says_why_it_is_silent(bot):
    bot.say("/set insightTimes off")
    bot.say("/set language ru")
    assert "Предложить нечего" in bot.say("/insight now")[0].text
