"""A recipe: the TOML file that names the corpora, the encoder and the schedule."""

import tomllib
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from bioextract.document import LAYERS
from bioextract.errors import BioextractError


@dataclass(frozen=True)
class Split:
    """Some documents. Paths are relative to the data folder."""

    paths: list[str]
    only: str | None = None  # keep the documents in this list of ids (.txt), or in this corpus
    pmids: str | None = None  # each document's PMID: lines of "id PMID", or one PMID per document
    skip: int = 0  # leave out this many documents at the start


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
    without: list[str] = field(default_factory=list)  # labels to leave unlearned
    terms: str = ""
    citation: str = ""


@dataclass(frozen=True)
class HeldOut:
    """A reported split of a corpus that is not trained on."""

    name: str
    split: Split
    layers: list[str] = field(default_factory=lambda: list(LAYERS))


@dataclass(frozen=True)
class EncoderRecipe:
    name: str | None = None  # a Hugging Face encoder, or its folder
    model: str | None = None  # or a bioextract model to go on from
    added_words: int = 0
    vector_width: int = 0
    unlabelled: Split | None = None  # the text for both; by default, that of the corpora


@dataclass(frozen=True)
class Schedule:
    epochs: int = 5
    batch_pieces: int = 1000
    encoder_rate: float = 2e-4
    head_rate: float = 1.5e-3
    warmup: float = 0.05
    seed: int = 1
    lanes: int = 1  # batches in training at once on a CPU; above 1, a run is not repeatable
    dev_characters: int = 40_000  # per corpus after each epoch; calibration reads them all
    loss_weights: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Recipe:
    encoder: EncoderRecipe
    corpus: list[Corpus]
    training: Schedule = Schedule()
    held_out: list[HeldOut] = field(default_factory=list)
    description: str = ""
    # Which schema speaks for each type of entity, and for relations and events, by default.
    default: dict[str, str] = field(default_factory=dict)


def load_recipe(path: Path) -> Recipe:
    try:
        recipe: Recipe = _build(Recipe, tomllib.loads(path.read_text("utf-8")), "")
        _check(recipe)
    except (OSError, ValueError) as error:
        raise BioextractError(f"bad recipe {path}: {error}") from error
    return recipe


def _build(kind: Any, value: Any, place: str) -> Any:
    """A TOML value as the annotated type `kind`."""
    if get_origin(kind) is UnionType:
        kind = get_args(kind)[0]
    if kind is Split and isinstance(value, str):
        value = {"paths": [value]}
    expected = dict if is_dataclass(kind) else get_origin(kind) or kind
    if expected is float and type(value) is int:
        value = float(value)
    if type(value) is not expected:
        name = {dict: "table", str: "string", int: "whole number", float: "number"}
        raise ValueError(f"{place} must be a {name.get(expected, 'list')}")
    if isinstance(value, int | float) and value < 0:
        raise ValueError(f"{place} must not be negative")
    if is_dataclass(kind):
        return _build_table(kind, value, f"{place}." if place else "")
    if expected is list:
        return [_build(get_args(kind)[0], item, f"{place}[{i}]") for i, item in enumerate(value)]
    if expected is dict:
        return {k: _build(get_args(kind)[1], item, f"{place}.{k}") for k, item in value.items()}
    return value


def _build_table(kind: Any, table: dict[str, Any], prefix: str) -> Any:
    types = get_type_hints(kind)
    for key in table.keys() - types.keys():
        raise ValueError(f"unknown key {prefix}{key}; the keys are {', '.join(types)}")
    for entry in fields(kind):
        if entry.name not in table and entry.default is entry.default_factory is MISSING:
            raise ValueError(f"{prefix}{entry.name} is missing")
    return kind(**{key: _build(types[key], value, prefix + key) for key, value in table.items()})


def _check(recipe: Recipe) -> None:
    encoder, schedule = recipe.encoder, recipe.training
    if (encoder.name is None) == (encoder.model is None):
        raise ValueError("give the encoder either a name or a model")
    if encoder.model and (encoder.added_words or encoder.vector_width):
        raise ValueError("a model's vocabulary is settled: leave out added_words and vector_width")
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
    for schema in set(recipe.default.values()) - {corpus.schema for corpus in recipe.corpus}:
        raise ValueError(f"default names the schema {schema!r}, which no corpus has")
