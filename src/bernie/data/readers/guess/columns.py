"""Choose the columns: by option, else by name, else by content, and never between equals."""

from collections.abc import Iterable, Mapping, Sequence

from bernie.data.readers import names
from bernie.data.readers.cells import structured
from bernie.data.readers.columns import Columns
from bernie.data.readers.fields import Fields
from bernie.data.readers.guess.column_pool import ColumnPool
from bernie.data.readers.guess.profile import length
from bernie.data.readers.hash_marks import SINGLE
from bernie.data.readers.table import Cells
from bernie.errors import BernieError
from bernie.options import ReadOptions, saved_columns


def choose_columns(
    place: str,
    keys: Iterable[str],
    sample: Sequence[Cells],
    options: ReadOptions,
    fields: Fields,
    *,
    labelled: bool,
    prefer: Iterable[str] = (),
) -> Columns:
    """Without a `sample` of rows, only options and names count. `prefer` are names of texts."""
    free = ColumnPool(place, keys, sample)
    columns = Columns(
        text=free.given("text", options.text_column),
        pair=free.given("pair", options.pair_column),
        label=free.given("label", options.label_column if labelled else None),
        id=free.given("id", options.id_column),
    )
    saved = _saved_in(free, saved_columns(options))
    inputs = [role for role in ("text", "pair") if role in saved and not getattr(columns, role)]
    if all(saved[role] in free.keys for role in inputs):  # one alone may have another role here
        for role in inputs:
            setattr(columns, role, free.given(role, saved[role]))
    if labelled and not columns.label and saved.get("label") in free.keys:
        columns.label = free.given("label", saved["label"])
    columns.id = columns.id or free.first(["id"]) or free.first(names.ID)
    if not labelled:
        columns.id = columns.id or _name_other_id(free, fields)
    pair = fields.pair
    fields.claim_columns(free, columns, labelled=labelled)
    _name_text(free, columns, fields, prefer)
    if columns.text and not columns.pair:
        columns.pair = _name_pair(free, columns.text, fields, chosen=bool(options.text_column))
    if labelled:
        columns.group = _name_group(free, columns, options.group_column or saved.get("group"))
        columns.label = columns.label or fields.find_label(free, columns)
    has_gold = columns.label or columns.flags or columns.links or fields.optional_gold
    needs_label = labelled and not has_gold
    _infer_texts(free, columns, pair, needs_label=needs_label)
    if needs_label:
        columns.label = _infer_label(free, fields, columns)
    elif fields.tokens and not labelled:
        columns.label = next(iter(free.holding("entities")), None)  # shows how to split the text
    if pair is False and columns.pair and sample:
        raise BernieError(
            f"{place}: found pairs of texts ({columns}), but the model takes single texts.\n"
            "Name the one to use with --text-column, and give no --pair-column."
        )
    if pair and not columns.pair and (labelled or not fields.optional_pair):
        raise free.missing("pair", "the second text of each pair")
    return columns


def _saved_in(free: ColumnPool, saved: Mapping[str, str]) -> dict[str, str | None]:
    """This table's column for each of a model's roles, or None where it lacks that column."""
    if "layout" in saved:
        return {}
    same_width = saved.get("width") == str(len(free.all))  # else a number says nothing

    def find(name: str) -> str | None:
        if name.isdecimal() and not same_width:
            return None
        return name if name in free.all else next(iter(free.named([names.fold(name)])), None)

    return {role: find(name) for role, name in saved.items() if role != "width"}


def _name_other_id(free: ColumnPool, fields: Fields) -> str | None:
    """Of user_id and review_id, the one that tells most rows apart."""
    found = free.named(fields.id_names)
    found += filter(names.is_id_of_something, free.keys)
    found.sort(key=lambda key: -len(set(map(str, free.cells(key)))))
    return free.take("id", found[:1])


