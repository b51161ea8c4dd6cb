"""Finding the id, the title and the abstract among a record's fields."""

from contextlib import suppress
from typing import Any

from bioextract.document import Document
from bioextract.errors import RecordError
from bioextract.formats.fields import by_folded_key, fields_found, folded
from bioextract.formats.layouts.metadata import meta_in
from bioextract.formats.layouts.structured import Part, titled
from bioextract.formats.layouts.values import id_from, joined, kept, parts_from

# Folded keys, best first.
PMID_FIELDS = ("pmid", "pubmedid", "entrezuid", "medlinepmid", "pm")
_PLAIN_ID_FIELDS = (*PMID_FIELDS, "id", "paperid", "docid", "documentid")
ID_FIELDS = (
    *_PLAIN_ID_FIELDS,
    *"articleid uid corduid corpusid sourceid externalid pmcid doi eid utuniquewosid ut".split(),
    "_id",
)
TITLE_FIELDS = ("title", "articletitle", "documenttitle", "papertitle", "ti")
BODY_FIELDS = (
    *"abstract abstracttext abstractnote paperabstract articleabstract".split(),
    *"abstractinvertedindex ab text content contents".split(),
)
_FULL_TEXTS = ("text", "content", "fulltext", "body", "bodytext", "article")
_SHORTEST_FULL_TEXT = 500
NO_TEXT = "no text, title or abstract field"


def abstract_from(record: dict[str, Any], name: str) -> Document:
    """The record's text and what it says of its citation, without any annotations."""
    fields = by_folded_key(record)
    meta = meta_from(fields)
    if is_deleted(fields):
        return Document(name, "", meta=meta, deleted=True)
    if fields.keys().isdisjoint((*TITLE_FIELDS, *BODY_FIELDS)):
        raise RecordError(f"{NO_TEXT} ({fields_found(record)})")
    title = next(filter(None, (_title(fields.get(key), key) for key in TITLE_FIELDS)), "")
    key, parts = next(((k, p) for k in BODY_FIELDS if (p := _body(fields.get(k), k))), ("", []))
    if title and len(parts) == 1 and _repeats_title(key, parts[0].text, title):
        parts = [Part(parts[0].text[len(title) + 1 :])]
    text, sections = titled(title, parts)
    if isinstance(given := fields.get("sections"), list):
        sections = kept(given, "sections")
    return Document(name, text, sections=sections, meta=meta)


def is_deleted(fields: dict[str, Any]) -> bool:
    marks = (fields.get("deleted"), fields.get("delete"))  # the second is pubmed_parser's
    return any(mark is True or mark in ("True", "TRUE", "true") for mark in marks)


def longer_text_in(record: dict[str, Any], text: str) -> str | None:
    """The field of a full text that the record has beside the abstract that was read."""
    for key, value in record.items():
        if folded(key) in _FULL_TEXTS and isinstance(value, str | list):
            with suppress(RecordError):
                if len(joined(parts_from(value, key))) > 2 * len(text) + _SHORTEST_FULL_TEXT:
                    return key
    return None


def lacks_body(record: dict[str, Any]) -> bool:
    return by_folded_key(record).keys().isdisjoint(BODY_FIELDS)


def id_in(fields: dict[str, Any]) -> str | None:
    """An odd value under one of the usual keys is a fault; under any other, it is passed over."""
    for place in (fields, *_nested(fields)):
        for key in ID_FIELDS:
            value = place.get(key)
            is_usable = key in _PLAIN_ID_FIELDS or type(value) in (str, int)
            if value is not None and is_usable and (name := id_from(value, key)):
                return name
    return None


def meta_from(fields: dict[str, Any]) -> dict[str, Any] | None:
    meta = kept(fields["meta"], "meta") if isinstance(fields.get("meta"), dict) else {}
    for place in (*_nested(fields), fields):
        meta |= meta_in(place)
    return meta or None


def _nested(fields: dict[str, Any]) -> list[dict[str, Any]]:
    inner = (fields.get("meta"), fields.get("metadata"))
    return [by_folded_key(place) for place in inner if isinstance(place, dict)]


def _title(value: Any, key: str) -> str:
    return str(value) if type(value) is int else joined(parts_from(value, key))


def _body(value: Any, key: str) -> list[Part]:
    if key == "abstractinvertedindex" and isinstance(value, dict):  # OpenAlex's {WORD: PLACES}
        try:
            words = sorted((int(at), word) for word, places in value.items() for at in places)
        except (TypeError, ValueError, OverflowError) as error:
            raise RecordError("the inverted index must list each word's positions") from error
        value = [word for _, word in words]
    return parts_from(value, key)


def _repeats_title(key: str, body: str, title: str) -> bool:
    if key == "contents":  # Pyserini's, as in MedRAG
        return f"{body}\n".startswith((f"{title} ", f"{title}\n"))
    return key == "text" and body.startswith(f"{title}\n")
