"""BioDRB's papers, their fixed split, and their explicit connectives."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from bioextract.baselines.connectives import connective_string
from bioextract.document import EXPLICIT, Document
from bioextract.formats.reading import read_strictly

# The corpus has no published split. All the other papers are for training.
TEST = ("1087843", "115840", "130029", "1513057")
DEV = ("1065338", "1215484")


class Connective(NamedTuple):
    paper: str
    string: str
    senses: tuple[str, ...]  # one or two


def read_papers(data: Path) -> list[Document]:
    return sorted(read_strictly([data / "corpora" / "biodrb"]), key=lambda paper: paper.id)


def connectives_of(papers: Iterable[Document]) -> list[Connective]:
    return [
        Connective(
            paper.id,
            connective_string(paper.text, relation.connective),
            tuple(filter(None, (relation.sense, relation.sense2))),
        )
        for paper in papers
        for relation in paper.discourse or ()
        if relation.kind == EXPLICIT
    ]
