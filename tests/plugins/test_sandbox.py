import os
import signal
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.plugins.rig import Rig, handling, plugin_of
from understudy.clock import Clock, Deadline
from understudy.errors import UserError
from understudy.fetching.network import HttpResponse
from understudy.plugins import limits
from understudy.plugins.sandbox import Sandbox

API = {"hosts": ["api.example.com"]}
KEYED = {
    "hosts": ["api.example.com", "cdn.example.com"],
    "secrets": [{"name": "token", "host": "api.example.com", "header": "Authorization", "prefix": "Bearer "}],
}


@pytest.mark.parametrize(
    ("misdeed", "cause", "words"),
    [
        ("while True: pass", "time", "ran too long"),
        ("import time; time.sleep(60)", "sleep", "tried to sleep"),
        ("hoard = 'x' * 10**9", "memory", "too much memory"),
        ("hoard = [str(n) * 500_000 for n in range(10_000)]", "memory", "too much memory"),
        ("while True: now()", "calls", "too many calls"),
        ("while True: fetch('https://api.example.com/')", "calls", "too many calls"),
        ("while True: ask('again')", "calls", "too many calls"),
        ("while True: print('x' * 1000)", "output", "too much text"),
        ("for n in range(99): notify(str(n), 'hi')", "output", "too much text"),
        ("return 'x' * 10_000", "output", "too much text"),
        ("for n in range(99): state_set(str(n), n)", "state", "store too much"),
        ("state_set('big', [['x' * 1000] * 1000] * 1000)", "state", "store too much"),
        ("fetch('https://other.example.com/?q=private')", "undeclared_host", "other.example.com, which it has not"),
        ("probe('https://other.example.com/')", "undeclared_host", "other.example.com"),
        ("fetch('https://api.example.com/away')", "undeclared_host", "elsewhere.example.com"),
        ("fetch('http://api.example.com/')", "fetch", "only https"),
    ],
)
def test_a_misdeed_is_stopped_and_cannot_be_caught(sandbox, misdeed, cause, words):
    body = f"state_set('k', 1)\nnotify('k', 'hi')\ntry:\n    {misdeed}\nexcept BaseException:\n    pass\nreturn 'fine'"
    pages = {
        "https://api.example.com/": "ok",
        "https://api.example.com/away": HttpResponse(302, {"Location": "https://elsewhere.example.com/"}, []),
    }
    rig = Rig(
        sandbox,
        handling(body, uses_model=True, **API),
        pages,
        ask=lambda prompt: "yes",
        deadline=Deadline.after(Clock(), 0.3 if cause == "time" or "print" in misdeed else 60),
    )
    outcome = rig.run()
    assert (outcome.reply, outcome.failure.cause) == (None, cause)
    assert words in outcome.failure.say("en")
    assert "лагин" in outcome.failure.say("ru")
    assert (rig.state.keys(), rig.sent) == ([], {})
    assert {request.url.split("/")[2] for request in rig.web.requests} <= {"api.example.com"}


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        ("return 1 / 0", "ZeroDivisionError: division by zero (line 3)"),
        ("return 5", "handle returned int"),
        ("return open('notes.txt').read()", "PermissionError"),
        ("import socket", "ModuleNotFoundError"),
        ("state_set(5, 5)", "TypeError: state_set()"),
        ("state_set('k', {1, 2})", "not JSON serializable"),
        ("in_zone(now(), 'Mars/Olympus')", "unknown time zone"),
        ("feed_entries('<html>')", "not an RSS or Atom feed"),
        ("return (", "unexpected EOF"),
    ],
)
def test_an_error_is_reported_with_its_reason(sandbox, body, detail):
    failure = Rig(sandbox, handling(body)).run().failure
    assert failure.cause == "error"
    assert detail in failure.detail


def test_state_lasts_between_runs_and_variables_do_not(sandbox):
    source = (
        "from host import state_get, state_set\nseen = []\ndef handle(event):\n    seen.append(1)\n"
        "    state_set('n', state_get('n', 0) + 1)\n    return f\"{len(seen)} {state_get('n')}\""
    )
    rig = Rig(sandbox, plugin_of(source))
    assert [rig.reply(), rig.reply()] == ["1 1", "1 2"]


