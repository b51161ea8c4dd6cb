"""A whole training run: from a recipe to a calibrated model folder."""

import gc
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Protocol

import torch

from bioextract.card import Card, write_card
from bioextract.encoders.pieces import to_pieces
from bioextract.errors import BioextractError
from bioextract.inventory import Inventory
from bioextract.model import Model, load_model, save_model
from bioextract.network import Network
from bioextract.schemas import merged_type
from bioextract.training.calibration import best_point, calibrate
from bioextract.training.checkpoint import claim_work_folder, restore_checkpoint, save_checkpoint
from bioextract.training.corpora import LoadedCorpus, load_corpora
from bioextract.training.evaluation import evaluate
from bioextract.training.examples import Example, build_examples
from bioextract.training.labels import inventory_of
from bioextract.training.loop import Learner, Step, plan_epochs
from bioextract.training.recipe import Recipe
from bioextract.training.start import continued_model, domain_encoder
from bioextract.training.vocabulary import DomainEmbedding


class Progress(Protocol):
    def say(self, message: str) -> None: ...

    def step(self, done: int, total: int, pieces: int, losses: dict[str, float]) -> None: ...


def train(
    recipe: Recipe,
    data: Path,
    output: Path,
    device: torch.device,
    progress: Progress,
    checkpoint_seconds: float,
) -> Card:
    corpora = load_corpora(recipe, data)
    for loaded in corpora:
        progress.say(_describe(loaded))
    work = claim_work_folder(output, recipe)
    examples = build_examples(corpora)
    torch.manual_seed(recipe.training.seed)
    model = _initial_model(recipe, corpora, inventory_of(examples), data, work, progress)
    _fit(model, recipe, corpora, examples, work, device, progress, checkpoint_seconds)

    progress.say("Calibrating on dev")
    _export(model, output)
    stored = load_model(output)  # calibrate the weights that users will run
    stored.network.to(device)
    calibration, scores = calibrate(evaluate(stored, corpora))
    card = replace(stored.card, calibration=calibration, dev_scores=scores)
    write_card(card, output)
    progress.say(f"Wrote {output}. {work} is needed only to resume; you may delete it.")
    return card


def _describe(loaded: LoadedCorpus) -> str:
    line = f"{loaded.corpus.name}: {_count(loaded)} documents to train on"
    line += f"; {loaded.dropped:,} dropped, since they are in a dev or reported split"
    return line + (
        f"; {loaded.thinned:,} lose some layers for that reason" if loaded.thinned else ""
    )


def _count(loaded: LoadedCorpus) -> int:
    return len({document.id for document, _ in loaded.train})


def _initial_model(
    recipe: Recipe,
    corpora: list[LoadedCorpus],
    inventory: Inventory,
    data: Path,
    work: Path,
    progress: Progress,
) -> Model:
    if not (inventory.arcs or inventory.schemas):
        raise BioextractError("the corpora hold no annotation of the layers that the recipe names")
    if recipe.encoder.model:
        model = continued_model(recipe.encoder.model, inventory)
    else:
        config, encoder, tokenizer = domain_encoder(recipe, corpora, data, work, progress.say)
        model = Model(Card(asdict(config), inventory, {}), tokenizer, Network(encoder, inventory))
    described = [
        {key: getattr(loaded.corpus, key) for key in ("name", "layers", "terms", "citation")}
        | {"documents": _count(loaded)}
        for loaded in corpora
    ]
    card = replace(
        model.card,
        default=recipe.default or _first_come_defaults(recipe, inventory),
        description=recipe.description,
        corpora=[c for c in model.card.corpora if c not in described] + described,
    )
    return replace(model, card=card)


def _first_come_defaults(recipe: Recipe, inventory: Inventory) -> dict[str, str]:
    default: dict[str, str] = {}
    for schema in (corpus.schema for corpus in recipe.corpus if corpus.schema):
        for layer, labels in inventory.labels(schema).items():
            for key in map(merged_type, labels) if layer == "entities" else [layer]:
                default.setdefault(key, schema)
    return default


def _fit(
    model: Model,
    recipe: Recipe,
    corpora: list[LoadedCorpus],
    examples: Sequence[Example],
    work: Path,
    device: torch.device,
    progress: Progress,
    checkpoint_seconds: float,
) -> None:
    schedule, limit = recipe.training, model.card.encoder["positions"]
    pieces = [to_pieces(example.segment, model.tokenizer, limit) for example in examples]
    lengths = [len(part.ids) for part in pieces]
    epochs = plan_epochs([example.rate for example in examples], lengths, schedule)
    steps, size = sum(map(len, epochs)), sum(lengths)
    learner = Learner(model, schedule, steps, device)
    resumed = restore_checkpoint(work, model.network, learner.optimizer, size)
    progress.say(f"{len(examples):,} sentences, {size:,} pieces, {steps:,} steps on {device}")
    if resumed:
        progress.say(f"Resuming after step {resumed:,}")
    gc.freeze()  # the collector would walk all the examples again and again

    done, saved = 0, time.monotonic()
    for number, batches in enumerate(epochs, 1):
        planned = [
            Step(index, [examples[i] for i in batch], [pieces[i] for i in batch])
            for index, batch in enumerate(batches, done + 1)
            if index > resumed
        ]
        done += len(batches)
        with closing(learner.learn(planned)) as taken:
            for step, losses in taken:
                progress.step(step.number, steps, sum(len(p.ids) for p in step.pieces), losses)
                if time.monotonic() - saved >= checkpoint_seconds or step.number == done:
                    with learner.updating:
                        save_checkpoint(work, model.network, learner.optimizer, step.number, size)
                    saved = time.monotonic()
        if planned and done < steps and schedule.dev_characters:
            model.network.eval()
            tallies = evaluate(model, corpora, schedule.dev_characters)
            scores = [f"{task} {best_point(tally)[1].f1:.1f}" for task, tally in tallies.items()]
            progress.say(f"Epoch {number}, F1 on a sample of dev: {', '.join(scores) or 'no dev'}")


def _export(model: Model, output: Path) -> None:
    weights = dict(model.network.state_dict())
    if isinstance(table := model.network.encoder.pieces, DomainEmbedding):
        del weights["encoder.pieces.projection"]
        weights["encoder.pieces.weight"] = table.folded()
    save_model(model.card, model.tokenizer, weights, output)
