"""Messages for people. They go to stderr, and a document's text in them stays text."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

REJECTED = 3  # the exit status of a run that finished without some of its records


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)  # a progress bar redirects sys.stderr


def warn(message: str) -> None:
    say(f"Warning: {message}")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
