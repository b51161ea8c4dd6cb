"""The model that a run starts from, and what its card says before any training."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from bioextract.architecture import Architecture, ForestChoice
from bioextract.card import Card, find_model
from bioextract.encoders.transformer import Transformer
from bioextract.errors import BioextractError
from bioextract.inventory import Inventory
from bioextract.model import Model, load_model
from bioextract.network import Network
from bioextract.schemas import SCHEMAS, merged_type
from bioextract.text.scripts import common_scripts
from bioextract.training.continuation import continued_model, without_discourse
from bioextract.training.corpora import LoadedCorpus
from bioextract.training.new_encoder import bilstm_encoder, domain_encoder
from bioextract.training.recipe import Recipe


def initial_model(
    recipe: Recipe,
    corpora: list[LoadedCorpus],
    inventory: Inventory,
    parser: Model | None,
    data: Path,
    work: Path,
    say: Callable[[str], None],
) -> Model:
    if not (inventory.arcs or inventory.schemas):
        raise BioextractError("the corpora hold no annotation of the layers that the recipe names")
    if recipe.encoder.model:
        old = earlier_model(recipe)
        model = continued_model(old, inventory, recipe.encoder.frozen, recipe.entities.head)
    else:
        if parser:
            if parser.network.parser is None:
                raise BioextractError(f"the model {recipe.forest.parser} has no parser of its own")
            known = parser.card.inventory
            inventory = replace(inventory, tags=known.tags, arcs=known.arcs)
        build = bilstm_encoder if recipe.encoder.bilstm else domain_encoder
        config, encoder, tokenizer = build(recipe, corpora, data, work, say)
        shape = _architecture(recipe, separate_parser=parser is not None)
        inherited = parser.card.corpora if parser else []
        card = Card(asdict(config), inventory, {}, corpora=inherited, architecture=shape)
        model = Model(card, tokenizer, Network(encoder, inventory, shape), parser)
    if depth := recipe.encoder.frozen_layers:
        if not isinstance(model.network.encoder, Transformer):
            raise BioextractError("encoder.frozen_layers is for a transformer")
        model.network.encoder.freeze_below(depth)
    return replace(model, card=described(model.card, recipe, corpora))


def earlier_model(recipe: Recipe) -> Model:
    """Its discourse layer stays only on a frozen encoder, and if the recipe trains no new one."""
    name = recipe.encoder.model
    assert name is not None
    model = load_model(find_model(name))
    if model.linear_policy:
        raise BioextractError(f"{name} has a linear event policy; go on from the model under it")
    is_replaced = any("discourse" in corpus.layers for corpus in recipe.corpus)
    return model if recipe.encoder.frozen and not is_replaced else without_discourse(model)


def _architecture(recipe: Recipe, separate_parser: bool) -> Architecture:
    forest, relations = recipe.forest, recipe.relations
    choice = ForestChoice(forest.kind, forest.gamma, forest.k, forest.weighted)
    shape = Architecture(choice, separate_parser, relations.head, relations.entity_loss)
    return replace(shape, cues=relations.cues, entity_head=recipe.entities.head)


def described(card: Card, recipe: Recipe, corpora: list[LoadedCorpus]) -> Card:
    """A model's corpora include those behind the model or the parser that it builds on."""
    sources = {source["name"]: source for source in card.corpora}
    for loaded in corpora:
        corpus = loaded.corpus
        earlier = sources.get(corpus.name, {"layers": [], "documents": 0})
        sources[corpus.name] = {
            "name": corpus.name,
            "layers": list(dict.fromkeys(earlier["layers"] + corpus.layers)),
            "terms": corpus.terms,
            "citation": corpus.citation,
            "documents": max(earlier["documents"], loaded.documents),
        }
    default = card.default | recipe.default if recipe.default else _default(card, recipe)
    scripts = common_scripts(d.text for loaded in corpora for d, _ in loaded.train)
    return replace(
        card,
        default=default,
        description=recipe.description,
        corpora=list(sources.values()),
        scripts=list(dict.fromkeys(card.scripts + scripts)),
    )


def _default(card: Card, recipe: Recipe) -> dict[str, str]:
    """The first corpus that has a type or a layer speaks for it.

    A lone schema of mentions keeps its own labels, unless they are a built-in one's.
    """
    default, entities = dict(card.default), card.inventory.entities
    for schema in filter(None, (corpus.schema for corpus in recipe.corpus)):
        is_mapped = schema in SCHEMAS and SCHEMAS[schema].entities
        for layer, labels in card.inventory.labels(schema).items():
            is_merged = layer == "entities" and (is_mapped or len(entities) > 1)
            for key in map(merged_type, labels) if is_merged else [layer]:
                default.setdefault(key, schema)
    return default
