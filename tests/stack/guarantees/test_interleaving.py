"""Ticks and taps that really overlap: each runs in a thread, which stops at an outside call while others go on."""

import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.stack.guarantees.faults import Fault, Killed, start_again
from tests.stack.guarantees.outside import intercepting
from tests.stack.guarantees.stored import Snapshot
from tests.stack.harness import code_plugin, labels
from tests.stack.on_sqlite import on_both
from understudy.insight.offers.cards import Card, Draft
from understudy.local.stack import SECRET
from understudy.messages import Button
from understudy.notices.run import Proactive
from understudy.owners import problems
from understudy.owners.due import TICK
from understudy.plugins.installed import Installed
from understudy.queues.tick import tick_message
from understudy.storage.keys import Kind
from understudy.storage.leases import LOCK_TIME, Lease
from understudy.storage.records import from_item
from understudy.template.functions import webhook_event
from understudy.tick import proactive

pytestmark = on_both

OFFERED = [code_plugin(f"def handle(event: Event) -> str | None:\n    return '{it}'\n") for it in ("one", "two")]
FORGED = code_plugin("def handle(event: Event) -> str | None:\n    return 'never offered'\n")
LOCK, CLAIM, EVIDENCE = "UpdateItem STATE/lock", "PutItem STATE/proactive", "Query EVIDENCE/"

# A run stops before the next call of a name, or after so many calls. A count alone would seldom hit the narrow places.
stops = st.sampled_from([LOCK, CLAIM, EVIDENCE, "sendMessage"] * 2 + [4, 7, 11, 16])
faults = st.none() | st.builds(Fault, kill=st.booleans(), after=st.booleans())
waits = st.sampled_from([timedelta(minutes=1), LOCK_TIME, timedelta(days=1)])
either = st.sampled_from([0, -1])


class Invocation(threading.Thread):
    """Only one thread is ever awake, so a run of the machine is repeatable."""

    def __init__(self, work, clock, on_killed):
        super().__init__(daemon=True)
        self.work, self.clock, self.on_killed = work, clock, on_killed
        self.locked_at = clock.now()
        self.asked_for_lock = self.dead = self.ended = False
        self._stop_at = self._fault = self._error = None
        self._go, self._paused = threading.Semaphore(0), threading.Semaphore(0)
        self.start()

    def go_on(self, stop_at=None, fault=None):
        if self.ended:
            return
        self._stop_at, self._fault = stop_at, fault
        self._go.release()
        assert self._paused.acquire(timeout=120)
        if self._error:
            raise self._error
        if self.dead:
            self.on_killed()

    def run(self):
        self._go.acquire()
        try:
            with suppress(Killed):
                self.work()
        except Exception as error:  # noqa: BLE001  Raised again in the test's own thread.
            self._error = error
        self.ended = True
        self._paused.release()

    def make(self, call, proceed):
        if self.dead:
            raise Killed
        if self._is_stop(call):
            self._paused.release()
            self._go.acquire()
        if LOCK in call.items and not self.asked_for_lock:
            self.locked_at, self.asked_for_lock = self.clock.now(), True
        fault, self._fault = self._fault, None
        self.dead = bool(fault and fault.kill)
        return fault.strike(call, proceed) if fault else proceed()

    def _is_stop(self, call):
        if isinstance(self._stop_at, int):
            self._stop_at -= 1
            return self._stop_at < 0
        return self._stop_at and any(name.startswith(self._stop_at) for name in (*call.items, call.operation))


