"""The one process against a loopback Bot API and model: in a thread of the test, or as a process of its own."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.stack.harness import SHOWN
from understudy.local.phone import Phone
from understudy.standalone.home import open_home
from understudy.standalone.process import BotProcess

ROOT = Path(__file__).parents[2]


class Person:
    """An owner at the other end of the Bot API."""

    def __init__(self, api, owner=1001):
        self.api, self.id, self.phone = api, owner, Phone(api, owner)
        self._read = 0

    @property
    def shown(self):
        return [call for call in list(self.api.telegram.calls) if call.method in SHOWN and call.chat_id == self.id]

    def saw(self, words):
        return sum(words in call.text for call in self.shown)

    def sees(self, words):
        """Wait for a message with these words, after the last one that was waited for."""

        def matches():
            return [at for at, call in enumerate(self.shown) if at >= self._read and words in call.text]

        self.api.wait_until(matches)
        self._read = matches()[0] + 1
        return self.shown[self._read - 1]

    def says(self, text, **fields):
        self.api.clock.move_to(self.api.clock.now() + timedelta(seconds=1))
        self.api.push(self.phone.message(text, **fields))
        return self

    def taps(self, label):
        self.api.push(self.phone.tapping(label))
        return self


class ModelServer(ThreadingHTTPServer):
    """An OpenAI-compatible server. `reply(request's text)` gives its words, and may take its time."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _ModelRequest)
        self.url, self.key = f"http://127.0.0.1:{self.server_port}/v1", "sk-right"
        self.reply, self.keys_seen = lambda asked: "Noted.", []

    @property
    def environ(self):
        named = {"_PROVIDER": "openai", "": "small", "_URL": self.url, "_KEY": self.key}
        return {f"UNDERSTUDY_MODEL{name}": value for name, value in named.items()}

    def hold(self, words):
        """Keep back the answer to any request with these words. Gives an Event for its arrival, and one to let go."""
        arrived, let_go = threading.Event(), threading.Event()

        def reply(asked):
            if words in asked:
                arrived.set()
                let_go.wait(60)
            return "QUIET" if "daily Insight" in asked else "Noted."

        self.reply = reply
        return arrived, let_go


class _ModelRequest(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.keys_seen.append(key := self.headers.get("Authorization", "").removeprefix("Bearer "))
        message = {"role": "assistant", "content": self.server.reply(asked)}
        body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
        with suppress(ConnectionError):
            self.send_response_only(200 if key == self.server.key else 401)
            self.end_headers()
            self.wfile.write(body)


@contextmanager
def serving(folder, clock, owners=(1001,)):
    """The bot in a thread. Gives its Home; `home.stopped_by` then holds the error that ended it, if any."""
    with open_home(folder, os.environ, clock) as home:
        for owner in owners:
            home.table.add_owner(owner)
        process, home.stopped_by = BotProcess(home), []

        def run():
            try:
                process.run()
            except BaseException as error:  # noqa: BLE001
                home.stopped_by.append(error)

        (thread := threading.Thread(target=run, daemon=True)).start()
        try:
            yield home
        finally:
            process.stop()
            thread.join(60)


def settle(home, api):
    """Wait until every update is handled, the timer has fired for the present minute, and its work is done."""

    def has_fired():
        return (home.folder / "run.lock").stat().st_mtime // 60 == home.clock.now().timestamp() // 60

    api.wait_until(lambda: not api.unconfirmed and has_fired() and not home.messages.count("waiting", "running"))


def until(condition):
    ends = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < ends
        time.sleep(0.01)


def start_process(clock, *owner):
    """`understudy run` in a process of its own, on the test's clock."""
    program = (
        "import sys; from tests.standalone.clock import FileClock; from understudy.cli.run import serve\n"
        "serve(FileClock(sys.argv[1]), *map(int, sys.argv[2:]))"
    )
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", program, clock.path, *map(str, owner)], cwd=ROOT, text=True, **pipes)


def files_holding(folder, words):
    return [path.name for path in folder.rglob("*") if path.is_file() and words.encode() in _read_apart(path)]


def _read_apart(path):
    # Closing a file drops every lock that this process has on it, SQLite's among them.
    return subprocess.run(["cat", path], capture_output=True, check=False).stdout
