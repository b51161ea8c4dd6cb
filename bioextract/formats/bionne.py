"""The English NEREL-BIO release (BioNNE-R): tables of mentions and relations, beside texts/."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bioextract.document import Document, Entity, Relation, Span
from bioextract.errors import BioextractError
from bioextract.formats.records import (
    Block,
    LocatedError,
    Record,
    checked,
    decode,
    first_line,
    numbered_lines,
    read_text,
    rejected,
)

_MENTIONS = ("document_id", "entity_type", "entity_text", "entity_span")
_RELATIONS = ("document_id", "relation", "head_type", "head_span", "tail_type", "tail_span")
_WORDS_CHECKED = 100  # at either end of a mention


class _Row(NamedTuple):
    path: Path
    number: int
    cells: dict[str, bytes]  # by the header's names
    line: bytes

    def __call__(self, column: str) -> str:
        if not (value := decode(self.cells.get(column, b""), self.path, self.number)):
            raise self.error(f"the row has no {column}")
        return value

    def error(self, cause: str) -> LocatedError:
        return LocatedError(self.path, self.number, cause)


def _cells(line: bytes) -> list[bytes]:
    """Quotation marks mean nothing in the release, and a spreadsheet adds its own."""
    return [cell.replace(b'"', b"").strip() for cell in line.split(b"\t")]


def _header(line: bytes) -> list[str]:
    return [cell.decode(errors="replace").lower() for cell in _cells(line)]


def _has_columns(path: Path, columns: tuple[str, ...]) -> bool:
    if ".tsv" not in map(str.lower, path.suffixes) or not path.is_file():
        return False
    return set(columns) <= set(_header(first_line(path)))


def _tables(folder: Path, columns: tuple[str, ...]) -> list[Path]:
    return sorted(path for path in folder.iterdir() if _has_columns(path, columns))


def _relation_table(table: Path) -> Path | None:
    """NAME-rel.tsv for NAME-ent.tsv; any name will do in a folder with one table of each kind."""
    named = table.with_name("-rel".join(table.name.rsplit("-ent", 1)))
    if named != table and named.exists():
        return named
    found = _tables(table.parent, _RELATIONS)
    return found[0] if len(found) == len(_tables(table.parent, _MENTIONS)) == 1 else None


def is_table(path: Path) -> bool:
    """Whether `entity_table` finds a table for it, or a fault."""
    is_named = path.name.endswith("-ent.tsv") and text_folder(path).is_dir()
    return is_named or _has_columns(path, _MENTIONS) or _has_columns(path, _RELATIONS)


def entity_table(path: Path) -> Path | None:
    """The table of mentions that this file is, or that it holds the relations of."""
    if _has_columns(path, _RELATIONS):
        for table in _tables(path.parent, _MENTIONS):
            if _relation_table(table) == path:
                return table
        raise BioextractError(f"{path} needs its table of mentions beside it, as NAME-ent.tsv")
    if _has_columns(path, _MENTIONS):
        return path
    if path.name.endswith("-ent.tsv") and text_folder(path).is_dir():
        raise _bad_header(path, _MENTIONS)
    return None


def _bad_header(path: Path, columns: tuple[str, ...]) -> BioextractError:
    names = ", ".join(columns)
    return BioextractError(f"the first line of {path} must name the columns {names}, between tabs")


def text_folder(table: Path) -> Path:
    return table.parent / "texts"


def parts(table: Path) -> list[Path]:
    """Everything that is read with the table of mentions."""
    return [table, _relation_table(table) or table, text_folder(table)]


def files(table: Path) -> tuple[Path, ...]:
    """Other tables of mentions decide which of the texts are this one's."""
    tables = {*_tables(table.parent, _MENTIONS), *filter(None, [_relation_table(table)])}
    return (table, *sorted(tables - {table}), *sorted(text_folder(table).glob("[!.]*.txt")))


