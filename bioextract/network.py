"""All of a model's networks: one encoder, and the layers that read its states."""

from typing import TYPE_CHECKING

import torch
from torch import nn

from bioextract.architecture import NO_FOREST, Architecture
from bioextract.discourse.network import DiscourseNetwork
from bioextract.encoders.kinds import Encoder
from bioextract.encoders.pieces import Batch
from bioextract.encoders.states import States, gather
from bioextract.entities.spans import SpanClassifier
from bioextract.events.network import EventNetwork
from bioextract.inventory import Inventory
from bioextract.relations.classifier import RelationClassifier
from bioextract.relations.reader import Context
from bioextract.syntax.biaffine import BiaffineParser
from bioextract.syntax.forest import Forest, hops
from bioextract.syntax.grn import GRN, GRN_WIDTH

if TYPE_CHECKING:
    from bioextract.baselines.mentions.mrc import MachineReader
    from bioextract.baselines.mentions.second_best import SecondBestPaths


class Network(nn.Module):
    def __init__(self, encoder: Encoder, inventory: Inventory, architecture: Architecture) -> None:
        super().__init__()
        width, arcs = encoder.width, len(inventory.arcs)
        self.encoder, self.architecture = encoder, architecture
        self.parser, self.grn = None, None
        if arcs and not architecture.separate_parser:
            self.parser = BiaffineParser(2 * width, len(inventory.tags), arcs)
        self.baseline = _baseline(architecture.entity_head, width, inventory)
        self.spans = SpanClassifier(width, {} if self.baseline else inventory.entities)
        if arcs and architecture.forest.kind != NO_FOREST:
            self.grn = GRN(2 * width, arcs)
            width += GRN_WIDTH
        self.relations = RelationClassifier(width, inventory, architecture)
        schemas = inventory.events if architecture.event_policy == "neural" else {}
        self.events = nn.ModuleDict(
            {name: EventNetwork(width, labels) for name, labels in schemas.items()}
        )
        self.discourse: DiscourseNetwork | None = None
        if inventory.discourse:
            self.add_discourse(inventory)

    def add_discourse(self, inventory: Inventory) -> DiscourseNetwork:
        assert inventory.discourse is not None
        sizes = len(inventory.tags), len(inventory.arcs)
        self.discourse = DiscourseNetwork(2 * self.encoder.width, inventory.discourse, *sizes)
        return self.discourse

    def event_network(self, schema: str) -> EventNetwork:
        network = self.events[schema]
        assert isinstance(network, EventNetwork)
        return network

    def context(self, batch: Batch, states: States, forest: Forest) -> Context:
        """A network without a GRN learned with no forest, and its readers do without."""
        rows, words, _ = states.words.shape
        tokens = states.tokens
        if self.grn is None:
            forest = Forest.empty(tokens.device)
        else:
            if not self.architecture.forest.weighted:
                forest = forest._replace(probabilities=torch.ones_like(forest.probabilities))
            heard = gather(self.grn(states.words, forest), batch.token_word)
            tokens = torch.cat([tokens, heard], -1)
        return Context(tokens, batch.token_word, batch.token_counts, hops(forest, rows, words))


def _baseline(
    head: str, width: int, inventory: Inventory
) -> "MachineReader | SecondBestPaths | None":
    """What finds the mentions in the span classifier's place. It serves one schema."""
    if head == "spans":
        return None
    from bioextract.baselines.mentions.mrc import MachineReader
    from bioextract.baselines.mentions.second_best import SecondBestPaths

    [labels] = inventory.entities.values()
    return (MachineReader if head == "mrc" else SecondBestPaths)(width, labels)
