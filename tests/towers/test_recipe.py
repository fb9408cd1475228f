"""The ernie-3.0 recipe and what its models can do, through the public functions."""

import json

import numpy as np
import pytest
from helpers import filler, reviews, save_tiny, tiny_tokenizer
from labelled_files import read_labelled

import bernie
from bernie import BernieError
from bernie.checkpoint.load import load_checkpoint
from bernie.cli import main
from bernie.data.corpus import prepare_corpus
from bernie.data.triples import align, read_triples
from bernie.options import ReadOptions
from bernie.training.method import BERT
from bernie.training.step import Learner

PEOPLE, PLACES, VERBS = (
    ["张三", "李四", "王五"],
    ["北京", "上海", "深圳", "成都"],
    {"住": "住在", "去": "去"},
)
REFRAIN = "今天天气很好。"


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """Each document states facts, each followed by one refrain."""
    work, generator = tmp_path_factory.mktemp("work"), np.random.default_rng(0)
    facts = [(person, verb, place) for person in PEOPLE for verb in VERBS for place in PLACES]
    documents = [
        "".join(
            f"{a}{b}{c}{filler(generator, 1, 3)}。{REFRAIN}"
            for a, b, c in generator.choice(facts, 4)
        )
        for _ in range(200)
    ]
    (work / "corpus.jsonl").write_text("".join(json.dumps({"text": d}) + "\n" for d in documents))
    (work / "triples.tsv").write_text(
        "".join(f"{a}\t{VERBS[b]}\t{c}\n" for a, b, c in facts[::5]), "utf-8"
    )
    save_tiny(work / "encoder", layers=3, spread=0.05)
    return work


@pytest.fixture(scope="module")
def trained(work):
    options = {"steps": 210, "batch_size": 8, "lr": 4e-3, "max_length": 24}
    start = {"model": work / "encoder", "recipe": "ernie-3.0", "triples": work / "triples.tsv"}
    return bernie.pretrain(work / "corpus.jsonl", out=work / "towers", **start, **options)


def test_it_continues_a_text_and_has_low_perplexity(trained, work, capsys):
    prompt = f"张三住北京了。{REFRAIN}" * 5 + "李四去上海的。今天"
    assert trained.generate(prompt, max_new_tokens=5) == "天气很好。"
    assert trained.generate([prompt, "王五去成都的。今"], max_new_tokens=2, beams=3) == [
        "天气",
        "天天",
    ]
    assert list(trained.stream_text(prompt, max_new_tokens=2)) == ["天", "气"]
    main(["generate", str(work / "towers"), "--text", prompt, "--max-new-tokens", "3"])
    assert capsys.readouterr().out == "天气很\n"
    scores = trained.evaluate(work / "corpus.jsonl")
    assert scores["examples"] == 200
    assert scores["perplexity"] < 4
    assert scores["masked_tokens"] == pytest.approx(0.15 * scores["tokens"], rel=0.1)


def test_going_on_keeps_the_generation_tower_only_if_it_is_trained(trained, work, tmp_path):
    for recipe, sides in [(None, 2), ("bert", 1)]:
        options = {"recipe": recipe, "steps": 2, "out": tmp_path / str(sides)}
        spec = bernie.pretrain(work / "corpus.jsonl", model=trained, **options).spec
        assert (len(spec.towers.sides), "lm" in spec.heads) == (sides, sides == 2)
        assert spec.towers.chunk == 24


def test_it_ranks_relations_whatever_the_objective_is_called(work, tmp_path, capsys):
    (tmp_path / "recipe.toml").write_text(
        "[towers]\n[objectives.facts]\nrelation_share = 1\n"
        'class = "bernie.objectives.knowledge_text:KnowledgeText"'
    )
    options = {
        "recipe": tmp_path / "recipe.toml",
        "steps": 100,
        "lr": 5e-3,
        "out": tmp_path / "out",
    }
    trained = bernie.pretrain(
        work / "corpus.jsonl", model=work / "encoder", triples=work / "triples.tsv", **options
    )
    asked, run = set(), trained.backend.run
    trained.backend.run = lambda batch, head: asked.add(batch[0].task_id) or run(batch, head)
    for head, relation, tail in read_triples(work / "triples.tsv"):
        ranked = trained.rank_relations(head, tail, f"{head}{relation[0]}{tail}的。")
        assert ranked[0]["relation"] == relation
        assert sum(entry["score"] for entry in ranked) == pytest.approx(1)
    assert asked == {trained.spec.task_ids["facts"]} == {1}
    main(["relations", str(tmp_path / "out"), "--head", "张三", "--tail", "北京"])
    assert len(capsys.readouterr().out.splitlines()) == 2


