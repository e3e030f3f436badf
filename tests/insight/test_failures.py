from datetime import UTC, datetime, timedelta

import pytest

from understudy.insight.finding.failures import fold
from understudy.turns.trace import Failure, Trace


def turns(*failures):
    """A turn an hour, each with its failure twice."""
    start = datetime(2026, 3, 2, tzinfo=UTC)
    return [
        Trace(id=str(n), source="chat", at=start + timedelta(hours=n), failures=(each, each))
        for n, each in enumerate(failures)
    ]


def test_digits_and_quotations_are_masked_and_distinct_turns_counted():
    details = ("ValueError: 'tea' (line 3)", "ValueError: 'cake' (line 14)", "KeyError (line 3)")
    causes = fold(turns(*(Failure(where="plugin", name="p", cause="error", detail=each) for each in details)))
    assert [cause.line for cause in causes] == [
        "2 turns: plugin p error ValueError: … (line #)",
        "1 turn: plugin p error KeyError (line #)",
    ]


def test_the_ten_commonest_causes_are_kept():
    causes = fold(turns(*(Failure(where="turn", cause=letter) for letter in "abcdefghijklll")))
    assert len(causes) == 10
    assert [cause.key for cause in causes if cause.recurs] == [causes[0].key] == ["turn l"]


@pytest.mark.parametrize(
    ("failure", "place"),
    [
        (Failure(where="send", cause="NotSent", detail="HTTP 400"), "understudy"),
        (Failure(where="send", cause="NotSent", detail="HTTP 429"), "outside"),
        (Failure(where="limit", cause="too_many_steps"), "understudy"),
        (Failure(where="limit", cause="chat_limit"), "setting"),
        (Failure(where="plugin", name="p", cause="missing_secret"), "setting"),
        (Failure(where="plugin", name="p", cause="fetch"), "outside"),
        (Failure(where="plugin", name="p", cause="time"), "plugin"),
    ],
)
def test_where_a_cause_lies(failure, place):
    assert fold(turns(failure))[0].lies_in == place


def test_telegrams_outages_are_not_folded_with_a_message_that_it_refused():
    assert len(fold(turns(*(Failure(where="send", cause="NotSent", detail=f"HTTP {n}") for n in (400, 429))))) == 2
