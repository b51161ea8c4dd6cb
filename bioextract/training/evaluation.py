"""Scoring a model on its recipe's dev splits, and calibrating it there."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

import torch

from bioextract.card import Calibration, calibration_key, log_odds
from bioextract.document import LAYERS, Document
from bioextract.model import Model
from bioextract.pipeline import Pipeline
from bioextract.plan import Request, make_plan
from bioextract.scoring.counts import Counts, Tally
from bioextract.scoring.events import Matching
from bioextract.scoring.report import scorers, tally_layer
from bioextract.training.corpora import LoadedCorpus

THRESHOLDS = [step / 100 for step in range(10, 91, 2)]
FEWEST_VERDICTS = 50  # of each kind, right and wrong; with fewer, a fit would be noise
DOCUMENTS_AT_ONCE = 64


class Task(NamedTuple):
    layer: str
    schema: str
    given_entities: bool

    def __str__(self) -> str:
        name = f"{self.schema} {self.layer}".strip()
        return name + (" (given entities)" if self.given_entities else "")


def evaluate(
    model: Model, corpora: Sequence[LoadedCorpus], characters: int | None = None
) -> dict[Task, Tally]:
    """Every prediction above the floors, judged; the dev splits of one schema are pooled.

    `characters` keeps each split to about that much text.
    """
    tallies: dict[Task, Tally] = defaultdict(Tally)
    for loaded in corpora:
        sizes = accumulate((len(document.text) for document in loaded.dev), initial=0)
        gold = [
            d for d, size in zip(loaded.dev, sizes, strict=False) if size <= (characters or size)
        ]
        for request in _requests(model, loaded) if gold else ():
            pipeline = Pipeline(model, make_plan(model.card, request))
            pairs = list(zip(_predict(pipeline, gold), gold, strict=True))
            for layer in sorted(pipeline.plan.layers, key=LAYERS.index):
                schema = "" if layer == "syntax" else request.schema or ""
                task = Task(layer, schema, request.given_entities)
                tallies[task].add(tally_layer(pairs, scorers(Matching())[layer]))
    return dict(tallies)


def _requests(model: Model, loaded: LoadedCorpus) -> Iterator[Request]:
    schema, inventory = loaded.corpus.schema, model.card.inventory
    everything = dict.fromkeys(LAYERS, 0.0)
    learned = frozenset(inventory.labels(schema or "")) & set(loaded.corpus.layers)
    if "syntax" in loaded.corpus.layers and inventory.arcs:
        yield Request(frozenset(["syntax"]))
    if learned and schema in inventory.entities:
        yield Request(learned, schema, False, everything)
    if learned - {"entities"}:
        yield Request(learned - {"entities"}, schema, True, everything)


def _predict(pipeline: Pipeline, documents: list[Document]) -> Iterator[Document]:
    for start in range(0, len(documents), DOCUMENTS_AT_ONCE):
        yield from pipeline(documents[start : start + DOCUMENTS_AT_ONCE])


def best_point(tally: Tally) -> tuple[float, Counts]:
    """The threshold with the best F1, and the counts there. Unscored items have one point only."""
    if not tally.verdicts:
        return Calibration().threshold, tally.total
    total = tally.total
    # One gold event can be matched several times; spread that evenly over the thresholds.
    distinct = total.matched_gold / max(1, sum(right for _, right in tally.verdicts))

    def counts(threshold: float) -> Counts:
        kept = [right for score, right in tally.verdicts if score >= threshold]
        matched = round(sum(kept) * distinct)
        return Counts(total.gold, matched, matched + len(kept) - sum(kept), matched)

    best = max(THRESHOLDS, key=lambda threshold: counts(threshold).f1)
    return best, counts(best)


def platt_scaling(verdicts: Sequence[tuple[float, bool]]) -> Calibration:
    """Logistic regression of being right on the log-odds (Platt 1999)."""
    right = sum(verdict for _, verdict in verdicts)
    if min(right, len(verdicts) - right) < FEWEST_VERDICTS:
        return Calibration()
    odds = torch.tensor([log_odds(score) for score, _ in verdicts], dtype=torch.double)
    targets = torch.tensor([verdict for _, verdict in verdicts], dtype=torch.double)
    line = torch.tensor([1.0, 0.0], dtype=torch.double, requires_grad=True)
    optimizer = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        logits = line[0] * odds + line[1]
        value = torch.nn.functional.binary_cross_entropy_with_logits(logits, targets)
        value.backward()
        return value

    optimizer.step(loss)
    slope, intercept = line.tolist()
    # A slope below zero would reverse the ranking, and rank an event above one nested in it.
    return Calibration(round(slope, 4), round(intercept, 4)) if slope > 0 else Calibration()


def calibrate(tallies: dict[Task, Tally]) -> tuple[dict[str, Calibration], list[dict[str, Any]]]:
    """From an uncalibrated model's verdicts: each task's calibration, and its dev score."""
    calibration, scores = {}, []
    for task, tally in tallies.items():
        scale = platt_scaling(tally.verdicts)
        rescaled = [(scale.score(score), right) for score, right in tally.verdicts]
        threshold, counts = best_point(Tally(tally.types, rescaled))
        if task.layer != "syntax":
            calibration[calibration_key(*task)] = replace(scale, threshold=threshold)
        figures = {name: counts.to_json()[name] for name in ("precision", "recall", "f1")}
        scores.append(task._asdict() | figures)
    return calibration, scores
