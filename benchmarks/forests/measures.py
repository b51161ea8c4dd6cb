"""What forests are like (the paper's Table 1), and what it costs to grow them."""

import time
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

from bioextract.architecture import ForestChoice
from bioextract.batch.annotation import Conversion, Job
from bioextract.batch.chunks import chunks
from bioextract.card import read_card
from bioextract.document import ROOT, Document
from bioextract.encoders.pieces import Batch, batches_by_length
from bioextract.entities.mentions import Node
from bioextract.formats.reading import read_strictly
from bioextract.pipeline import BATCH_PIECES, Pipeline
from bioextract.plan import Request, make_plan
from bioextract.scoring.counts import percent
from bioextract.syntax.forest import Forest, grow
from bioextract.text.segments import Segment
from bioextract.training.corpora import LoadedCorpus
from bioextract.training.examples import Example, build_examples
from bioextract.training.recipe import Corpus, Split

GAMMAS = (0.05, 0.1, 0.2, 0.3)
KS = (1, 2, 5, 10)
CHOICES = {f"γ = {gamma}": ForestChoice("edgewise", gamma=gamma) for gamma in GAMMAS} | {
    f"K = {k}": ForestChoice("kbest", k=k) for k in KS
}
TIMED_ABSTRACTS = 100

Arcs = list[tuple[int, int, str]]  # head, dependent, label


def examples_of(path: Path, layer: str) -> list[Example]:
    documents = [(document, frozenset([layer])) for document in read_strictly([path])]
    corpus = Corpus(path.name, [layer], Split([]), schema="any", background_rate=None)
    return build_examples([LoadedCorpus(corpus, documents, [], 0, 0)])


def _pipeline(model: Path, request: Request) -> Pipeline:
    plan = make_plan(read_card(model), request)
    return Job(model, plan, "cpu", "auto", Conversion("jsonl")).pipeline()


@torch.inference_mode()
def forests(model: Path, segments: list[Segment]) -> dict[str, list[Arcs]]:
    """For each choice of forest, that of each segment. They are parsed once."""
    loaded = _pipeline(model, Request(frozenset(["syntax"]))).model
    parser, labels = loaded.network.parser, loaded.card.inventory.arcs
    assert parser is not None
    pieces = [loaded.pieces(segment) for segment in segments]
    found: dict[str, list[Arcs]] = {name: [[] for _ in segments] for name in CHOICES}
    for members in batches_by_length([len(p.ids) for p in pieces], BATCH_PIECES["cpu"]):
        batch = Batch.of([pieces[index] for index in members], torch.device("cpu"))
        parse = parser(loaded.network.encoder(batch).words, batch.word_counts)
        for name, choice in CHOICES.items():
            columns = (column.tolist() for column in grow(parser, parse, choice)[:4])
            for row, head, dependent, label in zip(*columns, strict=True):
                found[name][members[row]].append((head, dependent, labels[label]))
    return found


def are_connected(arcs: Arcs, segment: Segment, one: Node, other: Node) -> bool:
    """Whether arcs between words, in either direction, lead from one mention to the other."""
    reached, goal = (set(segment.token_word[node.first : node.stop]) for node in (one, other))
    links = [{head, dependent} for head, dependent, _ in arcs if head != ROOT]
    while new := {word for link in links if link & reached for word in link} - reached:
        reached |= new
    return bool(reached & goal)


def table(model: Path, treebank: Path, relations: Path) -> Iterator[list[object]]:
    """Arcs per word and oracle LAS on a treebank; the share of related pairs that are connected."""
    trees = [example for example in examples_of(treebank, "syntax") if example.tree]
    related = [e for e in examples_of(relations, "relations") if e.relations["any"].links]
    words = sum(len(example.segment.words) for example in trees)
    grown = forests(model, [example.segment for example in trees + related])
    for name, found in grown.items():
        right = sum(
            (head, word, label) in arcs
            for example, arcs in zip(trees, found, strict=False)
            if example.tree
            for word, (head, label) in enumerate(zip(*example.tree[:2], strict=True))
        )
        connected = [
            are_connected(arcs, example.segment, *pair)
            for example, arcs in zip(related, found[len(trees) :], strict=True)
            for pair in example.relations["any"].links
        ]
        density = sum(map(len, found[: len(trees)])) / words
        yield [name, density, percent(right, words), percent(sum(connected), len(connected))]


def timings(model: Path, abstracts: Path) -> Iterator[list[object]]:
    """Seconds on one core under each kind of forest; the faster of two runs."""
    documents = list(islice(read_strictly([abstracts]), TIMED_ABSTRACTS))
    batches = [[d for d in chunk if isinstance(d, Document)] for chunk in chunks(documents)]
    for layers, kind in product((None, frozenset(["syntax"])), ("edgewise", "kbest")):
        pipeline = _pipeline(model, Request(layers, forest={"kind": kind}))
        total, growing = min(_timed(pipeline, batches) for _ in range(2))
        yield ["syntax" if layers else "default", kind, growing, total - growing]


def _timed(pipeline: Pipeline, batches: list[list[Document]]) -> tuple[float, float]:
    """The seconds in all, and those of them that went to growing forests."""
    growing = 0.0

    def timed_grow(*arguments: Any) -> Forest:
        nonlocal growing
        started = time.perf_counter()
        forest = grow(*arguments)
        growing += time.perf_counter() - started
        return forest

    started = time.perf_counter()
    with patch("bioextract.prediction.grow", timed_grow):
        for batch in batches:
            pipeline(batch)
    return time.perf_counter() - started, growing
