"""A BERT-style encoder (Devlin et al. 2019), written out so that `run` needs only torch."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from bioextract.encoders.pieces import PIECE_SHAPES, TOKEN_SHAPES, Batch, length_mask

DROPOUT = 0.1


@dataclass(frozen=True)
class TransformerConfig:
    source: str  # the pretrained encoder that it started from
    vocabulary: int
    positions: int
    width: int
    inner_width: int
    depth: int
    heads: int
    epsilon: float


class States(NamedTuple):
    tokens: Tensor  # [batch, tokens, width]
    words: Tensor  # [batch, words, 2 * width]


class Block(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.query_key_value = nn.Linear(config.width, 3 * config.width)
        self.attended = nn.Linear(config.width, config.width)
        self.attended_norm = nn.LayerNorm(config.width, config.epsilon)
        self.expand = nn.Linear(config.width, config.inner_width)
        self.contract = nn.Linear(config.inner_width, config.width)
        self.output_norm = nn.LayerNorm(config.width, config.epsilon)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, states: Tensor, visible: Tensor) -> Tensor:
        """The residual stream stays in fp32, whatever the precision of the linear layers."""
        parts = self.query_key_value(states).unflatten(-1, (3, self.heads, -1))
        query, key, value = parts.permute(2, 0, 3, 1, 4)  # each [batch, heads, pieces, size]
        mixed = functional.scaled_dot_product_attention(query, key, value, visible)
        attended = self.attended(mixed.transpose(1, 2).flatten(2))
        states = self.attended_norm(states + self.dropout(attended))
        update = self.contract(functional.gelu(self.expand(states)))
        output: Tensor = self.output_norm(states + self.dropout(update))
        return output


class Transformer(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.width = config.width
        self.pieces: nn.Module = _table(config.vocabulary, config.width).requires_grad_(False)
        self.positions = _table(config.positions, config.width)
        self.piece_shapes = _table(PIECE_SHAPES, config.width)
        self.input_norm = nn.LayerNorm(config.width, config.epsilon)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.depth))
        self.token_shapes = _table(TOKEN_SHAPES, config.width)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, batch: Batch) -> States:
        size = batch.ids.shape[1]
        inputs = self.pieces(batch.ids) + self.piece_shapes(batch.piece_shapes)
        states = self.dropout(self.input_norm(inputs + self.positions.weight[:size]))
        visible = length_mask(batch.piece_counts, size)[:, None, None]
        for block in self.blocks:
            states = block(states, visible)
        states = self.dropout(states)
        tokens = gather(states, batch.token_pieces).mean(2) + self.token_shapes(batch.token_shapes)
        return States(tokens, gather(states, batch.word_pieces).flatten(2))


def _table(rows: int, width: int) -> nn.Embedding:
    return nn.Embedding(rows, width, _weight=torch.zeros(rows, width))


def gather(states: Tensor, positions: Tensor) -> Tensor:
    """states[b, positions[b, ...]] for every row b of the batch."""
    rows = torch.arange(len(states), device=states.device)
    return select(states, rows.view(-1, *[1] * (positions.dim() - 1)), positions)


def select(states: Tensor, rows: Tensor, positions: Tensor) -> Tensor:
    """states[rows, positions], by an operation whose gradient is several times cheaper."""
    flat = rows * states.shape[1] + positions
    return states.flatten(0, 1).index_select(0, flat.flatten()).view(*flat.shape, states.shape[-1])
