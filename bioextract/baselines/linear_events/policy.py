"""The linear policy: its weights, its file, and how it acts on one sentence."""

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, repeat
from operator import add
from pathlib import Path
from sys import intern
from typing import Self

from bioextract.baselines.linear_events import features
from bioextract.baselines.linear_events.sentence import Sentence
from bioextract.document import Arc
from bioextract.entities.mentions import Node
from bioextract.events.graph import Anchor, Edge, EventGraph, Flags
from bioextract.events.search import Decision, Search, Slot, Space, possible_edges
from bioextract.inventory import EventLabels
from bioextract.relations import stance
from bioextract.text.segments import Segment

TRIGGERS = "triggers"  # the first stage's name; the others are named by their role
TRIGGER_TAGS = ("N", "V", "J", "ADJ")  # how Penn and UD tags start for nouns, verbs, adjectives

Choices = Sequence[Sequence[str]]  # the features of each choice of a decision; "no" has none


@dataclass(frozen=True)
class LinearPolicy:
    """Every trigger feature names the lemma, so a lemma outside `triggers` could never win."""

    labels: EventLabels
    triggers: dict[str, list[list[str]]]  # a lemma -> each set of types that it was seen with
    structural: bool = True
    domains: bool = False
    weights: Mapping[str, float] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        parts = {"triggers": self.triggers, "structural": self.structural, "domains": self.domains}
        path.write_text(json.dumps(parts | {"weights": self.weights}), "utf-8")

    @classmethod
    def load(cls, path: Path, labels: EventLabels) -> Self:
        return cls(labels, **json.loads(path.read_text("utf-8")))

    def predict(
        self,
        document: str,
        segment: Segment,
        tags: Sequence[str],
        tree: Sequence[Arc],
        mentions: Sequence[Node],
    ) -> EventGraph:
        """The paper has no flags; here the cue words set them, as they do for relations."""
        problem = Problem(self, Sentence(segment, tags, tree, mentions), document)
        graph = problem.graph(Actor(problem, self.weights).search())
        parse = stance.Sentence(segment, tree)
        nodes = {edge.filler for edge in graph.edges}
        graph.flags = {
            (trigger, node): Flags(*parse.stance(trigger, node, is_event=True))
            for trigger in graph.anchors
            for node in (trigger, *nodes)
        }
        return graph


def domain_of(document: str) -> str:
    """By its id: the shared tasks name a section of a full paper after PubMed Central."""
    return "paper" if document.startswith("PMC") else "abstract"


