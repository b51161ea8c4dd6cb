"""Where each segment stands in its document: its section, its paragraph, and its heading."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from bioextract.document import Document, Span
from bioextract.text.sections import ABSTRACT, kinds_at, paragraph_starts, sections_of
from bioextract.text.segments import Segment, Segmentation

Place = tuple[int, int]  # a unit, and a word in it
Range = tuple[int, int]  # the first word and the last


class Unit(NamedTuple):
    """A segment that can be an argument: one with more than a heading, marks and numbers."""

    segment: int
    words: list[Span]
    texts: list[str]  # of the words: without markup, in lower case
    first: int  # its first word behind any heading
    section: str | None  # the kind
    opens_section: bool
    opens_paragraph: bool
    opens_sentence: bool  # False for the later windows of an endless sentence


def outline(document: Document, split: Segmentation) -> list[Unit]:
    """A document without sections is taken for an abstract."""
    sections = sections_of(document)
    opened = paragraph_starts(document.text, split.sentences)
    paragraphs = {start: opens for (start, _), opens in zip(split.sentences, opened, strict=True)}
    kinds = kinds_at(sections, [part.words[-1][0] for part in split.segments])
    units: list[Unit] = []
    opens_section = opens_paragraph = False
    body = passed = 0
    for index, (part, kind) in enumerate(zip(split.segments, kinds, strict=True)):
        start, end = part.words[0]
        while passed < len(sections) and sections[passed].start < end:
            opens_section, body, passed = True, max(body, sections[passed].body), passed + 1
        opens_paragraph |= paragraphs.get(start, False)
        texts, first = _word_texts(part), bisect_left(part.words, body, key=lambda word: word[0])
        if any(character.isalpha() for text in texts[first:] for character in text):
            opens = opens_section, opens_paragraph, start in paragraphs
            units.append(
                Unit(index, part.words, texts, first, kind if sections else ABSTRACT, *opens)
            )
            opens_section = opens_paragraph = False
    return units


def _word_texts(part: Segment) -> list[str]:
    texts = [""] * len(part.words)
    for (start, end), word in zip(part.plain_tokens, part.token_word, strict=True):
        texts[word] += part.text[start:end].lower()
    return texts


class Locator:
    """From offsets in the document to the units' words. Headings have none."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self.places = [
            (u, w) for u, unit in enumerate(units) for w in range(unit.first, len(unit.words))
        ]
        self.spans = [units[unit].words[word] for unit, word in self.places]

    def words(self, parts: Sequence[Span]) -> list[Place]:
        found: set[Place] = set()
        for start, end in parts:
            first = bisect_right(self.spans, start, key=lambda span: span[1])
            found.update(
                self.places[first : bisect_left(self.spans, end, key=lambda span: span[0])]
            )
        return sorted(found)

    def connective(self, parts: Sequence[Span]) -> tuple[int, int, list[int]] | None:
        """Its unit, its anchor, which is the last word of its first part, and all its words."""
        if not (opening := self.words(sorted(parts)[:1])):
            return None
        unit, anchor = opening[-1]
        return unit, anchor, [word for at, word in self.words(parts) if at == unit]
