"""Vlachos and Craven's experiments, with the linear policy."""

import json
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

from benchmarks.events.devel import DEVEL, TRAIN, Devel, parsed
from benchmarks.harness import bioextract, print_table
from benchmarks.workshop import Run, Workshop
from bioextract.baselines.linear_events.policy import TRIGGERS, LinearPolicy, domain_of
from bioextract.card import read_card
from bioextract.formats.reading import read_strictly
from bioextract.model import POLICY
from bioextract.scoring.counts import Counts, summed
from bioextract.scoring.events import Matching, score_events
from bioextract.scoring.groups import group_totals

SYSTEMS = {"independent": "searn-independent", "SEARN": "searn"}
OFFSETS = {  # in standard deviations of the stage's scores
    TRIGGERS: (-1.0, -0.6, -0.3, 0.0, 0.5, 1.5),
    "Theme": (-1.0, -0.7, -0.4, -0.2, 0.0, 0.2, 0.5, 0.9),
    "Cause": (-0.5, 0.0, 0.4),
}
WEIGHTS = (2, 4, 8, 16, 32, 64)
PRECISIONS = (20, 41, 50, 60, 69, 80)


def _run(shop: Workshop, base: str, dev_share: float = 0.0, **events: object) -> Run:
    """A shipped recipe, on the corpus that was parsed once for all runs."""
    train = json.dumps(str(parsed(shop, TRAIN)))
    corpus = f'name = "GE 2011", schema = "ge", layers = ["events"], train = {train}'
    changes = [f"corpus = [{{ {corpus}, dev_share = {dev_share} }}]"]
    changes += [f"events.{key} = {json.dumps(value)}" for key, value in events.items()]
    name = "-".join([base, *(f"{key}{value}" for key, value in events.items())])
    return Run(name + "-tuning" * bool(dev_share), base, "\n".join(changes))


def _policy(shop: Workshop, run: Run) -> LinearPolicy:
    labels = read_card(shop.model(run)).inventory.events["ge"]
    return LinearPolicy.load(shop.model(run) / POLICY, labels)


def _figures(counts: Counts) -> str:
    return f"{counts.recall:.2f} / {counts.precision:.2f} / {counts.f1:.2f}"


def tuning(shop: Workshop) -> None:
    """PA-II's settings: F on a tenth of train (SEARN for six iterations)"""
    settings = list(product((0.01, 1.0), (3, 10)))
    runs = {
        (c, rounds): [
            _run(shop, base, 0.1, aggressiveness=c, rounds=rounds, iterations=6)
            for base in SYSTEMS.values()
        ]
        for c, rounds in settings
    }
    shop.train([run for both in runs.values() for run in both])
    rows = ([*key, *(shop.dev_f1(run, "events") for run in both)] for key, both in runs.items())
    print_table(["aggressiveness", "rounds", *SYSTEMS], rows)


def linear(shop: Workshop) -> None:
    """The linear policy: recall / precision / F"""
    runs = {name: _run(shop, base) for name, base in SYSTEMS.items()}
    runs |= {f"{name}, adapted": _run(shop, base, domains=True) for name, base in SYSTEMS.items()}
    shop.train(list(runs.values()))
    devel = Devel.load(shop)
    columns = []
    for run in runs.values():
        stages = devel.stages(_policy(shop, run))
        column = {stage: stages[stage] for stage in OFFSETS}
        columns.append(column | dict(_events(shop.predict(run, DEVEL, "ge"), devel)))
    print_table(["", *runs], ([row, *(_figures(c[row]) for c in columns)] for row in columns[0]))
    print_table(["", *runs], [["minutes to train", *map(shop.minutes, runs.values())]])
    for ours, other in (("SEARN", "independent"), ("SEARN, adapted", "SEARN")):
        first, second = (shop.predict(runs[name], DEVEL, "ge") for name in (ours, other))
        report = bioextract("score", first, shop.data / DEVEL, "--against", second, "--json")
        print(f"\n{ours} against {other}: {json.loads(report)['events']['against']['f1']}")


def _events(prediction: Path, devel: Devel) -> Iterator[tuple[str, Counts]]:
    both = zip(read_strictly([prediction]), devel.golds, strict=True)
    tallies = {ours.id: score_events(ours, gold.document, Matching()) for ours, gold in both}
    whole = summed(tallies.values())
    yield from sorted(whole.types.items())
    yield from group_totals(whole.types, Matching()).items()
    for domain in ("abstract", "paper"):
        yield f"{domain}s", summed(t for n, t in tallies.items() if domain_of(n) == domain).total
    yield "all events", whole.total


def _weighted_runs(shop: Workshop) -> dict[tuple[int, int], Run]:
    """By the weight of a false positive and that of a false negative."""
    runs = {(w, 1): _run(shop, "searn", false_positives=w) for w in reversed(WEIGHTS)}
    runs[1, 1] = _run(shop, "searn")
    return runs | {(1, w): _run(shop, "searn", false_negatives=w) for w in WEIGHTS}


def curves(shop: Workshop) -> None:
    """Precision against recall: offsets on the three stages, and weights in the loss"""
    runs, weighted = {n: _run(shop, base) for n, base in SYSTEMS.items()}, _weighted_runs(shop)
    shop.train([*runs.values(), *weighted.values()])
    devel = Devel.load(shop)
    points = {key: devel.scorer(_policy(shop, run))({}) for key, run in weighted.items()}
    rows = ([*key, c.recall, c.precision, c.f1] for key, c in points.items())
    print_table(["false positives", "false negatives", "recall", "precision", "F"], rows)

    with ProcessPoolExecutor(shop.jobs) as pool:
        swept = pool.map(partial(_sweep, shop), runs.values())
        clouds = {f"{name}, offsets": cloud for name, cloud in zip(runs, swept, strict=True)}
    clouds["SEARN, weighted loss"] = list(points.values())
    print_table(
        ["best recall at a precision of at least", *map(str, PRECISIONS)],
        ([name, *(_best_recall(cloud, p) for p in PRECISIONS)] for name, cloud in clouds.items()),
    )
    _plot(clouds, shop.folder / "events-curves.svg")


def _sweep(shop: Workshop, run: Run) -> list[Counts]:
    devel, policy = Devel.load(shop), _policy(shop, run)
    spreads, score = devel.spreads(policy), devel.scorer(policy)
    steps = ([(stage, n * spreads[stage]) for n in OFFSETS[stage]] for stage in OFFSETS)
    return [score(dict(offsets)) for offsets in product(*steps)]


def _best_recall(cloud: list[Counts], precision: float) -> float | str:
    return max((c.recall for c in cloud if c.precision >= precision), default="none")


def _plot(clouds: dict[str, list[Counts]], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.5, 4.5), layout="constrained")
    axes = figure.subplots()
    for (name, cloud), marker in zip(clouds.items(), "..D", strict=True):
        ranked = sorted(cloud, key=lambda c: -c.precision)
        front = [c for c in ranked if c.recall == _best_recall(ranked, c.precision)]
        axes.plot(
            [c.recall for c in front], [c.precision for c in front], marker=marker, label=name
        )
    axes.set(xlabel="recall (%)", ylabel="precision (%)", title="GE 2011 devel, Task 1")
    axes.grid(alpha=0.3)
    axes.legend()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
    print(f"\nThe plot is in {path}")


TABLES = {"tuning": tuning, "linear": linear, "curves": curves}
