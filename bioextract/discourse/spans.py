"""A distribution over the ranges of a sentence's words."""

import torch
from torch import Tensor

IMPOSSIBLE = -1e4
PARTS = 3  # of each word's scores: as a range's first word, as its last, and as one inside it


def range_scores(scores: Tensor, may_be_edge: Tensor) -> Tensor:
    """From [rows, words, PARTS] to [rows, words * words], by first word and then by last."""
    first, last = _edge_scores(scores, may_be_edge)
    size = scores.shape[1]
    backwards = torch.full((size, size), IMPOSSIBLE, device=scores.device).tril(-1)
    return (first[:, :, None] + last[:, None] + backwards).flatten(1)


def best_ranges(scores: Tensor, may_be_edge: Tensor) -> Tensor:
    """[rows, 2]: the first and the last word of the best range, in linear time."""
    first, last = _edge_scores(scores, may_be_edge)
    opening, firsts = first.cummax(1)
    lasts = (opening + last).argmax(1, keepdim=True)
    return torch.cat([firsts.gather(1, lasts), lasts], 1)


def _edge_scores(scores: Tensor, may_be_edge: Tensor) -> tuple[Tensor, Tensor]:
    """A score for each word as a range's first, and as its last. Their sum is the range's."""
    first, last, inside = scores.unbind(-1)
    total = inside.cumsum(1)
    return (
        (first - total + inside).masked_fill(~may_be_edge, IMPOSSIBLE),
        (last + total).masked_fill(~may_be_edge, IMPOSSIBLE),
    )
