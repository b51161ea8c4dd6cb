"""brat: ID.txt, and ID.ann with all of its annotations."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from bioextract.document import Document, Entity, Span
from bioextract.errors import RecordError
from bioextract.formats import brat_config
from bioextract.formats.brat_config import Declaration, Types
from bioextract.formats.records import (
    Record,
    checked,
    decode,
    numbered_lines,
    places_before_windows,
    read_text,
)
from bioextract.formats.standoff_lines import Annotations, Line, TextBound
from bioextract.formats.standoff_writer import Dialect, render_lines

SUFFIXES = (".txt", ".ann")
# Two attributes hold what a .ann could not say otherwise.
_NOT_GIVEN = ("Not_a_mention", True)
_CUT = ("Cut_at_line_break", True)  # the mention is in parts only because brat demands it
_SITE_TYPE = "Entity"
_SITE_ROLES = ("Site", "CSite", "AtLoc", "FromLoc", "ToLoc")
_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"  # brat ends a line at each of these
_UNBROKEN = re.compile(f"[^{_BREAKS}]+")
_LIKE_AN_ANNOTATION = re.compile(r".*\t|\s*([TERAMN]\d+\s|[#*])")
_TRIGGER = re.compile(r"E\S*\s+(\S+):(\S+)")


def read(txt: Path, layers: Collection[str], types: Types) -> Record:
    """The document of this text, which may be missing. `types` are those of its collection."""
    ann = txt.with_suffix(".ann")
    return checked(partial(_document, txt, ann, {*layers}, types), ann)


def _document(txt: Path, ann: Path, layers: set[str], types: Types) -> Document:
    name, bare = unquote(txt.stem), not txt.exists()
    text = "" if bare else read_text(txt)
    has_claims = bool({"relations", "events"} & layers)
    if not has_claims and "entities" not in layers:
        return Document(name, text, bare=bare)
    found = Annotations(brat_config.unescape)
    if has_claims:
        lines = [Line(ann, n, decode(data, ann, n)) for n, data in _lines(ann)]
        for line in _without_run_ons(lines, found):
            found.add(line)
    else:
        _add_mentions(ann, found)
    others = _other_spans(found, types)
    if not has_claims:
        found.spans = {key: span for key, span in found.spans.items() if key not in others}
        found.events, found.equivalences = [], []
    if not bare:
        triggers = {event.trigger for event in found.events}
        for span in _placed(list(found.spans.values()), text):
            whole = span.id in triggers or found.has(span.id, _CUT)
            found.spans[span.id] = span._replace(parts=_joined(span.parts, text)) if whole else span
    document = found.resolve(name, text, lambda span: span.id not in others)
    return replace(
        document,
        entities=tuple(
            replace(e, attributes=tuple(a for a in e.attributes if a not in (_NOT_GIVEN, _CUT)))
            for e in document.entities or ()
        ),
        relations=document.relations or (() if has_claims and types.relations else None),
        events=document.events or (() if has_claims and types.events else None),
        bare=bare,
    )


def _lines(ann: Path) -> Iterator[tuple[int, bytes]]:
    """As in brat, a carriage return alone ends a line too."""
    return enumerate((part for _, line in numbered_lines(ann) for part in line.split(b"\r")), 1)


def _without_run_ons(lines: list[Line], found: Annotations) -> Iterator[Line]:
    """The lines, less those that a quote with a line break in it has run on to."""
    quoting = False
    for line in lines:
        if quoting and not _LIKE_AN_ANNOTATION.match(line.content):
            if line.content.strip():
                found.warn(line, f"took {line.content[:60]!r} for the rest of the quote above")
        else:
            quoting = line.content.startswith("T") and line.content.count("\t") > 1
            yield line


def _add_mentions(ann: Path, found: Annotations) -> None:
    """Only a fault in a mention's own line is an error. Events tell which spans are no mentions."""
    lines = [Line(ann, n, data.decode(errors="replace")) for n, data in _lines(ann)]
    triggers = {match[2] for line in lines if (match := _TRIGGER.match(line.content))}
    for line in _without_run_ons(lines, found):
        name = line.content.partition("\t")[0].strip()
        if name.startswith(("E", "A", "M", "N", "#")):
            with suppress(RecordError):
                found.add(line)
        elif name.startswith("T") and name not in triggers:
            found.add(line)


