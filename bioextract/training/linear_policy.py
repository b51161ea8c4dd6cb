"""Training the linear event policy by SEARN, on parsed documents."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bioextract.baselines.linear_events.policy import Actor, Choices, LinearPolicy, Problem
from bioextract.baselines.linear_events.sentence import Sentence
from bioextract.document import Arc, Document, Span
from bioextract.errors import BioextractError
from bioextract.events.gold import GoldEvents, gold_events
from bioextract.events.oracle import Oracle
from bioextract.events.search import Decision, Search
from bioextract.text.segments import segment, unbroken_spans
from bioextract.training import searn
from bioextract.training.examples import place_mentions, segment_trees
from bioextract.training.labels import event_labels
from bioextract.training.passive_aggressive import PassiveAggressive, Weights
from bioextract.training.recipe import EventsRecipe

SELDOM = 0.02  # a lemma that has some types less often than this is not offered them


class Annotated(NamedTuple):
    document: str
    sentence: Sentence
    gold: GoldEvents


def annotated_sentences(document: Document) -> list[Annotated]:
    """Every segment of a parsed document. As in the paper, events have no sites or locations."""
    document = _without_spans(document)
    split = segment(document, unbroken_spans(document))
    placed = place_mentions(document, split)
    sentences = []
    for index, (part, tree) in enumerate(
        zip(split.segments, segment_trees(document, split), strict=True)
    ):
        if tree is None:
            raise BioextractError(f"the trees of {document.id} do not fit its sentences")
        arcs = [Arc(head, word, tree.labels[word]) for word, head in enumerate(tree.heads)]
        mentions = sorted({node for where, node in placed.values() if where == index})
        sentences.append(Sentence(part, tree.tags, arcs, mentions))

    def head(index: int, tokens: Span) -> int:
        return sentences[index].head_token(tokens)

    golds = gold_events(document, split, placed, head)
    return [Annotated(document.id, *both) for both in zip(sentences, golds, strict=True)]


def _without_spans(document: Document) -> Document:
    spans = {entity.id for entity in document.entities or () if not entity.given}
    events = tuple(
        replace(event, args=tuple(arg for arg in event.args if arg.ref not in spans))
        for event in document.events or ()
    )
    return replace(document, events=events)


def untrained_policy(sentences: Sequence[Annotated], recipe: EventsRecipe) -> LinearPolicy:
    labels = event_labels(item.gold for item in sentences)
    uses: Counter[str] = Counter()
    as_trigger: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for _, sentence, gold in sentences:
        uses.update(sentence.lemmas if labels.may_occur(sentence.mentions) else ())
        kinds = defaultdict(list)
        for node in sorted(gold.anchors):
            kinds[node.first].append(node.kind)
        as_trigger.update((sentence.lemmas[t], tuple(found)) for t, found in kinds.items())
    triggers: dict[str, list[list[str]]] = {}
    for (lemma, types), count in as_trigger.most_common():
        if count >= SELDOM * uses[lemma]:
            triggers.setdefault(lemma, []).append(list(types))
    return LinearPolicy(labels, triggers, not recipe.independent, recipe.domains)


def fit_policy(
    policy: LinearPolicy,
    sentences: Iterable[Annotated],
    recipe: EventsRecipe,
    seed: int,
    done: int = 0,
) -> Iterator[LinearPolicy]:
    """The policy after each iteration. One that has had `done` of them already goes on."""
    problems = [
        (Problem(policy, sentence, document), gold)
        for document, sentence, gold in sentences
        if policy.labels.may_occur(sentence.mentions)
    ]
    oracles = [(p, Oracle(p.space, gold, p.graph)) for p, gold in problems]

    def lessons(weights: Weights) -> Iterator[searn.Lesson[Search, Decision, Choices]]:
        for problem, oracle in oracles:
            yield searn.Lesson(oracle, Actor(problem, weights), problem.features)

    classifier = PassiveAggressive(recipe.rounds, recipe.aggressiveness)
    for weights in searn.learn(recipe.searn, lessons, classifier, policy.weights, seed, done):
        yield replace(policy, weights=weights)
