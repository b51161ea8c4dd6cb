"""The relation head of Song et al. 2019: the two mentions, mean-pooled, side by side."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from bioextract.entities.mentions import Node
from bioextract.entities.spans import span_means
from bioextract.relations.reader import Context, Pair


class PooledMentions(nn.Module):
    """It stands in for the pair reader, and never sees which pair is meant until the very end."""

    def __init__(self, width: int, kinds: Sequence[str], entity_loss: bool) -> None:
        super().__init__()
        self.kinds = list(kinds)
        self.tagger = nn.Linear(width, 1 + 2 * len(kinds)) if entity_loss else None

    def read(self, context: Context, _: Sequence[Sequence[Node]], pairs: Sequence[Pair]) -> Tensor:
        """[pairs, 2 * width]"""
        spans = [(pair.row, *node[:2]) for pair in pairs for node in pair[1:]]
        rows, first, stop = torch.tensor(spans, device=context.tokens.device).unbind(1)
        return span_means(context.tokens, rows, first, stop).view(len(pairs), -1)

    def entity_loss(
        self, context: Context, mentions: Sequence[Sequence[Node]], pairs: Sequence[Pair]
    ) -> Tensor:
        """The paper's auxiliary loss: for each pair, the mean over its sentence's BIO tags."""
        assert self.tagger is not None
        tags = torch.zeros(context.token_word.shape, dtype=torch.long)
        for row, nodes in enumerate(mentions):
            tags[row, int(context.token_counts[row]) :] = -100
            for first, stop, kind in sorted(nodes, key=lambda n: (n.stop - n.first, n)):
                if kind in self.kinds:  # an outer mention wins
                    tags[row, first] = 1 + 2 * self.kinds.index(kind)
                    tags[row, first + 1 : stop] = 2 + 2 * self.kinds.index(kind)
        logits = self.tagger(context.tokens).transpose(1, 2)
        losses = functional.cross_entropy(logits, tags.to(logits.device), reduction="none")
        return (losses.sum(1) / context.token_counts)[[pair.row for pair in pairs]].sum()
