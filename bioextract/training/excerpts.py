"""Excerpts of a discourse corpus, cut or reworded to show what a few full papers lack."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from bioextract.discourse.senses import sense_type
from bioextract.document import EXPLICIT, DiscourseRelation, Document, Span
from bioextract.text.segments import segment

REWORDINGS = 8  # for each synonym, at most


def bare_aims(document: Document) -> Iterator[Document]:
    """The purposes that open a sentence, without their main clause.

    Abstracts are full of "OBJECTIVE: To assess the dose.", where "To" connects nothing.
    """
    for relation in document.discourse or ():
        if relation.kind != EXPLICIT or sense_type(relation.sense or "") != "Purpose":
            continue
        start, end = min(relation.connective)[0], max(relation.arg2)[1]
        if document.text[start].isupper() and start < end <= min(relation.arg1)[0]:
            aim = _excerpt(document, start, end)
            yield replace(aim, text=aim.text + ".")


def rewordings(
    documents: Sequence[Document], synonyms: Mapping[str, Sequence[str]], seed: int
) -> Iterator[Document]:
    """The sentences of some relations, with a synonym in the place of their connective."""
    uses: dict[str, list[tuple[Document, Span]]] = defaultdict(list)
    for document in documents if synonyms else ():
        for excerpt, (start, end) in _around_connectives(document):
            uses[excerpt.text[start:end].lower()].append((excerpt, (start, end)))
    generator = random.Random(seed)
    for connective, others in synonyms.items():
        own = uses[connective.lower()]
        for synonym in others:
            for excerpt, span in generator.sample(own, min(len(own), REWORDINGS)):
                yield _reworded(excerpt, span, synonym)


def _around_connectives(document: Document) -> Iterator[tuple[Document, Span]]:
    """Each continuous connective, with the sentences of its relation, unless they cut another."""
    sentences = segment(document).sentences
    explicit = [r for r in document.discourse or () if r.kind == EXPLICIT]
    for relation in explicit:
        first, last = min(_parts(relation))[0], max(_parts(relation))[1]
        covered = [span for span in sentences if span[0] < last and first < span[1]]
        if len(relation.connective) > 1 or not covered:
            continue
        start, end = covered[0][0], covered[-1][1]
        if all(_is_inside(r, start, end) for r in explicit if start <= r.connective[0][0] < end):
            ((a, b),) = relation.connective
            yield _excerpt(document, start, end), (a - start, b - start)


def _excerpt(document: Document, start: int, end: int) -> Document:
    """With the relations that lie wholly inside it."""
    inside = (r for r in document.discourse or () if _is_inside(r, start, end))
    moved = tuple(_moved(relation, lambda offset: offset - start) for relation in inside)
    return Document(document.id, document.text[start:end], discourse=moved)


def _reworded(document: Document, span: Span, words: str) -> Document:
    (start, end), text = span, document.text
    words = words.capitalize() if text[start].isupper() else words
    growth = len(words) - (end - start)
    moved = (_moved(r, lambda at: at + growth * (at >= end)) for r in document.discourse or ())
    return replace(document, text=text[:start] + words + text[end:], discourse=tuple(moved))


def _parts(relation: DiscourseRelation) -> tuple[Span, ...]:
    return relation.connective + relation.arg1 + relation.arg2


def _is_inside(relation: DiscourseRelation, start: int, end: int) -> bool:
    return all(start <= a and b <= end for a, b in _parts(relation))


def _moved(relation: DiscourseRelation, move: Callable[[int], int]) -> DiscourseRelation:
    connective, arg1, arg2 = (
        tuple((move(start), move(end)) for start, end in parts)
        for parts in (relation.connective, relation.arg1, relation.arg2)
    )
    return replace(relation, connective=connective, arg1=arg1, arg2=arg2)
