"""What fine-tuning remembers, refuses, shows and counts, with no option given."""

import json
import shutil
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from helpers import reviews, tiny_tokenizer

import bernie
from bernie import BernieError
from bernie.checkpoint.load import load_checkpoint
from bernie.data.unreadable import require_readable
from bernie.training.step import Learner

SHORT = {"steps": 2, "batch_size": 4}
UNKNOWN = "龘靐齉爩鱻麤"


def table(path, rows, header=True):
    frame = pd.DataFrame(rows)
    writers = {
        ".csv": lambda: frame.to_csv(path, index=False, header=header),
        ".xlsx": lambda: frame.to_excel(path, index=False),
        ".parquet": lambda: frame.to_parquet(path),
        ".jsonl": lambda: frame.to_json(path, orient="records", lines=True),
    }
    writers[path.suffix]()
    return path


def with_decoys(rows):
    """`text` and `label` are there, but say nothing."""
    return [
        {
            "text": "他的",
            "label": ["pos", "neg"][n // 2 % 2],
            "memo": r["text"],
            "verdict": r["label"],
        }
        for n, r in enumerate(rows)
    ]


@pytest.fixture(scope="module")
def by_memo(tiny_model, tmp_path_factory):
    out, options = tmp_path_factory.mktemp("memo"), {"steps": 80, "lr": 3e-3, "batch_size": 16}
    columns = {"text_column": "memo", "label_column": "verdict"}
    bernie.finetune(with_decoys(reviews(200)), model=tiny_model, out=out, **columns, **options)
    return bernie.load(out)


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".parquet", ".jsonl"])
def test_the_columns_are_remembered(by_memo, tmp_path, ending):
    rows = reviews(20, seed=1)
    labels, path = [row["label"] for row in rows], table(tmp_path / f"a{ending}", with_decoys(rows))
    assert by_memo.evaluate(path)["accuracy"] == 1
    assert by_memo.evaluate(path, label_column="label")["accuracy"] == 0.5
    alone = table(tmp_path / f"b{ending}", [{"memo": row["text"]} for row in rows])
    for data in (path, alone, with_decoys(rows)):
        assert [result["label"] for result in by_memo.predict(data)] == labels


def test_further_fine_tuning_uses_them(by_memo, tmp_path):
    model = bernie.finetune(with_decoys(reviews(20)), model=by_memo, out=tmp_path, **SHORT)
    assert model.spec.columns == {"text": "memo", "label": "verdict"}


@pytest.mark.parametrize("in_place", [False, True])
def test_they_outlast_a_save_by_transformers(by_memo, tmp_path, in_place):
    if in_place:
        shutil.copytree(by_memo, tmp_path, dirs_exist_ok=True)
    for kind in (transformers.AutoModelForSequenceClassification, transformers.AutoTokenizer):
        kind.from_pretrained(by_memo.name).save_pretrained(tmp_path)
    again = bernie.load(tmp_path)
    assert again.evaluate(with_decoys(reviews(20, seed=1)))["accuracy"] == 1
    assert again.spec.task == by_memo.spec.task  # with its pooling over windows


def test_a_file_without_those_columns_is_read_as_usual(by_memo, tmp_path):
    rows = reviews(20, seed=1)
    assert by_memo.evaluate(table(tmp_path / "a.csv", rows))["accuracy"] == 1
    assert len(by_memo.predict(table(tmp_path / "b.csv", rows, header=False))) == 20


def test_numbered_columns_are_remembered_for_files_of_that_width(tiny_model, tmp_path):
    path = table(tmp_path / "a.csv", with_decoys(reviews(200)), header=False)
    options = {"text_column": "3", "label_column": "4", "steps": 80, "lr": 3e-3, "batch_size": 16}
    model = bernie.finetune(path, model=tiny_model, out=tmp_path / "out", **options)
    assert model.evaluate(path)["accuracy"] == 1
    assert model.evaluate(table(tmp_path / "b.csv", reviews(20), header=False))["accuracy"] == 1


def test_a_conll_files_column_is_remembered(tiny_model, tmp_path):
    (path := tmp_path / "a.conll").write_text("北 B-X B-Y\n京 I-X O\n好 O O\n\n" * 9, "utf-8")
    options = {"dev": path, "label_column": "2", **SHORT}
    model = bernie.finetune(path, model=tiny_model, out=tmp_path / "out", **options)
    assert model.evaluate(path) == model.evaluate(path, label_column="2")


def test_unreadable_files_are_refused_by_name(by_memo, tiny_model, tmp_path):
    foreign = [{"text": f"{UNKNOWN}，，，，，，，{n % 10}", "label": "pos"} for n in range(9)]
    foreign[0]["label"] = "neg"
    path, out = table(tmp_path / "foreign.csv", foreign), tmp_path / "out"
    for job in (
        lambda: bernie.finetune(path, model=tiny_model, out=out),
        lambda: bernie.finetune(reviews(20), dev=path, model=tiny_model, out=out),
        lambda: bernie.pretrain(path, model=tiny_model, out=out),
        lambda: by_memo.evaluate(path),
    ):
        with pytest.raises(BernieError, match=r"(?s)foreign\.csv: 86% .*--encoding FILE="):
            job()
        assert not out.exists()


@pytest.mark.parametrize("seed", range(8))
def test_a_file_is_judged_by_all_of_its_characters(seed):
    generator = np.random.default_rng(seed)
    lengths = generator.geometric(generator.choice([0.2, 0.01, 0.001]), (2, 300)) * [[3], [1]]
    for most, least, refused in [("好", "龘", False), ("龘", "好", True)]:
        texts = [[most * n for n in lengths[0]], [least * n for n in lengths[1]]]
        for order in (np.ravel(texts), np.ravel(texts)[::-1], np.ravel(texts, "F")):
            with pytest.raises(BernieError, match="unknown") if refused else nullcontext():
                require_readable("a", map(str, order), tiny_tokenizer())


