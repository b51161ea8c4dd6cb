"""SemEval-2010 Task 8 (Hendrickx et al. 2010): its sentences, and its files of answers.

The two nominals are the entities `e1` and `e2`, by id and by type. A relation runs from the first
to the second, and its direction is part of its type: `Cause-Effect(e2,e1)`. `Other` is no relation.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from bioextract.document import Document, Entity, Relation
from bioextract.errors import RecordError
from bioextract.formats.records import Block, LocatedError, Record, checked, decode

SENTENCE = re.compile(rb'\d+\t".*<e1>')
ANSWER = re.compile(rb"\d+\t(Other|\w+-\w+ ?\(e[12], ?e[12]\))$")
_TYPES = (
    "Cause-Effect",
    "Component-Whole",
    "Content-Container",
    "Entity-Destination",
    "Entity-Origin",
    "Instrument-Agency",
    "Member-Collection",
    "Message-Topic",
    "Product-Producer",
)
_LABELS = {f"{name}({order})" for name in _TYPES for order in ("e1,e2", "e2,e1")}
# Atomic groups take the first of each tag, and never go back to try another.
_MARKED = re.compile(r'(\d+)\t"(?>(.*?)<e1>)(?>(.+?)</e1>)(?>(.*?)<e2>)(?>(.+?)</e2>)(.*)"\s*+')

Line = tuple[int, bytes]


def read(path: Path, lines: Iterable[Line], layers: Iterable[str]) -> Iterator[Record]:
    """A sentence's line may be followed by one with its label, and by a comment."""
    layers = frozenset(layers)
    for block in _blocks(lines):
        yield checked(partial(_document, block, path, layers), path, block[0][0], block)


def read_answers(path: Path, lines: Iterable[Line], allow_bare: bool) -> Iterator[Record]:
    """Lines of an id and a label, which borrow their sentences from the gold."""

    def document(number: int, line: bytes) -> Document:
        name, _, label = decode(line, path, number).partition("\t")
        return Document(name.strip(), "", relations=_relations(label), bare=True)

    for number, line in lines:
        if line.strip():
            yield checked(partial(document, number, line), path, number, line, allow_bare)


def _blocks(lines: Iterable[Line]) -> Iterator[Block]:
    block = Block()
    for number, line in lines:
        if block and re.match(rb"\d+\t", line):
            yield block
            block = Block()
        if line.strip() and not line.startswith(b"Comment"):
            block.add((number, line))
    if block:
        yield block


def _document(block: list[Line], path: Path, layers: frozenset[str]) -> Document:
    sentence, *labels = (decode(line, path, number) for number, line in block)
    if not (match := _MARKED.fullmatch(sentence)):
        raise RecordError("expected an id, a tab, and a quoted sentence with <e1> and then <e2>")
    if len(labels) > 1:
        raise LocatedError(path, block[2][0], "expected a comment, or the next sentence")
    name, *parts = match.groups()
    ends = [len("".join(parts[:count])) for count in range(1, 5)]
    entities = Entity("e1", "e1", ends[0], ends[1]), Entity("e2", "e2", ends[2], ends[3])
    is_labelled = labels and {"entities", "relations"} <= layers
    return Document(
        name,
        text := "".join(parts),
        ((0, len(text)),),
        entities=entities if "entities" in layers else None,
        relations=_relations(labels[0]) if is_labelled else None,
    )


def _relations(label: str) -> tuple[Relation, ...]:
    if (label := label.strip()) == "Other":
        return ()
    if label not in _LABELS:
        raise RecordError(f"{label!r} is not one of SemEval's 19 labels")
    return (Relation("R1", label, "e1", "e2"),)