@pytest.mark.parametrize("share", [1, 0])
def test_a_frozen_trunk_stays_as_it_is_whether_or_not_its_outputs_fit(
    trained, work, tmp_path, monkeypatch, share
):
    monkeypatch.setattr("bernie.training.frozen_trunk.MEMORY_SHARE", share)
    options = {"freeze_trunk": True, "steps": 60, "lr": 5e-3, "batch_size": 16}
    model = bernie.finetune(reviews(100), model=work / "towers", out=tmp_path, **options)
    before, after = load_checkpoint(work / "towers").weights, load_checkpoint(tmp_path).weights
    for name, tensor in after.items():
        if name.startswith(("embeddings.", "blocks.", "towers.")):
            assert tensor.equal(before[name]) != name.startswith("towers.understanding.")
    assert model.evaluate(reviews(100))["accuracy"] > 0.9
    with pytest.raises(BernieError, match="cannot generate"):
        model.generate("好")


def test_it_learns_to_write_a_target_from_a_pair(trained, work, tmp_path):
    generator = np.random.default_rng(0)
    rows = [
        {"text": filler(generator, 3, 30), "pair": place, "target": f"谁在{place}？"}
        for place in PLACES * 40
    ]
    options = {"task": "generate", "steps": 120, "lr": 5e-3, "dev": rows[:8]}
    model = bernie.finetune(rows, model=work / "towers", out=tmp_path, **options)
    assert model.predict([("的是", "上海")]) == [{"output": "谁在上海？"}]
    assert model.generate(("的是", "深圳"), beams=2) == "谁在深圳？"
    assert model.evaluate(rows[:20])["rouge_l"] > 0.95


def test_from_scratch_is_progressive_and_says_what_it_leaves_out(
    work, tmp_path, monkeypatch, capsys
):
    seen, real = [], Learner.step

    def step(self, sequences, lr, dropout):
        if "mlm" in sequences[0].targets:
            seen.append((len(sequences), max(map(len, sequences)), lr))
        loss = real(self, sequences[:1], lr, dropout)
        assert self.network.blocks[0].rate == pytest.approx(0.1 * dropout)
        assert dropout == pytest.approx(lr / 1e-3) or dropout == 1
        return loss

    monkeypatch.setattr(Learner, "step", step)
    monkeypatch.setattr("bernie.training.job.WARMUP_SHARE", 0.75)
    # A resumed run may have dropout, which then rises too.
    monkeypatch.setattr("bernie.training.pretraining_defaults.SCRATCH", BERT)
    options = {"steps": 24, "batch_size": 18, "max_length": 64, "lr": 1e-3}
    model = bernie.pretrain(
        work / "corpus.jsonl", size="tiny", recipe="ernie-3.0", out=tmp_path, **options
    )
    assert "Leaving out knowledge-text: it needs --triples" in capsys.readouterr().err
    assert (
        seen[0][:2] <= (1, 16) and seen[-1][0] == 18 and max(length for _, length, _ in seen) > 32
    )
    assert (model.spec.encoder.pre_norm, model.spec.towers.chunk) == (True, 64)


def test_document_lm_covers_each_document_once_in_order(work):
    documents = [filler(np.random.default_rng(n), 9 * n + 5, 9 * n + 9) + str(n) for n in range(10)]
    rows = [{"text": text} for text in documents]
    examples = bernie.inspect(
        rows, model=work / "encoder", objective="document-lm", count=200, max_length=8
    )
    for example in examples:
        assert example["tokens"][1:] == example["next"][:-1]
        assert len(example["tokens"]) <= 32
        assert "[SEP]" not in example["tokens"] and "[CLS]" not in example["next"]
        read = "".join([example["tokens"][0], *example["next"]]).replace("##", "")
        assert any(read in f"[CLS]{text}[SEP]" for text in documents)
    distinct = {(*example["tokens"], *example["next"]) for example in examples}
    tokens, ends = sum(map(len, distinct)) / 2, sum(own[-1] == "[SEP]" for own in distinct)
    corpus = prepare_corpus(rows, tiny_tokenizer(), options=ReadOptions())
    lengths = np.diff(corpus.sentence_starts[corpus.document_starts])[corpus.train]
    assert (tokens, ends) == (lengths.sum() + len(lengths), len(lengths))


