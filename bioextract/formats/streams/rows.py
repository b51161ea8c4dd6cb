"""The rows of a table. A quotation mark that is never closed costs its own row and no other."""

import csv
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from bioextract.formats import limits
from bioextract.formats.records import Block
from bioextract.formats.streams.cursor import Line

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_BYTES))  # of the whole process


class Dialect(NamedTuple):
    delimiter: str
    is_padded: bool = False  # a space follows each delimiter

    def parse(self, lines: Iterable[str], escape: str | None = None) -> list[str] | None:
        """The first row; None if its quotation marks break the rules."""
        reader = csv.reader(
            lines,
            delimiter=self.delimiter,
            skipinitialspace=self.is_padded,
            escapechar=escape,
            strict=True,
        )
        try:
            return next(reader, [])
        except csv.Error:
            return None

    def split(self, line: str) -> list[str]:
        cells = line.split(self.delimiter)
        return [cell.lstrip(" ") for cell in cells] if self.is_padded else cells

    def cells(self, line: str) -> list[str]:
        """Of one line on its own."""
        return ('"' in line and self.parse([line])) or self.split(line)


class Row(NamedTuple):
    lines: Block
    cells: list[str] | None  # None if a quotation mark is left open
    has_rows_inside: bool = False  # a quoted cell holds what could be rows


def rows(
    lines: Iterator[Line], dialect: Dialect, width: int, has_id: Callable[[list[str]], bool]
) -> Iterator[Row]:
    """`has_id` helps to tell a row from a line of a quoted cell that has as many commas."""
    returned: deque[Line] = deque()
    is_unquoted = dialect.delimiter in "\t|"  # most tools that write these quote nothing

    def pull() -> Line | None:
        return returned.popleft() if returned else next(lines, None)

    def is_row(line: bytes) -> bool:
        cells = dialect.cells(as_text(line))
        return len(cells) == width > 1 and (dialect.delimiter == "\t" or has_id(cells))

    def continued(block: Block, may_be_stray: bool) -> Iterator[str]:
        yield as_text(block[0][1]) + "\n"
        reopenings = 0
        while block.is_whole and reopenings <= width and (line := pull()):
            if isinstance(line[1], limits.Sample) or (may_be_stray and is_row(line[1])):
                returned.appendleft(line)
                return
            block.add(line)
            reopenings += b'"' in line[1].replace(b'""', b"")
            yield as_text(line[1]) + "\n"

    while line := pull():
        block, text = Block([line]), as_text(line[1])
        if '"' not in text or not block.is_whole:
            yield Row(block, dialect.split(text))
            continue
        bare = dialect.split(text)
        is_complete = len(bare) >= width and not any(bare[width:])
        cells = dialect.parse(continued(block, is_unquoted and is_complete))
        if cells is not None and block.is_whole and (len(block) == 1 or not any(cells[width:])):
            if len(cells) < width and is_unquoted and is_complete and len(block) == 1:
                cells = bare  # one stray mark opened, and another closed
            yield Row(block, cells, any(is_row(inner) for _, inner in block[1:]))
            continue
        # What follows is read anew, from the first line that could be a row.
        own = next((n for n in range(1, len(block)) if is_row(block[n][1])), len(block))
        own = 1 if is_unquoted and is_complete else own
        returned.extendleft(reversed(block[own:]))
        if own > 1:
            yield Row(Block(block[:own]), None)
        elif '\\"' in text and (cells := dialect.parse([text], escape="\\")):
            yield Row(Block([line]), cells)
        else:
            is_literal = is_complete and (is_unquoted or text.count('"') % 2 == 0)
            yield Row(Block([line]), bare if is_literal else None)


def as_text(line: bytes) -> str:
    """Bytes that are not UTF-8 are found later, when it is known which row they belong to."""
    return line.decode(errors="replace")
