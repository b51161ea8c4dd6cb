"""Telling the user of `run` that a text is in a script that the model never learned."""

from collections import Counter
from collections.abc import Iterable, Iterator

from bioextract.card import Card, read_card, shipped_models
from bioextract.cli.terminal import plural, warn
from bioextract.document import Document
from bioextract.formats.records import Record
from bioextract.text.scripts import main_script


def watch_scripts(records: Iterable[Record], card: Card) -> Iterator[Record]:
    """The same records. Each foreign script is named when it is first met, and counted last."""
    foreign: Counter[str] = Counter()
    for record in records:
        script = main_script(record.text) if isinstance(record, Document) else None
        if isinstance(record, Document) and script and card.scripts and script not in card.scripts:
            foreign[script] += 1
            if foreign[script] == 1:
                own = " and ".join(card.scripts)
                fault = f"{record.id} is in {script} script, and the model learned from {own} text"
                warn(f"{fault}; {_remedy(script)}")
        yield record
    for script, count in foreign.items():
        if count > 1:
            warn(f"{plural(count, 'document')} in {script} script; {_remedy(script)}")


def _remedy(script: str) -> str:
    for name, folder in shipped_models().items():
        if script in read_card(folder).scripts:
            return f"use --model {name}"
    return "no shipped model reads that script"
