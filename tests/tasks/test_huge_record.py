"""A tagger reads a huge record a few windows at a time, with the same result."""

import tracemalloc

import numpy as np
import pytest
from helpers import filler, tiny_tokenizer

from bernie.data.batch import TASK
from bernie.data.records import Record
from bernie.predictor import predict_records
from bernie.tasks import TaskSpec
from bernie.tasks.metrics import log_softmax
from bernie.tasks.tag import Tagging
from bernie.tasks.tag_paths import best_bio_path, streamed_bio_path


class Lookup:
    """A model whose scores depend on the token alone."""

    def __init__(self, labels):
        self.table = np.random.default_rng(0).normal(size=(200, labels)).astype(np.float32)

    def run(self, sequences, head):
        return [self.table[s.ids[s.targets[TASK].positions]] for s in sequences]


def tag(records, types, strict=True):
    labels = ("O", *(f"{prefix}-T{number}" for number in range(types) for prefix in "BI"))
    task = Tagging(TaskSpec("tag", labels, strict=strict), tiny_tokenizer(), 32)
    return list(predict_records(task, Lookup(len(labels)), records))


@pytest.mark.parametrize("seed", range(20))
def test_the_streamed_path_is_the_best_one(seed):
    generator = np.random.default_rng(seed)
    scores = generator.normal(size=(60, 1 + 2 * generator.integers(1, 5))).astype(np.float32)
    scores[:, 2::2] += generator.uniform(0, 2)  # long entities, which cross blocks
    blocks = np.split(log_softmax(scores), np.sort(generator.integers(60, size=5)))
    assert streamed_bio_path(blocks)[0].tolist() == best_bio_path(scores, np.array([0])).tolist()


@pytest.mark.parametrize("strict", [True, False])
def test_results_are_the_same(monkeypatch, strict):
    generator = np.random.default_rng(0)
    sizes = [5, 400, 0, 9, 300]
    records = [Record(filler(generator, size, size + 1) if size else "") for size in sizes]
    expected = tag(records, 3, strict)
    monkeypatch.setattr("bernie.tasks.tag.CHUNK_TOKEN_SCORES", 1000)
    for result, whole in zip(tag(records, 3, strict), expected, strict=True):
        assert result["entities"] == [pytest.approx(one, abs=1e-5) for one in whole["entities"]]


def test_memory_does_not_hold_tokens_times_labels(monkeypatch):
    monkeypatch.setattr("bernie.tasks.tag.CHUNK_TOKEN_SCORES", 2**18)
    record, types = Record(filler(np.random.default_rng(0), 5000, 5001)), 1000
    tracemalloc.start()
    tag([record], types)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(record.text) * 2 * types * 4 / 4  # a quarter of all scores in fp32
