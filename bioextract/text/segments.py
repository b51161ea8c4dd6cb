"""A document cut into the units that the encoder reads: sentences, or windows of endless ones."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from bioextract.document import Cause, Cut, Document, Span, merged_cuts
from bioextract.text.markup import PlainText, plain_text
from bioextract.text.sentences import split_sentences
from bioextract.text.words import split_tokens, split_words

MOST_TOKENS = 250  # in one segment; a longer sentence is read in windows
MOST_CHARACTERS = 10_000  # of the same, with its spaces and markup


@dataclass(frozen=True, slots=True)
class Segment:
    text: str  # without markup
    plain_tokens: list[Span]  # into `text`
    tokens: list[Span]  # the same tokens, into the document's text
    words: list[Span]  # into the document's text
    token_word: list[int]  # the word that each token lies in
    sentence: Span  # the one that it is, or is a window of
    opens_sentence: bool
    cuts: tuple[Cut, ...]

    @property
    def span(self) -> Span:
        return self.words[0][0], self.words[-1][1]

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
    segments: list[Segment]

    @property
    def sentences(self) -> list[Span]:
        """Those that start in these segments."""
        return [part.sentence for part in self.segments if part.opens_sentence]

    def locate(self, span: Span) -> tuple[int, Span] | None:
        """The segment in which a span of the document starts, and its tokens there."""
        index = bisect_right(self.segments, span[0], key=lambda segment: segment.tokens[-1][1])
        tokens = self.segments[index].cover(span) if index < len(self.segments) else None
        return None if tokens is None else (index, tokens)


@dataclass(frozen=True, slots=True)
class _Word:
    span: Span  # into the document's text
    tokens: list[Span]  # into the plain text
    is_cut: bool


_Sentence = tuple[Span, Iterator[_Word]]


def unbroken_spans(document: Document) -> list[Span]:
    """What an annotated document holds together: its mentions, and its own sentences."""
    mentions = [(entity.start, entity.end) for entity in document.entities or () if entity.given]
    return [*mentions, *(document.sentences or ())]


def segment(document: Document, unbroken: Iterable[Span] = ()) -> Segmentation:
    return Segmentation(list(segments(document, unbroken)))


def segments(document: Document, unbroken: Iterable[Span] = ()) -> Iterator[Segment]:
    """No sentence ends inside a span of `unbroken`. A document that has words keeps them.

    They come one at a time, since a long text's tokens take a hundred times its own memory.
    """
    plain = plain_text(document.text)
    if document.syntax is not None and document.syntax.words:
        sentences = _given_sentences(document, document.syntax.words, plain)
    else:
        sentences = _found_sentences(plain, unbroken)
    for sentence, words in sentences:
        for index, window in enumerate(_windows(words, plain)):
            yield _segment(window, plain, sentence, opens_sentence=index == 0)


def _found_sentences(plain: PlainText, unbroken: Iterable[Span]) -> Iterator[_Sentence]:
    for span in _mend(split_sentences(plain.text), map(plain.from_original, unbroken)):
        words = (
            _Word(plain.to_original(word), split_tokens(plain.text, word), is_cut)
            for word, is_cut in split_words(plain.text, span)
        )
        yield plain.to_original(span), words


def _given_sentences(
    document: Document, words: Sequence[Span], plain: PlainText
) -> Iterator[_Sentence]:
    starts = sorted(start for start, _ in document.sentences or ())
    for _, members in groupby(words, key=lambda word: bisect_right(starts, word[0])):
        own = list(members)
        yield (own[0][0], own[-1][1]), (_given_word(word, plain) for word in own)


def _given_word(word: Span, plain: PlainText) -> _Word:
    start, end = plain.from_original(word)
    tokens = split_tokens(plain.text, (start, min(end, start + MOST_CHARACTERS)))
    is_cut = len(tokens) > MOST_TOKENS or end - start > MOST_CHARACTERS
    # A word of nothing but markup or space still needs a token to hang an arc on.
    return _Word(word, tokens[:MOST_TOKENS] or [(start, start)], is_cut)


def _mend(sentences: Iterable[Span], unbroken: Iterable[Span]) -> Iterator[Span]:
    pending = sorted(unbroken, reverse=True)
    held: Span | None = None
    reach = 0  # where the spans that start in earlier sentences end
    for start, end in sentences:
        if held and reach > start:
            start = held[0]
        elif held:
            yield held
        held = start, end
        while pending and pending[-1][0] < end:
            reach = max(reach, pending.pop()[1])
    if held:
        yield held


def _windows(words: Iterable[_Word], plain: PlainText) -> Iterator[list[_Word]]:
    """The longest runs within both limits, which end at a comma or semicolon if one is near."""
    window: list[_Word] = []
    size = pause = 0
    for word in words:
        while window and (
            size + len(word.tokens) > MOST_TOKENS
            or word.span[1] - window[0].span[0] > MOST_CHARACTERS
        ):
            stop = pause or len(window)
            yield window[:stop]
            window, pause = window[stop:], 0
            size = sum(len(held.tokens) for held in window)
        window.append(word)
        size += len(word.tokens)
        if size > MOST_TOKENS // 2 and plain.text[slice(*word.tokens[0])] in (",", ";"):
            pause = len(window)
    yield window


def _segment(words: list[_Word], plain: PlainText, sentence: Span, opens_sentence: bool) -> Segment:
    origin, end = words[0].tokens[0][0], words[-1].tokens[-1][1]
    cuts = [Cut(*word.span, Cause.WORD) for word in words if word.is_cut]
    if (words[0].span[0], words[-1].span[1]) != sentence:
        cuts.append(Cut(*sentence, Cause.SENTENCE))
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
        sentence=sentence,
        opens_sentence=opens_sentence,
        cuts=merged_cuts(cuts),
    )
