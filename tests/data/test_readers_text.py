import pytest

from bernie.data.text import open_text, read_lines
from bernie.errors import BernieError


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16-le"])
def test_lines_lose_only_their_bom_and_endings(tmp_path, encoding):
    (path := tmp_path / "a").write_bytes("\ufeff好 \r\n\rb\u2028c\nd".encode(encoding))
    assert list(read_lines(path, encoding)) == [(1, "好 "), (2, ""), (3, "b\u2028c"), (4, "d")]


def test_a_stream_names_its_undecodable_line(tmp_path):
    (path := tmp_path / "a").write_bytes("fine\r\n很好\n".encode("gbk"))
    with pytest.raises(BernieError, match="line 2"), open_text(path, "utf-8") as stream:
        stream.read()