class Ticks(RuleBasedStateMachine):
    def __init__(self, bot, snapshot, sheets):
        super().__init__()
        snapshot.restore()
        self.bot, self.stack, self.clock, self.sheets = bot, bot.stack, bot.stack.clock, sheets
        self.invocations, self.confirmed = [], []
        self.installs_changed = False
        self.writers, self.notices, self.claims = [], defaultdict(list), {}
        self._intercepting = intercepting(self._around)
        self._intercepting.__enter__()

    def teardown(self):
        for each in self.paused:
            each.go_on(fault=Fault(kill=True))
        self._intercepting.__exit__(None, None, None)

    @property
    def paused(self):
        return [each for each in self.invocations if not each.ended]

    @rule(first=stops, wait=waits, second=st.none() | stops, fault=faults, asked=st.booleans())
    def two_ticks(self, first, wait, second, fault, asked):
        """One is held up, time passes, another overtakes it, and the first goes on or crashes."""
        held = self.tick(first, asked)
        self.jump(wait)
        self.tick(second, asked)
        held.go_on(fault=fault)

    @rule(first=either, second=either, stop_at=st.sampled_from(range(3, 10)), fault=faults, swapped=st.booleans())
    def two_taps(self, first, second, stop_at, fault, swapped):
        """`swapped`: meanwhile, other bytes are stored under the second draft's fingerprint."""
        held = self.confirm(first, stop_at)
        if swapped:
            self.bot.store.put(Draft(id=OFFERED[second].fingerprint, plugin=FORGED))
        self.confirm(second, None)
        held.go_on(fault=fault)

    @precondition(lambda self: self.paused)
    @rule(wait=waits, which=either, stop_at=st.none() | stops, fault=faults)
    def go_on(self, wait, which, stop_at, fault):
        self.jump(wait)
        self.paused[which].go_on(stop_at, fault)

    def tick(self, stop_at, asked=False):
        """A message may come twice, late or out of order, so one can come at any time. `asked`: by /insight now."""
        more = {"insight_asked_at": self.clock.now().isoformat()} if asked else {}
        body = tick_message(self.bot.id, Kind.DUE, TICK, 0, **more).as_request()["MessageBody"]
        record = {"messageId": "1", "receiptHandle": "1", "body": body, "attributes": {"ApproximateReceiveCount": "1"}}
        return self._begin(lambda: self.stack.invoke("tick", {"Records": [record]}), stop_at)

    def confirm(self, which, stop_at):
        """Both offers have one name, so after one is installed the other's sheet is written anew."""
        card_id = self.sheets[which].buttons[0].argument.partition(" ")[0]
        sheets = [call for call in self.stack.telegram.calls if "Confirm install" in labels(call)]
        sheet = [each for each in sheets if each.buttons[0].argument.startswith(card_id)][-1]
        self.confirmed.append(OFFERED[which])
        update = self.bot.phone.tapping_on(sheet, sheet.buttons[0])
        # Past the one process's inbox, which lets an owner's taps overlap only when one has overrun its time.
        return self._begin(lambda: self.stack.invoke("webhook", webhook_event(update, SECRET)), stop_at)

    def jump(self, span):
        """No deadline moves, so a paused run outlives its lock and goes on. Lambda allows less; the fence must hold."""
        self.clock.time += span

    @invariant()
    def claims_are_dated_under_the_lock(self):
        assert all(at >= locked_at for at, locked_at in self.claims.items()), "a claim dated under the lock"

    @invariant()
    def one_run_at_a_time(self):
        turns = [run for run, before in zip(self.writers, [None, *self.writers], strict=False) if run is not before]
        assert len(turns) == len(set(turns)), "one run at a time"

    @invariant()
    def one_of_each_a_day(self):
        """A run counts for any one day on which it held the lock. The owner has one Brief slot."""
        for name, spans in self.notices.items():
            taken = set()
            for first, last in sorted(spans, key=lambda span: span[1]):
                free = set(range(first, last + 1)) - taken
                assert free, f"one {name} a day"
                taken.add(min(free))

    @invariant()
    def only_the_offered_bytes_are_installed(self):
        if self.installs_changed:
            self.installs_changed = False
            installed = [each.plugin for each in self.bot.store.all(Installed)]
            accepted = [card.fingerprint for card in self.bot.store.all(Card) if card.answer == "accepted"]
            assert all(each in self.confirmed and each.fingerprint in accepted for each in installed), "offered bytes"
            assert bool(installed) == bool(accepted), "a whole install"

    def _begin(self, work, stop_at):
        self.invocations.append(Invocation(work, self.clock, self._after_a_kill))
        self.invocations[-1].go_on(stop_at)
        return self.invocations[-1]

    def _after_a_kill(self):
        """A restart would end the others too. While any lives, the dead one stands for a thread that hangs for good."""
        if not self.paused:
            start_again(self.stack)

    def _around(self, call, proceed):
        invocation = threading.current_thread()

        def noting():
            sent = len(self.stack.telegram.calls)
            answer = proceed()
            self._note(invocation, call, [each.text for each in self.stack.telegram.calls[sent:]])
            return answer

        return invocation.make(call, noting)

    def _note(self, invocation, call, sent):
        if any(item.startswith("PutItem STATE/") for item in call.items):
            self.writers.append(invocation)
        for item, (_, request) in zip(call.items, call.requests, strict=True):
            if item == CLAIM:
                for claim in from_item(Proactive, request["Item"]).spent.values():
                    self.claims.setdefault(claim.at, invocation.locked_at)
        self.installs_changed |= any(item.startswith(("PutItem PLUGIN/", "PutItem CARD/")) for item in call.items)
        span = (invocation.locked_at.toordinal(), self.clock.now().toordinal())
        if EVIDENCE in call.items:  # Only an Insight's turn reads it, and it does so whatever it then finds.
            self.notices["Insight"].append(span)
        if any("Your Brief" in text for text in sent):
            self.notices["Brief"].append(span)


