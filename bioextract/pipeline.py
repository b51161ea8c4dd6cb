"""Documents in, Documents out: prepare, forward, decode. It knows nothing of files or processes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch

from bioextract.assembly import Findings, assemble
from bioextract.document import Arc, Document, Entity
from bioextract.encoders.pieces import Batch, Pieces, batches_by_length, length_mask, to_pieces
from bioextract.encoders.transformer import States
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
from bioextract.schemas import SCHEMAS, merged_type
from bioextract.syntax.biaffine import Parse
from bioextract.syntax.forest import Forest, best_tree
from bioextract.text.segments import Segmentation, segment

BATCH_PIECES = {"cpu": 700, "cuda": 16_000}


@dataclass(frozen=True, slots=True)
class Prepared:
    document: Document  # with its given entities, and no other annotations
    split: Segmentation
    pieces: list[Pieces]  # by segment
    given: list[list[Mention]]


class Pipeline:
    def __init__(self, model: Model, plan: Plan) -> None:
        self.model, self.plan = model, plan
        self.network, self.inventory = model.network, model.card.inventory
        self.device = next(model.network.parameters()).device

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        prepared = [self.prepare(document) for document in documents]
        return [self.decode(*both) for both in zip(prepared, self.forward(prepared), strict=True)]

    def prepare(self, document: Document) -> Prepared:
        entities = self._given_entities(document)
        split = segment(document, [(entity.start, entity.end) for entity in entities])
        given: list[list[Mention]] = [[] for _ in split.segments]
        for entity in entities:
            if place := split.locate((entity.start, entity.end)):
                node = Node(*place[1], merged_type(entity.type))
                given[place[0]].append(Mention(node, entity.type, 1.0, entity.id))
        limit = self.model.card.encoder["positions"]
        pieces = [to_pieces(part, self.model.tokenizer, limit) for part in split.segments]
        blank = replace(
            document, entities=entities, relations=None, events=None, syntax=None, equivalences=()
        )
        return Prepared(blank, split, pieces, given)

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
        flat = [found for document in findings for found in document]
        pieces = [part for item in prepared for part in item.pieces]
        lengths = [len(part.ids) for part in pieces]
        for members in batches_by_length(lengths, BATCH_PIECES[self.device.type]):
            batch = Batch.of([pieces[index] for index in members], self.device)
            self._fill(batch, [flat[index] for index in members])
        return findings

    def decode(self, prepared: Prepared, findings: list[Findings]) -> Document:
        return assemble(prepared.document, prepared.split, findings, self.plan)

    def _fill(self, batch: Batch, rows: list[Findings]) -> None:
        plan, network = self.plan, self.network
        states = network.encoder(batch)
        if plan.entities:
            self._fill_mentions(batch, states, rows)
        if plan.layers == {"entities"}:
            return
        parse, forest = network.parse(batch, states)
        if parse is not None and "syntax" in plan.layers:
            self._fill_syntax(parse, forest, states, rows)
        if not (plan.relations or plan.events):
            return
        context = network.context(batch, states, forest)
        candidates = [row.nodes(CANDIDATE) for row in rows]
        marked = [row.nodes(LIKELY) for row in rows]
        if plan.relations:
            links = network.relations.predict(context, plan.relations, candidates, marked)
            for row, found in zip(rows, links, strict=True):
                row.links = found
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

    def _fill_syntax(
        self, parse: Parse, forest: Forest, states: States, rows: list[Findings]
    ) -> None:
        parser = self.network.parser
        assert parser is not None
        for layer, arcs in (("tree", best_tree(parser, parse)), ("forest", forest)):
            for row, head, dependent, label, p in zip(*(c.tolist() for c in arcs), strict=True):
                getattr(rows[row], layer).append(
                    Arc(head, dependent, self.inventory.arcs[label], p)
                )
        tags = parser.tagger(states.words).argmax(-1).tolist()
        for found, indices in zip(rows, tags, strict=True):
            found.tags = [self.inventory.tags[index] for index in indices[: len(found.tree)]]
