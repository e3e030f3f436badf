"""`understudy run` with no token: a chat in the terminal, on the data that the home folder keeps."""

import itertools
import os
import re
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import requests

from understudy.cli.output import err, out, terminal_language
from understudy.cli.terminal import ask, said, show, tell
from understudy.cli.transcript import Transcript
from understudy.errors import UserError
from understudy.local.phone import Phone
from understudy.local.telegram import Call, LocalTelegram
from understudy.operations.bot import TOKEN_SHAPE
from understudy.operations.home import AtHome
from understudy.standalone.dispatcher import Dispatcher
from understudy.standalone.edges import RoleEdges
from understudy.standalone.inbox import store_updates
from understudy.standalone.instances import Instances
from understudy.standalone.owners import TERMINAL_OWNER
from understudy.storage.files import explained
from understudy.storage.secrets import BOT_TOKEN
from understudy.storage.sqlite.database import DatabaseFailed
from understudy.telegram.api import ORIGIN
from understudy.telegram.client import Telegram
from understudy.wiring import Edges

_TOKEN = "terminal"
_LOOK_SECONDS = 0.02


class _Terminal(LocalTelegram):
    """Takes the place of the Bot API, and prints what the bot sends."""

    def __init__(self, on_call: Callable[[Call], None]) -> None:
        # Cards remember the ids of messages, so these must not be those of an earlier chat, or of a real one.
        super().__init__(_TOKEN, first_message_id=int(time.time()))
        self.on_call = on_call

    def attach(self, edges: Edges) -> None:
        session = requests.Session()
        session.mount(ORIGIN, self)
        edges.telegram = Telegram(lambda: _TOKEN, session, edges.clock)


class _AlwaysUp:
    def is_up(self) -> bool:
        return True

    def doubt(self) -> None:
        """The terminal needs no network."""


class _Chat:
    """One owner at the keyboard. The dispatcher runs beside it, so reminders and Notices come while they type."""

    def __init__(self, it: AtHome, owner: int) -> None:
        self._it, self._owner, self._transcript = it, owner, Transcript(out)
        self.clock, self.telegram = it.home.clock, _Terminal(self._show)
        self._phone = Phone(self, owner, terminal_language())
        self._instances = Instances(self._edges, self.clock)
        # Another owner's reminders must not be spent on this screen.
        self._dispatcher = Dispatcher(it.home, self._instances, _AlwaysUp(), owner.__eq__)
        self._reader = threading.get_ident()
        self._failure: BaseException | None = None

    def run(self, first_line: str) -> None:
        """Until `:quit` or the end of the input."""
        self._dispatcher.step()
        serving = threading.Thread(target=self._serve, name="dispatcher", daemon=True)
        serving.start()
        try:
            for typed in itertools.chain([first_line], iter(lambda: ask(">"), None)):
                if typed == ":quit":
                    break
                self._act(typed)
        finally:
            self._dispatcher.stop()
            serving.join()
            self._instances.close()
            if self._failure:
                raise self._failure

    def _serve(self) -> None:
        try:
            self._dispatcher.run()
        except (DatabaseFailed, Exception) as failure:  # noqa: BLE001  `run` raises it again.
            self._failure = failure
            signal.pthread_kill(self._reader, signal.SIGINT)  # Nothing else ends a wait for the keyboard.

    def _edges(self, function: str) -> RoleEdges:
        self.telegram.attach(edges := RoleEdges(self._it.home, function))
        return edges

    def _act(self, typed: str) -> None:
        try:
            if typed.startswith(":tap "):
                self._post(self._phone.tapping(typed.removeprefix(":tap ").strip()))
            elif re.match(r":[a-z]{2}", typed):
                raise UserError("standalone.chat_help")
            elif TOKEN_SHAPE.search(typed):
                raise UserError("standalone.token_in_chat")
            elif typed:
                self._post(self._phone.message(typed))
        except UserError as error:
            show(error.say(terminal_language()), err)
        self._wait_for_answers()

    def _post(self, update: dict[str, Any]) -> None:
        # An id that was handled in an earlier chat would be taken for a redelivery.
        store_updates(self._it.home, [update | {"update_id": time.time_ns() // 1000}])

    def _wait_for_answers(self) -> None:
        """A person may go on typing during a long Insight. A pipe's next line may be the tap on its offer."""
        background = {"tick"} if sys.stdin.isatty() else set()
        while self._it.home.messages.unfinished(self._owner) - background:
            time.sleep(_LOOK_SECONDS)

    def _show(self, call: Call) -> None:
        self._transcript.bot(self._it.load(self._owner).local(), call)
        if call.document:
            self._transcript.narrate(_save(*call.document))


def chat_in_terminal(it: AtHome, owner: int | None, first_line: str = "") -> None:
    """As the named owner, or the only one. With none yet, as a stand-in whose data the first real one inherits."""
    if not it.edges.table.owners():
        it.edges.table.add_owner(TERMINAL_OWNER)
    chat = _Chat(it, it.owner(owner).id)
    tell("standalone.chat_help")
    chat.run(first_line)


def send_to_terminal_if_no_token(edges: Edges) -> None:
    """So that an owner who has no bot can be made an offer too. /insights brings its buttons back."""

    def print_offer(call: Call) -> None:
        show(f"{call.text}\n\n{said('standalone.offer_in_chat')}", err)

    if not edges.secrets.get(BOT_TOKEN):
        _Terminal(print_offer).attach(edges)


def _save(name: str, content: bytes) -> str:
    """Put a file that the bot sent in the current folder, under a name that is free. Gives a line that says so."""
    try:
        with explained(Path.cwd()):
            handle, path = tempfile.mkstemp(Path(name).suffix, f"{Path(name).stem}-", Path.cwd())
            with os.fdopen(handle, "wb") as file:
                file.write(content)
    except UserError as error:
        return error.say(terminal_language())
    return said("standalone.saved", path=path)
