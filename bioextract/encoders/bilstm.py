"""A bidirectional LSTM over fixed word vectors: the encoder of Song et al. 2019."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from bioextract.encoders.pieces import PIECE_SHAPES, TOKEN_SHAPES, Batch
from bioextract.encoders.states import States, from_pieces, gather, zero_table


@dataclass(frozen=True)
class BiLSTMConfig:
    source: str  # where its vectors came from
    vocabulary: int
    vector_width: int
    width: int  # of both directions together
    depth: int
    dropout: float
    positions: int = 1024  # pieces in a segment, beyond which a token keeps only its first
    kind: str = "bilstm"


def read_both_ways(
    rightward: nn.Module, leftward: nn.Module, inputs: Tensor, lengths: Tensor
) -> Tensor:
    """Each row is reversed within its own length, so that padding never reaches a token.

    Packed sequences would do the same, but torch's fast CPU kernels do not take them.
    """
    steps = torch.arange(inputs.shape[1], device=inputs.device)
    mirrored = (lengths[:, None] - 1 - steps).clamp(min=0)
    backwards = gather(leftward(gather(inputs, mirrored))[0], mirrored)
    return torch.cat([rightward(inputs)[0], backwards], -1)


class BiLSTM(nn.Module):
    def __init__(self, config: BiLSTMConfig) -> None:
        super().__init__()
        self.width = config.width
        self.pieces = zero_table(config.vocabulary, config.vector_width).requires_grad_(False)
        self.scale = config.vector_width**0.5 / 2  # the vectors have unit length
        self.piece_shapes = zero_table(PIECE_SHAPES, config.vector_width)
        widths = [config.vector_width] + [config.width] * (config.depth - 1)
        self.rightward, self.leftward = (
            nn.ModuleList(nn.LSTM(width, config.width // 2, batch_first=True) for width in widths)
            for _ in range(2)
        )
        self.token_shapes = zero_table(TOKEN_SHAPES, config.width)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, batch: Batch) -> States:
        states = self.pieces(batch.ids) * self.scale + self.piece_shapes(batch.piece_shapes)
        for directions in zip(self.rightward, self.leftward, strict=True):
            states = read_both_ways(*directions, self.dropout(states), batch.piece_counts)
        return from_pieces(self.dropout(states.float()), batch, self.token_shapes)
