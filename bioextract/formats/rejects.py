"""The file of rejected records: a JSON line for each, with its place, its cause and itself."""

import base64
import json
from pathlib import Path

from bioextract.errors import BioextractError
from bioextract.formats.records import Rejected, first_line

FORMAT = 1


def render(rejected: Rejected) -> bytes:
    line: dict[str, object] = {"format": FORMAT, "source": rejected.source, "line": rejected.line}
    line["cause"] = rejected.cause
    try:
        line["record"] = rejected.content.decode()
    except UnicodeDecodeError:
        line["record"] = rejected.content.decode(errors="replace")
        line["record_base64"] = base64.b64encode(rejected.content).decode()
    if not rejected.is_whole:
        line["whole"] = False
    return json.dumps(line).encode() + b"\n"


def is_rejects_file(path: Path) -> bool:
    """A file with nothing in it, compressed or not, counts as one."""
    try:
        first = first_line(path)
    except BioextractError:
        return False
    return not first or (first.startswith(b'{"format": ') and b'"source": ' in first[:40])
