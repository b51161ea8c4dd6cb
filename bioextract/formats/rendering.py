"""A document as the bytes of an output format, and what the format cannot hold of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bioextract.document import Document
from bioextract.formats import (
    biodrb_writer,
    brat,
    brat_config,
    conllu_writer,
    jsonl,
    standoff,
    standoff_discourse,
)
from bioextract.text.sections import find_sections

_COUNTED = ("entities", "relations", "events", "discourse")


@dataclass(frozen=True, slots=True)
class Frame:
    """What surrounds the documents in a file that holds many."""

    opening: bytes = b""
    separator: bytes = b""
    closing: bytes = b""


def frames(output_format: str, keep: Sequence[str] = ()) -> dict[str, Frame]:
    """By the keys of `Rendered.files`, in the order in which finished files should appear."""
    return {f".{output_format}": Frame()}


@dataclass(frozen=True, slots=True)
class Rendered:
    id: str
    files: dict[str, bytes]  # by suffix, which may follow a subfolder and a slash
    counts: dict[str, int]  # the items of each layer that the document has
    losses: tuple[str, ...] = ()  # what the format could not hold
    declarations: frozenset[brat_config.Declaration] = frozenset()  # for brat's annotation.conf
    warnings: tuple[str, ...] = ()  # the document's own


def render(document: Document, output_format: str, keep: Sequence[str] = ()) -> Rendered:
    return replace(_in_format(document, output_format), warnings=document.warnings)


def _in_format(document: Document, output_format: str) -> Rendered:
    layers = {name: getattr(document, name) for name in _COUNTED}
    counts = {name: len(items) for name, items in layers.items() if items is not None}
    if output_format == "jsonl":
        return Rendered(document.id, {".jsonl": jsonl.render(document).encode()}, counts)
    if document.deleted:
        return Rendered(document.id, {}, counts, ("deleted citations",))
    lost: dict[str, object] = {
        "sections": document.sections and not _has_found_sections(document),
        "metadata": document.meta,
        "relations between concepts": document.concept_relations,
    }
    declarations: frozenset[brat_config.Declaration] = frozenset()
    if output_format == "conllu":
        texts = {".conllu": conllu_writer.render(document)}
        lost |= layers | {"a text that has no words": not texts[".conllu"]}
    elif output_format == "brat":
        texts, declarations = brat.render(document)
        lost |= {"syntax": document.syntax} | brat.losses(document)
        lost |= standoff_discourse.losses(document)
    elif output_format == "biodrb":
        texts = biodrb_writer.render(document)
        lost |= layers | {"discourse": None, "syntax": document.syntax}
        lost |= biodrb_writer.losses(document)
    else:
        texts = standoff.render(document)
        lost |= {"syntax": document.syntax} | standoff_discourse.losses(document)
    files = {suffix: text.encode() for suffix, text in texts.items()}
    losses = tuple(name for name in lost if lost[name])
    return Rendered(document.id, files, counts, losses, declarations)


def _has_found_sections(document: Document) -> bool:
    """Sections that can be found again in the text are not lost with it."""
    return document.sections == [section.to_json() for section in find_sections(document.text)]
