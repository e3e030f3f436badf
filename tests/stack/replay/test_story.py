from tests.stack.harness import BILLS, labels


def test_a_repeated_chore_becomes_a_plugin_that_needs_no_model(bot, model):
    bot.begin(timezone="Europe/Berlin", insightTimes="09:30").repeat(BILLS)

    [offer] = bot.tick("03-05 08:30")
    assert "You asked 3 times on 3 days: 2 Mar, 3 Mar, 4 Mar." in offer.text
    assert BILLS[2] in offer.text
    assert "15 each" in offer.text
    assert labels(offer) == ["Install", "No thanks"]

    [sheet] = bot.tap("Install")
    assert "Sites that it may reach: none" in sheet.text
    bot.tap("Confirm install")

    [answer] = bot.say("split 84 between 4")
    assert "21 each" in answer.text
    assert labels(answer) == ["Ask the model instead"]
    assert len(model.asked) == len(BILLS)
