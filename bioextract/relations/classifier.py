"""Relations between two mentions of a sentence: one reader, and an output layer per schema."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import nn

from bioextract.architecture import Architecture
from bioextract.entities.mentions import FLOOR, Node
from bioextract.inventory import Inventory, RelationLabels
from bioextract.relations.pooled import PooledMentions
from bioextract.relations.reader import PAIR_WIDTH, Context, Pair, PairReader, nearest


class Link(NamedTuple):
    """Both probabilities are given that the mentions are right."""

    head: Node
    tail: Node
    label: str
    stated: float  # that the text states this relation
    denied: float  # that the text denies a relation between the two


def candidate_pairs(row: int, nodes: Sequence[Node], labels: RelationLabels) -> list[Pair]:
    return nearest(
        [
            Pair(row, a, b)
            for a in nodes
            for b in nodes
            if a != b and [a.kind, b.kind] in labels.pairs
        ]
    )


def count_pairs(nodes: Sequence[Node], labels: RelationLabels) -> int:
    """Of distinct nodes, before any pair is left out."""
    counts = Counter(node.kind for node in nodes)
    return sum(counts[head] * (counts[tail] - (head == tail)) for head, tail in labels.pairs)


class RelationClassifier(nn.Module):
    def __init__(self, width: int, inventory: Inventory, architecture: Architecture) -> None:
        super().__init__()
        self.schemas = schemas = inventory.relations
        self.reader: PairReader | PooledMentions
        if architecture.relation_head == "pooled":
            self.reader = PooledMentions(width, inventory.related_types, architecture.entity_loss)
            width = 2 * width
        else:
            self.reader, width = PairReader(width, inventory.related_types), PAIR_WIDTH
        # Class 0 is "no relation".
        self.types = nn.ModuleDict(
            {name: nn.Linear(width, 1 + len(labels.types)) for name, labels in schemas.items()}
        )
        # Whether a pair with no relation has a denied one. One layer serves all schemas.
        self.deniable = [
            pair for labels in schemas.values() if labels.denials for pair in labels.pairs
        ]
        self.denial = nn.Linear(width, 1) if self.deniable else None

    def predict(
        self,
        context: Context,
        schema: str,
        candidates: Sequence[Sequence[Node]],
        marked: Sequence[Sequence[Node]],
    ) -> list[list[Link]]:
        """For each row, the best type of each pair of its candidates, if above the floor."""
        labels = self.schemas[schema]
        pairs = [
            p for row, nodes in enumerate(candidates) for p in candidate_pairs(row, nodes, labels)
        ]
        links: list[list[Link]] = [[] for _ in candidates]
        if not pairs:
            return links
        hidden = self.reader.read(context, marked, pairs)
        classes = self.types[schema](hidden).softmax(1)
        stated, types = classes[:, 1:].max(1)
        denied = torch.zeros_like(stated)
        if self.denial is not None and any(pair in self.deniable for pair in labels.pairs):
            denied = classes[:, 0] * self.denial(hidden)[:, 0].sigmoid()
        both = torch.stack([stated, denied], 1).tolist()
        for (row, head, tail), index, scores in zip(pairs, types.tolist(), both, strict=True):
            if sum(scores) >= FLOOR:
                links[row].append(Link(head, tail, labels.types[index], *scores))
        return links
