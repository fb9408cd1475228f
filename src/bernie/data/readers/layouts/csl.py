"""CLUE's CSL: the label says whether the keywords belong to the abstract, so they are a pair."""

from collections.abc import Iterator

from bernie.data.readers.cells import as_text, structured
from bernie.data.readers.fields import Classes
from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import Row


class Csl(Layout):
    def recognise(self, reading: Reading) -> bool:
        return reading.may_hold(Classes) and reading.all_rows(
            lambda row: "abst" in row and isinstance(structured(row.get("keyword")), list)
        )

    def convert(self, reading: Reading) -> Iterator[Row]:
        if not reading.options.text_column:
            reading.use_columns(text_column="abst", pair_column="keyword")
        for where, cells in reading.rows:
            keywords = structured(cells.get("keyword"))
            if isinstance(keywords, list):
                keywords = "，".join(as_text(keyword, where) for keyword in keywords)
            yield where, {**cells, "keyword": keywords}
