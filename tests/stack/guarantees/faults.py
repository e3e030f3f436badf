"""Breaking one outside call, and what Telegram, the queues and the schedule then do about it."""

from dataclasses import dataclass
from datetime import timedelta

import requests
from botocore.exceptions import ReadTimeoutError

from tests.stack.guarantees.outside import intercepting, partition
from tests.stack.guarantees.stored import Snapshot, queued
from tests.stack.harness import SHOWN
from tests.stack.on_sqlite import is_on_sqlite
from understudy.errors import UserError
from understudy.models.contract import ModelError
from understudy.storage.queues import RETRY_SECONDS

_TELEGRAM_TRIES, _TELEGRAM_WAITS = 6, 15


class Killed(BaseException):
    """The invocation was ended. Its `finally` blocks still run here, so each later call of theirs is refused."""


@dataclass(frozen=True)
class Fault:
    kill: bool = False
    after: bool = False
    """The call takes effect first."""
    resent: bool = False
    """Nothing fails: the answer was lost, and the SDK sends the same request again."""

    def __str__(self):
        return (
            "resent" if self.resent else f"{'killed' if self.kill else 'failed'} {'after' if self.after else 'before'}"
        )

    def strike(self, call, proceed):
        if self.after or self.resent:
            proceed()
        if self.resent:
            return proceed()
        raise Killed if self.kill else self._error(call)

    def _error(self, call):
        match call.service:
            case "telegram":  # As requests does, this quotes the address, and so the token.
                return (requests.ReadTimeout if self.after else requests.ConnectTimeout)(call.params["url"])
            case "model":
                return ModelError("down", 503)
            case "sqlite":
                return TimeoutError()
            case "secrets":
                return UserError("standalone.unusable", path="secrets", why="Input/output error")
            case "portrait":
                return UserError("portrait.folder_failed", folder="portrait", cause="Input/output error")
        return ReadTimeoutError(endpoint_url="https://aws")


def faults_for(call, is_first):
    """Every way to break the call, but only one of each set of ways that leave the world exactly alike.

    A read has no effect to come before or after. A kill before a call is a kill after the last call that had an effect,
    or at the invocation's first call.
    """
    faults = [Fault(), *[Fault(kill=True)] * is_first]
    if not call.only_reads:
        faults += [Fault(after=True), Fault(kill=True, after=True), *[Fault(resent=True)] * call.is_aws]
    return faults


def start_again(stack):
    """After a kill: a new container on AWS, and on SQLite a new process."""
    stack.restart() if is_on_sqlite(stack) else stack.cold_start()


class World:
    """Delivers to the handlers, and again when they fail. `fault_at(number, call)` gives a call's Fault, or None."""

    def __init__(self, bot, fault_at=lambda number, call: None):
        self.bot, self.stack, self.fault_at = bot, bot.stack, fault_at
        self.calls, self.firsts, self.dead = [], set(), False
        self._before = len(self.stack.telegram.calls)

    @property
    def shown(self):
        """What the owner has been shown."""
        calls = self.stack.telegram.calls[self._before :]
        return [call for call in calls if call.method in SHOWN and call.chat_id == self.bot.id]

    def saw(self, words):
        return sum(words in call.text for call in self.shown)

    def post(self, update):
        for _ in range(_TELEGRAM_TRIES):
            if self._invoked(lambda: self.stack.post(update)) == 200:
                return self.drain()
            self.stack.clock.sleep(_TELEGRAM_WAITS)
        raise AssertionError("the webhook never took the update")

    def fire(self):
        try:
            self._invoked(self.stack.fire)
        except (ReadTimeoutError, TimeoutError):
            return  # The next minute's firing is the retry.
        self.drain()

    def fire_for(self, **span):
        """The schedule goes on for this long. To save time it fires only when something is due, ten minutes apart."""
        clock, end = self.stack.clock, self.stack.clock.now() + timedelta(**span)
        while clock.now() < end and (due := [each.at for each in self.stack.edges.table.due(end)]):
            clock.sleep(max(0, min(due) - clock.now().timestamp()))
            self.fire()
            clock.sleep(600)

    def drain(self):
        while any(self._poll(name) for name, function in self.stack.functions.items() if function.queue_url):
            pass

    def _poll(self, name):
        if not (queued(self.stack, name) and (records := self.stack.receive(name))):
            return False
        if (answer := self._invoked(lambda: self.stack.invoke(name, {"Records": records}))) is not None:
            failed = {each["itemIdentifier"] for each in answer["batchItemFailures"]}
            self.stack.settle(name, records, failed, RETRY_SECONDS)
        elif not is_on_sqlite(self.stack):  # There the restart has brought them back, with no wait.
            queue = self.stack.template.resources("AWS::SQS::Queue")[f"{name.title()}Queue"]
            self.stack.settle(name, records, {each["messageId"] for each in records}, queue["VisibilityTimeout"])
        return True

    def _invoked(self, invoke):
        """The invocation's answer, or None if it was killed."""
        self.firsts.add(len(self.calls))
        try:
            with intercepting(self._around):
                answer = invoke()
        except Killed:
            answer = None
        if self.dead:
            answer, self.dead = None, False
            start_again(self.stack)
        return answer

    def _around(self, call, proceed):
        if self.dead:
            raise Killed
        self.calls.append(call)
        if (fault := self.fault_at(len(self.calls) - 1, call)) is None:
            return proceed()
        self.dead = fault.kill
        return fault.strike(call, proceed)


def sweep(bot, act, check, only=lambda call: True):
    """Run `act(world)` once whole, and then once for each way in which each of its calls can fail.

    `check(world, call, fault)` judges each run; for the whole one, the last two are None.
    """
    snapshot, broken, answers = Snapshot(bot.stack), [], {}
    snapshot.restore()
    act(whole := World(bot))
    check(whole, None, None)
    for number, call in enumerate(whole.calls):
        for fault in faults_for(call, number in whole.firsts) if only(call) else ():
            snapshot.restore()
            with intercepting(_remembering(answers)):
                act(world := World(bot, lambda at, _, plan={number: fault}: plan.get(at)))
            assert world.calls[number].operation == call.operation, "the run must be repeatable"
            try:
                check(world, call, fault)
            except AssertionError as error:
                broken.append(f"{fault} call {number}, {call}: {str(error).splitlines()[0]}")
    assert not broken, "\n".join(broken)


def _remembering(answers):
    """Only for speed: until a run writes to a partition, reading it gives what it gave in every other run."""
    written = set()

    def around(call, proceed):
        partitions = {partition(request) for _, request in call.requests}
        if not call.only_reads:
            written.update(partitions)
        elif call.is_aws and partitions and written.isdisjoint(partitions) and "IndexName" not in call.params:
            if (asked := repr((call.operation, call.params))) not in answers:
                answers[asked] = proceed()
            return answers[asked]
        return proceed()

    return around
