"""The annotations in a record of our own JSONL. docs/formats.md describes the keys."""

import math
from collections.abc import Collection
from itertools import count
from typing import Any, TypeVar

from bioextract.document import (
    Arc,
    Argument,
    ConceptRelation,
    Cut,
    DiscourseRelation,
    Document,
    Entity,
    Event,
    Normalisation,
    Relation,
    Span,
    Syntax,
    Trigger,
)
from bioextract.errors import RecordError
from bioextract.formats.jsonl_writer import Json

T = TypeVar("T")

# Each key's layer, and what shows an item in it to be of our form.
_FORMS = {
    "entities": ("entities", {"start", "end", "type"}),
    "relations": ("relations", {"id", "type", "head", "tail"}),
    "concept_relations": ("relations", {"type", "head", "tail"}),
    "events": ("events", {"id", "type", "trigger", "args"}),
    "discourse": ("discourse", {"kind", "arg1", "arg2"}),
}


def foreign_keys(record: Json, layers: Collection[str]) -> list[str]:
    """The keys that another tool has used in a way of its own, and those that depend on them."""

    def is_foreign(value: Any, needed: set[str]) -> bool:
        if not isinstance(value, list):
            return value is not None
        return bool(value) and not any(isinstance(i, dict) and needed <= i.keys() for i in value)

    keys = [key for key, (layer, _) in _FORMS.items() if layer in layers and key in record]
    foreign = [key for key in keys if is_foreign(record[key], _FORMS[key][1])]
    if "entities" in foreign:
        foreign += [key for key in ("relations", "events") if key in keys and key not in foreign]
    return foreign


