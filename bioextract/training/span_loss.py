"""The loss of a span classifier: on each token's boundaries, and on each candidate's types."""

from collections.abc import Sequence

import torch
from torch import Tensor

from bioextract.entities.spans import SpanClassifier, SpanScores
from bioextract.training.criteria import binary

GoldSpans = Sequence[tuple[int, int, int, int]]  # row, first token, last token, type


def span_loss(
    spans: SpanClassifier, views: Tensor, is_token: Tensor, schema: str, gold: GoldSpans
) -> tuple[Tensor, SpanScores]:
    rows, first, last, kinds = torch.tensor(gold, device=views.device).long().view(-1, 4).unbind(1)
    edges = is_token.new_zeros(*is_token.shape, 2)
    edges[rows, first, 0] = edges[rows, last, 1] = True
    scores: SpanScores = spans(views, is_token, schema, edges)

    candidates = rows.new_full((*is_token.shape, is_token.shape[1]), -1)
    candidates[scores.spans.unbind(1)] = torch.arange(len(scores.spans), device=views.device)
    places = candidates[rows, first, last]  # none for a mention that is too long
    is_gold = torch.zeros_like(scores.logits)
    is_gold[places[places >= 0], kinds[places >= 0]] = 1
    loss = binary(scores.boundaries[is_token], edges[is_token]) / 2 + binary(scores.logits, is_gold)
    return loss, scores
