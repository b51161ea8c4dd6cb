"""Tagged citations: MEDLINE's text format (.nbib), and RIS, which has the same kind of line."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from bioextract.document import Document
from bioextract.errors import RecordError
from bioextract.formats.abstracts import NO_TEXT
from bioextract.formats.fields import Fields, fields_found
from bioextract.formats.layouts.metadata import citation_meta
from bioextract.formats.layouts.selection import Selection, requiring_text
from bioextract.formats.layouts.structured import Part, titled
from bioextract.formats.records import Block, LocatedError, Record, checked, decode, stem
from bioextract.formats.streams.cursor import Line

OPENING = re.compile(rb"PMID- *[0-9]+\s*$|TY  - [A-Z]+\s*$")
_TAGGED = re.compile(r"(?=.{4}-)([A-Z][A-Z0-9]{1,3}) *-(?: |$)")
_IDS = ("PMID", "AN", "ID", "DO")
_TITLES = ("TI", "T1", "TT", "BTI")
_ABSTRACTS = ("AB", "N2", "OAB")


def read(path: Path, lines: Iterable[Line], fields: Fields) -> Iterator[Record]:
    selection, name = Selection(path, fields), stem(path)
    records = (
        checked(partial(_document, path, block, f"{name}-{n}", selection), path, block[0][0], block)
        for n, block in enumerate(_blocks(lines), 1)
    )
    return requiring_text(records, path)


def _blocks(lines: Iterable[Line]) -> Iterator[Block]:
    """A record starts at its first tag, or at a second title where that tag is missing."""
    block, has_title, is_ris = Block(), False, False
    for number, line in lines:
        starts = line.startswith(b"TY  -") or (line.startswith(b"PMID-") and not is_ris)
        is_title = line.startswith(b"TI  -")
        if block and (starts or (is_title and has_title)):
            yield block
            block, has_title = Block(), False
        if line.strip():
            is_ris = line.startswith(b"TY  -") or (is_ris and not line.startswith(b"ER  -"))
            has_title |= is_title
            block.add((number, line))
    if block:
        yield block


def _tags(path: Path, block: Block) -> dict[str, list[str]]:
    values: list[tuple[str, list[str]]] = []
    for number, data in block:
        line = decode(data, path, number)
        if tag := _TAGGED.match(line):
            values.append((tag[1], [line[tag.end() :]]))
        elif values:
            values[-1][1].append(line)
        else:
            raise LocatedError(path, number, "expected a tag, such as `PMID- ` or `TI  - `")
    tags: dict[str, list[str]] = {}
    for name, lines in values:
        tags.setdefault(name, []).append(" ".join(line.strip(" \t") for line in lines).strip(" "))
    return tags


def _document(path: Path, block: Block, fallback_id: str, selection: Selection) -> Document:
    tags = _tags(path, block)

    def first(*names: str) -> list[str]:
        return next((tags[name] for name in names if any(tags.get(name, ()))), [""])

    if tags.keys().isdisjoint((*_IDS, *_TITLES, *_ABSTRACTS)) and not selection.fields.text:
        raise RecordError(f"{NO_TEXT} ({fields_found(tags)})")
    abstract = first(*_ABSTRACTS)[: None if "AB" in tags else 1]  # OAB repeats by language
    text, _ = titled(first(*_TITLES)[0], list(map(Part, abstract)))
    name, _, version = first("PMID")[0].partition(".")
    meta = citation_meta(first("DP", "PY", "Y1")[0], first("PT"), "RIN" in tags, version)
    document = Document(name or first(*_IDS)[0] or fallback_id, text, meta=meta or None)
    if not selection:
        return document
    record = {tag: values[0] if len(values) == 1 else values for tag, values in tags.items()}
    return selection.applied(document, record)
