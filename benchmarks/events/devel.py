"""GE 2011 devel, prepared once, so that many policies and offsets can be scored on it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from statistics import pstdev

from benchmarks.harness import bioextract
from benchmarks.workshop import Workshop
from bioextract.assembly import Findings, assemble
from bioextract.baselines.linear_events.policy import (
    TRIGGERS,
    Actor,
    LinearPolicy,
    Problem,
    stage_of,
)
from bioextract.card import Card
from bioextract.document import Document
from bioextract.entities.mentions import Mention, Node
from bioextract.events.graph import Edge, EventGraph
from bioextract.events.search import Search
from bioextract.formats import jsonl
from bioextract.formats.reading import read_strictly
from bioextract.inventory import EventLabels, Inventory
from bioextract.plan import Request, make_plan
from bioextract.scoring.counts import Counts, Item, Tally, compare_sets, summed
from bioextract.scoring.events import Matching, score_events
from bioextract.text.segments import segment, unbroken_spans
from bioextract.training.examples import place_mentions
from bioextract.training.linear_policy import Annotated, annotated_sentences

TRAIN, DEVEL = "corpora/ge11/train", "corpora/ge11/devel"


def parsed(shop: Workshop, corpus: str) -> Path:
    """The corpus as JSONL, with en's trees beside its own annotations."""
    path = shop.folder / f"ge11-{Path(corpus).name}.jsonl"
    if not path.exists():
        flags = ["--given-entities", "--layers", "syntax", "--forest", "tree", "--jobs", shop.jobs]
        trees = path.with_suffix(".trees.jsonl")
        trees.write_bytes(bioextract("run", shop.data / corpus, *flags))
        both = zip(read_strictly([shop.data / corpus]), read_strictly([trees]), strict=True)
        documents = (replace(d, sentences=p.sentences, syntax=p.syntax) for d, p in both)
        path.write_text("".join(map(jsonl.render, documents)), "utf-8")
    return path


class Gold:
    """A document, and the way from its segments' graphs to the events that `run` would write."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.split = segment(document, unbroken_spans(document))
        self.placed = place_mentions(document, self.split)
        given = tuple(entity for entity in document.entities or () if entity.given)
        self.blank = replace(document, entities=given, equivalences=())

    def score(self, graphs: Sequence[EventGraph], labels: EventLabels, task: int = 1) -> Tally:
        findings = [Findings([], graph=graph) for graph in graphs]
        for name, (index, node) in self.placed.items():
            findings[index].mentions.append(Mention(node, node.kind, 1.0, name))
        card = Card({}, Inventory(events={"any": labels}), {})
        plan = make_plan(card, Request(frozenset(["events"]), "any", given_entities=True))
        predicted = assemble(self.blank, self.split, findings, plan)
        return score_events(predicted, self.document, Matching(task=task))


@dataclass(frozen=True)
class Devel:
    golds: list[Gold]
    sentences: list[list[Annotated]]  # by document

    @classmethod
    def load(cls, shop: Workshop) -> "Devel":
        trees = {d.id: d for d in read_strictly([parsed(shop, DEVEL)])}
        documents = [
            replace(d, sentences=trees[d.id].sentences, syntax=trees[d.id].syntax)
            for d in read_strictly([shop.data / DEVEL])
        ]
        return cls(list(map(Gold, documents)), list(map(annotated_sentences, documents)))

    def _actors(self, policy: LinearPolicy) -> list[list[Actor]]:
        return [
            [Actor(Problem(policy, sentence, name), policy.weights) for name, sentence, _ in items]
            for items in self.sentences
        ]

    def scorer(self, policy: LinearPolicy) -> Callable[[Mapping[str, float]], Counts]:
        """The policy's counts, as a function of its offsets."""
        by_document = self._actors(policy)

        def score(offsets: Mapping[str, float]) -> Counts:
            tallies = []
            for gold, actors in zip(self.golds, by_document, strict=True):
                graphs = [actor.problem.graph(actor.search(offsets)) for actor in actors]
                tallies.append(gold.score(graphs, policy.labels))
            return summed(tallies).total

        return score

    def spreads(self, policy: LinearPolicy) -> dict[str, float]:
        """The standard deviation of each stage's scores. Their scale depends on PA-II's C."""
        scores = defaultdict(list)
        for actor in chain.from_iterable(self._actors(policy)):
            search = Search(actor.problem.space)
            while (decision := search.next()) is not None:
                scores[stage_of(decision)].append(actor.best(search, decision)[0])
                search.take(decision, actor(search, decision))
        return {stage: pstdev(found) for stage, found in scores.items()}

    def stages(self, policy: LinearPolicy) -> dict[str, Counts]:
        """Triggers by head token and type, whether or not they form events; edges by both ends."""
        tally = Tally()
        for items, actors in zip(self.sentences, self._actors(policy), strict=True):
            for (_, _, gold), actor in zip(items, actors, strict=True):
                search = actor.search()
                ours = _parts(search.anchors, search.edges, gold.aliases)
                edges = (edge for frame in gold.events for edge in frame.edges)
                has_mentions = bool(gold.mentions)  # `run` does not search the other sentences
                found = dict.fromkeys(ours if has_mentions else ())
                tally.add(compare_sets(found, _parts(gold.anchors, edges, gold.aliases)))
        return tally.types


def _parts(
    anchors: Iterable[Node], edges: Iterable[Edge], aliases: Mapping[Node, Node]
) -> list[Item]:
    triggers: list[Item] = [(TRIGGERS, node) for node in anchors]
    return triggers + [(role, (a, aliases.get(b, b))) for a, b, role in edges]
