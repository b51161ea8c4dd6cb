"""A linear judge of whether a phrase of the lexicon is a connective here.

Its features are the neighbouring words and tags, and the phrase's place in the tree, each alone
and joined to the phrase. It errs in other places than the networks do, and their mean is better.
"""

import torch
from torch import Tensor, nn

from bioextract.discourse.inputs import Words

SIDE = 384  # the features are hashed into a square table, which a model stores in eight bits
SHARED = 0.5  # the value of a feature that is not joined to the phrase
_PRIME, _MODULUS = 1_000_003, 2**31 - 1


class AnchorJudge(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(SIDE, SIDE))

    def forward(self, slots: Tensor, values: Tensor) -> Tensor:
        return (self.weights.flatten()[slots] * values).sum(1)


def anchor_features(words: Words, phrases: Tensor, arcs: int) -> tuple[Tensor, Tensor]:
    """Slots in the table and their values, [phrases, features] each.

    `phrases` has a row for each: its row in the batch, its first and last word, and its number.
    """
    rows, first, last, phrase = phrases.unbind(1)
    positions = torch.arange(words.heads.shape[1], device=rows.device)
    pieces, tags, heads, labels = (
        t[rows] for t in (words.pieces, words.tags, words.heads, words.arcs)
    )
    is_word, is_free = words.is_word[rows], words.is_free[rows]

    def at(table: Tensor, word: Tensor) -> Tensor:
        """0 beyond the sentence's ends."""
        inside = word.clamp(0, len(positions) - 1)[:, None]
        return (table.gather(1, inside) * is_word.gather(1, inside))[:, 0] * (inside[:, 0] == word)

    def labels_below(word: Tensor) -> Tensor:
        is_child = (heads == word[:, None]) & (positions != word[:, None]) & is_word
        return labels.new_zeros(len(rows), arcs + 1).scatter_add_(1, labels, is_child.long()) > 0

    head = at(heads, last)
    above = at(heads, head)
    is_later_sibling = (heads == head[:, None]) & (positions > last[:, None]) & is_word
    sibling = torch.where(is_later_sibling.any(1), is_later_sibling.long().argmax(1), -1)
    before, after, arc, head_arc = (
        at(tags, first - 1),
        at(tags, last + 1),
        at(labels, last),
        at(labels, head),
    )
    features = [
        *(at(pieces, word) for word in (first - 1, last + 1, head, above)),
        *(before, after, _join(before, after), _join(after, at(tags, last + 2)), at(tags, last)),
        *(arc, _join(arc, head_arc), _join(at(tags, head), head_arc)),
        *(_join(at(tags, above), head_arc), _join(head_arc, at(labels, above))),
        _join(at(labels, sibling), at(tags, sibling)),
        2 * (head > last) + (above > last),
        (above - last).abs().clamp(max=6),
        1 - at(is_free.long(), first - 1),
        torch.zeros_like(phrase),
    ]
    present = torch.cat([labels_below(head), labels_below(sibling)], 1)
    table = torch.cat([torch.stack(features, 1), torch.zeros_like(present, dtype=torch.long)], 1)
    values = torch.cat([torch.ones_like(table[:, : len(features)]), present], 1).float()
    shared = _join(torch.arange(table.shape[1], device=rows.device) + 1, table)
    slots = torch.cat([shared, _join(shared, phrase[:, None] + 1)], 1)
    return slots % SIDE**2, torch.cat([SHARED * values, values], 1)


def _join(one: Tensor, other: Tensor) -> Tensor:
    return ((one * _PRIME + other) % _MODULUS * 48_271) % _MODULUS
