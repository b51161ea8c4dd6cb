"""The pair reader: a narrow BiLSTM that reads the shared states once for each pair of nodes.

The encoder does not know which pair is meant. The reader does: it sees how far each token is from
both nodes, along the sentence and along the forest, and whether it lies on the path between them.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from bioextract.encoders.bilstm import read_both_ways
from bioextract.encoders.pieces import batches_by_length, length_mask
from bioextract.encoders.states import select
from bioextract.entities.mentions import Node
from bioextract.entities.spans import span_means
from bioextract.syntax.forest import FAR

PAIR_WIDTH = 256
NARROW = 96
MEMORY = 64
NODE_WIDTH = 128
MARGIN = 8  # tokens read on each side of a pair
REACH = 24  # distances up to this many tokens are told apart
DETOURS = 5
WINDOW_BUDGET = 4096  # tokens in one call of the LSTMs
PAIR_BUDGET = 4096  # pairs whose states are held at once
MOST_PAIRS = 1000  # in one segment, so that a list of genes costs linear time


class Context(NamedTuple):
    """What every reader sees of a batch."""

    tokens: Tensor  # [batch, tokens, width]: the encoder's state and its word's GRN state
    token_word: Tensor  # [batch, tokens]
    token_counts: Tensor  # [batch]
    hops: Tensor  # [batch, words, words]


class Pair(NamedTuple):
    row: int
    source: Node
    target: Node


class Reading(NamedTuple):
    """A context, projected by one reader."""

    context: Context
    narrow: Tensor  # [batch, tokens, NARROW]
    as_source: Tensor  # [batch, tokens, NODE_WIDTH]
    as_target: Tensor


def nearest(pairs: list[Pair]) -> list[Pair]:
    """One segment's pairs; the closest MOST_PAIRS if there are more."""
    if len(pairs) <= MOST_PAIRS:
        return pairs
    return sorted(pairs, key=lambda pair: abs(pair.source.first - pair.target.first))[:MOST_PAIRS]


