"""Repairing an installed plugin. A trial must show the old version failing and the new one passing."""

from dataclasses import replace

from pydantic import Field, ValidationError

from understudy.agent.loop import Arguments, Tool, ToolOutput, converse, problems_in
from understudy.insight.drafts.checks import described
from understudy.insight.drafts.quoting import quoted
from understudy.insight.drafts.rounds import DraftRounds, Proof, most_tried
from understudy.insight.evidence import served_by
from understudy.insight.finding import prompts
from understudy.insight.finding.case import Case, Finding
from understudy.insight.finding.failures import Cause
from understudy.insight.miner.likeness import same_chore
from understudy.insight.miner.request import PastRequest
from understudy.insight.offers.card_fields import untried_hosts
from understudy.insight.offers.cards import Sample
from understudy.models.contract import Said
from understudy.plugins.host import Outcome
from understudy.plugins.installed import StateValue
from understudy.plugins.manifest import Plugin

_KEPT_WORKING = 4
_STEPS = 5
"""Model calls for a repair: three tries, an offer and one mistake. The turn's other calls are for finding a chore."""


class TryRepair(Arguments):
    source: str = Field(description="The whole mended Python file")


def repair(case: Case, cause: Cause, broken: Plugin, key: str) -> Finding | None:
    """Reproduce a plugin's failure and have the model fix it. `key` names the failure on the resulting Card."""
    name = broken.manifest.name
    # A copy of the real state, since what a plugin stored is a common reason for it to fail.
    state = {each.id.removeprefix(f"{name}/"): each.value for each in case.owner.store.all(StateValue, f"{name}/")}
    before = _failing(case, cause, broken, state)
    if not before:
        case.note("not_reproduced", name)
        return None
    failing = [_as_message(each) for each in case.requests if each.id in before]
    good = [each for each in case.requests if _served_well(case, each, name)][-_KEPT_WORKING:]

    def accepts(request: PastRequest, outcome: Outcome) -> bool:
        old = before.get(request.id)
        if old is None:
            return outcome.handled
        if outcome.handled or outcome.failure:
            return bool(outcome.reply) and outcome.reply != old.reply
        # Leaving a message alone is a fix only if it was never the plugin's job, and its job is shown to still work.
        return bool(good) and not same_chore([each.text for each in good], [request.text])

    def attempt(call: TryRepair) -> ToolOutput:
        try:
            repaired = Plugin(manifest=broken.manifest, source=call.source)
        except ValidationError as error:
            return ToolOutput(problems_in(error), failed=True)
        return rounds.attempt(repaired, [*good, *failing], holding=failing)

    rounds = DraftRounds(case.trials, _left_alone(case, broken), case.repeats, state, accepts)
    try_repair = Tool("try_repair", "Check and try the mended source.", TryRepair, attempt)
    rows = [f"{quoted(each.text)}: {_fault(before[each.id])}" for each in failing]
    opening = Said(prompts.repair_opening(broken, cause, rows))
    converse(case.turn, prompts.repair_system(), [opening], [try_repair, rounds.offer_tool()], _STEPS)
    if rounds.proven is None:
        case.note("draft_failed", name)
        return None
    return _finding(case, cause, broken, rounds.proven, failing[-1], before[failing[-1].id], key)


def _failing(case: Case, cause: Cause, broken: Plugin, state: dict[str, str]) -> dict[str, Outcome]:
    """Replay the failed requests, and return by id the outcomes in which the installed version still goes wrong."""
    failed = {trace.id for trace in cause.traces}
    requests = [_as_message(each) for each in case.requests if each.id in failed][-most_tried(broken) // 2 :]
    outcomes = zip(requests, case.trials.run(broken, requests, state), strict=True)
    rejected = cause.failure.cause == "rejected"
    return {each.id: outcome for each, outcome in outcomes if outcome.failure or (rejected and outcome.reply)}


def _as_message(request: PastRequest) -> PastRequest:
    """Strip a leading /command from the request, because a trial has only messages."""
    return replace(request, text=request.text.partition(" ")[2]) if request.text.startswith("/") else request


def _left_alone(case: Case, broken: Plugin) -> list[PastRequest]:
    outcomes = zip(case.requests, case.trials.dry(broken, case.requests), strict=True)
    return [each for each, outcome in outcomes if not outcome.handled and not outcome.failure]


def _served_well(case: Case, request: PastRequest, name: str) -> bool:
    trace = case.traces.get(request.id)
    return trace is not None and served_by(trace) == name and trace.plugin == name and not request.text.startswith("/")


def _fault(outcome: Outcome) -> str:
    return described(outcome) + ("" if outcome.failure else ", which the owner rejected")


def _finding(
    case: Case, cause: Cause, broken: Plugin, proof: Proof, shown: PastRequest, old: Outcome, key: str
) -> Finding:
    before = old.failure.say(case.owner.language) if old.failure else old.reply or ""
    after = proof.tried[shown.id].reply or case.owner.say("insight.left_to_model")
    card = case.card(
        "repair",
        name=broken.manifest.name,
        fingerprint=proof.plugin.fingerprint,
        replaces=broken.fingerprint,
        cause=key,
        evidence=tuple(trace.at for trace in cause.traces),
        sample=Sample(request=shown.text[:300], before=before[:300], result=after[:600]),
        untried=untried_hosts(proof.plugin, list(proof.tried.values())),
    )
    return Finding(card, proof.plugin)
