"""All of a model's networks: one encoder, and the layers that read its states."""

import torch
from torch import nn

from bioextract.encoders.pieces import Batch
from bioextract.encoders.transformer import States, Transformer, gather
from bioextract.entities.spans import SpanClassifier
from bioextract.events.network import EventNetwork
from bioextract.inventory import Inventory
from bioextract.relations.classifier import RelationClassifier
from bioextract.relations.reader import Context
from bioextract.syntax.biaffine import BiaffineParser, Parse
from bioextract.syntax.forest import Forest, edgewise, hops
from bioextract.syntax.grn import GRN, GRN_WIDTH


class Network(nn.Module):
    def __init__(self, encoder: Transformer, inventory: Inventory) -> None:
        super().__init__()
        width, arcs = encoder.width, len(inventory.arcs)
        self.encoder = encoder
        self.parser = BiaffineParser(2 * width, len(inventory.tags), arcs) if arcs else None
        self.spans = SpanClassifier(width, inventory.entities)
        self.grn = GRN(2 * width, max(arcs, 1))
        self.relations = RelationClassifier(width + GRN_WIDTH, inventory)
        self.events = nn.ModuleDict(
            {name: EventNetwork(width + GRN_WIDTH, ls) for name, ls in inventory.events.items()}
        )

    def event_network(self, schema: str) -> EventNetwork:
        network = self.events[schema]
        assert isinstance(network, EventNetwork)
        return network

    def parse(self, batch: Batch, states: States) -> tuple[Parse | None, Forest]:
        """A model that learned no syntax has empty forests, and its readers do without."""
        if self.parser is None:
            return None, Forest.empty(batch.ids.device)
        parse = self.parser(states.words, batch.word_counts)
        return parse, edgewise(self.parser, parse)

    def context(self, batch: Batch, states: States, forest: Forest) -> Context:
        rows, words, _ = states.words.shape
        heard = gather(self.grn(states.words, forest), batch.token_word)
        tokens = torch.cat([states.tokens, heard], -1)
        return Context(tokens, batch.token_word, batch.token_counts, hops(forest, rows, words))
