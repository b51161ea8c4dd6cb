"""Writing JSON Lines. docs/formats.md describes the keys."""

import math
import re
from typing import Any

import ujson

from bioextract.discourse.contents import Contents, argument_contents
from bioextract.document import Curated, DiscourseRelation, Document, Entity, Event, Relation

FORMAT = 1
# Legal in JSON, but commands to a terminal or line ends to many readers.
_LEFT_RAW = re.compile(r"[\x7f-\x9f\u2028\u2029]")

Json = dict[str, Any]


def render(document: Document) -> str:
    """The document's line, with its newline."""
    return json_text(_record(document)) + "\n"


def json_text(value: object) -> str:
    """Strict JSON on one line."""
    try:
        text = _dumps(value)
    except OverflowError:  # NaN, which is how table libraries write a missing value
        text = _dumps(_finite(value))
    return _LEFT_RAW.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _dumps(value: object) -> str:
    return ujson.dumps(value, ensure_ascii=False, escape_forward_slashes=False, allow_nan=False)


def _finite(value: object) -> object:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _record(document: Document) -> Json:
    if document.deleted:
        return _present(format=FORMAT, id=document.id, deleted=True, meta=document.meta)
    text = document.text
    record = _present(
        format=FORMAT,
        id=document.id,
        text=text,
        sections=document.sections,
        meta=document.meta,
        cut_short=[cut._asdict() for cut in document.cut_short] or None,
        sentences=document.sentences,
    )
    if document.entities is not None:
        record["entities"] = [_entity_record(entity, text) for entity in document.entities]
    if document.equivalences:
        record["equivalences"] = document.equivalences
    if document.relations is not None:
        record["relations"] = [_relation_record(relation) for relation in document.relations]
    if (concepts := document.concept_relations) is not None:
        record["concept_relations"] = [_present(**claim._asdict()) for claim in concepts]
    if document.events is not None:
        record["events"] = [_event_record(event, text) for event in document.events]
    if document.discourse is not None:
        contents = argument_contents(document)
        record["discourse"] = list(map(_discourse_record, document.discourse, contents))
    if (syntax := document.syntax) is not None:
        record.update(words=syntax.words, tags=syntax.tags, tree=syntax.tree, forest=syntax.forest)
    return record


def _present(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def _curated_record(item: Curated) -> Json:
    normalisations = [
        _present(id=entry, name=name or None, type=None if kind == "Reference" else kind)
        for entry, name, kind in item.normalisations
    ]
    return _present(
        attributes=dict(item.attributes) or None,
        normalisations=normalisations or None,
        note=item.note or None,
    )


def _entity_record(entity: Entity, text: str) -> Json:
    return _present(
        id=entity.id,
        type=entity.type,
        start=entity.start,
        end=entity.end,
        text=text[entity.start : entity.end],
        spans=entity.spans or None,
        given=None if entity.given else False,
        score=entity.score,
        **_curated_record(entity),
    )


def _relation_record(relation: Relation) -> Json:
    return _present(
        id=relation.id,
        type=relation.type,
        head=relation.head,
        tail=relation.tail,
        roles=None if relation.roles == ("Arg1", "Arg2") else relation.roles,
        negated=relation.negated,
        speculated=relation.speculated,
        score=relation.score,
        **_curated_record(relation),
    )


def _event_record(event: Event, text: str) -> Json:
    start, end, name, spans = event.trigger
    return _present(
        id=event.id,
        type=event.type,
        trigger=_present(start=start, end=end, text=text[start:end], spans=spans or None, id=name),
        args=[{"role": role, "ref": ref} for role, ref in event.args],
        negated=event.negated,
        speculated=event.speculated,
        score=event.score,
        **_curated_record(event),
    )


def _discourse_record(relation: DiscourseRelation, contents: Contents) -> Json:
    return {"id": relation.id, "kind": relation.kind, "sense": relation.sense} | _present(
        sense2=relation.sense2,
        connective=relation.connective,
        inserted=relation.inserted,
        arg1=relation.arg1,
        arg2=relation.arg2,
        arg1_refs=contents.arg1,
        arg2_refs=contents.arg2,
        score=relation.score,
        **_curated_record(relation),
    )
