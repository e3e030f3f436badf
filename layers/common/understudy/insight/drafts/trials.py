"""Trying a plugin on the owner's past requests, before they have consented to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from understudy.clock import Deadline
from understudy.insight.miner.request import PastRequest
from understudy.owners.owner import Owner
from understudy.plugins.host import Outcome
from understudy.plugins.manifest import Plugin
from understudy.plugins.marketplace import ready_plugins
from understudy.plugins.trial import try_on
from understudy.turns.turn import Stopped


@dataclass(frozen=True)
class Trials:
    """Runs plugins on one owner's past requests, with scratch state and no sends."""

    owner: Owner
    deadline: Deadline
    known_hosts: frozenset[str]
    """The hosts that the owner's turns already use. A URL can carry data out, so a trial reaches few others."""
    ask: Callable[[str], str] | None = None

    @property
    def reachable(self) -> frozenset[str]:
        """The hosts that a trial may fetch from: the known ones, and those of the Marketplace's plugins."""
        return self.known_hosts | {host for ready in ready_plugins() for host in ready.manifest.hosts}

    def run(
        self, plugin: Plugin, requests: Sequence[PastRequest], state: dict[str, str] | None = None
    ) -> list[Outcome]:
        """Run the plugin on each request in order, starting from `state`, with the reachable hosts and the model."""
        return self._try(plugin, requests, self.reachable, self.ask, state)

    def taken(self, plugin: Plugin, requests: Sequence[PastRequest]) -> list[PastRequest]:
        """Return the requests that the plugin takes as its own, found with no network and no model."""
        return [each for each, outcome in zip(requests, self.dry(plugin, requests), strict=True) if takes(outcome)]

    def dry(self, plugin: Plugin, requests: Sequence[PastRequest]) -> list[Outcome]:
        """Return each request's outcome with no network and no model. Equal texts are run only once."""
        distinct = {each.text: each for each in requests}
        outcomes = self._try(plugin, list(distinct.values()), frozenset(), None, None)
        by_text = dict(zip(distinct, outcomes, strict=True))
        return [by_text[each.text] for each in requests]

    def _try(
        self,
        plugin: Plugin,
        requests: Sequence[PastRequest],
        reachable: frozenset[str],
        ask: Callable[[str], str] | None,
        state: dict[str, str] | None,
    ) -> list[Outcome]:
        outcomes = try_on(
            self.owner.edges.sandbox,
            plugin,
            [(self.owner.local(each.at), each.text) for each in requests],
            fetcher=self.owner.edges.fetcher,
            deadline=self.deadline,
            reachable=reachable.__contains__,
            ask=ask,
            stored=state,
        )
        if len(outcomes) < len(requests):
            raise Stopped("out_of_time")
        return outcomes


def takes(outcome: Outcome) -> bool:
    """Whether the plugin took the request as its own: it answered, or got as far as the network or the model."""
    return outcome.handled or (outcome.failure is not None and outcome.failure.cause == "no_model")
