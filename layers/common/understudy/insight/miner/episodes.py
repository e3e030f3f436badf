"""A request together with the follow-ups and corrections that came after it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, tzinfo
from functools import cached_property

from understudy.insight.miner import cues
from understudy.insight.miner.likeness import is_small_talk
from understudy.insight.miner.request import PastRequest
from understudy.insight.miner.shapes import clip
from understudy.insight.miner.traits import traits_of
from understudy.insight.miner.vectors import Traits
from understudy.language import fold

# Time enough to read an answer and react to it.
REACTION = timedelta(minutes=15)
# "And in euros?" leans on what came before. A longer message that opens with "and" can stand alone.
FOLLOW_UP_WORDS = 5
ADJUSTMENT_WORDS = 15


@dataclass(eq=False)
class Episode:
    opener: PastRequest
    local: datetime
    sequels: list[PastRequest] = field(default_factory=list)
    rejections: int = 0
    adjustments: int = 0

    @property
    def day(self) -> date:
        return self.local.date()

    @property
    def requests(self) -> list[PastRequest]:
        return [self.opener, *self.sequels]

    @property
    def corrections(self) -> int:
        return self.rejections + self.adjustments

    @cached_property
    def traits(self) -> Traits:
        return traits_of(self.opener.text, self.opener.actions)

    def absorb(self, request: PastRequest) -> bool:
        """Take the request in if it is a reaction to this episode."""
        last = self.sequels[-1] if self.sequels else self.opener
        if request.at - last.at > REACTION:
            return False
        text = fold(clip(request.text)).strip()
        length = len(text.split())
        if cues.REJECTION.search(text):
            self.rejections += 1
        elif length <= ADJUSTMENT_WORDS and cues.ADJUSTMENT.match(text):
            self.adjustments += 1
        elif length > FOLLOW_UP_WORDS or not cues.FOLLOW_UP.match(text):
            return False
        self.sequels.append(request)
        return True


def episodes_of(requests: Iterable[PastRequest], zone: tzinfo) -> list[Episode]:
    """The episodes, without small talk and whatever a plugin answered. The requests come in time order."""
    episodes: list[Episode] = []
    latest: dict[str, Episode] = {}
    for request in requests:
        if is_small_talk(request.text):
            continue
        before = latest.get(request.session)
        if request.served or not (before and before.absorb(request)):
            latest[request.session] = Episode(request, request.at.astimezone(zone))
            episodes.append(latest[request.session])
    return [episode for episode in episodes if not episode.opener.served]
