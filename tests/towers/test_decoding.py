"""Searches, spacing and ROUGE-L, on a model small enough to enumerate."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from helpers import tiny_checkpoint

from bernie import BernieError
from bernie.backends.build import build
from bernie.backends.torch import TorchBackend
from bernie.checkpoint.config import TowersConfig
from bernie.data.batch import LM, Head, Sequence, Target
from bernie.data.spacing import Speller
from bernie.data.tokenizer import SPECIAL_TOKENS, Tokenizer, TokenizerSettings
from bernie.options import DecodeOptions, RunOptions
from bernie.tasks.decoding import Search
from bernie.tasks.generate import rouge_l

TOKENIZER = Tokenizer([*SPECIAL_TOKENS, "[unused1]", "a", "b", "c"], TokenizerSettings())
END, LETTERS = TOKENIZER.sep, [6, 7, 8]


class Markov:
    """A back end and its decoder: the logits depend on the last two tokens."""

    capacity = 40

    def __init__(self, seed):
        self.table = 2 * np.random.default_rng(seed).normal(size=(9, 9, 9))
        self.table[..., [0, 1, 2, 4, 5]] += 20  # what must never be generated is the likeliest

    def decoder(self, rows):
        return self

    def read_all(self, sequences):
        self.last = np.array([sequence.ids[-1] for sequence in sequences])
        return self.table[0, self.last]

    def step(self, tokens):
        before, self.last = self.last, tokens
        return self.table[before, tokens]

    def select(self, rows):
        self.last = self.last[rows]

    def chances(self, history):
        odds = np.exp(self.table[history[-2], history[-1], [END, *LETTERS]])
        return dict(zip([END, *LETTERS], odds / odds.sum(), strict=True))


def complete(model, starts, **options):
    prompts = [Sequence(np.array([start]), np.zeros(1)) for start in starts]
    return Search(model, TOKENIZER, DecodeOptions(**options), 3).complete(prompts)


@pytest.mark.parametrize("seed", range(10))
def test_greedy_takes_the_likeliest_token(seed):
    model = Markov(seed)
    for start, found in zip(LETTERS, complete(model, LETTERS, max_new_tokens=6), strict=True):
        text = [0, start]
        while len(text) < 8 and (token := max((c := model.chances(text)), key=c.get)) != END:
            text.append(token)
        assert found == text[2:]


@pytest.mark.parametrize("seed", range(10))
def test_a_wide_beam_finds_the_best_text(seed):
    model = Markov(seed)

    def mean_log(start, text):
        whole = [0, start, *text, END][:5]
        return np.mean([np.log(model.chances(whole[:n])[whole[n]]) for n in range(2, len(whole))])

    texts = [list(text) for length in range(4) for text in product(LETTERS, repeat=length)]
    best = [max(texts, key=lambda text: mean_log(start, text)) for start in LETTERS]
    assert complete(model, LETTERS, beams=64) == best
    assert complete(model, LETTERS, beams=2) == [complete(model, [s], beams=2)[0] for s in LETTERS]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"temperature": 1}, [0.5, 0.3, 0.2]),
        ({"temperature": 0.5}, np.array([25, 9, 4]) / 38),
        ({"top_k": 2}, [0.625, 0.375, 0]),
        ({"top_p": 0.7}, [0.625, 0.375, 0]),
        ({"top_p": 0.4}, [1, 0, 0]),
    ],
)
def test_sampling_follows_the_distribution_and_the_seed(options, expected):
    model = Markov(0)
    model.table[0, 6, [END, *LETTERS]] = np.log([1e-12, 0.5, 0.3, 0.2])
    found = complete(model, [6] * 2000, max_new_tokens=1, **options)
    counts = Counter(text[0] for text in found)
    assert [counts[token] / 2000 for token in LETTERS] == pytest.approx(expected, abs=0.035)
    assert complete(model, [6] * 50, max_new_tokens=1, **options) == found[:50]
    assert (complete(model, [6] * 50, max_new_tokens=1, seed=1, **options) == found[:50]) == (
        expected[0] == 1
    )


@pytest.mark.parametrize("ffn_width", [300, 1100])
@pytest.mark.parametrize("rows", [1, 3])
def test_the_decoders_own_weight_layouts_equal_the_plain_network(rows, ffn_width):
    """Wide enough for prediction to pack its layers, in sizes that no panel divides."""
    tokenizer = Tokenizer([*SPECIAL_TOKENS, *map(str, range(2100))], TokenizerSettings())
    shape = {"layers": 1, "width": 256, "attention_heads": 4, "ffn_width": ffn_width}
    towers = TowersConfig(chunk=4, memory=3, **shape)
    checkpoint = tiny_checkpoint(
        {LM: Head("next")}, None, tokenizer, 0.05, towers, relative=True, **shape
    )
    fast = TorchBackend.for_prediction(checkpoint, RunOptions(device="cpu", precision="fp32"))
    plain = TorchBackend(build(checkpoint).eval(), fast.hardware)
    texts, types = np.random.default_rng(0).integers(5, 2105, (rows, 11)), np.zeros(11, dtype=int)
    expected = plain.run([Sequence(ids, types, {LM: Target(np.arange(11))}) for ids in texts], LM)
    decoder = fast.decoder(rows)
    found = [decoder.read_all([Sequence(ids[:6], types[:6]) for ids in texts])]
    found += [decoder.step(tokens) for tokens in texts.T[6:]]
    np.testing.assert_allclose(np.stack(found, 1), np.array(expected)[:, 5:], 0, 1e-4)
    prompts = [Sequence(texts[0, n : n + 3 + n % 3], types[: 3 + n % 3]) for n in range(7)]
    search = Search(fast, tokenizer, DecodeOptions(), 3)
    assert search.complete(prompts) == [search.complete([prompt])[0] for prompt in prompts]


@pytest.mark.parametrize("options", [{"beams": 2, "top_k": 3}, {"top_p": 2}, {"temperature": 0}])
def test_options_that_make_no_sense_are_refused(options):
    with pytest.raises(BernieError):
        DecodeOptions(**options)


@pytest.mark.parametrize(
    ("before", "tokens", "text"),
    [
        ("", "他 买 了 iphone ##15 pro ， 花 了 3 . 5 万 。", "他买了iphone15 pro，花了3.5万。"),
        (
            "He",
            'said , " it \' s well - known " ( for $ 1 , 000 ) .',
            ' said, "it\'s well-known" (for $1,000).',
        ),
        ("", "may 5 , 2020 , 7 boys ' in 1999 . 20 left", "may 5, 2020, 7 boys' in 1999. 20 left"),
        ("北京", "很 好 , ok", "很好,ok"),
        ("the ", "end . next", "end. next"),
        ("play", "##ing now", "ing now"),
    ],
)
def test_spacing(before, tokens, text):
    assert "".join(map(Speller(before), tokens.split())) == text


@pytest.mark.parametrize(
    ("output", "gold", "score"),
    [
        ("police kill the gunman", "Police killed the gunman.", 0.75),
        ("the gunman kill police", "police killed the gunman", 0.5),
        ("北京在哪里？", "北京大学在哪", 8 / 11),
        ("买iphone15吗", "iPhone15", 0.5),
        ("", "好", 0),
    ],
)
def test_rouge_l(output, gold, score):
    assert rouge_l(output, gold) == pytest.approx(score)