def test_a_corpus_is_judged_beyond_its_start_and_over_its_short_files(tiny_model, tmp_path):
    readable = "他在北京。\n\n" * 3000
    (tmp_path / "late.txt").write_text(readable + f"{UNKNOWN}\n\n" * 9000, "utf-8")
    (folder := tmp_path / "short").mkdir()
    for number, text in enumerate([readable, *[UNKNOWN * 100] * 90]):
        (folder / f"{number}.txt").write_text(text, "utf-8")
    for corpus in (tmp_path / "late.txt", folder):
        with pytest.raises(BernieError, match=f"{corpus.name}: .* unknown"):
            bernie.pretrain(corpus, model=tiny_model, out=tmp_path / "out")


def test_a_zero_may_be_the_outside_tag(tiny_model, tmp_path):
    sentences = "".join(f"张\tB-PER\n在\t0\n{n}\t0\n京\tB-LOC\n\n" for n in range(9))
    (path := tmp_path / "a.tsv").write_text(f"word\ttag\n{sentences}", "utf-8")
    model = bernie.finetune(path, model=tiny_model, out=tmp_path / "out", **SHORT)
    assert model.task.known_labels() == ["LOC", "PER"]


def test_a_label_column_that_is_mostly_a_word_is_not_dropped(tiny_model, tmp_path):
    cells = ["0", "1", "unsure", "unsure", "unsure"]
    rows = [{"text": f"好{n}", "a": n % 2, "b": n // 2 % 2, "c": cells[n % 5]} for n in range(20)]
    with pytest.raises(BernieError, match="line 4: 'unsure' stands in 'c'"):
        bernie.finetune(
            table(tmp_path / "a.csv", rows),
            model=tiny_model,
            out=tmp_path / "out",
            task="multilabel",
        )


def test_a_dev_file_in_another_encoding_needs_its_own(tiny_model, tmp_path):
    lines = "text,label\n" + "房间干净服务热情,a\n房间脏了服务冷淡,b\n" * 5
    train, dev = tmp_path / "train.csv", tmp_path / "dev.csv"
    train.write_text(lines, "gb18030")
    dev.write_text(lines, "utf-8")
    options = {"dev": dev, "model": tiny_model, "out": tmp_path / "out", **SHORT}
    with pytest.raises(BernieError, match=r"dev\.csv: .*unknown"):
        bernie.finetune(train, encoding="gb18030", **options)
    model = bernie.finetune(train, encoding=["gb18030", f"{dev}=utf-8"], **options)
    assert model.task.spec.labels == ("a", "b")


def test_only_unreadable_records_are_marked(by_memo):
    texts = [
        "",
        "好",
        UNKNOWN,
        f"他的是在了好的{UNKNOWN}",
        f"好{UNKNOWN}！！！！！！！",
        "好" * 999,
    ]
    expected = [None, None, True, None, True, None]
    for results in (by_memo.predict(texts), by_memo.stream_embeddings(texts)):
        assert [result.get("unreadable") for result in results] == expected


def test_examples_are_shown_with_their_gold(tiny_model, tmp_path, capsys):
    rows = [{"text": f"{n}在北京\x1b", "entities": [[2, 4, "LOC"]] * (n > 0)} for n in range(9)]
    bernie.finetune(rows, dev=rows[3:4], model=tiny_model, out=tmp_path, **SHORT)
    notes = capsys.readouterr().err
    assert "record 1: '0在北京\\x1b' -> nothing\n  record 2: '1在北京\\x1b' -> LOC '北京'" in notes
    assert "record 1: '3在北京\\x1b' -> LOC '北京'" in notes


def test_only_a_new_head_takes_the_tenfold_rate(by_memo, tmp_path):
    """Adam's first step moves each weight by its rate."""
    renamed = [row | {"label": row["label"].upper()} for row in reviews(20)]
    flipped = [row | {"label": "pos" if row["label"] == "neg" else "neg"} for row in reviews(20)]
    moved = []
    for rows, before in [
        (flipped, load_checkpoint(by_memo).weights["heads.task.bias"]),
        (renamed, 0),
    ]:
        bernie.finetune(rows, model=by_memo, out=tmp_path, steps=1, lr=1e-3, overwrite=True)
        moved.append((load_checkpoint(tmp_path).weights["heads.task.bias"] - before).abs().max())
    assert moved == pytest.approx([1e-3, 1e-2], rel=0.02)


@pytest.fixture
def spoiled(tiny_model, tmp_path, monkeypatch):
    """Trains for 40 steps, of which some have an infinite gradient under a finite loss."""

    def spoiled(bad_steps):
        real, steps = Learner.update, iter(range(1, 99))

        def update(self, gradients):
            if next(steps) in bad_steps:
                gradients[0].fill_(torch.inf)
            real(self, gradients)

        monkeypatch.setattr(Learner, "update", update)
        bernie.finetune(reviews(20), model=tiny_model, out=tmp_path, steps=40)

    return spoiled


def test_a_few_skipped_steps_are_counted(spoiled, tmp_path, capsys):
    spoiled({3, 9})
    assert "2 of the steps were skipped" in capsys.readouterr().err
    lines = map(json.loads, (tmp_path / "metrics.jsonl").read_text().splitlines())
    assert [line["skipped"] for line in lines if line["step"] == 40 and "loss" in line] == [2]


def test_many_skipped_steps_save_no_model(spoiled, tmp_path):
    with pytest.raises(BernieError, match="not finite in 3 of the first 3 steps"):
        spoiled(range(99))
    assert not (tmp_path / "model.safetensors").exists()
