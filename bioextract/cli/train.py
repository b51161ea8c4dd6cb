"""bioextract train"""

import time
from collections import Counter
from datetime import timedelta
from pathlib import Path

import click

from bioextract.cli import options
from bioextract.cli.terminal import say

REPORT_SECONDS = 60


class _Lines:
    """Progress as a line a minute, which suits a terminal and a log alike."""

    def __init__(self) -> None:
        self.since: float | None = None
        self.steps = self.pieces = 0
        self.losses: Counter[str] = Counter()

    def say(self, message: str) -> None:
        say(message)

    def step(self, done: int, total: int, pieces: int, losses: dict[str, float]) -> None:
        now = time.monotonic()
        if self.since is None:
            self.since = now
            return
        self.steps, self.pieces = self.steps + 1, self.pieces + pieces
        self.losses.update(losses)
        if (elapsed := now - self.since) < REPORT_SECONDS and done < total:
            return
        left = timedelta(seconds=round((total - done) * elapsed / self.steps))
        means = ", ".join(f"{k} {v / self.steps:.1f}" for k, v in sorted(self.losses.items()))
        speed = f"{self.pieces / elapsed:,.0f} pieces/s"
        say(f"Step {done:,} of {total:,}, {speed}, {left} left; loss: {means}")
        self.since = now if done < total else None  # another stage may follow, after a pause
        self.steps, self.pieces, self.losses = 0, 0, Counter()


@click.command()
@click.argument("recipe")
@click.option(
    "--data",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that the recipe's paths start from.",
)
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="MODEL",
    type=click.Path(path_type=Path),
    help="The model folder to write. Checkpoints go to MODEL.work.",
)
@options.device
@click.option(
    "--checkpoint-every",
    metavar="SECONDS",
    type=click.FloatRange(min=0),
    default=180,
    show_default=True,
    help="The most work that a kill can cost.",
)
def train(recipe: str, data: Path, output: Path, device: str, checkpoint_every: float) -> None:
    """Train or fine-tune a model.

    RECIPE is a TOML file that names the corpora, the encoder and the layers, or the name of a
    shipped recipe, such as en. Run the same command again to resume after a kill.
    """
    from bioextract.allocator import keep_freed_memory
    from bioextract.card import find_recipe
    from bioextract.training.recipe_checks import load_recipe

    plan = load_recipe(find_recipe(recipe))  # a mistake in it is reported before torch loads

    from bioextract.encoders.precision import find_device
    from bioextract.plan import DISCOURSE_GROUPS
    from bioextract.training import trainer
    from bioextract.training.evaluation import Task

    keep_freed_memory()
    card = trainer.train(plan, data, output, find_device(device), _Lines(), checkpoint_every)
    trained = {(layer, corpus.schema) for corpus in plan.corpus for layer in corpus.layers}
    trained |= {("discourse", g) for g in DISCOURSE_GROUPS if "discourse" in dict(trained)}
    for score in card.dev_scores:
        task = Task(score["layer"], score["schema"], score["given_entities"])
        if task[:2] in trained or not plan.encoder.frozen:  # and not kept from an earlier model
            say(f"Dev F1, {task}: {score['f1']:.1f}")
