"""`--stack` against the same commands on a folder. moto runs no Lambda code, so an invoke goes to the local stack."""

import io
import json
from dataclasses import dataclass, field

import pytest

from tests.stack.harness import BILLS, Bot
from tests.stack.portrait.kit import POSTGRES, REDIS, deliver, failing, objects, queue_up, take_letters
from understudy.cli import deployed, portrait_stack
from understudy.cli.main import main
from understudy.insight.evidence import Imported
from understudy.portrait_function import payloads

STACK = ("--stack", "understudy")
TEMPLATE = "Summarise the following report for the board, keeping every figure and leaving out all names, number"


@dataclass
class Lambda:
    stack: object
    sizes: list = field(default_factory=list)
    killed: bool = False

    def invoke(self, **request):
        assert request["FunctionName"] == self.stack.template.outputs()["PortraitFunction"]
        self.sizes.append(len(request["Payload"]))
        if self.killed:
            return {"FunctionError": "Unhandled", "Payload": io.BytesIO(b'{"errorType": "Sandbox.Timedout"}')}
        answer = self.stack.invoke("portrait", json.loads(request["Payload"]))
        return {"Payload": io.BytesIO(json.dumps(answer).encode())}


@pytest.fixture
def function(stack, bot, monkeypatch, tmp_path):
    client = Lambda(stack)
    outputs = stack.template.outputs()
    monkeypatch.setattr(deployed, "connect", lambda name: deployed.Deployed(name, outputs, stack.edges))
    monkeypatch.setattr(portrait_stack, "lambda_client", lambda: client)
    monkeypatch.setenv("UNDERSTUDY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LC_ALL", "C")
    return client


@pytest.fixture
def run(function, capsys):
    """What a command prints as JSON or, if it fails, its error."""

    def run(*words):
        with pytest.raises(SystemExit) as ended:
            main(["portrait", *map(str, words), "--json"])
        printed = capsys.readouterr()
        return printed.err.strip() if ended.value.code else json.loads(printed.out)

    return run


@pytest.fixture
def archive(tmp_path):
    texts = [REDIS, *(f"{TEMPLATE} {n}" for n in range(6)), "```only code```", "нет, мимо", POSTGRES, *BILLS]
    rows = [
        {"id": n, "session_id": f"s{n % 3}", "timestamp": 1750000000 + n * 86400, "role": role, "content": content}
        for n, text in enumerate(texts)
        for role, content in (("user", text), ("assistant", "Certainly, here it is."))
    ]
    path = tmp_path / "chats.jsonl"
    path.write_text("\n".join(map(json.dumps, [*rows, *rows[:6]])))
    return path


@pytest.mark.parametrize("flags", [(), ("--no-dedupe",)])
def test_an_ingest_in_batches_counts_as_a_local_one_does(run, archive, function, stack, monkeypatch, flags):
    monkeypatch.setattr(portrait_stack, "BATCH_BYTES", 450)
    dry = run("ingest", archive, "--dry-run", *flags, *STACK)
    assert len(function.sizes) > 3
    assert (dry["skipped_templates"], objects(stack)) == (0 if flags else 4, {})
    for more in (["--dry-run"], [], []):
        assert run("ingest", archive, *more, *flags, *STACK) == run("ingest", archive, *more, *flags)
    for command in (["style"], ["decisions", "--all"], ["decisions", "redis"], ["draft", "cache", "--outside"], []):
        assert run(*command, *STACK) == run(*command)


def test_a_huge_paste_fits_a_call(run, function, tmp_path):
    path = tmp_path / "paste.jsonl"
    path.write_text(json.dumps({"role": "user", "content": f"```\n{'x' * 7_000_000}\n```\n{REDIS}"}))
    assert run("ingest", path, *STACK)["decisions"] == 1
    assert function.sizes[0] < 1000


def test_bad_input_sends_nothing(run, archive, function, monkeypatch):
    monkeypatch.setattr(portrait_stack, "BATCH_BYTES", 450)
    assert "no such file" in run("ingest", archive, "missing.json", *STACK)
    assert function.sizes == []


def test_flags_work_before_and_after_the_subcommand(run, stack, bot):
    other = Bot(stack, 1002)
    assert "1001, 1002" in run("on", *STACK)
    assert run(*STACK, "--owner", 1002, "on") == {"enabled": True}
    assert (bot.owner.settings.portrait, other.owner.settings.portrait) == (False, True)
    assert run(*STACK, "--owner", 1002)["enabled"]
    assert run(*STACK, "off", "--owner", 1002) == {"enabled": False}
    assert not other.owner.settings.portrait


def test_flags_that_need_a_stack_are_refused_without_one(run, archive, tmp_path):
    assert "Add --stack" in run("forget", "--all", "--yes", "--owner", 1001)
    assert "Add --stack" in run("ingest", archive, "--evidence")
    assert not (tmp_path / "home").exists()


def test_evidence_is_an_explicit_choice(run, archive, bot):
    run("ingest", archive, *STACK)
    assert run("ingest", archive, "--evidence", "--dry-run", *STACK)["evidence"] == 13
    assert bot.store.all(Imported) == []
    assert run("ingest", archive, "--evidence", *STACK)["evidence"] == 13
    assert set(BILLS) <= {each.text for each in bot.store.all(Imported)}


def test_a_draft_is_written_by_the_stacks_model(run, archive, model):
    run("ingest", archive, *STACK)
    model.will("Redis, as we said.")
    assert run("draft", "which cache?", *STACK)["guess"]["text"] == "Redis, as we said."


def test_a_forget_stops_what_is_in_the_queue_and_the_bots_open_question(run, bot, stack):
    bot.say("/portrait on")
    bot.say(REDIS)
    bot.say("/portrait forget --all")
    queue_up(bot, POSTGRES)
    late = take_letters(stack)
    bot.wait(seconds=1)
    assert "--yes" in run("forget", "--all", *STACK)
    assert run("forget", "--all", "--yes", *STACK)["forgotten"]
    deliver(bot, late)
    assert objects(stack) == {}
    assert "already been used" in bot.tap("Forget")[0].text


def test_each_failure_is_one_clear_line(run, function, stack):
    assert run("forget", "--session", "nope", "--yes", *STACK) == "No session's name begins with “nope”."
    with failing("s3", "GetObject"):
        assert "failed (EndpointConnectionError)" in run("style", *STACK)
    function.killed = True
    assert "failed (Sandbox.Timedout)" in run("style", *STACK)
    assert payloads.decode(stack.invoke("portrait", {"format": 2}))["error"] == "portraitist.other_version"
