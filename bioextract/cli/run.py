"""bioextract run"""

import sys
from contextlib import closing
from pathlib import Path

import click

from bioextract.architecture import FORESTS, MOST_TREES
from bioextract.cli import options
from bioextract.cli.delivery import deliver, finish
from bioextract.cli.terminal import warn


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=options.input_path)
@click.option(
    "--layers",
    metavar="LIST",
    callback=options.parse_layers,
    help="A comma-separated subset of entities, relations, events, discourse and syntax. "
    "Default: all but syntax, and under --schema all but those two. "
    "The mentions that a layer refers to are always written.",
)
@click.option(
    "--threshold",
    "thresholds",
    metavar="[LAYER=]P",
    multiple=True,
    callback=options.parse_thresholds,
    help="Keep what scores at least P; may be repeated. Default: each layer's best F1 on dev.",
)
@click.option(
    "--model", default="en", show_default=True, help="en, ru for Russian, or a model's folder."
)
@click.option(
    "--schema",
    metavar="NAME",
    help="Answer in one corpus's labels and boundaries; en has chemprot, drugprot, pgr, ge, "
    "genia, biored, bc5cdr, anatem and nerel-bio. Default: the merged inventory, or the one "
    "schema of a model such as ru.",
)
@click.option(
    "--given-entities",
    is_flag=True,
    help="Use the input's entities, under their own ids, and predict none.",
)
@click.option(
    "--given-connectives",
    is_flag=True,
    help="Use the connectives of the input's Explicit discourse relations, and predict none.",
)
@click.option(
    "--forest",
    type=click.Choice(FORESTS),
    help="The arcs that syntax writes and the other layers read: all above a probability, those of "
    "the K best trees, or the best tree. Default: what the model was trained on; edgewise for en.",
)
@click.option(
    "--gamma",
    metavar="G",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="The probability that an arc of an edgewise forest must exceed; 0.2 for en.",
)
@click.option(
    "--k",
    metavar="K",
    type=click.IntRange(1, MOST_TREES),
    help="The number of trees in a kbest forest; 10 for en.",
)
@click.option(
    "-j",
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    help="Workers on the CPU, of one thread each. Default: the cores that this process may use.",
)
@options.device
@click.option(
    "--dtype",
    type=click.Choice(["auto", "int8", "bf16", "fp32"]),
    default="auto",
    show_default=True,
    help="The encoder's precision; auto takes the fastest that the processor has.",
)
@options.output_format
@options.output
@options.force
def run(
    inputs: tuple[Path, ...],
    layers: frozenset[str] | None,
    thresholds: dict[str, float],
    model: str,
    schema: str | None,
    given_entities: bool,
    given_connectives: bool,
    forest: str | None,
    gamma: float | None,
    k: int | None,
    jobs: int | None,
    device: str,
    dtype: str,
    output_format: str,
    output: Path | None,
    force: bool,
) -> None:
    """Annotate files, folders or stdin.

    An INPUT is JSONL (with id and text, or pmid, title and abstract), a text file, standoff, brat,
    PubTator, CoNLL-U, GENIA term XML, or the files of BioDRB, ChemProt, DrugProt, English
    NEREL-BIO, PGR or SemEval-2010 Task 8. Output keeps the input's order.
    """
    from joblib import cpu_count

    from bioextract.batch.annotation import Job, annotate, settle_device
    from bioextract.card import find_model, read_card
    from bioextract.cli.offered_types import offered_types
    from bioextract.cli.script_warnings import watch_scripts
    from bioextract.formats.reading import read
    from bioextract.formats.records import STDIN
    from bioextract.formats.writing import FOLDER_FORMATS, open_writer
    from bioextract.plan import Request, make_plan

    if not inputs and sys.stdin.isatty():
        raise click.UsageError("name an INPUT, or pipe JSONL in")
    folder = find_model(model)
    if output_format == "conllu":
        layers = layers or frozenset(["syntax"])
        if layers != {"syntax"}:
            raise click.UsageError("CoNLL-U holds the syntax layer alone; use --format jsonl")
    if output_format == "biodrb":
        layers = layers or frozenset(["discourse"])
    wishes = options.forest_wishes(forest, gamma, k)
    card = read_card(folder)
    request = Request(layers, schema, given_entities, thresholds, wishes, given_connectives)
    plan = make_plan(card, request)
    if "syntax" in plan.layers and output_format in FOLDER_FORMATS:
        raise click.UsageError(f"{output_format} cannot hold the syntax layer; use --format jsonl")
    job = Job(folder, plan, settle_device(device), dtype, output_format)
    inputs = inputs or (STDIN,)
    records = read(
        inputs, ["syntax", *["entities"] * given_entities, *["discourse"] * given_connectives]
    )
    records = watch_scripts(records, card)
    with (
        open_writer(output_format, output, inputs, force, offered_types(card, plan)) as writer,
        closing(annotate(records, job, jobs or cpu_count())) as results,
    ):
        totals = deliver(results, writer)
    if (
        given_entities
        and "entities" in plan.layers
        and totals["documents"]
        and not totals["entities"]
    ):
        warn("--given-entities found no entity in the input")
    finish(totals)
