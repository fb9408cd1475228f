"""Knowledge completion: which relation holds between a head and a tail, given a text."""

import numpy as np

from bernie.data.backend import Backend
from bernie.data.batch import RELATION, Floats, Target
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError
from bernie.tasks.metrics import log_softmax
from bernie.tasks.whole_text import mean_of_windows
from bernie.tasks.windows import even_parts


def relation_scores(
    texts: list[str], backend: Backend, tokenizer: Tokenizer, window: int, task_id: int
) -> Floats:
    """Each relation's probability, from the head, the tail and the text."""
    head, tail, text = (forms[0] for forms in tokenizer.spellings(texts))  # as in pre-training
    triple = np.concatenate([head, [tokenizer.mask], tail])
    parts = even_parts(triple, text, window, tokenizer.template)
    if len(parts[0][0]) < len(triple):
        raise BernieError(f"The head and the tail take too much of the window of {window}.")
    sequences = [tokenizer.join(pair) for pair in parts]
    for sequence in sequences:
        sequence.task_id = task_id
        sequence.targets[RELATION] = Target(np.array([1 + len(head)]))
    return np.exp(log_softmax(mean_of_windows(sequences, backend.run(sequences, RELATION))))
