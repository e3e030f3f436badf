import pytest

from tests.stack.harness import code_plugin, ready
from tests.stack.mishaps import texts
from understudy.schedules.routines import Routine, planned, sensor_id

SENSOR = """
from host import Event, fetch, notify

def handle(event: Event) -> str | None:
    headline = fetch("https://news.example/").text
    notify(headline, headline)
    return None
"""


def install(bot, plugin, schedule):
    routine = Routine(id=sensor_id(plugin.manifest.name), cron=schedule, plugin=plugin.manifest.name)
    bot.given_installed(plugin).store.commit(put=[routine, planned(bot.owner, routine, bot.stack.clock.now())])


@pytest.fixture
def reader(bot):
    install(bot.begin(briefTimes="off"), code_plugin(SENSOR, "news", hosts=["news.example"]), "0 * * * *")
    return bot


def hours(bot, web, start, headlines):
    """One headline an hour from `start`. Gives what the owner was sent."""
    sent = []
    bot.at(start)
    for headline in headlines:
        web.pages["news.example"] = headline
        sent += bot.tick() + bot.wait(minutes=1).tick()
        bot.wait(minutes=59)
    return texts(sent)


def test_an_event_is_news_once_per_key(reader, web, model):
    assert hours(reader, web, "03-02 09:00", "AABA") == ["👁 news: A", "👁 news: B"]
    assert model.asked == []


def test_past_five_a_day_the_rest_wait_and_arrive_as_one(reader, web):
    assert hours(reader, web, "03-02 09:00", "ABCDEFG") == [f"👁 news: {each}" for each in "ABCDE"]
    assert reader.tick("03-03 00:00") + reader.tick("03-03 07:59") == []
    assert texts(reader.tick("03-03 08:00")) == ["👁 2 Mar 14:00 · news: F\n👁 2 Mar 15:00 · news: G"]


def test_what_falls_in_quiet_hours_waits_and_arrives_as_one(reader, web):
    assert hours(reader, web, "03-03 06:00", "AB") == []
    assert texts(reader.tick("03-03 08:00")) == ["👁 3 Mar 06:00 · news: A\n👁 3 Mar 07:00 · news: B"]


def test_a_sensor_that_fails_all_night_gives_one_message_and_one_recovery(reader, web, stack):
    sent = []
    for hour in ("03-02 22:00", "03-03 01:00", "03-03 04:00", "03-03 08:00"):
        stack.cold_start()
        sent += hours(reader, web, hour, [None])
    [failed] = sent
    assert "The Routine “news” failed" in failed
    [recovered] = hours(reader, web, "03-03 09:00", "AA")
    assert "The Routine “news” works again." in recovered


def test_with_watch_silenced_a_failing_sensor_is_an_alert_that_ends_when_it_works(reader, web):
    reader.say("/set proactive off")
    [alert] = hours(reader, web, "03-02 09:00", [None] * 4)
    assert "news keeps failing" in alert
    assert hours(reader, web, "03-02 13:00", "A") == ["✅ The plugin news is no longer failing."]


def test_a_site_goes_down_and_comes_back_twice(bot, web, model):
    watcher = ready("site-watch").with_manifest(params={"sites": "example.com"}, hosts=["example.com"])
    bot.begin(briefTimes="off").given_offer(watcher)
    bot.tap("Install")
    bot.tap("Confirm install")
    sent = []
    for status, until in [(200, "08:15"), (503, "08:35"), (200, "08:55"), (503, "09:05"), (200, "09:15")]:
        web.pages["example.com"] = (status, "")
        sent += texts(bot.run_until(f"03-02 {until}"))
    assert [("is down" in text, "is back" in text) for text in sent] == [(True, False), (False, True)] * 2
    assert model.asked == []
