"""Telling the user of `run` that a text is in a script that the model never learned."""

from collections import Counter

from bioextract.card import Card, read_card, shipped_models
from bioextract.cli.terminal import plural, warn
from bioextract.document import Document
from bioextract.text.scripts import main_script


class ScriptWatch:
    """Each foreign script is named when it is first met, and counted last."""

    def __init__(self, card: Card) -> None:
        self._known = card.scripts
        self._foreign: Counter[str] = Counter()

    def see(self, document: Document) -> None:
        script = main_script(document.text)
        if script and self._known and script not in self._known:
            self._foreign[script] += 1
            if self._foreign[script] == 1:
                own = " and ".join(self._known)
                fault = f"is in {script} script, and the model learned from {own} text"
                warn(f"{document.id} {fault}; {_remedy(script)}")

    def close(self) -> None:
        for script, count in self._foreign.items():
            if count > 1:
                warn(f"{plural(count, 'document')} in {script} script; {_remedy(script)}")


def _remedy(script: str) -> str:
    for name, folder in shipped_models().items():
        if script in read_card(folder).scripts:
            return f"use --model {name}"
    return "no shipped model reads that script"
