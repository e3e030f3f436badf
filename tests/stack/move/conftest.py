"""A home folder that a terminal chat filled, and the local stack to move it into."""

import shutil

import pytest

from tests.stack.harness import START, ready
from tests.stack.move.kit import CONVERSATION, MOVE, SPENT, chat, here, secret_of
from tests.stack.portrait.test_cli import Lambda
from understudy.agent.notes import Note
from understudy.cli import portrait_stack
from understudy.plugins.installed import Installed
from understudy.schedules.routines import Routine, planned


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
