"""A Universal Dependencies 1 tree as a collapsed graph with propagated conjuncts, and its paths.

That is the form of the Stanford dependencies that the paper reads (de Marneffe and Manning 2008):
a preposition or a conjunction becomes part of a label, and each conjunct stands where the first
one does. So in "expression of A and B", both names are one `nmod:of` away from "expression".
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

from bioextract.document import ROOT, Arc

_SUBJECTS = ("nsubj", "nsubjpass")
_RELATIVE_PRONOUNS = ("that", "which", "who")
_MARKERS = {"nmod": ("case",), "advcl": ("mark",), "acl": ("mark", "case")}


class Step(NamedTuple):
    label: str  # with > if it leads down to a dependent, and < if up to a head
    word: int  # where it leads


def collapse(words: Sequence[str], tree: Sequence[Arc]) -> list[Arc]:
    """`words` are in lower case. The result may have cycles, and several heads for a word."""
    children: dict[int, list[Arc]] = defaultdict(list)
    for arc in tree:
        children[arc.head].append(arc)

    def under(word: int, *labels: str) -> list[int]:
        return [arc.dependent for arc in children[word] if arc.label in labels]

    def named(arc: Arc) -> str:
        markers = under(arc.dependent, *_MARKERS.get(arc.label, ()))[:1]
        markers += [part for word in markers for part in under(word, "mwe")]
        if arc.label == "conj":  # "A, B and C": the nearest conjunction, or else the last
            links = under(arc.head, "cc")
            markers = [w for w in links if w < arc.dependent][-1:] or links[-1:]
        return ":".join([arc.label, *(words[word] for word in markers)])

    incoming = {arc.dependent: Arc(arc.head, arc.dependent, named(arc)) for arc in tree}
    arcs = list(incoming.values())
    for head, word, label, _ in tree:
        if label == "conj" and not (above := incoming[head]).label.startswith("conj"):
            own = named(Arc(head, word, above.label.partition(":")[0]))  # "of A and by B"
            arcs.append(Arc(above.head, word, own if ":" in own else above.label))
        if label in ("conj", "xcomp") and not under(word, *_SUBJECTS):
            role = "nsubjpass" if under(word, "auxpass") else None
            for subject in under(head, *_SUBJECTS):
                inherited = incoming[subject].label if label == "conj" else "nsubj"
                for one in (subject, *under(subject, "conj")):
                    arcs.append(Arc(word, one, role or inherited))
        if label == "acl:relcl":  # "A, which binds B": A is what binds
            pronouns = [arc for arc in children[word] if words[arc.dependent] in _RELATIVE_PRONOUNS]
            arcs += [Arc(word, head, incoming[arc.dependent].label) for arc in pronouns]
    return [arc for arc in arcs if arc.head != ROOT]


def steps_from(arcs: Sequence[Arc], size: int) -> list[list[Step]]:
    """Each word's neighbours, in either direction; of two ways, the one down comes first."""
    steps: list[list[Step]] = [[] for _ in range(size)]
    for head, dependent, label, _ in arcs:
        steps[head].append(Step(f">{label}", dependent))
    for head, dependent, label, _ in arcs:
        steps[dependent].append(Step(f"<{label}", head))
    return steps


def shortest_paths(steps: Sequence[Sequence[Step]], start: int) -> dict[int, tuple[Step, ...]]:
    """To every word in reach. All steps cost the same, so Dijkstra's search is breadth first."""
    paths: dict[int, tuple[Step, ...]] = {start: ()}
    queue = deque([start])
    while queue:
        word = queue.popleft()
        for step in steps[word]:
            if step.word not in paths:
                paths[step.word] = (*paths[word], step)
                queue.append(step.word)
    return paths
