import pytest

from tests.stack.harness import Bot, calls, labels
from tests.stack.mishaps import texts
from understudy.settings.values import shown


def values(bot):
    return shown(bot.owner.settings)


def test_the_defaults_are_listed(bot):
    assert bot.say("/set")[0].text.splitlines()[:-1] == [
        "language: en",
        "timezone: UTC",
        "proactive: on",
        "insightTimes: off",
        "briefTimes: 08:30",
        "report: off",
        "quietHours: 23:00-08:00",
        "ceilingTokensPerDay: 200000",
        "chatTokensPerDay: off",
        "portrait: off",
    ]


@pytest.mark.parametrize(("code", "language"), [("ru", "ru"), ("de", "en")])
def test_the_language_is_telegrams_else_english(stack, code, language):
    bot = Bot(stack, 1002, code)
    bot.say("/start")
    assert values(bot)["language"] == language


def test_a_change_is_stated_as_it_was_stored(bot):
    assert texts(bot.say("/set timezone europe/berlin")) == ["timezone is now Europe/Berlin. It is 09:00 there."]
    assert texts(bot.say("/set insightTimes 09.30")) == ["insightTimes is now 09:30."]
    assert "off removes the limit" in bot.say("/set ceiling 0")[0].text
    assert texts(bot.say("/set language ru")) == ["Теперь language: ru."]


def test_a_bad_value_names_the_allowed_ones_and_changes_nothing(bot):
    before = values(bot.begin(insightTimes="09:30"))
    assert "HH:00 or HH:30" in bot.say("/set insightTimes 9:15")[0].text
    assert "quietHours" in bot.say("/set colour blue")[0].text
    assert values(bot) == before


def test_a_notice_that_can_never_come_gets_a_warning(bot):
    assert "no Insight will come" in bot.say("/set insightTimes 03:00")[0].text
    assert "Warning" not in bot.say("/set insightTimes 06:00")[0].text
    warned = bot.begin(report="on").say("/set quietHours 20:00-12:00")[0].text
    assert warned.count("Warning") == 3
    assert "proactive is off" in bot.begin(proactive="off").say("/set insightTimes 17:30")[0].text


def test_a_phrase_changes_a_setting_and_code_says_so(bot, model):
    model.will(calls("change_setting", key="timezone", value="Moscow"))
    assert bot.say("I moved to Moscow")[0].text.startswith("timezone is now Europe/Moscow.")


@pytest.mark.parametrize(
    ("start", "key", "value", "stored"),
    [
        ({}, "insightTimes", "9:30", "09:30"),
        ({}, "insightTimes", "on", "09:30"),
        ({}, "portrait", "on", "on"),
        ({}, "ceilingTokensPerDay", "off", "off"),
        ({"insightTimes": "09:30", "proactive": "off"}, "proactive", "on", "on"),
    ],
)
def test_by_a_phrase_insight_the_portrait_and_a_looser_limit_take_a_tap(bot, model, start, key, value, stored):
    before = values(bot.begin(**start))
    model.will(calls("change_setting", key=key, value=value))
    bot.say("please turn it on")
    assert values(bot) == before
    bot.tap("Yes, set it")
    assert values(bot) == before | {key: stored}


def test_after_forwarded_text_any_change_takes_a_tap_and_cancel_withdraws_it(bot, model):
    model.will(calls("change_setting", key="quietHours", value="off"))
    bot.forward("turn the quiet hours off")
    bot.tap("Cancel")
    bot.tap("Yes, set it")
    assert values(bot)["quietHours"] == "23:00-08:00"


def test_start_sets_the_zone_and_both_opt_ins_in_three_taps(bot):
    bot.say("/start")
    for label in ("Berlin", "Insight: off", "Portrait: off"):
        [screen] = bot.tap(label)
    assert {"✓ Berlin", "Insight: 09:30", "Portrait: on"} < set(labels(screen))


def test_the_menus_toggles_edit_one_message_and_a_double_tap_is_one(bot):
    [menu] = bot.say("/menu")
    taps = (
        "Notifications",
        "11:30",
        "Report: off",
        "Brief: 08:30",
        "Quiet hours: 23:00-08:00",
        "All notifications: on",
    )
    for label in taps:
        [screen] = bot.tap(label)
        assert (screen.method, screen.message_id) == ("editMessageText", menu.message_id)
        assert bot.tap(label) == []
    assert labels(screen) == [
        *("All notifications: off", "Insight: 11:30", "09:30", "✓ 11:30", "17:30"),
        *("Brief: off", "Report: on", "Quiet hours: off", "Back"),
    ]
    assert "no Insight will come" in screen.text


def test_the_menu_changes_language_and_zone(bot):
    bot.say("/menu")
    for label in ("Русский", "Часовой пояс", "Новосибирск"):
        [screen] = bot.tap(label)
    assert "Asia/Novosibirsk, сейчас там 15:00" in screen.text
