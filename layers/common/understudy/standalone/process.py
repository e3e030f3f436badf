"""The one process, wired: the dispatcher, with long polling beside it."""

import threading
from contextlib import closing
from functools import partial

import requests

from understudy import texts
from understudy.errors import UserError
from understudy.logs import error_name, log_failure
from understudy.standalone.dispatcher import Dispatcher
from understudy.standalone.edges import HomeEdges, RoleEdges
from understudy.standalone.home import Home
from understudy.standalone.instances import Instances
from understudy.standalone.owners import TERMINAL_OWNER
from understudy.standalone.polling import Poller, Reachability
from understudy.storage.sqlite.database import DatabaseFailed


class BotProcess:
    """Serves a home folder through Telegram. The caller holds the folder's lock."""

    def __init__(self, home: Home) -> None:
        self._instances = Instances(partial(RoleEdges, home), home.clock)
        reachability = Reachability(HomeEdges(home).telegram, home.clock)
        # What was kept in the terminal waits for the Telegram owner who will inherit it.
        self._dispatcher = Dispatcher(home, self._instances, reachability, lambda owner: owner != TERMINAL_OWNER)
        polling = HomeEdges(home)
        # The usual session would take each long poll for idleness, and connect anew. A poll is safe to lose.
        polling.http = requests.Session()
        self._poller = Poller(home, polling.telegram, reachability)
        self._failure: UserError | None = None

    def run(self) -> None:
        """Until `stop`. Raises UserError or DatabaseFailed if it cannot go on."""
        stopped = threading.Event()
        threading.Thread(target=self._poll, args=(stopped,), name="polling", daemon=True).start()
        with closing(self._instances):
            try:
                self._dispatcher.run()
            finally:
                stopped.set()
        if self._failure:
            raise self._failure

    def stop(self) -> None:
        self._dispatcher.stop()

    def _poll(self, stopped: threading.Event) -> None:
        try:
            with texts.for_standalone():  # A thread does not inherit it.
                self._poller.run(stopped)
        except DatabaseFailed as failure:
            self._failure = failure.error
        except UserError as error:
            self._failure = error
        except Exception as error:  # noqa: BLE001  A bot that no longer hears must not look as if it were running.
            log_failure(error)
            self._failure = UserError("standalone.crashed", why=error_name(error))
        self.stop()
