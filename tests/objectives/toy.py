"""Made-up documents in which every sentence can be traced, and ways to read examples back."""

import json
import random
import re
from collections import Counter, defaultdict
from itertools import product
from typing import NamedTuple

import numpy as np

from bernie.data.tokenizer import SPECIAL_TOKENS, Tokenizer, TokenizerSettings
from bernie.objectives.curriculum import Curriculum, classes_of
from bernie.objectives.recipes import Recipe
from bernie.objectives.sources import DataOptions, Sources
from bernie.options import ReadOptions

WORDS = ["".join(letters) for letters in product("bdgk", "aiou", "lmnr", "aiou")]
OPENINGS = {"However,": "however", "But": "but", "For example,": "for example", "Then": "then"}


def split(text):
    return tuple(re.findall(r"[a-z0-9]+|\S", text.lower()))


def make_documents(count=60, seed=0):
    """Documents of paragraphs of sentences, all different, of very unequal lengths."""
    rng = random.Random(seed)

    def sentence(opening):
        words = rng.choices(WORDS, k=rng.randint(4, 16))
        words = [word.capitalize() if rng.random() < 0.2 else word for word in words]
        text = " ".join([opening, *words]).strip() + "."
        return text[0].upper() + text[1:]

    return [
        [
            [sentence(rng.choice([*OPENINGS, *[""] * 8])) for _ in range(rng.randint(2, 7))]
            for _ in range(rng.randint(1, 5))
        ]
        for _ in range(count)
    ]


def as_texts(documents):
    return ["\n".join(" ".join(paragraph) for paragraph in document) for document in documents]


def write_jsonl(path, rows):
    lines = (json.dumps(row if isinstance(row, dict) else {"text": row}) + "\n" for row in rows)
    path.write_text("".join(lines))
    return path


def tokenizer_for(texts, lowercase=True):
    text = " ".join(texts)
    words = set(split(text) if lowercase else re.findall(r"\w+|\S", text))
    vocabulary = [*SPECIAL_TOKENS, "[unused1]", *sorted(words)]
    return Tokenizer(vocabulary, TokenizerSettings(lowercase=lowercase))


def curriculum(recipe, path, tokenizer, window=48, lenient=False, **data):
    """`recipe` may be a recipe, its TOML as a dict, or the name of one objective."""
    if isinstance(recipe, str):
        recipe = {"objectives": {recipe: {}}}
    recipe, options = Recipe.model_validate(recipe), DataOptions(**data)
    sources = Sources([path], tokenizer, window, options, ReadOptions())
    classes = classes_of(recipe, options, lenient=lenient)
    return Curriculum(recipe, classes, sources, lenient=lenient)


def objective(name, *arguments, **keywords):
    return curriculum(name, *arguments, **keywords).objectives[name]


def draw(objective, count, start=0):
    return objective.draw(start, count, 0, np.random.default_rng(start))


def parts_of(examples, tokenizer):
    """Each example as a list of parts, and each part as a tuple of tokens."""
    shown = []
    for span in examples.spans():
        text = " ".join(tokenizer.vocabulary[i] for i in examples.tokens[span])
        assert text.startswith("[CLS] ") and text.endswith(" [SEP]")
        shown.append([tuple(part.split()) for part in text[6:-6].split(" [SEP] ")])
    return shown


class Place(NamedTuple):
    document: int
    number: int  # within the document
    paragraph: int
    text: str


class Toy:
    def __init__(self, folder):
        self.documents = make_documents()
        self.path = write_jsonl(folder / "toy.jsonl", as_texts(self.documents))
        self.tokenizer = tokenizer_for(as_texts(self.documents))
        self.places = {}
        for d, document in enumerate(self.documents):
            sentences = [(p, text) for p, paragraph in enumerate(document) for text in paragraph]
            for number, (p, text) in enumerate(sentences):
                self.places[split(text)] = Place(d, number, p, text)

    def objective(self, name, **keywords):
        return objective(name, self.path, self.tokenizer, **keywords)

    def trace(self, part):
        """The places of a part's sentences. They must be whole and consecutive."""
        sentences = re.findall(r"[^.]+\.?", " ".join(part))
        places = [self.places[tuple(sentence.split())] for sentence in sentences]
        first = places[0]
        assert [p[:2] for p in places] == [
            (first.document, first.number + n) for n in range(len(places))
        ]
        return places


def gain_from(features, labels):
    """How far a table from feature to label, learnt on one half, beats chance on the other."""
    half, table = len(labels) // 2, defaultdict(Counter)
    for feature, label in zip(features[:half], labels[:half], strict=True):
        table[feature][label] += 1
    guesses = [max(table[f], key=table[f].get, default=0) for f in features[half:]]
    return np.mean(np.equal(guesses, labels[half:])) - np.bincount(labels).max() / len(labels)
