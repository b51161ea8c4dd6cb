"""A document's sections: those of a paper (IMRAD), and those of a structured abstract."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

from bioextract.document import Cause, Cut, Document, Span
from bioextract.text.markup import plain_text
from bioextract.text.sentences import WRAPPED_LINE

MOST_SECTIONS = 10_000  # that are looked for in one text

ABSTRACT, OTHER = "abstract", "other"
# A heading has the kind of its first word that is listed here.
_WORDS = {
    ABSTRACT: "abstract",
    "introduction": """introduction background objective aim purpose context importance rationale
        hypothesis motivation goal""",
    "methods": """method methodology material design setting participant patient subject
        intervention exposure measure measurement procedure experimental approach population""",
    "results": "result finding observation case",
    "discussion": "discussion limitation",
    "conclusion": "conclusion concluding interpretation significance implication summary",
    "captions": "figure table caption legend",
    OTHER: """abbreviation acknowledgement acknowledgment reference funding registration interest
        contribution supplementary history keyword availability ethic""",
}
KINDS = tuple(_WORDS)
_KIND_OF_WORD = {word: kind for kind, words in _WORDS.items() for word in words.split()}
# Words that a heading may hold beside those.
_FILLERS = frozenset(
    """and of the & main key primary secondary outcome study trial clinical research review recent
    principal relevance analysis statistical number presentation report remark list used competing
    conflict author reviewer pre publication data information dissemination
    statement electronic""".split()
)
_LINE = re.compile(r"(?:\A|(?<=\n))[ \t]*+((?:\d\.? )?[A-Z][A-Za-z ,/&'-]{2,60}+):?[ \t\r]*+\n")
_RUN_IN = re.compile(
    r"(?:\A|(?<=[\n.?!;)\]]))[ \t]*+(?:\(\d\) )?(?:"
    r"([A-Z][A-Z ,/&]{4,60}[A-Z])(?= (?:[A-Z][a-z]|A ))"  # capitals need no colon
    r"|([A-Z](?:[A-Za-z ,/&'-]|\([Ss]\)){2,60}+)(?::|\.(?=\s))"
    r")"
)
_IN_CAPITALS = re.compile(r"(?=.*[A-Z]{6})[^a-z]+:")


class Section(NamedTuple):
    start: int
    end: int
    heading: str
    kind: str
    body: int  # where its text starts, behind the heading

    def to_json(self) -> dict[str, Any]:
        return {"start": self.start, "end": self.end, "heading": self.heading, "kind": self.kind}


def sections_of(document: Document, found: list[Section] | None = None) -> list[Section]:
    """In order, an outer one before those in it. The text's, unless the input gives offsets.

    `found` saves a second search of the text.
    """
    found = find_sections(document.text) if found is None else found
    bodies = {section.start: section.body for section in found}
    given = [_given(item, bodies, len(document.text)) for item in document.sections or ()]
    return sorted(filter(None, given), key=lambda s: (s.start, -s.end)) or found


def written_sections(document: Document, found: list[Section]) -> list[Any] | None:
    """The input's own, as they are, or else those that were found in its text."""
    if document.sections is not None:
        return document.sections
    return [section.to_json() for section in found] or None


def unsearched(text: str, found: list[Section]) -> tuple[Cut, ...]:
    """The text from the last of the sections on, if the search for them stopped there."""
    is_cut = len(found) == MOST_SECTIONS
    return (Cut(found[-1].start, len(text), Cause.SECTIONS),) if is_cut else ()


def _given(item: object, bodies: dict[int, int], size: int) -> Section | None:
    if not isinstance(item, dict):
        return None
    start, end = item.get("start"), item.get("end")
    if not (isinstance(start, int) and isinstance(end, int) and 0 <= start < end <= size):
        return None
    heading = str(item.get("heading") or item.get("label") or item.get("title") or "")
    kind = item["kind"] if item.get("kind") in KINDS else _kind(_words(heading)) or OTHER
    return Section(start, end, heading, kind, min(bodies.get(start, start), end))


