"""Variants are inputs that the task could have made itself."""

import numpy as np
import pytest
from helpers import reviews, tiny_tokenizer

from bernie.data.batch import TASK
from bernie.data.records import Record
from bernie.shipping.variants import VARIANTS, with_variants
from bernie.tasks import TASKS
from bernie.tasks.base import TaskSpec

WINDOW, TOKENIZER = 24, tiny_tokenizer()
SPECS = [
    TaskSpec("classify", ("a", "b")),
    TaskSpec("rank", ("0", "1"), pair=True, pooling="pair"),
    TaskSpec("tag", ("O", "B-X", "I-X")),
    TaskSpec("qa", pair=True),
]


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.name)
def test_variants_keep_the_form_of_their_task(spec):
    texts = [row["text"] for row in reviews(30)]
    records = [Record("好的", text) if spec.pair else Record(text) for text in texts]
    task = TASKS[spec.name](spec, TOKENIZER, WINDOW)
    own = [sequence for item in task.encode(records) for sequence in item.sequences]
    made, again = (list(with_variants(own, TOKENIZER, 0)) for _ in range(2))
    assert all(a is b for a, b in zip(own, made, strict=False))
    assert [s.ids.tolist() for s in made] == [s.ids.tolist() for s in again]
    assert len({s.ids.tobytes() for s in made}) > VARIANTS / 2 * len(own)
    opening = 4 if spec.pair else 1
    for variant in made:
        text = np.arange(opening, len(variant) - 1)
        assert len(variant) <= WINDOW and variant.ids[-1] == TOKENIZER.sep
        assert variant.ids[:opening].tolist() == own[0].ids[:opening].tolist()
        assert not np.isin(variant.ids[text], TOKENIZER.special_ids).any()
        assert variant.type_ids[text].tolist() == [bool(spec.pair)] * len(text)
        read = variant.targets[TASK].positions.tolist()
        match spec.name:
            case "classify":
                assert read == [0]
            case "rank":
                assert read == [*text, len(variant) - 1]
            case "qa":
                assert read == [0, *text]
            case "tag":
                assert set(read) <= set(text[~TOKENIZER.continues[variant.ids[text]]])
