"""Finding the id, the title and the abstract among a record's fields."""

from typing import Any

from bioextract.document import Document
from bioextract.errors import RecordError

# In lower case, best first.
ID_FIELDS = ("pmid", "pubmed_id", "id", "paper_id", "doc_id", "document_id")
BODY_FIELDS = ("abstract", "abstracttext", "text", "content")


def abstract_from(record: dict[str, Any], fallback_id: str) -> Document:
    """The record's text and identity, without any annotations."""
    fields = {key.lower(): value for key, value in record.items()}
    meta, sections = fields.get("meta"), fields.get("sections")
    meta = meta if isinstance(meta, dict) else None
    name = _id(fields) or _id(meta or {}) or fallback_id
    if fields.get("deleted") is True:
        return Document(name, "", meta=meta, deleted=True)
    if not any(key in fields for key in ("title", *BODY_FIELDS)):
        found = ", ".join(list(record)[:20]) or "none"
        raise RecordError(f"no text, title or abstract field (fields found: {found})")
    title = _text(fields, "title")
    key, body = next(((k, t) for k in BODY_FIELDS if (t := _text(fields, k))), ("", ""))
    repeats_title = key == "text" and body.startswith(f"{title}\n")
    text = f"{title}\n{body}" if title and body and not repeats_title else body or title
    return Document(
        name, text, sections=sections if isinstance(sections, list) else None, meta=meta
    )


def _id(fields: dict[str, Any]) -> str | None:
    for key in ID_FIELDS:
        value = fields.get(key)
        if isinstance(value, float) and value.is_integer():  # a table library's idea of a PMID
            value = int(value)
        if type(value) in (str, int) and value != "":
            return str(value)
        if value not in (None, ""):
            raise RecordError(f"the field {key!r} must be a string or a whole number")
    return None


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return " ".join(value)
    if value is not None and not isinstance(value, str):
        raise RecordError(f"the field {key!r} must be a string, not {type(value).__name__}")
    return value or ""
