"""Dependency forests (Song et al. 2019): the likely labelled arcs of a batch, as sparse lists."""

from typing import NamedTuple, Self

import torch
from torch import Tensor

from bioextract.document import ROOT
from bioextract.syntax.biaffine import BiaffineParser, Parse
from bioextract.syntax.eisner import eisner

GAMMA = 0.2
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

    def between_words(self) -> "Forest":
        kept = self.heads != ROOT
        return Forest(*(column[kept] for column in self))


@torch.no_grad()
def edgewise(parser: BiaffineParser, parse: Parse, gamma: float = GAMMA) -> Forest:
    """EDGEWISE: every labelled arc whose probability exceeds gamma."""
    arcs = parse.arcs.exp()
    rows, dependents, heads = ((arcs > gamma) & parse.is_word[..., None]).nonzero().unbind(1)
    joint = (
        parser.labels(parse, rows, heads, dependents).exp() * arcs[rows, dependents, heads, None]
    )
    arc, labels = (joint > gamma).nonzero().unbind(1)
    return Forest(rows[arc], heads[arc] - 1, dependents[arc], labels, joint[arc, labels])


@torch.no_grad()
def best_tree(parser: BiaffineParser, parse: Parse) -> Forest:
    """The most probable projective tree with one root, each arc under its best label."""
    trees = eisner(parse.arcs.cpu().numpy(), parse.is_word.sum(1).tolist())
    rows, dependents = parse.is_word.nonzero().unbind(1)
    heads = torch.tensor([head + 1 for tree in trees for head in tree], device=rows.device)
    scores, labels = parser.labels(parse, rows, heads, dependents).max(1)
    probabilities = (scores + parse.arcs[rows, dependents, heads]).exp()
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
