"""`understudy move`: a home folder that a terminal chat filled, copied into the local stack."""

import io
import json
import shutil
import sys
from contextlib import contextmanager
from datetime import timedelta
from itertools import count

import pytest
from botocore.client import BaseClient

from tests.stack.harness import START, Bot, code_plugin, ready
from tests.stack.portrait.kit import POSTGRES, REDIS, items, objects, quotes, stored, table_text, watching
from tests.stack.portrait.test_cli import Lambda
from understudy.agent.notes import Note
from understudy.cli import portrait_stack
from understudy.cli.home import at_home
from understudy.cli.run import serve
from understudy.exchange import Exchange
from understudy.local.clock import LocalClock
from understudy.operations import move_portrait, move_writes
from understudy.owners import problems
from understudy.plugins.installed import Installed, StateValue
from understudy.portrait.core import Portrait
from understudy.portrait_function import payloads
from understudy.schedules.routines import Routine, planned
from understudy.standalone.lock import serving_alone
from understudy.standalone.owners import TERMINAL_OWNER
from understudy.storage.keys import Kind, key, partition
from understudy.storage.leases import Lease, owner_lock
from understudy.storage.ports import Put
from understudy.storage.queues import QueueMessage
from understudy.storage.secrets import BOT_TOKEN, MODEL_KEY, plugin_secret

MOVE = ("move", "--to", "understudy", "--owner")
SPENT = "how much did I spend this month?"
CONVERSATION = (
    "/set timezone Europe/Berlin",
    "/portrait on",
    "spent 12.50 on lunch",
    "/remind in 2 hours water the fern",
    REDIS,
    "/new",
    POSTGRES,
)
WRITES = ("PutItem", "UpdateItem", "DeleteItem", "TransactWriteItems", "PutParameter", "PutObject")


class Killed(BaseException):
    pass


@contextmanager
def here():
    """The home folder's only owner."""
    with at_home(LocalClock(START)) as it:
        yield it.owner(None)


def chat(*lines):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdin", io.StringIO("\n".join(lines) + "\n"))
        serve(LocalClock(START))


def secret_of(owner):
    return plugin_secret(owner, "expenses", "api.example.com", "key")


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UNDERSTUDY_HOME", str(folder))
        patch.setenv("LC_ALL", "C.UTF-8")
        for name in ("BOT_TOKEN", "MODEL_PROVIDER", "MODEL_KEY"):
            patch.delenv(f"UNDERSTUDY_{name}", raising=False)
        chat("/start")
        with here() as owner:
            routine = Routine(id="weekly", cron="0 9 * * 2", plugin="expenses", text=SPENT)
            plugin = Installed(id="expenses", plugin=ready("expenses"), since=START)
            note = Note(id="boat", text="The boat is at pier nine", at=START)
            owner.store.commit(put=[plugin, routine, planned(owner, routine, START), note])
            owner.edges.secrets.put(secret_of(owner.id), "first-key")
        chat(*CONVERSATION)
    return folder


@pytest.fixture(autouse=True)
def home(filled, tmp_path):
    return shutil.copytree(filled, tmp_path / "home")


@pytest.fixture(autouse=True)
def function(stack, monkeypatch):
    client = Lambda(stack)
    monkeypatch.setattr(portrait_stack, "lambda_client", lambda: client)
    return client


@pytest.fixture
def move(operator):
    return lambda *flags, owner=1001: operator(*MOVE, owner, *flags, "--json").json


@contextmanager
def killed_at(number, *, after):
    """The process dies at that write to AWS, before or after its effect, and makes no call after it."""
    call, writes, dead = BaseClient._make_api_call, count(), []

    def dying(client, operation, params):
        if not dead and operation in WRITES and next(writes) == number:
            dead.append(call(client, operation, params) if after else None)
        if dead:
            raise Killed
        return call(client, operation, params)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(BaseClient, "_make_api_call", dying)
        try:
            yield dead
        except Killed:
            return


def texts(calls):
    return "\n".join(call.text for call in calls)


