"""What is computed for an example once, since no step changes it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from bioextract.encoders.pieces import Batch, Pieces, batches_by_length, length_mask
from bioextract.encoders.states import States
from bioextract.entities.mentions import Node, likely_nodes
from bioextract.model import Model
from bioextract.pipeline import BATCH_PIECES
from bioextract.relations.reader import Context
from bioextract.syntax.forest import FAR, Forest, grow
from bioextract.text.segments import Segment
from bioextract.training.examples import Example


class Cached(NamedTuple):
    """What a frozen model makes of one segment."""

    tokens: Tensor  # [tokens, width], in fp16
    hops: Tensor  # [words, words], in bytes
    guesses: dict[str, list[Node]]  # its mentions, by schema


class Inputs(NamedTuple):
    pieces: Pieces
    forest: Forest | None = None  # from a separate parser
    cached: Cached | None = None


@torch.no_grad()
def prepare_inputs(
    model: Model, examples: Sequence[Example], frozen: bool, device: torch.device
) -> list[Inputs]:
    model.to(device).network.eval()
    inputs = [Inputs(model.pieces(example.segment)) for example in examples]
    if parser := model.separate_parser:
        pieces = [parser.pieces(example.segment) for example in examples]
        for members, batch, states in _encoded(parser, pieces, device):
            forests = _forest(model, batch, states).by_row(len(members))
            for index, forest in zip(members, forests, strict=True):
                inputs[index] = inputs[index]._replace(forest=forest)
    if frozen:
        for members, batch, states in _encoded(model, [item.pieces for item in inputs], device):
            given = given_forest([inputs[index] for index in members], device)
            context = model.network.context(batch, states, given or _forest(model, batch, states))
            guesses = _guesses(model, batch, states)
            for row, index in enumerate(members):
                tokens, words = int(batch.token_counts[row]), int(batch.word_counts[row])
                cached = Cached(
                    context.tokens[row, :tokens].to("cpu", torch.half),
                    context.hops[row, :words, :words].to("cpu", torch.uint8),
                    {schema: found[row] for schema, found in guesses.items()},
                )
                inputs[index] = inputs[index]._replace(cached=cached)
    return inputs


def parsed_batches(
    model: Model, parts: Sequence[Segment], device: torch.device
) -> Iterator[tuple[list[int], Batch, States, Forest]]:
    """The segments by length, with the states and the forests that a default run gives them."""
    for members, batch, states in _encoded(model, list(map(model.pieces, parts)), device):
        read, seen = batch, states
        if parser := model.separate_parser:
            read = Batch.of([parser.pieces(parts[index]) for index in members], device)
            seen = parser.network.encoder(read)
        yield members, batch, states, _forest(model, read, seen)


def _encoded(
    model: Model, pieces: Sequence[Pieces], device: torch.device
) -> Iterator[tuple[list[int], Batch, States]]:
    for members in batches_by_length([len(p.ids) for p in pieces], BATCH_PIECES[device.type]):
        batch = Batch.of([pieces[index] for index in members], device)
        yield members, batch, model.network.encoder(batch)


def _forest(model: Model, batch: Batch, states: States) -> Forest:
    """`states` are those of the encoder that the parser reads."""
    parser = model.parsing.network.parser
    if parser is None:
        return Forest.empty(batch.ids.device)
    return grow(
        parser, parser(states.words, batch.word_counts), model.card.architecture.grown_forest
    )


def _guesses(model: Model, batch: Batch, states: States) -> dict[str, list[list[Node]]]:
    spans, inventory = model.network.spans, model.card.inventory
    views = spans.view(states.tokens)
    is_token = length_mask(batch.token_counts, views.shape[1])
    return {
        schema: likely_nodes(spans(views, is_token, schema), labels, len(views))
        for schema, labels in inventory.entities.items()
        if schema in inventory.relations or schema in inventory.events
    }


def given_forest(inputs: Sequence[Inputs], device: torch.device) -> Forest | None:
    forests = [item.forest for item in inputs if item.forest is not None]
    return Forest.joined(forests, device) if forests else None


def cached_context(cached: Sequence[Cached], batch: Batch) -> Context:
    words = batch.word_pieces.shape[1]
    hops = torch.full((len(cached), words, words), FAR)
    for row, item in zip(hops, cached, strict=True):
        row[: len(item.hops), : len(item.hops)] = item.hops
    tokens = pad_sequence([item.tokens for item in cached], batch_first=True)
    device = batch.ids.device
    return Context(tokens.to(device).float(), batch.token_word, batch.token_counts, hops.to(device))
