"""Two levels of token: the treebank's words, and the finer tokens that mentions are made of.

`IL-2-induced` is one word, for the parser, and five tokens, so that `IL-2` and `induced` can be
a mention and a trigger.
"""

import re
from collections.abc import Iterator

from bioextract.document import Span
from bioextract.text.abbreviations import is_abbreviation

_LOWER = "a-zß-öø-ÿ\u0100-\u024f\u0300-\u036f"
_IN_OPERON = "|".join(f"(?<=[a-z]{{2}}[A-Z]{{{count}}})" for count in range(8))
_TOKEN = re.compile(
    "|".join(
        (
            r"[Dd]elta(?=[a-z]{2})",  # a deletion: DeltasalK
            rf"(?=[A-Z])(?:{_IN_OPERON})[A-Z](?![a-z])",  # ureABC names three genes
            r"[A-Z]{2,}",
            rf"[A-ZÀ-ÖØ-Þ]?[{_LOWER}]+",
            r"\d+",
            r"[А-ЯЁ]{2,}",  # мРНК is cut as mRNA is
            r"[А-ЯЁ]?[а-яё][а-яё\u0300-\u036f]*",
            r"[^\W\d_A-Za-z\u0370-\u03ff]+",  # other scripts; a Greek letter stands alone
            r"\S",
        )
    )
)
_CHUNK = re.compile(r"\S+")
# Marks that are words wherever they stand.
_SEPARATOR = re.compile(
    r"-*>=?|<=?|[=≤≥±%\"—«»„№…]|--+|\.{3}|(?<=\d)\+/-(?=\d)"
    r"|(?<=[a-zа-яё]{3})[,;](?=[A-Za-zА-Яа-я]{2}|[\[(])"
)
_OPENING = {"(": ")", "[": "]", "{": "}"}
_CLOSING = {closing: opening for opening, closing in _OPENING.items()}
_SHORT_FORM_SUFFIX = re.compile(r"[-/][^()\[\]]*")  # the "-2" of "interleukin (IL)-2"

LONGEST_WORD = 200  # characters; a longer run without a space is cut into words of this size


def split_tokens(text: str, word: Span) -> list[Span]:
    return [match.span() for match in _TOKEN.finditer(text, *word)]


def split_words(text: str, sentence: Span) -> Iterator[tuple[Span, bool]]:
    """Each word, and whether it comes from a run that was too long to be split as a whole."""
    for chunk in _CHUNK.finditer(text, *sentence):
        starts = range(chunk.start(), chunk.end(), LONGEST_WORD)
        for start in starts:
            end = min(start + LONGEST_WORD, chunk.end())
            for word in _split_run(text, start, end, final=end == sentence[1]):
                yield word, len(starts) > 1


def _split_run(text: str, start: int, end: int, final: bool) -> list[Span]:
    if text[start:end].isalnum():
        return [(start, end)]
    words: list[Span] = []
    for mark in _SEPARATOR.finditer(text, start, end):
        words += _peel(text, start, mark.start(), final)
        words.append(mark.span())
        start = mark.end()
    return words + _peel(text, start, end, final)


def _peel(text: str, start: int, end: int, final: bool) -> list[Span]:
    """Take the punctuation off both ends of a run, and leave the brackets that are in a name."""
    before: list[Span] = []
    after: list[Span] = []
    while end - start > 1:
        run = text[start:end]
        if size := _suffix(run, final):
            after.append((end - size, end))
            end -= size
        elif _has_prefix(run):
            before.append((start, start + 1))
            start += 1
        elif (stray := _stray_bracket(run)) is not None:
            before += _peel(text, start, start + stray, final=False)
            before.append((start + stray, start + stray + 1))
            start += stray + 1
        else:
            break
    return before + ([(start, end)] if start < end else []) + after[::-1]


def _suffix(run: str, final: bool) -> int:
    """The length of the word that comes off the end, or 0."""
    last = run[-1]
    if last == ".":
        stem = run[:-1].lstrip("([")
        return int(final or not (is_abbreviation(stem) or stem.isalpha()))
    if last == "'":
        return int(not run[-2].isdigit())
    if last in _CLOSING:
        return int(run.count(last) > run.count(_CLOSING[last]))
    if run.endswith("'s") and len(run) > 2:
        return 2
    return int(last in ",;:?!")


def _has_prefix(run: str) -> bool:
    if run[0] not in _OPENING:
        return run[0] in "`'~$#" and run != "'s"
    partner = _partner(run)
    if partner is None or partner == len(run) - 1:
        return True
    is_short_form = run[0] == "(" and partner > 2 and run[1].isalpha()
    return is_short_form and _SHORT_FORM_SUFFIX.fullmatch(run, partner + 1) is not None


def _partner(run: str) -> int | None:
    """Where the bracket that opens the run closes."""
    depth = 0
    for index, character in enumerate(run):
        depth += (character == run[0]) - (character == _OPENING[run[0]])
        if depth == 0:
            return index
    return None


def _stray_bracket(run: str) -> int | None:
    """The position of a round bracket whose partner is outside the run."""
    opened: list[int] = []
    for index, character in enumerate(run):
        if character == "(":
            opened.append(index)
        elif character == ")":
            if not opened:
                return index
            opened.pop()
    return opened[0] if opened else None
