"""A document's text in BioC's passages: the title, and the abstract or the sections."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from bioextract.document import Document, Span
from bioextract.text.sections import ABSTRACT, kinds_at, sections_of

_LONGEST_TITLE = 1000  # characters


class Passage(NamedTuple):
    start: int
    end: int
    type: str


def passages(document: Document, annotated: Iterable[Span]) -> list[Passage]:
    """All of the text but one line break between neighbours, which is what readers put back.

    No passage ends inside a sentence or a span of `annotated`.
    """
    text = document.text
    sections = sections_of(document)
    title_end = text.find("\n", 0, _LONGEST_TITLE + 1)
    edges = {title_end, *(s.start - 1 for s in sections), *(s.end for s in sections)}
    breaks = sorted(edge for edge in edges if edge > 0 and text[edge : edge + 1] == "\n")
    if breaks:
        breaks = _outside(breaks, [*annotated, *(document.sentences or ())])
    spans = _between(breaks, text)
    kinds = kinds_at(sections, [_first_word(text, span) for span in spans])
    if len(spans) == 1:
        return [Passage(0, len(text), "text")]
    if title_end in breaks and not kinds[0] and "\n" not in text[slice(*spans[0])].rstrip():
        kinds[0] = "title"
        if len(spans) == 2:
            kinds[1] = ABSTRACT
    return [Passage(*span, kind or "text") for span, kind in zip(spans, kinds, strict=True)]


def _outside(places: list[int], spans: list[Span]) -> list[int]:
    """The places that no span covers."""
    depth = [0] * (len(places) + 1)
    for start, end in spans:
        depth[bisect_left(places, start)] += 1
        depth[bisect_left(places, end)] -= 1
    return [place for place, covers in zip(places, accumulate(depth), strict=False) if not covers]


def _between(breaks: list[int], text: str) -> list[Span]:
    """Blank lines stay with the passage before them, since readers skip a blank passage."""
    spans: list[Span] = []
    start = 0
    for end in (*breaks, len(text)):
        if spans and not text[start:end].strip():
            spans[-1] = (spans[-1][0], end)
        elif text[start:end].strip() or end == len(text):
            spans.append((start if spans else 0, end))
        start = end + 1
    return spans


def _first_word(text: str, span: Span) -> int:
    return span[1] - len(text[slice(*span)].lstrip())
