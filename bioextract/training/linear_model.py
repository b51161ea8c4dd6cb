"""A run of a linear recipe: an earlier model, with a linear policy for its event layer."""

import gc
import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch

from bioextract.baselines.linear_events.policy import LinearPolicy
from bioextract.document import Document
from bioextract.errors import BioextractError
from bioextract.model import Model
from bioextract.pipeline import Pipeline
from bioextract.plan import Request, make_plan
from bioextract.training.continuation import with_labels
from bioextract.training.corpora import LoadedCorpus
from bioextract.training.evaluation import predict
from bioextract.training.linear_policy import annotated_sentences, fit_policy, untrained_policy
from bioextract.training.recipe import Recipe
from bioextract.training.start import described, earlier_model

_STATE = "searn.json"


def linear_model(
    recipe: Recipe,
    corpora: list[LoadedCorpus],
    work: Path,
    device: torch.device,
    say: Callable[[str], None],
) -> Model:
    model = earlier_model(recipe).to(device)
    if not model.card.inventory.arcs:
        raise BioextractError(
            f"the linear policy reads trees; {recipe.encoder.model} has no parser"
        )
    documents = _parsed([document for c in corpora for document, _ in c.train], model, say)
    sentences = [item for document in documents for item in annotated_sentences(document)]
    if not any(item.gold.events for item in sentences):
        raise BioextractError("the corpora hold no events")
    start, done = _resumed(untrained_policy(sentences, recipe.events), work, len(sentences))
    say(f"{len(sentences):,} sentences, {len(start.triggers):,} trigger lemmas")
    if done > recipe.events.searn.iterations:
        raise BioextractError(f"the run in {work} is past that many iterations; delete that folder")
    if done:
        say(f"Resuming after iteration {done}")

    policy = start
    gc.disable()  # roll-outs make no cycles, and the collector would walk all the features often
    try:
        for policy in fit_policy(start, sentences, recipe.events, recipe.training.seed, done):
            done += 1
            state = {"done": done, "sentences": len(sentences), "weights": policy.weights}
            (work / f"{_STATE}.partial").write_text(json.dumps(state), "utf-8")
            (work / f"{_STATE}.partial").replace(work / _STATE)
            total = recipe.events.searn.iterations
            say(f"Iteration {done} of {total}, {len(policy.weights):,} weights")
    finally:
        gc.enable()
    if not policy.weights:
        raise BioextractError("nothing was learned: no trigger is a noun, a verb or an adjective")

    model.network.events.clear()
    card = with_labels(model.card, replace(model.card.inventory, events={}))
    card = replace(
        card,
        inventory=replace(card.inventory, events={recipe.corpus[0].schema or "": policy.labels}),
        architecture=replace(card.architecture, event_policy="linear"),
    )
    return replace(model, card=described(card, recipe, corpora), linear_policy=policy)


def _parsed(documents: list[Document], model: Model, say: Callable[[str], None]) -> list[Document]:
    """A document that brings a tag and a head for every word keeps them."""

    def has_trees(document: Document) -> bool:
        syntax = document.syntax
        return syntax is not None and len(syntax.tags) == len(syntax.tree) == len(syntax.words)

    if unparsed := [document for document in documents if not has_trees(document)]:
        say(f"Parsing {len(unparsed):,} documents")
    request = Request(frozenset(["syntax"]), given_entities=True, forest={"kind": "tree"})
    parses = predict(Pipeline(model, make_plan(model.card, request)), unparsed)
    return [
        d if has_trees(d) else replace(d, sentences=(p := next(parses)).sentences, syntax=p.syntax)
        for d in documents
    ]


def _resumed(policy: LinearPolicy, work: Path, sentences: int) -> tuple[LinearPolicy, int]:
    if not (work / _STATE).exists():
        return policy, 0
    state = json.loads((work / _STATE).read_text("utf-8"))
    if state["sentences"] != sentences:
        raise BioextractError(f"the data changed since the run in {work} began; delete that folder")
    return replace(policy, weights=state["weights"]), state["done"]
