"""A folder's tokenizer means what it means to transformers, also after Bernie has saved it."""

import json

import pytest
import tokenizers
import transformers as hf
from helpers import VOCABULARY
from tiny_tokenizers import KINDS, TEXT, tokenizer_of
from tokenizers import AddedToken, normalizers, pre_tokenizers, processors

from bernie.checkpoint.files import ModelFiles
from bernie.checkpoint.vocab import read_tokenizer, read_vocabulary, write_tokenizer
from bernie.errors import BernieError

TEXTS = [TEXT, "  sing ing Sing\nfoo-bar 2024 ½ ﬁ", "👩‍👩‍👧 Ångström's 好\t差 ", "a b " * 300]
ROLES = {f"{role}_token": f"[{role.upper()}]" for role in ("pad", "unk", "cls", "sep", "mask")}


def read(folder, **options):
    return read_tokenizer(ModelFiles(folder), **options)


def assert_same(ours, theirs):
    for text, tokens in zip(TEXTS, ours.encode(TEXTS), strict=True):
        assert ours.join([tokens.ids]).ids.tolist() == theirs(text).input_ids
        pair, wanted = ours.join([tokens.ids, tokens.ids]), theirs(text, text)
        assert pair.ids.tolist() == wanted.input_ids
        assert pair.type_ids.tolist() == wanted.get("token_type_ids", [0] * len(pair))
    assert (ours.pad, ours.mask) == (theirs.pad_token_id, theirs.mask_token_id)


def assert_round_trip(source, out):
    ours, theirs = read(source), hf.AutoTokenizer.from_pretrained(source)
    assert_same(ours, theirs)
    out.mkdir()
    write_tokenizer(ours, 512, out)
    assert_same(read(out), theirs)
    assert_same(ours, hf.AutoTokenizer.from_pretrained(out))
    return ours


def bert():
    return hf.BertTokenizer(vocab={token: i for i, token in enumerate(VOCABULARY)})


def save_generic(backend, folder):
    names = ["input_ids", "token_type_ids", "attention_mask"]
    generic = hf.PreTrainedTokenizerFast(tokenizer_object=backend, model_input_names=names, **ROLES)
    generic.save_pretrained(folder)


def test_custom_steps_are_kept_and_stored_truncation_is_not(tmp_path):
    backend = bert().backend_tokenizer
    backend.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Replace("-", "")])
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    backend.enable_truncation(8)
    backend.enable_padding(length=700)
    save_generic(backend, tmp_path)
    tokenizer = assert_round_trip(tmp_path, tmp_path / "out")
    assert tokenizer.sep not in tokenizer.encode(["a [SEP] b"])[0].ids


def test_added_tokens_keep_their_settings(tmp_path):
    theirs = bert()
    added = AddedToken("ing", single_word=True), AddedToken("\n", normalized=False)
    theirs.add_tokens([*added, AddedToken("Sing", normalized=False), "foo-bar"])
    theirs.save_pretrained(tmp_path)
    tokenizer = assert_round_trip(tmp_path, tmp_path / "out")
    assert read_vocabulary(tmp_path / "out" / "vocab.txt").index("Sing") == tokenizer.ids["Sing"]


@pytest.mark.parametrize("file", ["tokenizer_config.json", "special_tokens_map.json"])
def test_additional_special_tokens_are_never_read_or_drawn(tmp_path, file):
    (tmp_path / "vocab.txt").write_text("\n".join([*VOCABULARY, "[e1]"]), "utf-8")
    (tmp_path / file).write_text(json.dumps({"additional_special_tokens": ["[e1]"]}))
    tokenizer = read(tmp_path)
    assert len(VOCABULARY) not in [*tokenizer.ordinary_ids, *tokenizer.encode(["a [e1]"])[0].ids]


def test_an_added_token_keeps_its_id_after_a_repeated_entry(tmp_path):
    (tmp_path / "vocab.txt").write_text("\n".join([*VOCABULARY, "a"]), "utf-8")
    (tmp_path / "added_tokens.json").write_text(json.dumps({"x-y": len(VOCABULARY) + 1}))
    assert read(tmp_path).encode(["a x-y"])[0].ids.tolist() == [len(VOCABULARY) + n for n in (0, 1)]


def test_a_model_with_one_token_type_gets_only_that(tmp_path):
    bert().save_pretrained(tmp_path)
    write_tokenizer(tokenizer := read(tmp_path, types=1), 512, tmp_path)
    assert not tokenizer.join([[7], [8]]).type_ids.any()
    assert_same(tokenizer, hf.AutoTokenizer.from_pretrained(tmp_path))


@pytest.mark.parametrize("kind", KINDS)
def test_other_kinds_reopen(tmp_path, kind):
    write_tokenizer(tokenizer_of(kind), 512, tmp_path)
    assert assert_round_trip(tmp_path, tmp_path / "out").special == tokenizer_of(kind).special


@pytest.mark.parametrize("prefix", [False, True])
def test_byte_level_files_without_tokenizer_json(tmp_path, prefix):
    tokenizer_of("byte-level").backend.model.save(str(tmp_path))
    config = {"tokenizer_class": "RobertaTokenizer", "add_prefix_space": prefix}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    assert_round_trip(tmp_path, tmp_path / "out")


def test_what_cannot_be_followed_is_refused_by_name(tmp_path):
    (tmp_path / "sentencepiece.bpe.model").touch()
    with pytest.raises(BernieError, match=r"has no tokenizer\.json"):
        read(tmp_path)
    backend = tokenizers.Tokenizer.from_str(bert().backend_tokenizer.to_str())
    backend.post_processor = processors.TemplateProcessing(
        "$A [CLS]", "$A $B [CLS]", [("[CLS]", VOCABULARY.index("[CLS]"))]
    )
    save_generic(backend, tmp_path)
    with pytest.raises(BernieError, match=r"post_processor in tokenizer\.json writes a \[CLS\]"):
        read(tmp_path)


@pytest.mark.hub
@pytest.mark.parametrize(
    "name",
    [
        "FacebookAI/roberta-base",
        "FacebookAI/xlm-roberta-base",
        "sentence-transformers/all-mpnet-base-v2",
        "answerdotai/ModernBERT-base",
    ],
)
def test_released_tokenizers(name):
    files = ModelFiles(name)
    assert_same(read_tokenizer(files), hf.AutoTokenizer.from_pretrained(files.folder))
