"""Relations between two mentions of a sentence: one reader, and an output layer per schema."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import nn

from bioextract.entities.mentions import FLOOR, Node
from bioextract.inventory import Inventory, RelationLabels
from bioextract.relations.reader import PAIR_WIDTH, Context, Pair, PairReader, nearest


class Link(NamedTuple):
    head: Node
    tail: Node
    label: str
    probability: float  # given that both mentions are right


def candidate_pairs(row: int, nodes: Sequence[Node], labels: RelationLabels) -> list[Pair]:
    return nearest(
        [
            Pair(row, a, b)
            for a in nodes
            for b in nodes
            if a != b and [a.kind, b.kind] in labels.pairs
        ]
    )


class RelationClassifier(nn.Module):
    def __init__(self, width: int, inventory: Inventory) -> None:
        super().__init__()
        self.schemas = schemas = inventory.relations
        self.reader = PairReader(width, inventory.related_types)
        # Class 0 is "no relation".
        self.types = nn.ModuleDict(
            {name: nn.Linear(PAIR_WIDTH, 1 + len(labels.types)) for name, labels in schemas.items()}
        )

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
        hidden = self.reader(self.reader.prepare(context, marked), pairs)
        best, types = self.types[schema](hidden).softmax(1)[:, 1:].max(1)
        for pair, probability, index in zip(pairs, best.tolist(), types.tolist(), strict=True):
            if probability >= FLOOR:
                links[pair.row].append(
                    Link(pair.source, pair.target, labels.types[index], probability)
                )
        return links
