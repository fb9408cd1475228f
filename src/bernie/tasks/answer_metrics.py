"""Exact match and F1 of an answer: SQuAD's definition for English, CMRC 2018's for Chinese."""

import re
import string
from collections import Counter
from difflib import SequenceMatcher

_HAN = "\u4e00-\u9fa5"
_SQUAD_DROPPED = str.maketrans("", "", string.punctuation)
_CMRC_DROPPED = str.maketrans("", "", "-:_*^/\\~`+=，。：？！“”；’《》·、「」（）－～『』")
# CMRC cuts what is not Han with NLTK's word tokenizer. This follows it, but for its sentence model.
_MARKS = r"""«»‘„‒-―;@#$%&?!()\[\]{}<>","""
_LAST_STOP = rf"""\.[\])}}>"'» ]*\s*(?:[{_HAN}]|$)"""
_CLITIC = rf"(?:n't|'(?:s|m|d|ll|re|ve)?)(?:[\s{_HAN}{_MARKS}]|$|{_LAST_STOP})"
_PLAIN = rf"(?!\.\.|{_LAST_STOP})(?:[^\s{_HAN}{_MARKS}]|,(?=\d))"
_CMRC_UNIT = re.compile(rf"\.\.+|{_PLAIN}(?:(?!{_CLITIC}){_PLAIN})*|\S")


def is_chinese(question: str) -> bool:
    return re.search(f"[{_HAN}]", question) is not None


def match(predicted: str, golds: list[str], chinese: bool) -> tuple[float, float]:
    """Exact match and F1, each against its best gold. No golds means that nothing is right."""
    golds = [gold for gold in golds if (gold.strip() if chinese else _squad_words(gold))]
    scores = [(_cmrc if chinese and golds else _squad)(predicted, gold) for gold in golds or [""]]
    return max(float(exact) for exact, _ in scores), max(f1 for _, f1 in scores)


def _squad_words(answer: str) -> list[str]:
    return re.sub(r"\b(a|an|the)\b", " ", answer.lower().translate(_SQUAD_DROPPED)).split()


def _squad(*answers: str) -> tuple[bool, float]:
    a, b = map(_squad_words, answers)
    return a == b, _f1((Counter(a) & Counter(b)).total(), a, b) if a or b else 1.0


def _cmrc(*answers: str) -> tuple[bool, float]:
    first, second = (answer.lower().strip().translate(_CMRC_DROPPED) for answer in answers)
    a, b = _CMRC_UNIT.findall(first), _CMRC_UNIT.findall(second)
    shared = SequenceMatcher(None, a, b, autojunk=False).find_longest_match().size
    return first == second, _f1(shared, a, b)


def _f1(shared: int, a: list[str], b: list[str]) -> float:
    return 2 * shared / (len(a) + len(b)) if shared else 0.0
