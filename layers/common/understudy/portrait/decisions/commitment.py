"""How firmly a statement commits the speaker to something concrete."""

import re

from understudy.portrait.decisions.acts import Act, act_of
from understudy.portrait.decisions.clauses import Clause, Statement
from understudy.portrait.decisions.intentions import act_force
from understudy.portrait.decisions.lexicon import listed
from understudy.portrait.decisions.reading import ClauseReading, Force, chosen, implied
from understudy.portrait.decisions.specifics import WHEN, Specific, SpecificKind, specifics
from understudy.portrait.decisions.verbs import CHOOSING, verb_at

# The cues that can make a decision of a clause in which the speaker has no verb.
VERBLESS = frozenset(
    {"settled", "settled_by_someone", "standing", "dated", "verdict", "way", "ban", "arranging", "bound", "done_deed"}
)

_OFF_TOPIC = frozenset({"passing", "figurative", "modal"})
_PREPOSITIONS = listed("grammar", "preposition")
_DENIALS = frozenset({"нет", "не", "нету"})
_PICKED = frozenset({"chose", "picked", "chosen", "выбрал", "выбрала", "выбираю"})
_SPEECH_TAG = re.compile(r"s?he \w+(?:s|ed)|\w+(?:[еи]т|ла?) она?")  # "she whispers", "шепчет она"
_NEW_CLAUSE = frozenset({"all", "it", "he", "she", "they", "there", "now"})
_OWN_WORD = frozenset({"settled", "settled_by_someone", "standing", "remember"})
_REACH = 10
_LONGEST_TAG = 3
_LONGEST_WAY = 4
_LONGEST_FRAGMENT = 5


def force_of(statement: Statement, around: set[str], *, russian: bool) -> Force:
    if any("hypothesis" in clause.cues for clause in statement) or _is_retold(statement):
        return Force.NONE
    if "thwarted" in around - statement[0].cues and not _PICKED.isdisjoint(statement[0].words):
        return Force.NONE
    declared = any(map(_declares, statement)) or {"remember", "habitual"} <= around
    return max(_clause_force(statement, place, around, declared, russian) for place in range(len(statement)))


def _is_retold(statement: Statement) -> bool:
    """A source named first, or in a short tag such as "says Tom". Hearsay given afterwards is only a reason."""
    for place, clause in enumerate(statement):
        if "retold" in clause.cues or (place and _SPEECH_TAG.fullmatch(" ".join(clause.words))):
            return place < len(statement) - 1 or place == 0 or len(clause.words) <= _LONGEST_TAG
    return len(statement) > 1 and _is_introduced(*statement[:2])


def _is_introduced(first: Clause, second: Clause) -> bool:
    """Whatever its verb, "Катя написала, что ..." passes on what someone else said."""
    is_own = first.cues & _OWN_WORD or "idiom" in second.cues
    return second.words[0] == "что" and not is_own and act_of(first.words, russian=True) is None


def _declares(clause: Clause) -> bool:
    if clause.cues & _OFF_TOPIC:
        return False
    if "settled" in clause.cues or "standing" in clause.cues:
        return True
    return "settled_by_someone" in clause.cues and _has_no_other_subject(clause)


def _has_no_other_subject(clause: Clause) -> bool:
    """The Russian past tense has no person, so the speaker is meant only where the clause begins with no one else."""
    first = clause.words[0]
    if first in ("я", "мы"):
        return True
    fronted = first in _PREPOSITIONS or first.endswith(("у", "ю"))
    impersonal = first in ("в", "у", "на") and any(word.endswith(("ли", "лись")) for word in clause.words)
    return fronted and "others" not in clause.cues and not impersonal


