import io
import os
import sys
import threading
from pathlib import Path

import pytest

from bench.bot_api import bot_api
from tests.stack.harness import START
from tests.stack.operating.operator import Ran
from tests.standalone.clock import FileClock
from tests.standalone.rig import ModelServer, Person
from understudy.cli.main import main
from understudy.local.stack import TOKEN
from understudy.standalone import dispatcher, polling
from understudy.storage.files import make_private_folder


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(dispatcher, "_LOOK_SECONDS", 0.01)
    monkeypatch.setattr(polling, "_PAUSES", (0.02,))
    monkeypatch.setattr(polling, "_PROBE_SECONDS", 0.02)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


@pytest.fixture
def folder(_private_environment):
    make_private_folder(home := Path(os.environ["UNDERSTUDY_HOME"]))
    (home / "run.lock").touch(0o600)
    return home


@pytest.fixture
def clock(tmp_path):
    (moved := FileClock(tmp_path / "time")).move_to(START)
    return moved


@pytest.fixture(autouse=True)
def api(clock, monkeypatch, _private_environment):
    with bot_api(clock) as server:
        monkeypatch.setenv("UNDERSTUDY_TELEGRAM_URL", server.url)
        yield server


@pytest.fixture
def token(monkeypatch, _private_environment):
    monkeypatch.setenv("UNDERSTUDY_BOT_TOKEN", TOKEN)


@pytest.fixture
def person(api, token):
    return Person(api)


@pytest.fixture
def model_server():
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def model(model_server, monkeypatch, _private_environment):
    for name, value in model_server.environ.items():
        monkeypatch.setenv(name, value)
    return model_server


@pytest.fixture
def understudy(capsys, monkeypatch):
    """Runs the command in this process, with `typed` piped in."""

    def run(*words, typed="", status=0):
        capsys.readouterr()
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stopped:
            main(list(map(str, words)))
        ran = Ran(stopped.value.code or 0, *capsys.readouterr())
        assert ran.status == status, ran
        return ran

    return run
