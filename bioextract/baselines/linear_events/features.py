"""The paper's features. Static ones read the sentence; structural ones, the actions so far."""

from itertools import groupby

from bioextract.baselines.linear_events.sentence import Sentence
from bioextract.entities.mentions import Node
from bioextract.events.graph import Edge
from bioextract.events.oracle import connected
from bioextract.events.search import Search

LONGEST_STRING = 4  # tokens between a trigger and an argument; a longer string would never recur


def trigger_features(sentence: Sentence, token: int) -> list[str]:
    lemmas = sentence.lemmas
    before, after = ["", *lemmas][token], [*lemmas, ""][token + 1]
    contexts = ["", f"tag={sentence.tags[token]}", f"before={before}", f"after={after}"]
    for label, word in sentence.steps[sentence.token_word[token]]:
        contexts.append(f"{label[0]}{sentence.word_lemma(word)}")
    return [f"{lemmas[token]} {context}" for context in contexts]


def trigger_structure(sentence: Sentence, search: Search, token: int) -> tuple[str, ...]:
    """The types given so far to the word before, and to the words that it has an arc with."""
    own, found = sentence.token_word[token], []
    for node in search.anchors:
        word = sentence.token_word[node.first]
        if own - word <= 1:
            found.append(f"{sentence.lemmas[token]} follows={node.kind}")
        for label, other in sentence.steps[own]:
            if other == word:
                found.append(f"{sentence.lemmas[token]} {label[0]}{node.kind}")
    return tuple(found)


def edge_features(sentence: Sentence, edge: Edge) -> list[str]:
    trigger, filler, _ = edge
    steps, path = sentence.path(trigger, filler), sentence.path_labels(trigger, filler)
    lemma, kind = sentence.lemmas[trigger.first], trigger.kind
    is_mention = filler in sentence.mentions
    argument = filler.kind if is_mention else "event"
    features = [
        f"path={path}",
        f"path={path} lemma={lemma}",
        f"path={path} tag={sentence.tags[trigger.first]}",
        f"path={path} type={kind}",
        f"path={path} argument={filler.kind}",
        f"path={path} type={kind} argument={argument}",
        f"between={_between(sentence, trigger, filler)} type={kind}",
    ]
    if inner := [sentence.word_lemma(step.word) for step in steps[:-1]]:
        features += [f"path={path} first={inner[0]}", f"path={path} last={inner[-1]}"]
    return features


def _between(sentence: Sentence, trigger: Node, filler: Node) -> str:
    side = "<" if filler.first < trigger.first else ">"
    between = sentence.lemmas[min(trigger.stop, filler.stop) : max(trigger.first, filler.first)]
    names = [lemma for lemma, _ in groupby(between)]  # a name of several tokens counts once
    return side + (" ".join(names) if len(names) <= LONGEST_STRING else "...")


def lead_paths(sentence: Sentence, search: Search, edge: Edge) -> tuple[str, ...]:
    """For a Cause or a later role: its path beside the path to each Theme."""
    lead, path = search.space.labels.roles[0], sentence.path_labels(*edge[:2])
    themes = [other for other in search.arguments.get(edge.trigger, ()) if other.role == lead]
    return tuple([f"path={path} beside={sentence.path_labels(*theme[:2])}" for theme in themes])


def edge_structure(search: Search, edge: Edge) -> tuple[str, ...]:
    trigger, filler, role = edge
    arguments, mentions = search.arguments, search.space.mentions
    own = [other.filler in mentions for other in arguments.get(trigger, ()) if other.role == role]
    found = [f"has mention={one} is mention={filler in mentions}" for one in sorted(set(own))]
    if search.stage or not arguments:
        return tuple(found)
    if len(own) >= 3:
        found.append("has three")
    edges = search.edges
    users = [other.trigger.kind for other in edges if other.filler == filler]
    if trigger.kind in users:
        found.append("taken by the same type")
    is_joined = users or filler in arguments
    if is_joined and filler in connected([trigger], edges):
        found.append("undirected cycle")
    return tuple(found)