def _clause_force(statement: Statement, place: int, around: set[str], declared: bool, russian: bool) -> Force:
    clause = statement[place]
    if clause.cues & _OFF_TOPIC:
        return Force.NONE
    act = act_of(clause.words, russian=russian)
    if not (act or declared or clause.cues & VERBLESS or "dated" in around or _is_elliptic(clause.words)):
        return Force.NONE
    things = _within_reach(specifics(clause, russian=russian), clause.words, act)
    if not things and (whole := _with_afterthought(statement, place)):
        clause, things = whole, specifics(whole, russian=russian)
    is_a_list_item = all(thing.kind is SpecificKind.NUMBER for thing in things) and len(clause.words) <= _LONGEST_TAG
    if declared and ((things and not is_a_list_item) or ("tongue" in clause.cues and "standing" in around)):
        return Force.DECLARED
    if not things:
        return Force.NONE
    kinds = {thing.kind for thing in things}
    reading = ClauseReading(clause, things, kinds, around, len(statement) == 1, statement[place + 1 :], russian)
    return max(_verdict_force(reading), act_force(reading, act) if act else _arrangement_force(reading))


def _within_reach(things: list[Specific], words: list[str], act: Act | None) -> list[Specific]:
    """Unpunctuated text runs on. What stands far from the verb, or after "and" and another verb, is not its subject."""
    if act is None or not things:
        return things
    end = min(len(words), act.at + _REACH)
    for at in range(act.at + 1, end):
        following = verb_at(words, at + 1) if words[at] in ("and", "и") else None
        goes_on = words[at] == "and" and not _NEW_CLAUSE.isdisjoint(words[at + 1 : at + 2])
        if goes_on or (following and following.sense not in CHOOSING and following.lemma != "use"):
            end = at
            break
    return [thing for thing in things if act.at - _REACH < thing.at < end]


def _with_afterthought(statement: Statement, place: int) -> Clause | None:
    """The clause with the fragment that completes it: "I'll take the big one, the Lenovo"."""
    if place + 1 == len(statement):
        return None
    clause, rest = statement[place : place + 2]
    continues = rest.words[0] in _PREPOSITIONS or rest.words[0] == "the"
    if not continues or len(rest.words) > _LONGEST_FRAGMENT:
        return None
    return Clause(
        clause.written + rest.written, clause.words + rest.words, clause.cues | rest.cues, clause.opens_sentence
    )


def _is_elliptic(words: list[str]) -> bool:
    """As in "Terraform it is" and "Hetzner then"."""
    return len(words) <= _LONGEST_FRAGMENT and (words[-2:] == ["it", "is"] or words[-1] == "then")


def _verdict_force(reading: ClauseReading) -> Force:
    words = reading.clause.words
    if reading.has("workbench") or reading.kinds == {SpecificKind.NUMBER}:
        return Force.NONE
    if reading.has("way"):
        return chosen(reading.things[-1] == (SpecificKind.NAME, len(words) - 1) and len(words) <= _LONGEST_WAY)
    if reading.has("verdict", "ban"):
        return chosen(not _only_reports(reading))
    if reading.has("done_deed"):
        return implied(
            "contrast" in reading.around and not reading.has("others") and reading.kinds != {SpecificKind.CODE}
        )
    return chosen(_is_elliptic(words) and reading.things[0].at == (words[0] == "the"))


def _only_reports(reading: ClauseReading) -> bool:
    """The words of a verdict in a plain report: "iOS 18 is out", "I've switched to main", "Никаких ошибок в Jira"."""
    words = reading.clause.words
    if words[0] == "будет":
        return not reading.named or len(words) > _LONGEST_TAG
    if words[:2] in (["i", "have"], ["i", "accepted"]) and reading.kinds == {SpecificKind.CODE}:
        return True
    if words[0].startswith("никак") and not reading.measured and reading.word(reading.things[0].at - 1) in ("в", "на"):
        return True
    is_released = words[-1] == "out" and SpecificKind.NUMBER in reading.kinds
    return is_released or reading.has("trouble") or not _DENIALS.isdisjoint(words[1:])


def _arrangement_force(reading: ClauseReading) -> Force:
    """How a thing is to be, with no word of who says so: "Standup moves to 9:30", "No phones after 7pm"."""
    if reading.has("others", "workbench") or reading.kinds == {SpecificKind.NUMBER}:
        return Force.NONE
    if "dated" in reading.around:
        return implied(reading.has("obligation", "habitual", "recurring", "bound", "limit", "arranging"))
    if reading.has("bound"):
        return implied((SpecificKind.AMOUNT in reading.kinds and reading.word(0) != "no") or bool(reading.kinds & WHEN))
    return implied(reading.has("arranging") and not reading.has("soon"))
