"""K-best Eisner with cube pruning (Eisner 1996; Huang and Chiang 2005), for a whole batch.

Every item of the chart holds its K best scores, sorted, and each score is the sum of two others.
An item's candidates thus form a cube: split point x left rank x right rank. Cube pruning walks
from the best corner with a heap, one cell at a time. Here, all the cells that the walk could reach
in K steps are scored in one tensor operation: 127 for K = 10, however long the span. The result is
exact.

Most items are hopeless. With each word's best arc shifted to a score of 0, no tree scores more than
any of its parts, so a first pass drops the items below a floor. If it still finds K trees above the
floor, they are the K best; the few other sentences get a second pass with no floor.
"""

from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from bioextract.encoders.pieces import length_mask

FLOOR = -7.0  # it changes the time taken, never the result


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


def _pick(table: Tensor, indices: Tensor) -> Tensor:
    """table[indices], by an operation that is several times faster on a CPU."""
    return table.index_select(0, indices.flatten()).view(*indices.shape, *table.shape[1:])


class _Chart:
    """Items are numbered across the batch; item * K + rank names one derivation."""

    def __init__(self, items: int, k: int, floor: float, like: Tensor) -> None:
        self.k, self.floor = k, floor
        self.scores = like.new_full((items, k), -torch.inf)
        self.best = self.scores[:, 0]
        self.parts = torch.full((items, k, 2), -1, dtype=torch.int32, device=like.device)

    def combine(self, items: Tensor, lefts: Tensor, rights: Tensor) -> None:
        """Give each of `items` its K best sums. The last dimension of the parts is the split."""
        k, scores = self.k, self.scores
        lefts, rights = lefts.reshape(items.numel(), -1), rights.reshape(items.numel(), -1)
        corners = _pick(self.best, lefts) + _pick(self.best, rights)
        alive = (corners.amax(1) > self.floor).nonzero()[:, 0]
        if not (count := len(alive)):
            return
        items, lefts, rights = (_pick(part, alive) for part in (items.flatten(), lefts, rights))
        if (splits := lefts.shape[1]) > 1:
            best = _pick(corners, alive).topk(min(k, splits)).indices
            lefts, rights = lefts.gather(1, best), rights.gather(1, best)
        split, *ranks = _reachable(k, min(k, splits), scores.device)
        sides = list(zip((lefts, rights), ranks, strict=True))
        left, right = (
            _pick(scores, side).view(count, -1).gather(1, (split * k + rank).expand(count, -1))
            for side, rank in sides
        )
        sums, cells = left.add_(right).topk(k)
        chosen = _pick(split, cells)
        parts = [side.gather(1, chosen) * k + _pick(rank, cells) for side, rank in sides]
        scores.index_copy_(0, items, sums)
        self.parts.index_copy_(0, items, torch.stack(parts, -1).int())

    def leaves(self, derivations: Tensor) -> tuple[Tensor, Tensor]:
        """What the derivations are sums of: each leaf's derivation, and the leaf."""
        owners, found = derivations, [derivations.new_zeros(2, 0)]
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
    is_word = length_mask(lengths, scores.shape[1])
    shifts = scores.amax((2, 3), keepdim=True)
    scores = scores - shifts
    trees = _above(FLOOR, scores, lengths, k)
    totals, arcs = trees.scores, torch.stack(trees[1:])
    is_unsure = totals[:, -1] <= FLOOR
    if is_unsure.any():
        rows, size = is_unsure.nonzero()[:, 0], int(lengths[is_unsure].max())
        again = _above(-torch.inf, scores[rows, :size, : size + 1], lengths[rows], k)
        totals[rows] = again.scores
        redone = torch.stack([rows[again.rows], *again[2:]])
        arcs = torch.cat([arcs[:, ~is_unsure[trees.rows]], redone], 1)
    return Trees(totals + (shifts.flatten(1) * is_word).sum(1, keepdim=True), *arcs)


def _above(floor: float, scores: Tensor, lengths: Tensor, k: int) -> Trees:
    batch, size, _, label_count = scores.shape
    words = torch.arange(size, device=scores.device)
    # The items' numbers. A span is indexed [batch, its head, its other end].
    shapes = [(size, size + 1), *[(size, size)] * 3, (size,), ()]
    counts = [batch * torch.Size(shape).numel() for shape in shapes]
    numbers = torch.arange(sum(counts), device=scores.device).split(counts)
    arc, halves, incomplete, complete, spanning, goal = (
        part.view(batch, *shape) for part, shape in zip(numbers, shapes, strict=True)
    )
    chart = _Chart(sum(counts), k, floor, scores)
    is_alive = (scores.amax(3) > floor) & (words < lengths[:, None])[..., None]
    labels = arc.new_zeros(arc.numel(), kept := min(k, label_count))
    alive = arc[is_alive]
    chart.scores[alive, :kept], labels[alive] = scores[is_alive].topk(kept)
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
