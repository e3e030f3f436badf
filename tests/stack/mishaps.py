"""What goes wrong around the tick: a Telegram that fails, a run that is killed, an item that is damaged."""

import io
import json
import re
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from unittest import mock

import requests

from tests.stack.harness import moment
from tests.stack.portrait import kit
from understudy.storage.keys import ONLY, key
from understudy.storage.ports import Put

TAKEN_THEN_TIMEOUT = object()


class Killed(BaseException):
    """Lambda ending an invocation."""


@dataclass
class Line:
    """Each sendMessage meets the next of `faults`, then `always`: None, TAKEN_THEN_TIMEOUT or a status."""

    faults: list = field(default_factory=list)
    always: object = None
    only: str = ""
    tries: int = 0


@contextmanager
def bad_line(stack, *faults, always=None, only=""):
    line, send = Line(list(faults), always, only), stack.telegram.send

    def faulty(request, **options):
        if not (request.url.endswith("/sendMessage") and only in json.loads(request.body)["text"]):
            return send(request, **options)
        line.tries += 1
        fault = line.faults.pop(0) if line.faults else line.always
        if isinstance(fault, int):
            response = requests.Response()
            answer = {"ok": False, "parameters": {"retry_after": 30}}
            response.status_code, response.raw = fault, io.BytesIO(json.dumps(answer).encode())
            return response
        response = send(request, **options)
        if fault is TAKEN_THEN_TIMEOUT:
            raise requests.ReadTimeout
        return response

    with mock.patch.object(stack.telegram, "send", faulty):
        yield line


def first_due(bot):
    """Fire the schedule, and give the first message's event without serving it. The queue forgets it."""
    bot.stack.fire()
    records = bot.stack.receive("tick")
    bot.stack.settle("tick", records, set(), 0)
    return {"Records": records}


def killed_tick(bot):
    """A tick that meets Killed, and so never lets go of the lock."""
    with mock.patch("understudy.storage.leases.Lease.release"), suppress(Killed):
        bot.stack.invoke("tick", first_due(bot))


def firings(bot, until):
    """How many firings of the schedule found work on the way."""
    return len(list(bot.stack.firings_until(moment(until))))


def dead_letters(stack):
    return len(kit.dead_letters(stack, "tick"))


@dataclass
class Damage:
    """Makes an item look as if a newer version had written it."""

    bot: object
    shape: type
    item_id: str = ONLY

    def __post_init__(self):
        self._set_format(99)
        self._content = self._read()

    def mend(self):
        assert self._read() == self._content, "a damaged item must be left untouched"
        self._set_format(1)

    def _read(self):
        item = self.bot.store.table.get(key(self.shape.kind, self.bot.id, self.item_id))
        return item["format"], item["data"], item["revision"]

    def _set_format(self, number):
        table = self.bot.store.table
        table.write([Put(table.get(key(self.shape.kind, self.bot.id, self.item_id)) | {"format": {"N": str(number)}})])


@dataclass
class RememberedReads:
    """A DynamoDB client for one sole writer: it asks moto again only after a write that names the same partition."""

    client: object
    answers: dict = field(default_factory=dict)

    def __getattr__(self, operation):
        def call(**request):
            asked = repr(request)
            if operation in ("get_item", "query"):
                self.answers[asked] = self.answers.get(asked) or getattr(self.client, operation)(**request)
                return self.answers[asked]
            written = re.findall(r"[A-Z]+#\w+", asked)
            self.answers = {read: it for read, it in self.answers.items() if not any(pk in read for pk in written)}
            return getattr(self.client, operation)(**request)

        return call


def presence(bot, status, seconds_ago=0):
    update = bot.phone.message("")
    update["message"]["date"] -= seconds_ago
    change = {name: update["message"][name] for name in ("from", "chat", "date")}
    return bot.post(
        {"update_id": update["update_id"], "my_chat_member": change | {"new_chat_member": {"status": status}}}
    )


def texts(calls):
    return [call.text for call in calls]


def routine(bot, line):
    bot.say(f"/routines {line}")
    bot.tap("Create Routine")
