"""bioextract score"""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bioextract.cli import options
from bioextract.cli.terminal import REJECTED, printable, say, warn
from bioextract.document import LAYERS
from bioextract.schemas import SCHEMAS

if TYPE_CHECKING:
    from bioextract.scoring.report import Report


@click.command()
@click.argument("pred", type=options.input_path)
@click.argument("gold", type=options.input_path)
@click.option(
    "--schema",
    type=click.Choice(sorted(SCHEMAS)),
    help="Map both sides to one corpus's labels, and leave out the labels that it lacks.",
)
@click.option(
    "--layers",
    metavar="LIST",
    callback=options.parse_layers,
    help="Score only these layers. Default: all that both sides have.",
)
@click.option(
    "--span",
    type=click.Choice(["approximate", "strict"]),
    default="approximate",
    show_default=True,
    help="How event triggers match; approximate is the official scorer's -s.",
)
@click.option(
    "--recursive",
    type=click.Choice(["approximate", "strict"]),
    default="approximate",
    show_default=True,
    help="How nested events match; approximate is the official scorer's -p.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, not tables.")
def score(
    pred: Path,
    gold: Path,
    schema: str | None,
    layers: frozenset[str] | None,
    span: str,
    recursive: str,
    as_json: bool,
) -> None:
    """Compare a prediction with gold annotations, layer by layer.

    PRED and GOLD are any two readable inputs. A folder of bare .a2 files, or ChemProt's
    four-column table, borrows the gold's text and entities.
    """
    from bioextract.document import Document
    from bioextract.formats.reading import read, read_strictly
    from bioextract.scoring import report
    from bioextract.scoring.events import Matching

    expected = list(read_strictly([gold], allow_bare=True))
    records = list(read([pred], allow_bare=True))
    predicted = [record for record in records if isinstance(record, Document)]
    for record in records:
        if not isinstance(record, Document):
            say(f"Rejected {record}")
    matching = Matching(span == "approximate", recursive == "approximate")
    result = report.score(predicted, expected, schema, matching, layers or LAYERS)
    for warning in result.warnings:
        warn(warning)
    if as_json:
        click.echo(json.dumps(result.to_json(), indent=2, ensure_ascii=False))
    else:
        _print_tables(result)
    if len(predicted) < len(records):
        click.get_current_context().exit(REJECTED)


def _print_tables(result: "Report") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, highlight=False, emoji=False)
    headings = ("precision", "recall", "F1", "gold", "predicted", "matched")
    for layer, tally in result.layers.items():
        figures = [Column(heading, justify="right", no_wrap=True) for heading in headings]
        table = Table(
            Column(layer, overflow="fold"), *figures, box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1)
        )
        rows = [*sorted(tally.types.items()), ("all", tally.total)]
        if layer == "syntax":
            rows = [("UAS", result.unlabelled_arcs.total), ("LAS", tally.total)]
        for number, (label, counts) in enumerate(rows, 1):
            table.add_row(
                printable(label),
                *(f"{value:.2f}" for value in (counts.precision, counts.recall, counts.f1)),
                *(f"{value:,}" for value in (counts.gold, counts.predicted, counts.matched_gold)),
                style="bold" if number == len(rows) else None,
            )
        console.print(table)
    console.print(result.signature, style="dim", soft_wrap=True)
