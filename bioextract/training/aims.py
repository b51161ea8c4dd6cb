"""Aims without a main clause, as negative examples for the discourse layer.

Abstracts are full of "OBJECTIVE: To assess the dose.", where "To" connects nothing. Full papers
have next to none, so they are cut from the sentences that open with a purpose.
"""

from collections.abc import Iterator
from dataclasses import replace

from bioextract.discourse.senses import sense_type
from bioextract.document import EXPLICIT, DiscourseRelation, Document, Span


def bare_aims(document: Document) -> Iterator[Document]:
    """Each keeps the relations that lie wholly inside it."""
    relations = document.discourse or ()
    for relation in relations:
        if relation.kind != EXPLICIT or sense_type(relation.sense or "") != "Purpose":
            continue
        start, end = min(relation.connective)[0], max(relation.arg2)[1]
        if document.text[start].isupper() and start < end <= min(relation.arg1)[0]:
            inside = (r for r in relations if all(start <= a and b <= end for a, b in _parts(r)))
            moved = tuple(_moved(other, -start) for other in inside)
            yield Document(document.id, document.text[start:end] + ".", discourse=moved)


def _parts(relation: DiscourseRelation) -> tuple[Span, ...]:
    return relation.connective + relation.arg1 + relation.arg2


def _moved(relation: DiscourseRelation, by: int) -> DiscourseRelation:
    connective, arg1, arg2 = (
        tuple((start + by, end + by) for start, end in parts)
        for parts in (relation.connective, relation.arg1, relation.arg2)
    )
    return replace(relation, connective=connective, arg1=arg1, arg2=arg2)
