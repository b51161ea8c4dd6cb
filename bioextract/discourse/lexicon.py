"""The connectives of the training corpus, and the senses that each had there."""

from collections.abc import Iterator, Mapping, Sequence

LONGEST = 6  # words of a phrase that is looked for


class Lexicon:
    def __init__(self, connectives: Mapping[str, Mapping[str, int]]) -> None:
        """A connective is its words in lower case, with spaces between."""
        self.connectives = connectives
        self._numbers = {phrase: number for number, phrase in enumerate(sorted(connectives))}
        self._endings = {phrase.rpartition(" ")[2] for phrase in connectives}

    def matches(self, texts: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        """The longest phrase that ends at each word: its first and last word, and its number."""
        for last, text in enumerate(texts):
            for first in (
                range(max(0, last + 1 - LONGEST), last + 1) if text in self._endings else ()
            ):
                if (number := self._numbers.get(" ".join(texts[first : last + 1]))) is not None:
                    yield first, last, number
                    break

    def senses(self, words: Sequence[str]) -> Mapping[str, int]:
        """The counts of the connective, or else of its longest known end: "two days after"."""
        phrases = (" ".join(words[first:]) for first in range(len(words)))
        return next((self.connectives[p] for p in phrases if p in self.connectives), {})
