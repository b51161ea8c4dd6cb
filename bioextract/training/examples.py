"""Corpora as training examples. A sentence that several corpora annotate is one example."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from bioextract.document import ROOT, Document
from bioextract.entities.mentions import Node
from bioextract.events.gold import GoldEvents, Placed, gold_events
from bioextract.schemas import merged_type
from bioextract.text.segments import Segment, Segmentation, segment, unbroken_spans
from bioextract.training.corpora import LoadedCorpus


class TreeTarget(NamedTuple):
    heads: list[int]
    labels: list[str]
    tags: list[str]


@dataclass
class RelationTarget:
    mentions: list[Node]
    links: dict[tuple[Node, Node], list[str]] = field(default_factory=dict)
    denied: set[tuple[Node, Node]] | None = None  # None: the corpus marks no denials


@dataclass
class Example:
    """Targets are by schema; one that is missing means "not annotated", never "nothing there"."""

    segment: Segment
    rate: float = 0.0
    tree: TreeTarget | None = None
    mentions: dict[str, list[tuple[Node, str]]] = field(default_factory=dict)
    relations: dict[str, RelationTarget] = field(default_factory=dict)
    events: dict[str, GoldEvents] = field(default_factory=dict)
    query: int | None = None  # for MRC: the type that is asked for

    def absorb(self, other: "Example") -> None:
        """Add another corpus's targets for the same tokens. A treebank brings its words along."""
        if other.tree and not self.tree:
            self.segment, self.tree = other.segment, other.tree
        self.rate = max(self.rate, other.rate)
        self.mentions = other.mentions | self.mentions
        self.relations = other.relations | self.relations
        self.events = other.events | self.events


def build_examples(corpora: list[LoadedCorpus]) -> list[Example]:
    merged: dict[tuple[str, ...], Example] = {}
    for loaded in corpora:
        corpus = loaded.corpus
        denials = any(r.negated for document, _ in loaded.train for r in document.relations or ())
        for document, layers in loaded.train:
            for example in _examples(document, layers, corpus.schema or "", denials):
                is_background = corpus.background_rate is not None and not _has_candidates(example)
                example.rate = (corpus.background_rate or 0.0) if is_background else corpus.rate
                text, tokens = example.segment.text, example.segment.plain_tokens
                key = (document.id, *(text[start:end] for start, end in tokens))
                if merged.setdefault(key, example) is not example:
                    merged[key].absorb(example)
    shown = (example for example in merged.values() if example.rate)
    return [e for e in shown if e.tree or e.mentions or e.relations or e.events]


def _has_candidates(example: Example) -> bool:
    return any(gold.mentions or gold.events for gold in example.events.values()) or any(
        target.links or len({node.kind for node in target.mentions}) > 1
        for target in example.relations.values()
    )


def place_mentions(document: Document, split: Segmentation) -> Placed:
    return {
        entity.id: (place[0], Node(*place[1], merged_type(entity.type)))
        for entity in document.entities or ()
        if entity.given and (place := split.locate((entity.start, entity.end)))
    }


def _examples(
    document: Document, layers: frozenset[str], schema: str, denials: bool
) -> list[Example]:
    split = segment(document, unbroken_spans(document))
    examples = [Example(part) for part in split.segments]
    placed = place_mentions(document, split)
    mentions: list[list[tuple[Node, str]]] = [[] for _ in examples]
    for entity in document.entities or ():
        if entity.id in placed and not entity.spans:  # a discontinuous mention is no span
            index, node = placed[entity.id]
            mentions[index].append((node, entity.type))
    for index, (example, labelled) in enumerate(zip(examples, mentions, strict=True)):
        if "entities" in layers:
            example.mentions[schema] = labelled
        if "relations" in layers:
            nodes = sorted({node for place, node in placed.values() if place == index})
            example.relations[schema] = RelationTarget(nodes, denied=set() if denials else None)
    if "syntax" in layers:
        for example, tree in zip(examples, segment_trees(document, split), strict=True):
            example.tree = tree
    if "relations" in layers:
        _add_relations(document, placed, [example.relations[schema] for example in examples])
    if "events" in layers:
        for example, gold in zip(examples, gold_events(document, split, placed), strict=True):
            example.events[schema] = gold
    return examples


def segment_trees(document: Document, split: Segmentation) -> Iterator[TreeTarget | None]:
    """Each segment's tree, if it has a whole one."""
    syntax = document.syntax
    arcs = {arc.dependent: arc for arc in syntax.tree} if syntax and syntax.tags else {}
    base = 0
    for part in split.segments:
        words = range(base, base + len(part.words))
        own = [arcs[w] for w in words if w in arcs and arcs[w].head != w]
        if syntax and len(own) == len(words) and all(a.head in (ROOT, *words) for a in own):
            heads = [ROOT if arc.head == ROOT else arc.head - base for arc in own]
            yield TreeTarget(heads, [arc.label for arc in own], [syntax.tags[w] for w in words])
        else:
            yield None
        base = words.stop


def _add_relations(document: Document, placed: Placed, targets: list[RelationTarget]) -> None:
    for relation in document.relations or ():
        head, tail = placed.get(relation.head), placed.get(relation.tail)
        if not (head and tail and head[0] == tail[0]):
            continue
        target, pair = targets[head[0]], (head[1], tail[1])
        if relation.negated:
            assert target.denied is not None
            target.denied.add(pair)
        elif relation.type not in target.links.setdefault(pair, []):
            target.links[pair].append(relation.type)
