"""What a model folder says about itself, in config.json. Reading it needs no torch."""

import json
import math
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from bioextract.architecture import Architecture
from bioextract.errors import BioextractError, UsageError
from bioextract.inventory import Inventory

FORMAT = 1
CONFIG = "config.json"


@dataclass(frozen=True)
class Calibration:
    """Platt scaling of one layer's probabilities, and the threshold of its best F1 on dev."""

    slope: float = 1.0
    intercept: float = 0.0
    threshold: float = 0.5

    def score(self, probability: float) -> float:
        """Rounded here, so that a threshold applies to the score exactly as it is written."""
        logit = self.slope * log_odds(probability) + self.intercept
        return round((1 + math.tanh(logit / 2)) / 2, 4)  # the sigmoid, with no overflow

    @property
    def least_probability(self) -> float:
        """The probability whose score is the threshold."""
        return (1 + math.tanh((log_odds(self.threshold) - self.intercept) / self.slope / 2)) / 2


def log_odds(probability: float) -> float:
    clipped = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(clipped / (1 - clipped))


def calibration_key(layer: str, schema: str, given_entities: bool) -> str:
    return f"{layer}/{schema}" + ("/given" if given_entities else "")


@dataclass(frozen=True)
class Card:
    encoder: dict[str, Any]
    inventory: Inventory
    # The schema that speaks for each merged entity type, and for "relations" and "events".
    # A schema under "entities" gives the mentions in its own labels instead.
    default: dict[str, str]
    description: str = ""
    calibration: dict[str, Calibration] = field(default_factory=dict)
    corpora: list[dict[str, Any]] = field(default_factory=list)
    dev_scores: list[dict[str, Any]] = field(default_factory=list)
    architecture: Architecture = field(default_factory=Architecture)
    scripts: list[str] = field(default_factory=list)  # of its training texts, such as Latin
    queries: dict[str, str] = field(default_factory=dict)  # of an MRC model, by type


def _shipped(pattern: str) -> list[Path]:
    return sorted(Path(str(files("bioextract.models"))).glob(pattern))


def shipped_models() -> dict[str, Path]:
    return {config.parent.name: config.parent for config in _shipped(f"*/{CONFIG}")}


def shipped_recipes() -> dict[str, Path]:
    return {path.stem: path for path in _shipped("recipes/*.toml")}


def find_recipe(name: str) -> Path:
    shipped = shipped_recipes()
    if Path(name).is_file():
        return Path(name)
    if name in shipped:
        return shipped[name]
    raise UsageError(f"{name!r} is neither a file nor a shipped recipe ({', '.join(shipped)})")


def find_model(name: str) -> Path:
    """A shipped model's name, or else a folder. Write ./en for a folder named like one."""
    shipped = shipped_models()
    if name in shipped:
        return shipped[name]
    if (Path(name) / CONFIG).is_file():
        return Path(name)
    raise UsageError(
        f"{name!r} is neither a shipped model ({', '.join(shipped)}) nor a folder with a {CONFIG}"
    )


def read_card(folder: Path) -> Card:
    try:
        data = json.loads((folder / CONFIG).read_text("utf-8"))
        if (version := data.pop("format")) > FORMAT:
            raise BioextractError(f"{folder} is in model format {version}; upgrade bioextract")
        data["inventory"] = Inventory.from_json(data["inventory"])
        data["calibration"] = {key: Calibration(**c) for key, c in data["calibration"].items()}
        data["architecture"] = Architecture.from_json(data.get("architecture", {}))
        return Card(**data)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise BioextractError(f"{folder} is not a bioextract model: {error!r}") from error


def write_card(card: Card, folder: Path) -> None:
    text = json.dumps({"format": FORMAT, **asdict(card)}, indent=1, ensure_ascii=False)
    (folder / CONFIG).write_text(text + "\n", "utf-8")
