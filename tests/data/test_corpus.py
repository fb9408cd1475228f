import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from functools import partial
from itertools import islice, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bernie.data import corpus as c
from bernie.data.corpus import prepare
from bernie.data.corpus.annotate import Annotator
from bernie.data.corpus.lexicon import Lexicon
from bernie.data.vocabulary import add_terms, train_vocabulary
from bernie.errors import BernieError
from bernie.options import ReadOptions

CHINESE = "患者服用阿司匹林。哈尔滨是黑龙江的省会，他马上读《三体》，一步之遥。创业方向"
ENGLISH = "The Bank of England is in New York, and a New Yorker has machine learning. Cats do."
TOKENIZER = train_vocabulary([CHINESE, ENGLISH.replace("Yorker", "er"), "new york " * 2], 500)
OPTIONS = ReadOptions()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BERNIE_CACHE", str(tmp_path / "scratch"))
    return tmp_path / "cache"


def make(texts, tokenizer=TOKENIZER, **keywords):
    return c.prepare_corpus([{"text": t} for t in texts], tokenizer, options=OPTIONS, **keywords)


def spell(ids):
    return "".join(TOKENIZER.vocabulary[i].removeprefix("##") for i in ids)


def units(chunk, start, inside):
    found = []
    for token, flag in zip(chunk.ids, chunk.flags, strict=True):
        if flag & start:
            found.append([])
        if flag & inside:
            found[-1].append(token)
    return list(map(spell, found))


def annotate(text, entities=(), phrases=()):
    chunk = Annotator(TOKENIZER, list(entities), list(phrases), turns=False)([text])
    return units(chunk, c.ENTITY_START, c.IN_ENTITY), units(chunk, c.PHRASE_START, c.IN_PHRASE)


def check(chunk, tokenizer=TOKENIZER):
    """What `Corpus` promises, on arrays with or without their closing offsets."""
    flags, continues = chunk.flags, tokenizer.continues[chunk.ids]
    assert not (flags[continues] & c.WORD_START).any()
    assert not ((flags & c.IN_PHRASE > 0) & (flags & c.IN_ENTITY > 0)).any()
    sentences = chunk.sentence_starts[chunk.sentence_starts < len(flags)]
    assert (flags[sentences] & c.WORD_START).all()
    for start, inside in [(c.PHRASE_START, c.IN_PHRASE), (c.ENTITY_START, c.IN_ENTITY)]:
        starts, within = flags & start > 0, flags & inside > 0
        assert (within & (flags & c.WORD_START > 0))[starts].all()
        assert (starts == within)[sentences].all()
        assert np.roll(within, 1)[within & ~starts].all()
        assert (np.roll(within, 1) == within)[continues].all()
    for offsets in (chunk.sentence_starts, chunk.paragraph_starts, chunk.document_starts):
        assert (np.diff(offsets) > 0).all() and offsets[:1].sum() == 0
    assert set(chunk.document_starts) <= set(chunk.paragraph_starts)


def assert_same(one, other):
    for field in fields(c.Corpus):
        assert np.array_equal(getattr(one, field.name), getattr(other, field.name)), field.name


def test_chinese_units():
    entities, phrases = annotate(CHINESE)
    assert {"哈尔滨", "黑龙江", "三体"} <= set(entities)
    assert {"一步之遥", "创业方向"} <= set(phrases)
    assert np.flatnonzero(make(["患者服用阿司匹林"]).flags & c.WORD_START).tolist() == [0, 2, 4]


def test_english_units_and_capitals():
    assert annotate(ENGLISH) == (["bankofengland", "newyork", "newyorker"], ["machinelearning"])
    corpus = make(["The cats, iPhone and Yorker"])
    assert spell(corpus.ids[corpus.flags & c.CAPITALIZED > 0]) == "theyorker"


def test_lexicons_win_overlaps():
    entities, phrases = annotate(CHINESE, ["阿司", "阿司匹林", "马", "林。哈"], ["龙江的省会"])
    assert entities == ["阿司匹林", "哈尔滨", "三体"]
    assert "龙江的省会" in phrases


def test_latin_terms_match_whole_words_in_any_case():
    terms = ["New York", "new", "ｃａｔ", "ork"]
    assert annotate("a new yorker, NEW YORK, cats, a cat", terms)[0] == ["new", "newyork", "cat"]


PIECES = [*CHINESE, *ENGLISH.split(), *" \n\n-·.\u200b\u0301İ한🦩", "哈尔滨", "new york", "。"]
ANNOTATOR = Annotator(
    TOKENIZER, ["尔滨", "new york", "马", "。哈", "-"], ["滨是", "a"], turns=False
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), max_size=4))
def test_promises_hold_on_any_text(texts):
    chunk = ANNOTATOR(texts)
    check(chunk)
    bounds = [*chunk.sentence_starts[chunk.document_starts], len(chunk.ids)]
    expected = [tokens.ids.tolist() for tokens in TOKENIZER.encode(texts) if len(tokens)]
    assert [chunk.ids[a:b].tolist() for a, b in pairwise(bounds)] == expected


