"""Resume state: how far an output has come, and from what input and settings."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from bioextract.batch.fingerprints import Fingerprint
from bioextract.errors import BioextractError
from bioextract.formats.growing_file import Mark, replace_whole, writing_to

FORMAT = 1
STATE_FOLDER = ".bioextract"  # inside an output folder

# All that decides the output but the input, by the name of its option. An option at its default
# is left out, so that a release can add options and still resume what an earlier one began.
Settings = dict[str, Any]


@dataclass
class Progress:
    settings: Settings
    inputs: Fingerprint = field(default_factory=Fingerprint)
    source: str = ""  # the input's name, where each has an output of its own
    records: int = 0  # those that are written or rejected
    checksum: int = 0  # of those records
    marks: dict[str, Mark] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    losses: Counter[str] = field(default_factory=Counter)
    is_done: bool = False

    def save(self, path: Path) -> None:
        replace_whole(path, json.dumps({"format": FORMAT, **vars(self)}).encode() + b"\n")


def load_progress(path: Path) -> Progress | None:
    try:
        data = json.loads(path.read_bytes())
        if (version := data.pop("format")) > FORMAT:
            raise BioextractError(f"{path} is in resume format {version}; upgrade bioextract")
        data["settings"], data["inputs"] = dict(data["settings"]), Fingerprint(*data["inputs"])
        data["marks"] = {key: Mark(*mark) for key, mark in data["marks"].items()}
        data["counts"], data["losses"] = Counter(data["counts"]), Counter(data["losses"])
        return Progress(**data)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BioextractError(f"the resume state {path} is damaged; delete it") from error


def adopted(wanted: Settings, recorded: Settings, loose: Collection[str]) -> Settings:
    """What the user left open, as with --dtype auto, stays as the earlier run had it."""
    return wanted | {key: recorded[key] for key in loose if key in recorded}


def changes(recorded: Settings, wanted: Settings, ignoring: Collection[str] = ()) -> str:
    """How the settings differ, in words; nothing if they do not."""
    found = []
    for key in sorted((recorded.keys() | wanted.keys()) - set(ignoring)):
        before, now = recorded.get(key), wanted.get(key)
        if before != now:
            said = f"--{key} was {_shown(before)} and is {_shown(now)}"
            found.append("the model changed" if key == "model" else said)
    return "; ".join(found)


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{key}={item}" for key, item in value.items()]
    if isinstance(value, list):
        return ",".join(value)
    return "not given" if value is None else "given" if value is True else str(value)


@contextmanager
def locked(state: Path, output: Path) -> Iterator[None]:
    """Two runs on one output would mix their records. The lock ends with its process."""
    path = state.with_name(f"{state.name}.lock")
    lock = FileLock(path, thread_local=False)
    with writing_to(output), suppress(Timeout):
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    if not lock.is_locked:
        raise BioextractError(f"another run is writing {output}")
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()
        lock.release()
