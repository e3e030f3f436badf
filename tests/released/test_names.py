"""Each public function and class of a release imports from its old path. A list of names is never edited."""

import inspect
import json
import runpy
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from textwrap import dedent
from types import SimpleNamespace

import pytest
from pydantic import BaseModel

from understudy.compat.table import METHODS, MODULES, NAMES

HERE = Path(__file__).parent


def fault_in(path, old):
    """Why a call that was written for the old arguments, by position or by name, would fail now."""
    try:
        thing = resolve_name(path)
    except (ImportError, AttributeError):
        return "is gone"
    # Until a model is first used, pydantic gives `**data` for its arguments. They go only by name.
    if old == ["data"] and isinstance(thing, type) and issubclass(thing, BaseModel):
        return None
    try:
        now = list(inspect.signature(thing).parameters.values())
    except ValueError:  # An exception with no constructor of its own.
        now = []
    # What is passed only by name has no order.
    placed = [each for each in now if each.kind is not each.KEYWORD_ONLY and each.kind is not each.VAR_KEYWORD]
    by_name = {each.name for each in now if each not in placed}
    old_placed = [name for name in old if name not in by_name]
    if [each.name for each in placed][: len(old_placed)] != old_placed or old[: len(old_placed)] != old_placed:
        return f"takes {[each.name for each in now]}"
    added = [each for each in now if each.name not in old and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    return next((f"needs {each.name}" for each in added if each.default is each.empty), None)


def in_a_fresh_process(program):
    done = subprocess.run([sys.executable, "-c", dedent(program)], capture_output=True, text=True, timeout=60)
    assert done.stderr == ""
    return done.stdout.split()


@pytest.mark.parametrize("listing", sorted(HERE.glob("names-*.json")), ids=lambda path: path.stem)
def test_each_released_name_takes_its_old_arguments_in_the_old_order(listing):
    names = json.loads(listing.read_text("utf-8"))
    assert {path: fault for path, old in names.items() if (fault := fault_in(path, old))} == {}


@pytest.mark.parametrize(
    ("name", "old", "fault"),
    [
        ("vanished", [], "is gone"),
        ("clip", ["limit", "text"], "takes ['text', 'limit']"),
        ("clip", ["text", "limit", "ending"], "takes ['text', 'limit']"),
        ("clip", ["text"], "needs limit"),
        ("bar", ["value", "most"], None),
    ],
)
def test_a_lost_name_or_a_changed_argument_is_noticed(name, old, fault):
    assert fault_in(f"understudy.messages:{name}", old) == fault


def test_a_moved_module_is_the_same_object_under_both_paths():
    for old, new in MODULES.items():
        module = import_module(f"understudy.{old}")
        assert module is import_module(f"understudy.{new}")
        assert module.__name__ == module.__spec__.name == f"understudy.{new}"


def test_no_present_name_hides_an_old_one():
    hidden = [
        old for old, new in NAMES.items() if resolve_name(f"understudy.{old}") is not resolve_name(f"understudy.{new}")
    ]
    assert hidden == []


def test_a_renamed_method_answers_to_both_names():
    for path, renamed in METHODS.items():
        holder = resolve_name(f"understudy.{path}")
        assert [getattr(holder, old) for old in renamed] == [getattr(holder, new) for new in renamed.values()]


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("import understudy.vanished", ModuleNotFoundError),
        ("import understudy.account.vanished", ModuleNotFoundError),
        ("import understudy.storage.table.vanished", ModuleNotFoundError),
        ("from understudy.account import vanished", ImportError),
        ("from understudy.turns.loop import Vanished", ImportError),
        ("from understudy.storage.table import Vanished", ImportError),
        ("import understudy.fetching.guard as guard; guard.Vanished", AttributeError),
    ],
)
def test_an_unknown_name_still_fails_in_the_usual_way(statement, error):
    with pytest.raises(error, match=r"[Vv]anished"):
        exec(statement, {})


def test_a_star_import_gives_old_names_beside_present_ones():
    names = {}
    exec("from understudy.turns.loop import *; from understudy.storage.table import *", names)
    assert {"Answer", "Tool", "Table", "Appointment"} <= set(names)
    assert [name for name in names if name.startswith("_")] == ["__builtins__"]


def test_each_form_of_import_works_when_the_old_path_is_the_first_to_be_asked():
    printed = in_a_fresh_process("""
        import understudy.local.template
        from understudy.chat import inbox
        import understudy.portraitist.parcels as parcels
        from understudy.storage.queues import Letter
        import understudy.template.document

        print(understudy.local.template is understudy.template.document)
        print(inbox.__name__, inbox.as_letter.__name__, parcels.pack.__name__, Letter.__name__)
        try:
            from understudy.portraitist import vanished
        except ImportError:
            print("ImportError", hasattr(inbox, "vanished"))
    """)
    assert printed == ["True", "understudy.queues.chat", "to_message", "encode", "QueueMessage", "ImportError", "False"]


def test_two_threads_may_import_an_old_path_at_once():
    printed = in_a_fresh_process("""
        import sys, threading, time
        import understudy.chat

        def use():
            from understudy.chat.inbox import as_letter
            found.append(as_letter.__name__)

        class Slow:
            def find_spec(self, name, path, target=None):
                if name == "understudy.queues.chat":
                    second.start()
                    time.sleep(0.1)

        found, second = [], threading.Thread(target=use)
        sys.meta_path.insert(0, Slow())
        use()
        second.join()
        print(*found)
    """)
    assert printed == ["to_message", "to_message"]


def test_a_workshop_built_from_a_case_gets_each_argument_in_its_place():
    from understudy.insight.workshop import Workshop

    case = SimpleNamespace(trials="trials", requests=["all"], repeats=["repeats"])
    given = {"state": {"a": "1"}, "accepts": max, "citable": frozenset("t"), "proven": "proof", "drafts": 2}
    workshop = Workshop(case, **given)

    assert {name: getattr(workshop, name) for name in given} == given
    assert (workshop.case, workshop.trials, workshop.others) == (case, "trials", ["all"])
    assert Workshop(case, others=[]).others == []


def test_a_program_written_for_the_release_prints_what_it_printed_then(capsys):
    runpy.run_path(str(HERE / "program_a7f0655.py"), run_name="__main__")
    assert capsys.readouterr().out == (HERE / "printed-a7f0655.txt").read_text("utf-8")
