"""The accuracy tables: python -m benchmarks.accuracy --data DIR"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import segmentation
from benchmarks.harness import bioextract, data_option, dtype_option, model_option, print_table
from bioextract.formats import jsonl
from bioextract.training.corpora import read_split
from bioextract.training.recipe import Split

CHEMPROT_DEV = "corpora/chemprot/chemprot_development"
CHEMPROT_TEST = "corpora/chemprot/chemprot_test_gs"
PGR_TEST = "corpora/pgr/10_12_2018_corpus/test.tsv"


@dataclass(frozen=True)
class Task:
    name: str
    gold: str | Split
    schema: str | None
    layers: tuple[str, ...]
    has_own_mentions: bool = True  # for PGR, only the pair of each row is labelled


TASKS = (
    Task("GENIA treebank dev", "corpora/genia-treebank/dev.conllu", None, ("syntax",)),
    Task("GENIA treebank test", "corpora/genia-treebank/test.conllu", None, ("syntax",)),
    Task("ChemProt dev", CHEMPROT_DEV, "chemprot", ("entities", "relations")),
    Task("ChemProt test", CHEMPROT_TEST, "chemprot", ("entities", "relations")),
    Task(
        "DrugProt on ChemProt test",
        Split(["corpora/drugprot"], only=CHEMPROT_TEST),
        "drugprot",
        ("relations",),
    ),
    Task("PGR test", PGR_TEST, "pgr", ("relations",), has_own_mentions=False),
    Task("GE11 devel", "corpora/ge11/devel", "ge", ("entities", "events")),
    Task(
        "GENIA terms test",
        Split(
            ["corpora/genia-term/GENIAcorpus3.02.xml"], only="corpora/genia-term/splits/test.txt"
        ),
        "genia",
        ("entities",),
    ),
    Task("BC5CDR test", "corpora/bc5cdr/CDR_TestSet.PubTator.txt", "bc5cdr", ("entities",)),
    Task("BioRED test", "corpora/biored/Test.PubTator", "biored", ("entities",)),
    Task("AnatEM test", "corpora/anatem/test", "anatem", ("entities",)),
)


def measure(task: Task, data: Path, scratch: Path, options: list[str]) -> Iterator[list[object]]:
    gold, predicted = scratch / "gold.jsonl", scratch / "predicted.jsonl"
    if isinstance(task.gold, Split):
        gold.write_text("".join(map(jsonl.render, read_split(task.gold, data))), "utf-8")
    else:
        gold = data / task.gold
    schema = ["--schema", task.schema] if task.schema else []
    settings = [("gold words" if "syntax" in task.layers else "raw text", task.layers, list[str]())]
    if built_on_mentions := tuple(set(task.layers) & {"relations", "events"}):
        settings.append(("given entities", built_on_mentions, ["--given-entities"]))
    for source, layers, flags in settings if task.has_own_mentions else settings[1:]:
        chosen = [*schema, "--layers", ",".join(layers)]
        predicted.write_bytes(bioextract("run", gold, *chosen, *flags, *options))
        report = json.loads(bioextract("score", predicted, gold, *chosen, "--json"))
        for layer in layers:
            scores = report[layer]
            if layer == "syntax":
                yield [task.name, "UAS", source, "", "", scores["uas"]]
                yield [task.name, "LAS", source, "", "", scores["las"]]
            else:
                yield [
                    task.name,
                    layer,
                    source,
                    *(scores[k] for k in ("precision", "recall", "f1")),
                ]
        if task.gold == PGR_TEST:
            report = json.loads(bioextract("score", predicted, gold, "--corrected", "--json"))
            figures = (report["relations"][k] for k in ("precision", "recall", "f1"))
            yield [f"{task.name}, corrected", "relations", source, *figures]


@click.command()
@data_option
@model_option
@dtype_option
@click.option("--only", default="", help="Run only the tasks whose name contains this.")
def main(data: Path, model: str, dtype: str, only: str) -> None:
    options = ["--model", model, "--dtype", dtype]
    with TemporaryDirectory() as scratch:
        tasks = [task for task in TASKS if only in task.name]
        rows = (row for task in tasks for row in measure(task, data, Path(scratch), options))
        print_table(["data", "layer", "from", "precision", "recall", "F1"], rows)
    if not only:
        segmentation.report(data, libraries=False)


if __name__ == "__main__":
    main()