def test_knowledge_text_masks_the_relation_or_words_of_a_sentence_with_both_ends(work):
    triples = read_triples(work / "triples.tsv")
    data = {"model": work / "encoder", "triples": work / "triples.tsv"}
    examples = bernie.inspect(work / "corpus.jsonl", objective="knowledge-text", count=300, **data)
    relations = 0
    for example in examples:
        fact, sentence, _ = "".join(example["tokens"][1:]).split("[SEP]")
        assert any(fact == "".join(t) and t[0] in sentence and t[2] in sentence for t in triples)
        border = example["tokens"].index("[SEP]")
        if any(place < border for place in example["masked"]):
            relations += 1
            assert example["masked"] == [3]
            assert example["inputs"] == [*example["tokens"][:3], "[MASK]", *example["tokens"][4:]]
        else:
            assert example["inputs"][:border] == example["tokens"][:border]
    assert 120 < relations < 180


@pytest.mark.parametrize("seed", range(5))
def test_alignment_equals_a_search_of_every_sentence(seed):
    generator, tokenizer = np.random.default_rng(seed), tiny_tokenizer()
    words = ["北京", "北京大", "京", "ab", "abc", "张三"]
    sentences = [" ".join(generator.choice(words, 3)) + "。" for _ in range(40)]
    triples = sorted({(a, "r", b) for a, b in generator.choice(words, (12, 2)).tolist()})
    corpus = prepare_corpus([{"text": s} for s in sentences], tokenizer, options=ReadOptions())

    def places(word, sentence):
        ids, own = (
            tokenizer.encode([sentence])[0].ids.tolist(),
            tokenizer.encode([word])[0].ids.tolist(),
        )
        found = [i for i in range(len(ids)) if ids[i : i + len(own)] == own]
        return [
            set(range(i, i + len(own))) for i in found if not tokenizer.continues[ids[i + len(own)]]
        ]

    expected = [
        number
        for number, sentence in enumerate(sentences)
        for head, _, tail in triples
        if any(not a & b for a in places(head, sentence) for b in places(tail, sentence))
    ]
    assert align(triples, corpus, tokenizer).mentions[:, 0].tolist() == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "\ufeffHead\tRelation\tTail\r\n张三\t住在\t北京\r\n\r\n"),
        ("a.jsonl", '{"head": "张三", "relation": "住在", "tail": "北京"}\n'),
        ("a.jsonl", '{"tokens": ["a", "b", "c"], "triples": [["张三", "住在", "北京"]]}'),
        ("a.jsonl", '{"head": "张三", "relation": "住在", "tail": ["北京"]}'),
        ("a.jsonl", '["张三", "住在", "北京"]\n["张三", "住在", "北京"]\n'),
        (
            "a.json",
            '{"spo": [{"subject": "张三", "predicate": "住在", "object": {"@value": "北京"}}]}',
        ),
        ("a.json", '{\n"张三": [\n["张三", "住在", "北京"]]}'),
    ],
)
def test_layouts_of_triples(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_triples(tmp_path / name) == [("张三", "住在", "北京")]


def test_public_triples_and_questions_open(shared):
    assert len(read_triples(shared / "data/kdconv/travel/kb_travel.json")) == pytest.approx(
        10968, abs=10
    )
    assert len({r for _, r, _ in read_triples(shared / "data/cmeie/CMeIE_dev.json")}) == 44
    path = shared / "data/ernie-kit/question-generation/dev.tsv"
    records = read_labelled(path, ReadOptions(), "generate").records
    assert (len(records), records[0].pair) == (1628, "XPE")
    assert read_labelled(path, ReadOptions(), "generate", pair=True).records == records


def test_clear_errors(work, tmp_path):
    with pytest.raises(BernieError, match="cannot generate"):
        bernie.load(work / "encoder").generate("好")
    with pytest.raises(BernieError, match="knows no relations"):
        bernie.load(work / "encoder").rank_relations("a", "b")
    start = {"model": work / "encoder", "out": tmp_path / "out"}
    for options in ({"freeze_trunk": True}, {"task": "generate"}):
        with pytest.raises(BernieError, match="is a plain encoder"):
            bernie.finetune(reviews(20), **start, **options)
    for content, message in [("酒店\t在\t早餐\n", "No sentence"), ("a\tb\n", "line 1: 2 cells")]:
        (tmp_path / "t.tsv").write_text(content, "utf-8")
        with pytest.raises(BernieError, match=message):
            bernie.pretrain(
                work / "corpus.jsonl", recipe="ernie-3.0", triples=tmp_path / "t.tsv", **start
            )
    assert not (tmp_path / "out").exists()
