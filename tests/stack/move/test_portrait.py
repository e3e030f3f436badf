"""The portrait goes only on request, and what the stack forgot stays forgotten."""

import io
import json
from datetime import timedelta
from itertools import count

from tests.stack.harness import START
from tests.stack.move.kit import MOVE, here, killed_at
from tests.stack.portrait.kit import items, objects, quotes, stored, watching
from understudy.exchange import Exchange
from understudy.operations import move_portrait
from understudy.portrait.core import Portrait
from understudy.portrait_function import payloads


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
