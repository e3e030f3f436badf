"""Finding a chore that a Marketplace plugin already does. This is tried first, because it needs no model."""

from understudy.insight.finding.case import Case, Finding
from understudy.insight.miner.request import PastRequest
from understudy.plugins.manifest import Plugin
from understudy.plugins.marketplace import ready_plugins, tailored

_TRIED_ONLINE = 5


def from_marketplace(case: Case) -> Finding | None:
    """Find the ready plugin that takes the most open requests and passes its trial, if they amount to a chore."""
    taken = [(plugin, case.trials.taken(plugin, case.open_requests)) for plugin in _usable(case)]
    for plugin, requests in sorted(taken, key=lambda pair: -len(pair[1])):
        if case.is_repeat(requests):
            if finding := _prove(case, plugin, requests):
                return finding
        elif len(requests) > 1:
            case.note("too_few", plugin.manifest.name, requests)
    return None


def _usable(case: Case) -> list[Plugin]:
    installed = {each.id for each in case.memory.installed}
    has_model = case.owner.edges.model is not None
    return [
        plugin
        for plugin in ready_plugins()
        if plugin.manifest.name not in installed
        and (has_model or not (plugin.manifest.uses_model or plugin.manifest.kind == "skill"))
    ]


def _prove(case: Case, ready: Plugin, requests: list[PastRequest]) -> Finding | None:
    texts = [each.text for each in requests]
    standing = case.memory.standing(ready, texts, ready=True)
    if standing == "closed":
        return None
    plugin = tailored(case.owner.edges.sandbox, ready, texts)
    requests = case.trials.taken(plugin, requests)
    # Each request may cost a fetch, so only the latest few go online.
    sample = requests[-_TRIED_ONLINE:] if plugin.manifest.hosts else requests
    tried = dict(zip((each.id for each in sample), case.trials.run(plugin, sample), strict=True))
    handled = [each for each in requests if each.id not in tried or tried[each.id].handled]
    if not case.is_repeat(handled) or 2 * sum(outcome.handled for outcome in tried.values()) <= len(tried):
        case.note("trial_failed", plugin.manifest.name, requests)
        return None
    return case.chore(plugin, handled, tried, ready=True, returned=standing == "returning")
