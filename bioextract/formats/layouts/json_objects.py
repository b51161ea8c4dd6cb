"""Telling the layout of one JSON object, and whether it is a record or only wraps some."""

import re
from collections.abc import Collection
from typing import Any

import ujson

from bioextract.document import Document
from bioextract.errors import RecordError
from bioextract.formats import abstracts, jsonl_annotations
from bioextract.formats.abstracts import BODY_FIELDS, ID_FIELDS, TITLE_FIELDS
from bioextract.formats.fields import (
    MISSING,
    Fields,
    by_folded_key,
    find,
    find_anywhere,
    folded,
)
from bioextract.formats.jsonl_writer import FORMAT, Json
from bioextract.formats.layouts import bigbio, bioc, medline, pubannotation
from bioextract.formats.layouts.selection import Selection
from bioextract.formats.layouts.values import kept
from bioextract.formats.streams.json_values import Shape

# Folded keys.
_TEXT_KEYS = frozenset((*BODY_FIELDS, "passages", "medlinecitation"))
_SURE_KEYS = _TEXT_KEYS - {"text", "content", "contents"}  # a mention has a `text` too
_ENVELOPES = ("record", "_source", "row", "pubmedarticle", "article", "document", "data")
_LISTS = frozenset(
    """articles documents docs result results records papers items rows hits data abstracts
    pubtator3 pubmedarticle""".split()
)
_ID_KEY = re.compile(rb"(?:PMC|PMID:?)?[0-9]+")


def is_record(record: Json, fields: Fields) -> bool:
    """Whether it has a text of its own. A title alone may be that of a collection."""
    if fields.text:
        return any(find(record, name) is not MISSING for name in fields.text)
    keys = set(map(folded, record))
    is_titled = not keys.isdisjoint(TITLE_FIELDS) and not keys.isdisjoint(ID_FIELDS)
    return is_titled or not keys.isdisjoint(_TEXT_KEYS)


def shape(fields: Fields) -> Shape:
    text_keys = set(map(folded, fields.text)) or _TEXT_KEYS

    def holds_records(key: bytes, first: bytes) -> bool:
        if not first:
            return _folded(key) in _LISTS
        item = _loaded(first)
        if fields.text:
            return is_record(item, fields)
        keys = set(map(folded, item))
        needed = (TITLE_FIELDS, ID_FIELDS, BODY_FIELDS)
        return not keys.isdisjoint(_SURE_KEYS) or not any(map(keys.isdisjoint, needed))

    return Shape(
        is_record=lambda content: is_record(_loaded(content), fields),
        is_text_key=lambda key: _folded(key) in text_keys,
        holds_records=holds_records,
        is_id=lambda key: bool(_ID_KEY.fullmatch(key)),
    )


def _folded(key: bytes) -> str:
    return folded(key.decode(errors="replace"))


def _loaded(content: bytes) -> Json:
    try:
        value = ujson.loads(content.decode(errors="replace"))
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def document_from(
    record: Json, fallback_id: str, layers: Collection[str], selection: Selection
) -> Document:
    is_ours = _is_ours(record)
    inner = record if is_ours else _unwrapped(record)
    fields = by_folded_key(inner)
    has_passages = isinstance(inner.get("passages"), list) and not is_ours
    if has_passages and "documentid" in fields:  # BigBio's `id` is a counter
        fields.pop("id", None)
    try:
        name = abstracts.id_in(fields) or fallback_id
    except RecordError:
        if not selection.fields.id:
            raise
        name = fallback_id
    try:
        if is_ours:
            document = jsonl_annotations.annotated(_ours(record, name), record, layers, True)
        elif has_passages and not any(fields.get(key) for key in BODY_FIELDS):
            layout = bigbio if bigbio.is_layout(inner) else bioc
            document = layout.document_from(inner, name, layers)
        else:
            document = _foreign(inner, name, layers, selection)
    except RecordError:
        if selection.fields.text in ((), ("text",)):
            raise
        document = Document(name, "", meta=abstracts.meta_from(fields))
    if not selection:
        return document
    if is_ours and isinstance(record.get("meta"), dict):
        inner = record["meta"] | record  # what an earlier run kept
    finder = find_anywhere if has_passages or "medlinecitation" in fields else find
    return selection.applied(document, inner | record, finder)


def _is_ours(record: Json) -> bool:
    version = record.get("format")
    if type(version) is not int or "title" in record or "abstract" in record:
        return False
    if version > FORMAT:
        raise RecordError(f"written in format {version}; upgrade bioextract to read it")
    return isinstance(record.get("text"), str) or record.get("deleted") is True


def _ours(record: Json, name: str) -> Document:
    def passed(key: str, kind: type) -> Any:
        return kept(record[key], key) if isinstance(record.get(key), kind) else None

    meta = passed("meta", dict)
    if isinstance(record.get("id"), str):  # even a blank one
        name = record["id"]
    if record.get("deleted") is True:
        return Document(name, "", meta=meta, deleted=True)
    return Document(name, record["text"], sections=passed("sections", list), meta=meta)


def _unwrapped(record: Json) -> Json:
    """The record with what an envelope around it, or MEDLINE's nesting, hides."""
    fields = by_folded_key(record)
    if fields.keys().isdisjoint((*_TEXT_KEYS, *TITLE_FIELDS)):
        for inner in (fields.get(key) for key in _ENVELOPES):
            if isinstance(inner, dict) and is_record(inner, Fields()):
                record, fields = record | inner, by_folded_key(inner)
                break
    if isinstance(citation := fields.get("medlinecitation"), dict):
        return medline.flattened(citation) | record
    return record


def _foreign(record: Json, name: str, layers: Collection[str], selection: Selection) -> Document:
    document = abstracts.abstract_from(record, name)
    if document.deleted:
        return document
    if pubannotation.is_layout(record):
        return pubannotation.annotated(document, record, layers)
    unknown = jsonl_annotations.foreign_keys(record, layers)
    own = {key: value for key, value in record.items() if key not in unknown}
    has_syntax = isinstance(own.get("tree"), list) and "words" in own
    document = jsonl_annotations.annotated(document, own, layers, has_syntax)
    if unknown:
        message = f"its {' and '.join(unknown)} are in another tool's form, and were not read"
        document = selection.warned(document, message, "foreign annotations")
    return selection.noting_unread(document, record)
