"""The layers that are matched exactly: entities, relations and syntax."""

import re
from collections import Counter
from collections.abc import Hashable

from bioextract.document import ROOT, Document, Relation
from bioextract.scoring.counts import Item, Tally, compare_sets

_DIRECTION = re.compile(r"\(e[12],e[12]\)$")


def score_entities(predicted: Document, gold: Document) -> Tally:
    """By offsets and type. Spans that exist only as event arguments (sites) are not mentions."""

    def items(document: Document) -> dict[Item, float | None]:
        return {(e.type, e.parts): e.score for e in document.entities or () if e.given}

    return compare_sets(items(predicted), items(gold))


def score_relations(predicted: Document, gold: Document) -> Tally:
    """By type and by the offsets and type of both arguments; by their ids if no side has more.

    A denied relation is no claim, on either side.

    SemEval's `Cause-Effect(e2,e1)` counts under `Cause-Effect`, and matches only in its own
    direction. That makes the macro F1 the task's official score.
    """

    def items(document: Document) -> dict[Item, float | None]:
        mentions: dict[str | None, Hashable] = {
            event.trigger.id: (event.type, event.trigger[:2]) for event in document.events or ()
        }
        mentions |= {entity.id: (entity.type, entity.parts) for entity in document.entities or ()}
        return {
            (
                _DIRECTION.sub("", r.type),
                (r.type, mentions.get(r.head, r.head), mentions.get(r.tail, r.tail)),
            ): r.score
            for r in document.relations or ()
            if not r.negated
        }

    return compare_sets(items(predicted), items(gold))


def names_direction(relation: Relation) -> bool:
    """Whether its type says which way it runs, as in a task that classifies one given pair."""
    return bool(_DIRECTION.search(relation.type))


def count_denials(predicted: Document, gold: Document) -> Counter[str]:
    """The pairs that the gold denies, and what the prediction makes of them, under any labels."""

    def pairs(document: Document) -> list[tuple[Relation, frozenset[Hashable]]]:
        offsets = {entity.id: entity.parts for entity in document.entities or ()}
        return [
            (r, frozenset(offsets.get(name, name) for name in (r.head, r.tail)))
            for r in document.relations or ()
        ]

    denied, ours = {pair for relation, pair in pairs(gold) if relation.negated}, pairs(predicted)
    return Counter(
        gold=len(denied),
        as_facts=len(denied & {pair for r, pair in ours if not (r.negated or r.speculated)}),
        as_denials=len(denied & {pair for r, pair in ours if r.negated}),
    )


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
