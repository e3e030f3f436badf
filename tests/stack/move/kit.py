"""What the tests of `understudy move` share."""

import io
import sys
from contextlib import contextmanager
from itertools import count

import pytest
from botocore.client import BaseClient

from tests.stack.harness import START
from tests.stack.mishaps import Killed
from tests.stack.portrait.kit import POSTGRES, REDIS
from understudy.cli.home import at_home
from understudy.cli.run import serve
from understudy.local.clock import LocalClock
from understudy.storage.secrets import plugin_secret

MOVE = ("move", "--to", "understudy", "--owner")
SPENT = "how much did I spend this month?"
CONVERSATION = (
    "/set timezone Europe/Berlin",
    "/portrait on",
    "spent 12.50 on lunch",
    "/remind in 2 hours water the fern",
    REDIS,
    "/new",
    POSTGRES,
)
WRITES = ("PutItem", "UpdateItem", "DeleteItem", "TransactWriteItems", "PutParameter", "PutObject")


@contextmanager
def here():
    """The home folder's only owner."""
    with at_home(LocalClock(START)) as it:
        yield it.owner(None)


def chat(*lines):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdin", io.StringIO("\n".join(lines) + "\n"))
        serve(LocalClock(START))


def secret_of(owner):
    return plugin_secret(owner, "expenses", "api.example.com", "key")


@contextmanager
def killed_at(number, *, after):
    """The process dies at that write to AWS, before or after its effect, and makes no call after it."""
    call, writes, dead = BaseClient._make_api_call, count(), []

    def dying(client, operation, params):
        if not dead and operation in WRITES and next(writes) == number:
            dead.append(call(client, operation, params) if after else None)
        if dead:
            raise Killed
        return call(client, operation, params)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(BaseClient, "_make_api_call", dying)
        try:
            yield dead
        except Killed:
            return
