"""Handing results to a writer, with what `run` and `convert` say about them on stderr."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click

from bioextract.cli.terminal import REJECTED, plural, say, warn
from bioextract.document import LAYERS
from bioextract.formats.records import Rejected
from bioextract.formats.rendering import Rendered
from bioextract.formats.writing import Writer


@contextmanager
def _progress() -> Iterator[Callable[[int], None]]:
    """A bar, where stderr is a terminal that the data does not go to as well."""
    if not sys.stderr.isatty() or sys.stdout.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = (BarColumn(), "{task.completed:,} documents", TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda done: bar.update(task, completed=done)


def deliver(chunks: Iterable[list[Rendered | Rejected]], writer: Writer) -> Counter[str]:
    """Write every result and print the summary. Gives the count of each thing written."""
    started = time.monotonic()
    totals: Counter[str] = Counter()
    losses: Counter[str] = Counter()
    with _progress() as show:
        for chunk in chunks:
            for result in chunk:
                if isinstance(result, Rejected):
                    totals["rejected"] += 1
                    say(f"Rejected {result}")
                    continue
                for warning in filter(None, (*result.warnings, writer.write(result))):
                    warn(warning)
                totals.update({"documents": 1, **result.counts})
                losses.update(result.losses)
            writer.flush()
            show(totals["documents"])
    for loss, count in losses.items():
        warn(f"this format cannot hold {loss} ({plural(count, 'document')}); JSONL can")
    layers = [f"{layer} {totals[layer]:,}" for layer in LAYERS if layer in totals]
    summary = f"{plural(totals['documents'], 'document')} in {time.monotonic() - started:.1f} s"
    summary += f" ({', '.join(layers)})" if layers else ""
    say(summary + (f"; {totals['rejected']:,} rejected" if totals["rejected"] else ""))
    return totals


def finish(totals: Counter[str]) -> None:
    if totals["rejected"]:
        click.get_current_context().exit(REJECTED)