def find_sections(text: str) -> list[Section]:
    """Headings on a line of their own, and those that run into the text of an abstract."""
    plain = plain_text(text)
    size = len(plain.text)
    lines = (line for line in _LINE.finditer(plain.text) if _is_heading(line[1]))
    outer = list(islice(_up_to_next(lines, plain.text, size), MOST_SECTIONS))
    if len(outer) == 1 and outer[0].start == 0 and outer[0].kind != ABSTRACT:
        outer = []  # a title, such as "Case report"
    abstracts = [(s.body, s.end) for s in outer if s.kind == ABSTRACT]
    inner = (
        section
        for start, end in [(0, outer[0].start if outer else size), *abstracts]
        for section in _up_to_next(_run_in_headings(plain.text, start, end), plain.text, end)
    )
    return [
        s._replace(
            start=plain.starts[s.start], end=plain.ends[s.end - 1], body=plain.ends[s.body - 1]
        )
        for s in sorted([*outer, *islice(inner, MOST_SECTIONS)])[:MOST_SECTIONS]
    ]


def _run_in_headings(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """Beside a heading that we know, any words in capitals before a colon are one too."""

    def is_known(match: re.Match[str]) -> bool:
        return _is_heading(match[1] or match[2])

    def known() -> Iterator[re.Match[str]]:
        return filter(is_known, _RUN_IN.finditer(text, start, end))

    has_colon = [match[0].endswith(":") for match in known()]
    if not any(has_colon):
        return known() if len(has_colon) > 1 else iter(())
    return (
        match
        for match in _RUN_IN.finditer(text, start, end)
        if is_known(match) or (match.start() > 0 and _IN_CAPITALS.fullmatch(match[0]))
    )


def _up_to_next(headings: Iterable[re.Match[str]], text: str, end: int) -> Iterator[Section]:
    for match, following in pairwise(chain(headings, [None])):
        assert match is not None
        group = match.lastindex or 1
        start = match.end() - len(match[0].lstrip())
        stop = start + len(text[start : following.start() if following else end].rstrip())
        heading = match[group].strip()
        body = match.start() + len(match[0].rstrip())
        yield Section(start, stop, heading, _kind(_words(heading)) or OTHER, body)


def _words(heading: str) -> list[str]:
    words = re.findall(r"[a-z]+|&", re.sub(r"'s|\(s\)", "", heading.lower()))
    return [w if w in _KIND_OF_WORD or w in _FILLERS else w.removesuffix("s") for w in words]


def _is_heading(heading: str) -> bool:
    words = _words(heading)
    return bool(_kind(words)) and all(w in _KIND_OF_WORD or w in _FILLERS for w in words)


def _kind(words: list[str]) -> str | None:
    kinds = [_KIND_OF_WORD[word] for word in words if word in _KIND_OF_WORD]
    if kinds[:1] == ["methods"] and "results" in kinds:  # "Methods and results" ends in results
        return "results"
    return kinds[0] if kinds else None


class SectionWalk:
    """The sections around positions that come in order."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self._ahead = list(reversed(sections))
        self._entered: list[Section] = []

    def kind_at(self, position: int) -> str | None:
        """That of the innermost one."""
        while self._ahead and self._ahead[-1].start <= position:
            self._entered.append(self._ahead.pop())
        while self._entered and self._entered[-1].end <= position:
            self._entered.pop()
        return self._entered[-1].kind if self._entered else None


def kinds_at(sections: Sequence[Section], positions: Iterable[int]) -> list[str | None]:
    return list(map(SectionWalk(sections).kind_at, positions))


def paragraph_starts(text: str, sentences: Sequence[Span]) -> list[bool]:
    """Whether each sentence opens a paragraph. In hard-wrapped text, only a blank line ends one."""
    starts = [True] * bool(sentences)
    for before, after in pairwise(sentences):
        breaks = plain_text(text[before[1] : after[0]]).text.count("\n")
        is_wrapped = "\n" in text[slice(*before)] or "\n" in text[slice(*after)]
        is_first_line = "\n" not in text[max(0, before[1] - WRAPPED_LINE.stop) : before[1]]
        starts.append(breaks > 1 or (breaks == 1 and (is_first_line or not is_wrapped)))
    return starts
