"""PGR (Sousa et al. 2019): a table with one sentence, one gene and one phenotype to a row.

A row is a document, `PMID#ROW`, since the corpus says nothing of its sentence's other pairs.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bioextract.document import Document, Entity, Relation
from bioextract.errors import RecordError
from bioextract.formats.records import Record, checked, decode

HEADER = re.compile(rb"FILE_ID\tSENTENCE\t[^\r]*$", re.IGNORECASE)
_ASSOCIATION = (Relation("R1", "Association", "T1", "T2"),)
_LABELS = {"true": _ASSOCIATION, "false": ()}
_VERDICTS = {"C": "correct", "I": "incorrect", "U": "uncertain"}


def read(path: Path, lines: Iterable[tuple[int, bytes]], layers: Iterable[str]) -> Iterator[Record]:
    layers = frozenset(layers)
    rows = ((number, line) for number, line in lines if line.strip() and not HEADER.match(line))
    for row, (number, line) in enumerate(rows, 1):
        yield checked(partial(_document, line, path, number, row, layers), path, number, line)


def _document(line: bytes, path: Path, number: int, row: int, layers: frozenset[str]) -> Document:
    columns = decode(line, path, number).rstrip("\t ").split("\t")
    if len(columns) not in (11, 12):
        raise RecordError(f"expected 11 or 12 columns, found {len(columns)}")
    pmid, text, gene, phenotype = columns[:4]
    document = Document(f"{pmid}#{row}", text, ((0, len(text)),))
    if "entities" in layers:
        first = _entity("T1", "Gene", gene, columns[6:8], text)
        second = _entity("T2", "Phenotype", phenotype, columns[8:10], text)
        document = replace(document, entities=(first, second))
    if not {"entities", "relations"} <= layers:
        return document
    label, verdict = columns[10].strip(), "".join(columns[11:]).upper()
    if label.lower() not in _LABELS or verdict not in ("", *_VERDICTS):
        raise RecordError("the label must be True or False, and its confirmation C, I or U")
    meta = {"confirmation": _VERDICTS[verdict]} if verdict else None
    return replace(document, relations=_LABELS[label.lower()], meta=meta)


def _entity(name: str, kind: str, quote: str, offsets: list[str], text: str) -> Entity:
    if not all(offset.isdecimal() and len(offset) < 13 for offset in offsets):
        raise RecordError(f"the offsets of {quote!r} are not numbers")
    start, end = map(int, offsets)
    # The corpus calls a few two-letter mentions by another name.
    if text[start:end] != quote and not len(quote) == end - start == 2:
        raise RecordError(f"the row says {quote!r}, but its offsets give {text[start:end]!r}")
    return Entity(name, kind, start, end)


def is_curated(document: Document) -> bool:
    return "confirmation" in (document.meta or {})


def corrected(document: Document) -> Document:
    """The row with its label reversed, if the curators marked it as incorrect."""
    if (document.meta or {}).get("confirmation") != _VERDICTS["I"]:
        return document
    return replace(document, relations=() if document.relations else _ASSOCIATION, meta=None)
