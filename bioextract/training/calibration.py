"""Turning a model's probabilities into calibrated scores, and choosing its thresholds, on dev."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from bioextract.card import Calibration, Card, calibration_key, log_odds
from bioextract.scoring.counts import Counts, Tally
from bioextract.training.evaluation import Task

THRESHOLDS = [step / 100 for step in range(10, 91, 2)]
FEWEST_VERDICTS = 50  # of each kind, right and wrong; with fewer, a fit would be noise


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


def calibrated(card: Card, tallies: dict[Task, Tally]) -> Card:
    """The card with each task's calibration and dev score, from its uncalibrated verdicts."""
    calibration = dict(card.calibration)
    scores = [s for s in card.dev_scores if Task(*(s[k] for k in Task._fields)) not in tallies]
    for task, tally in tallies.items():
        scale = platt_scaling(tally.verdicts)
        rescaled = [(scale.score(score), right) for score, right in tally.verdicts]
        threshold, counts = best_point(Tally(tally.types, rescaled))
        if task.layer != "syntax":
            calibration[calibration_key(*task)] = replace(scale, threshold=threshold)
        figures = {name: counts.to_json()[name] for name in ("precision", "recall", "f1")}
        scores.append(task._asdict() | figures)
    return replace(card, calibration=calibration, dev_scores=scores)
