"""One function for each table. Each trains the models that it lacks."""

import json
from collections.abc import Callable, Iterator
from itertools import product, starmap
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.accuracy import CHEMPROT_DEV, CHEMPROT_TEST
from benchmarks.forests import measures
from benchmarks.forests.runs import PARSERS, TREEBANK, VARIANTS, variant, with_syntax
from benchmarks.harness import bioextract, print_table
from benchmarks.workshop import PARSER, Run, Workshop
from bioextract.card import find_model
from bioextract.document import Document
from bioextract.formats import jsonl
from bioextract.formats.reading import read_strictly
from bioextract.scoring.counts import percent

PGR = "corpora/pgr/10_12_2018_corpus"
SEMEVAL_TEST = "corpora/semeval2010/TEST_FILE_FULL.TXT"
SEEDS = (1, 2, 3)
_COMPARED = ["F1", "95% interval", "against DepTree", "p"]


def _scores(predicted: Path, gold: Path, *options: object) -> dict[str, Any]:
    report = bioextract("score", predicted, gold, "--layers", "relations", "--json", *options)
    return dict(json.loads(report)["relations"])


def _compared(
    predictions: dict[str, Path], gold: Path, *options: object, measure: str = "f1"
) -> Iterator[list[object]]:
    for name, predicted in predictions.items():
        scores = _scores(predicted, gold, "--against", predictions["DepTree"], *options)
        (low, high), gap = scores["intervals"][measure], scores["against"][measure]
        test = ["", ""] if name == "DepTree" else [f"{gap['difference']:+.2f}", f"{gap['p']:.3f}"]
        yield [name, scores[measure], f"{low:.1f} to {high:.1f}", *test]


def _against_the_tree(
    shop: Workshop, runs: dict[str, Run], gold: str, schema: str, measure: str = "f1"
) -> None:
    shop.train(list(runs.values()))
    predictions = {name: shop.predict(run, gold, schema) for name, run in runs.items()}
    options = ["--schema", schema] * (schema == "chemprot")
    rows = _compared(predictions, shop.data / gold, *options, measure=measure)
    with_dev = ([name, shop.dev_f1(runs[str(name)]), *rest] for name, *rest in rows)
    print_table(["model", "dev F1", *_COMPARED], with_dev)


def _statistics(shop: Workshop, model: Path) -> None:
    golds = shop.data / TREEBANK / "dev.conllu", shop.data / CHEMPROT_DEV
    headings = [model.name, "arcs per word", "oracle LAS", "pairs connected"]
    print_table(headings, measures.table(model, *golds))


def forest_statistics(shop: Workshop) -> None:
    """Arcs per word, oracle LAS and connected pairs, for genia-parser"""
    shop.train([PARSER])
    _statistics(shop, shop.model(PARSER))


def en_statistics(shop: Workshop) -> None:
    """The same, for en"""
    _statistics(shop, find_model("en"))


def chemprot(shop: Workshop) -> None:
    """The six variants on ChemProt test"""
    _against_the_tree(shop, {name: variant(name) for name in VARIANTS}, CHEMPROT_TEST, "chemprot")


def seeds(shop: Workshop) -> None:
    """ChemProt test F1 under three seeds"""
    runs = {name: [variant(name, seed=s) for s in SEEDS] for name in ("DepTree", "EdgewisePS")}
    shop.train([run for repeats in runs.values() for run in repeats])

    def row(name: str) -> list[object]:
        gold = shop.data / CHEMPROT_TEST
        predictions = [shop.predict(run, CHEMPROT_TEST, "chemprot") for run in runs[name]]
        found = [
            _scores(predicted, gold, "--schema", "chemprot")["f1"] for predicted in predictions
        ]
        return [name, *found, mean(found)]

    print_table(["model", *(f"seed {seed}" for seed in SEEDS), "mean"], map(row, runs))


