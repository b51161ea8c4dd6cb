"""The search space's ceiling, and the neural policy on GE, CG and PC."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.events.devel import DEVEL, Gold
from benchmarks.events.validity import standoff_faults
from benchmarks.harness import bioextract, print_table
from benchmarks.workshop import PARSER, Run, Workshop
from bioextract.events.gold import GoldEvents, gold_events
from bioextract.events.oracle import ceiling as optimal_graph
from bioextract.formats.reading import read_strictly
from bioextract.scoring.counts import summed
from bioextract.training.labels import event_labels

MODES = {
    "Task 1": [],
    "Task 1, strict": ["--span", "strict", "--recursive", "strict"],
    "Task 1, decomposed": ["--decomposed"],
    "Task 2, whole events": ["--task", "2"],
    "Task 2, decomposed": ["--task", "2", "--decomposed"],
    "Task 3": ["--task", "3"],
}
FIGURES = ("recall", "precision", "f1")
SHARES = (0.0, 0.5, 1.0)


def ceiling(shop: Workshop) -> None:
    """Gold actions through the search space and construction: F on devel"""

    def read(corpus: str) -> Iterator[tuple[Gold, list[GoldEvents]]]:
        for gold in map(Gold, read_strictly([shop.data / "corpora" / corpus])):
            yield gold, gold_events(gold.document, gold.split, gold.placed)

    def row(corpus: str) -> Iterator[object]:
        yield corpus
        labels = event_labels(part for _, parts in read(f"{corpus}/train") for part in parts)
        devel = [(g, [optimal_graph(p, labels) for p in ps]) for g, ps in read(f"{corpus}/devel")]
        for task in (1, 2, 3):
            yield summed(gold.score(graphs, labels, task) for gold, graphs in devel).total.f1

    rows = (list(row(corpus)) for corpus in ("ge11", "cg13", "pc13"))
    print_table(["corpus", "Task 1", "Task 2", "Task 3"], rows)


def _report(prediction: Path, gold: Path, mode: str) -> dict[str, Any]:
    flags = ["--layers", "events", "--json", *MODES[mode]]
    return dict(json.loads(bioextract("score", prediction, gold, *flags))["events"])


def neural(shop: Workshop) -> None:
    """en on GE 2011 devel, given entities, written as standoff"""
    gold, prediction = shop.data / DEVEL, shop.folder / "en-devel"
    flags = ["--schema", "ge", "--given-entities", "--format", "standoff", "--force"]
    bioextract("run", gold, *flags, "-o", prediction, "--jobs", shop.jobs)
    for a2 in prediction.glob("*.a2"):
        files = (path.read_text("utf-8") for path in (a2.with_suffix(".a1"), a2))
        for fault in standoff_faults(*files):
            raise SystemExit(f"{a2} is not valid for the task: {fault}")
    reports = {mode: _report(prediction, gold, mode) for mode in MODES}
    rows = reports | reports["Task 3"]["types"] | reports["Task 1"]["groups"]
    rows["Binding"] = reports["Task 1"]["types"]["Binding"]
    print_table(["", *FIGURES], ([name, *(r[f] for f in FIGURES)] for name, r in rows.items()))
    print(f"\nGold negated events: {reports['Task 1']['denials']}")


def roll_outs(shop: Workshop) -> None:
    """The neural policy on roll-out costs: F on its dev, a tenth of train"""
    runs = {s: Run(f"en-events-{s}", "en-events", f"events.roll_out_share = {s}") for s in SHARES}
    shop.train(list(runs.values()))
    print_table(["share", "F"], ([s, shop.dev_f1(run, "events")] for s, run in runs.items()))


def schemas(shop: Workshop) -> None:
    """CG and PC devel on the BiLSTM, given entities"""
    runs = {name: Run(name, name, parser=PARSER) for name in ("cg", "pc")}
    shop.train(list(runs.values()))

    def rows() -> Iterator[list[object]]:
        for name, run in runs.items():
            gold = f"corpora/{name}13/devel"
            for mode in ("Task 1", "Task 2, whole events", "Task 3"):
                report = _report(shop.predict(run, gold, name), shop.data / gold, mode)
                yield [name, mode, *(report[figure] for figure in FIGURES)]

    print_table(["recipe", "", *FIGURES], rows())


TABLES = {"ceiling": ceiling, "neural": neural, "roll-outs": roll_outs, "schemas": schemas}