def test_boundaries(capsys):
    corpus = make(["他是。他读。\n他是。他读。", "\u200b", "他是。\n他读。\n马上。"])
    assert corpus.sentence_starts.tolist() == list(range(0, 22, 3))
    assert corpus.paragraph_starts.tolist() == [0, 2, 4, 7]
    assert corpus.document_starts.tolist() == [0, 4, 7]
    assert "skipped 1 documents" in capsys.readouterr().err


def test_a_turn_is_one_sentence():
    rows = [{"turns": ["他是。他读。", "马上"]}, {"turns": ["他", "是", "读"]}]
    corpus = c.prepare_dialogues(rows, TOKENIZER, options=OPTIONS)
    assert corpus.sentence_starts.tolist() == [0, 6, 8, 9, 10, 11]
    assert corpus.document_starts.tolist() == corpus.paragraph_starts.tolist() == [0, 2, 5]


@pytest.mark.parametrize(("count", "held"), [(1, 0), (2, 1), (4, 2), (50, 5), (1000, 20)])
def test_split_ignores_order_and_keeps_copies_together(count, held):
    texts = [f"text {n}" for n in range(count)]
    corpus, shuffled = make(texts * 2), make(texts[::-1])
    assert sorted([*corpus.train, *corpus.held_out]) == list(range(2 * count))
    assert len(corpus.held_out) == 2 * held
    assert set(corpus.held_out % count) == set(count - 1 - shuffled.held_out)


def test_a_store_is_reused_only_while_its_inputs_are_unchanged(tmp_path, cache, capsys):
    path, terms = tmp_path / "a.txt", tmp_path / "terms.txt"

    def fingerprint(text="a b", term="a", tokenizer=TOKENIZER, kind="lexicons"):
        path.write_text(text)
        terms.write_text(term)
        keywords = {kind: [terms], "options": OPTIONS, "cache": cache}
        return c.prepare_corpus([path], tokenizer, **keywords).fingerprint

    assert fingerprint() == fingerprint()
    assert capsys.readouterr().err.count("Preparing") == 1
    others = [fingerprint(text="a c"), fingerprint(term="b"), fingerprint(kind="phrases")]
    others.append(fingerprint(tokenizer=add_terms(TOKENIZER, ["三体"])[0]))
    assert len({fingerprint(), *others}) == 5
    assert sys.platform == "win32" or (cache / "corpora").stat().st_mode & 0o077 == 0


def test_newer_and_damaged_stores_are_refused(cache):
    folder = cache / "corpora" / make([CHINESE], cache=cache).fingerprint
    (folder / "ids").write_bytes(b"1234")
    with pytest.raises(BernieError, match="damaged"):
        make([CHINESE], cache=cache)
    (folder / "corpus.json").write_text(json.dumps({"version": 99}))
    with pytest.raises(BernieError, match="newer Bernie"):
        make([CHINESE], cache=cache)


TERMS = st.lists(st.text("aAb 北\U00020000", max_size=4), max_size=8)


@settings(derandomize=True, deadline=None, database=None)
@given(TERMS, TERMS, st.text("aAb \n北\U00020000", max_size=30))
def test_the_lexicon_finds_what_a_plain_search_does(entities, phrases, text):
    kinds = {term.lower(): term in entities for term in phrases + entities if term}
    places = range(len(text))
    expected = {
        (at, at + len(term), kind)
        for term, kind in kinds.items()
        for at in places
        if text.lower().startswith(term, at)
    }
    found = np.transpose(Lexicon(entities, phrases).find(text, np.array(places, dtype=int)))
    assert sorted(map(tuple, found.tolist())) == sorted(expected)


def test_a_store_that_an_earlier_release_kept_is_used_and_pointed_out(cache, monkeypatch, capsys):
    kept = make([CHINESE], cache=cache)
    assert_same(kept, make([CHINESE]))
    capsys.readouterr()
    monkeypatch.setenv("BERNIE_CACHE", str(cache))
    before = set(cache.rglob("*"))
    assert_same(kept, make([CHINESE]))
    notes = capsys.readouterr().err
    assert "Preparing" not in notes and f"{cache / 'corpora'} holds the text" in notes
    make([ENGLISH])
    assert set(cache.rglob("*")) == before


def test_a_failure_leaves_no_store(cache):
    with pytest.raises(BernieError, match="no text"):
        make([" ", "\u200b"], cache=cache)
    assert not list(cache.glob("corpora/*/"))


