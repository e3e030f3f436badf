"""The terminal chat, and the commands that work on the same folder."""

import json
import os

import pytest
from botocore.exceptions import NoRegionError

from tests.stack.harness import moment
from tests.stack.portrait.kit import POSTGRES, REDIS
from tests.standalone.rig import Person, files_holding, serving, settle
from understudy.cli import deployed
from understudy.clock import Clock
from understudy.local.stack import TOKEN
from understudy.operations import owners
from understudy.standalone.edges import HomeEdges
from understudy.standalone.home import open_home
from understudy.standalone.owners import TERMINAL_OWNER
from understudy.storage.secrets import plugin_secret


@pytest.fixture
def chat(understudy):
    def typed(*lines, owner=()):
        ran = understudy("run", *owner, typed="".join(f"{line}\n" for line in lines))
        return " ".join((ran.out + ran.err).replace("│", " ").split())

    return typed


@pytest.fixture
def archive(tmp_path):
    (path := tmp_path / "chat.jsonl").write_text(
        json.dumps({"role": "user", "content": REDIS, "timestamp": "2026-03-01T10:00:00Z"})
    )
    return path


def test_the_terminal_chat_is_kept_from_one_run_to_the_next(chat):
    assert "I will remind you" in chat("/remind in 2 hours [red]tea")
    shown = chat("", "/remind", ":tap Cancel 1", ":tap Nothing", ":wait 3h", ":quit", "/help")
    assert all(words in shown for words in ("[red]tea", "No button labelled", ":tap LABEL"))
    assert "/routines" not in shown
    assert "tea" not in chat("/remind")


