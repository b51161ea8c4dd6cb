"""bioextract convert"""

from collections.abc import Iterator
from pathlib import Path

import click

from bioextract.cli import options
from bioextract.cli.delivery import deliver, finish


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=options.input_path)
@options.output_format
@options.output
@options.force
def convert(inputs: tuple[Path, ...], output_format: str, output: Path | None, force: bool) -> None:
    """Rewrite documents and their annotations.

    Reads whatever run reads (- is stdin), and loads no model.
    """
    from bioextract.formats.reading import read
    from bioextract.formats.records import Rejected
    from bioextract.formats.rendering import Rendered, render
    from bioextract.formats.writing import open_writer

    def results() -> Iterator[list[Rendered | Rejected]]:
        for record in read(inputs):
            yield [record if isinstance(record, Rejected) else render(record, output_format)]

    with open_writer(output_format, output, inputs, force) as writer:
        totals = deliver(results(), writer)
    finish(totals)
