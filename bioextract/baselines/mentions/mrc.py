"""Machine reading comprehension (Li et al. 2020): one pass of the encoder for each type.

The encoder reads `[CLS] query [SEP] sentence [SEP]`. The start, end and match classifiers are those
of a span classifier with one answer. All types share them, so only the query tells types apart.
"""

from collections.abc import Sequence
from dataclasses import replace

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from bioextract.encoders.kinds import Encoder
from bioextract.encoders.pieces import Batch, length_mask
from bioextract.encoders.states import from_pieces
from bioextract.encoders.transformer import Transformer
from bioextract.entities.mentions import Mention, scored_mentions
from bioextract.entities.spans import WIDTH, SpanClassifier

LONGEST_QUERY = 96  # pieces
ANSWER = "answer"


class MachineReader(nn.Module):
    queries: Tensor  # [types, LONGEST_QUERY]
    lengths: Tensor  # [types]

    def __init__(self, width: int, labels: Sequence[str]) -> None:
        super().__init__()
        self.labels = list(labels)
        self.spans = SpanClassifier(width, {ANSWER: [ANSWER]})
        # Li et al. leave it to attention to bring the query to each token. That takes more steps
        # than a CPU affords, so the query's mean state also scales the classifiers' inputs.
        self.gate = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * WIDTH))
        self.register_buffer("queries", torch.zeros(len(labels), LONGEST_QUERY, dtype=torch.long))
        self.register_buffer("lengths", torch.zeros(len(labels), dtype=torch.long))

    @property
    def query_lengths(self) -> list[int]:
        return self.lengths.tolist()

    def set_queries(self, queries: dict[str, str], tokenizer: Tokenizer) -> None:
        for index, label in enumerate(self.labels):
            *opening, separator = tokenizer.encode(queries[label]).ids
            ids = [*opening[: LONGEST_QUERY - 1], separator]
            self.queries[index, : len(ids)] = torch.tensor(ids)
            self.lengths[index] = len(ids)

    def asked(self, batch: Batch, types: Tensor) -> Batch:
        """The batch with the query of each row's type in the place of its [CLS]."""
        shift = self.lengths[types, None] - 1
        counts = batch.piece_counts + shift[:, 0]
        positions = torch.arange(int(counts.max()), device=counts.device)
        query = self.queries[types][:, positions.clamp(max=LONGEST_QUERY - 1)]
        source = (positions - shift).clamp(0, batch.ids.shape[1] - 1)
        return replace(
            batch,
            ids=query.where(positions <= shift, batch.ids.gather(1, source)),
            piece_shapes=batch.piece_shapes.gather(1, source),  # a query's are those of [CLS]
            token_pieces=batch.token_pieces + shift[..., None],
            word_pieces=batch.word_pieces + shift[..., None],
            piece_counts=counts,
        )

    def read(self, encoder: Encoder, batch: Batch, types: Tensor) -> tuple[Tensor, Tensor]:
        """The states of each row's tokens, and the mean state of its query."""
        assert isinstance(encoder, Transformer)
        batch = self.asked(batch, types)
        pieces = encoder.read(batch)
        in_query = length_mask(self.lengths[types], pieces.shape[1])[..., None]
        query = (pieces * in_query).sum(1) / in_query.sum(1)
        return from_pieces(pieces, batch, encoder.token_shapes).tokens, query

    def view(self, tokens: Tensor, query: Tensor) -> Tensor:
        scales: Tensor = 1 + self.gate(query)
        return self.spans.view(tokens) * scales[:, None]

    def find(self, encoder: Encoder, batch: Batch) -> list[list[Mention]]:
        mentions: list[list[Mention]] = [[] for _ in batch.ids]
        for index, label in enumerate(self.labels):
            types = torch.full_like(batch.token_counts, index)
            views = self.view(*self.read(encoder, batch, types))
            scores = self.spans(views, length_mask(batch.token_counts, views.shape[1]), ANSWER)
            for row, found in enumerate(scored_mentions(scores, [label], len(views))):
                mentions[row] += found
        return mentions
