"""Cross-entropies, summed rather than averaged, so that every label weighs the same."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy


def binary(logits: Tensor, targets: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits, targets.to(logits), reduction="sum")


def categorical(logits: Tensor, classes: Sequence[int]) -> Tensor:
    return cross_entropy(logits, torch.tensor(classes, device=logits.device), reduction="sum")


def summed(losses: dict[str, list[Tensor]]) -> dict[str, Tensor]:
    return {layer: torch.stack(parts).sum() for layer, parts in losses.items() if parts}
