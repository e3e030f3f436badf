"""One portrait merged into another."""

from itertools import count

import pytest

from tests.portrait.kit import (
    CLICKHOUSE,
    MEMCACHED,
    REDIS,
    VALKEY,
    Died,
    Interrupted,
    Memory,
    built,
    die,
    opened,
    said,
    standing,
    state,
)
from understudy.portrait.formats import JOURNAL, STYLE

FIRST, SECOND, THIRD = said(REDIS, hour=0), said("нет, мимо 🙂", hour=1), said(VALKEY, hour=4)
ELSEWHERE = (said(MEMCACHED, "s0", 2), said(CLICKHOUSE, "s0", 3), said("what time is it?", "s2", 5))
EVERYTHING = (FIRST, SECOND, THIRD, *ELSEWHERE)


def parts(source, most=10_000, *, again=False):
    sessions = opened(source).stored_sessions()
    return [part for each in sessions for part in each.parts(most, each.witness if again else "")]


def merge(source, target, **options):
    return opened(target).merge(parts(source, **options))


@pytest.mark.parametrize("most", [1, 10_000])
def test_an_empty_portrait_becomes_the_same_in_any_pieces(most):
    source, target = built(*EVERYTHING), Memory()
    for part in parts(source, most):
        opened(target).merge([part])
    assert state(target) == state(source)
    assert target.bodies[STYLE] == source.bodies[STYLE]
    assert standing(target) == [CLICKHOUSE, VALKEY]


def test_merging_again_or_merging_nothing_writes_nothing():
    source, target = built(*EVERYTHING), Memory()
    assert (opened(target).merge([]), target.bodies) == ([], {})
    assert set(merge(source, target)) == {"copied"}
    before = target.read(STYLE), target.read(JOURNAL)
    assert set(merge(source, target, again=True)) == {"same"}
    assert (target.read(STYLE), target.read(JOURNAL)) == before


@pytest.mark.parametrize(
    ("here", "there"),
    [
        (ELSEWHERE, (FIRST, SECOND, THIRD)),
        ((FIRST, SECOND), (THIRD, *ELSEWHERE)),
        ((FIRST, SECOND, THIRD), (FIRST, *ELSEWHERE)),
        ((FIRST,), EVERYTHING),
    ],
    ids=["other sessions", "other messages of a session", "a session that grew here", "a session that grew there"],
)
def test_the_result_is_the_portrait_of_all_the_messages(here, there):
    merge(built(*here), target := built(*there))
    assert state(target) == state(built(*EVERYTHING))


def test_a_session_that_grew_in_both_places_gives_its_decisions_and_is_not_counted_twice():
    target = built(FIRST, SECOND)
    style = opened(target).style()
    assert merge(built(FIRST, THIRD), target, again=True) == ["diverged"]
    assert (opened(target).style(), standing(target)) == (style, [VALKEY])


def test_a_forgotten_session_stays_forgotten_though_its_name_is_in_use_again():
    merge(source := built(FIRST, SECOND), target := Memory())
    opened(target).forget_session("s1")
    opened(target).observe([THIRD])
    assert merge(source, target, again=True) == ["forgotten"]
    assert state(target) == state(built(THIRD))


@pytest.mark.parametrize("forgotten_in", ["source", "target"])
def test_a_forgotten_decision_comes_back_neither_by_a_merge_nor_by_its_message(forgotten_in):
    both = {"source": built(FIRST), "target": built(FIRST) if forgotten_in == "target" else Memory()}
    forgetful = opened(both[forgotten_in])
    forgetful.forget_decision(forgetful.decisions()[0].id)
    merge(both["source"], both["target"])
    merge(built(FIRST, SECOND), both["target"], again=True)
    assert standing(both["target"]) == []


def test_a_merge_that_dies_at_any_call_counts_nothing_without_its_decisions_and_can_be_finished():
    source = built(*EVERYTHING)
    for at in count():
        objects = Interrupted(target := built(FIRST), at, die)
        try:
            merge(source, objects)
        except Died:
            assert opened(target).style().messages == 1 or standing(target) == standing(source)
            merge(source, target)
        assert state(target) == state(source)
        if not objects.happened:
            break


def test_a_turn_observed_during_a_merge_is_kept():
    for at in count():
        target = Memory()
        objects = Interrupted(target, at, lambda target=target: opened(target).observe([THIRD]))
        merge(built(FIRST, SECOND, *ELSEWHERE), objects)
        if not objects.happened:
            break
        assert state(target) == state(built(*EVERYTHING))
