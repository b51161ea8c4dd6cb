"""The optimisation: which examples each step sees, and how the weights follow."""

import random
from collections.abc import Sequence

import torch

from bioextract.encoders.pieces import Batch, Pieces, batches_by_length
from bioextract.encoders.precision import has_fast_bf16
from bioextract.model import Model
from bioextract.training.examples import Example
from bioextract.training.losses import layer_losses
from bioextract.training.recipe import Schedule

LARGEST_GRADIENT = 10.0  # of the loss per sentence
PIECES_PER_SENTENCE = 40


def plan_epochs(
    rates: Sequence[float], lengths: Sequence[int], schedule: Schedule
) -> list[list[list[int]]]:
    """For each epoch, its batches of examples. One of rate 0.25 comes once in every four epochs."""
    generator = random.Random(schedule.seed)
    phases = [generator.random() for _ in rates]
    epochs = []
    for epoch in range(schedule.epochs):
        chosen = [
            index
            for index, (rate, phase) in enumerate(zip(rates, phases, strict=True))
            for _ in range(int(phase + rate * (epoch + 1)) - int(phase + rate * epoch))
        ]
        generator.shuffle(chosen)
        batches = batches_by_length([lengths[index] for index in chosen], schedule.batch_pieces)
        generator.shuffle(batches)
        epochs.append([[chosen[member] for member in batch] for batch in batches])
    return epochs


class Learner:
    """AdamW, with a linear warm-up and a linear decay to zero."""

    def __init__(self, model: Model, schedule: Schedule, steps: int, device: torch.device) -> None:
        self.model, self.schedule, self.steps, self.device = model, schedule, steps, device
        named = [(n, p) for n, p in model.network.to(device).named_parameters() if p.requires_grad]
        self.parameters = [parameter for _, parameter in named]
        groups = [
            {
                "params": [p for n, p in named if _is_pretrained(n) == pretrained],
                "peak": schedule.encoder_rate if pretrained else schedule.head_rate,
            }
            for pretrained in (True, False)
        ]
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)

    def learn(self, step: int, examples: list[Example], pieces: list[Pieces]) -> dict[str, float]:
        """One step; gives each layer's loss."""
        network, schedule = self.model.network.train(), self.schedule
        batch = Batch.of(pieces, self.device)
        with torch.autocast(self.device.type, torch.bfloat16, has_fast_bf16(self.device)):
            states = network.encoder(batch)
        losses = layer_losses(network, self.model.card.inventory, batch, states, examples)
        if not losses:
            return {}
        weighted = [schedule.loss_weights.get(layer, 1.0) * loss for layer, loss in losses.items()]
        (torch.stack(weighted).sum() * PIECES_PER_SENTENCE / schedule.batch_pieces).backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, LARGEST_GRADIENT, foreach=True)
        rising = (step + 1) / max(1.0, schedule.warmup * self.steps)
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * min(rising, 1.0) * (1 - step / self.steps)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return {layer: loss.item() for layer, loss in losses.items()}


def _is_pretrained(name: str) -> bool:
    return name.startswith("encoder.") and "shapes" not in name and "projection" not in name
