"""The table and its leases behave alike on DynamoDB and on SQLite."""

import os
import random
from datetime import timedelta
from functools import partial

import pytest
from botocore.exceptions import ClientError

from tests.stack.harness import START
from tests.stack.on_sqlite import on_both, quick_home
from understudy.storage.keys import DUE_PARTITION, Kind, epoch, key, partition
from understudy.storage.ports import Conflict, Delete, DueItem, Held, Put, Swap

NOTES = partition(Kind.NOTE, 1001)
LOCK = key(Kind.STATE, 1001, "lock")
SORT_KEYS = ("A", "a", "a%", "a/1", "a/10", "a/2", "a0", "a_", "ab", "b", "я", "\uffee", "😀")


@pytest.fixture
def table(stack):
    return stack.edges.table


def minute(number):
    return START + timedelta(minutes=number)


def note(name, revision="r1", owner=1001, **attributes):
    return key(Kind.NOTE, owner, name) | {"revision": {"S": revision}} | attributes


def due_at(number):
    return {"due_pk": {"S": DUE_PARTITION}, "due_at": epoch(minute(number))}


def names(items):
    return [item["sk"]["S"] for item in items]


def take(table, holder, at):
    return table.leases.take(LOCK, holder, minute(at), minute(at + 20), minute(1000))


@on_both
def test_an_item_comes_back_as_it_was_written(table):
    item = note("it's", data={"S": 'Ёж "😀"\n\\ \0 ; DROP'}, format={"N": "7"}, done={"BOOL": True}, empty={"S": ""})
    assert table.get(key(Kind.NOTE, 1001, "it's")) is None
    table.write([Put(item)])
    assert table.get(key(Kind.NOTE, 1001, "it's")) == item
    table.write([Put(note("it's"))])
    assert list(table.items(NOTES)) == [note("it's")]
    assert [table.delete(key(Kind.NOTE, 1001, "it's")) for _ in range(2)] == [True, False]


@on_both
def test_items_come_in_the_order_of_their_bytes_and_a_prefix_is_only_text(table):
    table.write([Put(note("a", owner=10010)), *(Put(note(name)) for name in reversed(SORT_KEYS))])
    assert names(table.items(NOTES)) == list(SORT_KEYS)
    assert [names(table.items(NOTES, prefix)) for prefix in ("a%", "a_", "A", "c")] == [["a%"], ["a_"], ["A"], []]
    assert names(table.items(NOTES, "a/", "a/10")) == ["a/10", "a/2"]
    assert names(table.items(NOTES, since="я")) == list(SORT_KEYS[-3:])
    assert names(table.items(NOTES, newest=3)) == list(reversed(SORT_KEYS))
    assert names(table.items(NOTES, "a/", newest=2)) == ["a/2", "a/10", "a/1"]


@on_both
def test_erasing_takes_one_prefix_of_one_partition(table):
    table.write([Put(note("a/1", owner=10010)), *(Put(note(name)) for name in SORT_KEYS)])
    table.erase(NOTES, "a/")
    assert names(table.items(NOTES)) == [name for name in SORT_KEYS if "/" not in name]
    table.erase(NOTES)
    assert (names(table.items(NOTES)), names(table.items(f"{NOTES}0"))) == ([], ["a/1"])


@on_both
def test_a_swap_needs_the_revision_that_is_there_and_may_be_repeated(table):
    for swap in (Swap(note("a", "r1"), None), Swap(note("a", "r2"), "r1")):
        table.write([swap])
        table.write([swap])
    for stale in (Swap(note("a", "r3"), None), Swap(note("a", "r3"), "r1"), Swap(note("gone", "r3"), "r2")):
        with pytest.raises(Conflict):
            table.write([stale])
    assert list(table.items(NOTES)) == [note("a", "r2")]


@on_both
@pytest.mark.parametrize(
    "failing",
    [Swap(note("c"), "r0"), Held(LOCK, "other"), Delete(key(Kind.NOTE, 1001, "expired"), minute(5))],
    ids=["swap", "held", "delete"],
)
def test_a_transaction_is_whole_or_nothing(table, failing):
    table.write([Put(note("a")), Put(note("expired", expires=epoch(minute(5))))])
    take(table, "me", 0)
    writes = [Put(note("b")), Delete(key(Kind.NOTE, 1001, "a"))]
    with pytest.raises(Conflict):
        table.write([*writes, failing])
    assert names(table.items(NOTES)) == ["a", "expired"]
    table.write([*writes, Held(LOCK, "me"), Delete(key(Kind.NOTE, 1001, "expired"), minute(4))])
    assert names(table.items(NOTES)) == ["b"]


