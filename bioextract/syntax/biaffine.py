"""The deep biaffine parser (Dozat and Manning 2017), with a tagger beside it."""

from dataclasses import dataclass, fields

import torch
from torch import Tensor, nn
from torch.nn import functional

from bioextract.encoders.pieces import length_mask
from bioextract.encoders.states import select

ARC_WIDTH = 256
LABEL_WIDTH = 64
REACH = 16  # distances up to this many words have a bias of their own


@dataclass(frozen=True, slots=True)
class Parse:
    """Among heads, position 0 is the root and position i + 1 is word i."""

    arcs: Tensor  # [batch, dependent, head]: log P(head | dependent)
    as_head: Tensor  # [batch, heads, LABEL_WIDTH]
    as_dependent: Tensor  # [batch, words, LABEL_WIDTH]
    is_word: Tensor  # [batch, words]

    def of_rows(self, rows: list[int]) -> "Parse":
        return Parse(*(getattr(self, field.name)[rows] for field in fields(self)))


class BiaffineParser(nn.Module):
    def __init__(self, width: int, tags: int, labels: int) -> None:
        super().__init__()
        self.root = nn.Parameter(torch.zeros(width))
        self.views = nn.Linear(width, 2 * ARC_WIDTH + 2 * LABEL_WIDTH)
        self.arc = nn.Linear(ARC_WIDTH, ARC_WIDTH)
        self.distance = nn.Linear(ARC_WIDTH, 2 * REACH + 1)
        self.label_product = nn.Linear(LABEL_WIDTH, labels * LABEL_WIDTH, bias=False)
        self.label_sum = nn.Linear(2 * LABEL_WIDTH, labels)
        self.tagger = nn.Linear(width, tags)
        for bilinear in (self.arc, self.label_product):
            nn.init.zeros_(bilinear.weight)

    def forward(self, words: Tensor, counts: Tensor) -> Parse:
        size = words.shape[1]
        rooted = torch.cat([self.root.expand(len(words), 1, -1), words], dim=1)
        views = functional.gelu(self.views(rooted))
        head, dependent, as_head, as_dependent = views.split(
            [ARC_WIDTH] * 2 + [LABEL_WIDTH] * 2, -1
        )
        dependent = dependent[:, 1:]
        scores = self.arc(dependent) @ head.transpose(1, 2) / ARC_WIDTH**0.25

        positions = torch.arange(size + 1, device=words.device)
        offsets = positions[None] - positions[1:, None]  # [dependent, head]
        buckets = offsets.clamp(-REACH, REACH) + REACH
        buckets[:, 0] = REACH  # no word is its own head, so the root takes that bucket
        scores = scores + self.distance(dependent).gather(2, buckets.expand_as(scores))
        possible = length_mask(counts + 1, size + 1)[:, None] & (offsets != 0)
        arcs = scores.masked_fill(~possible, -1e9).log_softmax(-1)
        return Parse(arcs, as_head, as_dependent[:, 1:], length_mask(counts, size))

    def labels(self, parse: Parse, rows: Tensor, heads: Tensor, dependents: Tensor) -> Tensor:
        """[arcs, labels]: log P(label | arc), for the chosen arcs alone."""
        head = select(parse.as_head, rows, heads)
        dependent = select(parse.as_dependent, rows, dependents)
        product = self.label_product(dependent).unflatten(1, (-1, LABEL_WIDTH)) * head[:, None]
        scores: Tensor = product.sum(-1) + self.label_sum(torch.cat([head, dependent], dim=1))
        return scores.log_softmax(-1)

    def all_labels(self, parse: Parse) -> Tensor:
        """[batch, dependent, head, labels]: the same for every arc."""
        products = self.label_product(parse.as_dependent).unflatten(2, (-1, LABEL_WIDTH))
        of_head, of_dependent = self.label_sum.weight.chunk(2, dim=1)
        scores = torch.einsum("bdlw,bhw->bdhl", products + of_head, parse.as_head)
        own = functional.linear(parse.as_dependent, of_dependent, self.label_sum.bias)
        return (scores + own[:, :, None]).log_softmax(-1)