def wipe(bot):
    bot.tap(bot.say("/wipe")[0].buttons[0].label)


def test_the_owner_goes_on_where_they_left_off(operator, bot, stack, function):
    bot.say("/start")
    bot.tick()
    printed = operator(*MOVE, 1001).out
    assert "1 plugin secret of owner 1001 to understudy" in printed
    assert "The portrait stayed here" in printed
    assert "understudy setup --stack understudy" in printed
    assert "reminders will come twice" in printed
    assert (function.sizes, objects(stack)) == ([], {})
    assert (bot.owner.settings.timezone, operator.secret(secret_of(1001))) == ("Europe/Berlin", "first-key")
    assert "12.50" in texts(bot.say(SPENT))
    assert texts(bot.run_until("03-02 12:00")).splitlines().count("⏰ water the fern") == 1
    operator("setup")
    again = operator(*MOVE, 1001).out
    assert "No item or secret of owner 1001 needed copying" in again
    assert "already sends its messages to understudy" in again
    later = texts(bot.run_until("03-03 08:05"))
    assert ("water the fern" in later, later.count("12.50") > 0) == (False, True)


def test_items_arrive_as_they_are_and_what_is_local_stays(move, operator, stack):
    damaged = key(Kind.NOTE, TERMINAL_OWNER, "damaged") | {"data": {"S": "{"}}
    newer = key(Kind.NOTE, TERMINAL_OWNER, "newer") | {"format": {"N": "9"}, "revision": {"S": "r"}, "x": {"N": "1"}}
    with here() as owner:
        owner.edges.table.write([Put(damaged), Put(newer), Put(key(Kind.STATE, owner.id, "alert/model"))])
        owner.store.put(Note(id="expired", text="gone", at=START, expires=START))
        problems.report(owner.store, "reminder")
        for name in (BOT_TOKEN, MODEL_KEY):
            owner.edges.secrets.put(name, "local-only")
    first = move()
    arrived = {(each["pk"]["S"].partition("#")[0], each["sk"]["S"]): each for each in items(stack)}
    assert arrived["NOTE", "newer"] == newer | key(Kind.NOTE, 1001, "newer")
    assert arrived["NOTE", "damaged"]["data"] == damaged["data"]
    assert {("OWNER", "1001"), ("DUE", "tick")} <= arrived.keys()
    assert arrived.keys().isdisjoint({("NOTE", "expired"), ("STATE", "alert/model")})
    assert {kind for kind, _ in arrived}.isdisjoint({"UPDATE", "PROBLEM"})
    assert "local-only" not in (operator.secret(BOT_TOKEN), operator.secret(MODEL_KEY))
    assert move()["items"] == {"copied": 0, "same": first["items"]["copied"], "kept": 0, "deleted": 0}
    with here() as owner:
        assert owner.store.get(Note, "boat")
        assert "boat" not in str(owner.edges.table.database.rows("SELECT * FROM moved"))


def test_another_move_carries_only_what_the_stack_has_not_touched(move, bot, operator):
    move()
    bot.say("/set timezone Asia/Tokyo")
    bot.store.delete(Note, "boat")
    chat("/set timezone Europe/Lisbon", "spent 7 on coffee")
    with here() as owner:
        owner.store.put(Note(id="boat", text="Moved to pier ten", at=START))
        owner.edges.secrets.put(secret_of(1001), "second-key")
    report = move()
    assert (report["items"]["deleted"], report["secrets"]["copied"], report["plugins_kept"]) == (1, 1, [])
    assert (bot.owner.settings.timezone, bot.store.all(Note)) == ("Asia/Tokyo", [])
    assert "19.50" in texts(bot.say(SPENT))
    assert operator.secret(secret_of(1001)) == "second-key"


def test_a_plugin_that_was_used_in_both_places_keeps_the_stacks_state_whole(move, bot):
    move()
    bot.say("spent 5 on coffee")
    with here() as owner:
        owner.store.put(StateValue(id="expenses/2026-02", value="[]"))
    before = bot.store.all(StateValue)
    assert move()["plugins_kept"] == ["expenses"]
    assert bot.store.all(StateValue) == before


