"""What the benchmarks share: the data option, calling the CLI, and printing a table."""

import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

data_option = click.option(
    "--data",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder with corpora/ and pubmed/; docs/training.md gives its layout.",
)
model_option = click.option("--model", default="en", show_default=True)
dtype_option = click.option("--dtype", default="auto", show_default=True)


def bioextract(*arguments: object) -> bytes:
    """The command's stdout. Anything but complete success stops the benchmark."""
    command = [sys.executable, "-m", "bioextract", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, row by row as the results come."""
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|", flush=True)
    for row in rows:
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
