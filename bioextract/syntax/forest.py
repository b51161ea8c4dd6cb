"""Dependency forests (Song et al. 2019): the likely labelled arcs of a batch, as sparse lists."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor

from bioextract.architecture import ForestChoice
from bioextract.document import ROOT
from bioextract.syntax.biaffine import BiaffineParser, Parse
from bioextract.syntax.eisner import k_best_trees

FAR = 9  # hops; words this far apart, or unconnected, are all alike


class Forest(NamedTuple):
    """One entry per arc, ordered by row and then by dependent."""

    rows: Tensor
    heads: Tensor  # a word, or ROOT
    dependents: Tensor
    labels: Tensor
    probabilities: Tensor  # P(head | dependent) P(label | arc)

    @classmethod
    def empty(cls, device: torch.device) -> Self:
        none = torch.zeros(0, dtype=torch.long, device=device)
        return cls(none, none, none, none, none.float())

    @classmethod
    def joined(cls, sentences: Sequence[Self], device: torch.device) -> Self:
        """The forests of single sentences, as the rows of a batch."""
        placed = [(torch.full_like(f.rows, row), *f[1:]) for row, f in enumerate(sentences)]
        return cls(*(torch.cat(column).to(device) for column in zip(*placed, strict=True)))

    def by_row(self, batch: int) -> list["Forest"]:
        sizes = self.rows.bincount(minlength=batch).tolist()
        columns = (column.cpu().split(sizes) for column in self)
        return [Forest(*parts) for parts in zip(*columns, strict=True)]

    def between_words(self) -> "Forest":
        kept = self.heads != ROOT
        return Forest(*(column[kept] for column in self))


def grow(parser: BiaffineParser, parse: Parse, choice: ForestChoice) -> Forest:
    if choice.kind == "edgewise":
        return edgewise(parser, parse, choice.gamma)
    return k_best_eisner(parser, parse, choice.k if choice.kind == "kbest" else 1)


@torch.no_grad()
def edgewise(parser: BiaffineParser, parse: Parse, gamma: float) -> Forest:
    """EDGEWISE: every labelled arc whose probability exceeds gamma."""
    arcs = parse.arcs.exp()
    rows, dependents, heads = ((arcs > gamma) & parse.is_word[..., None]).nonzero().unbind(1)
    joint = (
        parser.labels(parse, rows, heads, dependents).exp() * arcs[rows, dependents, heads, None]
    )
    arc, labels = (joint > gamma).nonzero().unbind(1)
    return Forest(rows[arc], heads[arc] - 1, dependents[arc], labels, joint[arc, labels])


@torch.no_grad()
def k_best_eisner(parser: BiaffineParser, parse: Parse, k: int) -> Forest:
    """KBESTEISNER: the arcs of the k most probable labelled trees. With k = 1, that is a tree."""
    scores = parser.all_labels(parse).add_(parse.arcs[..., None])
    trees = k_best_trees(scores, parse.is_word.sum(1), k)
    chosen = torch.zeros_like(scores, dtype=torch.bool)
    chosen[trees.rows, trees.dependents, trees.heads, trees.labels] = True
    rows, dependents, heads, labels = chosen.nonzero().unbind(1)
    probabilities = scores[rows, dependents, heads, labels].exp()
    return Forest(rows, heads - 1, dependents, labels, probabilities)


def hops(forest: Forest, batch: int, words: int) -> Tensor:
    """[batch, words, words]: the length of the shortest path in the forest, at most FAR."""
    rows, heads, dependents, _, _ = forest.between_words()
    reached = torch.eye(words, device=rows.device).repeat(batch, 1, 1)
    step = reached.clone()
    step[rows, heads, dependents] = step[rows, dependents, heads] = 1
    distances = FAR - reached
    for _ in range(FAR - 1):
        reached = (reached @ step).clamp_(max=1)
        distances -= reached
    return distances.long()
