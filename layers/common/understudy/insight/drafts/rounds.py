"""The rounds in which a model writes a draft: a first try and two repairs.

One request's result is held back from the model, to show that the draft works beyond what it was fitted to.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from understudy.agent.loop import Arguments, Tool, ToolOutput
from understudy.insight.drafts.checks import Refused, check_types, described, wrongly_taken
from understudy.insight.drafts.quoting import quoted
from understudy.insight.drafts.trials import Trials
from understudy.insight.miner.likeness import same_chore
from understudy.insight.miner.request import PastRequest, Repeat
from understudy.plugins.host import Outcome
from understudy.plugins.manifest import Plugin

DRAFTS = 3
_MOST_TRIED = 12
_MOST_ASKING = 2
"""The lower limit for a draft that asks the model, because its questions use up the same turn's model calls."""


class NoArguments(Arguments):
    pass


@dataclass(frozen=True)
class Proof:
    """A draft that passed its trial, with the requests that it cited and the outcomes by request id."""

    plugin: Plugin
    cited: Sequence[PastRequest]
    tried: dict[str, Outcome]


def most_tried(plugin: Plugin) -> int:
    """Return how many requests a trial of this plugin may run."""
    return _MOST_ASKING if plugin.manifest.uses_model else _MOST_TRIED


@dataclass
class DraftRounds:
    """Judges each draft that the model writes, and keeps the one that it chose to offer."""

    trials: Trials
    others: Sequence[PastRequest]
    """The owner's messages. A draft must leave alone each one that is not part of its chore."""
    repeats: Sequence[Repeat] = ()
    """The miner's groups. A request that is grouped with the cited ones counts as part of the chore."""
    state: dict[str, str] | None = None
    """What the scratch state starts from."""
    accepts: Callable[[PastRequest, Outcome], bool] = lambda request, outcome: outcome.handled
    citable: frozenset[str] = frozenset()
    """The ids of the requests that the model was shown."""
    proven: Proof | None = None
    drafts: int = 0
    _shown: set[str] = field(default_factory=set)
    _candidate: Proof | None = None

    def offer_tool(self) -> Tool[NoArguments]:
        """Build the tool with which the model chooses its last draft, which then becomes `proven`."""
        return Tool("offer", "Offer the owner the last draft, if it passed its trial.", NoArguments, self._offer)

    def attempt(
        self, plugin: Plugin, cited: Sequence[PastRequest], *, holding: Sequence[PastRequest] = ()
    ) -> ToolOutput:
        """Try a draft. The request held back is one of `holding`, or of `cited` if that is empty."""
        self._candidate = None
        if self.drafts >= DRAFTS:
            return ToolOutput("No drafts are left.", final=True)
        self.drafts += 1
        try:
            return ToolOutput(self._trial(plugin, cited, holding or cited))
        except Refused as refusal:
            return self._refuse(refusal)

    def _trial(self, plugin: Plugin, cited: Sequence[PastRequest], holding: Sequence[PastRequest]) -> str:
        trials = self.trials
        held = next((each for each in reversed(holding) if each.id not in self._shown), None)
        if held is None:
            raise Refused("You have seen the result for every cited turn. One must be held back.")
        check_types(trials, plugin)
        rest = [each for each in cited if each != held]
        shown = rest[1 - most_tried(plugin) :]
        # The held-back request goes last, or its result could reach a shown one through the plugin's state.
        outcomes = trials.run(plugin, [*shown, held], self.state)
        tried = dict(zip((each.id for each in (*shown, held)), outcomes, strict=True))
        report = self._tell([(each, tried[each.id]) for each in shown])
        if not all(self.accepts(each, tried[each.id]) for each in shown):
            raise Refused(f"It does not yet handle every request:\n{report}")
        older = [each for each in rest if each.id not in tried]
        if self.state is None and len(trials.taken(plugin, older)) < len(older):
            raise Refused(f"It passes on some of the older cited turns. The newer ones:\n{report}")
        if touched := self._wrongly_taken(plugin, cited):
            advice = "It must return None for these messages (or cite their turns, if they truly are the same chore):"
            raise Refused(f"{advice}\n{self._tell(touched)}")
        if not self.accepts(held, tried[held.id]):
            raise Refused(f"It fails on the held-back request, so make it more general. The others:\n{report}")
        self._candidate = Proof(plugin, cited, tried)
        return f"The trial passed:\n{report}\nIf these answers are right, call offer."

    def _wrongly_taken(self, plugin: Plugin, cited: Sequence[PastRequest]) -> list[tuple[PastRequest, Outcome]]:
        ids, texts = {each.id for each in cited}, [each.text for each in cited[-_MOST_TRIED:]]
        grouped = {turn for each in self.repeats if len(ids.intersection(each.turns)) > 1 for turn in each.turns}

        def excused(request: PastRequest) -> bool:
            # Similar wording does not excuse a turn that the model read and chose not to cite.
            return request.id in grouped or (request.id not in self.citable and same_chore(texts, [request.text]))

        return wrongly_taken(self.trials, plugin, [each for each in self.others if each.id not in ids], excused)

    def _tell(self, results: Sequence[tuple[PastRequest, Outcome]]) -> str:
        """Describe results for the model, and note that these requests can never again be the one held back.

        Every result reaches the model through here.
        """
        self._shown |= {each.id for each, _ in results}
        return "\n".join(f"- {quoted(each.text)}: {described(outcome)}" for each, outcome in results)

    def _refuse(self, refusal: Refused) -> ToolOutput:
        left = DRAFTS - self.drafts
        return ToolOutput(f"{refusal}\nDrafts left: {left}.", failed=True, final=not left)

    def _offer(self, _: NoArguments) -> ToolOutput:
        self.proven = self._candidate
        if self.proven is None:
            return ToolOutput("No draft has passed its trial.", failed=True)
        return ToolOutput("Offered.", final=True)
