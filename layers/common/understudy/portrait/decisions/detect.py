"""Which sentences of a message are decisions: those with a commitment, a concrete subject and no veto."""

import re
from functools import cache
from unicodedata import normalize

from understudy.language import fold, language_of
from understudy.portrait.decisions.clauses import Statement, cues_of, statements
from understudy.portrait.decisions.commitment import VERBLESS, force_of
from understudy.portrait.decisions.lexicon import listed, lists
from understudy.portrait.decisions.reading import Force
from understudy.portrait.decisions.sentences import sentences
from understudy.portrait.decisions.setting import LONG_MESSAGE, force_needed, is_borrowed
from understudy.portrait.decisions.verbs import VerbSense, known_verbs
from understudy.portrait.decisions.vetoes import is_vetoed

_LONGEST_SENTENCE = 400
# What the owner says about a pasted text stands within so many sentences of the message's ends.
_AT_EACH_END = 5
_LONGEST_IMPLIED = 22  # Words. What is decided in passing is said briefly.

_OF_RULES = frozenset({"habitual", "starting", "scope", "default"})
_WORD = re.compile(r"\w+")
_WE_OR_I_ENDING = re.compile(r"(?:[аяу]ем|[бвдзлмпрст]им|мся|[ая]ю|юсь|ирую)\b")


def decisions_in(text: str) -> list[str]:
    """The sentences of the owner's own words that are decisions, verbatim."""
    said = sentences(text)
    ends = said[:_AT_EACH_END] + said[_AT_EACH_END:][-_AT_EACH_END:]
    candidates = ends if len(text) > LONG_MESSAGE else said
    read = {sentence: statements(sentence) for sentence in candidates if _is_worth_reading(sentence)}
    found = [(sentence, force) for sentence, parsed in read.items() if (force := _force(sentence, parsed))]
    if not found:
        return []
    setting = [read.get(sentence) or statements(sentence[:_LONGEST_SENTENCE]) for sentence in ends]
    if is_borrowed(text, ends, setting):
        return []
    needed = force_needed(text, ends, setting)
    return [sentence for sentence, force in found if force >= needed]


def _is_worth_reading(sentence: str) -> bool:
    """A quick test that spares most sentences the parsing."""
    if len(sentence) > _LONGEST_SENTENCE or sentence.endswith("?"):
        return False
    folded = fold(normalize("NFC", sentence))
    if not _triggers().isdisjoint(_WORD.findall(folded)):
        return True
    return not folded.isascii() and _WE_OR_I_ENDING.search(folded) is not None


@cache
def _triggers() -> frozenset[str]:
    """The longest word of each verb and cue that can commit. Only an unlisted Russian verb commits without one."""
    phrases = [phrase for cue in VERBLESS | _OF_RULES for phrase in lists("cues")[cue]]
    verbs = [form for form, verb in known_verbs().items() if verb.sense is not VerbSense.FLEETING]
    return listed("grammar", "trigger") | {max(_WORD.findall(phrase), key=len) for phrase in phrases + verbs}


def _force(sentence: str, said: list[Statement]) -> Force:
    around, russian = cues_of(said), language_of(sentence) == "ru"
    force = max((force_of(statement, around, russian=russian) for statement in said), default=Force.NONE)
    rambles = force is Force.IMPLIED and sentence.count(" ") > _LONGEST_IMPLIED
    return Force.NONE if not force or rambles or is_vetoed(sentence, said) else force
