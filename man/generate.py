"""Write the man pages from the command line's own help: `make man`."""

import re
from pathlib import Path

import click
from click_man.core import generate_man_page

from bioextract import __version__
from bioextract.cli import main


def pages() -> dict[str, str]:
    root = click.Context(main, info_name="bioextract")
    contexts = [root, *(click.Context(c, root, name) for name, c in main.commands.items())]
    return {
        context.command_path.replace(" ", "-") + ".1": _undated(context) for context in contexts
    }


def _undated(context: click.Context) -> str:
    """Without the day's date, a page changes only when the help does."""
    page = generate_man_page(context, version=__version__)
    return re.sub(r'"\d{4}-\d\d-\d\d"', '""', page, count=1)


if __name__ == "__main__":
    for file_name, text in pages().items():
        (Path(__file__).parent / file_name).write_text(text, "utf-8")
