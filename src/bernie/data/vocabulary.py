"""Train a WordPiece vocabulary."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator

import tokenizers

from bernie.data.added_terms import add_terms
from bernie.data.corpus.terms import read_terms
from bernie.data.sentences import HAN
from bernie.data.tokenizer import SPECIAL_TOKENS, Tokenizer, TokenizerSettings
from bernie.data.wordpiece import MAX_WORD_CHARS
from bernie.errors import BernieError, note

__all__ = ["add_terms", "read_terms", "train_vocabulary"]

_PIECE = re.compile(rf"[{HAN}]|[^\s{HAN}]+")
_ALPHANUMERIC = string.ascii_lowercase + string.digits


def train_vocabulary(documents: Iterable[str], size: int) -> Tokenizer:
    """A lower-casing tokenizer of `size` entries, or fewer when the text has no use for more.

    Characters come first, by frequency; merged pieces of words fill the room that is left.
    """
    room = size - len(SPECIAL_TOKENS)
    if room < 1:
        raise BernieError(
            f"A vocabulary needs more than {len(SPECIAL_TOKENS)} entries, not {size}."
        )
    words = _count_words(documents)
    if not words:
        raise BernieError("The corpus holds no text to train a vocabulary on.")
    counts: Counter[str] = Counter()
    for word, count in words.items():
        for piece in _spell(word):
            counts[piece] += count
    alphabet = sorted(counts, key=lambda piece: (-counts[piece], piece))
    if lost := sum(counts[piece] for piece in alphabet[room:]):
        note(
            f"A vocabulary of {size:,} has no room for {len(alphabet) - room:,} rare characters "
            f"({lost / counts.total():.2%} of the text). They become [UNK]."
        )
    # Later text will have numbers and abbreviations even if this corpus has none.
    spare = [*_ALPHANUMERIC, *(f"##{c}" for c in _ALPHANUMERIC), *string.punctuation]
    entries = list(dict.fromkeys([*alphabet, *spare]))
    if len(entries) < room:
        entries += _merge(words, entries, room - len(entries))
    return Tokenizer([*SPECIAL_TOKENS, *entries[:room]], TokenizerSettings())


def _count_words(documents: Iterable[str]) -> Counter[str]:
    """Counts rough pieces first, so that the library normalizes each distinct one only once."""
    pieces: Counter[str] = Counter()
    for document in documents:
        pieces.update(_PIECE.findall(document))
    empty = Tokenizer(list(SPECIAL_TOKENS), TokenizerSettings())
    words: Counter[str] = Counter()
    for piece, count in pieces.items():
        for word in empty.pre_tokenize(piece):
            if len(word) <= MAX_WORD_CHARS:
                words[word] += count
    return words


def _spell(word: str) -> list[str]:
    return [word[0], *(f"##{character}" for character in word[1:])]


def _merge(words: Counter[str], alphabet: list[str], count: int) -> list[str]:
    """The `count` most useful pieces of several characters."""
    # The trainer breaks ties by id, and numbers `##` characters in an order that differs between
    # runs. Declared as special tokens, they have their ids beforehand.
    fixed = list(dict.fromkeys([*alphabet, *(piece[-1] for piece in alphabet)]))
    trainer = tokenizers.trainers.WordPieceTrainer(
        vocab_size=len(fixed) + count, min_frequency=2, special_tokens=fixed, show_progress=False
    )
    student = tokenizers.Tokenizer(tokenizers.models.WordPiece())
    student.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    student.train_from_iterator(_repeated(words), trainer)
    ids = student.get_vocab()
    return sorted(ids.keys() - fixed, key=ids.__getitem__)


def _repeated(words: Counter[str]) -> Iterator[str]:
    """The trainer takes text, not counts."""
    for word, count in words.items():
        if len(word) > 1:
            for done in range(0, count, 1000):
                yield f"{word} " * min(count - done, 1000)
