"""The main job, by a real process over HTTP."""

import re
import signal

import pytest

from tests.stack.harness import BILLS, labels, moment
from tests.standalone.rig import start_process


@pytest.fixture
def start(clock):
    started = []

    def begin(*owner):
        started.append(start_process(clock, *owner))
        return started[-1]

    yield begin
    for process in started:
        process.kill()
        process.communicate()


def test_a_chore_of_three_days_becomes_a_plugin_though_the_process_is_killed(start, person, clock, model, understudy):
    process = start()
    code = next(found[1] for line in process.stdout if (found := re.search(r"\?start=(\S+)", line)))
    person.says(f"/start {code}").sees("Insight")
    person.says("/set insightTimes 09:30").sees("09:30")
    clock.move_to(moment("03-02 18:00"))
    person.says(BILLS[0]).sees("Noted.")
    assert "already running" in understudy("run", status=1).err

    arrived, let_go = model.hold(BILLS[1])
    clock.move_to(moment("03-03 18:00"))
    person.says(BILLS[1])
    assert arrived.wait(60)
    process.kill()
    process.wait()
    let_go.set()
    process = start()
    person.sees("Noted.")

    clock.move_to(moment("03-04 18:00"))
    person.says(BILLS[2]).sees("Noted.")
    clock.move_to(moment("03-05 09:30"))
    offer = person.sees("split-bill")
    assert "3 times" in offer.text
    assert labels(offer) == ["Install", "No thanks"]
    assert "Confirm install" in labels(person.taps("Install").sees("split-bill"))
    person.taps("Confirm install").sees("installed")

    calls = len(model.keys_seen)
    clock.move_to(moment("03-06 18:00"))
    person.says("split 84 between 4").sees("21 each")
    assert (len(model.keys_seen), person.saw("Noted.")) == (calls, 3)

    process.send_signal(signal.SIGTERM)
    assert (process.wait(60), process.stderr.read()) == (0, "")
