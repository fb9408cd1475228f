import pytest

from bernie.data.chunks import CHUNK_SCORES, CHUNK_TOKEN_SCORES, chunks
from bernie.data.records import Record


@pytest.mark.parametrize("labels", [0, 2, 5000, 3_000_000])
@pytest.mark.parametrize("length", [0, 3, 500])
def test_a_chunks_scores_are_bounded_and_no_record_is_lost(labels, length):
    records = [Record("a" * length, id=number) for number in range(5000)]
    parts = list(chunks(records, labels))
    assert [record for part in parts for record in part] == records
    for part in parts:  # a single record is never split
        assert (len(part) - 1) * labels <= CHUNK_SCORES
        assert (len(part) - 1) * length * labels <= CHUNK_TOKEN_SCORES


def test_a_classifiers_chunk_is_not_cut_for_its_tokens():
    assert len(list(chunks([Record("a" * 500)] * 200, 5000, per_token=False))) == 1
