"""ChemProt and DrugProt: tab-separated abstracts, entities and relations, joined by PMID."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from bioextract.document import Document, Entity, Relation
from bioextract.formats.records import LocatedError, Record, Rejected, checked, decode
from bioextract.formats.records import numbered_lines as lines_of

Row = tuple[Path, int, bytes]  # the file, the line's number, the line

_ABSTRACTS = ("abstracts", "abstracs")  # DrugProt's own spelling
_DENIALS = ("NOT", "CPR:10")


def is_abstracts_table(path: Path) -> bool:
    return path.suffix == ".tsv" and any(word in path.name for word in _ABSTRACTS)


def read_corpus(abstracts: Path, layers: Iterable[str]) -> Iterator[Record]:
    """The abstracts, with the entities and relations in the files of the same name beside them."""
    word = next(word for word in _ABSTRACTS if word in abstracts.name)
    tables: dict[str, dict[bytes, list[Row]]] = {}
    for layer in ("entities", "relations"):
        path = abstracts.with_name(abstracts.name.replace(word, layer))
        if layer in layers and path.exists():
            tables[layer] = _by_pmid(path, lines_of(path))
    for number, line in lines_of(abstracts):
        if line.strip():
            pmid = line.partition(b"\t")[0]
            rows = {layer: table.pop(pmid, []) for layer, table in tables.items()}
            yield checked(partial(_document, (abstracts, number, line), rows), abstracts, number)
    for table in tables.values():
        for pmid, ((path, number, _), *_) in table.items():
            name = pmid[:40].decode(errors="replace")
            yield Rejected(str(path), number, f"{abstracts.name} has no abstract {name!r}")


def read_relations(path: Path, lines: Iterable[tuple[int, bytes]]) -> Iterator[Record]:
    """A table of relations on its own, such as a shared-task submission."""

    def document(rows: list[Row]) -> Document:
        return Document(_columns(rows[0], 4, 6)[0], "", relations=_relations(rows), bare=True)

    for rows in _by_pmid(path, lines).values():
        yield checked(partial(document, rows), path, rows[0][1])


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
    text = f"{title}\n{body}"
    entities = tuple(_entity(row, text) for row in rows["entities"]) if "entities" in rows else None
    relations = _relations(rows["relations"]) if "relations" in rows else None
    return Document(pmid, text, entities=entities, relations=relations)


def _entity(row: Row, text: str) -> Entity:
    _, name, label, start, end, quote = _columns(row, 6)
    if not (start.isdecimal() and end.isdecimal()):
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
