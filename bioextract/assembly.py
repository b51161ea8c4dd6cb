"""From what the networks found in each segment to one annotated document.

Scores are settled before any threshold applies, and what refers to something below its threshold
goes with it. So raising a threshold only ever removes predictions, and no reference dangles.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from bioextract.discourse.findings import UnitFindings
from bioextract.discourse.writing import written_relations
from bioextract.document import (
    ROOT,
    Arc,
    DiscourseRelation,
    Document,
    Entity,
    Event,
    Relation,
    Span,
    Syntax,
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
from bioextract.text.segments import Segmentation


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

    def nodes(self, floor: float) -> list[Node]:
        return sorted({mention.node for mention in self.mentions if mention.probability >= floor})


def assemble(
    document: Document, split: Segmentation, findings: list[Findings], plan: Plan
) -> Document:
    """`document` holds the text, and the given entities and connectives if there are any."""
    if document.deleted:
        return document
    entities = list(document.entities or ())
    relations: list[Relation] = []
    events: list[Event] = []
    taken = {entity.id for entity in entities} | {given.id for given in document.discourse or ()}
    entity_ids, relation_ids, event_ids = (_ids(prefix, taken) for prefix in "TRE")
    types = _types_by_name(split, findings, plan)
    for part, found in zip(split.segments, findings, strict=True):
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
                span = with_whole_tags(document.text, part.offsets(*mention.node[:2]))
                entities.append(Entity(next(entity_ids), label, *span, score))
                if mention.probability == probabilities[mention.node]:
                    ids[node] = entities[-1].id
        kept = [link for link in found.links if link.head in ids and link.tail in ids]
        for claim in claims(kept, found.affirmed, part, found.tree if plan.cues else []):
            both = probabilities[claim.head] * probabilities[claim.tail]
            score = plan.relation_scale.score(claim.probability * both)
            if score >= plan.relation_scale.threshold:
                ends = ids[claim.head], ids[claim.tail]
                relations.append(
                    Relation(next(relation_ids), claim.label, *ends, *claim.stance, score=score)
                )
        if found.graph:
            built = distinct(construct(found.graph, probabilities), found.graph)
            frames = scored(built, plan.event_scale)
            entities += span_entities(
                frames, found.graph, part, known, ids, entity_ids, plan.span_threshold
            )
            events += written_events(frames, found.graph, part, ids, event_ids)

    used = {ref for relation in relations for ref in (relation.head, relation.tail)}
    used |= {arg.ref for event in events for arg in event.args}
    entities = [e for e in entities if e.id in used or (e.given and "entities" in plan.layers)]
    discourse = _discourse(document.text, findings, plan, taken)
    return replace(
        document,
        sentences=tuple(split.sentences),
        entities=tuple(entities) if plan.layers & MENTION_LAYERS else None,
        relations=tuple(relations) if plan.relations else None,
        events=tuple(events) if plan.events else None,
        discourse=discourse,
        warnings=document.warnings + _unwritten(document, discourse or ()),
        syntax=_syntax(split, findings) if "syntax" in plan.layers else None,
    )


def _discourse(
    text: str, findings: list[Findings], plan: Plan, taken: set[str]
) -> tuple[DiscourseRelation, ...] | None:
    if plan.discourse is None:
        return None
    rows = [found.discourse for found in findings if found.discourse]
    return written_relations(text, rows, plan.discourse, _ids("D", taken))


def _unwritten(document: Document, written: tuple[DiscourseRelation, ...]) -> tuple[str, ...]:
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


def _syntax(split: Segmentation, findings: list[Findings]) -> Syntax:
    def arcs(layer: str) -> Iterator[Arc]:
        base = 0
        for part, found in zip(split.segments, findings, strict=True):
            for head, dependent, label, probability in getattr(found, layer):
                head = ROOT if head == ROOT else base + head
                yield Arc(head, base + dependent, label, round(probability, 4))
            base += len(part.words)

    return Syntax(
        tuple(word for part in split.segments for word in part.words),
        tuple(tag for found in findings for tag in found.tags),
        tuple(arcs("tree")),
        tuple(arcs("forest")),
    )
