"""doccano: older exports call the text `data`, which must win over its column `Comments`."""

from collections.abc import Iterator

from bernie.data.readers.layouts import Layout, Reading
from bernie.data.readers.table import Row


class Doccano(Layout):
    def recognise(self, reading: Reading) -> bool:
        return not reading.options.text_column and reading.all_rows(
            lambda row: (
                list(row)[:2] == ["id", "data"]
                and isinstance(row["data"], str)
                and "label" in row
                and "text" not in row
            )
        )

    def convert(self, reading: Reading) -> Iterator[Row]:
        """Its spans, and the # between its labels, are forms that any table may have."""
        reading.use_columns(text_column="data")
        return iter(reading.rows)
