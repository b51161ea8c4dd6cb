"""The second-best-path model: for each type, a CRF over the encoder's states."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from bioextract.baselines.mentions import paths
from bioextract.document import Span
from bioextract.encoders.kinds import Encoder
from bioextract.encoders.pieces import Batch, length_mask
from bioextract.encoders.states import select
from bioextract.entities.mentions import Mention, Node
from bioextract.schemas import merged_type

WIDTH = 256
Region = tuple[int, Span, bool]  # a chain, which is one type in one row; its tokens; second or not


class SecondBestPaths(nn.Module):
    def __init__(self, width: int, labels: Sequence[str]) -> None:
        super().__init__()
        self.labels = list(labels)
        self.hidden = nn.Linear(width, WIDTH)
        self.tags = nn.Linear(WIDTH, len(labels) * len(paths.TAGS))
        nn.init.zeros_(self.tags.bias)
        nn.init.constant_(self.tags.bias[paths.OUTSIDE :: len(paths.TAGS)], 5.0)

    def forward(self, tokens: Tensor) -> Tensor:
        """[rows * types, tokens, tags]"""
        scores: Tensor = self.tags(nn.functional.gelu(self.hidden(tokens)))
        return scores.view(*tokens.shape[:2], len(self.labels), -1).transpose(1, 2).flatten(0, 1)

    def loss(
        self, tokens: Tensor, counts: Tensor, gold: Sequence[Sequence[tuple[Node, str]]]
    ) -> Tensor:
        """Each level's path competes with all the others in its region, but for the barred one."""
        emissions = self(tokens)
        outermost: list[tuple[Region, list[Span]]] = []
        inner: list[tuple[Region, list[Span]]] = []
        for row, (mentions, count) in enumerate(zip(gold, counts.tolist(), strict=True)):
            for chain, label in enumerate(self.labels, row * len(self.labels)):
                spans = [node[:2] for node, own in mentions if own == label]
                for region, second, found in paths.gold_levels(spans, count):
                    (inner if second else outermost).append(((chain, region, second), found))
        # Apart, since a mention is far shorter than a sentence.
        losses = [-_log_likelihood(emissions, part).sum() for part in (outermost, inner) if part]
        return torch.stack(losses).sum()

    def find(self, encoder: Encoder, batch: Batch) -> list[list[Mention]]:
        """A mention's probability is its marginal in the region that it was found in."""
        emissions, types = self(encoder(batch).tokens), len(self.labels)
        counts = batch.token_counts.repeat_interleave(types)
        is_tagged = (emissions.argmax(-1) != paths.OUTSIDE) & length_mask(counts, emissions.size(1))
        found = [
            ((chain, region, second), span)
            for chain in is_tagged.any(1).nonzero().flatten().tolist()
            for region, second, spans in paths.decode(emissions[chain, : counts[chain]].tolist())
            for span in spans
        ]
        mentions: list[list[Mention]] = [[] for _ in batch.ids]
        for ((chain, *_), span), p in zip(found, marginals(emissions, found), strict=True):
            label = self.labels[chain % types]
            mentions[chain // types].append(Mention(Node(*span, merged_type(label)), label, p))
        return mentions


def marginals(emissions: Tensor, found: Sequence[tuple[Region, Span]]) -> list[float]:
    """The share of a region's probability that lies on the paths through a mention."""
    if not found:
        return []
    regions = [region for region, _ in found]
    before = [(chain, (first, span[0]), False) for (chain, (first, _), _), span in found]
    after = [(chain, (span[1], stop), False) for (chain, (_, stop), _), span in found]
    own = _path_scores(emissions, [((chain, span, False), [span]) for (chain, *_), span in found])
    left, right, total = _log_partition(emissions, [*before, *after, *regions]).view(3, -1)
    return torch.exp(left + own + right - total).clamp(max=1).tolist()


def _log_likelihood(emissions: Tensor, levels: Sequence[tuple[Region, list[Span]]]) -> Tensor:
    regions = [region for region, _ in levels]
    return _path_scores(emissions, levels) - _log_partition(emissions, regions)


def _cut(emissions: Tensor, regions: Sequence[Region]) -> tuple[Tensor, Tensor, Tensor]:
    """Each region's emissions from its own first token on, its length, and its `second`."""
    table = [(chain, *span, second) for chain, span, second in regions]
    chains, first, stop, second = torch.tensor(table, device=emissions.device).unbind(1)
    steps = torch.arange(int((stop - first).max()), device=emissions.device)
    tokens = (first[:, None] + steps).clamp(max=emissions.shape[1] - 1)
    return select(emissions, chains[:, None], tokens), stop - first, second.bool()


def _log_partition(emissions: Tensor, regions: Sequence[Region]) -> Tensor:
    return paths.log_partition(*_cut(emissions, regions))


def _path_scores(emissions: Tensor, levels: Sequence[tuple[Region, list[Span]]]) -> Tensor:
    cut, lengths, _ = _cut(emissions, [region for region, _ in levels])
    tags = torch.full(cut.shape[:2], paths.OUTSIDE)
    for row, ((_, region, _), mentions) in enumerate(levels):
        if mentions:
            tags[row, : region[1] - region[0]] = torch.tensor(paths.tags_of(region, mentions))
    scores = cut.gather(2, tags[..., None].to(cut.device))[..., 0]
    return (scores * length_mask(lengths, cut.shape[1])).sum(1)
