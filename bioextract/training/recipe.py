"""A recipe: the TOML file that names the corpora, the encoder and the schedule."""

from dataclasses import dataclass, field
from typing import ClassVar

from bioextract.architecture import (
    ForestChoice,
)
from bioextract.document import LAYERS
from bioextract.training.searn import INDEPENDENT, Searn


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
    types: list[str] = field(default_factory=list)  # the entity types to learn; by default, all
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
    frozen: bool = False  # with `model`: the layers above the mentions learn, on cached states
    frozen_layers: int = 0  # of a transformer that learns: this many at the bottom do not
    kept_pieces: int = 0  # of a multilingual vocabulary; 0 keeps them all
    added_words: int = 0
    vector_width: int = 0
    unlabelled: Split | None = None  # the text for those three; by default, that of the corpora


@dataclass(frozen=True)
class ForestRecipe(ForestChoice):
    parser: str | None = None  # a separate parser: a model, or a recipe to train first


@dataclass(frozen=True)
class EntitiesRecipe:
    head: str = "spans"
    # MRC
    query: str = "components"
    components: int = 5
    unanswered_rate: float = 1.0  # the share that an epoch shows of the queries with no answer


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
class DiscourseRecipe:
    """The layer trains last, on cached states, by a schedule of its own."""

    epochs: int = 12
    rate: float = 2e-3
    sections: bool = True  # whether a sentence's kind of section is a feature
    refit: bool = False  # once it is calibrated, train it again on train and dev together
    synonyms: dict[str, list[str]] = field(default_factory=dict)  # of the corpus's connectives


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
    entities: EntitiesRecipe = EntitiesRecipe()
    relations: RelationsRecipe = RelationsRecipe()
    events: EventsRecipe = EventsRecipe()
    discourse: DiscourseRecipe = field(default_factory=DiscourseRecipe)
    training: Schedule = Schedule()
    held_out: list[HeldOut] = field(default_factory=list)
    description: str = ""
    # Which schema speaks for each type of entity, and for relations and events, by default.
    default: dict[str, str] = field(default_factory=dict)
