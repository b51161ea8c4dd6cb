"""Scoring a model on its recipe's dev splits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, product
from typing import NamedTuple

from bioextract.document import LAYERS, Document
from bioextract.model import Model
from bioextract.pipeline import Pipeline
from bioextract.plan import DISCOURSE_GROUPS, Request, make_plan
from bioextract.scoring.counts import Tally
from bioextract.scoring.discourse import sense_tally
from bioextract.scoring.events import Matching
from bioextract.scoring.report import scorers, tally_layer
from bioextract.training.corpora import LoadedCorpus

DOCUMENTS_AT_ONCE = 64


class Task(NamedTuple):
    layer: str
    schema: str
    given_entities: bool

    def __str__(self) -> str:
        name = f"{self.schema} {self.layer}".strip()
        return name + (" (given entities)" if self.given_entities else "")


def evaluate(
    model: Model, corpora: Sequence[LoadedCorpus], characters: int | None = None
) -> dict[Task, Tally]:
    """Every prediction above the floors, uncalibrated and judged.

    The dev splits of one schema are pooled. `characters` keeps each split to about that much text.
    """
    tallies: dict[Task, Tally] = defaultdict(Tally)
    for loaded in corpora:
        sizes = accumulate((len(document.text) for document in loaded.dev), initial=0)
        gold = [
            d for d, size in zip(loaded.dev, sizes, strict=False) if size <= (characters or size)
        ]
        for request in _requests(model, loaded) if gold else ():
            pipeline = Pipeline(model, make_plan(replace(model.card, calibration={}), request))
            pairs = list(zip(predict(pipeline, gold), gold, strict=True))
            if pipeline.plan.discourse:
                for group, pair in product(DISCOURSE_GROUPS, pairs):
                    tally = sense_tally(*pair, explicit=group == "explicit")
                    tallies[Task("discourse", group, False)].add(tally)
            for layer in sorted(pipeline.plan.layers - {"discourse"}, key=LAYERS.index):
                schema = "" if layer == "syntax" else request.schema or ""
                task = Task(layer, schema, request.given_entities)
                tallies[task].add(tally_layer(pairs, scorers(Matching())[layer]))
    return dict(tallies)


def _requests(model: Model, loaded: LoadedCorpus) -> Iterator[Request]:
    schema, inventory = loaded.corpus.schema, model.card.inventory
    everything = dict.fromkeys(LAYERS, 0.0)
    learned = frozenset(inventory.labels(schema or "")) & set(loaded.corpus.layers)
    if "syntax" in loaded.corpus.layers and inventory.arcs:
        yield Request(frozenset(["syntax"]))
    if "discourse" in loaded.corpus.layers and inventory.discourse:
        yield Request(frozenset(["discourse"]), thresholds=everything)
    if learned and schema in inventory.entities:
        yield Request(learned, schema, False, everything)
    if learned - {"entities"}:
        yield Request(learned - {"entities"}, schema, True, everything)


def predict(pipeline: Pipeline, documents: list[Document]) -> Iterator[Document]:
    for start in range(0, len(documents), DOCUMENTS_AT_ONCE):
        yield from pipeline(documents[start : start + DOCUMENTS_AT_ONCE])
