"""bioextract run"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bioextract.architecture import FORESTS, MOST_TREES
from bioextract.cli import options, stream_options
from bioextract.cli.terminal import warn

if TYPE_CHECKING:
    from bioextract.batch.workers import Workers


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
    help="The most workers, of one thread each. Default: one for each GPU or, without any, for "
    "each core that this process may use.",
)
@click.option(
    "--cluster",
    metavar="ADDRESS",
    help="Run on the workers of this Dask scheduler, such as tcp://head:8786.",
)
@options.device
@click.option(
    "--dtype",
    type=click.Choice(["auto", "int8", "bf16", "fp32"]),
    default="auto",
    show_default=True,
    help="The encoder's precision; auto takes the fastest that the processor has.",
)
@stream_options.shared
@stream_options.shard
@stream_options.resume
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
    cluster: str | None,
    device: str,
    dtype: str,
    **stream: Any,
) -> None:
    """Annotate files, folders or stdin.

    An INPUT is told by its content, and may be compressed: JSONL, JSON, CSV or TSV; MEDLINE XML,
    .nbib or JATS; BioC, PubTator or PubAnnotation; plain text, standoff, brat or CoNLL-U; or the
    files of a corpus that bioextract knows. Output keeps the input's order.
    """
    from contextlib import closing

    from bioextract.batch.annotation import Conversion, Hardware, Job
    from bioextract.batch.chunks import CHUNK_CHARACTERS, LARGE_CHUNK_CHARACTERS
    from bioextract.batch.destination import choose_destination
    from bioextract.batch.fingerprints import model_checksum
    from bioextract.batch.isolation import persistently
    from bioextract.card import find_model, read_card, shipped_models
    from bioextract.cli.delivery import deliver, finish, reporting
    from bioextract.cli.offered_types import offered_types
    from bioextract.cli.script_warnings import ScriptWatch
    from bioextract.formats.records import STDIN
    from bioextract.plan import Request, make_plan

    if not inputs and sys.stdin.isatty():
        raise click.UsageError("name an INPUT, or pipe one in")
    folder = find_model(model)
    asked = stream_options.Stream(**stream)
    layers = _layers_for(asked.chosen_format, layers)
    wishes = options.forest_wishes(forest, gamma, k)
    card = read_card(folder)
    request = Request(layers, schema, given_entities, thresholds, wishes, given_connectives)
    plan = make_plan(card, request)
    given = ["syntax", *["entities"] * given_entities, *["discourse"] * given_connectives]
    order = asked.order(inputs or (STDIN,), given)
    destination = choose_destination(order, offered_types(card, plan))
    with reporting(order.report) as tally, closing(_workers(cluster, device, jobs)) as workers:
        # A local worker sees only its own GPU, whatever that is called here.
        wanted = Hardware(device if cluster else device.partition(":")[0], dtype)
        hardware = persistently(workers, Hardware.settled, wanted)
        settings = asked.settings(
            {
                "model": model_checksum(folder),
                "layers": sorted(plan.layers),
                "schema": schema,
                "threshold": thresholds,
                "given-entities": given_entities,
                "given-connectives": given_connectives,
                "forest": wishes,
                "device": hardware.device.partition(":")[0],
                "dtype": hardware.dtype,
            }
        )
        tally.settings = settings = destination.agree(settings, ["dtype"] * (dtype == "auto"))
        tally.versions.update(torch=hardware.torch, model=model, model_sha256=settings["model"])
        job = Job(
            model if model in shipped_models() else folder.resolve(),
            plan,
            hardware.device,
            settings["dtype"],
            Conversion(order.output_format, order.keep),
            settings["model"],
        )
        size = CHUNK_CHARACTERS if hardware.device == "cpu" else LARGE_CHUNK_CHARACTERS
        with closing(ScriptWatch(card)) as scripts:
            deliver(order, destination, job, workers, size, tally, scripts.see)
        found_none = tally.counts["documents"] and not tally.counts["entities"]
        if given_entities and "entities" in plan.layers and found_none:
            warn("--given-entities found no entity in the input")
        finish(order, tally)


def _layers_for(output_format: str, layers: frozenset[str] | None) -> frozenset[str] | None:
    """A format of one layer makes that layer the default."""
    if output_format == "conllu":
        if layers not in (None, {"syntax"}):
            raise click.UsageError("CoNLL-U holds the syntax layer alone; use --format jsonl")
        return frozenset(["syntax"])
    if layers and "syntax" in layers and output_format != "jsonl":
        raise click.UsageError(f"{output_format} cannot hold the syntax layer; use --format jsonl")
    return layers or (frozenset(["discourse"]) if output_format == "biodrb" else None)


def _workers(cluster: str | None, device: str, jobs: int | None) -> "Workers":
    if cluster:
        from bioextract.batch.cluster import ClusterWorkers

        return ClusterWorkers(cluster, jobs, warn)
    from bioextract.batch.devices import worker_environments
    from bioextract.batch.processes import LocalWorkers

    return LocalWorkers(worker_environments(device, jobs))
