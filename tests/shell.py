"""Calling the command line as a user does."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples" / "abstracts.jsonl"


def command(*arguments):
    return [sys.executable, "-m", "bioextract", *map(str, arguments)]


def bioextract(*arguments, stdin="", status=0):
    result = subprocess.run(
        command(*arguments), input=stdin, capture_output=True, encoding="utf-8", timeout=400
    )
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result


def records(output):
    return [json.loads(line) for line in output.split("\n") if line]


def lines(*items):
    return "".join(json.dumps(item) + "\n" for item in items)
