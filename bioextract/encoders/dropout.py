"""Dropout whose mask costs a byte of randomness per number. Torch's takes a tenth of a CPU step."""

import torch
from torch import Tensor, nn

_LEVELS = 256


class Dropout(nn.Module):
    def __init__(self, share: float) -> None:
        super().__init__()
        self.dropped = round(share * _LEVELS)

    def forward(self, states: Tensor) -> Tensor:
        if not self.training:
            return states
        words = states.new_empty((states.numel() + 7) // 8, dtype=torch.int64)
        levels = words.random_(-(2**63), None).view(torch.uint8)[: states.numel()]
        scale = _LEVELS / (_LEVELS - self.dropped)
        return states * (levels.view(states.shape) >= self.dropped).to(states.dtype) * scale
