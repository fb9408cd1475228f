"""Exact match and F1 of an answer: SQuAD's definition for English, CMRC 2018's for Chinese."""

import re
import string
from collections import Counter
from difflib import SequenceMatcher

_HAN = "\u4e00-\u9fa5"
_SQUAD_DROPPED = str.maketrans("", "", string.punctuation)
_CMRC_DROPPED = str.maketrans("", "", "-:_*^/\\~`+=，。：？！“”；’《》·、「」（）－～『』")
# CMRC cuts what is not Han with NLTK's word tokenizer. This follows it on numbers and words.
_CMRC_UNIT = re.compile(rf"[{_HAN}]|(?:[^\s{_HAN};@#$%&?!()\[\]{{}}<>\",]|,(?=\d))+|\S")


def is_chinese(question: str) -> bool:
    return re.search(f"[{_HAN}]", question) is not None


def match(predicted: str, golds: list[str], chinese: bool) -> tuple[float, float]:
    """Exact match and F1, each against its best gold. No golds means that nothing is right."""
    scores = [(_cmrc if chinese else _squad)(predicted, gold) for gold in golds or [""]]
    return max(float(exact) for exact, _ in scores), max(f1 for _, f1 in scores)


def _squad(*answers: str) -> tuple[bool, float]:
    cleaned = (answer.lower().translate(_SQUAD_DROPPED) for answer in answers)
    a, b = (re.sub(r"\b(a|an|the)\b", " ", answer).split() for answer in cleaned)
    return a == b, _f1((Counter(a) & Counter(b)).total(), a, b)


def _cmrc(*answers: str) -> tuple[bool, float]:
    first, second = (answer.lower().strip().translate(_CMRC_DROPPED) for answer in answers)
    a, b = _CMRC_UNIT.findall(first), _CMRC_UNIT.findall(second)
    shared = SequenceMatcher(None, a, b, autojunk=False).find_longest_match().size
    return first == second, _f1(shared, a, b)


def _f1(shared: int, a: list[str], b: list[str]) -> float:
    return 2 * shared / (len(a) + len(b)) if a or b else 1.0
