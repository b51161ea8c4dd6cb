"""bioextract models"""

import json
from typing import TYPE_CHECKING, Any

import click

from bioextract.cli.terminal import printable
from bioextract.document import LAYERS

if TYPE_CHECKING:
    from pathlib import Path


@click.command()
@click.argument("names", metavar="[MODEL]...", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, keyed by model.")
def models(names: tuple[str, ...], as_json: bool) -> None:
    """List models, with their schemas, labels, scores and terms.

    A MODEL is a shipped model's name or a folder. Default: all the shipped ones.
    """
    from bioextract.card import find_model, shipped_models

    folders = {name: find_model(name) for name in names} or shipped_models()
    described = {name: _describe(folder) for name, folder in folders.items()}
    if as_json:
        click.echo(json.dumps(described, indent=2, ensure_ascii=False))
        return
    for name, model in described.items():
        _print(name, model)


def _describe(folder: "Path") -> dict[str, Any]:
    from bioextract.card import calibration_key, read_card

    card = read_card(folder)
    scores = []
    for score in card.dev_scores:
        scale = card.calibration.get(
            calibration_key(score["layer"], score["schema"], score["given_entities"])
        )
        scores.append(score | {"threshold": scale and scale.threshold})
    return {
        "description": card.description,
        "path": str(folder),
        "encoder": card.encoder["source"],
        "scripts": card.scripts,
        "default": card.default,
        "schemas": {name: card.inventory.labels(name) for name in card.inventory.schemas},
        "discourse": card.inventory.discourse.senses if card.inventory.discourse else [],
        "syntax": bool(card.inventory.arcs),
        "dev_scores": scores,
        "corpora": card.corpora,
    }


def _print(name: str, model: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False)

    def show(headings: tuple[str, ...], rows: list[tuple[object, ...]]) -> None:
        table = Table(*headings, box=box.SIMPLE_HEAD)
        for row in rows:
            table.add_row(*("" if cell is None else printable(str(cell)) for cell in row))
        console.print(table)

    console.print(printable(f"{name}: {model['description']}"), style="bold")
    console.print(printable(f"From {model['encoder']}; in {model['path']}"), soft_wrap=True)
    merged = [kind for kind in model["default"] if kind not in LAYERS]
    labels: list[tuple[object, ...]] = [("(default)", "entities", ", ".join(merged))] * bool(merged)
    labels += [
        ("(default)", layer, f"as {model['default'][layer]}")
        for layer in LAYERS
        if layer in model["default"]
    ]
    labels += [("(default)", "discourse", ", ".join(model["discourse"]))] * bool(model["discourse"])
    for schema, layers in model["schemas"].items():
        labels += [(schema, layer, ", ".join(types)) for layer, types in layers.items()]
    show(("schema", "layer", "labels"), labels)
    show(
        ("schema", "layer", "entities", "threshold", "dev F1"),
        [
            (
                s["schema"],
                s["layer"],
                "given" * s["given_entities"],
                s["threshold"],
                f"{s['f1']:.1f}",
            )
            for s in model["dev_scores"]
        ],
    )
    show(
        ("trained on", "documents", "terms", "cite"),
        [(c["name"], f"{c['documents']:,}", c["terms"], c["citation"]) for c in model["corpora"]],
    )
