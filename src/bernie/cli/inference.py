"""The commands that use a model: `evaluate`, `predict`, `embed`, `generate` and their kin."""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Annotated, Any, Literal

from cyclopts import Parameter

import bernie
from bernie.cli.shared import DECODING, READING, RUNNING, Decoding, Reading, Running, Text
from bernie.errors import BernieError, note

Format = Literal["jsonl", "csv"]
Unanswerable = Annotated[bool | None, Parameter(negative="--always-answer")]


def evaluate(
    model: str,
    file: str,
    /,
    *,
    json: bool = False,
    documents: str | None = None,
    document_column: str | None = None,
    errors: str | None = None,
    overwrite: bool = False,
    unanswerable: Unanswerable = None,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Score a model on a labelled file, or a pre-trained model on a corpus.

    On a corpus, a masked-LM model gives its loss and accuracy on a fixed 15% of the tokens,
    and a generating model its perplexity. An embedder is scored on a file of pairs.

    Parameters
    ----------
    model
        A folder, an alias or a Hugging Face name.
    file
        The labelled file, or the corpus: a file or a folder.
    json
        Print one JSON object.
    documents
        The texts among which an embedder must find each answer. The default is FILE's own.
    document_column
        Their column: a name, or a number from 1.
    errors
        Write the wrong examples, with their text, to this .html or .csv file.
    overwrite
        Replace the file in --errors.
    unanswerable
        Question answering: whether an empty answer is allowed. The default follows training.
    """
    predictor = bernie.load(model, **vars(running))
    scores = predictor.evaluate(
        file,
        documents=documents,
        document_column=document_column,
        unanswerable=unanswerable,
        errors=errors,
        overwrite=overwrite,
        **vars(reading),
    )
    if json:
        _write([scores])
    else:
        width = max(12, *map(len, scores))
        for name, value in scores.items():
            print(f"{name:{width}} {value if isinstance(value, int) else format(value, '.4f')}")


def predict(
    model: str,
    file: str | None = None,
    /,
    *,
    text: Text = None,
    pair: Text = None,
    out: str | None = None,
    overwrite: bool = False,
    format: Format | None = None,
    top_k: int = 1,
    unanswerable: Unanswerable = None,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Print one result for each record, in order.

    Parameters
    ----------
    model
        A folder, an alias or a Hugging Face name.
    file
        A table, JSONL, or one text a line. - reads standard input.
    text
        One text or question, in place of FILE.
    pair
        Its second text or context.
    out
        Write to this .jsonl, .parquet, .xlsx or .csv file, in place of standard output.
    overwrite
        Replace the file in --out.
    format
        How to write to standard output: jsonl, which is the default, or csv.
    top_k
        Question answering: how many answers to list.
    unanswerable
        Question answering: whether an empty answer is allowed. The default follows training.
    """
    data, write = _input(file, text, pair), _output(out, overwrite, file, format)
    predictor = bernie.load(model, **vars(running))
    write(predictor.stream(data, top_k=top_k, unanswerable=unanswerable, **vars(reading)))


def embed(
    model: str,
    file: str | None = None,
    /,
    *,
    text: Text = None,
    role: Literal["query", "document"] | None = None,
    out: str | None = None,
    overwrite: bool = False,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Print one vector for each text.

    Parameters
    ----------
    model
        A folder, an alias or a Hugging Face name.
    file
        A table, JSONL, or one text a line. - reads standard input.
    text
        One text, in place of FILE.
    role
        Put the model's prompt for queries or for documents before each text.
    out
        Write to this .jsonl, .parquet, .xlsx or .csv file, in place of standard output. A .parquet
        file is for search: it has the texts too, and they count as documents.
    overwrite
        Replace the file in --out.
    """
    data, write = _input(file, text, None), _output(out, overwrite, file)
    predictor = bernie.load(model, **vars(running))
    if out and out.lower().endswith(".parquet"):
        options: dict[str, Any] = {"role": role or "document", "overwrite": overwrite}
        note(f"{out}: {predictor.save_embeddings(data, out, **options | vars(reading)):,} results.")
    else:
        write(predictor.stream_embeddings(data, role=role, **vars(reading)))


def search(
    model: str,
    documents: str,
    queries: str | None = None,
    /,
    *,
    text: Text = None,
    top_k: int = 10,
    rerank: str | None = None,
    query_column: str | None = None,
    out: str | None = None,
    overwrite: bool = False,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Print the documents that are nearest to each query.

    Parameters
    ----------
    model
        An embedder: a folder, an alias or a Hugging Face name.
    documents
        Any file of texts, or the .parquet file that embed wrote. Column options apply to it.
    queries
        A table, JSONL, or one query a line. - reads standard input.
    text
        One query, in place of QUERIES.
    top_k
        How many hits to list.
    rerank
        A model for pairs, which puts those hits in its own order.
    query_column
        Column of the queries: a name, or a number from 1.
    out
        Write to this .jsonl, .parquet, .xlsx or .csv file, in place of standard output.
    overwrite
        Replace the file in --out.
    """
    if documents == queries == "-":
        raise BernieError("Standard input can give the documents or the queries, not both.")
    _output(out, overwrite, documents)
    data, write = _input(queries, text, None), _output(out, overwrite, queries)
    predictor = bernie.load(model, **vars(running))
    judge = bernie.load(rerank, **vars(running) | {"max_length": None}) if rerank else None
    options: dict[str, Any] = {"top_k": top_k, "rerank": judge, "query_column": query_column}
    write(predictor.stream_hits(documents, data, **options | vars(reading)))


def fill_mask(model: str, /, *, text: Text, top_k: int = 5, running: Running = RUNNING) -> None:
    """Print the likeliest tokens for each mask in a text.

    Parameters
    ----------
    model
        A pre-trained model: a folder, an alias or a Hugging Face name.
    text
        A text with one or more [MASK].
    top_k
        How many tokens to list for each.
    """
    _write([bernie.load(model, **vars(running)).fill_mask(text or "", top_k)])


def generate(
    model: str,
    /,
    *,
    text: Text,
    pair: Text = None,
    decoding: Decoding = DECODING,
    running: Running = RUNNING,
) -> None:
    """Continue a text, or write what a model was fine-tuned to write.

    Parameters
    ----------
    model
        A folder from the ernie-3.0 recipe, or from fine-tuning with --task generate.
    text
        The prompt.
    pair
        The second text, for a model that was fine-tuned on pairs.
    """
    (prompt,) = _input(None, text, pair)
    for piece in bernie.load(model, **vars(running)).stream_text(prompt, **vars(decoding)):
        print(piece, end="", flush=True)
    print()


def relations(
    model: str, /, *, head: Text, tail: Text, text: Text = "", running: Running = RUNNING
) -> None:
    """Rank the relations that may hold between two entities.

    Parameters
    ----------
    model
        A folder that was pre-trained with --triples.
    head
        The first entity.
    tail
        The second entity.
    text
        A sentence that mentions both.
    """
    _write(bernie.load(model, **vars(running)).rank_relations(head or "", tail or "", text or ""))


def _input(file: str | None, text: str | None, pair: str | None) -> Any:
    if (file is None) == (text is None) or (text is None and pair is not None):
        raise BernieError("Give either a FILE (- for standard input), or --text with any --pair.")
    if text is None:
        return file
    return [text if pair is None else (text, pair)]


def _output(
    out: str | None, overwrite: bool, file: str | None, format: Format | None = None
) -> Callable[[Iterable[dict[str, Any]]], None]:
    """The writer of the results. A bad --out is refused before the model is loaded."""
    if out is None:
        return partial(_write, format=format or "jsonl")
    from bernie.data.result_files import check_output, write_results

    if format and not out.lower().endswith(f".{format}"):
        raise BernieError(f"--out {out} has the format that its ending names. Leave out --format.")
    check_output(out, overwrite, file)
    return lambda results: note(
        f"{out}: {write_results(results, out, overwrite=overwrite):,} results."
    )


def _write(results: Iterable[dict[str, Any]], format: Format = "jsonl") -> None:
    from bernie.data.writers import write_csv, write_jsonl

    (write_csv if format == "csv" else write_jsonl)(results, sys.stdout)
