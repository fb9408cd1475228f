"""Relations and events, as data sets, annotation tools and `predict` spell them."""

from collections.abc import Iterator
from typing import Any

from bernie.data.readers import names
from bernie.data.readers.cells import as_offset, as_text, is_blank, native, structured
from bernie.data.readers.offsets import Counting, trim
from bernie.data.readers.spans import END_KEYS, START_KEYS, checked_span
from bernie.data.records import Event, Mention, Relation, Span
from bernie.errors import BernieError

# The keys of a relation's two ends. Prodigy's "head" is a token, so its "head_span" comes first.
_ENDS = (
    ("subject", "object"),
    ("head_span", "child_span"),
    ("head", "tail"),
    ("from_id", "to_id"),
    ("em1Text", "em2Text"),
)
_PREDICATE = ("predicate", "relation", "type", "label")
_VALUE = "@value"  # DuIE 2.0's main slot of an object
_RELATION_FORM = '{"subject": "Mira", "predicate": "lives in", "object": "Oakvale"}'
_EVENT_FORM = '{"type": "Move", "trigger": "moved", "arguments": [{"role": "who", "text": "Mira"}]}'


def link_columns(keys: list[str]) -> list[str]:
    return [key for key in keys if names.fold(key) in names.LINKS]


def holds_links(cell: Any) -> bool:
    items = structured(cell)
    return isinstance(items, list) and any(_is_event(i) or _is_relation(i) for i in items[:1])


def _is_event(item: Any) -> bool:
    return isinstance(item, dict) and ("trigger" in item or "event_type" in item)


def _is_relation(item: Any) -> bool:
    if isinstance(item, dict):
        return any(a in item and b in item for a, b in _ENDS)
    item = structured(item)
    return isinstance(item, list) and len(item) == 3 and not str(item[1]).isdecimal()


def _first(item: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((item[key] for key in keys if native(item.get(key)) is not None), None)


def _key(id: Any) -> str:
    """Some tools write the whole number 1 as 1.0."""
    return str(id).removesuffix(".0")


class LinkReader:
    """Reads the relations and events of one row."""

    def __init__(
        self, text: str, where: str, counting: Counting, entities: list[Span], ids: list[Any]
    ) -> None:
        """`entities` are in the file's order, since a relation may name one by number or by id."""
        self.text, self.where, self.index = text, where, counting.converter(text)
        self.by_number = {str(number): span for number, span in enumerate(entities)}
        self.by_id = {_key(id): span for id, span in zip(ids, entities, strict=False)}
        # A mention that has no type takes that of the entity at its place, or with its text.
        self.type_at = {trim(text, span.start, span.end): span.type for span in entities}
        self.type_of = {text[start:end]: type for (start, end), type in self.type_at.items()}

    def read(self, cell: Any) -> Iterator[Relation | Event]:
        items = structured(cell)
        if is_blank(items) or items == {}:
            return
        for item in items if isinstance(items, list) else [items]:
            try:
                yield self._event(item) if _is_event(item) else self._relation(item)
            except (AttributeError, KeyError, TypeError, ValueError):
                kind, form = (
                    ("event", _EVENT_FORM) if _is_event(item) else ("relation", _RELATION_FORM)
                )
                raise BernieError(
                    f"{self.where}: cannot read the {kind} {item!r:.120}.\nWrite it as {form}."
                ) from None

    def _relation(self, item: Any) -> Relation:
        if not isinstance(item, dict):
            subject, predicate, object = _listed(item)
            return Relation(self._mention(subject), self._name(predicate), self._mention(object))
        keys = next(((a, b) for a, b in _ENDS if a in item and b in item), _ENDS[0])
        predicate, (subject, object) = self._name(_first(item, _PREDICATE)), (item[k] for k in keys)
        if keys[0] == "from_id":
            return Relation(
                self._entity(subject, self.by_id), predicate, self._entity(object, self.by_id)
            )
        if keys[0] == "head" and all(map(self._numbers_an_entity, (subject, object))):
            ends = [self._entity(number, self.by_number) for number in (subject, object)]
            return Relation(ends[0], predicate, ends[1])
        slots = dict(object) if isinstance(object, dict) and _VALUE in object else {_VALUE: object}
        slots |= item.get("qualifiers") or {}
        types = _first(item, ("object_type", "tail_type"))
        types = types if isinstance(types, dict) else {_VALUE: types}
        # Parquet gives every object all of the file's slots, with nulls for those that it lacks.
        filled = {k: self._mention(v, types.get(k)) for k, v in slots.items() if not is_blank(v)}
        return Relation(
            self._mention(subject, _first(item, ("subject_type", "head_type"))),
            predicate,
            filled.pop(_VALUE),
            tuple(sorted(filled.items())),
        )

    def _numbers_an_entity(self, value: Any) -> bool:
        """In quotes, a number that no entity has is a mention, such as a year."""
        return value in self.by_number if isinstance(value, str) else isinstance(value, int | float)

    def _event(self, item: dict[str, Any]) -> Event:
        arguments = [
            (self._name(own["role"]), self._part(own, "argument"))
            for own in _listed(item["arguments"] if native(item.get("arguments")) else [])
        ]
        trigger = self._part({k: v for k, v in item.items() if k.startswith("trigger")}, "trigger")
        type = self._name(_first(item, ("event_type", "type")))
        return Event(type, trigger._replace(type=""), tuple(dict.fromkeys(arguments)))

    def _part(self, item: dict[str, Any], key: str) -> Mention:
        """DuEE gives a text under `key` and beside it its start, or -1 for an unknown one."""
        if key not in item:
            return self._mention(item)
        start = native(item.get(f"{key}_start_index"))
        if start is None or as_offset(start, self.where) < 0:
            return self._mention(item[key])
        return self._mention({"text": item[key], "start": start})

    def _mention(self, value: Any, type: Any = None) -> Mention:
        fields = value if isinstance(value, dict) else {"text": value}
        text, start, end = (
            _first(fields, keys) for keys in (("text", "name"), START_KEYS, END_KEYS)
        )
        type = as_text(_first(fields, ("type", "label", "labels")) or type, self.where).strip()
        if start is None:
            text = self._name(text)
            return Mention(text, type or self.type_of.get(text, ""))
        given = Span(type, start := as_offset(start, self.where), start)
        if end is None:
            text, start = as_text(text, self.where), self.index(start)
            given, index = Span(type, start, start + len(text)), int
            return self._placed(checked_span(self.text, (given, text), self.where, index))
        given = given._replace(end=as_offset(end, self.where))
        return self._placed(checked_span(self.text, (given, text), self.where, self.index))

    def _entity(self, reference: Any, entities: dict[str, Span]) -> Mention:
        if (span := entities.get(_key(reference))) is None:
            raise BernieError(
                f"{self.where}: a relation names the entity {reference!r:.40}, which the record "
                "does not have. Correct or remove the relation."
            )
        return self._placed(span)

    def _placed(self, span: Span) -> Mention:
        start, end = trim(self.text, span.start, span.end)
        type = span.type or self.type_at.get((start, end), "")
        return Mention(self.text[start:end], type, start, end)

    def _name(self, value: Any) -> str:
        if not (name := as_text(value, self.where).strip()):
            raise ValueError
        return name


def _listed(value: Any) -> list[Any]:
    if not isinstance(value := structured(value), list):
        raise TypeError
    return value