def _name_text(free: ColumnPool, columns: Columns, fields: Fields, prefer: Iterable[str]) -> None:
    pair, may_be_tokens = fields.pair, fields.tokens or fields.undecided
    if columns.text:
        first = free.cells(columns.text)[:1]
        if may_be_tokens and first and isinstance(structured(first[0]), list):
            columns.text, columns.tokens = None, columns.text
        return
    if may_be_tokens:
        found = [key for key in free.named(names.TOKENS) if key not in free.holding("number", "id")]
        columns.tokens = free.take("", found[:1])
    # Where a question is needed, a column "text" is what it is asked about.
    asks = (pair or free.named(names.ANSWER)) and not free.named(names.SECOND)
    tiers = [["text"], prefer, names.FIRST, names.QUESTION, names.TEXT]
    tiers.append(() if pair else names.CONTEXT)
    columns.text = free.best("text", names.QUESTION if asks else (), *tiers)


def _name_pair(free: ColumnPool, text: str, fields: Fields, *, chosen: bool) -> str | None:
    """The second text. A `chosen` first text stands alone unless a pair is plainly meant."""
    name, pair = free.folded[text], fields.pair
    if chosen and not pair and (pair is False or name not in names.FIRST | {"text"}):
        return None
    tiers: list[Iterable[str]] = [["pair"], names.SECOND]
    if pair or (name in names.QUESTION and not chosen):
        tiers += [names.CONTEXT, ["text"], *fields.pair_names(free)]
    return free.best("pair", *tiers)


def _name_group(free: ColumnPool, columns: Columns, option: str | None) -> str | None:
    if not option:
        return free.first(names.GROUP)
    group = free.find("group", option)
    others = set(free.holding("text", "class")) - {group}
    # Where no other column can be the question, the group is the question as well.
    if group in free.keys and (columns.text or len(others) > 1):
        free.keys.remove(group)
    return group


def _infer_texts(
    free: ColumnPool, columns: Columns, pair: bool | None, *, needs_label: bool
) -> None:
    """Fill in the texts that no name gave away."""
    has_text = bool(columns.text or columns.tokens)
    if has_text and (columns.pair or not pair):
        return
    not_texts = free.named(names.LABEL | names.VALUE | names.GROUP | names.ID | names.ANSWER)
    found = [key for key in free.holding("text") if key not in not_texts]
    if len(found) < (2 if pair else 1) - has_text:  # texts may be short and come again
        found = [key for key in free.holding("text", "class") if key not in not_texts]
    if needs_label and len(found) > 1 and set(free.keys) == set(found):
        short, other, *_ = sorted(found, key=lambda key: length(free.cells(key)))
        if 2 * length(free.cells(short)) > length(free.cells(other)):
            joined = [key for key in found if _joins_labels(free.cells(key))]
            if len(joined) != 1:
                raise free.ambiguous("label", found)
            short = joined[0]
        found.remove(short)
    if has_text:
        columns.pair = free.take("pair", found)
        return
    if not found and len(free.all) == 1 and free.sample and not not_texts:
        found = list(free.keys)
    if len(found) == 2 and not columns.pair and (pair or all(str(k).isdecimal() for k in found)):
        columns.pair = free.take("pair", [found.pop()])
    columns.text = free.take("text", found)
    if not columns.text:
        raise free.missing("text", "the text")
    if pair and not columns.pair:
        columns.pair = free.take("pair", [k for k in free.holding("text") if k not in not_texts])


def _infer_label(free: ColumnPool, fields: Fields, columns: Columns) -> str:
    found = free.holding("entities") or free.holding("number", "class", "list")
    if not found:  # sets of many labels seldom come again
        found = [key for key in free.holding("text") if _joins_labels(free.cells(key))]
    if not found and len(free.sample) <= 20:  # too few rows for a label to come again
        found = [key for key in free.holding("text", "id") if str(key).isdecimal()]
    # The likeliest is suggested: that with the fewest values, if it has more than one.
    values = {key: len(set(map(str, free.cells(key)))) for key in found}
    found.sort(key=lambda key: (values[key] < 2, values[key]))
    if label := free.take("label", found):
        return label
    error = free.missing("label", fields.gold_noun)
    if fields.undecided and (columns.pair or free.holding("text")):
        raise BernieError(f"{error} If a row's two texts belong together, give --task embed.")
    raise error


def _joins_labels(cells: list[object]) -> bool:
    """Whether many cells have # or ## between two names."""
    return 5 * sum(bool(SINGLE.search(str(cell))) for cell in cells) >= len(cells)