@on_both
@pytest.mark.parametrize(
    "writes",
    [
        [Put(note(str(number))) for number in range(101)],
        [Put(note("a")), Delete(key(Kind.NOTE, 1001, "a"))],
        [Put(note("a", data={"S": "я" * 205 * 1024}))],
    ],
    ids=["too many", "one item twice", "too large"],
)
def test_dynamodbs_limits_hold(table, writes):
    with pytest.raises((ValueError, ClientError)):
        table.write(writes)
    assert list(table.items(NOTES)) == []


@on_both
def test_what_is_due_comes_earliest_first_until_it_leaves_the_index(table):
    late, early = note("late", **due_at(2)), note("early", owner=2002, **due_at(1))
    table.write([Put(late), Put(early), Put(note("later", **due_at(3))), Put(note("never"))])
    found = list(table.due(minute(2)))
    assert found == [DueItem(2002, "NOTE", "early", minute(1).timestamp()), DueItem(1001, "NOTE", "late", found[1].at)]
    table.leave_index(early_key := key(Kind.NOTE, 2002, "early"))
    assert [each.item for each in table.due(minute(2))] == ["late"]
    assert table.get(early_key) == note("early", owner=2002, due_at=epoch(minute(1)))
    table.write([Put(early)])
    assert list(table.due(minute(2))) == found


@on_both
def test_an_invite_lets_in_one_person_while_it_lasts(table):
    for code in ("first", "second"):
        table.invite(code, minute(15))
    tries = [("guess", 1, 0), ("first", 2, 14), ("first", 3, 14), ("second", 4, 15)]
    assert [table.redeem(code, user, minute(at)) for code, user, at in tries] == [False, True, False, False]
    table.add_owner(5)
    assert table.owners() == [2, 5]
    table.remove_owner(2)
    assert (table.is_owner(2), table.is_owner(5)) == (False, True)


@on_both
def test_a_lease_has_one_holder_until_it_lapses_or_is_released(table):
    tries = [("first", 0), ("first", 0), ("second", 19), ("second", 20), ("first", 21)]
    assert [take(table, holder, at) for holder, at in tries] == [True, True, False, True, False]
    table.leases.release(LOCK, "first")
    assert not take(table, "third", 21)
    table.leases.release(LOCK, "second")
    assert take(table, "third", 21)


@on_both
def test_only_its_holder_finishes_a_lease_and_then_nobody_takes_it(table):
    table.leases.finish(LOCK, "nobody")
    assert take(table, "first", 0)
    table.leases.finish(LOCK, "second")
    assert take(table, "first", 1)
    table.leases.finish(LOCK, "first")
    assert [take(table, holder, 100) for holder in ("first", "second")] == [False, False]


def random_call(chance, table):
    """Any call of the port, among so few keys that calls meet."""
    one, other = (key(Kind.NOTE, 1001, name) for name in chance.sample(["a", "a/1", "b"], 2))
    holder, prefix, now = chance.choice("xy"), chance.choice(["", "a", "a/"]), minute(chance.randrange(4))

    def write_to(its_key):
        extra = chance.choice([{}, {"expires": epoch(minute(2))}, due_at(len(its_key["sk"]["S"]))])
        item = its_key | {"revision": {"S": chance.choice("12")}} | extra
        swaps = [Swap(item, seen) for seen in ("1", None)]
        return chance.choice([Put(item), *swaps, Delete(its_key), Delete(its_key, now), Held(its_key, holder)])

    return chance.choice(
        [
            *[partial(table.write, [write_to(one), write_to(other)]) for _ in range(4)],
            partial(table.write, [Put(one | due_at(0))]),
            partial(table.leases.take, one, holder, now, minute(2), minute(3)),
            partial(table.leases.release, one, holder),
            partial(table.leases.finish, one, holder),
            partial(table.delete, one),
            partial(table.leave_index, one),
            partial(table.erase, NOTES, prefix),
        ]
    )


def history(table):
    chance = random.Random(1)
    for _ in range(250):
        try:
            answer = random_call(chance, table)()
        except Conflict:
            answer = "conflict"
        yield answer, list(table.items(NOTES)), set(table.due(minute(2)))


def test_any_run_of_calls_has_the_same_results_on_both(table, folder, stack):
    with quick_home(folder, os.environ, stack.clock) as home:
        on_sqlite = list(history(home.table))
    assert on_sqlite == list(history(table))
    assert {answer for answer, _, _ in on_sqlite} == {None, True, False, "conflict"}
