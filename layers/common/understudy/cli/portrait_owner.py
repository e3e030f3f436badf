"""The portrait of an owner whom the bot serves, reached from this process. That is how a home folder's is."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from understudy.cli.output import terminal_language
from understudy.controls import preferences
from understudy.exchange import Exchange
from understudy.messages import Rich
from understudy.owners.owner import Owner
from understudy.portrait import views
from understudy.portrait.commands import PortraitAnswer, PortraitRequest
from understudy.portrait.core import Ingested
from understudy.portrait_function import evidence
from understudy.portrait_function.cli_calls import answer_request
from understudy.portrait_function.owner_portrait import OwnerPortrait
from understudy.texts import say


class OwnerClient:
    """The switch is the owner's own setting, and a forget stops the observations that are still queued."""

    def __init__(self, owner: Owner) -> None:
        self._owner, self._language = owner, terminal_language()
        self._latest = evidence.Latest()

    def ask(self, request: PortraitRequest) -> PortraitAnswer:
        return answer_request(self._at_the_terminal, request)

    def switch(self, enabled: bool) -> PortraitAnswer:
        preferences.change(self._owner, "portrait", "on" if enabled else "off")
        return PortraitAnswer((Rich(views.switched(enabled, self._language)),), {"enabled": enabled})

    def ingest(self, exchanges: Iterable[Exchange], *, dedupe: bool, dry_run: bool) -> Ingested:
        stored = OwnerPortrait(self._owner)
        with stored.alerting_on_damage():
            return stored.portrait.ingest(self._latest.passing(exchanges), dedupe=dedupe, dry_run=dry_run)

    def add_evidence(self, *, dry_run: bool) -> PortraitAnswer:
        """Let the latest requests of what was just ingested count for Insight."""
        requests = self._latest.requests()
        count, said = len(requests), say(self._language, "portraitist.no_times")
        if requests and dry_run:
            said = say(self._language, "portraitist.evidence_would", count=count)
        elif requests:
            count, said = self._store_evidence(requests)
        return PortraitAnswer((Rich(said),), {"evidence": count})

    def _store_evidence(self, requests: Sequence[Exchange]) -> tuple[int, str]:
        count = evidence.add_evidence(self._owner, requests)
        return count, evidence.outcome(self._at_the_terminal, count)

    @property
    def _at_the_terminal(self) -> Owner:
        """The owner, answered in the terminal's language."""
        return replace(self._owner, settings=self._owner.settings.but(language=self._language))
