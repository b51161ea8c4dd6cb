"""The networks that score an event's parts: anchors, arguments, flags, and what goes together."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

import torch
from torch import Tensor, nn
from torch.nn import functional

from bioextract.encoders.pieces import length_mask
from bioextract.entities.mentions import Node
from bioextract.events.graph import Edge
from bioextract.events.search import possible_edges
from bioextract.inventory import EventLabels
from bioextract.relations.reader import PAIR_WIDTH, Context, Pair, PairReader, Reading

ANCHOR_WIDTH = 256
EXTENTS = 5  # an anchor reaches up to four tokens to either side of its head
ANCHOR_FLOOR = 0.02
MOST_ANCHORS = 24  # in one segment
MOST_GROUPED = 10  # arguments of one trigger that are compared with each other

Argument = tuple[int, Edge]  # an index into a batch's pairs, and that pair with its role


class EventNetwork(nn.Module):
    """Anchors are scored at their head token, by a sigmoid per kind: a word may start several."""

    def __init__(self, width: int, labels: EventLabels) -> None:
        super().__init__()
        self.labels = labels
        self.anchor_hidden = nn.Linear(width, ANCHOR_WIDTH)
        self.anchor_kinds = nn.Linear(ANCHOR_WIDTH, len(labels.anchor_kinds))
        self.anchor_extents = nn.Linear(ANCHOR_WIDTH, 2 * EXTENTS)
        self.anchor_flags = nn.Linear(ANCHOR_WIDTH, 2)  # negated, speculated
        self.reader = PairReader(width, labels.entity_types + labels.anchor_kinds)
        self.roles = nn.Linear(PAIR_WIDTH, 1 + len(labels.roles))  # class 0 is "no argument"
        self.pair_flags = nn.Linear(PAIR_WIDTH + ANCHOR_WIDTH, 2)
        self.grouping = nn.Sequential(nn.Linear(3 * PAIR_WIDTH, 128), nn.GELU(), nn.Linear(128, 1))
        nn.init.constant_(self.anchor_kinds.bias, -6.0)

    def anchor_states(self, context: Context) -> Tensor:
        return functional.gelu(self.anchor_hidden(context.tokens))

    def likely_anchors(self, logits: Tensor, counts: Sequence[int]) -> list[dict[Node, float]]:
        """For each row, the best anchors among its first counts[row] tokens, best first."""
        probabilities = logits.detach().sigmoid()
        likely = probabilities >= ANCHOR_FLOOR
        found = zip(probabilities[likely].tolist(), likely.nonzero().tolist(), strict=True)
        anchors: list[dict[Node, float]] = [{} for _ in counts]
        kinds = self.labels.anchor_kinds
        for probability, (row, token, kind) in sorted(found, reverse=True):
            if token < counts[row] and len(anchors[row]) < MOST_ANCHORS:
                anchors[row][Node(token, token + 1, kinds[kind])] = probability
        return anchors

    def crowded_rows(self, logits: Tensor, counts: Sequence[int]) -> list[int]:
        """Those in which `likely_anchors` has no room for an anchor that might make an event."""
        is_token = length_mask(torch.tensor(counts, device=logits.device), logits.shape[1])
        likely = (logits.sigmoid() >= ANCHOR_FLOOR) & is_token[..., None]
        rows: list[int] = (likely.sum((1, 2)) > MOST_ANCHORS).nonzero()[:, 0].tolist()
        return rows

    def argument_pairs(self, row: int, anchors: list[Node], mentions: Sequence[Node]) -> list[Pair]:
        edges = possible_edges(self.labels, anchors, mentions)
        return list(dict.fromkeys(Pair(row, edge.trigger, edge.filler) for edge in edges))

    def role_logits(self, hidden: Tensor, pairs: Sequence[Pair]) -> Tensor:
        """[pairs, 1 + roles]; a role that the training data never gave such a filler is barred."""
        labels = self.labels
        possible = (labels.roles_by_filler[a.kind][b.kind] for _, a, b in pairs)
        allowed = [[True, *(role in roles for role in labels.roles)] for roles in possible]
        logits: Tensor = self.roles(hidden)
        return logits.masked_fill(~torch.tensor(allowed, device=hidden.device), -1e9)

    def pair_flag_logits(self, hidden: Tensor, anchors: Tensor, pairs: Sequence[Pair]) -> Tensor:
        """Scored for each pair: "X but not Y was expressed" denies one event of the two."""
        at_trigger = anchors[[pair.row for pair in pairs], [pair.source.first for pair in pairs]]
        logits: Tensor = self.pair_flags(torch.cat([hidden, at_trigger], 1))
        return logits

    def open_groupings(
        self, pairs: Sequence[Pair], arguments: Iterable[Argument]
    ) -> list[tuple[Argument, Argument]]:
        """The arguments that may or may not share an event: their trigger has some role twice."""
        return [
            (one, other)
            for found in _rivals(pairs, arguments)
            for one, other in combinations(sorted(found[:MOST_GROUPED], key=lambda a: a[1]), 2)
            if self._may_share(one[1], other[1])
        ]

    def ungrouped_rows(self, pairs: Sequence[Pair], arguments: Iterable[Argument]) -> set[int]:
        """Those in which `open_groupings` has no room for two that may share an event."""
        return {
            pairs[found[0][0]].row
            for found in _rivals(pairs, arguments)
            for at, (_, late) in enumerate(found[MOST_GROUPED:], MOST_GROUPED)
            if any(self._may_share(*sorted((edge, late))) for _, edge in found[:at])
        }

    def _may_share(self, one: Edge, later: Edge) -> bool:
        if one.role != later.role:
            return True
        # Two readings of one name are alternatives, not partners.
        is_apart = one.filler.stop <= later.filler.first
        return is_apart and self.labels.signatures[one.trigger.kind][one.role].most > 1

    def grouping_logits(
        self,
        reading: Reading,
        hidden: Tensor,
        pairs: Sequence[Pair],
        both: Sequence[tuple[Argument, Argument]],
    ) -> Tensor:
        between = [Pair(pairs[i].row, one.filler, other.filler) for (i, one), (_, other) in both]
        edges = hidden[torch.tensor([(i, j) for (i, _), (j, _) in both], device=hidden.device)]
        logits: Tensor = self.grouping(
            torch.cat([edges.flatten(1), self.reader(reading, between)], 1)
        )
        return logits[:, 0]


def _rivals(pairs: Sequence[Pair], arguments: Iterable[Argument]) -> list[list[Argument]]:
    """The arguments of each trigger that has some role twice."""
    by_trigger = defaultdict(list)
    for index, edge in arguments:
        by_trigger[pairs[index].row, edge.trigger].append((index, edge))
    return [own for own in by_trigger.values() if len({edge.role for _, edge in own}) < len(own)]
