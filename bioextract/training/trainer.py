"""A whole training run: from a recipe to a calibrated model folder."""

import gc
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

import torch

from bioextract.architecture import NO_FOREST
from bioextract.card import (
    CONFIG,
    Card,
    find_model,
    find_recipe,
    shipped_models,
    shipped_recipes,
    write_card,
)
from bioextract.document import Document
from bioextract.errors import BioextractError
from bioextract.model import PARSER, Model, load_model, save_model
from bioextract.training.calibration import best_point, calibrated
from bioextract.training.checkpoint import claim_work_folder, restore_checkpoint, save_checkpoint
from bioextract.training.corpora import LoadedCorpus, load_corpora
from bioextract.training.discourse_model import with_discourse
from bioextract.training.evaluation import evaluate
from bioextract.training.examples import Example, build_examples
from bioextract.training.inputs import prepare_inputs
from bioextract.training.labels import inventory_of
from bioextract.training.loop import Learner, Step, plan_epochs
from bioextract.training.mention_baselines import with_questions
from bioextract.training.progress import Progress
from bioextract.training.recipe import Recipe
from bioextract.training.recipe_checks import load_recipe
from bioextract.training.start import described, earlier_model, initial_model
from bioextract.training.vocabulary import DomainEmbedding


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
    if recipe.events.policy == "linear":
        from bioextract.training.linear_model import linear_model

        model = linear_model(recipe, corpora, work, device, progress.say)
    elif recipe.encoder.model and all(c.layers == ["discourse"] for c in recipe.corpus):
        model = earlier_model(recipe)
        model = replace(model, card=described(model.card, recipe, corpora))
    else:
        examples = build_examples(corpora)
        parser = _separate_parser(recipe, data, work, device, progress, checkpoint_seconds)
        torch.manual_seed(recipe.training.seed)
        inventory = inventory_of(examples)
        model = initial_model(recipe, corpora, inventory, parser, data, work, progress.say)
        if recipe.entities.head == "mrc":
            model, examples = with_questions(model, examples, recipe.entities)
        _fit(model, recipe, corpora, examples, work, device, progress, checkpoint_seconds)

    def discourse(model: Model, papers: list[Document], folder: str) -> Model:
        arguments = work / folder, device, progress, checkpoint_seconds
        return with_discourse(model, papers, recipe, *arguments)

    if papers := [d for loaded in corpora for d, layers in loaded.train if "discourse" in layers]:
        model = discourse(model, papers, "discourse")

    progress.say("Calibrating on dev")
    _export(model, output)
    stored = load_model(output).to(device)  # calibrate the weights that users will run
    card = calibrated(stored.card, evaluate(stored, corpora))
    dev = {c.corpus.name: c.dev for c in corpora if "discourse" in c.corpus.layers and c.dev}
    if recipe.discourse.refit and dev:
        counted = [
            c | {"documents": c["documents"] + len(dev.get(c["name"], ()))} for c in card.corpora
        ]
        model = replace(model, card=replace(card, corpora=counted))
        model = discourse(model, papers + list(chain(*dev.values())), "discourse-refit")
        _export(model, output)
        card = model.card
    write_card(card, output)
    progress.say(f"Wrote {output}. {work} is needed only to resume; you may delete it.")
    return card


def _describe(loaded: LoadedCorpus) -> str:
    line = f"{loaded.corpus.name}: {loaded.documents:,} documents to train on"
    line += f"; {loaded.dropped:,} dropped, since they are in a dev or reported split"
    return line + (
        f"; {loaded.thinned:,} lose some layers for that reason" if loaded.thinned else ""
    )


def _separate_parser(
    recipe: Recipe,
    data: Path,
    work: Path,
    device: torch.device,
    progress: Progress,
    checkpoint_seconds: float,
) -> Model | None:
    """A parser that is named by its recipe is trained first, and kept in `work`."""
    name = recipe.forest.parser
    if name is None or recipe.forest.kind == NO_FOREST:
        return None
    if name.endswith(".toml") or name in shipped_recipes().keys() - shipped_models().keys():
        if not (work / PARSER / CONFIG).exists():
            progress.say(f"Training the parser first, by the recipe {name}")
            plan = load_recipe(find_recipe(name))
            if plan.forest.parser:
                raise BioextractError(f"the recipe {name} trains no parser of its own")
            train(plan, data, work / PARSER, device, progress, checkpoint_seconds)
        name = str(work / PARSER)
    return load_model(find_model(name))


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
    schedule = recipe.training
    inputs = prepare_inputs(model, examples, recipe.encoder.frozen, device)
    queries = model.query_lengths
    lengths = [
        len(item.pieces.ids) + (0 if example.query is None else queries[example.query] - 1)
        for example, item in zip(examples, inputs, strict=True)
    ]
    epochs = plan_epochs([example.rate for example in examples], lengths, schedule)
    steps, size = sum(map(len, epochs)), sum(lengths)
    learner = Learner(model, recipe, steps, device)
    resumed = restore_checkpoint(work, model.network, learner.optimizer, size)
    progress.say(f"{len(examples):,} sentences, {size:,} pieces, {steps:,} steps on {device}")
    if resumed:
        progress.say(f"Resuming after step {resumed:,}")
    gc.freeze()  # the collector would walk all the examples again and again

    done, saved = 0, time.monotonic()
    for number, batches in enumerate(epochs, 1):
        planned = [
            Step(index, [examples[i] for i in batch], [inputs[i] for i in batch])
            for index, batch in enumerate(batches, done + 1)
            if index > resumed
        ]
        done += len(batches)
        with closing(learner.learn(planned)) as taken:
            for step, losses in taken:
                batch = batches[step.number - done - 1]  # counted from the epoch's end
                progress.step(step.number, steps, sum(lengths[i] for i in batch), losses)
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
    save_model(model, output, weights)
