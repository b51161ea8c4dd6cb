"""Sentence splitting for biomedical prose, on text without markup."""

import heapq
import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from bioextract.document import Span
from bioextract.text.abbreviations import (
    BEFORE_NUMBER,
    NEVER_FINAL,
    SOMETIMES_FINAL,
    is_abbreviation,
    is_dotted,
)
from bioextract.text.scripts import script_of

# A stop with its closers and any citation numbers ("cells.[3] The"), or a stop that lost its
# space before a heading or a capitalised word ("cells.RESULTS:", "cells.The ").
_STOP = re.compile(
    r"""[.?!][)\]"'»]{0,3};?(?:\[[\d, -]{1,20}\])?(?=\s)"""
    r"|(?<=[a-zа-яё)%\d])\."
    r"(?=[A-ZА-ЯЁ][A-ZА-ЯЁ /&]{4,30}:|(?P<opener>[A-ZА-ЯЁ][a-zа-яё]{1,14})[,.:]? )"
)
# MEDLINE ends a title with a phrase in square brackets, and no stop: "[see comments] The".
_TITLE_NOTE = re.compile(r"(?<!\S)\[[A-Za-z][\w-]* [^\[\]]{2,250}\](?= (?:A|[A-Z][a-z]+),? )")
_STEM = re.compile(r"""(?:(\S+)\s+)?[(\["'«]*(\S*)$""")
_NEXT = re.compile(r"""\s*([(\["'«]*)(\S{0,40})""")
_NEWLINES = re.compile(r"\n\s*")
_BRACKET = re.compile(r"[()\[\]]")
_CAPITALISED = re.compile(r"(?:[A-ZА-ЯЁ][a-zа-яё]+|[A-ZА-ЯЁ]{4,}:|A)[,:]?|[А-ЯЁ][а-яё]{3,}\.")
_LOWER_CASE_NAME = re.compile(
    r"[a-z]+-?[A-Z\d]|[a-z]-[a-z]|(?:alpha|beta|gamma|delta)-|[α-ω]|[а-я]{1,5}[А-Я]"
)
_LIST_NUMBER = re.compile(r"\d{1,2}|[ivx]{1,4}|[IVX]{1,4}")
_OPENERS = frozenset(
    """A An The This These Those That There Their They It Its We Our In On At By For From To With
    Of As After Before During Among Although While Whereas When If Because Since However Thus
    Therefore Moreover Furthermore Here Both All Each No Such Taken Together Finally Using Results
    Methods Conclusion Conclusions Patients Data Most Some One Two Three Despite
    В Во У С Со К О На По При Для Из За После Через Среди Это Эти Этот Он Она Они Мы Все Было Были
    Однако Также Таким Кроме Цель Материал Материалы Методы Результаты Вывод Выводы Заключение
    """.split()
)
_BEFORE_INITIAL = frozenset(
    """in of by from with and or to for against the и или по у от с к на для имени методу методике
    классификации шкале шкалы опроснику""".split()
)

LONGEST_ASIDE = 250  # characters; a longer stretch in brackets may hold sentences
WRAPPED_LINE = range(55, 101)  # the line lengths of hard-wrapped text


def split_sentences(text: str) -> Iterator[Span]:
    notes = (note.end() for note in _TITLE_NOTE.finditer(text))
    cuts = heapq.merge(_line_cuts(text), notes, _stop_cuts(text))
    for start, end in pairwise(chain([0], cuts, [len(text)])):
        part = text[start:end]
        if part.strip():
            yield end - len(part.lstrip()), start + len(part.rstrip())


def _stop_cuts(text: str) -> Iterator[int]:
    starts, ends = _asides(text)
    for stop in _STOP.finditer(text):
        nearest = bisect_right(starts, stop.start()) - 1
        in_aside = nearest >= 0 and stop.end() < ends[nearest]
        if not in_aside and _ends_sentence(text, stop):
            yield stop.end()


def _asides(text: str) -> tuple[Sequence[int], Sequence[int]]:
    """Where the outermost short stretches in brackets start, and where they end, in order."""
    starts, ends, opened = array("I"), array("I"), array("I")
    for bracket in _BRACKET.finditer(text):
        if bracket[0] in "([":
            opened.append(bracket.start())
        elif opened and bracket.end() - (start := opened.pop()) <= LONGEST_ASIDE:
            while starts and starts[-1] > start:
                del starts[-1], ends[-1]
            starts.append(start)
            ends.append(bracket.end())
    return starts, ends


def _line_cuts(text: str) -> Iterator[int]:
    """A line break ends a sentence, unless it looks like the wrapping of a paragraph."""
    line_start = 0
    for gap in _NEWLINES.finditer(text):
        line = text[line_start : gap.start()].rstrip()
        following = _next_word(text, gap.end())[1]
        runs_on = following[:1].islower() and not _LOWER_CASE_NAME.match(following)
        wrapped = line_start > 0 and len(line) in WRAPPED_LINE
        is_title = line_start == 0 and line.endswith((".", "?", "]"))
        if gap[0].count("\n") > 1 or is_title or not (runs_on or wrapped):
            yield gap.start()
        line_start = gap.end()


def _next_word(text: str, position: int) -> tuple[str, str]:
    """The opening brackets or quotes after a position, and the word behind them."""
    match = _NEXT.match(text, position)
    assert match is not None  # every part of the pattern is optional
    return match[1], match[2]


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    context = _STEM.search(text[max(0, stop.start() - 40) : stop.start()])
    assert context is not None
    before, stem = context[1] or "", context[2]
    opening, word = _next_word(text, stop.end())
    if stop["opener"]:
        return stop["opener"] in _OPENERS and not is_abbreviation(stem)
    if not word or word[0] in ",;:.)]=%":
        return False
    if stop[0][0] == "." and stop[0][1:2] not in (")", "]", ";"):
        if is_abbreviation(stem):
            return _abbreviation_ends_sentence(before, stem, opening, word)
        if _LIST_NUMBER.fullmatch(stem) and (not before or before[-1] in ".:;"):
            return False
    if word[0].islower() and not opening:
        after_word = stop[0] == "." and len(stem) > 5 and stem[-5:].isalpha()
        after_word &= script_of(word[0]) != "Cyrillic"  # Russian shortens any word with a stop
        return after_word or stop[0].endswith(";") or bool(_LOWER_CASE_NAME.match(word))
    return True


def _abbreviation_ends_sentence(before: str, stem: str, opening: str, word: str) -> bool:
    lower = stem.lower()
    if word.rstrip(",:") in _OPENERS:
        return lower not in NEVER_FINAL or stem.isupper()
    if lower in NEVER_FINAL:
        return stem.isupper() and bool(_CAPITALISED.fullmatch(word))  # ST and CV are acronyms
    if stem.isupper() and stem.isalpha() and len(stem) > 1:  # so are NO, SP and AL
        return not word[0].islower() or bool(_LOWER_CASE_NAME.match(word))
    if lower in SOMETIMES_FINAL or is_dotted(stem):
        is_name = stem[0].isupper() and not word.endswith(":")  # U.S. Army, Biol. Chem.
        return not opening and not is_name and bool(_CAPITALISED.fullmatch(word))
    if lower in BEFORE_NUMBER:
        return word[0].isupper()
    # One letter: "kinase A. Binding" and "6 h. Cells", against "in E. coli" and "by J. R. Doe".
    is_initial = stem.isupper() and (
        before in _BEFORE_INITIAL or not before or before[-1] in ".," or word[1:] in (".", ".,")
    )
    if is_initial:
        return False
    return not word[0].islower() or bool(_LOWER_CASE_NAME.match(word))
