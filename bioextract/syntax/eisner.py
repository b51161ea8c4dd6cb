"""Eisner's algorithm (1996): the best projective tree, for a batch of sentences at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bioextract.document import ROOT


def eisner(scores: NDArray[np.float32], lengths: Sequence[int]) -> list[list[int]]:
    """The head of each word, with exactly one ROOT to a sentence.

    scores[b, d, 0] attaches word d to the root, and scores[b, d, h + 1] to word h.
    """
    batch, size, _ = scores.shape
    arc = scores[:, :, 1:].transpose(0, 2, 1)  # [batch, head, dependent]
    # Both charts are indexed [batch, head, the span's other end].
    complete = np.zeros((batch, size, size), scores.dtype)
    incomplete = np.zeros_like(complete)
    complete_split = np.zeros(complete.shape, np.int64)
    incomplete_split = np.zeros_like(complete_split)
    for width in range(1, size):
        left = np.arange(size - width)
        right = left + width
        i, j, k = left[:, None], right[:, None], left[:, None] + np.arange(width)

        halves = complete[:, i, k] + complete[:, j, k + 1]
        best, split = halves.max(-1), left + halves.argmax(-1)
        for head, end in ((left, right), (right, left)):
            incomplete[:, head, end] = best + arc[:, head, end]
            incomplete_split[:, head, end] = split

        for head, end, inner in ((left, right, k + 1), (right, left, k)):
            parts = incomplete[:, head[:, None], inner] + complete[:, inner, end[:, None]]
            complete[:, head, end] = parts.max(-1)
            complete_split[:, head, end] = inner[:, 0] + parts.argmax(-1)

    trees = []
    for row, length in enumerate(lengths):
        rooted = complete[row, :length, 0] + complete[row, :length, length - 1]
        root = int((rooted + scores[row, :length, 0]).argmax())
        trees.append(_backtrack(root, length, complete_split[row], incomplete_split[row]))
    return trees


def _backtrack(
    root: int, length: int, complete: NDArray[np.int64], incomplete: NDArray[np.int64]
) -> list[int]:
    heads = [ROOT] * length
    spans = [(root, 0), (root, length - 1)]  # complete spans: a head and the other end
    while spans:
        head, end = spans.pop()
        if head != end:
            dependent = int(complete[head, end])
            heads[dependent] = head
            split = int(incomplete[head, dependent])
            left, right = sorted((head, dependent))
            spans += [(dependent, end), (left, split), (right, split + 1)]
    return heads
