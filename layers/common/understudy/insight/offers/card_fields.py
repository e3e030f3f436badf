"""The fields of a Card that come from the cited requests and from the trial."""

from collections.abc import Sequence
from typing import Any

from understudy.insight.miner.request import PastRequest
from understudy.insight.offers.cards import Sample
from understudy.plugins.host import Outcome
from understudy.plugins.manifest import Plugin

_REMEMBERED = 24


def remembered(cited: Sequence[PastRequest]) -> dict[str, Any]:
    """Return the Card fields by which its chore is recognised later."""
    texts = tuple(dict.fromkeys(each.text[:240] for each in cited))
    return {"turns": tuple(each.id for each in cited)[-200:], "requests": texts[-_REMEMBERED:]}


def sample_of(requests: Sequence[PastRequest], tried: dict[str, Outcome]) -> Sample | None:
    """Return the latest request that got an answer in the trial, with that answer."""
    answered = [(each, reply) for each in requests if each.id in tried and (reply := tried[each.id].reply)]
    return Sample(request=answered[-1][0].text[:300], result=answered[-1][1][:600]) if answered else None


def untried_hosts(plugin: Plugin, outcomes: Sequence[Outcome]) -> tuple[str, ...]:
    """Return the hosts that the plugin declares and the trial never reached."""
    reached = {host.removeprefix("www.") for outcome in outcomes for host in outcome.hosts}
    return tuple(host for host in plugin.manifest.hosts if host.removeprefix("www.") not in reached)
