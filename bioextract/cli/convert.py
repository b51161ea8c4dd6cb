"""bioextract convert"""

from pathlib import Path
from typing import Any

import click

from bioextract.cli import options, stream_options
from bioextract.document import LAYERS


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=options.input_path)
@stream_options.shared
def convert(inputs: tuple[Path, ...], **stream: Any) -> None:
    """Rewrite documents and their annotations.

    Reads whatever run reads (- is stdin), and loads no model.
    """
    from bioextract.batch.annotation import Conversion
    from bioextract.batch.chunks import LARGE_CHUNK_CHARACTERS
    from bioextract.batch.destination import choose_destination
    from bioextract.batch.workers import InProcess
    from bioextract.cli.delivery import deliver, finish, reporting

    asked = stream_options.Stream(**stream)
    order = asked.order(inputs, LAYERS)
    destination = choose_destination(order)
    with reporting(order.report) as tally:
        tally.settings = destination.agree(asked.settings({}), ())
        job = Conversion(order.output_format, order.keep)
        deliver(order, destination, job, InProcess(), LARGE_CHUNK_CHARACTERS, tally)
        finish(order, tally)