def annotated(document: Document, record: Json, layers: Collection[str], ours: bool) -> Document:
    """Other tools use `sentences` and `words` for lists of strings, so only `ours` are read."""
    try:
        return _with_annotations(document, record, layers, ours)
    except KeyError as error:
        raise RecordError(f"an annotation lacks the key {error}") from error
    except (TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise RecordError(f"an annotation is malformed ({error})") from error


def _with_annotations(
    document: Document, record: Json, layers: Collection[str], ours: bool
) -> Document:
    def items(key: str, layer: str) -> list[Any] | None:
        value = record.get(key) if layer in layers else None
        return None if value is None else _typed(value, list)

    entities, relations = items("entities", "entities"), items("relations", "relations")
    events, concepts = items("events", "events"), items("concept_relations", "relations")
    discourse = items("discourse", "discourse")
    sentences = record.get("sentences") if ours else None
    words = items("words", "syntax") if ours else None
    return Document(
        document.id,
        document.text,
        sentences=None if sentences is None else tuple(map(_span, sentences)),
        entities=None if entities is None else _entities(entities, document.text),
        relations=None if relations is None else tuple(map(_relation, relations)),
        events=None if events is None else tuple(map(_event, events)),
        syntax=None if words is None else _syntax(words, record),
        equivalences=tuple(
            tuple(map(_name, group)) for group in items("equivalences", "entities") or ()
        ),
        sections=document.sections,
        meta=document.meta,
        deleted=document.deleted,
        concept_relations=None if concepts is None else tuple(map(_concept_relation, concepts)),
        discourse=None if discourse is None else _discourse(discourse),
        cut_short=tuple(map(_cut, record.get("cut_short", ()) if ours else ())),
    )


def _typed(value: Any, kind: type[T]) -> T:
    if type(value) is not kind:
        raise TypeError(f"expected {kind.__name__}, found {value!r:.40}")
    return value


def _name(value: Any) -> str:
    return str(value) if type(value) is int else _typed(value, str)


def _span(pair: Any) -> Span:
    start, end = pair
    return _typed(start, int), _typed(end, int)


def _cut(item: Json) -> Cut:
    return Cut(*_span((item["start"], item["end"])), _typed(item["cause"], str))


def _score(item: Json) -> float | None:
    return None if item.get("score") is None else _finite(item["score"])


def _finite(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(f"expected a probability, found {number}")
    return number


def _flags(item: Json) -> tuple[bool, bool]:
    return _typed(item.get("negated", False), bool), _typed(item.get("speculated", False), bool)


def _curated(item: Json) -> Json:
    """The fields of `Curated`. A false attribute is an absent one, as in brat."""
    attributes = tuple(
        (name, value if value is True else str(value) if type(value) is float else _name(value))
        for name, value in _typed(item.get("attributes") or {}, dict).items()
        if value is not False and value is not None
    )
    normalisations = tuple(
        Normalisation(
            _name(link["id"]),
            _typed(link.get("name") or "", str),
            _typed(link.get("type", "Reference"), str),
        )
        for link in _typed(item.get("normalisations") or [], list)
    )
    note = _typed(item.get("note") or "", str)
    return {"attributes": attributes, "normalisations": normalisations, "note": note}


def _entities(items: list[Json], text: str) -> tuple[Entity, ...]:
    entities = []
    for number, item in enumerate(items, 1):
        start, end = _span((item["start"], item["end"]))
        spans = tuple(map(_span, item.get("spans", ())))
        name = _name(item.get("id", f"T{number}"))
        if not spans and item.get("text", text[start:end]) != text[start:end]:
            raise RecordError(
                f"{name} says {item['text']!r}, but the text at {start}-{end} is "
                f"{text[start:end]!r}; offsets count code points"
            )
        given = _typed(item.get("given", True), bool)
        label = _typed(item["type"], str)
        score = _score(item)
        entities.append(Entity(name, label, start, end, score, spans, given, **_curated(item)))
    return tuple(entities)


def _relation(item: Json) -> Relation:
    first, second = item.get("roles", ("Arg1", "Arg2"))
    return Relation(
        _name(item["id"]),
        _typed(item["type"], str),
        _name(item["head"]),
        _name(item["tail"]),
        *_flags(item),
        score=_score(item),
        roles=(_typed(first, str), _typed(second, str)),
        **_curated(item),
    )


def _concept_relation(item: Json) -> ConceptRelation:
    novel = None if item.get("novel") is None else _typed(item["novel"], bool)
    head, tail = _name(item["head"]), _name(item["tail"])
    return ConceptRelation(_typed(item["type"], str), head, tail, novel)


def _event(item: Json) -> Event:
    trigger = item["trigger"]
    name = _name(trigger["id"]) if "id" in trigger else None
    spans = tuple(map(_span, trigger.get("spans", ())))
    return Event(
        _name(item["id"]),
        _typed(item["type"], str),
        Trigger(*_span((trigger["start"], trigger["end"])), name, spans),
        tuple(Argument(_typed(arg["role"], str), _name(arg["ref"])) for arg in item["args"]),
        *_flags(item),
        score=_score(item),
        **_curated(item),
    )


def _discourse(items: list[Json]) -> tuple[DiscourseRelation, ...]:
    """`arg1_refs` and `arg2_refs` are not read: the writer derives them from the offsets."""

    def label(item: Json, key: str) -> str | None:
        return None if item.get(key) is None else _typed(item[key], str) or None

    def parts(value: Any) -> tuple[Span, ...]:
        if not all(type(part) is list for part in _typed(value, list)):
            raise TypeError(f"expected a list of [start, end], found {value!r:.40}")
        return tuple(map(_span, value))

    taken = {_name(item["id"]) for item in items if item.get("id") is not None}
    fresh = (f"D{number}" for number in count(1) if f"D{number}" not in taken)
    return tuple(
        DiscourseRelation(
            next(fresh) if item.get("id") is None else _name(item["id"]),
            _typed(item["kind"], str),
            label(item, "sense"),
            parts(item.get("connective") or []),
            parts(item["arg1"]),
            parts(item["arg2"]),
            sense2=label(item, "sense2"),
            inserted=label(item, "inserted"),
            score=_score(item),
            **_curated(item),
        )
        for item in items
    )


def _syntax(words: list[Any], record: Json) -> Syntax:
    def arcs(key: str) -> tuple[Arc, ...]:
        return tuple(
            Arc(_typed(head, int), _typed(dependent, int), _typed(label, str), _finite(probability))
            for head, dependent, label, probability in record.get(key, ())
        )

    tags = tuple(_typed(tag, str) for tag in record.get("tags", ()))
    return Syntax(tuple(map(_span, words)), tags, arcs("tree"), arcs("forest"))
