"""A document's sections: those of a paper (IMRAD), and those of a structured abstract."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from bioextract.document import Document, Span
from bioextract.text.markup import plain_text
from bioextract.text.sentences import WRAPPED_LINE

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


def sections_of(document: Document) -> list[Section]:
    """In order, an outer one before those in it. The text's, unless the input gives offsets."""
    found = find_sections(document.text)
    bodies = {section.start: section.body for section in found}
    given = [_given(item, bodies, len(document.text)) for item in document.sections or ()]
    return sorted(filter(None, given), key=lambda s: (s.start, -s.end)) or found


def written_sections(document: Document) -> list[Any] | None:
    """The input's own, as they are, or else those that its text shows."""
    if document.sections is not None:
        return document.sections
    return [section.to_json() for section in find_sections(document.text)] or None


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
    lines = [line for line in _LINE.finditer(plain.text) if _is_heading(line[1])]
    outer = list(_up_to_next(lines, plain.text, size))
    if len(outer) == 1 and outer[0].start == 0 and outer[0].kind != ABSTRACT:
        outer = []  # a title, such as "Case report"
    abstracts = [(s.body, s.end) for s in outer if s.kind == ABSTRACT]
    inner = [
        section
        for start, end in [(0, outer[0].start if outer else size), *abstracts]
        for section in _up_to_next(_run_in_headings(plain.text, start, end), plain.text, end)
    ]
    return [
        s._replace(
            start=plain.starts[s.start], end=plain.ends[s.end - 1], body=plain.ends[s.body - 1]
        )
        for s in sorted(outer + inner)
    ]


def _run_in_headings(text: str, start: int, end: int) -> list[re.Match[str]]:
    """Beside a heading that we know, any words in capitals before a colon are one too."""
    matches = list(_RUN_IN.finditer(text, start, end))
    known = [match for match in matches if _is_heading(match[1] or match[2])]
    if not any(match[0].endswith(":") for match in known):
        return known if len(known) > 1 else []
    starts = {match.start() for match in known}
    return [
        match
        for match in matches
        if match.start() in starts or (match.start() > 0 and _IN_CAPITALS.fullmatch(match[0]))
    ]


def _up_to_next(headings: Sequence[re.Match[str]], text: str, end: int) -> Iterator[Section]:
    for match, following in pairwise([*headings, None]):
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


def kinds_at(sections: Sequence[Section], positions: Sequence[int]) -> list[str | None]:
    """The kind of the innermost section around each of the positions, which are in order."""
    kinds: list[str | None] = [None] * len(positions)
    for section in sections:
        first, stop = (bisect_left(positions, edge) for edge in section[:2])
        kinds[first:stop] = [section.kind] * (stop - first)
    return kinds


def paragraph_starts(text: str, sentences: Sequence[Span]) -> list[bool]:
    """Whether each sentence opens a paragraph. In hard-wrapped text, only a blank line ends one."""
    starts = [True] * bool(sentences)
    for before, after in pairwise(sentences):
        breaks = plain_text(text[before[1] : after[0]]).text.count("\n")
        is_wrapped = "\n" in text[slice(*before)] or "\n" in text[slice(*after)]
        is_first_line = "\n" not in text[max(0, before[1] - WRAPPED_LINE.stop) : before[1]]
        starts.append(breaks > 1 or (breaks == 1 and (is_first_line or not is_wrapped)))
    return starts
