"""From what the networks found in each segment to one annotated document.

Scores are settled before any threshold applies, and what refers to something below its threshold
goes with it. So raising a threshold only ever removes predictions, and no reference dangles.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from bioextract.discourse.findings import UnitFindings
from bioextract.discourse.linker import CONTEXT
from bioextract.discourse.writing import written_relations
from bioextract.document import (
    ROOT,
    Arc,
    Cause,
    Cut,
    DiscourseRelation,
    Document,
    Entity,
    Event,
    Relation,
    Span,
    Syntax,
    merged_cuts,
)
from bioextract.entities.mentions import LIKELY, Mention, Node
from bioextract.entities.names import types_by_name
from bioextract.events.construction import construct
from bioextract.events.graph import EventGraph
from bioextract.events.writing import distinct, scored, span_entities, written_events
from bioextract.plan import MENTION_LAYERS, Plan
from bioextract.relations.claims import claims
from bioextract.relations.classifier import Link
from bioextract.text.markup import with_whole_tags
from bioextract.text.segments import Segment, Segmentation

# Of one document: sentences, entities, relations, events and discourse relations together. That is
# twice what prose has at the greatest length, and what a worker can hold and write in a gigabyte.
MOST_ANNOTATIONS = 300_000


@dataclass
class Findings:
    """One segment's predictions, in its own token and word positions."""

    mentions: list[Mention]
    links: list[Link] = field(default_factory=list)
    affirmed: list[Link] = field(default_factory=list)  # were its negations turned round
    graph: EventGraph | None = None
    tags: list[str] = field(default_factory=list)
    tree: list[Arc] = field(default_factory=list)
    forest: list[Arc] = field(default_factory=list)
    discourse: UnitFindings | None = None  # None for a heading
    cuts: set[Cause] = field(default_factory=set)  # the limits that it met

    def nodes(self, floor: float) -> list[Node]:
        return sorted({mention.node for mention in self.mentions if mention.probability >= floor})


class Assembly:
    """One document's annotations, which grow passage by passage."""

    def __init__(self, document: Document, plan: Plan) -> None:
        """`document` holds the text, and the given entities and connectives if there are any."""
        self._document, self._plan = document, plan
        taken = {entity.id for entity in document.entities or ()}
        taken |= {given.id for given in document.discourse or ()}
        self._ids = {prefix: _ids(prefix, taken) for prefix in "TRED"}
        self._sentences: list[Span] = []
        self._entities: list[Entity] = []
        self._relations: list[Relation] = []
        self._events: list[Event] = []
        self._discourse: list[DiscourseRelation] = []
        self._syntax = _Parses()
        self._cuts = list(document.cut_short)
        self.last_units: list[UnitFindings] = []  # that the next passage's discourse may reach

    @property
    def is_full(self) -> bool:
        layers = self._sentences, self._entities, self._relations, self._events, self._discourse
        return sum(len(layer) for layer in layers) >= MOST_ANNOTATIONS

    def flag(self, cuts: Iterable[Cut]) -> None:
        self._cuts += cuts

    def add(self, split: Segmentation, findings: list[Findings]) -> None:
        plan = self._plan
        self._sentences += split.sentences
        types = _types_by_name(split, findings, plan)
        for part, found in zip(split.segments, findings, strict=True):
            self._add_segment(part, found, types)
            causes = found.cuts | (found.graph.cuts if found.graph else set())
            self.flag([*part.cuts, *(Cut(*part.span, cause) for cause in causes)])
            if "syntax" in plan.layers:
                self._syntax.add(part, found)
        if plan.discourse:
            rows = self.last_units + [found.discourse for found in findings if found.discourse]
            self._discourse += written_relations(
                self._document.text, rows, len(self.last_units), plan.discourse, self._ids["D"]
            )
            self.last_units = rows[-CONTEXT:]

    def _add_segment(self, part: Segment, found: Findings, types: Mapping[str, str]) -> None:
        plan, entities = self._plan, self._entities
        ids: dict[Node, str] = {}
        probabilities: dict[Node, float] = {}
        for mention in sorted(found.mentions, key=lambda m: m.probability):
            probabilities[mention.node] = mention.probability
        known: dict[Span, Node] = {}  # a merged mention is written once, though it be a site too
        for mention in found.mentions:
            node, label = mention.node, mention.label
            if (voted := types.get(part.plain(*node[:2]), label)) != label:
                # The relations and events that were found for the outvoted type do not hold.
                node, label = node._replace(kind=voted), voted
            if plan.merged and mention.probability >= plan.sure.get(mention.label, LIKELY):
                known[node[:2]] = node
            if mention.given_id is not None:
                ids.setdefault(node, mention.given_id)
                continue
            scale = plan.entity_scales[mention.label]
            if (score := scale.score(mention.probability)) >= scale.threshold:
                span = with_whole_tags(self._document.text, part.offsets(*mention.node[:2]))
                entities.append(Entity(next(self._ids["T"]), label, *span, score))
                if mention.probability == probabilities[mention.node]:
                    ids[node] = entities[-1].id
        kept = [link for link in found.links if link.head in ids and link.tail in ids]
        for claim in claims(kept, found.affirmed, part, found.tree if plan.cues else []):
            both = probabilities[claim.head] * probabilities[claim.tail]
            score = plan.relation_scale.score(claim.probability * both)
            if score >= plan.relation_scale.threshold:
                ends = ids[claim.head], ids[claim.tail]
                self._relations.append(
                    Relation(next(self._ids["R"]), claim.label, *ends, *claim.stance, score=score)
                )
        if found.graph:
            built = distinct(construct(found.graph, probabilities), found.graph)
            frames = scored(built, plan.event_scale)
            entities += span_entities(
                frames, found.graph, part, known, ids, self._ids["T"], plan.span_threshold
            )
            self._events += written_events(frames, found.graph, part, ids, self._ids["E"])

    def finish(self) -> Document:
        document, plan = self._document, self._plan
        if document.deleted:
            return document
        used = {ref for relation in self._relations for ref in (relation.head, relation.tail)}
        used |= {arg.ref for event in self._events for arg in event.args}
        entities = tuple(
            entity
            for entity in (*(document.entities or ()), *self._entities)
            if entity.id in used or (entity.given and "entities" in plan.layers)
        )
        return replace(
            document,
            sentences=tuple(self._sentences),
            entities=entities if plan.layers & MENTION_LAYERS else None,
            relations=tuple(self._relations) if plan.relations else None,
            events=tuple(self._events) if plan.events else None,
            discourse=tuple(self._discourse) if plan.discourse else None,
            warnings=document.warnings + _unwritten(document, self._discourse),
            syntax=self._syntax.finish() if "syntax" in plan.layers else None,
            cut_short=merged_cuts(self._cuts),
        )


