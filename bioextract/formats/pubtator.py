"""PubTator: a title line, an abstract line, and then a line for each mention and relation."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path

from bioextract.document import ConceptRelation, Document, Entity, Normalisation
from bioextract.errors import RecordError
from bioextract.formats.records import Block, LocatedError, Record, checked, decode
from bioextract.formats.streams.cursor import Line

PASSAGE = re.compile(rb"([^|\s]+)\|([ta])\|")
_VARIANT = re.compile(r"(tmVar:)?[a-z]?\|[A-Za-z]")  # c|DEL|1314_1328|, whose bars join no ids
_NO_ID = ("", "-", "-1", "None")
NOVEL = {"": None, "none": None, "novel": True, "no": False}


def read(
    path: Path, lines: Iterable[tuple[int, bytes]], layers: Collection[str]
) -> Iterator[Record]:
    """Only the annotations of `layers` are read, so a fault in any other rejects nothing."""
    for block in _blocks(lines):
        yield checked(partial(_document, path, block, layers), path, block[0][0], block)


def _id(line: bytes) -> bytes:
    return re.split(rb"[|\s]", line.lstrip(), maxsplit=1)[0]


def _blocks(lines: Iterable[tuple[int, bytes]]) -> Iterator[Block]:
    """A record starts at a title, or at another id after a blank line or on an abstract."""
    block = Block()
    owner, after_blank = b"", False
    for number, line in lines:
        if line.strip():
            passage = PASSAGE.match(line)
            is_title = passage and passage[2] == b"t"
            if block and (is_title or ((passage or after_blank) and _id(line) != owner)):
                yield block
                block = Block()
            owner = owner if block else _id(line)
            block.add((number, line))
        after_blank = not line.strip()
    if block:
        yield block


def _document(path: Path, block: Block, layers: Collection[str]) -> Document:
    name, text, rows = _passages(path, block)
    entities: list[Entity] = []
    relations: list[ConceptRelation] = []
    for number, line in rows:
        fields = line.rstrip().split(b"\t")
        # A relation has its type where a mention has its start.
        is_relation = len(fields) in (4, 5) and not re.fullmatch(rb"[\d\s.-]*", fields[1])
        try:
            if len(fields) == 1 and _id(line) != name.encode():
                raise RecordError("this line is no annotation; an abstract must be on one line")
            if ("relations" if is_relation else "entities") not in layers:
                continue
            owner, *columns = (decode(field, path, number).strip() for field in fields)
            if columns and owner != name:
                raise RecordError(f"an annotation of {owner[:40]!r} is in the record of {name}")
            if is_relation:
                relations.append(_relation(*columns))
            else:
                entities.append(_mention(f"T{len(entities) + 1}", columns, text))
        except RecordError as error:
            raise LocatedError(path, number, str(error)) from error
    return Document(
        name,
        text,
        entities=tuple(entities) if "entities" in layers else None,
        concept_relations=tuple(relations) if "relations" in layers else None,
    )


def _passages(path: Path, block: Block) -> tuple[str, str, list[Line]]:
    """The id, the text, and the remaining lines."""
    parts: dict[str, str] = {}
    name, rows = "", []
    for number, line in block:
        if PASSAGE.match(line):
            name, kind, content = decode(line, path, number).split("|", 2)
            if kind in parts:
                raise LocatedError(path, number, f"{name} has a second abstract")
            parts[kind] = content
        else:
            rows.append((number, line))
    if "t" not in parts:
        raise RecordError("a record must start with its title, as ID|t|TITLE")
    return name, f"{parts['t']}\n{parts['a']}" if parts.get("a") else parts["t"], rows


def _mention(name: str, columns: list[str], text: str) -> Entity:
    if not 4 <= len(columns) <= 6:
        raise RecordError(f"expected 5 to 7 columns between tabs, found {len(columns) + 1}")
    start, end, quote, label, ids, names = [*columns, "", ""][:6]
    if not (re.fullmatch(r"\d{1,12}", start) and re.fullmatch(r"\d{1,12}", end)):
        raise RecordError(f"the offsets {start[:20]!r} and {end[:20]!r} are not numbers")
    actual = text[int(start) : int(end)]
    if not actual or actual.split() != quote.split():
        raise RecordError(f"the mention says {quote!r}, but its offsets give {actual!r}")
    return Entity(name, label, int(start), int(end), normalisations=normalisations(ids, names))


def normalisations(ids: str, names: str = "") -> tuple[Normalisation, ...]:
    """`names` is BC5CDR's seventh column, which spells out each part of a composite mention."""
    entries = [
        entry.strip()
        for group in ids.split(";")
        for entry in ([group] if _VARIANT.match(group) else re.split("[|,]", group))
    ]
    parts = names.split("|")
    if len(parts) != len(entries):
        parts = [names] * len(entries)
    pairs = zip(entries, parts, strict=True)
    return tuple(Normalisation(entry, part) for entry, part in pairs if entry not in _NO_ID)


def _relation(label: str, head: str, tail: str, novel: str = "") -> ConceptRelation:
    if novel.lower() not in NOVEL:
        raise RecordError(f"a relation's fifth column must be Novel or No, not {novel[:40]!r}")
    return ConceptRelation(label, head, tail, NOVEL[novel.lower()])
