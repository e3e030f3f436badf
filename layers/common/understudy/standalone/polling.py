"""Telegram's long polling, and what it shows about the network."""

import threading
import time
from contextlib import suppress
from datetime import datetime, timedelta
from http import HTTPStatus

from understudy.clock import Clock
from understudy.errors import UserError
from understudy.logs import logger
from understudy.standalone.home import Home
from understudy.standalone.inbox import store_updates
from understudy.telegram.client import Telegram
from understudy.telegram.errors import TelegramError, rejects_token
from understudy.telegram.updates import UPDATES

_WAIT_SECONDS = 25  # Under the client's read timeout.
_PAUSES = (1, 2, 5, 10)
_SHORTEST_POLL = 0.2
_PROOF_LASTS = timedelta(seconds=5)
_PROBE_SECONDS = 3
_MOST_CONFLICTS, _CONFLICTS_SPAN = 3, 300


class Reachability:
    """Whether Telegram answers: it does if it did a moment ago, and otherwise it is asked."""

    def __init__(self, telegram: Telegram, clock: Clock) -> None:
        self._telegram, self._clock = telegram, clock
        self._heard: datetime | None = None
        self._next_probe = 0.0

    def is_up(self) -> bool:
        # By the wall clock, which alone counts the time that a laptop slept.
        if (heard := self._heard) and abs(self._clock.now() - heard) < _PROOF_LASTS:
            return True
        if time.monotonic() < self._next_probe:
            return False
        if not self._telegram.answers():
            self._next_probe = time.monotonic() + _PROBE_SECONDS
            return False
        self.heard()
        return True

    def heard(self) -> None:
        self._heard = self._clock.now()

    def doubt(self) -> None:
        self._heard = None


class Poller:
    def __init__(self, home: Home, telegram: Telegram, reachability: Reachability) -> None:
        self._home, self._telegram, self._reachability = home, telegram, reachability
        self._offset: int | None = None
        self._conflicts: list[float] = []

    def run(self, stopped: threading.Event) -> None:
        """Poll until stopped, waiting out any outage. Raises UserError if polling cannot work at all."""
        failures = 0
        while not stopped.is_set():
            began = time.monotonic()
            try:
                # After a failure it does not wait, so that the network's return is known at once.
                found = self.poll(0 if failures else _WAIT_SECONDS)
            except TelegramError as error:
                self._failed(error, is_first=not failures)
                stopped.wait(_PAUSES[min(failures, len(_PAUSES) - 1)])
                failures += 1
            else:
                failures = 0
                # A server that never waits would otherwise be asked without a pause.
                stopped.wait(0 if found else began + _SHORTEST_POLL - time.monotonic())

    def poll(self, wait: int) -> bool:
        """Confirm the last updates, and store the next. Gives whether there were any."""
        updates = self._telegram.updates(self._offset, wait, UPDATES)
        self._reachability.heard()
        store_updates(self._home, updates)
        # Only now may they be confirmed. The offset is used once, since ids start again at random after an idle week.
        self._offset = updates[-1]["update_id"] + 1 if updates else None
        return bool(updates)

    def _failed(self, error: TelegramError, *, is_first: bool) -> None:
        self._reachability.doubt()
        if rejects_token(error):
            raise UserError("deployed.token_rejected")
        if error.status == HTTPStatus.CONFLICT:
            self._conflicted()
        if is_first:
            logger.warning("polling failed, and will be tried again", extra={"error": str(error)})

    def _conflicted(self) -> None:
        """Telegram gives a bot's updates to its webhook, or else to whoever asked last."""
        with suppress(TelegramError):
            if self._telegram.call("getWebhookInfo").get("url"):
                raise UserError("standalone.webhook_set")
        now = time.monotonic()
        self._conflicts = [*(at for at in self._conflicts if now - at < _CONFLICTS_SPAN), now]
        if len(self._conflicts) >= _MOST_CONFLICTS:
            raise UserError("standalone.polled_elsewhere")
