"""Reading past inline markup, escapes and odd characters, without losing the original offsets."""

import html
import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from bioextract.document import Span

_INLINE = r"i|b|u|em|strong|sub|sup|inf|sc|italic|bold|underline|span|a|mml:[a-z]+"
_BLOCK = r"p|br|h[1-6]|div|li|ul|ol|title|sec|abstracttext"
_ATTRIBUTES = r"""(?:\s+[\w:-]{1,40}=(?:"[^"<>]{0,300}"|'[^'<>]{0,300}')){0,12}\s?/?"""
_MARKUP = re.compile(
    rf"(?P<inline></?(?i:{_INLINE}){_ATTRIBUTES}>)"
    rf"|(?P<block></?(?i:{_BLOCK}){_ATTRIBUTES}>)"
    r"|(?P<escape>&(?:[A-Za-z]{2,8}|#[0-9]{2,6}|#[xX][0-9A-Fa-f]{2,5});)"
    r"|(?P<bracket>-[LR][RSC]B-)"
    r"|(?P<invisible>[\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff])"
)
_TAG = re.compile(rf"<(/?)((?i:{_INLINE}))>")
_PENN_BRACKETS = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}
# One character for one: hyphens, dashes, the minus sign, primes and curly quotes.
_FOLD = str.maketrans(
    "\u2010\u2011\u2012\u2013\u2212\u2032\u2018\u2019\u201c\u201d", "-----'''\"\""
)
_FOLD |= dict.fromkeys(range(0xD800, 0xE000), 0xFFFD)  # a tokenizer refuses half a surrogate pair


@dataclass(frozen=True, slots=True)
class PlainText:
    """A text as the model reads it. Character i stands for original[starts[i]:ends[i]]."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def to_original(self, span: Span) -> Span:
        return self.starts[span[0]], self.ends[span[1] - 1]

    def from_original(self, span: Span) -> Span:
        """The characters that overlap a span of the original; none if it holds only markup."""
        return bisect_right(self.ends, span[0]), bisect_left(self.starts, span[1])


def plain_text(original: str) -> PlainText:
    if not _MARKUP.search(original):
        size = len(original)
        return PlainText(original.translate(_FOLD), range(size), range(1, size + 1))
    parts: list[str] = []
    starts, ends = array("I"), array("I")  # a list would take ten times the memory

    def copy(start: int, end: int) -> None:
        parts.append(original[start:end])
        starts.extend(range(start, end))
        ends.extend(range(start + 1, end + 1))

    position = 0
    for match in _MARKUP.finditer(original):
        reading = _reading(match)
        if reading is None:
            continue
        copy(position, match.start())
        parts.append(reading)
        starts.extend([match.start()] * len(reading))
        ends.extend([match.end()] * len(reading))
        position = match.end()
    copy(position, len(original))
    return PlainText("".join(parts).translate(_FOLD), starts, ends)


def _reading(match: re.Match[str]) -> str | None:
    """What a piece of markup reads as; None if it only looks like markup."""
    if match.lastgroup == "escape":
        character = html.unescape(match[0])
        if len(character) != 1:
            return None
        return "" if _MARKUP.match(character) else character
    if match.lastgroup == "bracket":
        return _PENN_BRACKETS[match[0]]
    return "\n\n" if match.lastgroup == "block" else ""


def with_whole_tags(original: str, span: Span) -> Span:
    """Widen a span over the adjacent halves of its tags: `Ca<sup>2+` gains its `</sup>`."""
    start, end = span
    unclosed: list[str] = []
    for closing, name in _TAG.findall(original, start, end):
        if not closing:
            unclosed.append(name)
        elif unclosed:
            unclosed.pop()
        elif original.endswith(f"<{name}>", 0, start):
            start -= len(name) + 2
    for name in reversed(unclosed):
        if original.startswith(f"</{name}>", end):
            end += len(name) + 3
    return start, end
