"""The weights that a run starts from: a pretrained encoder, or an earlier model."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import nn

from bioextract.card import Card, find_model
from bioextract.encoders.pretrained import load_pretrained
from bioextract.encoders.transformer import Transformer, TransformerConfig
from bioextract.inventory import Inventory
from bioextract.model import Model, load_model
from bioextract.network import Network
from bioextract.text.markup import plain_text
from bioextract.training import vocabulary
from bioextract.training.corpora import LoadedCorpus, read_split
from bioextract.training.recipe import Recipe


def domain_encoder(
    recipe: Recipe, corpora: list[LoadedCorpus], data: Path, work: Path, say: Callable[[str], None]
) -> tuple[TransformerConfig, Transformer, Tokenizer]:
    """The grown tokenizer and the vectors are kept in `work`: a resumed run needs the same ones."""
    plan = recipe.encoder
    assert plan.name is not None
    folder = data / plan.name
    config, encoder, stock = load_pretrained(folder if folder.is_dir() else plan.name)
    config = replace(config, source=plan.name)
    vocabulary.spell_out_greek(stock)
    if not (plan.added_words or plan.vector_width):
        return config, encoder, stock

    tokenizer_file, vectors_file = work / "tokenizer.json", work / "vectors.safetensors"
    if not tokenizer_file.exists():
        documents = [document for loaded in corpora for document, _ in loaded.train]
        if plan.unlabelled:
            documents = read_split(plan.unlabelled, data, ())
        texts = [plain_text(text).text for text in dict.fromkeys(d.text for d in documents)]
        say(f"Fitting the vocabulary to {len(texts):,} texts")
        grown = stock
        if plan.added_words:
            grown = vocabulary.with_domain_words(stock, texts, plan.added_words)
        if plan.vector_width:
            seed = recipe.training.seed
            learned = vocabulary.skip_gram_vectors(grown, texts, plan.vector_width, seed)
            save_file({"vectors": learned}, vectors_file)
        grown.save(str(work / "tokenizer.partial"), pretty=False)
        (work / "tokenizer.partial").replace(tokenizer_file)

    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    vectors = load_file(vectors_file)["vectors"] if plan.vector_width else None
    table = vocabulary.grown_table(encoder.state_dict()["pieces.weight"], stock, tokenizer, vectors)
    if vectors is None:
        encoder.pieces = nn.Embedding.from_pretrained(table)
    else:
        encoder.pieces = vocabulary.DomainEmbedding(table[: len(vectors)], vectors)
        table = table[: len(vectors)]
    return replace(config, vocabulary=len(table)), encoder, tokenizer


def continued_model(name: str, inventory: Inventory) -> Model:
    """An earlier model with this run's labels. Only the parts whose labels differ start afresh."""
    old = load_model(find_model(name))
    old.network.encoder.pieces.requires_grad_(False)
    before = old.card.inventory
    if not inventory.arcs:  # the readers need forests, even if no treebank is trained on
        inventory = replace(inventory, tags=before.tags, arcs=before.arcs)
    network = Network(old.network.encoder, inventory)
    changed = tuple(_changed_parts(before, inventory))
    weights = network.state_dict()
    for key, tensor in old.network.state_dict().items():
        if key in weights and not key.startswith(changed):
            weights[key] = tensor
    network.load_state_dict(weights)
    card = Card(old.card.encoder, inventory, {}, corpora=old.card.corpora)
    return Model(card, old.tokenizer, network)


def _changed_parts(before: Inventory, after: Inventory) -> Iterator[str]:
    """The prefixes of the weights whose rows would stand for other labels."""
    if before.tags != after.tags:
        yield "parser.tagger."
    if before.arcs != after.arcs:
        yield from ("parser.label_", "grn.upward.", "grn.downward.")
    for schema, labels in after.entities.items():
        if before.entities.get(schema) != labels:
            yield f"spans.types.{schema}."
    for schema, relations in after.relations.items():
        if before.relations.get(schema) != relations:
            yield f"relations.types.{schema}."
    if before.related_types != after.related_types:
        yield from ("relations.reader.marks.", "relations.reader.kinds.")
    for schema, events in after.events.items():
        old = before.events.get(schema)
        if old and (old.types, old.entity_types) != (events.types, events.entity_types):
            for part in ("trigger_types", "reader.marks", "reader.kinds"):
                yield f"events.{schema}.{part}."
