"""The bootstrap over documents (Efron and Tibshirani 1994): intervals, and paired tests."""

from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bioextract.scoring.counts import Tally, summed

SAMPLES = 1000
SEED = 1
FEWEST_DOCUMENTS = 20  # with fewer, the samples are too alike, and any difference looks sure
MEASURES = ("precision", "recall", "f1", "macro_precision", "macro_recall", "macro_f1")

Floats = NDArray[np.float64]
Interval = tuple[float, float]  # 95%, by percentiles
ByDocument = Mapping[str, Tally]
Samples = dict[str, Floats]  # by measure: its value on all documents, and then on each sample


@dataclass(frozen=True)
class Difference:
    """One measure of a system, against that of another on the same documents."""

    other: float
    other_interval: Interval
    difference: float  # ours less theirs
    interval: Interval
    p: float  # two-sided


def figures(tallies: ByDocument, rival: ByDocument | None) -> dict[str, Any]:
    """The scores as JSON, with their intervals and any comparison with a rival's."""
    ours, *theirs = resample(tallies, *([rival] if rival else []))
    scores = summed(tallies.values()).to_json() | {"intervals": intervals(ours)}
    if theirs:
        scores["against"] = {name: asdict(d) for name, d in compare(ours, theirs[0]).items()}
    return scores


def intervals(samples: Samples) -> dict[str, Interval]:
    return {name: _interval(values[1:]) for name, values in samples.items()}


def compare(one: Samples, other: Samples) -> dict[str, Difference]:
    """p is how often a sample's difference strays from the observed one by as much as that is."""
    differences = {}
    for name in MEASURES:
        gaps = one[name] - other[name]
        strays = int((abs(gaps[1:] - gaps[0]) >= abs(gaps[0]) - 1e-9).sum())
        differences[name] = Difference(
            round(float(other[name][0]), 2),
            _interval(other[name][1:]),
            round(float(gaps[0]), 2),
            _interval(gaps[1:]),
            round((strays + 1) / (SAMPLES + 1), 4),
        )
    return differences


def resample(*systems: ByDocument) -> list[Samples]:
    """All the systems are measured on the same draws, so that they can be compared in pairs."""
    names = sorted({name for system in systems for name in system})
    labels = sorted({label for s in systems for tally in s.values() for label in tally.types})
    column = {label: index for index, label in enumerate(labels)}
    counts = np.zeros((len(names), len(systems), len(labels), 4))
    for row, name in enumerate(names):
        for index, system in enumerate(systems):
            for label, found in system.get(name, Tally()).types.items():
                counts[row, index, column[label]] = astuple(found)
    size, generator = len(names), np.random.default_rng(SEED)
    sums = [counts.sum(0)]
    for _ in range(SAMPLES):
        drawn = np.bincount(generator.integers(size, size=size), minlength=size)
        sums.append(np.tensordot(drawn, counts, 1))
    return [_measures(system) for system in np.stack(sums, 1)]


def _measures(counts: Floats) -> Samples:
    """`counts` is [samples, types, the four fields of Counts]."""
    in_gold = counts[..., 0] > 0
    types = in_gold.sum(1).astype(float)
    macro = [_ratio((figure * in_gold).sum(1), types) for figure in _micro(counts)]
    return dict(zip(MEASURES, (*_micro(counts.sum(1)), *macro), strict=True))


def _micro(counts: Floats) -> tuple[Floats, Floats, Floats]:
    gold, matched_gold, predicted, matched_predicted = np.moveaxis(counts, -1, 0)
    precision, recall = 100 * _ratio(matched_predicted, predicted), 100 * _ratio(matched_gold, gold)
    return precision, recall, _ratio(2 * precision * recall, precision + recall)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 0, whole, np.inf)


def _interval(values: Floats) -> Interval:
    low, high = np.percentile(values, [2.5, 97.5]).tolist()
    return round(low, 2), round(high, 2)
