"""What every encoder gives, and the ways to pick from it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from bioextract.encoders.pieces import Batch


class States(NamedTuple):
    tokens: Tensor  # [batch, tokens, width]
    words: Tensor  # [batch, words, 2 * width]


def from_pieces(pieces: Tensor, batch: Batch, token_shapes: nn.Embedding) -> States:
    """A token is the mean of its first and last piece; a word is the two side by side."""
    tokens = gather(pieces, batch.token_pieces).mean(2) + token_shapes(batch.token_shapes)
    return States(tokens, gather(pieces, batch.word_pieces).flatten(2))


def zero_table(rows: int, width: int) -> nn.Embedding:
    return nn.Embedding(rows, width, _weight=torch.zeros(rows, width))


def gather(states: Tensor, positions: Tensor) -> Tensor:
    """states[b, positions[b, ...]] for every row b of the batch."""
    rows = torch.arange(len(states), device=states.device)
    return select(states, rows.view(-1, *[1] * (positions.dim() - 1)), positions)


def select(states: Tensor, rows: Tensor, positions: Tensor) -> Tensor:
    """states[rows, positions], by an operation whose gradient is several times cheaper."""
    flat = rows * states.shape[1] + positions
    return states.flatten(0, 1).index_select(0, flat.flatten()).view(*flat.shape, states.shape[-1])
