"""One batch of segments through a model's networks, for the layers that a plan asks for."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from tokenizers import Tokenizer
from torch import Tensor

from bioextract.assembly import Findings
from bioextract.discourse.inputs import Words, words_of
from bioextract.discourse.prediction import read_sentences
from bioextract.document import Arc, Cause
from bioextract.encoders.pieces import Batch, length_mask
from bioextract.encoders.states import States
from bioextract.entities.mentions import (
    CANDIDATE,
    LIKELY,
    Mention,
    Node,
    scored_mentions,
    select_mentions,
)
from bioextract.entities.merging import merge
from bioextract.events.policy import predict_graphs
from bioextract.model import Model
from bioextract.plan import Plan
from bioextract.relations.classifier import Link, count_pairs
from bioextract.relations.cues import AFFIRMATIVE
from bioextract.relations.reader import MOST_PAIRS, Context
from bioextract.syntax.biaffine import Parse
from bioextract.syntax.forest import Forest, grow, k_best_eisner
from bioextract.text.segments import Segment


class Predictor:
    def __init__(self, model: Model, plan: Plan, device: torch.device) -> None:
        self.model, self.plan, self.device = model, plan, device
        self.network, self.inventory = model.network, model.card.inventory
        self.parser = model.parsing.network.parser
        self.neural_events = None if model.linear_policy else plan.events
        self.needs_trees = "syntax" in plan.layers or plan.events != self.neural_events
        self.affirmatives = _affirmatives(model.tokenizer).to(device)

    def fill(
        self, batch: Batch, parser_batch: Batch, parts: Sequence[Segment], rows: list[Findings]
    ) -> None:
        """`parser_batch` is the same batch in the pieces of a separate parser, if there is one."""
        plan, network = self.plan, self.network
        if network.baseline:  # such a model has no other layer
            self._fill_mentions([network.baseline.find(network.encoder, batch)], parts, rows)
            return
        states = network.encoder(batch)
        if plan.entities:
            self._fill_mentions(self._scored_mentions(batch, states), parts, rows)
        if plan.layers == {"entities"}:
            return
        parse, forest = self._parse(parser_batch, states, rows)
        if plan.discourse:
            own = self.model.card.architecture.grown_forest  # it has learned from no other
            arcs = (
                grow(self.parser, parse, own)
                if self.parser and parse and plan.forest != own
                else forest
            )
            self._read_discourse(batch, states, arcs, rows)
        if not (plan.relations or self.neural_events):
            return
        context = network.context(batch, states, forest)
        if plan.relations:
            labels = self.inventory.relations[plan.relations]
            for row, links in zip(rows, self._links(context, rows), strict=True):
                row.links = links
                if count_pairs(row.nodes(CANDIDATE), labels) > MOST_PAIRS:
                    row.cuts.add(Cause.PAIRS)
            if plan.cues and parse:
                self._prepare_for_cues(batch, parse, rows)
        if schema := self.neural_events:
            graphs = predict_graphs(network.event_network(schema), context, *_nodes(rows))
            for row, graph in zip(rows, graphs, strict=True):
                row.graph = graph

    def _read_discourse(
        self, batch: Batch, states: States, forest: Forest, rows: list[Findings]
    ) -> None:
        assert self.network.discourse is not None
        units = {index: row.discourse for index, row in enumerate(rows) if row.discourse}
        if not units:
            return
        firsts = [row.discourse.unit.first if row.discourse else 0 for row in rows]
        words = words_of(batch, states, self.network.parser, forest, firsts)
        if len(units) < len(rows):
            words = Words(*(column[list(units)] for column in words))
        read_sentences(self.network.discourse, words, list(units.values()))

    def _links(self, context: Context, rows: list[Findings]) -> list[list[Link]]:
        assert self.plan.relations is not None
        return self.network.relations.predict(context, self.plan.relations, *_nodes(rows))

    def _prepare_for_cues(self, batch: Batch, parse: Parse, rows: list[Findings]) -> None:
        """The few rows with a link get a tree, and a second reading if they hold a negation."""
        assert self.parser is not None
        if unparsed := [index for index, row in enumerate(rows) if row.links and not row.tree]:
            trees = k_best_eisner(self.parser, parse.of_rows(unparsed), 1)
            self._hand_out(trees, [rows[index].tree for index in unparsed])
        ids = self.affirmatives[batch.ids]
        is_changed = (ids != batch.ids).any(1).tolist()
        if denying := [index for index, row in enumerate(rows) if row.links and is_changed[index]]:
            batch, rows = replace(batch, ids=ids).of_rows(denying), [rows[i] for i in denying]
            forest = grow(self.parser, parse.of_rows(denying), self.plan.forest)
            context = self.network.context(batch, self.network.encoder(batch), forest)
            for row, links in zip(rows, self._links(context, rows), strict=True):
                row.affirmed = links

    def _scored_mentions(self, batch: Batch, states: States) -> list[list[list[Mention]]]:
        """By schema, and then by row."""
        spans, labels = self.network.spans, self.inventory.entities
        views = spans.view(states.tokens)
        is_token = length_mask(batch.token_counts, views.shape[1])
        return [
            scored_mentions(spans(views, is_token, schema), labels[schema], len(views))
            for schema in self.plan.entities
        ]

    def _fill_mentions(
        self, scored: list[list[list[Mention]]], parts: Sequence[Segment], rows: list[Findings]
    ) -> None:
        plan = self.plan
        for index, (part, row) in enumerate(zip(parts, rows, strict=True)):
            mentions = [
                mention._replace(label=written[mention.label])
                for found, written in zip(scored, plan.entities.values(), strict=True)
                for mention in found[index]
                if mention.label in written
            ]
            if plan.merged:
                genes = {m.node[:2] for found in scored for m in found[index] if _may_be_gene(m)}
                row.mentions = merge(mentions, part, plan.sure, plan.flat, genes)
            else:
                row.mentions = select_mentions(mentions, plan.flat)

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
        if self.needs_trees:
            is_tree = self.plan.forest.kind == "tree"
            trees = forest if is_tree else k_best_eisner(self.parser, parse, 1)
            self._hand_out(trees, [row.tree for row in rows])
            tags = self.parser.tagger(states.words).argmax(-1).tolist()
            for row, indices in zip(rows, tags, strict=True):
                row.tags = [self.inventory.tags[index] for index in indices[: len(row.tree)]]
        return parse, forest

    def _hand_out(self, arcs: Forest, rows: list[list[Arc]]) -> None:
        labels = self.inventory.arcs
        for row, head, dependent, label, p in zip(*(c.tolist() for c in arcs), strict=True):
            rows[row].append(Arc(head, dependent, labels[label], p))


def _may_be_gene(mention: Mention) -> bool:
    return mention.node.kind == "Gene" and mention.probability >= CANDIDATE


def _nodes(rows: list[Findings]) -> tuple[list[list[Node]], list[list[Node]]]:
    """For each row, the mentions that may be arguments, and those that a reader sees marked."""
    return [row.nodes(CANDIDATE) for row in rows], [row.nodes(LIKELY) for row in rows]


def _affirmatives(tokenizer: Tokenizer) -> Tensor:
    """For each piece, the one that stands for it once negations are turned round."""
    table = torch.arange(tokenizer.get_vocab_size())
    for words in AFFIRMATIVE.items():
        ids = [tokenizer.encode(f" {word}", add_special_tokens=False).ids for word in words]
        is_whole = all(len(found) == 1 for found in ids)
        if is_whole and words[0] in tokenizer.decode(ids[0]):  # and not the unknown word
            table[ids[0][0]] = ids[1][0]
    return table
