"""What `run` and `convert` say about their work: on stderr, in --report, and by exit status."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import click

from bioextract.batch.destination import Destination
from bioextract.batch.driver import Driver
from bioextract.batch.order import Order
from bioextract.batch.report import Tally, write_report
from bioextract.batch.workers import Workers
from bioextract.cli.terminal import REJECTED, plural, say, warn
from bioextract.document import LAYERS, Document
from bioextract.errors import BioextractError
from bioextract.formats.records import Record, Rejected
from bioextract.formats.rendering import Rendered


@contextmanager
def reporting(path: Path | None) -> Iterator[Tally]:
    """The report is written however the work ends, and says "running" until then."""
    tally = Tally()

    def write(status: str) -> None:
        if path:
            write_report(path, tally, status)

    if path and (path.is_file() or not path.exists()):
        write("running")
    try:
        yield tally
    except click.exceptions.Exit:
        write("done")
        raise
    except BaseException as error:
        is_interrupted = isinstance(error, KeyboardInterrupt | BrokenPipeError)
        if not is_interrupted and str(error) not in tally.errors:
            tally.errors.append(str(error))
        with suppress(BioextractError):
            write("interrupted" if is_interrupted else "failed")
        raise
    write("done")


@contextmanager
def _progress(to_stdout: bool) -> Iterator[Callable[[int], None]]:
    """A bar, where stderr is a terminal that the data does not go to as well."""
    if not sys.stderr.isatty() or (to_stdout and sys.stdout.isatty()):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = (BarColumn(), "{task.completed:,} documents", TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda done: bar.update(task, completed=done)


@dataclass
class _Messages:
    goes_on: bool  # after an output has failed
    show: Callable[[int], None]
    watch: Callable[[Document], None]

    def rejected(self, record: Rejected) -> None:
        say(f"Rejected {record}")

    def warned(self, warning: str) -> None:
        warn(warning)

    def failed(self, error: BioextractError) -> None:
        if not self.goes_on:
            raise error
        say(f"Error: {error}")

    def advanced(self, chunk: list[Record], documents: int) -> None:
        for record in chunk:
            if isinstance(record, Document):
                self.watch(record)
        self.show(documents)


def deliver(
    order: Order,
    destination: Destination,
    job: Callable[[list[Document]], list[Rendered]],
    workers: Workers,
    characters: int,
    tally: Tally,
    watch: Callable[[Document], None] = lambda document: None,
) -> None:
    with _progress(order.output is None) as show:
        messages = _Messages(order.is_per_input, show, watch)
        Driver(job, workers, characters, order.strict, messages, tally).drive(destination)


def finish(order: Order, tally: Tally) -> None:
    """Prints the summary, which is that of the outputs, whichever run wrote them."""
    counts = tally.counts
    for loss, count in tally.losses.items():
        warn(f"this format cannot hold {loss} ({plural(count, 'document')}); JSONL can")
    layers = [f"{layer} {counts[layer]:,}" for layer in LAYERS if layer in counts]
    summary = f"{plural(counts['documents'], 'document')} in {tally.seconds:.1f} s"
    summary += f" ({', '.join(layers)})" if layers else ""
    others = {
        "done before": counts["documents"] - tally.new_documents,
        "deleted": counts["deleted"],
        "cut short": counts["cut_short"],
        "rejected": counts["rejected"],
    }
    say("; ".join([summary, *(f"{count:,} {what}" for what, count in others.items() if count)]))
    if order.is_per_input:
        written, before = tally.outputs["written"], tally.outputs["done_before"]
        say(f"{plural(written, 'output')} written to {order.output}; {before:,} done before")
    if failed := tally.outputs["failed"]:
        raise BioextractError(f"{plural(failed, 'input')} of {tally.outputs.total():,} failed")
    if counts["rejected"]:
        click.get_current_context().exit(REJECTED)
