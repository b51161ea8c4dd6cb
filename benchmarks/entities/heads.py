"""The span model beside the paper's two, in English and in Russian."""

import json
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.harness import bioextract, print_table
from benchmarks.workshop import Run, Workshop
from bioextract.batch.annotation import Conversion, Job
from bioextract.batch.chunks import chunks
from bioextract.card import find_model, find_recipe, read_card
from bioextract.document import Document
from bioextract.formats.reading import read_strictly
from bioextract.plan import Request, make_plan
from bioextract.training.recipe_checks import load_recipe

SCHEMA = "nerel-bio"
ENGLISH_DEV, RUSSIAN_TEST = "corpora/nerel-bio-en/dev", "corpora/nerel-bio/test"
HEADINGS = ["precision", "recall", "micro F1", "macro F1", "inner F1", "outer F1", "abstracts/s"]


def _mrc(query: str, components: int = 5) -> Run:
    name = f"mrc-{components}-{query}" if query == "components" else f"mrc-{query}"
    return Run(name, "mrc", f'entities = {{ query = "{query}", components = {components} }}')


ENGLISH = {
    "MRC, keyword": _mrc("keyword"),
    **{f"MRC, {count} components": _mrc("components", count) for count in (2, 5, 10)},
    "MRC, contextual": _mrc("contextual"),
    "MRC, lexical": _mrc("lexical"),
    "second-best paths": Run("second-best", "second-best"),
    "spans": Run("spans", "nerel-bio-en"),
    "spans, fine-tuned from `en`": Run("spans-tuned", "nerel-bio-en-tuned"),
}
RUSSIAN = {
    "second-best paths": Run("ru-second-best", "ru-second-best"),
    "MRC, 5 components": Run("ru-mrc", "ru-mrc"),
}


def _annotate(model: Path, gold: Path, output: Path) -> float:
    """Writes what `run` would. Gives the abstracts per second of one core, start-up apart."""
    plan = make_plan(read_card(model), Request(frozenset(["entities"]), SCHEMA))
    job = Job(model, plan, "cpu", "auto", Conversion("jsonl"))
    job.pipeline()
    documents = list(read_strictly([gold], ()))
    batches = [[d for d in chunk if isinstance(d, Document)] for chunk in chunks(documents)]
    start = time.process_time()
    results = [result for batch in batches for result in job(batch)]
    seconds = time.process_time() - start
    output.write_bytes(b"".join(result.files[".jsonl"] for result in results))
    return len(documents) / seconds


def _score(output: Path, gold: Path, types: Sequence[str] = ()) -> dict[str, Any]:
    flags = ["--schema", SCHEMA, "--json", *(["--types", ",".join(types)] if types else [])]
    return dict(json.loads(bioextract("score", output, gold, *flags))["entities"])


def _figures(report: dict[str, Any]) -> list[float]:
    own = [report[key] for key in ("precision", "recall", "f1", "macro_f1")]
    return [*own, report["inner"]["f1"], report["outer"]["f1"]]


def english(shop: Workshop) -> None:
    """English NEREL-BIO dev"""
    shop.train(list(ENGLISH.values()))
    models = {name: shop.model(run) for name, run in ENGLISH.items()}
    models["spans, `en` as shipped"] = find_model("en")

    def rows() -> Iterator[list[object]]:
        gold = shop.data / ENGLISH_DEV
        for name, model in models.items():
            output = shop.folder / f"{model.name}.dev.jsonl"
            speed = _annotate(model, gold, output)
            yield [name, *_figures(_score(output, gold)), f"{speed:.1f}"]

    print_table(["model", *HEADINGS], rows())


def russian(shop: Workshop) -> None:
    """Russian NEREL-BIO test: all types, the ten commonest, and each of those"""
    shop.train(list(RUSSIAN.values()))
    models = {"spans (`ru`)": find_model("ru")} | {n: shop.model(r) for n, r in RUSSIAN.items()}
    gold, ten = shop.data / RUSSIAN_TEST, load_recipe(find_recipe("ru-mrc")).corpus[0].types
    outputs = {name: shop.folder / f"{model.name}.test.jsonl" for name, model in models.items()}
    speeds = {
        name: f"{_annotate(model, gold, outputs[name]):.1f}" for name, model in models.items()
    }
    whole = {name: _score(outputs[name], gold) for name in models if "MRC" not in name}
    commonest = {name: _score(outputs[name], gold, ten) for name in models}
    rows = [
        [name, types, *_figures(report), speeds[name]]
        for types, reports in (("all", whole), ("ten", commonest))
        for name, report in reports.items()
    ]
    print_table(["model", "types", *HEADINGS], rows)
    by_type = ([name, *(r["types"][t]["f1"] for t in ten)] for name, r in commonest.items())
    print_table(["model", *ten], by_type)


TABLES = {"english": english, "russian": russian}