def test_a_plugin_that_was_only_disabled_on_the_stack_still_gets_its_state(move, bot):
    move()
    bot.say("/plugins")
    bot.tap("Disable")
    chat("spent 7 on coffee")
    assert move()["plugins_kept"] == []
    assert not bot.store.get(Installed, "expenses").enabled
    assert "coffee" in bot.store.get(StateValue, "expenses/2026-03").value


def test_the_stacks_own_plugin_of_that_name_gets_nothing(operator, bot):
    bot.given_installed(theirs := code_plugin("def handle(event):\n    return None\n", "expenses"))
    assert "The stack has its own expenses" in operator(*MOVE, 1001).out
    assert bot.store.get(Installed, "expenses").plugin.fingerprint == theirs.fingerprint
    assert (bot.store.all(StateValue), bot.store.all(Routine), operator.secret(secret_of(1001))) == ([], [], "")
    assert bot.store.table.get(key(Kind.DUE, 1001, "weekly")) is None


def test_nothing_comes_back_after_a_wipe_however_long_ago(move, bot, stack, operator):
    move("--portrait")
    wipe(bot)
    bot.store.erase(Kind.FORGET)  # As their expiry would.
    with here() as owner:
        owner.store.put(StateValue(id="expenses/2026-02", value="[]"))
    report = move("--portrait")
    assert (report["items"]["copied"], report["portrait"]["forgotten"]) == (0, 2)
    assert (objects(stack), operator.secret(secret_of(1001))) == ({}, "")
    assert not any(word in table_text(stack) for word in ("fern", "Berlin", "expenses", "Redis"))


def test_an_owner_who_was_removed_is_not_let_in_again(move, operator, stack):
    move()
    operator("owner", "remove", 1001)
    assert "was removed from the stack" in operator.refused(*MOVE, 1001)
    assert stack.edges.table.owners() == []


def test_a_change_on_the_stack_during_the_move_is_not_overwritten(move, bot):
    waiting = [Note(id="boat", text="Written meanwhile", at=START)]
    with watching("dynamodb", "TransactWriteItems", lambda _: waiting and bot.store.put(waiting.pop())):
        assert move()["items"]["kept"] == 1
    assert bot.store.get(Note, "boat").text == "Written meanwhile"


@pytest.mark.parametrize("after", [False, True])
def test_a_move_killed_at_any_write_leaves_nothing_dangling_and_is_finished_by_the_next(
    move, stack, filled, home, monkeypatch, after
):
    monkeypatch.setattr(move_writes, "BATCH_ITEMS", 4)
    needs = [Kind.SETTINGS, Kind.PLUGINSTATE, Kind.PLUGIN, Kind.ROUTINE, Kind.REMINDER, Kind.DUE]
    table, ends = stack.edges.table, set()
    for number in count():
        shutil.rmtree(home)
        shutil.copytree(filled, home)
        with killed_at(number, after=after) as dead:
            move("--portrait", owner=(owner := 2000 + number))
        present = [any(table.items(partition(kind, owner))) for kind in needs]
        assert present == sorted(present, reverse=True)
        assert not present[2] or stack.edges.secrets.get(secret_of(owner), 0)
        report, bot = move("--portrait", owner=owner), Bot(stack, owner)
        assert (report["items"]["kept"], report["items"]["deleted"]) == (0, 0)
        kept = [(kind, each["sk"]["S"]) for kind in Kind for each in table.items(partition(kind, owner))]
        ends.add((tuple(kept), stored(bot).style().messages, tuple(quotes(bot))))
        if not dead:
            break
    assert (number > 10, len(ends)) == (True, 1)


def test_what_was_deleted_after_a_write_that_the_move_never_heard_of_stays_deleted(move, bot):
    for number in count():
        with killed_at(number, after=True):
            move()
        if bot.store.delete(Note, "boat"):
            break
    assert move()["items"]["deleted"] == 1
    assert bot.store.all(Note) == []


