"""The layers that are matched exactly: entities, relations and syntax."""

from collections.abc import Hashable

from bioextract.document import ROOT, Document
from bioextract.scoring.counts import Item, Tally, compare_sets


def score_entities(predicted: Document, gold: Document) -> Tally:
    """By offsets and type. Spans that exist only as event arguments (sites) are not mentions."""

    def items(document: Document) -> dict[Item, float | None]:
        return {(e.type, e.parts): e.score for e in document.entities or () if e.given}

    return compare_sets(items(predicted), items(gold))


def score_relations(predicted: Document, gold: Document) -> Tally:
    """By type and by the offsets and type of both arguments; by their ids if no side has more."""

    def items(document: Document) -> dict[Item, float | None]:
        mentions: dict[str | None, Hashable] = {
            event.trigger.id: (event.type, event.trigger[:2]) for event in document.events or ()
        }
        mentions |= {entity.id: (entity.type, entity.parts) for entity in document.entities or ()}
        return {
            (r.type, (mentions.get(r.head, r.head), mentions.get(r.tail, r.tail))): r.score
            for r in document.relations or ()
        }

    return compare_sets(items(predicted), items(gold))


def score_arcs(predicted: Document, gold: Document, labelled: bool = True) -> Tally:
    """The arcs of the trees, punctuation included. Words are matched by their offsets."""

    def items(document: Document) -> dict[Item, float | None]:
        if (syntax := document.syntax) is None:
            return {}
        words = syntax.words
        return {
            (label if labelled else "", (None if head == ROOT else words[head], words[word])): None
            for head, word, label, _ in syntax.tree
        }

    return compare_sets(items(predicted), items(gold))
