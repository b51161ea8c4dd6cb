"""A file of XML: MEDLINE, JATS, BioC, GENIA's terms, or plain records with named children."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bioextract.document import Document
from bioextract.errors import RecordError
from bioextract.formats import abstracts, genia, limits
from bioextract.formats.fields import Fields, by_folded_key, find_anywhere
from bioextract.formats.layouts import bioc, jats, medline, xml_text
from bioextract.formats.layouts.selection import Selection, no_text_error, requiring_text
from bioextract.formats.layouts.xml_records import RECORDS, record_names
from bioextract.formats.records import Record, checked, decode, rejected, stem
from bioextract.formats.streams import xml_elements
from bioextract.formats.streams.cursor import Cursor
from bioextract.formats.streams.xml_elements import Element, Piece

SETS = frozenset((*medline.SETS, "collection"))  # these are empty where a search found nothing
ROOTS = frozenset((*RECORDS, *SETS, *jats.SETS, genia.ROOT))
_ENDNOTE = (("title", "titles/title"), ("year", "dates/year"), ("uid", "accession-num"))


def read(path: Path, cursor: Cursor, layers: Collection[str], fields: Fields) -> Iterator[Record]:
    return requiring_text(_records(path, cursor, layers, Selection(path, fields)), path)


def _records(
    path: Path, cursor: Cursor, layers: Collection[str], selection: Selection
) -> Iterator[Record]:
    parser, name = xml_elements.Parser(), stem(path)
    pieces = xml_elements.pieces(cursor, record_names(cursor, selection.fields), SETS)
    try:
        for number, piece in enumerate(pieces, 1):
            try:
                if isinstance(piece.content, limits.Sample):
                    raise RecordError(limits.TOO_LARGE)
                decode(piece.content, path)
                element, entities = parser.parse(piece)
            except RecordError as error:
                yield rejected(path, piece.line, str(error), piece.content)
                continue
            if element.tag in medline.DELETIONS:
                yield from _deletions(path, piece, element)
            else:
                build = partial(_document, element, piece, f"{name}-{number}", layers, selection)
                yield checked(partial(_expanded, build, entities), path, piece.line, piece.content)
    except xml_elements.NoRecordsError as error:
        cause = f"no records of MEDLINE, JATS or BioC (elements found: {', '.join(error.names)})"
        raise no_text_error(path, cause) from error


def _text_at(element: Element, path: str) -> str:
    return xml_text.text_of(element.find(path))


def _deletions(path: Path, piece: Piece, element: Element) -> Iterator[Record]:
    for pmid in element.iter("PMID"):
        line = piece.line + (pmid.sourceline or 1) - 1  # type: ignore[operator]
        if xml_text.text_of(pmid):
            yield checked(partial(medline.deletion, pmid), path, line, b"")
        else:
            yield rejected(path, line, "a deletion names no PMID", b"<PMID/>")


def _is_empty_bioc(element: Element, piece: Piece) -> bool:
    is_placed = (piece.root, element.tag) == ("collection", "document")
    return is_placed and all(child.tag in ("id", "infon", "relation") for child in element)


def _expanded(build: Callable[[], Document], entities: set[str]) -> Document:
    """An entity that was left as it is written matters only where it is part of the result."""
    document = build()
    if entities:
        result = f"{document.id} {document.text} {document.meta}"
        if entity := next(filter(entities.__contains__, xml_elements.entities_in(result)), None):
            raise RecordError(f"the entity {entity} is not expanded; write out what it stands for")
    return document


def _document(
    element: Element, piece: Piece, name: str, layers: Collection[str], selection: Selection
) -> Document:
    record: dict[str, Any] | None = None
    if element.tag in medline.CITATIONS:
        document = medline.document_from(element, name)
    elif element.tag == "article" and piece.root == genia.ROOT:
        document = genia.document_from(element)
    elif element.tag == "article" and jats.is_layout(element):
        document = jats.document_from(element, name)
    elif element.find("passage") is not None or _is_empty_bioc(element, piece):
        record = {"passages": []} | bioc.as_json(element)
        if not isinstance(record["passages"], list):
            raise RecordError("a BioC document has no attribute `passages`")
        own = abstracts.id_in({"id": record.get("id")})
        document = bioc.document_from(record, (own or name).strip(), layers)
    else:
        record = xml_text.as_json(element)
        record |= {key: value for key, path in _ENDNOTE if (value := _text_at(element, path))}
        name = abstracts.id_in(by_folded_key(record)) or name
        document = Document(name, "")
        if not selection.fields.text:
            document = abstracts.abstract_from(record, name)
            document = selection.noting_unread(document, record)
    if not selection:
        return document
    return selection.applied(document, record or xml_text.as_json(element), find_anywhere)
