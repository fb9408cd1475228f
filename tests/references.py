"""Runs Bernie and transformers on the same inputs."""

import numpy as np
import torch

from bernie.data.batch import Target


def outputs(model, head, texts):
    """The head's rows for one text or pair: at [CLS] if it pools, else at every token."""
    sequence = encode(model, texts)
    pooled = head in model.spec.heads and model.spec.heads[head].per_sequence
    sequence.targets[head] = Target(np.arange(1 if pooled else len(sequence)))
    return model.backend.run([sequence], head)[0]


def encode(model, texts):
    return model.tokenizer.join(tokens.ids for tokens in model.tokenizer.encode(list(texts)))


def theirs(reference, model, texts, **arguments):
    sequence = encode(model, texts)
    inputs = {"input_ids": torch.tensor(sequence.ids[None]).long()}
    if getattr(reference.config, "type_vocab_size", 0):
        inputs["token_type_ids"] = torch.tensor(sequence.type_ids[None]).long()
    with torch.no_grad():
        return reference.eval()(**inputs, **arguments)


def assert_close(ours, reference, tolerance=1e-4):
    np.testing.assert_allclose(ours, np.reshape(np.asarray(reference), ours.shape), 0, tolerance)
