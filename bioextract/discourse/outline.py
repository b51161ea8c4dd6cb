"""Where each segment stands in its document: its section, its paragraph, and its heading."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from bioextract.document import Document, Span
from bioextract.text.sections import ABSTRACT, Section, SectionWalk, paragraph_starts, sections_of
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
    return Outliner(document.text, sections_of(document)).units(split)


class Outliner:
    """It follows one text, passage by passage. A text without sections is taken for an abstract."""

    def __init__(self, text: str, sections: Sequence[Section]) -> None:
        self._text, self._sections, self._walk = text, sections, SectionWalk(sections)
        self._passed = 0  # how many sections have started
        self._body = 0  # where the last of their headings ends
        self._last_sentence: list[Span] = []
        self._opens_section = self._opens_paragraph = False  # of the next unit

    def units(self, split: Segmentation) -> list[Unit]:
        """Of the next passage."""
        sentences = self._last_sentence + split.sentences
        paragraphs = dict(zip(sentences, paragraph_starts(self._text, sentences), strict=True))
        self._last_sentence = sentences[-1:]
        units: list[Unit] = []
        for index, part in enumerate(split.segments):
            self._pass_headings(part.words[0][1])
            self._opens_paragraph |= part.opens_sentence and paragraphs[part.sentence]
            texts = _word_texts(part)
            first = bisect_left(part.words, self._body, key=lambda word: word[0])
            if any(character.isalpha() for text in texts[first:] for character in text):
                kind = self._walk.kind_at(part.words[-1][0]) if self._sections else ABSTRACT
                opens = self._opens_section, self._opens_paragraph, part.opens_sentence
                units.append(Unit(index, part.words, texts, first, kind, *opens))
                self._opens_section = self._opens_paragraph = False
        return units

    def _pass_headings(self, end: int) -> None:
        while self._passed < len(self._sections) and self._sections[self._passed].start < end:
            self._opens_section = True
            self._body = max(self._body, self._sections[self._passed].body)
            self._passed += 1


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
        return sorted({self.places[index] for part in parts for index in self._overlapping(part)})

    def connective(self, parts: Sequence[Span]) -> tuple[int, int, list[int]] | None:
        """Its unit, its anchor, which is the last word of its first part, and all its words."""
        if not (parts and (opening := self._overlapping(min(parts)))):
            return None
        unit, anchor = self.places[opening[-1]]
        low, high = (bisect_left(self.places, (edge, 0)) for edge in (unit, unit + 1))
        own = {
            self.places[index][1]
            for found in map(self._overlapping, parts)
            for index in range(max(low, found.start), min(high, found.stop))
        }
        return unit, anchor, sorted(own)

    def _overlapping(self, part: Span) -> range:
        first = bisect_right(self.spans, part[0], key=lambda span: span[1])
        return range(first, bisect_left(self.spans, part[1], key=lambda span: span[0]))
