"""One text from passages that each state their offset, as BioC and BigBio have them."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from bioextract.document import Span
from bioextract.errors import RecordError
from bioextract.formats import limits

_WIDEST_GAP = 1000  # a wider one stands for text that was left out


class Passage(NamedTuple):
    offset: int | None
    text: str
    is_continued: bool = False  # a sentence that follows another of its paragraph


class Quoted(NamedTuple):
    """A mention, at the input's own offsets."""

    parts: tuple[Span, ...]
    quote: str | None
    passage: int | None = None  # the one that it is listed under


class Placement:
    """The text, and where the input's offsets fall in it."""

    def __init__(self, passages: Sequence[Passage], in_bytes: bool) -> None:
        self._passages, self._in_bytes = passages, in_bytes
        self._offsets: list[int] = []
        self.starts: list[int] = []
        self._tables: dict[int, list[int]] = {}
        pieces: list[str] = []
        size = end = 0
        for stated, text, is_continued in passages:
            offset = end + bool(size) if stated is None else stated
            if text:
                filler = _filler(offset - end, pieces[-1] if pieces else "", is_continued)
                pieces += [filler, text]
                size += len(filler) + len(text)
                end = offset + _length(text, in_bytes)
            if size > limits.MAX_TEXT_CHARACTERS:
                raise RecordError(limits.TOO_LONG)
            self._offsets.append(offset)
            self.starts.append(size - len(text))
        self.text = "".join(pieces)
        self._in_order = sorted((at, n) for n, at in enumerate(self._offsets) if passages[n].text)

    def parts(self, mention: Quoted) -> tuple[Span, ...] | None:
        """Where the mention is in the text; None if the text there is not what it quotes."""
        for is_relative in (False, True):  # some tools count from the start of the passage
            parts = tuple(self._span(part, mention.passage, is_relative) for part in mention.parts)
            is_inside = parts and all(0 <= start < end <= len(self.text) for start, end in parts)
            if is_inside and (mention.quote is None or self._says(parts, mention.quote)):
                return parts
            if mention.quote is None or mention.passage is None:
                break
        return None

    def _says(self, parts: tuple[Span, ...], quote: str) -> bool:
        """A discontinuous mention may quote its parts, or all that they enclose."""
        start, end = min(parts)[0], max(end for _, end in parts)
        letters = "".join(quote.split())
        if end - start < 2 * len(quote) + _WIDEST_GAP and _letters(self.text[start:end]) == letters:
            return True
        if len(parts) == 1 or sum(b - a for a, b in parts) > 2 * len(quote) + _WIDEST_GAP:
            return False
        return "".join(_letters(self.text[a:b]) for a, b in parts) == letters.replace("...", "")

    def _span(self, span: Span, own: int | None, is_relative: bool) -> Span:
        base = self._offsets[own] if is_relative and own is not None else 0
        start, end = span[0] + base, span[1] + base
        return self._place(start, start, own), self._place(end, end - 1, own)

    def _place(self, offset: int, inside: int, index: int | None) -> int:
        if index is None or not 0 <= inside - self._offsets[index] < len(
            self._passages[index].text
        ):
            if not (rank := bisect_right(self._in_order, (inside, len(self._passages)))):
                return -1
            index = self._in_order[rank - 1][1]
        distance, text = offset - self._offsets[index], self._passages[index].text
        if self._in_bytes and not text.isascii():
            if index not in self._tables:
                self._tables[index] = list(accumulate(len(letter.encode()) for letter in text))
            ends = self._tables[index]
            distance = bisect_right(ends, distance) + max(0, distance - ends[-1])
        return self.starts[index] + distance


def placed(passages: Sequence[Passage], mentions: Sequence[Quoted]) -> Placement:
    """BioC's DTD asks for UTF-8 bytes, and most tools count characters. The quotes decide."""
    if all(passage.text.isascii() for passage in passages):
        return Placement(passages, in_bytes=False)

    def fit(in_bytes: bool) -> tuple[int, bool]:
        placement = placements[in_bytes]
        hits = sum(placement.parts(m) is not None for m in mentions if m.quote is not None)
        return hits, in_bytes == _has_room_for_bytes(passages)

    placements = {True: Placement(passages, in_bytes=True)}
    try:
        placements[False] = Placement(passages, in_bytes=False)
    except RecordError:  # too long only by the gaps that byte offsets seem to leave
        return placements[True]
    return placements[max((False, True), key=fit)]


def _has_room_for_bytes(passages: Sequence[Passage]) -> bool:
    """Whether the passages, counted in bytes, show it by their offsets and still keep apart."""
    filled = [(p.offset, p.text) for p in passages if p.text and p.offset is not None]
    return any(not text.isascii() for _, text in filled[:-1]) and all(
        following - offset - len(text.encode()) >= (not text[-1].isspace())
        for (offset, text), (following, _) in pairwise(filled)
    )


def _length(text: str, in_bytes: bool) -> int:
    return len(text.encode()) if in_bytes else len(text)


def _letters(text: str) -> str:
    return "".join(text.split())


def _filler(gap: int, before: str, is_continued: bool) -> str:
    """What keeps a passage at its offset, and never lets it run into the one before."""
    if not before:
        return " " * gap if gap <= _WIDEST_GAP else ""
    if not 0 < gap <= _WIDEST_GAP:
        gap = 0 if before[-1].isspace() else 1
    return " " * gap if is_continued else ("\n" * min(gap, 2)).ljust(gap)