def read(table: Path, layers: Collection[str]) -> Iterator[Record]:
    """A document for each text. Each table is parsed only for its own layer."""
    folder = text_folder(table)
    texts = {path.stem: path for path in folder.glob("[!.]*.txt")}
    if not texts:
        raise BioextractError(f"{table} needs its documents, as ID.txt in {folder}")
    mentions = _by_document(table)
    links = _relation_table(table) if "relations" in layers else None
    if links and not _has_columns(links, _RELATIONS):
        raise _bad_header(links, _RELATIONS)
    relations = _by_document(links) if links else {}
    annotated = links or "entities" in layers
    for name in sorted(_own_texts(table, set(texts), set(mentions))):
        rows = mentions.get(name, []) if annotated else None
        claims = relations.get(name, []) if links else None
        content = _block([*(rows or ()), *(claims or ())]) or None
        yield checked(partial(_document, texts[name], rows, claims), table, None, content)
    for name, left in (relations | mentions).items() if annotated else ():
        if name not in texts:
            cause = f"{folder} has no text for {name[:40]!r}"
            yield rejected(left[0].path, left[0].number, cause, _block(left).content())


def _block(rows: list[_Row]) -> Block:
    return Block((row.number, row.line) for row in rows)


def _own_texts(table: Path, texts: set[str], mentioned: set[str]) -> set[str]:
    """Where tables share their texts, those that none of them mentions go with the first."""
    others = [path for path in _tables(table.parent, _MENTIONS) if path != table]
    if others and min(others) < table:
        return texts & mentioned
    return texts - ({name for other in others for name in _by_document(other)} - mentioned)


def _by_document(path: Path) -> dict[str, list[_Row]]:
    lines = ((number, line) for number, line in numbered_lines(path) if any(_cells(line)))
    header = _header(next(lines, (0, b""))[1])
    rows = defaultdict(list)
    for number, line in lines:
        if _header(line) != header:
            cells = dict(zip(header, _cells(line), strict=False))
            name = cells.get("document_id", b"").decode(errors="replace")
            rows[name].append(_Row(path, number, cells, line))
    return rows


def _document(txt: Path, mentions: list[_Row] | None, claims: list[_Row] | None) -> Document:
    text = read_text(txt)
    if mentions is None:
        return Document(txt.stem, text)
    entities: list[Entity] = []
    ids: dict[tuple[str, str], str] = {}
    for number, row in enumerate(mentions, 1):
        entities.append(Entity(f"T{number}", row("entity_type"), *_span(row, text)))
        ids.setdefault((row("entity_type"), row("entity_span")), f"T{number}")

    def mention(row: _Row, end: str) -> str:
        label, span = row(f"{end}_type"), row(f"{end}_span")
        if (label, span) not in ids:
            raise row.error(f"the {end}, {label} at {span}, is not in the table of mentions")
        return ids[label, span]

    relations = tuple(
        Relation(f"R{number}", row("relation"), mention(row, "head"), mention(row, "tail"))
        for number, row in enumerate(claims or (), 1)
    )
    return Document(txt.stem, text, None, tuple(entities), None if claims is None else relations)


def _span(row: _Row, text: str) -> Span:
    """A discontinuous mention runs from the start of its first part to the end of its last."""
    if not (offsets := re.fullmatch(r"(\d{1,12})-(\d{1,12})", row("entity_span"))):
        raise row.error(f"the span {row('entity_span')[:40]!r} does not read START-END")
    start, end = int(offsets[1]), int(offsets[2])
    quote = row("entity_text")
    words = quote.split()
    counts = range(1, min(len(words), _WORDS_CHECKED) + 1)
    reach = 2 * len(quote) + 100  # room for the quotation marks and spaces that are passed over
    after = text[start : start + reach].replace('"', "").lstrip()
    before = text[max(0, min(end, len(text)) - reach) : end].replace('"', "").rstrip()
    heads = [part for n in counts if after.startswith(part := " ".join(words[:n]))]
    tails = [part for n in counts if before.endswith(part := " ".join(words[-n:]))]
    if not (heads and tails):
        raise row.error(f"the mention says {quote!r}, but its offsets give {text[start:end]!r}")
    if start < end:
        return start, end
    # Its parts are listed out of order, so the offsets are those of the gap between them.
    return end - len(tails[-1]), start + len(heads[-1])
