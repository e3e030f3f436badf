"""An archive's latest requests as evidence for Insight. The only text of an archive that is stored in the table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from understudy.archives.recent import last_days
from understudy.exchange import Exchange
from understudy.insight.evidence import SPAN, Imported
from understudy.owners.owner import Owner
from understudy.storage.records import short_id
from understudy.storage.store import TRANSACTION_ITEMS

MOST_REQUESTS = 500
"""The limit for all archives together, because each day's Insight reads them all and tries the Marketplace on them."""
MOST_CHARS = 1000
_MOST_TOOLS = 20
_NAME_CHARS = 200


@dataclass
class Latest:
    """Picks the evidence out of an archive that is being read for something else, in bounded memory."""

    _seen: list[Exchange] = field(default_factory=list)

    def passing(self, exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
        """Yield the exchanges unchanged, keeping a shortened copy of the latest ones."""
        for exchange in exchanges:
            tools = tuple(name[:_NAME_CHARS] for name in exchange.tools[:_MOST_TOOLS])
            self._seen.append(replace(exchange, text=exchange.text[:MOST_CHARS], reply="", tools=tools))
            if len(self._seen) > 4 * MOST_REQUESTS:
                self._seen = self.requests()
            yield exchange

    def requests(self) -> list[Exchange]:
        """Return the requests of the archive's last days, up to the limit."""
        return last_days(self._seen)[-MOST_REQUESTS:]


def add_evidence(owner: Owner, requests: Sequence[Exchange]) -> int:
    """Store the requests as evidence, and return how many of them now count.

    One that is already stored keeps its expiry. Past the limit, the oldest are dropped.
    """
    now = owner.now()
    stored = {each.id: each for each in owner.store.all(Imported)}
    given = {
        (name := f"archive-{short_id(each.session, each.id)}"): Imported(
            id=name,
            at=each.at,
            added=now,
            expires=now + SPAN,
            session=each.session[:_NAME_CHARS],
            text=each.text,
            tools=each.tools,
        )
        for each in requests
        if each.at
    }
    kept = {each.id for each in sorted((given | stored).values(), key=lambda it: (it.at, it.id))[-MOST_REQUESTS:]}
    for name in stored.keys() - kept:
        owner.store.delete(Imported, name)
    new = [given[name] for name in sorted(kept - stored.keys())]
    for start in range(0, len(new), TRANSACTION_ITEMS):
        owner.store.commit(put=new[start : start + TRANSACTION_ITEMS])
    return len(kept & given.keys())


def outcome(owner: Owner, count: int) -> str:
    """Tell the owner how many requests were added, and when Insight will read them."""
    added = owner.say("portraitist.evidence_added", count=count, days=SPAN.days)
    slot = owner.settings.insight_time
    if slot is None:
        return f"{added} {owner.say('portraitist.insight_off')}"
    if not owner.settings.proactive:
        return f"{added} {owner.say('settings.insight_silenced')}"
    return f"{added} {owner.say('portraitist.insight_next', time=f'{slot:%H:%M}')}"