def test_a_listing_sees_the_runs_own_writes(sandbox):
    rig = Rig(sandbox, handling("state_set('a2', 1)\nstate_delete('a1')\nreturn str(state_keys('a'))"))
    for key in ("a1", "a3", "b"):
        rig.state.set(key, "0")
    assert rig.reply() == "['a2', 'a3']"
    assert rig.state.keys() == ["a2", "a3", "b"]


def test_a_full_store_takes_no_new_key_but_can_be_changed(sandbox):
    rig = Rig(sandbox, handling("state_set(event.text, 1)\nreturn 'saved'"))
    for key in range(limits.KEYS):
        rig.state.set(str(key), "0")
    assert (rig.run("new").failure.cause, rig.reply("7")) == ("state", "saved")


@pytest.mark.parametrize(("kind", "kept"), [("message", False), ("command", False), ("schedule", True)])
def test_a_pass_leaves_nothing_behind_but_a_silent_schedule_does(sandbox, kind, kept):
    rig = Rig(sandbox, handling("state_set('k', 1)\nnotify('k', 'one')\nnotify('k', 'two')"))
    assert rig.run(kind=kind).notified == (("one",) if kept else ())
    assert (rig.state.keys(), rig.sent) == ((["k"], {"k": "one"}) if kept else ([], {}))


def test_the_clock_is_the_owners_even_at_the_top_level(sandbox):
    source = (
        "from datetime import datetime\nfrom host import in_zone, now\nBEGAN = datetime.now()\ndef handle(event):\n"
        "    return f\"{BEGAN:%Y %H:%M} {now().isoformat()} {in_zone(now(), 'Asia/Tokyo'):%H:%M}\""
    )
    rig = Rig(sandbox, plugin_of(source))
    assert rig.reply() == "2026 09:30 2026-03-05T09:30:00+01:00 17:30"
    assert rig.reply(now=rig.host.now.replace(month=7, hour=10)) == "2026 10:30 2026-07-05T10:30:00+02:00 17:30"


def test_each_run_draws_its_own_random_numbers(sandbox):
    rig = Rig(sandbox, plugin_of("import random\ndef handle(event):\n    return str(random.random())"))
    assert rig.reply() != rig.reply()


def test_the_owners_text_stays_text_in_a_query(sandbox):
    plugin = handling("return fetch('https://api.example.com/?v=1', {'q': event.text, 'n': 2}).text", **API)
    rig = Rig(sandbox, plugin, {"https://": lambda request: request.url})
    outcome = rig.run("a&b=c #я")
    assert outcome.reply == "https://api.example.com/?v=1&q=a%26b%3Dc%20%23%D1%8F&n=2"
    assert outcome.hosts == ("api.example.com",)


def test_a_network_failure_can_be_caught_and_is_named_if_it_is_not(sandbox):
    call = "fetch('https://api.example.com/')"
    assert Rig(sandbox, handling(f"try:\n    {call}\nexcept OSError:\n    return 'down'", **API)).reply() == "down"
    failure = Rig(sandbox, handling(call, **API)).run().failure
    assert (failure.cause, failure.detail) == ("fetch", "I could not reach api.example.com.")


def test_a_secret_goes_to_its_own_host_only_and_comes_back_masked(sandbox):
    pages = {
        "https://api.example.com/": HttpResponse(302, {"Location": "https://cdn.example.com/"}, []),
        "https://cdn.example.com/": "s3/cret s3%2Fcret s3\\/cret",
    }
    plugin = handling("return fetch('https://api.example.com/').text", **KEYED)
    rig = Rig(sandbox, plugin, pages, secret={"token": "s3/cret\n"}.get)
    assert rig.reply() == "*** *** ***"
    assert [request.headers.get("Authorization") for request in rig.web.requests] == ["Bearer s3/cret", None]


