"""A BERT-style encoder (Devlin et al. 2019), written out so that `run` needs only torch."""

import math
from dataclasses import dataclass

from torch import Tensor, nn
from torch.nn import functional

from bioextract.encoders.dropout import Dropout
from bioextract.encoders.pieces import PIECE_SHAPES, TOKEN_SHAPES, Batch, length_mask
from bioextract.encoders.states import States, from_pieces, zero_table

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


def attend(query: Tensor, key: Tensor, value: Tensor, visible: Tensor) -> Tensor:
    """On a CPU, the gradient of torch's own kernel is seven times slower in bf16 than this."""
    if not (query.requires_grad and query.is_cpu):
        return functional.scaled_dot_product_attention(query, key, value, visible)
    scores: Tensor = (query * query.shape[-1] ** -0.5) @ key.mT
    return scores.masked_fill(~visible, -math.inf).softmax(-1) @ value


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
        self.dropout = Dropout(DROPOUT)

    def forward(self, states: Tensor, visible: Tensor) -> Tensor:
        """The residual stream stays in fp32, whatever the precision of the linear layers."""
        parts = self.query_key_value(states).unflatten(-1, (3, self.heads, -1))
        query, key, value = parts.permute(2, 0, 3, 1, 4)  # each [batch, heads, pieces, size]
        mixed = attend(query, key, value, visible)
        attended = self.attended(mixed.transpose(1, 2).flatten(2))
        states = self.attended_norm(states + self.dropout(attended))
        update = self.contract(functional.gelu(self.expand(states)))
        output: Tensor = self.output_norm(states + self.dropout(update))
        return output


class Transformer(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.width = config.width
        self.pieces: nn.Module = zero_table(config.vocabulary, config.width).requires_grad_(False)
        self.positions = zero_table(config.positions, config.width)
        self.piece_shapes = zero_table(PIECE_SHAPES, config.width)
        self.input_norm = nn.LayerNorm(config.width, config.epsilon)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.depth))
        self.token_shapes = zero_table(TOKEN_SHAPES, config.width)
        self.dropout = Dropout(DROPOUT)

    def forward(self, batch: Batch) -> States:
        return from_pieces(self.read(batch), batch, self.token_shapes)

    def read(self, batch: Batch) -> Tensor:
        """[batch, pieces, width]"""
        size = batch.ids.shape[1]
        inputs = self.pieces(batch.ids) + self.piece_shapes(batch.piece_shapes)
        states = self.dropout(self.input_norm(inputs + self.positions.weight[:size]))
        visible = length_mask(batch.piece_counts, size)[:, None, None]
        for block in self.blocks:
            states = block(states, visible)
        output: Tensor = self.dropout(states)
        return output

    def freeze_below(self, depth: int) -> None:
        """No gradient reaches the inputs or the first `depth` blocks, which then cost a third."""
        inputs = (self.pieces, self.positions, self.piece_shapes, self.input_norm)
        for part in (*inputs, *list(self.blocks)[:depth]):
            part.requires_grad_(False)
