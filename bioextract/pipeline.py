"""Documents in, Documents out: prepare, forward, decode. It knows nothing of files or processes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch

from bioextract.assembly import Findings, assemble
from bioextract.discourse.findings import UnitFindings, blank_findings
from bioextract.discourse.outline import Unit, outline
from bioextract.discourse.prediction import link_units
from bioextract.document import EXPLICIT, DiscourseRelation, Document, Entity
from bioextract.encoders.pieces import Batch, Pieces, batches_by_length
from bioextract.entities.mentions import LIKELY, Mention, Node
from bioextract.model import Model
from bioextract.plan import Plan
from bioextract.prediction import Predictor
from bioextract.relations.classifier import candidate_pairs
from bioextract.schemas import SCHEMAS, merged_type
from bioextract.text.sections import written_sections
from bioextract.text.segments import Segmentation, segment, unbroken_spans

BATCH_PIECES = {"cpu": 700, "cuda": 16_000}


@dataclass(frozen=True, slots=True)
class Prepared:
    document: Document  # with its given entities and connectives, and no other annotations
    split: Segmentation
    given: list[list[Mention]]  # by segment
    # For each segment that needs reading: its pieces, and those of a separate parser.
    pieces: dict[int, list[Pieces]]
    units: list[Unit]  # for discourse


class Pipeline:
    def __init__(self, model: Model, plan: Plan) -> None:
        self.model, self.plan = model, plan
        self.device = next(model.network.parameters()).device
        self.predictor = Predictor(model, plan, self.device)

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        prepared = [self.prepare(document) for document in documents]
        return [self.decode(*both) for both in zip(prepared, self.forward(prepared), strict=True)]

    def prepare(self, document: Document) -> Prepared:
        entities = self._given_entities(document)
        split = segment(document, unbroken_spans(document) if self.plan.given_entities else ())
        given: list[list[Mention]] = [[] for _ in split.segments]
        for entity in entities:
            if place := split.locate((entity.start, entity.end)):
                node = Node(*place[1], merged_type(entity.type))
                given[place[0]].append(Mention(node, entity.type, 1.0, entity.id))
        readers = [model for model in (self.model, self.model.separate_parser) if model]
        pieces = {
            index: [model.pieces(part) for model in readers]
            for index, part in enumerate(split.segments)
            if self._may_hold_something([mention.node for mention in given[index]])
        }
        blank = replace(
            document,
            sections=written_sections(document),
            entities=entities,
            relations=None,
            events=None,
            discourse=self._given_connectives(document),
            syntax=None,
            equivalences=(),
        )
        units = outline(document, split) if self.plan.discourse else []
        return Prepared(blank, split, given, pieces, units)

    def _may_hold_something(self, given: list[Node]) -> bool:
        plan = self.plan
        inventory = self.model.card.inventory
        if plan.entities or plan.discourse or "syntax" in plan.layers:
            return True
        if plan.events and inventory.events[plan.events].may_occur(given):
            return True
        labels = inventory.relations.get(plan.relations or "")
        return bool(labels and candidate_pairs(0, given, labels))

    def _given_entities(self, document: Document) -> tuple[Entity, ...]:
        if not self.plan.given_entities:
            return ()
        schema = SCHEMAS.get(self.plan.schema or "")
        return tuple(
            replace(
                entity,
                type=(schema and schema.entity_label(entity.type)) or entity.type,
                score=1.0 if entity.score is None else entity.score,
            )
            for entity in document.entities or ()
            if entity.given
        )

    def _given_connectives(self, document: Document) -> tuple[DiscourseRelation, ...] | None:
        if not (self.plan.discourse and self.plan.discourse.given_connectives):
            return None
        return tuple(given for given in document.discourse or () if given.kind == EXPLICIT)

    @torch.inference_mode()
    def forward(self, prepared: Sequence[Prepared]) -> list[list[Findings]]:
        """The segments of all documents are batched by length, and regrouped by document."""
        findings = [[Findings(mentions) for mentions in item.given] for item in prepared]
        units: list[UnitFindings] = []
        for item, found in zip(prepared, findings, strict=True):
            for row in blank_findings(item.units, item.document.discourse):
                found[row.unit.segment].discourse = row
                units.append(row)
        flat = [
            (found[index], item.split.segments[index], pieces)
            for item, found in zip(prepared, findings, strict=True)
            for index, pieces in item.pieces.items()
        ]
        lengths = [len(pieces[0].ids) for *_, pieces in flat]
        for members in batches_by_length(lengths, BATCH_PIECES[self.device.type]):
            rows, parts, pieces = zip(*(flat[index] for index in members), strict=True)
            batches = [Batch.of(column, self.device) for column in zip(*pieces, strict=True)]
            self.predictor.fill(batches[0], batches[-1], parts, list(rows))
        if units and (network := self.model.network.discourse):
            link_units(network, units)
        return findings

    def decode(self, prepared: Prepared, findings: list[Findings]) -> Document:
        if self.plan.events and (policy := self.model.linear_policy):
            for index in prepared.pieces:
                found, part = findings[index], prepared.split.segments[index]
                found.graph = policy.predict(
                    prepared.document.id, part, found.tags, found.tree, found.nodes(LIKELY)
                )
        return assemble(prepared.document, prepared.split, findings, self.plan)
