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


def test_the_encoding_in_use_is_not_advised(tmp_path):
    (path := tmp_path / "a").write_bytes("好\n".encode())
    with pytest.raises(BernieError, match="--encoding utf-8") as error:
        list(read_lines(path, "GB18030"))
    assert "gb18030" not in str(error.value)


def test_the_home_folder_is_expanded(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "a.txt").write_text("b")
    assert list(read_lines("~/a.txt")) == [(1, "b")]


@pytest.mark.parametrize(
    "text", ["房间很干净", "It was clean. Really.", "房间很干净" * 60], ids=len
)
def test_a_text_is_no_path(text):
    with pytest.raises(BernieError, match="put a text in a list"):
        list(read_lines(text))
