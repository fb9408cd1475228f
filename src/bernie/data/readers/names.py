"""The usual English and Chinese names of columns, in the form that `fold` gives them."""

import re
import unicodedata


def fold(name: object) -> str:
    """Drop what varies between spellings of a name: case, width, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _numbered(*marks: str) -> frozenset[str]:
    stems = _names("text sentence sent question query string title 文本 句子 问题 问句")
    return frozenset(name for s in stems for m in marks for name in (s + m, m + s))


TEXT = _names(
    "text texts sentence content review reviews reviewtext comment comments commenttext title"
    " headline body document doc tweet message utterance abstract description input sms phrase"
    " 文本 文本内容 内容 正文 句子 语句 评论 评论内容 评价内容 标题 摘要 描述"
)
FIRST = _numbered("1", "a", "一") | _names("premise s1 q1 前提")
SECOND = _numbered("2", "b", "二") | _names("pair textpair hypothesis s2 q2 假设")
QUESTION = _names("question query querytext questiontext 问题 问句 查询 查询词 搜索词")
CONTEXT = _names("context contexttext passage paragraph para 上下文 段落 文章 篇章")
CANDIDATE = _names("candidate reply response 候选 回复")
ANSWER = _names("answer answers answertext 答案 回答")
ANCHOR = _names("anchor query 查询")
POSITIVE = _names(
    "positive positives pos positivetext positivepassage positivepassages positivectxs 正例 正样本"
)
DOCUMENT = _names("document doc passage 文档")
TOKENS = _names("tokens words 分词")
TOKEN = TOKENS | _names("word token char character 字 词")
SENTENCE_ID = _names("sentenceid sentenceidx sentenceno sentid sentence 句子编号")
SPANS = _names("entities entity spans annotations nertags ner 实体")
LINKS = _names(
    "relations relationlist relationmentions spolist triples triplelist triplets 关系 三元组"
    " events eventlist eventmentions 事件"
)
VALUE = _names("score value rating stars star similarity 分数 得分 评分 相似度 星级")
LABEL = _names(
    "label labels class category categories target y sentiment polarity emotion intent topic"
    " quality goldlabel isduplicate relevance tag tags"
    " 标签 类别 分类 类型 情感 情绪 意图 主题 标注 相关性"
)
GRADE = _names(
    "label goldlabel grade score similarity similarityscore relatednessscore relevance quality"
    " isduplicate 标签 分数 得分 相似度 相关性"
)
SOURCE = _names("source src prompt article 原文 输入")
TARGET = _names("target tgt output summary completion response reply 目标 输出 摘要 回复")
GROUP = _names("group groupid qid questionid queryid 问题id 问题编号 分组")
ID = _names("id idx index uid guid uuid pairid 编号 序号")
BODY = _names("content body document 正文 内容")  # of a document, beside its title
TERM = _names(
    "term terms word words entity phrase keyword name text 词 词语 词条 词汇 术语 关键词 实体 名称"
)

# What R, pandas and spreadsheets call columns that were given no name.
DEFAULT = frozenset(f"{stem}{n}" for stem in ("v", "col", "column", "field") for n in range(1, 10))

INPUT = ANCHOR | TEXT | FIRST | SECOND | QUESTION | CONTEXT | TOKENS
KNOWN = INPUT | CANDIDATE | ANSWER | SPANS | VALUE | LABEL | SOURCE | TARGET | GROUP | ID | DEFAULT


def is_negative(name: object) -> bool:
    """Such as negative, neg_2 or hard_negative_ctxs."""
    pattern = r"(hard)?(neg|negatives?)(text|passages?|ctxs)?\d*|负例\d*|负样本\d*"
    return bool(re.fullmatch(pattern, fold(name)))


def is_id_of_something(name: object) -> bool:
    """Such as review_id, but not label_id, which holds classes."""
    found = re.fullmatch(r"(.*[^A-Za-z])(?:id|编号)|(.*[^A-Z])(?:ID|Id)", str(name).strip())
    return found is not None and fold(found[1] or found[2]) not in LABEL