def assemble(
    document: Document, split: Segmentation, findings: list[Findings], plan: Plan
) -> Document:
    """A document that was read as one passage."""
    assembly = Assembly(document, plan)
    assembly.add(split, findings)
    return assembly.finish()


def _unwritten(document: Document, written: list[DiscourseRelation]) -> tuple[str, ...]:
    lost = {given.id for given in document.discourse or ()} - {relation.id for relation in written}
    cause = "the given connectives that lack an argument or score below the threshold"
    return (f"{document.id}: left out {cause}: {', '.join(sorted(lost))}",) if lost else ()


def _types_by_name(split: Segmentation, findings: list[Findings], plan: Plan) -> dict[str, str]:
    if not (plan.merged and plan.entities):
        return {}
    named = (
        (part.plain(*mention.node[:2]), mention)
        for part, found in zip(split.segments, findings, strict=True)
        for mention in found.mentions
    )
    return types_by_name(named, plan.sure)


def _ids(prefix: str, taken: set[str]) -> Iterator[str]:
    number = 0
    while True:
        number += 1
        if f"{prefix}{number}" not in taken:
            yield f"{prefix}{number}"


@dataclass
class _Parses:
    """The segments' words and arcs, numbered across the document.

    There is an arc or two to each word, so they share what objects they can.
    """

    words: list[Span] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    tree: list[Arc] = field(default_factory=list)
    forest: list[Arc] = field(default_factory=list)

    def add(self, part: Segment, found: Findings) -> None:
        base = len(self.words)
        numbers = {ROOT: ROOT} | {word: base + word for word in range(len(part.words))}
        known: dict[Arc, Arc] = {}
        for arcs, own in ((self.tree, found.tree), (self.forest, found.forest)):
            for head, dependent, label, probability in own:
                arc = Arc(numbers[head], numbers[dependent], label, _shared(round(probability, 4)))
                arcs.append(known.setdefault(arc, arc))
        self.words += part.words
        self.tags += found.tags

    def finish(self) -> Syntax:
        return Syntax(tuple(self.words), tuple(self.tags), tuple(self.tree), tuple(self.forest))


@cache
def _shared(probability: float) -> float:
    return probability
