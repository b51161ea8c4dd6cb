"""The discourse layer, measured through the command line."""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.discourse.corpus import DEV, TEST, read_papers
from benchmarks.harness import bioextract, print_table
from benchmarks.workshop import Run, Workshop
from bioextract.discourse.senses import LEVELS
from bioextract.formats import jsonl

SPLITS = {"dev": DEV, "test": TEST}
SEEDS = (1, 2, 3)
_FEATURE_ROWS = (
    "explicit connectives, F1",
    "senses of gold connectives, type",
    "implicit senses, type",
    "end to end, F1",
)


def shipped(shop: Workshop) -> None:
    """The shipped en, on test"""
    print_table(["", "test"], _figures(shop, "en", "test"))


def sections(shop: Workshop) -> None:
    """Sections as a feature: the mean and the range of three seeds"""
    runs = {used: [_run(used, seed) for seed in SEEDS] for used in ("with", "without")}
    shop.train([run for group in zip(*runs.values(), strict=True) for run in group])
    columns = {
        f"{split}, {used}": [dict(_figures(shop, shop.model(run), split)) for run in group]
        for split in SPLITS
        for used, group in runs.items()
    }

    def cell(values: list[float]) -> str:
        return f"{mean(values):.1f} ({min(values):.1f} to {max(values):.1f})"

    print_table(
        ["", *columns],
        (
            [row, *(cell([s[row] for s in seeds]) for seeds in columns.values())]
            for row in _FEATURE_ROWS
        ),
    )


def _run(used: str, seed: int) -> Run:
    changes = f"training.seed = {seed}\ndiscourse.sections = {json.dumps(used == 'with')}"
    changes += "\ndiscourse.refit = false"  # so that dev can be scored
    return Run(f"discourse-{used}-sections-{seed}", "en-discourse", changes)


def _report(shop: Workshop, model: str | Path, split: str, *flags: str) -> Any:
    gold, predicted = (shop.folder / f"biodrb-{split}{end}.jsonl" for end in ("", "-predicted"))
    papers = (paper for paper in read_papers(shop.data) if paper.id in SPLITS[split])
    gold.write_text("".join(map(jsonl.render, papers)), "utf-8")
    options = ["--model", model, "--layers", "discourse", "--jobs", shop.jobs, *flags]
    predicted.write_bytes(bioextract("run", gold, *options))
    return json.loads(bioextract("score", predicted, gold, "--json"))["discourse"]


def _figures(shop: Workshop, model: str | Path, split: str) -> Iterator[tuple[str, float]]:
    raw, given = _report(shop, model, split), _report(shop, model, split, "--given-connectives")
    for measure, name in (("precision", "precision"), ("recall", "recall"), ("f1", "F1")):
        yield f"explicit connectives, {name}", raw["connectives"][measure]
    for group, name in (("explicit", "found connectives"), ("non_explicit", "other relations")):
        for match in ("exact", "partial"):
            for argument in ("Arg1", "Arg2"):
                accuracy = raw["arguments"][group][match][argument.lower()]["accuracy"]
                yield f"{argument} of {name}, {match}", accuracy
    for report, name in ((given, "gold"), (raw, "found")):
        for level in LEVELS:
            yield (
                f"senses of {name} connectives, {level}",
                report["senses"]["explicit"][level]["accuracy"],
            )
    implicit = raw["senses"]["implicit"]
    yield "implicit relations found", 100 * implicit["aligned"] / implicit["gold"]
    for level in LEVELS:
        yield f"implicit senses, {level}", implicit[level]["accuracy"]
        yield f"the most frequent implicit {level}", implicit[level]["majority"]
    yield "AltLex expressions, F1", raw["altlex"]["f1"]
    for kind, scores in raw["types"].items():
        yield f"end to end, {kind}, F1", scores["f1"]
    yield "end to end, F1", raw["f1"]


TABLES = {"shipped": shipped, "sections": sections}
