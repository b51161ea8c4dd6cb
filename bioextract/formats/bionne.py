"""The English NEREL-BIO release (BioNNE-R): a table of mentions, beside a folder of texts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from bioextract.document import Document, Entity
from bioextract.formats.records import Record, decode, numbered_lines


def is_entity_table(path: Path) -> bool:
    return path.name.endswith("-ent.tsv")


def read(path: Path, layers: Iterable[str]) -> Iterator[Record]:
    found: dict[str, list[Entity]] = defaultdict(list)
    for number, data in list(numbered_lines(path))[1:]:
        name, label, _, span = decode(data, path, number).split("\t")
        start, end = map(int, span.split("-"))
        found[name].append(Entity(f"T{len(found[name]) + 1}", label, start, end))
    for name in sorted(found):
        text = decode((path.parent / "texts" / f"{name}.txt").read_bytes(), path)
        yield Document(name, text, entities=tuple(found[name]))
