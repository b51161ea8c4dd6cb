"""A span classifier on the cached states of the stock multilingual encoder."""

import copy
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from bioextract.document import Document, Entity
from bioextract.encoders.dropout import Dropout
from bioextract.encoders.pieces import Batch, batches_by_length, length_mask, to_pieces
from bioextract.encoders.precision import choose_dtype, lower_precision
from bioextract.encoders.pretrained import load_pretrained
from bioextract.encoders.states import gather
from bioextract.entities.mentions import LIKELY, scored_mentions, select_mentions
from bioextract.entities.spans import SpanClassifier
from bioextract.scoring.counts import Tally, summed
from bioextract.scoring.exact import score_entities
from bioextract.text.segments import Segment, segment
from bioextract.training.span_loss import span_loss

CPU = torch.device("cpu")
SCHEMA = "shared"
BATCH_TOKENS = 500
RATE = 2e-3
DROPOUT = 0.2


@dataclass(frozen=True)
class Encoded:
    document: Document
    segments: list[Segment]
    states: list[Tensor]  # for each segment: [tokens, width]


def encoded(documents: Sequence[Document], encoder_name: str, cache: Path) -> list[Encoded]:
    """A token is its states in the middle layer and the last, standardised over the corpus."""
    segments = [segment(document).segments for document in documents]
    flat = [part for parts in segments for part in parts]
    if not cache.exists():
        partial = cache.with_suffix(".partial")
        torch.save(_states(flat, encoder_name), partial)
        partial.replace(cache)
    rows = iter(torch.load(cache).split([len(part.tokens) for part in flat]))
    return [
        Encoded(document, parts, [next(rows) for _ in parts])
        for document, parts in zip(documents, segments, strict=True)
    ]


@torch.no_grad()
def _states(segments: list[Segment], encoder_name: str) -> Tensor:
    config, encoder, tokenizer = load_pretrained(encoder_name)
    lower_precision(encoder.eval(), choose_dtype("auto", CPU))
    middle: list[Tensor] = []
    encoder.blocks[config.depth // 2 - 1].register_forward_hook(
        lambda *call: middle.append(call[2])
    )
    pieces = [to_pieces(part, tokenizer, config.positions) for part in segments]
    rows = {}
    for members in batches_by_length([len(own.ids) for own in pieces], 1000):
        batch = Batch.of([pieces[index] for index in members], CPU)
        both = torch.cat([encoder.read(batch), middle.pop()], -1)
        for index, tokens in zip(members, gather(both, batch.token_pieces).mean(2), strict=True):
            rows[index] = tokens[: len(segments[index].tokens)]
    states = torch.cat([rows[index] for index in range(len(segments))])
    return ((states - states.mean(0)) / states.std(0) / 2).half()


def _padded(states: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    tokens = pad_sequence(list(states), batch_first=True).float()
    return tokens, length_mask(torch.tensor([len(row) for row in states]), tokens.shape[1])


def fitted(
    corpus: Sequence[Encoded], labels: list[str], steps: int, start: SpanClassifier | None = None
) -> SpanClassifier:
    """A new classifier, or a copy of `start`, after that many steps on the corpus."""
    torch.manual_seed(1)
    generator = random.Random(1)
    sentences = [
        (states, _gold(item.document, part, labels))
        for item in corpus
        for part, states in zip(item.segments, item.states, strict=True)
    ]
    width = sentences[0][0].shape[1]
    head = copy.deepcopy(start) if start else SpanClassifier(width, {SCHEMA: labels})
    optimizer = torch.optim.AdamW(head.parameters(), RATE, (0.9, 0.98), fused=True)
    batches = batches_by_length([len(states) for states, _ in sentences], BATCH_TOKENS)
    epochs = range(steps // len(batches) + 1)
    order = [batch for _ in epochs for batch in generator.sample(batches, len(batches))]
    dropout = Dropout(DROPOUT)
    for step, members in enumerate(order[:steps]):
        tokens, is_token = _padded([sentences[index][0] for index in members])
        gold = [(row, *span) for row, index in enumerate(members) for span in sentences[index][1]]
        span_loss(head, head.view(dropout(tokens)), is_token, SCHEMA, gold)[0].backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
        optimizer.param_groups[0]["lr"] = RATE * min(1, (step + 1) / 20) * (1 - step / steps)
        optimizer.step()
        optimizer.zero_grad()
    return head


def _gold(document: Document, part: Segment, labels: list[str]) -> list[tuple[int, int, int]]:
    start, end = part.offsets(0, len(part.tokens))
    return [
        (tokens[0], tokens[1] - 1, labels.index(entity.type))
        for entity in document.entities or ()
        if entity.type in labels and not entity.spans and start <= entity.start < entity.end <= end
        if (tokens := part.cover((entity.start, entity.end)))
    ]


@torch.no_grad()
def tested(head: SpanClassifier, corpus: Sequence[Encoded], labels: list[str]) -> Tally:
    """At a probability of one half: a system with no labels in its target has no dev to tune on."""

    def tally(item: Encoded) -> Tally:
        tokens, is_token = _padded(item.states)
        rows = scored_mentions(head(head.view(tokens), is_token, SCHEMA), labels, len(tokens))
        found = tuple(
            Entity("", mention.label, *part.offsets(*mention.node[:2]))
            for part, row in zip(item.segments, rows, strict=True)
            for mention in select_mentions(m for m in row if m.probability >= LIKELY)
        )
        gold = tuple(entity for entity in item.document.entities or () if entity.type in labels)
        return score_entities(*(replace(item.document, entities=side) for side in (found, gold)))

    return summed(map(tally, corpus))
