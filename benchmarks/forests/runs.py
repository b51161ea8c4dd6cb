"""The models behind the tables, as changes to the shipped recipes."""

from benchmarks.workshop import PARSER, Run
from bioextract.card import find_recipe
from bioextract.training.recipe_checks import load_recipe

TREEBANK = "corpora/genia-treebank"
VARIANTS = {
    "TextOnly": "song-text-only",
    "DepTree": "song-dep-tree",
    "Edgewise": "song-edgewise",
    "EdgewisePS": "song-edgewise-ps",
    "KBestEisner": "song-kbest-eisner",
    "KBestEisnerPS": "song-kbest-eisner-ps",
}
# What turns a recipe with a weighted forest into one with less.
SYNTAX = {
    "TextOnly": 'forest.kind = "none"',
    "DepTree": 'forest.kind = "tree"\nforest.weighted = false',
    "EdgewisePS": "",
}


def _small_parser(trees: int, epochs: int) -> Run:
    corpus = (
        f'{{ name = "GENIA treebank", layers = ["syntax"], dev = "{TREEBANK}/dev.conllu", '
        f'train = {{ paths = ["{TREEBANK}/train.conllu"], take = {trees} }} }}'
    )
    changes = f"training.epochs = {epochs}\ntraining.dev_characters = 0\ncorpus = [{corpus}]"
    return Run(f"parser-{trees}", "genia-parser", changes)


PARSERS = {"1,000": _small_parser(1000, 20), "5,000": _small_parser(5000, 8), "14,326": PARSER}


def variant(name: str, parser: Run = PARSER, seed: int = 1, **forest: float) -> Run:
    """One of the paper's six. A setting that its recipe has anyway names the same run."""
    recipe = load_recipe(find_recipe(VARIANTS[name]))
    own = {key: value for key, value in forest.items() if getattr(recipe.forest, key) != value}
    parts = [name, *(f"{key}{value}" for key, value in own.items())]
    parts += [parser.name] * (parser != PARSER) + [f"seed{seed}"] * (seed != 1)
    changes = [f"forest.{key} = {value}" for key, value in own.items()]
    changes += [f"training.seed = {seed}"] * (seed != 1)
    return Run("-".join(parts), VARIANTS[name], "\n".join(changes), parser)


def with_syntax(base: str) -> dict[str, Run]:
    return {name: Run(f"{base}-{name}", base, change, PARSER) for name, change in SYNTAX.items()}
