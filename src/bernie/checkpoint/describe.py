"""A model's spec and tokenizer, whichever library wrote it. Needs no torch."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import pydantic

from bernie.checkpoint import foreign
from bernie.checkpoint.config import FORMAT_VERSION, ModelSpec
from bernie.checkpoint.files import SPEC_FILE, ModelFiles
from bernie.checkpoint.vocab import read_foreign_tokenizer, read_vocabulary
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError

Model = str | os.PathLike[str]


def load_description(model: Model) -> tuple[ModelSpec, Tokenizer]:
    """The spec and tokenizer, without reading weights. A foreign model's heads are not listed."""
    return describe(ModelFiles(model))


@contextmanager
def as_damage(what: object) -> Iterator[None]:
    """Parsers raise all kinds of errors on a broken file, and each means the same to a user."""
    try:
        yield
    except (BernieError, MemoryError):
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        if isinstance(error, pydantic.ValidationError):
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise BernieError(
            f"{what} is damaged or not a BERT checkpoint ({cause}).\nCopy or download it again."
        ) from error


def describe(files: ModelFiles) -> tuple[ModelSpec, Tokenizer]:
    with as_damage(files.name):
        if files.find(SPEC_FILE):
            saved = files.json(SPEC_FILE)
            if saved["format_version"] > FORMAT_VERSION:
                raise BernieError(
                    f"{files.name} has format version {saved['format_version']}, and this Bernie "
                    f"reads up to {FORMAT_VERSION}. Upgrade Bernie to open it."
                )
            spec = ModelSpec.model_validate(saved)
            tokenizer = Tokenizer(read_vocabulary(files.require("vocab.txt")), spec.tokenizer)
        else:
            encoder = foreign.encoder_config(foreign.read_config(files))
            tokenizer = read_foreign_tokenizer(files)
            spec = ModelSpec(
                encoder=encoder,
                tokenizer=tokenizer.settings,
                embedding=foreign.embedding_spec(files),
                max_length=files.json("sentence_bert_config.json").get("max_seq_length"),
            )
    if len(tokenizer) > spec.encoder.vocab_size:
        raise BernieError(
            f"{files.name}: the vocabulary has {len(tokenizer)} entries and the model only "
            f"{spec.encoder.vocab_size}. Use the vocab.txt that came with the weights."
        )
    return spec, tokenizer
