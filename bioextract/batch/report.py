"""What a run did, as --report writes it. docs/dumps.md describes the keys."""

import json
import platform
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from bioextract import __version__
from bioextract.batch.progress import Settings
from bioextract.formats.growing_file import GrowingFile

FORMAT = 1
_ALWAYS = ("documents", "deleted", "cut_short", "rejected")


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)  # of the outputs, whichever run did them
    losses: Counter[str] = field(default_factory=Counter)
    outputs: Counter[str] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)
    new_documents: int = 0  # those of this run
    worker_faults: int = 0
    settings: Settings = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    started: datetime = field(default_factory=lambda: datetime.now(UTC))
    _clock: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._clock


def write_report(path: Path, tally: Tally, status: str) -> None:
    seconds = tally.seconds
    report = {
        "format": FORMAT,
        "status": status,
        "errors": tally.errors,
        "counts": {**dict.fromkeys(_ALWAYS, 0), **tally.counts},
        "losses": tally.losses,
        "outputs": {key: tally.outputs[key] for key in ("written", "done_before", "failed")},
        "worker_faults": tally.worker_faults,
        "timings": {
            "started": tally.started.isoformat(timespec="seconds"),
            "seconds": round(seconds, 3),
            "documents": tally.new_documents,
            "documents_per_second": round(tally.new_documents / seconds, 3),
        },
        "settings": tally.settings,
        "versions": {"bioextract": __version__, "python": platform.python_version()}
        | tally.versions,
    }
    file = GrowingFile(path)
    file.open()
    try:
        file.write(json.dumps(report, indent=2).encode() + b"\n")
        file.flush()
    finally:
        file.close()


def is_report(path: Path) -> bool:
    try:
        return "worker_faults" in json.loads(path.read_bytes())
    except (ValueError, TypeError):
        return False
