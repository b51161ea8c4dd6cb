"""The optimisation: which examples each step sees, and how the weights follow."""

import copy
import random
import threading
from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import torch

from bioextract.encoders.pieces import Batch, batches_by_length
from bioextract.encoders.precision import mixed_precision
from bioextract.encoders.transformer import Transformer
from bioextract.model import Model
from bioextract.network import Network
from bioextract.training.event_losses import RollOuts
from bioextract.training.examples import Example
from bioextract.training.inputs import Inputs, cached_context, given_forest
from bioextract.training.losses import layer_losses
from bioextract.training.mention_baselines import baseline_loss
from bioextract.training.reader_losses import Guesses, reader_losses
from bioextract.training.recipe import Recipe, Schedule

LARGEST_GRADIENT = 10.0  # of the loss per sentence
PIECES_PER_SENTENCE = 40


class Step(NamedTuple):
    number: int  # from 1
    examples: list[Example]
    inputs: list[Inputs]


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


def rate_share(step: int, steps: int, warmup: float) -> float:
    """Of the peak learning rate, at a step that counts from 1."""
    return min(step / max(1.0, warmup * steps), 1.0) * (1 - (step - 1) / steps)


class Learner:
    """AdamW, with a linear warm-up and a linear decay to zero.

    Batches this small keep two cores busy only if each has a batch of its own. So with several
    lanes, each computes a gradient on the shared weights while the others update them (Hogwild;
    Niu et al. 2011). The result then depends on their timing.
    """

    def __init__(self, model: Model, recipe: Recipe, steps: int, device: torch.device) -> None:
        schedule = recipe.training
        self.inventory, self.events = model.card.inventory, recipe.events
        self.schedule, self.steps, self.device = schedule, steps, device
        self.network = model.network.to(device)
        is_pretrained = isinstance(self.network.encoder, Transformer)
        named = [(n, p) for n, p in self.network.named_parameters() if p.requires_grad]
        slow = {name for name, _ in named if is_pretrained and _is_in_body(name)}
        groups = [
            {
                "params": [p for name, p in named if (name in slow) == pretrained],
                "peak": schedule.encoder_rate if pretrained else schedule.head_rate,
            }
            for pretrained in (True, False)
        ]
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        self.updating = threading.Lock()  # hold it to see weights and moments of one step

    def learn(self, steps: Iterable[Step]) -> Generator[tuple[Step, dict[str, float]], None, None]:
        """Take the steps, and give each one back, in order, with the loss of each layer."""
        self.network.train()
        cores = torch.get_num_threads()
        lanes = min(self.schedule.lanes, cores) if self.device.type == "cpu" else 1
        if lanes <= 1:
            yield from ((step, self._take(step, self.network)) for step in steps)
            return
        lane = threading.local()

        def open_lane() -> None:
            torch.get_num_threads()  # a thread's first call would undo the setting below
            torch.set_num_threads(cores // lanes)
            lane.network = _twin(self.network)

        pool = ThreadPoolExecutor(lanes, initializer=open_lane)
        try:
            yield from pool.map(lambda step: (step, self._take(step, lane.network)), steps)
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(cores)

    def _losses(self, step: Step, network: Network) -> dict[str, torch.Tensor]:
        batch = Batch.of([item.pieces for item in step.inputs], self.device)
        if network.baseline is not None:
            return {"entities": baseline_loss(network, batch, step.examples)}
        roll_outs = self._roll_outs(step)
        if cached := [item.cached for item in step.inputs if item.cached]:
            guesses: Guesses = defaultdict(list)
            for row, item in enumerate(cached):
                guesses |= {(schema, row): nodes for schema, nodes in item.guesses.items()}
            context = cached_context(cached, batch)
            tokens = torch.nn.functional.dropout(context.tokens, self.schedule.state_dropout)
            context = context._replace(tokens=tokens)
            return reader_losses(network, context, step.examples, guesses, roll_outs)
        with mixed_precision(network.encoder, self.device):
            states = network.encoder(batch)
        forest = given_forest(step.inputs, self.device)
        return layer_losses(
            network, self.inventory, batch, states, step.examples, forest, roll_outs
        )

    def _roll_outs(self, step: Step) -> RollOuts | None:
        """SEARN's iterations are spread evenly over the steps."""
        if not self.events.roll_out_share:
            return None
        searn = self.events.searn
        iteration = (step.number - 1) * searn.iterations // self.steps
        generator = random.Random(f"{self.schedule.seed}/{step.number}")
        return RollOuts(searn, self.events.roll_out_share, iteration, generator)

    def _take(self, step: Step, network: Network) -> dict[str, float]:
        schedule = self.schedule
        losses = self._losses(step, network)
        if not losses:
            return {}
        weighted = [schedule.loss_weights.get(layer, 1.0) * loss for layer, loss in losses.items()]
        (torch.stack(weighted).sum() * PIECES_PER_SENTENCE / schedule.batch_pieces).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), LARGEST_GRADIENT, foreach=True)
        share = rate_share(step.number, self.steps, schedule.warmup)
        with self.updating:
            for shared, own in zip(self.network.parameters(), network.parameters(), strict=True):
                shared.grad = own.grad
            for group in self.optimizer.param_groups:
                group["lr"] = group["peak"] * share
            self.optimizer.step()
        network.zero_grad()
        return {layer: loss.item() for layer, loss in losses.items()}


def _twin(network: Network) -> Network:
    """The same weights, in the same memory, with gradients of its own."""
    shared = {id(p): torch.nn.Parameter(p.data, p.requires_grad) for p in network.parameters()}
    return copy.deepcopy(network, {id(buffer): buffer for buffer in network.buffers()} | shared)


def _is_in_body(name: str) -> bool:
    return name.startswith("encoder.") and "shapes" not in name and "projection" not in name
