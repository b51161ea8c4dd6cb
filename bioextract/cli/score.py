"""bioextract score"""

import json
from pathlib import Path

import click

from bioextract.cli import options
from bioextract.cli.terminal import REJECTED, plural, say, warn
from bioextract.document import LAYERS, Document
from bioextract.schemas import SCHEMAS


def _parse_types(
    _context: click.Context, _option: click.Parameter, value: str | None
) -> frozenset[str] | None:
    if value is None:
        return None
    names = frozenset(name.strip() for name in value.split(",")) - {""}
    if not names:
        raise click.BadParameter("name at least one entity type, as in Gene,Chemical")
    return names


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
    "--types",
    metavar="LIST",
    callback=_parse_types,
    help="Score only the entities of these types, as --schema names them. The others are left out "
    "of both sides before inner and outer mentions are told apart.",
)
@click.option(
    "--task",
    type=click.Choice([1, 2, 3]),
    default=1,
    show_default=True,
    help="GE's task: 1 scores events with their core arguments, 2 with their sites and locations "
    "too, and 3 their negation and speculation.",
)
@click.option(
    "--span",
    type=click.Choice(["approximate", "strict", "ignore"]),
    default="approximate",
    show_default=True,
    help="How event triggers match; approximate is the official scorer's -s, and ignore its -S.",
)
@click.option(
    "--recursive",
    type=click.Choice(["approximate", "strict"]),
    default="approximate",
    show_default=True,
    help="How nested events match; approximate is the official scorer's -p.",
)
@click.option(
    "--decomposed",
    is_flag=True,
    help="Score each argument of an event apart, by role and event type. Not with --task 3.",
)
@click.option(
    "--against",
    metavar="OTHER",
    type=options.input_path,
    help="Another prediction: test the difference by a paired bootstrap over the documents.",
)
@click.option(
    "--corrected",
    is_flag=True,
    help="For PGR's test set: reverse the labels that its curators marked as incorrect.",
)
@click.option(
    "--curve",
    is_flag=True,
    help="Score PRED at every threshold, as a table and a plot. PRED needs scores: make it as "
    "JSONL, with `run --threshold 0`.",
)
@click.option(
    "--plot",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the curves into an .svg, .png or .pdf file; implies --curve. Needs the plot extra.",
)
@options.force
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, not tables.")
def score(
    pred: Path,
    gold: Path,
    schema: str | None,
    layers: frozenset[str] | None,
    types: frozenset[str] | None,
    task: int,
    span: str,
    recursive: str,
    decomposed: bool,
    against: Path | None,
    corrected: bool,
    curve: bool,
    plot: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Compare a prediction with gold annotations, layer by layer.

    PRED and GOLD are any two readable inputs. A folder of bare .a2 files, ChemProt's four-column
    table or SemEval's file of answers borrows the gold's text and entities.

    Entities get micro and macro figures, by type, and for inner and outer mentions apart. A mention
    is inner if another of the same side strictly contains it.
    """
    from bioextract.cli import score_plots
    from bioextract.cli.score_curves import curves_of
    from bioextract.cli.score_tables import print_tables
    from bioextract.formats import pgr
    from bioextract.formats.reading import read_strictly
    from bioextract.scoring import bootstrap, report
    from bioextract.scoring.events import Matching

    if [str(path) for path in (pred, gold, against)].count("-") > 1:
        raise click.UsageError("only one input can come from stdin")
    matching = Matching(
        span != "strict",
        recursive == "approximate",
        task=task,
        ignore_triggers=span == "ignore",
        decomposed=decomposed,
    )
    if plot:
        score_plots.check_target(plot, filter(None, (pred, gold, against)), force)
    expected = list(read_strictly([gold], allow_bare=True))
    if corrected:
        if not any(map(pgr.is_curated, expected)):
            raise click.UsageError("--corrected needs a gold with PGR's CONFIRMATION column")
        expected = [pgr.corrected(document) for document in expected]
    systems, rejected = zip(*(_read(path) for path in (pred, against) if path), strict=True)

    def reports(labels: str | None) -> list[report.Report]:
        chosen = layers or LAYERS
        return [report.score(s, expected, labels, matching, chosen, types) for s in systems]

    results = reports(schema)
    if results[0].schema != results[-1].schema:  # one side's labels chose it; both need it
        results = reports(results[0].schema or results[-1].schema)
    ours, other = results[0], results[1] if against else None
    for warning in ours.warnings:
        warn(warning)
    if other:
        for warning in other.warnings:
            warn(f"in {against}, {warning}")
        if len(expected) < bootstrap.FEWEST_DOCUMENTS:
            size = plural(len(expected), "document")
            warn(f"with {size}, p and the intervals are not to be trusted")
        if not ours.layers.keys() & other.layers.keys():
            raise click.ClickException("the two predictions have no scored layer in common")
    curves = curves_of(ours) if curve or plot else {}
    scores = ours.to_json(other)
    for layer, found in curves.items():
        scores[layer]["curve"] = found.to_json()
    if plot:
        score_plots.save({layer: scores[layer]["curve"] for layer in curves}, plot)
    scores["signature"] += "|labels:corrected" * corrected
    if as_json:
        click.echo(json.dumps(scores, indent=2, ensure_ascii=False))
    else:
        print_tables(scores)
    if any(rejected):
        click.get_current_context().exit(REJECTED)


def _read(path: Path) -> tuple[list[Document], int]:
    """A prediction's documents, and how many of its records were rejected."""
    from bioextract.formats.reading import read

    records = list(read([path], allow_bare=True))
    documents = [record for record in records if isinstance(record, Document)]
    for record in records:
        if not isinstance(record, Document):
            say(f"Rejected {record}")
    return documents, len(records) - len(documents)
