"""A document made ready for the networks, one passage at a time.

An abstract or a paper is one passage. Of a longer text, only one passage is held at once.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from bioextract.discourse.findings import Given, place_connectives
from bioextract.discourse.outline import Outliner, Unit
from bioextract.document import EXPLICIT, Cause, Cut, DiscourseRelation, Document, Entity
from bioextract.encoders.pieces import Pieces
from bioextract.entities.given import GivenEntities
from bioextract.entities.mentions import Mention
from bioextract.model import Model
from bioextract.plan import Plan
from bioextract.relations.classifier import count_pairs
from bioextract.schemas import SCHEMAS
from bioextract.text.sections import find_sections, sections_of, unsearched, written_sections
from bioextract.text.segments import Segment, Segmentation, segments, unbroken_spans

PASSAGE_TOKENS = 30_000  # some 100,000 characters of prose
SEGMENT_TOKENS = 10  # what a segment takes in memory beside its own tokens


@dataclass(frozen=True, slots=True)
class Passage:
    document: Document  # with its given entities and connectives, and no other annotations
    split: Segmentation
    given: list[list[Mention]]  # by segment
    # For each segment that needs reading: its pieces, and those of a separate parser.
    pieces: dict[int, list[Pieces]]
    units: list[tuple[Unit, list[Given] | None]]  # for discourse, with any given connectives
    cuts: list[Cut]  # beside those of its segments


def passages(document: Document, model: Model, plan: Plan) -> Iterator[Passage]:
    """At least one, and no other is empty."""
    sections = find_sections(document.text)
    blank = replace(
        document,
        sections=written_sections(document, sections),
        entities=_given_entities(document, plan),
        relations=None,
        events=None,
        discourse=_given_connectives(document, plan),
        syntax=None,
        equivalences=(),
        cut_short=unsearched(document.text, sections),
    )
    # Given entities are only placed for the layers that read them.
    entities = GivenEntities((blank.entities or ()) if plan.relations or plan.events else ())
    connectives = _GivenConnectives(blank.discourse)
    outliner = Outliner(document.text, sections_of(document, sections))
    unbroken = unbroken_spans(document) if plan.given_entities else ()
    for parts, is_last in _grouped(segments(document, unbroken)):
        split = Segmentation(parts)
        end = len(document.text) if is_last else parts[-1].span[1]
        given = [entities.mentions(part) for part in parts]
        pieces = {
            index: [reader.pieces(part) for reader in (model, model.separate_parser) if reader]
            for index, part in enumerate(parts)
            if _may_hold_something(given[index], model, plan)
        }
        units, cuts = connectives.place(outliner.units(split) if plan.discourse else [], end)
        cuts += [
            Cut(*parts[index].offsets(*own.abridged), Cause.WORD)
            for index, readings in pieces.items()
            for own in readings
            if own.abridged
        ]
        yield Passage(blank, split, given, pieces, units, cuts + entities.take_cuts(is_last))


def _grouped(parts: Iterable[Segment]) -> Iterator[tuple[list[Segment], bool]]:
    """Each passage's segments, and whether it is the last."""
    held: list[Segment] = []
    size = 0
    for part in parts:
        if size >= PASSAGE_TOKENS:
            yield held, False
            held, size = [], 0
        held.append(part)
        size += len(part.tokens) + SEGMENT_TOKENS
    yield held, True


def _may_hold_something(given: list[Mention], model: Model, plan: Plan) -> bool:
    inventory = model.card.inventory
    if plan.entities or plan.discourse or "syntax" in plan.layers:
        return True
    if plan.events and inventory.events[plan.events].may_occur(given):
        return True
    labels = inventory.relations.get(plan.relations or "")
    return bool(labels and count_pairs([mention.node for mention in given], labels))


def _given_entities(document: Document, plan: Plan) -> tuple[Entity, ...]:
    if not plan.given_entities:
        return ()
    schema = SCHEMAS.get(plan.schema or "")
    return tuple(
        replace(
            entity,
            type=(schema and schema.entity_label(entity.type)) or entity.type,
            score=1.0 if entity.score is None else entity.score,
        )
        for entity in document.entities or ()
        if entity.given
    )


def _given_connectives(document: Document, plan: Plan) -> tuple[DiscourseRelation, ...] | None:
    if not (plan.discourse and plan.discourse.given_connectives):
        return None
    return tuple(given for given in document.discourse or () if given.kind == EXPLICIT)


class _GivenConnectives:
    """Each goes to the passage in which its first part ends."""

    def __init__(self, relations: tuple[DiscourseRelation, ...] | None) -> None:
        self._relations = relations
        ends = [(min(r.connective)[1], at) for at, r in enumerate(relations or ()) if r.connective]
        self._waiting = sorted(ends, reverse=True)

    def place(
        self, units: list[Unit], end: int
    ) -> tuple[list[tuple[Unit, list[Given] | None]], list[Cut]]:
        """In the next passage, which reaches to `end`."""
        if self._relations is None:
            return [(unit, None) for unit in units], []
        due = []
        while self._waiting and self._waiting[-1][0] <= end:
            due.append(self._waiting.pop()[1])
        placed, unplaced = place_connectives(units, [self._relations[at] for at in sorted(due)])
        cuts = [Cut(*min(relation.connective), Cause.GIVEN) for relation in unplaced]
        return list(zip(units, placed, strict=True)), cuts
