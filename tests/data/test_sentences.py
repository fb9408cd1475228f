import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bernie.data.sentences import split_sentences


@pytest.mark.parametrize(
    "marked",
    [
        "他说：“好。”|我走了！|真的吗？！|是的",
        "《你好！李焕英》很好看。|票价3.5元。",
        "他问“去吗？”，我没答。|（完。）|再见",
        '他走了。|"好。"|她说。',
        "是的?|不是!|好.|行",
        "第一行|\n第二行|\r\n\n\u3000第三行",
        "Dr. Smith paid $3.50.| He left.",
        "She joined the U.S. Army.| It was in the U.S.| The end.",
        '"Why?" she asked.| "Because."| Nobody knew!',
        "J. K. Rowling wrote No. 5, e.g. This one.| See example.com now.",
        "Apples, pears, etc. are fruit.| Well... maybe.",
        "it 's good .| i liked it.| really",
        "1. First item.|\n2. Second item in 1990.| Then more.",
    ],
)
def test_boundaries(marked):
    text = marked.replace("|", "")
    assert [text[a:b] for a, b in split_sentences(text)] == [s.strip() for s in marked.split("|")]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text('好aA1 .。!?…"”《》,\n\r\u3000', max_size=30))
def test_spans_are_trimmed_and_lose_only_space(text):
    sentences = [text[start:end] for start, end in split_sentences(text)]
    assert all(s and s == s.strip() and "\n" not in s for s in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())


@pytest.mark.parametrize("unit", [".", "a.", "A. ", "《", '。"', " ", "a", '"', "Mr. "])
def test_time_is_linear(unit):
    start = time.process_time()
    split_sentences(unit * 20_000)
    assert time.process_time() - start < 1
