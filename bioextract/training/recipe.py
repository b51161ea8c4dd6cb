"""A recipe: the TOML file that names the corpora, the encoder and the schedule."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from bioextract.architecture import (
    EVENT_POLICIES,
    FORESTS,
    MOST_TREES,
    NO_FOREST,
    RELATION_HEADS,
    ForestChoice,
)
from bioextract.document import LAYERS
from bioextract.errors import BioextractError
from bioextract.training.searn import INDEPENDENT, Searn
from bioextract.training.toml_tables import build, read_tables

FEWEST_PIECES = 100


@dataclass(frozen=True)
class Split:
    """Some documents. Paths are relative to the data folder."""

    SHORT_FOR: ClassVar[str] = "paths"  # a lone string in place of the table

    paths: list[str]
    only: str | None = None  # keep the documents in this list of ids (.txt), or in this corpus
    pmids: str | None = None  # each document's PMID: lines of "id PMID", or one PMID per document
    skip: int = 0  # leave out this many documents at the start
    take: int | None = None  # and then keep no more than this many


@dataclass(frozen=True)
class Corpus:
    name: str
    layers: list[str]  # what it annotates, and so all that it supervises
    train: Split
    schema: str | None = None
    dev: Split | None = None
    dev_share: float = 0.0  # without a dev split, this share of train becomes one
    test: Split | None = None  # never read but for its ids
    rate: float = 1.0  # how often an epoch shows a sentence
    background_rate: float | None = None  # the same, for one with no candidate relation or event
    without: list[str] = field(default_factory=list)  # labels, or TYPE:ROLE, to leave unlearned
    terms: str = ""
    citation: str = ""


@dataclass(frozen=True)
class HeldOut:
    """A reported split of a corpus that is not trained on."""

    name: str
    split: Split
    layers: list[str] = field(default_factory=lambda: list(LAYERS))


@dataclass(frozen=True)
class BiLSTMRecipe:
    width: int = 200  # of both directions together
    depth: int = 1
    dropout: float = 0.1
    words: int = 30_000  # that have a vector
    vectors: str | None = None  # a word2vec file; without one, they are learned


@dataclass(frozen=True)
class EncoderRecipe:
    name: str | None = None  # a Hugging Face encoder, or its folder
    model: str | None = None  # or a bioextract model to go on from
    bilstm: BiLSTMRecipe | None = None  # or a new BiLSTM
    frozen: bool = False  # with `model`: only relations and events learn, on cached states
    kept_pieces: int = 0  # of a multilingual vocabulary; 0 keeps them all
    added_words: int = 0
    vector_width: int = 0
    unlabelled: Split | None = None  # the text for those three; by default, that of the corpora


@dataclass(frozen=True)
class ForestRecipe(ForestChoice):
    parser: str | None = None  # a separate parser: a model, or a recipe to train first


@dataclass(frozen=True)
class RelationsRecipe:
    head: str = "reader"
    entity_loss: bool = False
    cues: bool = True


@dataclass(frozen=True)
class EventsRecipe:
    policy: str = "neural"
    # SEARN, for both policies
    beta: float = 0.3
    iterations: int = 12
    false_positives: float = 1.0
    false_negatives: float = 1.0
    # The neural policy
    roll_out_share: float = 0.0  # of its loss; the gold labels have the rest
    # The linear policy
    independent: bool = False  # the baseline: each stage learns alone, from the gold before it
    domains: bool = False  # feature augmentation, for abstracts and full papers
    rounds: int = 3
    aggressiveness: float = 0.01

    @property
    def searn(self) -> Searn:
        if self.independent:
            return INDEPENDENT
        return Searn(self.beta, self.iterations, self.false_positives, self.false_negatives)


@dataclass(frozen=True)
class Schedule:
    epochs: int = 5
    batch_pieces: int = 1000
    encoder_rate: float = 2e-4
    head_rate: float = 1.5e-3
    warmup: float = 0.05
    state_dropout: float = 0.0  # on the cached states of a frozen encoder
    seed: int = 1
    lanes: int = 1  # batches in training at once on a CPU; above 1, a run is not repeatable
    dev_characters: int = 40_000  # per corpus after each epoch; calibration reads them all
    loss_weights: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Recipe:
    encoder: EncoderRecipe
    corpus: list[Corpus]
    forest: ForestRecipe = ForestRecipe()
    relations: RelationsRecipe = RelationsRecipe()
    events: EventsRecipe = EventsRecipe()
    training: Schedule = Schedule()
    held_out: list[HeldOut] = field(default_factory=list)
    description: str = ""
    # Which schema speaks for each type of entity, and for relations and events, by default.
    default: dict[str, str] = field(default_factory=dict)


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
    _check_events(recipe)
    if not (recipe.corpus and schedule.epochs and schedule.batch_pieces):
        raise ValueError("it needs a corpus, an epoch and a batch size")
    if len({corpus.name for corpus in recipe.corpus}) < len(recipe.corpus):
        raise ValueError("two corpora have the same name")
    layers = [layer for corpus in recipe.corpus for layer in corpus.layers]
    layers += [layer for held in recipe.held_out for layer in held.layers]
    for layer in {*layers, *schedule.loss_weights} - set(LAYERS):
        raise ValueError(f"unknown layer {layer!r}; the layers are {', '.join(LAYERS)}")
    for corpus in recipe.corpus:
        if corpus.schema is None and corpus.layers != ["syntax"]:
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
    if encoder.frozen and (not encoder.model or layers - {"relations", "events"}):
        raise ValueError("a frozen encoder is a model's, and only relations and events train on it")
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
    tasks = {(corpus.schema, *corpus.layers) for corpus in recipe.corpus}
    if not recipe.encoder.frozen or len(tasks) > 1 or any(t[1:] != ("events",) for t in tasks):
        raise ValueError("the linear policy learns the events of one schema, on a frozen model")
    if events.roll_out_share:
        raise ValueError("events.roll_out_share is the neural policy's")
