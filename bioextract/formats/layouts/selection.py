"""Applying --id-field, --text-field and --keep to the records of one file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from bioextract.document import Document
from bioextract.errors import BioextractError, RecordError
from bioextract.formats.abstracts import NO_TEXT, lacks_body, longer_text_in
from bioextract.formats.fields import MISSING, NO_FIELDS, Fields, fields_found, find
from bioextract.formats.layouts.values import id_from, joined, kept, parts_from
from bioextract.formats.records import Record, Rejected, source_name

Finder = Callable[[dict[str, Any], str], Any]

# So many records without text, before any with it, mean that the layout is unknown.
LOOK_AHEAD_RECORDS = 1000
_LOOK_AHEAD_BYTES = 50_000_000


class Selection:
    def __init__(self, path: Path, fields: Fields) -> None:
        self.fields = fields
        self._source = source_name(path)
        self._settled: set[str] = set()  # what has occurred, or has been warned of

    def __bool__(self) -> bool:
        return self.fields != NO_FIELDS

    def applied(
        self, document: Document, record: dict[str, Any], finder: Finder = find
    ) -> Document:
        """The document, with the id, the text and the further fields that the user named."""
        fields = self.fields
        names = [*filter(None, [fields.id]), *fields.text, *fields.keep]
        values = {name: value for name in names if (value := finder(record, name)) is not MISSING}
        if fields.id and (name := id_from(values.get(fields.id), fields.id)):
            document = replace(document, id=name)
        if document.deleted:
            return document
        if fields.text:
            document = self._with_text(document, values, record)
        if own := {name: kept(values[name], name) for name in fields.keep if name in values}:
            document = replace(document, meta=(document.meta or {}) | own)
        for name in names:
            if name not in values and name not in self._settled:
                message = f"its first record has no field {name!r} ({fields_found(record)})"
                document = self.warned(document, message, name)
        self._settled.update(values)
        return document

    def _with_text(self, old: Document, values: dict[str, Any], record: dict[str, Any]) -> Document:
        names = self.fields.text
        if values.keys().isdisjoint(names):
            raise RecordError(f"{NO_TEXT} named {' or '.join(names)} ({fields_found(record)})")
        parts = (joined(parts_from(values.get(name), name)) for name in names)
        text = "\n".join(filter(None, parts))
        # Annotations and sections count on the text that the layout gives.
        return old if text == old.text else Document(old.id, text, meta=old.meta)

    def warned(self, document: Document, message: str, subject: str) -> Document:
        """The document with this warning, unless the file has had one on the subject."""
        if subject in self._settled:
            return document
        self._settled.add(subject)
        return replace(document, warnings=(*document.warnings, f"{self._source}: {message}"))

    def noting_unread(self, document: Document, record: dict[str, Any]) -> Document:
        """Warns if the first record has no field for an abstract, or a full text beside it."""
        if self.fields.text or document.deleted or "the abstract" in self._settled:
            return document
        if key := longer_text_in(record, document.text):
            message = f"its field {key!r} holds more text; to read that, name it with --text-field"
        elif lacks_body(record):
            message = (
                f"{document.id[:40]} has a title, but no field that is known to hold an abstract "
                f"({fields_found(record)}); if one does, name both with --text-field"
            )
        else:
            self._settled.add("the abstract")
            return document
        return self.warned(document, message, "the abstract")


def requiring_text(records: Iterable[Record], path: Path) -> Iterator[Record]:
    """The records, unless none at the start has a text. Nothing waits once one has."""
    records = iter(records)
    held: list[Record] = []
    size = 0
    try:
        for record in records:
            if isinstance(record, Document):
                held.append(record)
                break
            if not held and not record.cause.startswith(NO_TEXT):
                yield record
                continue
            held.append(record)
            size += len(record.content)
            if len(held) >= LOOK_AHEAD_RECORDS or size > _LOOK_AHEAD_BYTES:
                break
    except BioextractError:
        yield from held
        raise
    if held and isinstance(held[-1], Rejected) and isinstance(held[0], Rejected):
        raise no_text_error(path, held[0].cause)
    yield from held
    held.clear()
    yield from records


def no_text_error(path: Path, cause: str) -> BioextractError:
    remedy = "name the field that holds the text with --text-field, and the id with --id-field"
    return BioextractError(f"{source_name(path)} has {cause}; {remedy}")
