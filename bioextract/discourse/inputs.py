"""What the discourse networks read of a batch: the shared states, and each word's best arc."""

from typing import NamedTuple

import torch
from torch import Tensor

from bioextract.document import ROOT
from bioextract.encoders.pieces import Batch, length_mask
from bioextract.encoders.states import States, gather
from bioextract.syntax.biaffine import BiaffineParser
from bioextract.syntax.forest import Forest


class Words(NamedTuple):
    """Tags and arc labels count from 1; 0 is for a word that has none."""

    states: Tensor  # [batch, words, width]
    pieces: Tensor  # [batch, words]: the id of the first piece
    tags: Tensor
    heads: Tensor  # the root, and a word with no arc, is its own head
    arcs: Tensor
    is_word: Tensor
    is_free: Tensor  # no padding, and not in a heading


def words_of(
    batch: Batch, states: States, parser: BiaffineParser | None, forest: Forest, firsts: list[int]
) -> Words:
    """`parser` is one that reads these states. `firsts` is each row's first word that is free."""
    rows, size, _ = states.words.shape
    positions = torch.arange(size, device=batch.ids.device)
    heads = positions.repeat(rows, 1)
    tags, arcs = torch.zeros_like(heads), torch.zeros_like(heads)
    if parser is not None:
        tags = parser.tagger(states.words).argmax(-1) + 1
    if len(forest.rows):
        # Each word's most probable arc is the one of the highest rank.
        order = forest.probabilities.argsort(stable=True)
        places = (forest.rows * size + forest.dependents)[order]
        ranks = torch.arange(len(order), device=order.device)
        best = heads.new_full((rows * size,), -1).scatter_reduce(0, places, ranks, "amax")
        best = best.view(rows, size)
        chosen = order[best]
        has_head = (best >= 0) & (forest.heads[chosen] != ROOT)
        heads = torch.where(has_head, forest.heads[chosen], heads)
        arcs = (forest.labels[chosen] + 1) * (best >= 0)
    is_word = length_mask(batch.word_counts, size)
    is_free = is_word & (positions >= heads.new_tensor(firsts)[:, None])
    pieces = batch.ids.gather(1, batch.word_pieces[..., 0])
    return Words(states.words, pieces, tags, heads, arcs, is_word, is_free)


def summaries(words: Words) -> Tensor:
    """[batch, 3, width]: the mean of a sentence's states, its first word's, and its root's."""
    free = words.is_free.to(words.states.dtype)
    mean = (free[:, None] @ words.states) / free.sum(1).clamp(min=1)[:, None, None]
    children = torch.zeros_like(free).scatter_add_(1, words.heads, free)
    is_root = words.heads == torch.arange(free.shape[1], device=free.device)
    chosen = torch.stack([free.argmax(1), (children * is_root).argmax(1)], 1)
    return torch.cat([mean, gather(words.states, chosen)], 1)