def test_the_portrait_is_the_same_on_the_stack_and_goes_through_no_third_file(
    move, operator, stack, function, home, monkeypatch
):
    decided = [Exchange(f"m{n}", "long", START + timedelta(days=n), f"We'll use Kafka {n} for events.") for n in (1, 2)]
    with here() as owner:
        Portrait(owner.edges.portrait_objects(owner.id)).observe(decided)
    monkeypatch.setattr(move_portrait, "PIECE_BYTES", 800)
    written = []
    with watching("s3", "PutObject", lambda params: written.append(params["Key"])):
        assert move("--portrait")["portrait"] == {"same": 0, "copied": 3, "diverged": 0, "forgotten": 0}
    assert len(function.sizes) > 3
    assert set(written) == {"owners/1001/style.json", "owners/1001/decisions.jsonl"}
    assert {path.name for path in (home / "portrait").iterdir()} == {"style.json", "decisions.jsonl"}
    assert "Portrait sessions already there: 3." in operator(*MOVE, 1001, "--portrait").out
    for command in (["style"], ["decisions", "--all"]):
        local = operator("portrait", *command, "--json").json
        assert local == operator("portrait", *command, "--json", "--stack", "understudy").json
    assert len(local) == 4


def test_what_was_forgotten_on_the_stack_is_not_brought_back(move, operator, bot):
    move("--portrait")
    first, second = stored(bot).decisions()
    for what in (("--session", first.session), ("--decision", second.id)):
        operator("portrait", "forget", *what, "--yes", "--stack", "understudy")
    assert move("--portrait")["portrait"] == {"same": 1, "copied": 0, "diverged": 0, "forgotten": 1}
    assert quotes(bot) == []


def test_a_portrait_forgotten_after_a_killed_move_is_not_brought_back(move, operator, bot, stack):
    for number in count():
        with killed_at(number, after=True):
            move("--portrait")
        if objects(stack):
            break
    operator("portrait", "forget", "--all", "--yes", "--stack", "understudy")
    assert move("--portrait")["portrait"]["forgotten"] == 2
    assert objects(stack) == {}


def test_a_stack_that_lacks_the_call_says_so_before_anything_is_copied(operator, stack, function, monkeypatch):
    def older(**request):
        assert json.loads(request["Payload"])["format"] != 1  # All that such a function checks.
        answer = payloads.encode({"error": "portraitist.other_version", "values": {}})
        return {"Payload": io.BytesIO(json.dumps(answer).encode())}

    monkeypatch.setattr(function, "invoke", older)
    assert "different versions" in operator.refused(*MOVE, 1001, "--portrait")
    assert items(stack) == []


def test_refusals_are_one_clear_line_and_change_nothing(operator, stack, home):
    assert "--owner ID" in operator.refused(*MOVE[:-1])
    assert "--owner ID" in operator.refused(*MOVE, TERMINAL_OWNER)
    operator.refused(*MOVE, -5)
    with serving_alone(home):
        assert "already running" in operator.refused(*MOVE, 1001)
    with at_home() as it:
        it.home.messages.add("chat", [QueueMessage({"owner": TERMINAL_OWNER}, "group", "id")])
    assert "would lose" in operator.refused(*MOVE, 1001)
    shutil.rmtree(home)
    assert "Nothing is kept" in operator.refused(*MOVE, 1001)
    assert (items(stack), home.exists()) == ([], False)


def test_it_waits_for_a_running_tick_and_tells_of_unfinished_messages(operator, bot, monkeypatch):
    with owner_lock(bot.store):
        assert "The stack is busy" in operator.refused(*MOVE, 1001)
    assert "Name one of the owners" in operator.refused(*MOVE, 1002)
    with at_home() as it:
        it.home.messages.add("chat", [QueueMessage({"owner": 1001}, "group", "id")])
    monkeypatch.setenv("LC_ALL", "ru_RU.UTF-8")
    assert "стек их не увидит" in operator(*MOVE[:-1]).out
    assert Lease(bot.store, Kind.STATE, "lock").take(timedelta(seconds=1))