def test_a_missing_secret_is_named_and_nothing_is_fetched(sandbox):
    rig = Rig(sandbox, handling("fetch('https://api.example.com/')", **KEYED))
    assert "secret token" in rig.run().failure.say("en")
    assert rig.web.requests == []


def test_the_model_is_only_for_a_plugin_that_declares_it(sandbox):
    body = "return ask('hi')"
    assert Rig(sandbox, handling(body), ask=str.upper).run().failure.cause == "undeclared_model"
    assert Rig(sandbox, handling(body, uses_model=True)).run().failure.cause == "no_model"
    outcome = Rig(sandbox, handling(body, uses_model=True), ask=str.upper).run()
    assert (outcome.reply, outcome.asked) == ("HI", 1)


@pytest.mark.parametrize("edge", ["ask", "notify", "secret"])
def test_the_stacks_own_fault_is_raised_unchanged_past_the_plugin(sandbox, edge):
    fault = ValueError("the table is gone")

    def broken(*_):
        raise fault

    body = "try:\n    ask('a')\n    fetch('https://api.example.com/')\nexcept Exception:\n    pass\n"
    plugin = handling(body + "notify('k', 'hi')\nreturn 'done'", uses_model=True, **KEYED)
    with pytest.raises(ValueError, match="the table is gone") as raised:
        Rig(sandbox, plugin, **{"ask": str, "secret": str, edge: broken}).run()
    assert raised.value is fault


def test_a_refusal_by_the_stack_is_a_failure_in_the_owners_language(sandbox):
    def refuse(prompt):
        raise UserError("fetching.slow", host="model")

    failure = Rig(sandbox, handling("return ask('a')", uses_model=True), ask=refuse).run("привет").failure
    assert (failure.cause, failure.detail) == ("refused", "model не ответил вовремя.")


def test_half_a_surrogate_pair_does_not_fail_a_plugin(sandbox):
    assert Rig(sandbox, handling("return event.text")).reply("a\ud83db") == "a?b"


def test_runs_in_many_threads_keep_apart():
    sandbox = Sandbox()
    rig = Rig(sandbox, handling("now()\nreturn event.text"))
    texts = [str(number) for number in range(40)]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(rig.reply, texts)) == texts
    sandbox.close()


def test_killed_workers_and_a_close_cost_no_run():
    sandbox = Sandbox()
    rig = Rig(sandbox, handling("return 'alive'"))
    assert rig.reply() == "alive"
    with sandbox._session() as one, sandbox._session() as other:
        workers = [one.worker_pid, other.worker_pid]
    for worker in workers:
        os.kill(worker, signal.SIGKILL)
    assert rig.reply() == "alive"
    sandbox.close()
    assert rig.reply() == "alive"
    sandbox.close()


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("x = 1", "must define handle"),
        ("def handle() -> str:\n    return ''", "must define handle"),
        ("from host import Event\ndef handle(event: Event) -> str:\n    return event.txt", "plugin.py:3"),
        ("from host import launch\ndef handle(event):\n    return None", "launch"),
        ("import zoneinfo\ndef handle(event):\n    return None", "zoneinfo"),
        ("def handle(event):\n    x = [1]\n    del x[0]", "'del'"),
        ("def handle(event:\n", "plugin.py:"),
    ],
)
def test_the_check_names_the_problem(sandbox, source, problem):
    assert problem in sandbox.check(plugin_of(source))


def test_the_check_accepts_a_sound_plugin(sandbox):
    assert sandbox.check(handling("return str(now().year)")) is None


def test_the_worker_is_found_beside_the_packages_of_a_lambda_layer(tmp_path, monkeypatch):
    worker = tmp_path / "python" / "bin" / "monty"
    worker.parent.mkdir(parents=True)
    worker.symlink_to(Path(sysconfig.get_path("scripts")) / "monty")
    monkeypatch.setattr("pydantic_monty.__file__", str(tmp_path / "python" / "pydantic_monty" / "__init__.py"))
    monkeypatch.setenv("MONTY_BIN", str(tmp_path / "nowhere"))
    with closing(Sandbox()) as sandbox:
        assert Rig(sandbox, handling("return 'found'")).reply() == "found"
