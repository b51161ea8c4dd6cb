"""A title and the parts of an abstract, as one text with its sections."""

from functools import lru_cache
from typing import Any, NamedTuple

from bioextract.document import Document
from bioextract.text.sections import OTHER, sections_of

_NO_LABEL = ("", "UNLABELLED", "UNASSIGNED")  # NLM's placeholders
_LONGEST_HEADING = 200


class Part(NamedTuple):
    text: str
    label: str = ""
    category: str = ""  # NlmCategory

    @property
    def heading(self) -> str:
        label = self.label.strip().removesuffix(":")
        return "" if label.upper() in _NO_LABEL else label

    @property
    def written(self) -> str:
        return f"{self.heading}: {self.text}" if self.heading else self.text


def titled(title: str, parts: list[Part]) -> tuple[str, list[Any] | None]:
    """Labels run into the text as they do on PubMed, so that every layout gives the same."""
    pieces, size, sections = [title], len(title), []
    separator = "\n" if title else ""
    for part in (part for part in parts if part.text or part.heading):
        text = part.written if part.text else f"{part.heading}:"
        pieces += [separator, text]
        start = size + len(separator)
        size, separator = start + len(text), " "
        kind = kind_of(part.category)
        if part.heading or kind != OTHER:
            kind = kind_of(part.heading) if kind == OTHER else kind
            sections.append(section(start, size, part.heading, kind))
    return "".join(pieces), sections or None


def section(start: int, end: int, heading: str, kind: str) -> dict[str, Any]:
    return {"start": start, "end": end, "heading": heading, "kind": kind}


def kind_of(heading: str) -> str:
    return _kind_of(heading[:_LONGEST_HEADING]) if heading else OTHER


@lru_cache(maxsize=4096)
def _kind_of(heading: str) -> str:
    alone = Document("", ".", sections=[{"start": 0, "end": 1, "heading": heading}])
    return sections_of(alone)[0].kind
