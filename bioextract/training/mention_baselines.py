"""What training needs for the MRC and second-best-path models, beyond what the span model does."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from bioextract.baselines.mentions.mrc import ANSWER, MachineReader
from bioextract.encoders.pieces import Batch, length_mask
from bioextract.encoders.precision import mixed_precision
from bioextract.encoders.transformer import Transformer
from bioextract.errors import BioextractError
from bioextract.model import Model
from bioextract.network import Network
from bioextract.text.scripts import common_scripts
from bioextract.text.segments import MOST_TOKENS
from bioextract.training.examples import Example
from bioextract.training.recipe import EntitiesRecipe
from bioextract.training.span_loss import span_loss


def with_questions(
    model: Model, examples: Sequence[Example], plan: EntitiesRecipe
) -> tuple[Model, list[Example]]:
    """An MRC model with its queries, and each sentence once for each type."""
    from bioextract.baselines.mentions.queries import query

    reader, card = model.network.baseline, model.card
    assert isinstance(reader, MachineReader)
    if not isinstance(model.network.encoder, Transformer):
        raise BioextractError("MRC needs a transformer")
    [schema] = card.inventory.entities
    scripts = common_scripts(example.segment.text for example in examples)
    language = "ru" if scripts[:1] == ["Cyrillic"] else "en"
    queries, questions = {}, []
    for index, label in enumerate(reader.labels):
        sentences = []
        for example in examples:
            answers = [(node, own) for node, own in example.mentions[schema] if own == label]
            rate = example.rate * (1 if answers else plan.unanswered_rate)
            questions.append(Example(example.segment, rate, None, {schema: answers}, query=index))
            sentences.append((example.segment, [node for node, _ in answers]))
        queries[label] = query(plan.query, label, sentences, plan.components, language)
    reader.set_queries(queries, model.tokenizer)
    if model.most_pieces < MOST_TOKENS + 2:
        raise BioextractError("the encoder reads too few pieces for a sentence and its query")
    return replace(model, card=replace(card, queries=queries)), questions


def baseline_loss(network: Network, batch: Batch, examples: Sequence[Example]) -> Tensor:
    head, device = network.baseline, batch.ids.device
    assert head is not None
    gold = [mentions for example in examples for mentions in example.mentions.values()]
    if not isinstance(head, MachineReader):
        with mixed_precision(network.encoder, device):
            tokens = network.encoder(batch).tokens
        return head.loss(tokens, batch.token_counts, gold)
    types = torch.tensor([example.query for example in examples], device=device)
    with mixed_precision(network.encoder, device):
        states = head.read(network.encoder, batch, types)
    views = head.view(*states)
    answers = [(row, n.first, n.stop - 1, 0) for row, own in enumerate(gold) for n, _ in own]
    is_token = length_mask(batch.token_counts, views.shape[1])
    return span_loss(head.spans, views, is_token, ANSWER, answers)[0]
