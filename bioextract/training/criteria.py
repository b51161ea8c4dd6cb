"""What the layers' losses share. They are summed, not averaged, so every label weighs the same."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from bioextract.entities.mentions import Node

IGNORED = -100  # cross_entropy's mark for "no target"
MOST_FALSE = 4  # of the model's own wrong mentions, and of its wrong triggers, in one example


def with_false(gold: list[Node], guessed: list[Node]) -> list[Node]:
    """A layer runs on predicted nodes, so it learns from the model's own mistakes too."""
    return gold + [node for node in guessed if node not in gold][:MOST_FALSE]


def binary(logits: Tensor, targets: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits, targets.to(logits), reduction="sum")


def categorical(logits: Tensor, classes: Sequence[int]) -> Tensor:
    return cross_entropy(logits, torch.tensor(classes, device=logits.device), reduction="sum")


def summed(losses: dict[str, list[Tensor]]) -> dict[str, Tensor]:
    return {layer: torch.stack(parts).sum() for layer, parts in losses.items() if parts}
