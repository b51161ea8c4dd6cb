"""A document cut into the units that the encoder reads: sentences, or windows of endless ones."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bioextract.document import Document, Span
from bioextract.text.markup import PlainText, plain_text
from bioextract.text.sentences import split_sentences
from bioextract.text.words import split_tokens, split_words

MOST_TOKENS = 250  # in one segment; a longer sentence is read in windows


@dataclass(frozen=True, slots=True)
class Segment:
    text: str  # without markup
    plain_tokens: list[Span]  # into `text`
    tokens: list[Span]  # the same tokens, into the document's text
    words: list[Span]  # into the document's text
    token_word: list[int]  # the word that each token lies in

    def cover(self, span: Span) -> Span | None:
        """The range of tokens that overlap a span of the document."""
        first = bisect_right(self.tokens, span[0], key=lambda token: token[1])
        stop = bisect_left(self.tokens, span[1], key=lambda token: token[0])
        return (first, stop) if first < stop else None

    def offsets(self, first: int, stop: int) -> Span:
        return self.tokens[first][0], self.tokens[stop - 1][1]

    def plain(self, first: int, stop: int) -> str:
        return self.text[self.plain_tokens[first][0] : self.plain_tokens[stop - 1][1]]


@dataclass(frozen=True, slots=True)
class Segmentation:
    sentences: list[Span]
    segments: list[Segment]

    def locate(self, span: Span) -> tuple[int, Span] | None:
        """The segment in which a span of the document starts, and its tokens there."""
        index = bisect_right(self.segments, span[0], key=lambda segment: segment.tokens[-1][1])
        tokens = self.segments[index].cover(span) if index < len(self.segments) else None
        return None if tokens is None else (index, tokens)


@dataclass(frozen=True, slots=True)
class _Word:
    span: Span  # into the document's text
    tokens: list[Span]  # into the plain text


def unbroken_spans(document: Document) -> list[Span]:
    """What an annotated document holds together: its mentions, and its own sentences."""
    mentions = [(entity.start, entity.end) for entity in document.entities or () if entity.given]
    return [*mentions, *(document.sentences or ())]


def segment(document: Document, unbroken: Iterable[Span] = ()) -> Segmentation:
    """No sentence ends inside a span of `unbroken`. A document that has words keeps them."""
    plain = plain_text(document.text)
    if document.syntax is not None and document.syntax.words:
        sentences = _given_words(document, document.syntax.words, plain)
    else:
        spans = _mend(split_sentences(plain.text), [plain.from_original(s) for s in unbroken])
        sentences = [
            [
                _Word(plain.to_original(word), split_tokens(plain.text, word))
                for word in split_words(plain.text, span)
            ]
            for span in spans
        ]
    return Segmentation(
        [(words[0].span[0], words[-1].span[1]) for words in sentences],
        [_segment(window, plain) for words in sentences for window in _windows(words, plain)],
    )


def _given_words(document: Document, words: Sequence[Span], plain: PlainText) -> list[list[_Word]]:
    starts = sorted(start for start, _ in document.sentences or ())
    sentences: dict[int, list[_Word]] = {}
    for word in words:
        start, end = plain.from_original(word)
        # A word of nothing but markup or space still needs a token to hang an arc on.
        tokens = split_tokens(plain.text, (start, end))[:MOST_TOKENS] or [(start, start)]
        sentences.setdefault(bisect_right(starts, word[0]), []).append(_Word(word, tokens))
    return list(sentences.values())


def _mend(sentences: list[Span], unbroken: list[Span]) -> list[Span]:
    mended: list[Span] = []
    pending = sorted(unbroken, reverse=True)
    reach = 0  # where the spans that start in earlier sentences end
    for start, end in sentences:
        if mended and reach > start:
            start = mended.pop()[0]
        mended.append((start, end))
        while pending and pending[-1][0] < end:
            reach = max(reach, pending.pop()[1])
    return mended


def _windows(words: list[_Word], plain: PlainText) -> Iterator[list[_Word]]:
    """Runs of at most MOST_TOKENS tokens, which end at a comma or semicolon if one is near."""
    start = 0
    while start < len(words):
        stop, size, pause = start, 0, 0
        while stop < len(words) and size + len(words[stop].tokens) <= MOST_TOKENS:
            size += len(words[stop].tokens)
            if size > MOST_TOKENS // 2 and plain.text[slice(*words[stop].tokens[0])] in (",", ";"):
                pause = stop + 1
            stop += 1
        if stop < len(words) and pause:
            stop = pause
        yield words[start:stop]
        start = stop


def _segment(words: list[_Word], plain: PlainText) -> Segment:
    origin, end = words[0].tokens[0][0], words[-1].tokens[-1][1]
    return Segment(
        text=plain.text[origin:end],
        plain_tokens=[(a - origin, b - origin) for word in words for a, b in word.tokens],
        tokens=[
            plain.to_original(token) if token[0] < token[1] else word.span
            for word in words
            for token in word.tokens
        ],
        words=[word.span for word in words],
        token_word=[index for index, word in enumerate(words) for _ in word.tokens],
    )