def test_a_file_from_the_bot_is_saved(chat, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "Saved as" in chat("/remind in 2 hours tea", "/export")
    [export] = tmp_path.glob("understudy-*.json")
    assert [each["text"] for each in json.loads(export.read_text())["reminders"]] == ["tea"]


def test_the_first_telegram_owner_inherits_the_terminal_chat(chat, understudy, folder, api, monkeypatch):
    chat("/portrait on", REDIS, "/remind in 2 hours tea")
    monkeypatch.setenv("UNDERSTUDY_BOT_TOKEN", TOKEN)
    person, friend = Person(api, 42), Person(api, 43)
    with serving(folder, Clock(), owners=()) as home:
        home.secrets.put(plugin_secret(TERMINAL_OWNER, "mine", "example.com", "key"), "value")
        for each in (person, friend):
            each.says("/start " + owners.invite(HomeEdges(home)).link.partition("start=")[2]).sees("Insight")
        person.says("/remind").sees("tea")
        person.says("/portrait decisions").sees(REDIS)
        assert REDIS not in friend.says("/portrait decisions").sees("").text
        assert home.table.owners() == [42, 43]
        assert home.secrets.names("plugins") == [plugin_secret(42, "mine", "example.com", "key")]


def test_another_owners_reminder_is_not_spent_on_the_terminal(
    chat, understudy, folder, clock, api, person, monkeypatch
):
    with serving(folder, clock, owners=(1001, 2002)):
        person.says("/remind 12:00 tea").sees("I will remind")
    monkeypatch.delenv("UNDERSTUDY_BOT_TOKEN")
    assert "--owner: 1001, 2002" in understudy("run", typed="hello\n", status=1).err
    assert "tea" not in chat("/new", owner=("--owner", 2002))
    assert "⏰ tea" in chat(":quit", owner=("--owner", 1001))


def test_a_sole_owners_portrait_is_the_one_that_ingest_fills(understudy, folder, clock, api, person, archive):
    understudy("portrait", "ingest", archive)
    with serving(folder, clock) as home:
        person.says("/portrait decisions").sees(REDIS)
        understudy("portrait", "on")
        person.says(POSTGRES)
        settle(home, api)
        assert [each["quote"] for each in understudy("portrait", "decisions", "--json").json] == [REDIS, POSTGRES]
        assert understudy("portrait", "ingest", archive, "--evidence", "--json").json["evidence"] == 1
    assert sorted(path.name for path in folder.glob("portrait*/*")) == ["decisions.jsonl", "style.json"]


def test_each_owner_has_a_portrait_of_their_own(understudy, folder, archive):
    for owner in (1001, 2002):
        understudy("owner", "add", "--local", owner)
    assert "--owner: 1001, 2002" in understudy("portrait", "ingest", archive, status=1).err
    understudy("portrait", "ingest", archive, "--owner", 2002)
    assert understudy("portrait", "decisions", "--owner", 1001, "--json").json == []
    understudy("owner", "remove", "--local", 1001)
    assert [each["quote"] for each in understudy("portrait", "decisions", "--json").json] == [REDIS]
    assert sorted(path.name for path in (folder / "portraits" / "2002").iterdir()) == ["decisions.jsonl", "style.json"]
    assert (folder / "portraits").stat().st_mode & 0o777 == 0o700


def test_settings_traces_and_usage_are_reached_while_the_bot_runs(understudy, folder, api, person, model):
    with serving(folder, Clock()):
        person.says("good morning").sees("Noted.")
        understudy("proactive", "set", "--local", "language", "ru")
        person.says("/menu").sees("Меню")
        [trace] = understudy("trace", "list", "--local", "--json").json
        assert "good morning" in understudy("trace", "show", trace["id"], "--local").out
        assert "good morning" not in understudy("diagnose", "--turn", trace["id"], "--local").out
        assert understudy("usage", "by-source", "--local", "--json").json["chat"] == trace["tokens"]
        assert sum(understudy("usage", "week", "--local", "--json").json.values()) == trace["tokens"]
        assert understudy("proactive", "show", "--local", "--json").json["language"] == "ru"


def test_a_plugin_of_ones_own_is_offered_installed_and_removed_with_no_bot(chat, understudy, tmp_path):
    chat("/new")
    understudy("plugin", "new", "mine", "--in", tmp_path)
    offer = understudy("plugin", "propose", tmp_path / "mine", "--local").err
    assert ("/insights" in offer, "tried on none" in offer) == (True, True)
    assert understudy("plugin", "list", "--local", "--json").json == []
    chat("/insights", ":tap Show: mine", ":tap Install", ":tap Confirm install")
    assert [each["name"] for each in understudy("plugin", "list", "--local", "--json").json] == ["mine"]
    understudy("plugin", "remove", "mine", "--local", "--yes")
    assert "plugin list --local" in understudy("plugin", "secret", "mine", "--local", status=1).err


def test_the_doctor_finds_an_open_file_and_a_damaged_item(understudy, folder, clock, api, person):
    with serving(folder, clock) as home:
        person.says("/remind 12:00 tea").sees("I will remind")
        home.database.change("UPDATE items SET attributes = '{' WHERE pk = 'REMINDER#1001'")
        clock.move_to(moment("03-02 12:00"))
        settle(home, api)
        clock.move_to(moment("03-02 12:01"))
        assert "doctor --local" in person.sees("REMINDER is damaged").text
    (folder / "understudy.db").chmod(0o644)
    with open_home(folder, os.environ, clock) as home:  # The Alert's record lapses by the real clock.
        home.database.change("UPDATE items SET attributes = replace(attributes, '2026-03-10', '2999-03-10')")
    mends = {each["check"]: each["mend"] for each in understudy("doctor", "--local", "--json", status=1).json["checks"]}
    assert mends["folder"] == f"chmod 600 {folder / 'understudy.db'}"
    assert "DELETE FROM items WHERE pk" in mends["owners"]


@pytest.mark.parametrize(
    ("words", "told"),
    [(["trace", "list", "--local"], "Nothing is kept"), (["doctor", "--local", "--stack", "x"], "not both")],
)
def test_a_command_with_nothing_to_work_on_says_so(understudy, folder, words, told):
    assert told in understudy(*words, status=1).err
    assert not (folder / "understudy.db").exists()


def test_a_token_typed_into_the_chat_reaches_neither_the_model_nor_a_file(chat, folder, model):
    assert "neither sent nor kept" in chat("/new", f"here it is: {TOKEN}")
    assert (model.keys_seen, files_holding(folder, TOKEN)) == ([], [])


def test_a_service_that_has_lost_its_token_fails(understudy):
    understudy("owner", "add", "--local", 1001)
    assert "UNDERSTUDY_BOT_TOKEN" in understudy("run", status=1).err


@pytest.mark.parametrize(
    ("flag", "name"), [("--token", "BOT_TOKEN"), ("--model-key", "MODEL_KEY"), ("--model", "MODEL_KEY")]
)
def test_setup_stores_nothing_that_the_environment_would_override(understudy, folder, token, model, flag, name):
    assert f"UNDERSTUDY_{name} is set" in understudy("setup", "--local", flag, typed=f"{TOKEN}\n", status=1).err
    assert not (folder / "secrets").exists()


def test_a_command_that_finds_no_stack_suggests_the_home_folder_if_there_is_one(understudy, monkeypatch):
    def no_region(name):
        raise NoRegionError

    monkeypatch.setattr(deployed, "connect", no_region)
    assert "--local" not in understudy("doctor", status=1).err
    understudy("owner", "add", "--local", 1001)
    assert "add --local" in understudy("doctor", status=1).err
    assert "--local" not in understudy("doctor", "--stack", "named", status=1).err
