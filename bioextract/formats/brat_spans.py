"""Spans as brat wants them: in fragments that hold no line break, each with its exact quote."""

import re

from bioextract.document import Span
from bioextract.errors import RecordError
from bioextract.formats.records import places_before_windows
from bioextract.formats.standoff_lines import TextBound

CUT = ("Cut_at_line_break", True)  # the span is in parts only because brat demands it
# brat ends a line at each of these but the tab, at which other readers end the quote's column.
BREAKS = "\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_UNBROKEN = re.compile(f"[^{BREAKS}]+")


def placed(spans: list[TextBound], text: str) -> list[TextBound]:
    """The spans, at the offsets where the text has their quotes."""
    try:
        for span in spans:
            _check(span, text)
    except RecordError as error:
        # Windows may have added a byte-order mark and carriage returns since the offsets were set.
        kept = places_before_windows(text)
        try:
            spans = [
                span._replace(parts=tuple((kept[a], kept[b - 1] + 1) for a, b in span.parts))
                for span in spans
            ]
            for span in spans:
                _check(span, text)
        except (IndexError, RecordError):
            raise error from None
    return spans


def _check(span: TextBound, text: str) -> None:
    """A quote that has run on to the next line is checked as far as the break."""
    start, end = span.parts[0]
    first = text[start:end].partition("\n")[0]
    if "\n" not in text[start:end] or first.split() != span.quote.split():
        span.check(text)


def joined(parts: tuple[Span, ...], text: str) -> tuple[Span, ...]:
    whole = [parts[0]]
    for start, end in parts[1:]:
        gap = text[whole[-1][1] : start]
        if gap and not gap.strip(BREAKS):
            whole[-1] = (whole[-1][0], end)
        else:
            whole.append((start, end))
    return tuple(whole)


def fragments(text: str, parts: tuple[Span, ...]) -> tuple[tuple[Span, ...], str]:
    """The parts, cut at line breaks, and their quote, which brat compares exactly."""
    pieces = [match for part in parts for match in _UNBROKEN.finditer(text, *part)]
    return tuple(piece.span() for piece in pieces) or parts, " ".join(piece[0] for piece in pieces)


def is_cut(text: str, parts: tuple[Span, ...]) -> bool:
    return any(len(_UNBROKEN.findall(text, *part)) > 1 for part in parts)


def apart(parts: tuple[Span, ...]) -> tuple[Span, ...]:
    """The same characters in parts that are in order and do not overlap, as brat demands."""
    merged: list[Span] = []
    for start, end in sorted(parts):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return tuple(merged)
