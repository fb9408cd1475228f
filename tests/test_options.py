import json

import pytest

from bernie.errors import BernieError
from bernie.options import ReadOptions


def test_the_fingerprint_of_the_first_options_is_as_stored_runs_have_it():
    options = ReadOptions(encoding="GBK", text_column="body")
    assert json.dumps(options.for_fingerprint()) == (
        '{"encoding": "GBK", "text_column": "body", "pair_column": null, "label_column": null, '
        '"group_column": null, "id_column": null}'
    )
    assert ReadOptions().for_fingerprint()["encoding"] == "utf-8"


def test_another_sheet_is_another_corpus():
    assert ReadOptions(sheet="2").for_fingerprint() != ReadOptions().for_fingerprint()


@pytest.mark.parametrize("options", [{"offsets": "bytes"}, {"label_separator": ""}])
def test_a_bad_value_names_its_option(options):
    with pytest.raises(BernieError, match=next(iter(options)).replace("_", "-")):
        ReadOptions(**options)
