"""What `score` prints for a person to read."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from bioextract.cli.score_plots import in_characters
from bioextract.cli.terminal import plural, printable
from bioextract.discourse.senses import LEVELS as SENSE_LEVELS
from bioextract.scoring.nesting import LEVELS

_FIGURES = {"precision": "precision", "recall": "recall", "f1": "F1"}
_COUNTS = {"gold": "gold", "predicted": "predicted", "matched_gold": "matched"}
_F1S = {"f1": "F1", "macro_f1": "macro F1"}
_MEASURES = _FIGURES | _F1S
_POINTS_TO_A_ROW = 5
_LENIENT = {
    "type": "all, sense by type",
    "class": "all, sense by class",
    "partial": "all, partial arguments",
}
_GROUPS = {
    "explicit": "Explicit",
    "non_explicit": "others",
    "implicit": "Implicit",
    "altlex": "AltLex",
}
_SENSE_FIGURES = {
    "accuracy": "accuracy",
    "accuracy_either": "either",
    "majority": "majority",
    "macro_f1": "macro F1",
}

Json = dict[str, Any]


def print_tables(report: Json) -> None:
    """`report` is what --json would print."""
    console = Console(markup=False, highlight=False, emoji=False)
    for layer, scores in report.items():
        if layer == "signature":
            continue
        console.print(_by_type(layer, scores))
        for line in _notes(layer, scores):
            console.print(f"  {line}")
        if layer == "discourse":
            console.print(*_discourse_steps(scores))
        if "against" in scores:
            console.print(_against(layer, scores))
        if curve := scores.get("curve"):
            console.print(_by_threshold(layer, curve))
            for line in in_characters(curve):
                console.print(f"  {line}", soft_wrap=True)
            best = curve["best"]
            console.print(
                f"  * Best F1 {best['f1']:.2f}, at --threshold {layer}={best['threshold']:g}"
            )
    console.print()
    console.print(report["signature"], style="dim", soft_wrap=True)


def _table(title: str, *headings: str) -> Table:
    figures = [Column(heading, justify="right", no_wrap=True) for heading in headings]
    return Table(
        Column(title, overflow="fold"), *figures, box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1)
    )


def _by_type(layer: str, scores: Json) -> Table:
    table = _table(layer, *_FIGURES.values(), *_COUNTS.values())
    groups = [(f"{name} total", row) for name, row in scores.get("groups", {}).items()]
    levels = [(f"{level} mentions", row) for level, row in _levels(scores)]
    rows = [*scores["types"].items(), *groups, *levels, ("all", scores)]
    if layer == "syntax":
        rows = [("UAS", scores["unlabelled"]), ("LAS", scores)]
    for number, (label, row) in enumerate(rows, 1):
        table.add_row(printable(label), *_cells(row), style="bold" if number == len(rows) else None)
    if layer == "entities":
        table.add_row("macro average", *(f"{scores[f'macro_{key}']:.2f}" for key in _FIGURES))
    return table


def _discourse_steps(scores: Json) -> list[Table]:
    """A group of which no relation is aligned has no accuracy, and so no row."""
    found = _table("discourse, in part", *_FIGURES.values(), *_COUNTS.values())
    found.add_row("explicit connectives", *_cells(scores["connectives"]))
    found.add_row("AltLex expressions", *_cells(scores["altlex"]))
    for key, name in _LENIENT.items():
        found.add_row(name, *_cells(scores["end_to_end"][key]))
    arguments = _table("arguments, accuracy", "Arg1", "Arg2", "both", "aligned", "gold")
    for group, row in scores["arguments"].items():
        for match in ("exact", "partial") if row["aligned"] else ():
            cells = (f"{row[match][name]['accuracy']:.2f}" for name in ("arg1", "arg2", "both"))
            arguments.add_row(f"{_GROUPS[group]}, {match}", *cells, *_sizes(row))
    senses = _table("senses", *_SENSE_FIGURES.values(), "aligned", "gold")
    for group, row in scores["senses"].items():
        for level in SENSE_LEVELS if row["aligned"] else ():
            cells = (f"{row[level][key]:.2f}" for key in _SENSE_FIGURES)
            senses.add_row(f"{_GROUPS[group]}, {level}", *cells, *_sizes(row))
    return [table for table in (found, arguments, senses) if table.rows]


def _sizes(group: Json) -> list[str]:
    return [f"{group[key]:,}" for key in ("aligned", "gold")]


def _levels(scores: Json) -> list[tuple[str, Json]]:
    return [(level, scores[level]) for level in LEVELS if level in scores]


def _nested_levels(scores: Json) -> list[tuple[str, Json]]:
    """Empty where nothing nests, since the outer mentions are then the whole layer."""
    inner = scores.get("inner")
    return _levels(scores) if inner and (inner["gold"] or inner["predicted"]) else []


def _by_threshold(layer: str, curve: Json) -> Table:
    table = _table(f"{layer} threshold", *_FIGURES.values(), *_COUNTS.values())
    for number, point in enumerate(curve["points"]):
        if point == curve["best"]:
            table.add_row(f"{point['threshold']:.2f} *", *_cells(point), style="bold")
        elif number % _POINTS_TO_A_ROW == 0:
            table.add_row(f"{point['threshold']:.2f}", *_cells(point))
    return table


def _cells(row: Json) -> list[str]:
    return [f"{row[key]:.2f}" for key in _FIGURES] + [f"{row[key]:,}" for key in _COUNTS]


def _notes(layer: str, scores: Json) -> list[str]:
    names = {"f1": "LAS"} if layer == "syntax" else {"f1": "F1", "macro_f1": "Macro F1"}
    notes = [
        f"{name} {scores[key]:.2f}, 95% interval {_range(scores['intervals'][key])}"
        for key, name in names.items()
    ]
    notes += [
        f"{level.title()} {name} {row[key]:.2f}, 95% interval {_range(row['intervals'][key])}"
        for level, row in _nested_levels(scores)
        for key, name in _F1S.items()
    ]
    if denials := scores.get("denials"):
        denied = plural(denials["gold"], "event" if layer == "events" else "pair")
        notes.append(
            f"Denied in the gold: {denied}; {denials['as_facts']:,} come out as "
            f"plain facts ({denials['as_facts'] / denials['gold']:.1%}), "
            f"{denials['as_denials']:,} as denials"
        )
    return notes


def _against(layer: str, scores: Json) -> Table:
    table = _table(layer, "PRED", "OTHER", "difference", "95% interval", "p")
    rows = [(name, scores, key) for key, name in _MEASURES.items()]
    rows += [
        (f"{level} {name}", part, key)
        for level, part in _nested_levels(scores)
        for key, name in _F1S.items()
    ]
    if layer == "discourse":
        rows.append(("connective F1", scores["connectives"], "f1"))
        for group in ("explicit", "implicit"):
            if (senses := scores["senses"][group])["aligned"]:
                rows.append((f"{_GROUPS[group]} sense, type", senses["type"], "accuracy"))
    for name, part, key in rows:
        row = part["against"][key]
        figures = f"{part[key]:.2f}", f"{row['other']:.2f}", f"{row['difference']:+.2f}"
        table.add_row(name, *figures, _range(row["interval"]), f"{row['p']:.3f}")
    return table


def _range(interval: list[float]) -> str:
    return f"{interval[0]:.2f} to {interval[1]:.2f}"
