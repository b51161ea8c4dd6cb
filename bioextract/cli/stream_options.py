"""The options of `run` and `convert` that say what is read, and where the results go."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from bioextract.cli import options
from bioextract.cli.terminal import warn

if TYPE_CHECKING:
    from bioextract.batch.order import Order

Command = TypeVar("Command", bound=Callable[..., Any])

FORMATS = "jsonl standoff brat bioc-xml bioc-json pubtator chemprot tsv csv biodrb conllu".split()
_BY_SUFFIX = {".xml": "bioc-xml"} | {f".{n}": n for n in ("pubtator", "tsv", "csv", "conllu")}
_SIDE_FILE = click.Path(dir_okay=False, path_type=Path)


@dataclass(frozen=True)
class Stream:
    id_field: str | None
    text_fields: tuple[str, ...]
    keep: tuple[str, ...]
    output_format: str | None
    output: str | None  # as it was typed, since a final slash makes it a folder
    force: bool
    rejects: Path | None
    strict: bool
    report: Path | None
    shard: tuple[int, int] | None = None
    resume: bool | None = None

    @property
    def chosen_format(self) -> str:
        from bioextract.formats.growing_file import compression_of

        path = Path("" if self._names_folder else self.output or "")
        suffix = (path.with_suffix("") if compression_of(path) else path).suffix.lower()
        return self.output_format or _BY_SUFFIX.get(suffix, "jsonl")

    @property
    def _names_folder(self) -> bool:
        name = self.output
        return bool(name and (name.endswith(("/", os.sep)) or os.path.isdir(name)))

    def order(self, inputs: Sequence[Path], layers: Collection[str]) -> "Order":
        from bioextract.batch.order import Order
        from bioextract.batch.shards import Shard
        from bioextract.formats.fields import Fields
        from bioextract.formats.reading import find_sources
        from bioextract.formats.writing import FOLDER_FORMATS

        def skipped(path: Path) -> None:
            warn(f"left out {path}, which is in no known format")

        keep, name = tuple(dict.fromkeys(self.keep)), self.chosen_format
        output = None if self.output in (None, "-") else Path(self.output or "")
        is_new_folder = output and not (output.suffix or output.exists())
        is_folder = self._names_folder or (is_new_folder and any(map(Path.is_dir, inputs)))
        is_per_input = bool(output and is_folder) and name not in FOLDER_FORMATS
        fields = Fields(self.id_field, self.text_fields, keep)
        return Order(
            inputs,
            find_sources(inputs, layers, fields, on_skip=skipped),
            "chemprot-tables" if name == "chemprot" and is_per_input else name,
            output,
            is_per_input,
            keep,
            self.rejects,
            self.report,
            Shard(*self.shard) if self.shard else None,
            self.strict,
            self.force,
            self.resume,
        )

    def settings(self, others: dict[str, Any]) -> dict[str, Any]:
        own = {
            "format": self.chosen_format,
            "id-field": self.id_field,
            "text-field": list(self.text_fields),
            "keep": list(self.keep),
        }
        return {name: value for name, value in (own | others).items() if value}


def _shard(
    _context: click.Context, _option: click.Parameter, value: str | None
) -> tuple[int, int] | None:
    if value is None:
        return None
    match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", value)
    number, total = map(int, match.groups()) if match else (0, 0)
    if not total or number > total:
        raise click.BadParameter(f"{value!r} is not I/N with I from 1 to N, such as 3/16")
    return number or total, total  # so that an array may count from 0 as well


_SHARED = [
    click.option(
        "--id-field",
        metavar="FIELD",
        help="The key or the column that holds the id; a.b for a nested key.",
    ),
    click.option(
        "--text-field",
        "text_fields",
        metavar="FIELD",
        multiple=True,
        help="The key or the column that holds the text. If repeated, each is a line of it.",
    ),
    click.option(
        "--keep",
        metavar="FIELD",
        multiple=True,
        help="Carry this field of the input into the output's meta; may be repeated.",
    ),
    click.option(
        "--format",
        "output_format",
        type=click.Choice(FORMATS),
        metavar="NAME",
        help="jsonl; standoff, brat or biodrb, with files for each document; bioc-xml, bioc-json, "
        "pubtator or chemprot; tsv or csv, with a row for each claim; conllu, for syntax alone. "
        "Default: jsonl, unless -o ends in .xml, .pubtator, .tsv, .csv or .conllu.",
    ),
    click.option(
        "-o",
        "--output",
        metavar="PATH",
        help="The file to write (default: stdout), compressed if it ends in .gz, .bz2, .xz or "
        ".zst. A FOLDER/ gets one output for each input file that it has none for yet.",
    ),
    options.force,
    click.option(
        "--rejects",
        type=_SIDE_FILE,
        help="Write each rejected record here, whole and with its cause, as JSONL.",
    ),
    click.option("--strict", is_flag=True, help="Stop at the first rejected record."),
    click.option(
        "--report", type=_SIDE_FILE, help="Write counts, timings and versions here, as JSON."
    ),
]


def shared(command: Command) -> Command:
    for option in reversed(_SHARED):
        command = option(command)
    return command


shard = click.option(
    "--shard",
    metavar="I/N",
    callback=_shard,
    help="Do the Ith of N shares of the input: some of its files, or some chunks of a single file. "
    "I runs from 1 to N, or from 0 to N-1.",
)
resume = click.option(
    "--resume",
    is_flag=True,
    help="Go on from where the same command stopped, or start if it never ran.",
)
