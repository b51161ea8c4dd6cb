"""The options that several commands share, and the parsers of their values."""

import math
import re
from pathlib import Path

import click

from bioextract.document import LAYERS

SCORED_LAYERS = tuple(layer for layer in LAYERS if layer != "syntax")


def _device(_context: click.Context, _option: click.Parameter, value: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9]\d?))?", value):
        raise click.BadParameter(f"{value!r} is not auto, cpu, cuda or cuda:N")
    return value


def parse_layers(
    _context: click.Context, _option: click.Parameter, value: str | None
) -> frozenset[str] | None:
    if value is None:
        return None
    names = frozenset(name.strip() for name in value.split(","))
    for name in sorted(names - set(LAYERS)):
        raise click.BadParameter(f"there is no layer {name!r}; choose among {', '.join(LAYERS)}")
    return names


def parse_thresholds(
    _context: click.Context, _option: click.Parameter, values: tuple[str, ...]
) -> dict[str, float]:
    """A layer's own threshold wins over a general one, in whatever order they come."""
    general: dict[str, float] = {}
    specific: dict[str, float] = {}
    for item in (item for value in values for item in value.split(",")):
        layer, equals, number = item.strip().rpartition("=")
        if equals and layer not in SCORED_LAYERS:
            raise click.BadParameter(f"{layer!r} is not one of {', '.join(SCORED_LAYERS)}")
        try:
            probability = float(number)
        except ValueError:
            raise click.BadParameter(f"{number!r} is not a number") from None
        if not 0 <= probability <= 1:
            raise click.BadParameter(f"{number} is not between 0 and 1")
        if equals:
            specific[layer] = probability
        else:
            general = dict.fromkeys(SCORED_LAYERS, probability)
    return general | specific


def forest_wishes(kind: str | None, gamma: float | None, k: int | None) -> dict[str, object]:
    """What was asked of the forest. --gamma and --k each imply their own kind."""
    wishes: dict[str, object] = {}
    for name, value, owner in (("gamma", gamma, "edgewise"), ("k", k, "kbest")):
        if value is not None:
            if kind not in (None, owner):
                raise click.UsageError(f"--{name} belongs to --forest {owner}, not to {kind}")
            kind, wishes[name] = owner, value
    if gamma is not None and math.isnan(gamma):
        raise click.UsageError("--gamma must be a number between 0 and 1")
    return wishes | {"kind": kind} if kind else wishes


input_path = click.Path(exists=True, allow_dash=True, path_type=Path)
device = click.option(
    "--device",
    default="auto",
    show_default=True,
    metavar="auto|cpu|cuda[:N]",
    callback=_device,
    help="Where the model runs; auto takes CUDA when there is one.",
)
force = click.option("--force", is_flag=True, help="Overwrite earlier output.")
