"""The models behind the tables: their recipes, and a work folder that trains each one once."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import bioextract
from bioextract.batch.workers import ONE_THREAD
from bioextract.card import CONFIG, find_recipe, read_card
from bioextract.training.new_encoder import unlabelled_texts
from bioextract.training.recipe import load_recipe
from bioextract.training.vectors import learn_vectors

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


@dataclass(frozen=True)
class Run:
    name: str
    base: str  # a shipped recipe
    changes: str = ""  # in TOML
    parser: "Run | None" = None


def _small_parser(trees: int, epochs: int) -> Run:
    corpus = (
        f'{{ name = "GENIA treebank", layers = ["syntax"], dev = "{TREEBANK}/dev.conllu", '
        f'train = {{ paths = ["{TREEBANK}/train.conllu"], take = {trees} }} }}'
    )
    changes = f"training.epochs = {epochs}\ntraining.dev_characters = 0\ncorpus = [{corpus}]"
    return Run(f"parser-{trees}", "genia-parser", changes)


PARSER = Run("parser-full", "genia-parser")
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


@dataclass(frozen=True)
class Workshop:
    data: Path
    folder: Path
    jobs: int

    def model(self, run: Run) -> Path:
        return self.folder / run.name

    def dev_f1(self, run: Run) -> float:
        """As `train` found it, at the threshold that it chose there."""
        return float(read_card(self.model(run)).dev_scores[0]["f1"])

    def train(self, runs: Sequence[Run]) -> None:
        """Those that are not trained yet, side by side on a core each; their parsers go first."""
        self._learn_vectors()
        parsers = [run.parser for run in runs if run.parser] + [r for r in runs if not r.parser]
        with ThreadPoolExecutor(self.jobs) as pool:
            for stage in (parsers, [run for run in runs if run.parser]):
                list(pool.map(self._train, dict.fromkeys(stage)))

    def _learn_vectors(self) -> None:
        if not (path := self.folder / "vectors.bin").exists():
            recipe = load_recipe(find_recipe(PARSER.base))
            encoder, texts = recipe.encoder, unlabelled_texts(recipe, [], self.data)
            assert encoder.bilstm is not None
            self.folder.mkdir(parents=True, exist_ok=True)
            seed = recipe.training.seed
            learn_vectors(texts, encoder.bilstm.words, encoder.vector_width, seed, path)

    def _train(self, run: Run) -> None:
        model = self.model(run)
        if (model / CONFIG).exists() and read_card(model).dev_scores:
            return
        names = {"base": run.base, "encoder.bilstm.vectors": self.folder / "vectors.bin"}
        if run.parser:
            names["forest.parser"] = self.model(run.parser)
        lines = [f"{key} = {json.dumps(str(value))}" for key, value in names.items()]
        recipe, log = (self.folder / f"{run.name}.{suffix}" for suffix in ("toml", "log"))
        recipe.write_text("\n".join([*lines, run.changes, ""]), "utf-8")
        print(f"Training {run.name}; see {log}", file=sys.stderr)
        arguments = ["train", str(recipe), "--data", str(self.data), "-o", str(model)]
        with log.open("ab") as stream:
            command = [sys.executable, "-m", "bioextract", *arguments]
            subprocess.run(command, check=True, stderr=stream, env=os.environ | ONE_THREAD)

    def predict(self, run: Run, gold: str, schema: str) -> Path:
        """The model's relations on the gold's entities."""
        output = self.folder / f"{run.name}.{Path(gold).stem}.jsonl"
        trained = (self.model(run) / CONFIG).stat().st_mtime
        if not output.exists() or output.stat().st_mtime < trained:
            flags = ["--model", self.model(run), "--schema", schema, "--given-entities"]
            output.write_bytes(bioextract("run", self.data / gold, *flags, "--jobs", self.jobs))
        return output
