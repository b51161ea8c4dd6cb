"""Documents in, Documents out: prepare, forward, decode. It knows nothing of files or processes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch

from bioextract.assembly import Findings, assemble
from bioextract.document import Arc, Document, Entity
from bioextract.encoders.pieces import Batch, Pieces, batches_by_length, length_mask
from bioextract.encoders.states import States
from bioextract.entities.mentions import (
    CANDIDATE,
    LIKELY,
    Mention,
    Node,
    scored_mentions,
    select_mentions,
)
from bioextract.model import Model
from bioextract.plan import Plan
from bioextract.relations.classifier import candidate_pairs
from bioextract.schemas import SCHEMAS, merged_type
from bioextract.syntax.biaffine import Parse
from bioextract.syntax.forest import Forest, grow, k_best_eisner
from bioextract.text.segments import Segmentation, segment, unbroken_spans

BATCH_PIECES = {"cpu": 700, "cuda": 16_000}


@dataclass(frozen=True, slots=True)
class Prepared:
    document: Document  # with its given entities, and no other annotations
    split: Segmentation
    given: list[list[Mention]]  # by segment
    # For each segment that needs reading: its pieces, and those of a separate parser.
    pieces: dict[int, list[Pieces]]


class Pipeline:
    def __init__(self, model: Model, plan: Plan) -> None:
        self.model, self.plan = model, plan
        self.network, self.inventory = model.network, model.card.inventory
        self.parser = model.parsing.network.parser
        self.device = next(model.network.parameters()).device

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
            document, entities=entities, relations=None, events=None, syntax=None, equivalences=()
        )
        return Prepared(blank, split, given, pieces)

    def _may_hold_something(self, given: list[Node]) -> bool:
        plan = self.plan
        if plan.entities or "syntax" in plan.layers or (plan.events and given):
            return True
        labels = self.inventory.relations.get(plan.relations or "")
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

    @torch.inference_mode()
    def forward(self, prepared: Sequence[Prepared]) -> list[list[Findings]]:
        """The segments of all documents are batched by length, and regrouped by document."""
        findings = [[Findings(mentions) for mentions in item.given] for item in prepared]
        flat = [
            (found[index], pieces)
            for item, found in zip(prepared, findings, strict=True)
            for index, pieces in item.pieces.items()
        ]
        lengths = [len(pieces[0].ids) for _, pieces in flat]
        for members in batches_by_length(lengths, BATCH_PIECES[self.device.type]):
            rows, pieces = zip(*(flat[index] for index in members), strict=True)
            batches = [Batch.of(column, self.device) for column in zip(*pieces, strict=True)]
            self._fill(batches[0], batches[-1], list(rows))
        return findings

    def decode(self, prepared: Prepared, findings: list[Findings]) -> Document:
        return assemble(prepared.document, prepared.split, findings, self.plan)

    def _fill(self, batch: Batch, parser_batch: Batch, rows: list[Findings]) -> None:
        plan, network = self.plan, self.network
        states = network.encoder(batch)
        if plan.entities:
            self._fill_mentions(batch, states, rows)
        if plan.layers == {"entities"}:
            return
        parse, forest = self._parse(parser_batch, states, rows)
        if not (plan.relations or plan.events):
            return
        context = network.context(batch, states, forest)
        candidates = [row.nodes(CANDIDATE) for row in rows]
        marked = [row.nodes(LIKELY) for row in rows]
        if plan.relations:
            links = network.relations.predict(context, plan.relations, candidates, marked)
            for row, found in zip(rows, links, strict=True):
                row.links = found
            unparsed = [index for index, row in enumerate(rows) if row.links and not row.tree]
            if plan.cues and parse and unparsed:
                self._fill_trees(parse.of_rows(unparsed), [rows[index] for index in unparsed])
        if plan.events:
            graphs = network.event_network(plan.events).predict(context, candidates, marked)
            for row, graph in zip(rows, graphs, strict=True):
                row.graph = graph

    def _fill_mentions(self, batch: Batch, states: States, rows: list[Findings]) -> None:
        views = self.network.spans.view(states.tokens)
        is_token = length_mask(batch.token_counts, views.shape[1])
        by_schema = []
        for schema, written in self.plan.entities.items():
            scores = self.network.spans(views, is_token, schema)
            by_schema.append(
                [
                    [m._replace(label=written[m.label]) for m in found if m.label in written]
                    for found in scored_mentions(scores, self.inventory.entities[schema], len(rows))
                ]
            )
        for row, *found in zip(rows, *by_schema, strict=True):
            row.mentions = select_mentions(found, merged=self.plan.schema is None)

    def _parse(
        self, batch: Batch, states: States, rows: list[Findings]
    ) -> tuple[Parse | None, Forest]:
        """`states` are of no use to a separate parser, which has an encoder of its own."""
        if self.parser is None:
            return None, Forest.empty(self.device)
        if separate := self.model.separate_parser:
            states = separate.network.encoder(batch)
        parse = self.parser(states.words, batch.word_counts)
        forest = grow(self.parser, parse, self.plan.forest)
        if "syntax" in self.plan.layers:
            self._hand_out(forest, [row.forest for row in rows])
            self._fill_trees(parse, rows)
            tags = self.parser.tagger(states.words).argmax(-1).tolist()
            for row, indices in zip(rows, tags, strict=True):
                row.tags = [self.inventory.tags[index] for index in indices[: len(row.tree)]]
        return parse, forest

    def _fill_trees(self, parse: Parse, rows: list[Findings]) -> None:
        assert self.parser is not None
        self._hand_out(k_best_eisner(self.parser, parse, 1), [row.tree for row in rows])

    def _hand_out(self, arcs: Forest, rows: list[list[Arc]]) -> None:
        labels = self.inventory.arcs
        for row, head, dependent, label, p in zip(*(c.tolist() for c in arcs), strict=True):
            rows[row].append(Arc(head, dependent, labels[label], p))
