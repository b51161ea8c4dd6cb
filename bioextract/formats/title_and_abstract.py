"""A document as PubTator and ChemProt have one: a title, an abstract, and unbroken mentions."""

from collections.abc import Callable
from typing import NamedTuple

from bioextract.document import Document, Entity
from bioextract.formats.line_fields import blanked


class Mention(NamedTuple):
    entity: Entity
    start: int
    end: int
    quote: str


class Flattened(NamedTuple):
    title: str
    abstract: str  # starts one character after the title's end
    mentions: list[Mention]
    lost: dict[str, object]


def flatten(document: Document, clean: Callable[[str], str] = blanked) -> Flattened:
    """`clean` puts a space for each character that the format cannot hold."""
    text = clean(document.text)
    entities = document.entities or ()
    mentions = [m for e in entities if e.given and (m := _mention(e, text))]
    # Readers strip a line's end, so spaces there go to the start of the abstract.
    end = len(text[: max(document.text.find("\n"), 0)].rstrip())
    if "\n" not in document.text or any(m.start <= end < m.end for m in mentions):
        end = len(text)
    title, abstract = text[:end], text[end + 1 :]
    is_whole = document.text in (title, f"{title}\n{abstract}")
    spans = {m.entity.id: (m.start, m.end) for m in mentions}
    lost: dict[str, object] = {
        "further line breaks, tabs and other odd characters in the text": not is_whole,
        "sites and locations": not all(e.given for e in entities),
        "the parts of discontinuous mentions": any(m.entity.spans for m in mentions),
        "a space at the edge of a mention": any(
            spans.get(e.id) != (e.start, e.end) for e in entities if e.given
        ),
    }
    return Flattened(title, abstract, mentions, lost)


def _mention(entity: Entity, text: str) -> Mention | None:
    whole = text[entity.start : entity.end]
    quote = whole.strip()
    start = entity.end - len(whole.lstrip())
    return Mention(entity, start, start + len(quote), quote) if quote else None
