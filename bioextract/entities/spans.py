"""A span classifier: any span may be a mention of any type, so mentions nest freely.

Each schema first marks the tokens that may start or end a mention. Only the spans between such
tokens are classified, some twenty to a sentence instead of six hundred.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from bioextract.encoders.states import select

WIDTH = 192
LONGEST = 48  # tokens
BOUNDARY_FLOOR = 0.02


class SpanScores(NamedTuple):
    boundaries: Tensor  # [batch, tokens, 2]: the logits of starting and of ending a mention
    spans: Tensor  # [spans, 3]: row, first token, last token
    logits: Tensor  # [spans, types]


def span_means(states: Tensor, rows: Tensor, first: Tensor, stop: Tensor) -> Tensor:
    """The mean of states[row, first:stop] for each span."""
    sums = functional.pad(states.cumsum(1), (0, 0, 1, 0))
    return (select(sums, rows, stop) - select(sums, rows, first)) / (stop - first)[:, None]


class SpanClassifier(nn.Module):
    def __init__(self, width: int, schemas: Mapping[str, Sequence[str]]) -> None:
        super().__init__()
        self.views = nn.Linear(width, 3 * WIDTH)
        self.lengths = nn.Embedding(LONGEST, WIDTH)
        self.hidden = nn.Linear(4 * WIDTH, WIDTH)
        self.boundaries = nn.ModuleDict({name: nn.Linear(2 * WIDTH, 2) for name in schemas})
        self.types = nn.ModuleDict({n: nn.Linear(WIDTH, len(ts)) for n, ts in schemas.items()})
        nn.init.zeros_(self.lengths.weight)
        for name, bias in self.boundaries.named_parameters():
            if name.endswith("bias"):
                nn.init.constant_(bias, -3.0)

    def view(self, tokens: Tensor) -> Tensor:
        """What all schemas share: each token as a start, as an end and as a part."""
        return functional.gelu(self.views(tokens))

    def forward(
        self, views: Tensor, is_token: Tensor, schema: str, forced: Tensor | None = None
    ) -> SpanScores:
        """`forced`, shaped as the boundaries, adds the gold's boundaries to the likely ones."""
        as_start, as_end, as_part = views.split(WIDTH, dim=-1)
        boundaries = self.boundaries[schema](views[..., : 2 * WIDTH])
        likely = boundaries.sigmoid() > BOUNDARY_FLOOR
        likely = (likely if forced is None else likely | forced) & is_token[..., None]
        pairs = likely[:, :, None, 0] & likely[:, None, :, 1]
        spans = pairs.triu().tril(LONGEST - 1).nonzero()
        rows, first, last = spans.unbind(1)

        start, end = select(as_start, rows, first), select(as_end, rows, last)
        parts = [start, end, start * end, span_means(as_part, rows, first, last + 1)]
        hidden = functional.gelu(self.hidden(torch.cat(parts, 1)) + self.lengths(last - first))
        # Training sees few doubtful boundaries, so their doubt is handed on, not relearned.
        # Its gradient must flow: without it, a new classifier can collapse its encoder.
        doubt = functional.logsigmoid(boundaries)
        prior = doubt[rows, first, 0] + doubt[rows, last, 1]
        return SpanScores(boundaries, spans, self.types[schema](hidden) + prior[:, None])
