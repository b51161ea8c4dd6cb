"""Counting in BioDRB: the senses of each connective, and those of each section."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from benchmarks.discourse.corpus import Connective
from bioextract.discourse.senses import LEVELS, sense_type
from bioextract.document import Document
from bioextract.text.sections import ABSTRACT, Section, kinds_at, sections_of

IMRAD = ("introduction", "methods", "results", "discussion")
SEGMENTS = (ABSTRACT, *IMRAD)  # the paper discusses the abstract beside the four


def ambiguous(connectives: Iterable[Connective], level: str) -> dict[str, Counter[str]]:
    """The strings that have several first senses, the most frequent first."""
    senses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for connective in connectives:
        senses[connective.string][LEVELS[level](connective.senses[0])] += 1
    ranked = sorted(senses.items(), key=lambda item: (-item[1].total(), item[0]))
    return {string: counts for string, counts in ranked if len(counts) > 1}


def outer_sections(paper: Document) -> list[Section]:
    """Without the parts of a structured abstract, whose Methods are not the paper's."""
    outer: list[Section] = []
    for section in sections_of(paper):
        if not outer or section.start >= outer[-1].end:
            outer.append(section)
    return outer


def has_imrad(paper: Document) -> bool:
    return {section.kind for section in outer_sections(paper)} >= set(IMRAD)


def senses_by_segment(papers: Iterable[Document]) -> dict[str, Counter[str]]:
    """The type of each relation's first sense, in the segment where its Arg2 starts."""
    counts: dict[str, Counter[str]] = {segment: Counter() for segment in SEGMENTS}
    for paper in papers:
        placed = sorted((min(r.arg2)[0], r.sense) for r in paper.discourse or () if r.sense)
        kinds = kinds_at(outer_sections(paper), [start for start, _ in placed])
        for kind, (_, sense) in zip(kinds, placed, strict=True):
            if kind in counts:
                counts[kind][sense_type(sense)] += 1
    return counts