class Problem:
    """A sentence's search space under a policy, with the features that no weight changes."""

    def __init__(self, policy: LinearPolicy, sentence: Sentence, document: str) -> None:
        self.sentence, self.structural = sentence, policy.structural
        # Feature augmentation (Daumé III 2007): each feature once for all, and once for its domain.
        self.prefixes = ["", f"{domain_of(document)}: "] if policy.domains else [""]
        slots = [
            Slot(((), *(tuple(Node(t, t + 1, kind) for kind in kinds) for kinds in options)))
            for t, lemma in enumerate(sentence.lemmas)
            if (options := policy.triggers.get(lemma)) and sentence.tags[t].startswith(TRIGGER_TAGS)
        ]
        anchors = list(dict.fromkeys(n for slot in slots for nodes in slot.options for n in nodes))
        mentions = frozenset(sentence.mentions)
        edges = possible_edges(policy.labels, anchors, sentence.mentions)
        edges.sort(key=lambda e: (len(sentence.path(*e[:2])), e.filler not in mentions))
        self.space = Space(policy.labels, mentions, slots, edges)
        self._static: dict[Decision, Choices] = {}

    def static(self, decision: Decision) -> Choices:
        if decision not in self._static:
            if isinstance(decision, Slot):
                found = features.trigger_features(self.sentence, _token(decision))
            else:
                found = features.edge_features(self.sentence, decision)
            self._static[decision] = self.by_choice(decision, found)
        return self._static[decision]

    def dynamic(self, search: Search, decision: Decision) -> tuple[str, ...]:
        if isinstance(decision, Slot):
            if not self.structural:
                return ()
            return features.trigger_structure(self.sentence, search, _token(decision))
        found = features.edge_structure(search, decision) if self.structural else ()
        if search.stage:
            found += features.lead_paths(self.sentence, search, decision)
        return found

    def by_choice(self, decision: Decision, found: Sequence[str]) -> Choices:
        if isinstance(decision, Slot):
            names = ["+".join(node.kind for node in nodes) for nodes in decision.options[1:]]
        else:
            names = [decision.role]
        distinct = dict.fromkeys(found)
        yes = (
            tuple([intern(f"{p}{n} {f}") for p in self.prefixes for f in distinct]) for n in names
        )
        return [(), *yes]

    def features(self, search: Search, decision: Decision) -> Choices:
        dynamic = self.by_choice(decision, self.dynamic(search, decision))
        return [(*a, *b) for a, b in zip(self.static(decision), dynamic, strict=True)]

    def graph(self, search: Search) -> EventGraph:
        graph = EventGraph(search.space.labels)
        graph.anchors = {n: Anchor(n[:2]) for n in search.anchors if n in search.ready}
        graph.edges = dict.fromkeys(search.edges, 1.0)
        for trigger, edges in search.arguments.items():
            signature = graph.labels.signatures[trigger.kind]
            for one, other in combinations(edges, 2):
                if one.role == other.role and signature[one.role].most > 1:
                    graph.together[frozenset((one, other))] = self._share_an_event(one, other)
        return graph

    def _share_an_event(self, one: Edge, other: Edge) -> bool:
        """The paper's rule for Binding: in "interactions of A and B with C", A and B do not.

        The paper also joins any two Themes of "bind". In GE 2011's training set, none of those
        that this rule parts share an event, while most that follow "between" do.
        """
        sentence = self.sentence
        paths = [sentence.path(edge.trigger, edge.filler) for edge in (one, other)]
        if not all(paths):  # "A-binding protein B"
            return True
        if sentence.word(one.filler) == sentence.word(other.filler):  # "A/B interactions"
            return sentence.tags[one.trigger.first].startswith("N")
        first = paths[0][0].label
        return first != paths[1][0].label or first.endswith(":between")


def stage_of(decision: Decision) -> str:
    return TRIGGERS if isinstance(decision, Slot) else decision.role


def _token(slot: Slot) -> int:
    return slot.options[1][0].first


class Actor:
    """Some weights at work on a problem."""

    def __init__(self, problem: Problem, weights: Mapping[str, float]) -> None:
        self.problem, self.weights = problem, weights
        self._best: dict[Hashable, tuple[float, int]] = {}

    def search(self, offsets: Mapping[str, float] | None = None) -> Search:
        """`offsets`, by stage, are added to the score of every choice but "no"."""

        def choose(search: Search, decision: Decision) -> int:
            score, choice = self.best(search, decision)
            return choice if score + (offsets or {}).get(stage_of(decision), 0.0) > 0 else 0

        return Search(self.problem.space).finish(choose)

    def __call__(self, search: Search, decision: Decision) -> int:
        score, choice = self.best(search, decision)
        return choice if score > 0 else 0

    def best(self, search: Search, decision: Decision) -> tuple[float, int]:
        """The best choice but "no", after its score. "No" scores 0."""
        key = decision, self.problem.dynamic(search, decision)
        if (best := self._best.get(key)) is None:
            scores = self._scores(self.problem.static(decision))
            if key[1]:
                extra = self._scores(self.problem.by_choice(decision, key[1]))
                scores = list(map(add, scores, extra))
            best = self._best[key] = max(scores), 1 + scores.index(max(scores))
        return best

    def _scores(self, choices: Choices) -> list[float]:
        return [sum(map(self.weights.get, found, repeat(0.0))) for found in choices[1:]]
