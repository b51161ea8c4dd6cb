"""K-best Eisner with cube pruning (Eisner 1996; Huang and Chiang 2005), for a whole batch.

Every item of the chart holds its K best scores, sorted, and each score is the sum of two others.
An item's candidates thus form a cube: split point x left rank x right rank. Cube pruning walks
from the best corner with a heap, one cell at a time. Here, all the cells that the walk could reach
in K steps are scored in one tensor operation: 127 for K = 10, however long the span. The result is
exact.
"""

from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor


class Trees(NamedTuple):
    scores: Tensor  # [batch, K], best first; -inf where a sentence has fewer trees
    # One entry per arc of each tree, in no order:
    rows: Tensor
    ranks: Tensor  # which of the row's trees
    dependents: Tensor
    heads: Tensor  # 0 is the root, and i + 1 is word i
    labels: Tensor


@cache
def _reachable(k: int, splits: int, device: torch.device) -> tuple[Tensor, ...]:
    """The cells that fewer than k others are sure to beat, once splits are sorted by corner."""
    cells = [
        (split, left, right)
        for split in range(splits)
        for left in range(k - split)
        for right in range((k - split) // (left + 1))
    ]
    return torch.tensor(cells, device=device).unbind(1)


class _Chart:
    """Items are numbered across the batch; item * K + rank names one derivation."""

    def __init__(self, items: int, k: int, like: Tensor) -> None:
        self.k = k
        self.scores = like.new_full((items, k), -torch.inf)
        self.parts = torch.full((items, k, 2), -1, dtype=torch.int32, device=like.device)

    def combine(self, items: Tensor, lefts: Tensor, rights: Tensor) -> None:
        """Give each of `items` its K best sums. The last dimension of the parts is the split."""
        k, scores = self.k, self.scores
        if (splits := lefts.shape[-1]) > 1:
            corners = scores.take(lefts * k) + scores.take(rights * k)
            best = corners.topk(min(k, splits)).indices
            lefts, rights = lefts.gather(-1, best), rights.gather(-1, best)
        split, left_rank, right_rank = _reachable(k, min(k, splits), scores.device)
        left, right = (
            scores.index_select(0, side.flatten()).view(items.numel(), -1)
            for side in (lefts, rights)
        )
        sums = left[:, split * k + left_rank] + right[:, split * k + right_rank]
        scores[items.flatten()], cells = sums.topk(k)
        parts = [
            side.reshape(items.numel(), -1).gather(1, split.take(cells)) * k + rank.take(cells)
            for side, rank in ((lefts, left_rank), (rights, right_rank))
        ]
        self.parts[items.flatten()] = torch.stack(parts, -1).int()

    def leaves(self, derivations: Tensor) -> tuple[Tensor, Tensor]:
        """What the derivations are sums of: each leaf's derivation, and the leaf."""
        owners, found = derivations, []
        while len(derivations):
            parts = self.parts.view(-1, 2)[derivations]
            inner = parts[:, 0] >= 0
            found.append(torch.stack([owners, derivations])[:, ~inner])
            owners, derivations = owners[inner].repeat_interleave(2), parts[inner].flatten().long()
        owners, leaves = torch.cat(found, 1)
        return owners, leaves


def k_best_trees(scores: Tensor, lengths: Tensor, k: int) -> Trees:
    """The k best labelled projective trees of each sentence, each with one word under the root.

    `scores` is [batch, dependent, head, label], with the root as head 0; a tree's score is the sum.
    """
    batch, size, _, label_count = scores.shape
    words = torch.arange(size, device=scores.device)
    # The items' numbers. A span is indexed [batch, its head, its other end].
    shapes = [(size, size + 1), *[(size, size)] * 3, (size,), ()]
    counts = [batch * torch.Size(shape).numel() for shape in shapes]
    numbers = torch.arange(sum(counts), device=scores.device).split(counts)
    arc, halves, incomplete, complete, spanning, goal = (
        part.view(batch, *shape) for part, shape in zip(numbers, shapes, strict=True)
    )
    chart = _Chart(sum(counts), k, scores)
    best, labels = scores.flatten(0, 2).topk(min(k, label_count))
    chart.scores[: arc.numel(), : best.shape[1]] = best
    chart.scores[arc[words >= lengths[:, None]]] = -torch.inf
    chart.scores[complete[:, words, words], 0] = 0

    for width in range(1, size):
        left, right = words[:-width], words[width:]
        inner = left[:, None] + words[:width]  # [spans, splits]
        facing = complete[:, left[:, None], inner], complete[:, right[:, None], inner + 1]
        chart.combine(halves[:, left, right], *facing)

        head, end = torch.cat([left, right]), torch.cat([right, left])
        between = halves[:, left, right].repeat(1, 2)
        chart.combine(incomplete[:, head, end], between[..., None], arc[:, end, head + 1, None])

        last = torch.cat([inner + 1, inner])  # the head's outermost dependent
        parts = incomplete[:, head[:, None], last], complete[:, last, end[:, None]]
        chart.combine(complete[:, head, end], *parts)

    to_the_end = complete.gather(2, (lengths - 1)[:, None, None].expand(-1, size, 1))
    chart.combine(spanning, complete[:, :, :1], to_the_end)
    chart.combine(goal, spanning, arc[:, :, 0])

    totals = chart.scores[goal]
    first = goal[0] * k
    trees, leaves = chart.leaves(first + totals.flatten().isfinite().nonzero()[:, 0])
    is_arc = leaves < arc.numel() * k  # the other leaves are spans of one word
    trees, item, rank = trees[is_arc] - first, leaves[is_arc] // k, leaves[is_arc] % k
    dependents, heads = item // (size + 1) % size, item % (size + 1)
    return Trees(totals, trees // k, trees % k, dependents, heads, labels[item, rank])
