"""Loading a recipe, and refusing one whose parts do not fit together."""

from pathlib import Path

from bioextract.architecture import (
    ENTITY_HEADS,
    EVENT_POLICIES,
    FORESTS,
    MOST_TREES,
    NO_FOREST,
    RELATION_HEADS,
)
from bioextract.document import LAYERS
from bioextract.errors import BioextractError
from bioextract.training.recipe import EntitiesRecipe, ForestRecipe, Recipe, RelationsRecipe
from bioextract.training.searn import Searn
from bioextract.training.toml_tables import build, read_tables

FEWEST_PIECES = 100
QUERIES = ("keyword", "components", "contextual", "lexical")


def load_recipe(path: Path) -> Recipe:
    try:
        recipe: Recipe = build(Recipe, read_tables(path), "")
        _check(recipe)
    except (OSError, ValueError) as error:
        raise BioextractError(f"bad recipe {path}: {error}") from error
    return recipe


def _check(recipe: Recipe) -> None:
    schedule = recipe.training
    _check_encoder(recipe)
    _check_architecture(recipe)
    _check_entities(recipe)
    _check_events(recipe)
    if not (
        recipe.corpus and schedule.epochs and recipe.discourse.epochs and schedule.batch_pieces
    ):
        raise ValueError("it needs a corpus, an epoch and a batch size")
    if len({corpus.name for corpus in recipe.corpus}) < len(recipe.corpus):
        raise ValueError("two corpora have the same name")
    layers = [layer for corpus in recipe.corpus for layer in corpus.layers]
    layers += [layer for held in recipe.held_out for layer in held.layers]
    for layer in {*layers, *schedule.loss_weights} - set(LAYERS):
        raise ValueError(f"unknown layer {layer!r}; the layers are {', '.join(LAYERS)}")
    for corpus in recipe.corpus:
        if corpus.schema is None and set(corpus.layers) - {"syntax", "discourse"}:
            raise ValueError(f"the corpus {corpus.name} needs a schema: a name for its labels")
    trained = {corpus.schema for corpus in recipe.corpus}
    for schema in () if recipe.encoder.frozen else set(recipe.default.values()) - trained:
        raise ValueError(f"default names the schema {schema!r}, which no corpus has")


def _check_encoder(recipe: Recipe) -> None:
    encoder, bilstm = recipe.encoder, recipe.encoder.bilstm
    if sum(part is not None for part in (encoder.name, encoder.model, bilstm)) != 1:
        raise ValueError("give the encoder exactly one of name, model and bilstm")
    if encoder.model and (encoder.kept_pieces or encoder.added_words or encoder.vector_width):
        raise ValueError(
            "a model's vocabulary is settled: leave out kept_pieces, added_words and vector_width"
        )
    if encoder.kept_pieces and (bilstm or encoder.kept_pieces < FEWEST_PIECES):
        raise ValueError(f"kept_pieces is for a pretrained encoder, and at least {FEWEST_PIECES}")
    if bilstm and not (bilstm.vectors or encoder.vector_width):
        raise ValueError("a BiLSTM needs a file of vectors, or a vector_width to learn them")
    if bilstm and (bilstm.width % 2 or bilstm.dropout >= 1 or 0 in (bilstm.width, bilstm.depth)):
        raise ValueError("a BiLSTM needs an even width, a layer, and a dropout below 1")
    layers = {layer for corpus in recipe.corpus for layer in corpus.layers}
    if encoder.frozen and (not encoder.model or layers - {"relations", "events", "discourse"}):
        raise ValueError(
            "a frozen encoder is a model's, and only relations, events and discourse train on it"
        )
    if layers == {"discourse"} and not encoder.frozen:
        raise ValueError("discourse does not train an encoder: name a model, and set frozen = true")
    if (dropout := recipe.training.state_dropout) and (dropout >= 1 or not encoder.frozen):
        raise ValueError("training.state_dropout must lie below 1, and needs a frozen encoder")


def _check_architecture(recipe: Recipe) -> None:
    forest, relations = recipe.forest, recipe.relations
    if recipe.encoder.model and (forest, relations) != (ForestRecipe(), RelationsRecipe()):
        raise ValueError("a model's forest and relation head are settled: leave out both tables")
    if forest.kind not in (*FORESTS, NO_FOREST):
        raise ValueError(f"forest.kind must be one of {', '.join(FORESTS)} or {NO_FOREST}")
    if not (0 < forest.gamma < 1 and 1 <= forest.k <= MOST_TREES):
        raise ValueError(f"forest.gamma must lie between 0 and 1, and k from 1 to {MOST_TREES}")
    if forest.parser and any("syntax" in corpus.layers for corpus in recipe.corpus):
        raise ValueError("a separate parser does not learn: leave out the treebank, or the parser")
    if relations.head not in RELATION_HEADS:
        raise ValueError(f"relations.head must be one of {', '.join(RELATION_HEADS)}")
    if relations.entity_loss and relations.head != "pooled":
        raise ValueError("entity_loss is the pooled head's; give the corpus an entities layer")


def _check_entities(recipe: Recipe) -> None:
    entities = recipe.entities
    if entities.head not in ENTITY_HEADS:
        raise ValueError(f"entities.head must be one of {', '.join(ENTITY_HEADS)}")
    if entities.query not in QUERIES:
        raise ValueError(f"entities.query must be one of {', '.join(QUERIES)}")
    if not entities.components or not 0 < entities.unanswered_rate <= 1:
        raise ValueError("entities.components must be above 0, and unanswered_rate a share above 0")
    if entities.head != "mrc" and entities != EntitiesRecipe(entities.head):
        raise ValueError('the settings of queries need entities.head = "mrc"')
    if entities.head != "spans" and not _learns_only("entities", recipe):
        raise ValueError(f"the {entities.head} head learns the entities of one schema, and no more")


def _check_events(recipe: Recipe) -> None:
    events = recipe.events
    if events.policy not in EVENT_POLICIES:
        raise ValueError(f"events.policy must be one of {', '.join(EVENT_POLICIES)}")
    if not 0 < events.beta <= 1 or events.roll_out_share > 1:
        raise ValueError("events.beta must lie above 0, and it and roll_out_share at 1 or below")
    for name in ("iterations", "false_positives", "false_negatives", "rounds", "aggressiveness"):
        if not getattr(events, name):
            raise ValueError(f"events.{name} must be above 0")
    if events.policy == "neural":
        if events.independent or events.domains:
            raise ValueError('independent and domains need events.policy = "linear"')
        if not events.roll_out_share and events.searn != Searn():
            raise ValueError("SEARN's settings need an events.roll_out_share, or the linear policy")
        return
    if not (recipe.encoder.frozen and _learns_only("events", recipe)):
        raise ValueError("the linear policy learns the events of one schema, on a frozen model")
    if events.roll_out_share:
        raise ValueError("events.roll_out_share is the neural policy's")


def _learns_only(layer: str, recipe: Recipe) -> bool:
    """Whether the recipe has that one layer, in one schema."""
    schemas = {corpus.schema for corpus in recipe.corpus}
    return len(schemas) == 1 and all(corpus.layers == [layer] for corpus in recipe.corpus)
