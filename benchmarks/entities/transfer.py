"""The paper's two proposals: from English to Russian, and from news to biomedical text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import torch

from benchmarks.entities.cached import Encoded, encoded, fitted, tested
from benchmarks.harness import print_table
from benchmarks.workshop import Workshop
from bioextract.allocator import keep_freed_memory
from bioextract.card import find_recipe
from bioextract.entities.spans import SpanClassifier
from bioextract.formats.reading import read_strictly
from bioextract.training.corpora import paper_of
from bioextract.training.recipe_checks import load_recipe

FEW_STEPS, MANY_STEPS = 600, 1800  # for up to a hundred abstracts, and for a whole corpus
HEADINGS = ["trained on", "precision", "recall", "micro F1", "macro F1"]


def _corpus(shop: Workshop, name: str) -> list[Encoded]:
    torch.set_num_threads(shop.jobs)
    keep_freed_memory()
    documents = list(read_strictly([shop.data / "corpora" / name], ["entities"]))
    encoder = str(load_recipe(find_recipe("ru")).encoder.name)
    return encoded(documents, encoder, shop.folder / f"{name.replace('/', '-')}.states")


def _types(corpus: Iterable[Encoded]) -> set[str]:
    return {entity.type for item in corpus for entity in item.document.entities or ()}


def _row(name: str, head: SpanClassifier, test: list[Encoded], labels: list[str]) -> list[object]:
    tally = tested(head, test, labels)
    return [
        name,
        tally.total.precision,
        tally.total.recall,
        tally.total.f1,
        tally.to_json()["macro_f1"],
    ]


def _with_and_without(
    source: str,
    start: SpanClassifier,
    few: list[Encoded],
    train: list[Encoded],
    test: list[Encoded],
    labels: list[str],
) -> Iterator[list[object]]:
    """What a start from the source adds to a few labelled abstracts, and to all."""
    for corpus, steps in ((few, FEW_STEPS), (train, MANY_STEPS)):
        name = f"{len(corpus)} Russian abstracts"
        yield _row(name, fitted(corpus, labels, steps), test, labels)
        yield _row(f"{source}, then {name}", fitted(corpus, labels, steps, start), test, labels)


def languages(shop: Workshop) -> None:
    """English to Russian: Russian test, on the eight types of the English corpus"""
    train, test = (_corpus(shop, f"nerel-bio/{split}") for split in ("train", "test"))
    english = _corpus(shop, "nerel-bio-en")
    labels = sorted(_types(english))

    def papers(corpus: Sequence[Encoded]) -> set[str]:
        return {paper_of(item.document) for item in corpus}

    clean = [item for item in english if paper_of(item.document) in papers(train)]
    originals = [item for item in train if paper_of(item.document) in papers(clean)]
    others = [item for item in train if paper_of(item.document) not in papers(clean)]
    print(f"\n{len(papers(english) & papers(test))} English abstracts translate test abstracts.")

    def rows() -> Iterator[list[object]]:
        start = fitted(clean, labels, FEW_STEPS)
        yield _row(f"{len(clean)} English abstracts, all from Russian train", start, test, labels)
        yield _row("their Russian originals", fitted(originals, labels, FEW_STEPS), test, labels)
        leaky = fitted(english, labels, FEW_STEPS)
        yield _row(f"all {len(english)} English abstracts, which leaks", leaky, test, labels)
        few = others[:: len(others) // 30][:30]
        yield from _with_and_without("English", start, few, train, test, labels)

    print_table(HEADINGS, rows())


def domains(shop: Workshop) -> None:
    """News to biomedical: Russian test, on the types that NEREL and NEREL-BIO share"""
    train, test = (_corpus(shop, f"nerel-bio/{split}") for split in ("train", "test"))

    def with_diso(item: Encoded) -> Encoded:
        own = item.document.entities or ()
        entities = tuple(replace(e, type="DISO") if e.type == "DISEASE" else e for e in own)
        return replace(item, document=replace(item.document, entities=entities))

    news = list(map(with_diso, _corpus(shop, "nerel/train")))
    labels = sorted(_types(news) & _types(train))
    print(f"\n{len(labels)} types: {', '.join(labels)}")

    def rows() -> Iterator[list[object]]:
        start = fitted(news, labels, MANY_STEPS)
        yield _row(f"{len(news)} news texts", start, test, labels)
        few = train[:: len(train) // 30][:30]
        yield from _with_and_without("news", start, few, train, test, labels)

    print_table(HEADINGS, rows())


TABLES = {"languages": languages, "domains": domains}
