from tests.stack.harness import calls
from understudy.insight.offers.issue import issue_url, package_for
from understudy.local.stack import TOKEN
from understudy.turns.usage import spend


def test_a_setting_made_here_reaches_the_tick(operator, bot):
    bot.begin().repeat()
    assert "insightTimes is now 09:30" in operator("proactive", "set", "insightTimes", "9:30").out
    [offer] = bot.run_until("03-05 10:00")
    assert "split-bill" in offer.text


def test_a_value_of_several_words_needs_no_quotes(operator, bot):
    assert (
        operator("proactive", "set", "timezone", "New", "York", "--json").json["settings"]["timezone"]
        == "America/New_York"
    )
    assert "America/New_York" in operator("proactive", "show").out


def test_a_bad_value_names_the_allowed_ones_and_changes_nothing(operator, bot):
    before = operator("proactive", "show", "--json").json
    assert "HH:00 or HH:30" in operator.refused("proactive", "set", "insightTimes", "9:15")
    assert "quietHours" in operator.refused("proactive", "set", "colour", "red")
    assert operator("proactive", "show", "--json").json == before


def test_usage_is_counted_by_source_and_by_the_owners_day(operator, bot):
    bot.begin(timezone="Asia/Tokyo").at("03-02 16:00").say("hello")
    spend(bot.owner, "insight", 1100)

    assert operator("usage", "by-source", "--json").json == {"chat": 110, "insight": 1100, "routine": 0, "watch": 0}
    days = operator("usage", "week", "--json").json
    assert (len(days), days["2026-03-02"], days["2026-03-03"]) == (7, 0, 1210)
    assert "█░░░░░░░░░ 110" in operator("usage", "by-source").out
    assert "2026-03-03 ██████████ 1 210" in operator("usage", "week").out


def test_traces_are_listed_newest_first(operator, bot):
    assert "no turns" in operator("trace", "list").out
    for text in ("one", "two", "three"):
        bot.say(text)
    assert [each["request"] for each in operator("trace", "list", "--limit", 2, "--json").json] == ["three", "two"]
    assert operator("trace", "list", "--source", "insight", "--json").json == []


def test_a_trace_shows_its_steps_and_keeps_text_as_text(operator, bot, model):
    model.will(calls("fetch_url", url="https://down.example/"), "It is down.")
    bot.say("[bold]is https://down.example/ up?[/] \x1b[2J")
    [trace] = bot.traces()

    shown = operator("trace", "show", trace.id[:12]).out

    for part in ("[bold]is https://down.example/ up?[/]", "2. tool fetch_url", "Failures", "It is down.", "220 tokens"):
        assert part in shown
    assert "\x1b" not in shown + operator("trace", "list").out
    assert operator("trace", "show", trace.id, "--json").json["request"] == trace.request


def test_an_id_must_name_one_turn(operator, bot):
    bot.say("one")
    bot.say("two")
    assert "More than one" in operator.refused("trace", "show", "chat-")
    assert "There is no turn" in operator.refused("trace", "show", "")
    assert "There is no turn" in operator.refused("diagnose", "--turn", "chat-1999")
    assert "There is no turn" in operator.refused("trace", "show", "x" * 2000)


def test_diagnose_gives_the_bots_package_without_the_owners_words(operator, bot, model):
    model.will(RuntimeError(f"my diary {TOKEN}"), RuntimeError(), RuntimeError())
    bot.say("my diary")
    [trace] = bot.traces()

    made = operator("diagnose", "--turn", trace.id, "--json").json

    assert made["report"] == package_for(bot.owner, trace)
    assert made["url"] == issue_url("example/understudy", made["report"])
    assert "RuntimeError" in made["report"]
    assert "diary" not in made["report"]

    operator.parameters["Repository"] = ""
    assert "no link" in operator("diagnose", "--turn", trace.id).err
