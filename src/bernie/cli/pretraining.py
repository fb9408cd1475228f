"""The `pretrain` and `inspect` commands."""

import sys
from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Group, Parameter

import bernie
from bernie.cli.shared import (
    READING,
    RUNNING,
    TRAINING,
    Reading,
    Running,
    Training,
    left_after_imports,
)


@dataclass(frozen=True, kw_only=True)
class DataFlags:
    lexicon: list[str] | None = None
    """A file or folder of entities, one a line. May be repeated."""
    phrases: list[str] | None = None
    """A file or folder of phrases, one a line. May be repeated."""
    dialogues: str | None = None
    """Conversations, for the dialogue objective."""
    search_log: str | None = None
    """Queries, titles and grades, for the relevance objective."""
    triples: list[str] | None = None
    """Head, relation and tail, for the knowledge-text objective. May be repeated."""
    corpus_cache: str | None = None
    """A folder in which to keep the prepared corpus for later runs. Its text can be read back."""


Data = Annotated[DataFlags, Parameter(name="*", group=Group("Further data", sort_key=0))]
Corpus = Annotated[list[str], Parameter(consume_multiple=True)]
DATA = DataFlags()


def pretrain(
    corpus: Corpus,
    /,
    *,
    out: str,
    model: str | None = None,
    size: str | None = None,
    recipe: str | None = None,
    tokenizer: str | None = None,
    vocab_size: int | None = None,
    add_terms: list[str] | None = None,
    time_budget: float | None = None,
    data: Data = DATA,
    training: Training = TRAINING,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Train a model on unlabelled text, from a checkpoint or from scratch.

    Parameters
    ----------
    corpus
        Files and folders of text, JSONL or WikiExtractor output.
    out
        The folder for the model, its metrics and its report.
    model
        The checkpoint to go on from: a Hugging Face name, an alias or a folder.
    size
        Start from scratch at this size: tiny, small, base or large.
    recipe
        bert, ernie-1.0, ernie-2.0, ernie-3.0 or a TOML file. The default is masking, with
        bag-of-words. For a model with two towers it is ernie-3.0.
    tokenizer
        With --size, the model whose vocabulary to use. Without it, one is trained on the corpus.
    vocab_size
        Entries of that trained vocabulary.
    add_terms
        A file or folder of terms to add to the vocabulary. May be repeated.
    time_budget
        Minutes for the whole command. It takes as many steps as fit.
    """
    time_budget = left_after_imports(time_budget)
    bernie.pretrain(
        corpus,
        out=out,
        model=model,
        size=size,
        recipe=recipe,
        tokenizer=tokenizer,
        vocab_size=vocab_size,
        add_terms=add_terms,
        time_budget=time_budget,
        **vars(data) | vars(training) | vars(reading) | vars(running),
    )


def inspect(
    corpus: Corpus,
    /,
    *,
    model: str,
    objective: str,
    count: int = 5,
    json: bool = False,
    recipe: str | None = None,
    max_length: int | None = None,
    seed: int = 0,
    parts: list[str] | None = None,
    data: Data = DATA,
    reading: Reading = READING,
) -> None:
    """Show what a pre-training objective feeds the model.

    Parameters
    ----------
    corpus
        Files and folders, as for pretrain.
    model
        The model whose vocabulary to use.
    objective
        Its name, such as knowledge-mask or reorder.
    count
        Examples to show.
    json
        Print one JSON object per example.
    recipe
        A TOML file that gives the objective's options or class.
    max_length
        Tokens in a window.
    seed
        Seed of every random choice.
    parts
        A Python file with the model's own family or task. May be repeated.
    """
    from bernie.data.writers import write_jsonl

    examples = bernie.inspect(
        corpus,
        model=model,
        objective=objective,
        count=count,
        recipe=recipe,
        max_length=max_length,
        seed=seed,
        parts=parts,
        **vars(data) | vars(reading),
    )
    if json:
        write_jsonl(examples, sys.stdout)
    else:
        _show(examples)


def _show(examples: list[dict[str, Any]]) -> None:
    """The marks say what the colours say, for output that goes to a file."""
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False, soft_wrap=True)
    for number, example in enumerate(examples, 1):
        heading = f"Example {number}"
        if "label" in example:
            heading += f", label {example['label']} ({example['label_name']})"
        if "bag" in example:
            heading += f", whose first token predicts: {' '.join(example['bag'])}"
        masked, labels = set(example["masked"]), example.get("token_labels")
        shown = []
        for place, (token, fed) in enumerate(
            zip(example["tokens"], example["inputs"], strict=True)
        ):
            if place in masked:
                shown.append(Text.assemble((fed, "bold red"), (f"→{token}", "green")))
            elif labels and labels[place]:
                shown.append(Text(f"{fed}/{labels[place]}", "cyan"))
            elif place in example["special"][1:] and "roles" in example:
                shown.append(Text(f"{fed}/{'QR'[example['roles'][place]]}", "yellow"))
            else:
                shown.append(Text(fed, "yellow" if place in example["special"] else ""))
        console.print(Text(heading, "bold"), Text(" ").join(shown), "", sep="\n")
