"""BigBio's `kb` schema, in which every text and every offset is a list."""

from collections.abc import Collection
from typing import Any

from bioextract.document import Argument, Document, Entity, Event, Normalisation, Relation, Trigger
from bioextract.errors import RecordError
from bioextract.formats.layouts.annotations import Annotations, Json, extent, objects, span, word
from bioextract.formats.layouts.passages import Passage, Placement, Quoted, placed


def is_layout(record: Json) -> bool:
    return any(isinstance(passage.get("text"), list) for passage in objects(record["passages"]))


def document_from(record: Json, name: str, layers: Collection[str]) -> Document:
    passages = [part for passage in record["passages"] for part in _passages(passage)]
    entities = objects(record.get("entities"))
    placement = placed(passages, list(map(_quoted, entities)))
    found = Annotations()
    if "entities" in layers:
        _add_mentions(found, entities, placement)
        _add_claims(found, record, placement)
    return found.onto(Document(name, placement.text), layers)


def _passages(passage: Any) -> list[Passage]:
    texts = passage.get("text") if isinstance(passage, dict) else None
    if not (isinstance(texts, list) and all(isinstance(text, str | None) for text in texts)):
        raise RecordError("a passage's text must be a list of strings")
    starts = [start for start, _ in _quoted(passage).parts]
    return [
        Passage(starts[index] if index < len(starts) else None, text or "")
        for index, text in enumerate(texts)
    ]


def _quoted(item: Any) -> Quoted:
    offsets, texts = (
        item.get(key) if isinstance(item, dict) else () for key in ("offsets", "text")
    )
    pairs = offsets if isinstance(offsets, list) else []
    parts = tuple(span(*p) if isinstance(p, list) and len(p) == 2 else (0, 0) for p in pairs)
    return Quoted(parts, " ".join(map(word, texts)) if isinstance(texts, list) else None)


def _add_mentions(found: Annotations, items: list[Json], placement: Placement) -> None:
    for item in items:
        if (parts := placement.parts(_quoted(item))) is None:
            found.faults.append(f"{word(item.get('id'))[:40]}, which is not at its offsets")
            continue
        links = tuple(
            Normalisation(":".join(filter(None, (word(link.get("db_name")), entry))))
            for link in objects(item.get("normalized"))
            if (entry := word(link.get("db_id")))
        )
        name, label = found.name(word(item.get("id")), "T"), word(item.get("type")) or "Entity"
        found.entities.append(Entity(name, label, normalisations=links, **extent(parts)))


def _add_claims(found: Annotations, record: Json, placement: Placement) -> None:
    for item in objects(record.get("events")):
        if (parts := placement.parts(_quoted(item.get("trigger")))) is None:
            found.faults.append(f"{word(item.get('id'))[:40]}, whose trigger is not at its offsets")
            continue
        args = tuple(
            Argument(word(arg.get("role")), word(arg.get("ref_id")))
            for arg in objects(item.get("arguments"))
        )
        name = found.name(word(item.get("id")), "E")
        found.events.append(Event(name, word(item.get("type")), Trigger(**extent(parts)), args))
    for item in objects(record.get("relations")):
        label, head, tail = (word(item.get(key)) for key in ("type", "arg1_id", "arg2_id"))
        found.relations.append(Relation(found.name(word(item.get("id")), "R"), label, head, tail))