def test_an_unusable_folder_is_named(tmp_path):
    (tmp_path / "scratch").write_text("a file")
    with pytest.raises(BernieError, match="BERNIE_CACHE"):
        make([CHINESE])
    with pytest.raises(BernieError, match="--corpus-cache"):
        make([CHINESE], cache=tmp_path / "scratch")
    with pytest.raises(BernieError, match="would be read as text"):
        c.prepare_corpus([tmp_path], TOKENIZER, options=OPTIONS, cache=tmp_path / "kept")


@pytest.mark.parametrize("kept", [True, False], ids=["in a folder", "under torchrun"])
def test_callers_at_the_same_time_prepare_once(cache, capsys, monkeypatch, kept):
    if not kept and sys.platform != "linux":
        pytest.skip("only Linux shares files that have no name")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "3")
    monkeypatch.setenv("MASTER_PORT", f"test-{os.getpid()}")
    with ThreadPoolExecutor(3) as pool:
        each = partial(make, cache=cache if kept else None)
        first, _, last = pool.map(each, [[CHINESE, ENGLISH] * 200] * 3)
    assert_same(first, last)
    assert capsys.readouterr().err.count("Preparing") == 1


def test_the_pool_gives_the_same_store_from_an_unguarded_script(tmp_path, cache, monkeypatch):
    texts = [f"{CHINESE}{n}\n{ENGLISH}" for n in range(40)]
    script = tmp_path / "script.py"
    script.write_text(
        "from bernie.data.corpus import prepare\n"
        "from bernie.data.tokenizer import Tokenizer, TokenizerSettings\n"
        "from bernie.options import ReadOptions\n"
        "print('ran')\n"
        "prepare._CHUNK_BYTES = 500\n"
        f"tokenizer = Tokenizer({TOKENIZER.vocabulary!a}, TokenizerSettings())\n"
        f"rows = [dict(text=text) for text in {texts!a}]\n"
        f"prepare.prepare_corpus(rows, tokenizer, options=ReadOptions(), cache={str(cache)!a})\n"
    )
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    assert subprocess.check_output([sys.executable, script], text=True) == "ran\n"
    monkeypatch.setattr(prepare, "_in_pool", None)  # a small corpus starts none
    alone = make(texts)
    assert_same(alone, c.open_store(cache / "corpora" / alone.fingerprint, alone.name))


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_kill_while_preparing_leaves_neither_files_nor_workers(tmp_path):
    code = (
        "import os\n"
        "from bernie.data.corpus import prepare\n"
        "from bernie.data.tokenizer import SPECIAL_TOKENS, Tokenizer, TokenizerSettings\n"
        "from bernie.options import ReadOptions\n"
        "prepare._CHUNK_BYTES = 1\n"
        "prepare._report = lambda done, *_, **__: (next(done), os.kill(os.getpid(), 9))\n"
        "tokenizer = Tokenizer(list(SPECIAL_TOKENS), TokenizerSettings())\n"
        "prepare.prepare_corpus([dict(text='a')] * 20, tokenizer, options=ReadOptions())\n"
    )
    settings = os.environ | {"TMPDIR": str(tmp_path), "LOKY_MAX_CPU_COUNT": "1"}
    # The pipe closes once every process that inherited it has ended.
    with subprocess.Popen(
        [sys.executable, "-c", code], env=settings, stderr=subprocess.PIPE
    ) as run:
        assert run.wait() == -9
        run.communicate(timeout=120)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize("folder", ["sogou-news", "wikipedia-en"])
def test_promises_hold_on_real_text(shared, folder):
    texts = list(islice(c.read_documents([shared / "data" / folder], OPTIONS), 6))
    tokenizer = train_vocabulary(texts, 3000)
    corpus = make(
        texts,
        tokenizer,
        lexicons=[shared / "data" / "thuocl" / "THUOCL_caijing.txt"],
    )
    check(corpus, tokenizer)
    assert 0.03 < (corpus.flags & c.IN_ENTITY > 0).mean() < 0.4


def test_another_pair_column_makes_another_store():
    rows = [{"a": "他是", "b": "马上", "c": "三体"}]
    for column, text in [("b", "他是马上"), ("c", "他是三体")]:
        options = ReadOptions(text_column="a", pair_column=column)
        assert spell(c.prepare_corpus(rows, TOKENIZER, options=options).ids) == text


@pytest.mark.parametrize(("term", "occurs"), [("阿司匹林", True), ("布洛芬", False)])
def test_terms_are_utf8_and_said_to_be_absent(tmp_path, capsys, term, occurs):
    (path := tmp_path / "a.txt").write_bytes(CHINESE.encode("gb18030"))
    (terms := tmp_path / "terms.txt").write_bytes(term.encode())
    c.prepare_corpus([path], TOKENIZER, lexicons=[terms], options=ReadOptions(encoding="gb18030"))
    assert ("none of the listed terms" not in capsys.readouterr().err) == occurs