def _other_spans(found: Annotations, types: Types) -> set[str]:
    """The ids of the spans that are no mentions: marked ones, GE's sites, and unused triggers."""
    event_types = (types.events | {event.type for event in found.events}) - types.entities
    args = [arg for event in found.events for arg in event.args]
    sites = {arg.ref for arg in args if arg.base_role in _SITE_ROLES}
    sites -= {arg.ref for arg in args if arg.base_role not in _SITE_ROLES}
    return {
        name
        for name, span in found.spans.items()
        if span.type in event_types
        or (span.type == _SITE_TYPE and name in sites)
        or found.has(name, _NOT_GIVEN)
    }


def _placed(spans: list[TextBound], text: str) -> list[TextBound]:
    """The spans, at the offsets where the text has their quotes."""
    try:
        for span in spans:
            _check(span, text)
    except RecordError as error:
        # Windows may have added a byte-order mark and carriage returns since the offsets were set.
        kept = places_before_windows(text)
        try:
            spans = [
                span._replace(parts=tuple((kept[a], kept[b - 1] + 1) for a, b in span.parts))
                for span in spans
            ]
            for span in spans:
                _check(span, text)
        except (IndexError, RecordError):
            raise error from None
    return spans


def _check(span: TextBound, text: str) -> None:
    """A quote that has run on to the next line is checked as far as the break."""
    start, end = span.parts[0]
    first = text[start:end].partition("\n")[0]
    if "\n" not in text[start:end] or first.split() != span.quote.split():
        span.check(text)


def _joined(parts: tuple[Span, ...], text: str) -> tuple[Span, ...]:
    joined = [parts[0]]
    for start, end in parts[1:]:
        gap = text[joined[-1][1] : start]
        if gap and not gap.strip(_BREAKS):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return tuple(joined)


def _fragments(text: str, parts: tuple[Span, ...]) -> tuple[tuple[Span, ...], str]:
    """The parts, cut at line breaks, and their quote, which brat compares exactly."""
    pieces = [match for part in parts for match in _UNBROKEN.finditer(text, *part)]
    return tuple(piece.span() for piece in pieces) or parts, " ".join(piece[0] for piece in pieces)


_DIALECT = Dialect(
    id_pattern=r"[A-Za-z]*[0-9][\w.-]*",
    flag_prefix="A",
    label=brat_config.escape,
    value=brat_config.escape_value,
    entry=brat_config.escape_id,
    quote=_fragments,
)


def render(document: Document) -> tuple[dict[str, str], frozenset[Declaration]]:
    """The content of the document's files, by suffix, and what annotation.conf must declare."""

    def marked(entity: Entity) -> Entity:
        is_cut = any(len(_UNBROKEN.findall(document.text, *part)) > 1 for part in entity.parts)
        marks = (_NOT_GIVEN,) * (not entity.given) + (_CUT,) * is_cut
        return replace(entity, attributes=entity.attributes + marks) if marks else entity

    document = replace(
        document,
        entities=tuple(map(marked, document.entities or ())),
        relations=tuple(
            replace(r, roles=("Arg1", "Arg2")) if r.roles[0] == r.roles[1] else r
            for r in document.relations or ()
        ),
    )
    files = {".txt": document.text, ".ann": "".join(render_lines(document, _DIALECT))}
    return files, frozenset(brat_config.declarations(document))


def losses(document: Document) -> dict[str, bool]:
    """Whether the document has each of the things that brat forbids."""
    text = document.text
    spans = [e.parts for e in document.entities or ()]
    spans += [e.trigger.parts for e in document.events or ()]
    return {
        "a line break at the edge of a span": any(
            text[start] in _BREAKS or text[end - 1] in _BREAKS
            for parts in spans
            for start, end in parts
        ),
        "one name for both roles of a relation": any(
            r.roles[0] == r.roles[1] for r in document.relations or ()
        ),
    }