class PairReader(nn.Module):
    def __init__(self, width: int, kinds: Sequence[str]) -> None:
        super().__init__()
        self.kind_index = {kind: index for index, kind in enumerate(kinds)}
        sizes = [2 * REACH + 1] * 2 + [FAR + 1] * 2 + [DETOURS + 1]
        self.feature_starts = [0, *accumulate(sizes[:-1])]
        self.project = nn.Linear(width, NARROW + 2 * NODE_WIDTH)
        self.marks = nn.Embedding(len(kinds) + 1, NARROW)
        self.features = nn.EmbeddingBag(sum(sizes), NARROW, mode="sum")
        self.kinds = nn.Embedding(2 * len(kinds), NARROW)
        self.rightward = nn.LSTM(NARROW, MEMORY, batch_first=True)
        self.leftward = nn.LSTM(NARROW, MEMORY, batch_first=True)
        self.attention = nn.Linear(2 * MEMORY, 2)
        self.output = nn.Linear(8 * MEMORY + 3 * NODE_WIDTH + NARROW, PAIR_WIDTH)
        self.dropout = nn.Dropout(0.2)
        for table in (self.marks, self.features, self.kinds):
            nn.init.normal_(table.weight, std=0.3)

    def prepare(self, context: Context, mentions: Sequence[Sequence[Node]]) -> Reading:
        """`mentions`, for each row, are marked on their tokens; an inner one wins."""
        marks = np.zeros(context.token_word.shape, np.int64)
        for row, nodes in enumerate(mentions):
            for first, stop, kind in sorted(nodes, key=lambda n: (n.first - n.stop, n)):
                if kind in self.kind_index:
                    marks[row, first:stop] = self.kind_index[kind] + 1
        narrow, *wide = self.project(context.tokens).split([NARROW, NODE_WIDTH, NODE_WIDTH], -1)
        narrow = narrow + self.marks(torch.from_numpy(marks).to(narrow.device))
        return Reading(context, self.dropout(narrow), *wide)

    def read(
        self, context: Context, mentions: Sequence[Sequence[Node]], pairs: Sequence[Pair]
    ) -> Tensor:
        return self.forward(self.prepare(context, mentions), pairs)

    def forward(self, reading: Reading, pairs: Sequence[Pair]) -> Tensor:
        """[pairs, PAIR_WIDTH]"""
        if not pairs:
            return reading.narrow.new_zeros(0, PAIR_WIDTH)
        if len(pairs) > PAIR_BUDGET:
            parts = (pairs[at : at + PAIR_BUDGET] for at in range(0, len(pairs), PAIR_BUDGET))
            return torch.cat([self.forward(reading, part) for part in parts])
        index, count = self.kind_index, len(self.kind_index)
        table = torch.tensor(
            [(row, *a[:2], *b[:2], index[a.kind], count + index[b.kind]) for row, a, b in pairs],
            device=reading.narrow.device,
        )
        rows, spans, kinds = table[:, 0], table[:, 1:5], self.kinds(table[:, 5:]).sum(1)
        starts = (spans.amin(1) - MARGIN).clamp(min=0)
        lengths = torch.minimum(spans.amax(1) + MARGIN, reading.context.token_counts[rows]) - starts

        groups = batches_by_length(lengths.tolist(), WINDOW_BUDGET)
        order = torch.tensor([member for group in groups for member in group], device=rows.device)
        read = [
            self._windows(
                reading, rows[group], spans[group], kinds[group], starts[group], lengths[group]
            )
            for group in order.split([len(group) for group in groups])
        ]
        source = span_means(reading.as_source, rows, spans[:, 0], spans[:, 1]).tanh()
        target = span_means(reading.as_target, rows, spans[:, 2], spans[:, 3]).tanh()
        joined = [torch.cat(read)[order.argsort()], source, target, source * target, kinds]
        hidden: Tensor = self.dropout(functional.gelu(self.output(torch.cat(joined, 1))))
        return hidden

    def _windows(
        self,
        reading: Reading,
        rows: Tensor,
        spans: Tensor,
        kinds: Tensor,
        starts: Tensor,
        lengths: Tensor,
    ) -> Tensor:
        """[pairs, 8 * MEMORY]: the windows' states, pooled at both nodes and by attention."""
        steps = torch.arange(int(lengths.max()), device=rows.device)
        inside = length_mask(lengths, len(steps))
        positions = starts[:, None] + steps * inside  # [pairs, window]
        offsets = [_offsets(positions, spans[:, i], spans[:, i + 1]) for i in (0, 2)]
        features = [offset.clamp(-REACH, REACH) + REACH for offset in offsets]
        features += _forest_features(reading.context, rows, spans, positions)
        ids = torch.stack([f + s for f, s in zip(features, self.feature_starts, strict=True)], -1)
        inputs = select(reading.narrow, rows[:, None], positions) + kinds[:, None]
        inputs = inputs + self.features(ids.flatten(0, 1)).view_as(inputs)
        states = read_both_ways(self.rightward, self.leftward, inputs, lengths)

        at_nodes = torch.stack([(offset == 0) & inside for offset in offsets], 1).float()
        attention = self.attention(states).transpose(1, 2).masked_fill(~inside[:, None], -1e9)
        weights = torch.cat([at_nodes / at_nodes.sum(-1, keepdim=True), attention.softmax(-1)], 1)
        return (weights @ states).flatten(1)


def _offsets(positions: Tensor, first: Tensor, stop: Tensor) -> Tensor:
    """The signed distance of each position from a span; 0 inside it."""
    return positions - positions.clamp(first[:, None], stop[:, None] - 1)


def _forest_features(context: Context, rows: Tensor, spans: Tensor, at: Tensor) -> list[Tensor]:
    """Each position's hops to either node, and how far it lies off the shortest path."""
    ends = spans - spans.new_tensor([0, 1, 0, 1])
    end_words = context.token_word[rows[:, None], ends]  # the first and last word of both nodes
    to_source, to_target = (
        context.hops[rows[:, None], end_words].unflatten(1, (2, 2)).amin(2).unbind(1)
    )
    through = to_source + to_target  # [pairs, words]
    detour = (through - through.amin(1, keepdim=True)).clamp(max=DETOURS - 1)
    detour = detour.masked_fill((to_source == FAR) | (to_target == FAR), DETOURS)
    words = context.token_word[rows[:, None], at]
    return [feature.gather(1, words) for feature in (to_source, to_target, detour)]
