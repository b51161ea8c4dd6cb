"""The loss of each layer on one batch, summed over the rows that are annotated for it."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

from bioextract.encoders.pieces import Batch, length_mask
from bioextract.encoders.states import States, select
from bioextract.entities.mentions import likely_nodes
from bioextract.inventory import Inventory
from bioextract.network import Network
from bioextract.syntax.biaffine import BiaffineParser, Parse
from bioextract.syntax.forest import Forest, grow
from bioextract.training.criteria import categorical, summed
from bioextract.training.event_losses import RollOuts
from bioextract.training.examples import Example, TreeTarget
from bioextract.training.reader_losses import Guesses, reader_losses
from bioextract.training.span_loss import span_loss


def layer_losses(
    network: Network,
    inventory: Inventory,
    batch: Batch,
    states: States,
    examples: Sequence[Example],
    forest: Forest | None,  # from a separate parser
    roll_outs: RollOuts | None,
) -> dict[str, Tensor]:
    losses: dict[str, list[Tensor]] = {}
    has_readers = any(example.relations or example.events for example in examples)
    if (parser := network.parser) is not None:
        parse = parser(states.words, batch.word_counts)
        if trees := {row: example.tree for row, example in enumerate(examples) if example.tree}:
            losses["syntax"] = [_syntax(parser, parse, states, trees, inventory)]
        if has_readers and network.grn is not None:
            forest = grow(parser, parse, network.architecture.forest)
    losses["entities"], guesses = _entities(network, inventory, batch, states, examples)
    if not has_readers:
        return summed(losses)
    context = network.context(batch, states, forest or Forest.empty(batch.ids.device))
    return summed(losses) | reader_losses(network, context, examples, guesses, roll_outs)


def _syntax(
    parser: BiaffineParser,
    parse: Parse,
    states: States,
    trees: dict[int, TreeTarget],
    inventory: Inventory,
) -> Tensor:
    arcs = [(row, word, h + 1) for row, tree in trees.items() for word, h in enumerate(tree.heads)]
    rows, words, heads = torch.tensor(arcs, device=parse.arcs.device).unbind(1)
    labels = [inventory.arcs.index(label) for tree in trees.values() for label in tree.labels]
    tags = [inventory.tags.index(tag) for tree in trees.values() for tag in tree.tags]
    return (
        -parse.arcs[rows, words, heads].sum()
        + categorical(parser.labels(parse, rows, heads, words), labels)
        + categorical(parser.tagger(select(states.words, rows, words)), tags) / 2
    )


def _entities(
    network: Network,
    inventory: Inventory,
    batch: Batch,
    states: States,
    examples: Sequence[Example],
) -> tuple[list[Tensor], Guesses]:
    losses: list[Tensor] = []
    guesses: Guesses = defaultdict(list)
    if not inventory.entities:
        return losses, guesses
    views = network.spans.view(states.tokens)
    is_token = length_mask(batch.token_counts, views.shape[1])
    for schema, labels in inventory.entities.items():
        rows = [row for row, example in enumerate(examples) if schema in example.mentions]
        if not rows:
            continue
        gold = [
            (index, node.first, node.stop - 1, labels.index(label))
            for index, row in enumerate(rows)
            for node, label in examples[row].mentions[schema]
        ]
        loss, scores = span_loss(network.spans, views[rows], is_token[rows], schema, gold)
        losses.append(loss)
        if schema in inventory.relations or schema in inventory.events:
            likely = likely_nodes(scores, labels, len(rows))
            guesses |= {(schema, row): nodes for row, nodes in zip(rows, likely, strict=True)}
    return losses, guesses
