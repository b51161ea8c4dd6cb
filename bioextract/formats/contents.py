"""Reading one file or pipe, whatever it holds. It is opened once."""

import codecs
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from bioextract.document import Document
from bioextract.errors import BioextractError
from bioextract.formats import chemprot, conllu, limits, pgr, pubtator, semeval
from bioextract.formats.abstracts import NO_TEXT
from bioextract.formats.detection import OPENING_LINES, Detected, Format, detect
from bioextract.formats.fields import NO_FIELDS, Fields, fields_found
from bioextract.formats.layouts import json_file, nbib, table, table_header, xml_file
from bioextract.formats.layouts.selection import no_text_error
from bioextract.formats.records import (
    Record,
    checked,
    decode,
    opened,
    remainder,
    source_name,
    stem,
    suffix,
    unreadable,
)
from bioextract.formats.streams.compression import DamagedError
from bioextract.formats.streams.cursor import Cursor

KNOWN = (
    "JSONL, JSON, CSV, TSV, MEDLINE XML and text, RIS, JATS, BioC, PubTator, PubAnnotation, plain "
    "text, standoff, brat, CoNLL-U, and the files of several corpora"
)
_WITH_FIELDS = (Format.JSON, Format.XML, Format.TAGGED, Format.TABLE)


def read(path: Path, layers: Collection[str], fields: Fields, allow_bare: bool) -> Iterator[Record]:
    warnings: list[str] = []
    with opened(path, lambda message: warnings.append(f"{source_name(path)} {message}")) as cursor:
        try:
            detected = detect(path, cursor, fields)
            if detected.format not in _WITH_FIELDS:
                warnings += unused(fields, detected.format.value)
            yield from warned(
                _records(path, cursor, detected, layers, fields, allow_bare), warnings
            )
        # What a damaged archive gave before it broke off may look like any other fault.
        except DamagedError as error:
            raise cursor.fault or unreadable(path, error) from error
        except BioextractError as error:
            raise cursor.fault or error from None


def unused(fields: Fields, layout: str) -> list[str]:
    """A warning that is the same for every file of the layout, if fields are named in vain."""
    if fields == NO_FIELDS:
        return []
    names = ", ".join(filter(None, (fields.id, *fields.text, *fields.keep)))
    return [f"{layout} has no named fields, so none of these is read from it: {names}"]


def warned(records: Iterable[Record], warnings: list[str]) -> Iterator[Record]:
    """The next document carries whatever has been added to `warnings`."""
    for record in records:
        if warnings and isinstance(record, Document):
            record = replace(record, warnings=(*warnings, *record.warnings))
            warnings.clear()
        yield record


def _records(
    path: Path,
    cursor: Cursor,
    detected: Detected,
    layers: Collection[str],
    fields: Fields,
    allow_bare: bool,
) -> Iterable[Record]:
    match detected.format:
        case Format.JSON:
            return json_file.read(path, cursor, layers, fields)
        case Format.XML:
            return xml_file.read(path, cursor, layers, fields)
        case Format.TAGGED:
            return nbib.read(path, cursor.lines(), fields)
        case Format.TABLE if detected.header:
            return table.read(path, cursor, detected.header, fields)
        case Format.TABLE:
            raise _no_header(path, cursor, fields)
        case Format.PUBTATOR:
            return pubtator.read(path, cursor.lines(), layers)
        case Format.CONLLU:
            return conllu.read(path, cursor.lines())
        case Format.PGR:
            return pgr.read(path, cursor.lines(), layers)
        case Format.SEMEVAL:
            return semeval.read(path, cursor.lines(), layers)
        case Format.ANSWERS:
            return semeval.read_answers(path, cursor.lines(), allow_bare)
        case Format.RELATIONS:
            return chemprot.read_relations(path, cursor.lines(), allow_bare)
        case Format.EMPTY if suffix(path) != ".txt":
            remainder(cursor, limits.MAX_RECORD_BYTES)  # to raise any fault of the stream
            return []
        case Format.TEXT | Format.EMPTY:
            return [_plain_text(path, cursor)]
    raise BioextractError(
        f"{source_name(path)} is in no known format: it is {detected.remark}. "
        f"bioextract reads {KNOWN}"
    )


def _no_header(path: Path, cursor: Cursor, fields: Fields) -> BioextractError:
    columns = table_header.columns_of(list(islice(cursor.opening(), OPENING_LINES)))
    named = f" named {' or '.join(fields.text)}" * bool(fields.text)
    found = fields_found(dict.fromkeys(columns))
    return no_text_error(path, f"{NO_TEXT}{named} ({found}), or it lacks a row of headers")


def _plain_text(path: Path, cursor: Cursor) -> Record:
    """Its line ends stay as they are, so that offsets count in the file itself."""
    content = remainder(cursor, limits.MAX_RECORD_BYTES)

    def document() -> Document:
        return Document(unquote(stem(path)), decode(content.removeprefix(codecs.BOM_UTF8), path))

    return checked(document, path, None, content)