def _sheet_for(bot, plugin):
    [shown] = bot.given_offer(plugin)
    [card] = [each for each in bot.store.all(Card) if each.fingerprint == plugin.fingerprint]
    return bot.post(bot.phone.tapping_on(shown, Button("Install", "install", card.id)))[0]


@pytest.fixture
def machine(bot):
    """Makes a machine whose owner has both slots due, and two offers with their sheets open."""
    bot.begin(insightTimes="09:30", briefTimes="09:30")
    sheets = [_sheet_for(bot, plugin) for plugin in OFFERED]
    for _ in range(3):  # A failing plugin gives each day's Brief something to say.
        problems.report(bot.store, "plugin", "other", "error")
    bot.tick("03-02 09:00")
    snapshot = Snapshot(bot.at("03-02 09:30").stack)
    return lambda: Ticks(bot, snapshot, sheets)


def explore(machine, examples=20):
    options = {"phases": [Phase.generate], "suppress_health_check": list(HealthCheck), "report_multiple_bugs": False}
    run_state_machine_as_test(
        seed(1)(machine), settings=settings(max_examples=examples, stateful_step_count=5, **options)
    )


def test_the_rules_hold_however_ticks_taps_crashes_and_clock_jumps_interleave(machine):
    explore(machine)


def no_lock(monkeypatch):
    take = Lease.take
    monkeypatch.setattr(Lease, "take", lambda lease, time: lease.kind == Kind.STATE or take(lease, time))
    monkeypatch.setattr(Lease, "commit", lambda lease, **writes: lease.store.commit(**writes))


def clock_before_lock(monkeypatch):
    lock, run, early = proactive.owner_lock, proactive.Run, threading.local()

    @contextmanager
    def read_then_lock(store):
        early.now = store.clock.now()
        with lock(store) as held:
            yield held

    monkeypatch.setattr(proactive, "owner_lock", read_then_lock)
    monkeypatch.setattr(proactive, "Run", lambda *fields: replace(run(*fields), now=early.now))


def claim_after_turn(monkeypatch):
    def turn_then_claim(rota):
        proactive.insight(rota.run, asked=rota.asked_at is not None)
        rota.state = rota.state.claiming(rota.run.claim, "insight")
        rota.run.lock.commit(put=[rota.state])

    monkeypatch.setattr(proactive._Steps, "_spend_insight", turn_then_claim)


@pytest.mark.parametrize(
    ("mutate", "broken"),
    [
        (no_lock, "one run at a time|one (Insight|Brief) a day"),
        (clock_before_lock, "a claim dated under the lock"),
        (claim_after_turn, "one Insight a day"),
    ],
    ids=["no lock", "clock before lock", "claim after turn"],
)
def test_the_search_catches_a_mutant(machine, monkeypatch, mutate, broken):
    mutate(monkeypatch)
    with pytest.raises(AssertionError, match=f"^({broken})"):
        explore(machine, examples=200)  # It stops at the first failure.


@pytest.mark.parametrize("mutated", [False, True])
def test_a_clock_read_before_the_lock_would_bring_two_briefs_in_a_day(machine, monkeypatch, mutated):
    """A stored claim stops a stale run from repeating its day, but not from spending that day after midnight."""
    if mutated:
        clock_before_lock(monkeypatch)
    ticks = machine()
    held = ticks.tick(LOCK)
    ticks.jump(timedelta(days=1))
    held.go_on()
    ticks.tick(None)
    ticks.teardown()
    assert len(ticks.notices["Brief"]) == (2 if mutated else 1)
