"""Drawing the curves of `score --json`: in characters, and into a file with matplotlib."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bioextract.errors import BioextractError, MissingExtraError, UsageError
from bioextract.formats.protection import spare_inputs

_SUFFIXES = (".svg", ".png", ".pdf")
_TICKS = 4  # intervals on each axis
_ROWS, _COLUMNS = 4, 15  # characters to an interval

Json = dict[str, Any]


def in_characters(curve: Json) -> Iterator[str]:
    """The lines of a plot of precision against recall, in ASCII and under 80 columns wide."""
    points = _answering(curve)
    recalls, precisions = (_ticks([p[key] for p in points]) for key in ("recall", "precision"))
    height, width = _TICKS * _ROWS, _TICKS * _COLUMNS
    grid = [[" "] * (width + 1) for _ in range(height + 1)]
    for point in sorted(points, key=lambda point: point == curve["best"]):
        row = _cell(point["precision"], precisions, height)
        grid[row][_cell(point["recall"], recalls, width)] = "*" if point == curve["best"] else "o"
    yield "precision"
    for row in range(height, -1, -1):
        axis = "|" if row % _ROWS else f"{precisions[row // _ROWS]} +"
        yield f"{axis:>5}{''.join(grid[row])}".rstrip()
    yield " " * 5 + ("+" + "-" * (_COLUMNS - 1)) * _TICKS + "+"
    yield " " * 5 + "".join(f"{tick:<{_COLUMNS}}" for tick in recalls).rstrip() + " recall"


def _answering(curve: Json) -> list[Json]:
    """Where nothing is predicted, there is no precision to draw."""
    return [point for point in curve["points"] if point["predicted"]]


def _ticks(percentages: Sequence[float]) -> range:
    """The closest ticks, on multiples of five, that enclose the values."""
    low, high = int(min(percentages, default=0)) // 5 * 5, max(percentages, default=100)
    step = next(step for step in range(5, 26, 5) if low + _TICKS * step >= high)
    low = min(low, 100 - _TICKS * step)
    return range(low, low + _TICKS * step + 1, step)


def _cell(value: float, ticks: range, cells: int) -> int:
    return round(cells * (value - ticks[0]) / (ticks[-1] - ticks[0]))


def check_target(path: Path, inputs: Iterable[Path], force: bool) -> None:
    """Fails now, not after the scoring, if the plot could not or must not be written."""
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"--plot takes a file whose name ends in one of {', '.join(_SUFFIXES)}")
    spare_inputs(path, list(inputs), "--plot")
    if path.exists() and not force:
        raise BioextractError(f"{path} exists already; add --force to overwrite it")
    if find_spec("matplotlib") is None:
        raise MissingExtraError("matplotlib", "plot")


def save(curves: dict[str, Json], path: Path) -> None:
    """A row for each layer: precision against recall, and each measure against the threshold."""
    from matplotlib.figure import Figure  # not pyplot, which would look for a display

    figure = Figure(figsize=(10, 4 * len(curves)), layout="constrained")
    rows = figure.subplots(len(curves), 2, squeeze=False)
    for (layer, curve), (left, right) in zip(curves.items(), rows, strict=True):
        best, points = curve["best"], _answering(curve)
        values = {key: [point[key] for point in points] for key in best}
        mark = f"best F1 {best['f1']:.2f}, at {best['threshold']:.2f}"
        left.plot(values["recall"], values["precision"], ".-")
        left.plot(best["recall"], best["precision"], "k*", markersize=12, label=mark)
        left.set(title=layer, xlabel="recall (%)", ylabel="precision (%)")
        for key, name in (("precision", "precision"), ("recall", "recall"), ("f1", "F1")):
            right.plot(values["threshold"], values[key], label=name)
        right.plot(best["threshold"], best["f1"], "k*", markersize=12)
        right.set(title=layer, xlabel="threshold", ylabel="%", xlim=(0, 1))
        for axes in (left, right):
            axes.grid(alpha=0.3)
            axes.legend()
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=150)
