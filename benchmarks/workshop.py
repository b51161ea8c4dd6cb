"""A work folder that trains each of a benchmark's models once."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import click
from joblib import cpu_count

from benchmarks.harness import bioextract, data_option
from bioextract.batch.processes import ONE_THREAD
from bioextract.card import CONFIG, find_recipe, read_card
from bioextract.training.new_encoder import unlabelled_texts
from bioextract.training.recipe_checks import load_recipe
from bioextract.training.vectors import learn_vectors


@dataclass(frozen=True)
class Run:
    name: str
    base: str  # a shipped recipe
    changes: str = ""  # in TOML
    parser: "Run | None" = None

    @property
    def has_bilstm(self) -> bool:
        return load_recipe(find_recipe(self.base)).encoder.bilstm is not None


PARSER = Run("parser-full", "genia-parser")


@dataclass(frozen=True)
class Workshop:
    data: Path
    folder: Path
    jobs: int

    def model(self, run: Run) -> Path:
        return self.folder / run.name

    def dev_f1(self, run: Run, layer: str = "relations") -> float:
        """From given entities or words, at the threshold that `train` chose there."""
        scores = read_card(self.model(run)).dev_scores
        given = layer != "syntax"
        return next(
            float(s["f1"]) for s in scores if s["layer"] == layer and s["given_entities"] == given
        )

    def minutes(self, run: Run) -> float:
        """How long `train` ran, since it was last started."""
        return float((self.folder / f"{run.name}.seconds").read_text("utf-8")) / 60

    def train(self, runs: Sequence[Run]) -> None:
        """Those that are not trained yet, side by side on a core each; their parsers go first."""
        if any(run.has_bilstm for run in runs):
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
            seed = recipe.training.seed
            learn_vectors(texts, encoder.bilstm.words, encoder.vector_width, seed, path)

    def _train(self, run: Run) -> None:
        model = self.model(run)
        if (finished := self.folder / f"{run.name}.seconds").exists():
            return
        names: dict[str, object] = {"base": run.base}
        if run.has_bilstm:
            names["encoder.bilstm.vectors"] = self.folder / "vectors.bin"
        if run.parser:
            names["forest.parser"] = self.model(run.parser)
        lines = [f"{key} = {json.dumps(str(value))}" for key, value in names.items()]
        recipe, log = (self.folder / f"{run.name}.{suffix}" for suffix in ("toml", "log"))
        recipe.write_text("\n".join([*lines, run.changes, ""]), "utf-8")
        print(f"Training {run.name}; see {log}", file=sys.stderr)
        arguments = ["train", str(recipe), "--data", str(self.data), "-o", str(model)]
        start = time.monotonic()
        with log.open("ab") as stream:
            command = [sys.executable, "-m", "bioextract", *arguments]
            subprocess.run(command, check=True, stderr=stream, env=os.environ | ONE_THREAD)
        finished.write_text(f"{time.monotonic() - start:.0f}\n", "utf-8")

    def predict(self, run: Run, gold: str, schema: str) -> Path:
        """What the model finds between the gold's entities."""
        output = self.folder / f"{run.name}.{Path(gold).stem}.jsonl"
        trained = (self.model(run) / CONFIG).stat().st_mtime
        if not output.exists() or output.stat().st_mtime < trained:
            flags = ["--model", self.model(run), "--schema", schema, "--given-entities"]
            output.write_bytes(bioextract("run", self.data / gold, *flags, "--jobs", self.jobs))
        return output


def tables_command(known: Mapping[str, Callable[[Workshop], None]]) -> click.Command:
    """Each table is a function that prints it, and whose docstring's first line is its heading."""

    @click.command()
    @click.argument("tables", nargs=-1, type=click.Choice(list(known)))
    @data_option
    @click.option(
        "--work",
        required=True,
        type=click.Path(file_okay=False, path_type=Path),
        help="Where the models are kept. A second call goes on from the first.",
    )
    @click.option(
        "--jobs", type=click.IntRange(min=1), help="Trainings at once. Default: all cores."
    )
    def main(tables: tuple[str, ...], data: Path, work: Path, jobs: int | None) -> None:
        """Train what the tables need, and print them. Default: all tables."""
        work.mkdir(parents=True, exist_ok=True)
        shop = Workshop(data.resolve(), work.resolve(), jobs or cpu_count())
        for name in tables or known:
            print(f"\n## {str(known[name].__doc__).splitlines()[0]}", flush=True)
            known[name](shop)

    return main
