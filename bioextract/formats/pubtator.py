"""PubTator: a title line, an abstract line, and then a line for each mention."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from bioextract.document import Document, Entity
from bioextract.formats.records import Record, checked, decode

TITLE = re.compile(rb"[^|\t]+\|t\|")


def read(path: Path, lines: Iterable[tuple[int, bytes]], layers: Iterable[str]) -> Iterator[Record]:
    layers = frozenset(layers)
    for filled, group in groupby(lines, key=lambda line: bool(line[1].strip())):
        if filled:
            block = list(group)
            yield checked(partial(_document, path, block, layers), path, block[0][0])


def _document(path: Path, block: list[tuple[int, bytes]], layers: frozenset[str]) -> Document:
    title, abstract, *rest = (decode(data, path, number) for number, data in block)
    name, _, title = title.split("|", 2)
    text = title + "\n" + abstract.split("|", 2)[2]
    rows = [row for line in rest if (row := line.split("\t"))[1].isdecimal()]
    entities = tuple(Entity(f"T{n}", r[4], int(r[1]), int(r[2])) for n, r in enumerate(rows, 1))
    return Document(name, text, entities=entities if "entities" in layers else None)
