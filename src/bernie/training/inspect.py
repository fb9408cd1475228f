"""Shows exactly what a pre-training objective feeds the model."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bernie.checkpoint.describe import Model, load_description
from bernie.checkpoint.own_parts import require_parts
from bernie.data.batch import LM, MLM, RELATION
from bernie.data.text import StrPath
from bernie.objectives import NO_LABEL, Examples, Objective
from bernie.objectives.curriculum import Curriculum, classes_of
from bernie.objectives.recipes import Recipe, load_recipe
from bernie.objectives.sources import DataOptions, Sources
from bernie.options import ReadOptions, RunOptions, require_positive, require_seed, split_options
from bernie.training import pretraining_defaults
from bernie.training.start import training_tokenizer


def inspect(
    corpus: Any,
    *,
    model: Model,
    objective: str,
    count: int = 5,
    recipe: StrPath | None = None,
    max_length: int | None = None,
    seed: int = 0,
    parts: Any = (),
    **options: Any,
) -> list[dict[str, Any]]:
    """The first `count` training examples of one objective, as `pretrain` would build them.

    `recipe` supplies the objective's options, or its class if it is your own. Other options are
    the command's flags, such as `lexicon`.
    """
    data, reading = split_options(options, DataOptions, ReadOptions)
    require_positive(count=count)
    require_seed(seed)
    entry = load_recipe(recipe or "bert").entry(objective)
    alone = Recipe.model_construct(objectives={objective: entry})
    classes = classes_of(alone, data, lenient=False)
    require_parts(model, RunOptions(parts=parts).parts)
    spec, tokenizer = load_description(model)
    window = pretraining_defaults.window(spec, max_length)
    sources = Sources(corpus, training_tokenizer(spec, tokenizer), window, data, reading)
    built = Curriculum(alone, classes, sources, lenient=False).objectives[objective]
    return list(_describe(built, built.draw(0, count, seed, np.random.default_rng([seed, 0]))))


def _describe(objective: Objective, examples: Examples) -> Iterator[dict[str, Any]]:
    vocabulary, head = objective.tokenizer.vocabulary, objective.head
    structure = [objective.tokenizer.cls, objective.tokenizer.sep]
    masked = examples.token_labels.get(MLM, np.full_like(examples.tokens, NO_LABEL)) != NO_LABEL
    for number, span in enumerate(examples.spans()):
        shown: dict[str, Any] = {
            "tokens": [vocabulary[i] for i in examples.tokens[span]],
            "inputs": [vocabulary[i] for i in examples.inputs[span]],
            "masked": np.flatnonzero(masked[span]).tolist(),
            "special": np.flatnonzero(np.isin(examples.tokens[span], structure)).tolist(),
            "roles" if examples.roles else "type_ids": examples.type_ids[span].tolist(),
        }
        if head in examples.labels:
            label = int(examples.labels[head][number])
            shown |= {"label": label, "label_name": objective.classes[label]}
        elif head == RELATION:
            for place in np.flatnonzero((labels := examples.token_labels[head][span]) != NO_LABEL):
                shown["tokens"][place] = objective.classes[labels[place]]
                shown["masked"] = [int(place)]
        elif head == LM:
            shown["next"] = [vocabulary[i] for i in examples.token_labels[head][span]]
        elif examples.bag is not None:
            shown["bag"] = [vocabulary[i] for i in examples.bag[span] if i != NO_LABEL]
        elif head != MLM:
            labels = examples.token_labels[head][span].tolist()
            shown["token_labels"] = [None if label == NO_LABEL else label for label in labels]
        yield shown
