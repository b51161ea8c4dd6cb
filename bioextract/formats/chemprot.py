"""ChemProt and DrugProt: tab-separated abstracts, entities and relations, joined by PMID."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path

from bioextract.document import Document, Entity, Relation
from bioextract.formats.fields import NO_FIELDS
from bioextract.formats.layouts.table_header import header_at
from bioextract.formats.records import (
    Block,
    LocatedError,
    Record,
    checked,
    decode,
    first_line,
    rejected,
    suffix,
)
from bioextract.formats.records import numbered_lines as lines_of

Row = tuple[Path, int, bytes]  # the file, the line's number, the line

_NAME = re.compile(r"(.*)abstract?s(.*)", re.DOTALL)  # DrugProt spells it without the t
_SIDE_TABLES = ("entities", "relations", "gold_standard")
_DENIALS = ("NOT", "CPR:10")


def is_abstracts_table(path: Path) -> bool:
    """A user's table may have such a name too, but it has a header, and no mentions beside it."""
    if suffix(path) != ".tsv" or not _NAME.fullmatch(path.name) or not path.is_file():
        return False
    line = first_line(path)
    if header_at([line], NO_FIELDS) and not line[:1].isdigit():
        return False
    return bool(layer_tables(path, _SIDE_TABLES) or re.match(rb"[0-9]+\t[^\t]*\t[^\t]*$", line))


def _beside(abstracts: Path, word: str) -> Path:
    return abstracts.with_name(_NAME.sub(rf"\g<1>{word}\g<2>", abstracts.name))


def side_tables(abstracts: Path) -> list[Path]:
    return [_beside(abstracts, word) for word in _SIDE_TABLES]


def layer_tables(abstracts: Path, layers: Collection[str]) -> dict[str, Path]:
    paths = {layer: _beside(abstracts, layer) for layer in ("entities", "relations")}
    return {layer: path for layer, path in paths.items() if layer in layers and path.exists()}


def is_side_file(path: Path, tables: Collection[Path]) -> bool:
    """Whether it belongs to the release of one of these tables of abstracts."""
    if path in tables:
        return False
    beside = [table for table in tables if table.parent == path.parent]
    starts = tuple(filter(None, (_NAME.sub(r"\1", table.name) for table in beside)))
    rest = next((path.name.removeprefix(s) for s in starts if path.name.startswith(s)), "")
    is_released = rest.startswith(("gold_standard", "predictions"))
    return is_released or any(path in side_tables(table) for table in beside)


def read_corpus(abstracts: Path, layers: Collection[str]) -> Iterator[Record]:
    """The abstracts, with the entities and relations in the files of the same name beside them."""
    paths = layer_tables(abstracts, layers)
    tables = {layer: _by_pmid(path, lines_of(path)) for layer, path in paths.items()}
    for number, line in lines_of(abstracts):
        if line.strip():
            pmid, own = line.partition(b"\t")[0], (abstracts, number, line)
            rows = {layer: table.pop(pmid, []) for layer, table in tables.items()}
            content = _block([own, *(row for layer in rows.values() for row in layer)])
            yield checked(partial(_document, own, rows), abstracts, number, content)
    for table in tables.values():
        for pmid, left in table.items():
            cause = f"{abstracts.name} has no abstract {pmid[:40].decode(errors='replace')!r}"
            yield rejected(*left[0][:2], cause, _block(left).content())


def read_relations(
    path: Path, lines: Iterable[tuple[int, bytes]], allow_bare: bool
) -> Iterator[Record]:
    """A table of relations on its own, such as a shared-task submission."""

    def document(rows: list[Row]) -> Document:
        return Document(_columns(rows[0], 4, 6)[0], "", relations=_relations(rows), bare=True)

    for rows in _by_pmid(path, lines).values():
        yield checked(partial(document, rows), path, rows[0][1], _block(rows), allow_bare)


def _block(rows: list[Row]) -> Block:
    return Block((number, line) for _, number, line in rows)


def _by_pmid(path: Path, lines: Iterable[tuple[int, bytes]]) -> dict[bytes, list[Row]]:
    table = defaultdict(list)
    for number, line in lines:
        if line.strip():
            table[line.partition(b"\t")[0]].append((path, number, line))
    return table


def _columns(row: Row, *counts: int) -> list[str]:
    path, number, line = row
    columns = decode(line, path, number).split("\t")
    while len(columns) not in counts and columns and not columns[-1].strip():
        columns.pop()
    if len(columns) not in counts:
        expected = " or ".join(map(str, counts))
        raise LocatedError(path, number, f"expected {expected} columns, found {len(columns)}")
    return columns


def _document(abstract: Row, rows: dict[str, list[Row]]) -> Document:
    pmid, title, body = _columns(abstract, 3)
    text = f"{title}\n{body}" if body else title
    entities = tuple(_entity(row, text) for row in rows["entities"]) if "entities" in rows else None
    relations = _relations(rows["relations"]) if "relations" in rows else None
    return Document(pmid, text, entities=entities, relations=relations)


def _entity(row: Row, text: str) -> Entity:
    _, name, label, start, end, quote = _columns(row, 6)
    if not (start.isdecimal() and end.isdecimal() and len(start + end) < 25):
        raise LocatedError(*row[:2], f"the offsets {start!r} and {end!r} are not numbers")
    actual = text[int(start) : int(end)]
    if actual.split() != quote.split():
        raise LocatedError(*row[:2], f"{name} says {quote!r}, but its offsets give {actual!r}")
    return Entity(name, label, int(start), int(end))


def _relations(rows: list[Row]) -> tuple[Relation, ...]:
    relations = []
    for number, row in enumerate(rows, 1):
        # Six columns: PMID, group, scored or not, fine type, Arg1, Arg2. Four lack the middle two.
        label, *arguments = (column.strip() for column in _columns(row, 4, 6)[-3:])
        head, tail = sorted(arguments)
        if not (head.startswith("Arg1:") and tail.startswith("Arg2:")):
            raise LocatedError(*row[:2], "the last two columns must read Arg1:ID and Arg2:ID")
        relations.append(Relation(f"R{number}", label, head[5:], tail[5:], label in _DENIALS))
    return tuple(relations)