def density(shop: Workshop) -> None:
    """ChemProt dev across gamma and K"""
    runs = {f"EdgewisePS, γ = {g}": variant("EdgewisePS", gamma=g) for g in measures.GAMMAS}
    runs |= {f"KBestEisnerPS, K = {k}": variant("KBestEisnerPS", k=k) for k in measures.KS}
    shop.train(list(runs.values()))
    print_table(["model", "dev F1"], ([name, shop.dev_f1(run)] for name, run in runs.items()))


def weak_parsers(shop: Workshop) -> None:
    """ChemProt under parsers that saw fewer trees"""
    runs = {
        trees: {name: variant(name, parser) for name in ("DepTree", "EdgewisePS")}
        for trees, parser in PARSERS.items()
    }
    shop.train([run for both in runs.values() for run in both.values()])
    for trees, both in runs.items():
        print(f"\n{trees} trees: LAS {shop.dev_f1(PARSERS[trees], 'syntax'):.2f}")
        _against_the_tree(shop, both, CHEMPROT_TEST, "chemprot")


def pgr(shop: Workshop) -> None:
    """PGR test: as published, without the leaked pairs, and on the corrected labels"""
    runs = with_syntax("song-pgr")
    shop.train(list(runs.values()))
    predictions = {name: shop.predict(run, f"{PGR}/test.tsv", "pgr") for name, run in runs.items()}
    published, unseen = shop.data / PGR / "test.tsv", shop.folder / "pgr-unseen.jsonl"

    def pair(row: Document) -> object:
        return row.id.partition("#")[0], row.text, row.entities

    leaked = set(map(pair, read_strictly([shop.data / PGR / "train.tsv"])))
    kept = [row for row in read_strictly([published]) if pair(row) not in leaked]
    unseen.write_text("".join(map(jsonl.render, kept)), "utf-8")
    for title, gold in (("as published", published), (f"{len(kept)} pairs not in train", unseen)):
        print_table([title, *_COMPARED], _compared(predictions, gold))
        rows = _compared(predictions, gold, "--corrected")
        print_table([f"{title}, corrected", *_COMPARED], rows)


def semeval(shop: Workshop) -> None:
    """SemEval-2010 Task 8 test, by the official macro F1 (dev is by micro F1)"""
    _against_the_tree(shop, with_syntax("song-semeval"), SEMEVAL_TEST, "semeval", "macro_f1")


def reader(shop: Workshop) -> None:
    """The pair reader on the BiLSTM, with no syntax, a tree and a forest: ChemProt test"""
    _against_the_tree(shop, with_syntax("bilstm-reader"), CHEMPROT_TEST, "chemprot")


def denials(shop: Workshop) -> None:
    """What en makes of the NOT pairs of ChemProt test"""
    gold, predicted = shop.data / CHEMPROT_TEST, shop.folder / "en.jsonl"
    shop.folder.mkdir(parents=True, exist_ok=True)

    def row(schema: str, source: str) -> list[object]:
        flags = ["--schema", schema] * (schema != "default")
        flags += ["--given-entities"] * (source != "raw text")
        predicted.write_bytes(bioextract("run", gold, "--layers", "relations", *flags))
        found = _scores(predicted, gold, "--schema", "chemprot")["denials"]
        share = percent(found["as_facts"], found["gold"])
        return [schema, source, found["gold"], found["as_denials"], found["as_facts"], share]

    rows = starmap(row, product(("chemprot", "default"), ("given entities", "raw text")))
    print_table(["schema", "from", "NOT pairs", "negated", "plain facts", "%"], rows)


def speed(shop: Workshop) -> None:
    """The seconds that en spends on forests; let nothing else run"""
    rows = measures.timings(find_model("en"), shop.data / "pubmed" / "part-00.jsonl.xz")
    print_table(["layers", "forest", "growing forests", "all the rest"], rows)


TABLES: dict[str, Callable[[Workshop], None]] = {
    "statistics": forest_statistics,
    "en-statistics": en_statistics,
    "chemprot": chemprot,
    "seeds": seeds,
    "density": density,
    "parsers": weak_parsers,
    "pgr": pgr,
    "semeval": semeval,
    "reader": reader,
    "denials": denials,
    "speed": speed,
}
