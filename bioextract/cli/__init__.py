"""The command line: one thin module per command. Only `run` and `train` import torch."""

import os
import sys
from typing import Any

import click

from bioextract import __version__
from bioextract.cli import convert, models, run, score, train
from bioextract.cli.terminal import printable
from bioextract.errors import BioextractError, UsageError

INTERRUPTED = 130


class _Commands(click.Group):
    """Turns failures into the exit statuses that the manual promises."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise click.UsageError(printable(str(error))) from error
        except BrokenPipeError:
            # The reader has all that it wants. Python would try the pipe again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except (BioextractError, OSError) as error:
            raise click.ClickException(printable(str(error))) from error
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="bioextract")
def main() -> None:
    """Extract nested entities, relations, events and discourse from biomedical text.

    Data goes to stdout and messages to stderr. The exit status is 0 when all is done, 1 on
    failure, 2 on bad usage, 3 when some records were rejected and 130 after Ctrl-C.
    """


for command in (run.run, score.score, convert.convert, train.train, models.models):
    main.add_command(command)
