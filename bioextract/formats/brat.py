"""brat: ID.txt, and ID.ann with all of its annotations."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from bioextract.document import Document, Entity
from bioextract.errors import RecordError
from bioextract.formats import brat_config, standoff_discourse
from bioextract.formats.brat_config import Declaration, Types
from bioextract.formats.brat_spans import BREAKS, CUT, fragments, is_cut, joined, placed
from bioextract.formats.records import (
    Record,
    checked,
    decode,
    lines_at_any_end,
    read_text,
)
from bioextract.formats.standoff_lines import Annotations, Line
from bioextract.formats.standoff_writer import Dialect, render_lines

SUFFIXES = (".txt", ".ann")
_NOT_GIVEN = ("Not_a_mention", True)  # an attribute, for what a .ann could not say otherwise
_SITE_TYPE = "Entity"
_SITE_ROLES = ("Site", "CSite", "AtLoc", "FromLoc", "ToLoc")
_LIKE_AN_ANNOTATION = re.compile(r".*\t|\s*([TERAMN]\d+\s|[#*])")
_TRIGGER = re.compile(r"E\S*\s+(\S+):(\S+)")


def read(txt: Path, layers: Collection[str], types: Types) -> Record:
    """The document of this text, which may be missing. `types` are those of its collection."""
    ann = txt.with_suffix(".ann")
    return checked(partial(_document, txt, ann, {*layers}, types), ann)


def _document(txt: Path, ann: Path, layers: set[str], types: Types) -> Document:
    name, bare = unquote(txt.stem), not txt.exists()
    text = "" if bare else read_text(txt)
    document = Document(name, text, bare=bare)
    has_claims = bool({"relations", "events"} & layers)
    if not has_claims and layers.isdisjoint(["entities", "discourse"]):
        return document
    found = Annotations(brat_config.unescape)
    is_strict = has_claims or "discourse" in layers
    lines = [
        Line(ann, n, decode(data, ann, n) if is_strict else data.decode(errors="replace"))
        for n, data in lines_at_any_end(ann)
    ]
    discourse, lines = standoff_discourse.split(_without_run_ons(lines, found))
    if has_claims:
        for line in lines:
            found.add(line)
        document = _resolved(document, found, types, has_claims)
    elif "entities" in layers:
        _add_mentions(lines, found)
        document = _resolved(document, found, types, has_claims)
    if "discourse" in layers and (discourse or types.discourse):
        document = standoff_discourse.annotate(document, discourse)
    return document


def _resolved(document: Document, found: Annotations, types: Types, has_claims: bool) -> Document:
    name, text, bare = document.id, document.text, document.bare
    others = _other_spans(found, types)
    if not has_claims:
        found.spans = {key: span for key, span in found.spans.items() if key not in others}
        found.events, found.equivalences = [], []
    if not bare:
        triggers = {event.trigger for event in found.events}
        for span in placed(list(found.spans.values()), text):
            whole = span.id in triggers or found.has(span.id, CUT)
            found.spans[span.id] = span._replace(parts=joined(span.parts, text)) if whole else span
    document = found.resolve(name, text, lambda span: span.id not in others)
    return replace(
        document,
        entities=tuple(
            replace(e, attributes=tuple(a for a in e.attributes if a not in (_NOT_GIVEN, CUT)))
            for e in document.entities or ()
        ),
        relations=document.relations or (() if has_claims and types.relations else None),
        events=document.events or (() if has_claims and types.events else None),
        bare=bare,
    )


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


def _add_mentions(lines: list[Line], found: Annotations) -> None:
    """Only a fault in a mention's own line is an error. Events tell which spans are no mentions."""
    triggers = {match[2] for line in lines if (match := _TRIGGER.match(line.content))}
    for line in lines:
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


_DIALECT = Dialect(
    id_pattern=r"[A-Za-z]*[0-9][\w.-]*",
    flag_prefix="A",
    label=brat_config.escape,
    value=brat_config.escape_value,
    entry=brat_config.escape_id,
    quote=fragments,
)


def render(document: Document) -> tuple[dict[str, str], frozenset[Declaration]]:
    """The content of the document's files, by suffix, and what annotation.conf must declare."""

    def marked(entity: Entity) -> Entity:
        marks = (_NOT_GIVEN,) * (not entity.given) + (CUT,) * is_cut(document.text, entity.parts)
        return replace(entity, attributes=entity.attributes + marks) if marks else entity

    document = replace(
        document,
        entities=tuple(map(marked, document.entities or ())),
        relations=tuple(
            replace(r, roles=("Arg1", "Arg2")) if r.roles[0] == r.roles[1] else r
            for r in document.relations or ()
        ),
    )
    ann = "".join(render_lines(document, _DIALECT))
    files = {".txt": document.text, ".ann": ann + standoff_discourse.render(document, ann)}
    declared = (*brat_config.declarations(document), *standoff_discourse.declarations(document))
    return files, frozenset(declared)


def losses(document: Document) -> dict[str, bool]:
    """Whether the document has each of the things that brat forbids."""
    text = document.text
    spans = [e.parts for e in document.entities or ()]
    spans += [e.trigger.parts for e in document.events or ()]
    return {
        "a line break or a tab at the edge of a span": any(
            text[start] in BREAKS or text[end - 1] in BREAKS
            for parts in spans
            for start, end in parts
        ),
        "one name for both roles of a relation": any(
            r.roles[0] == r.roles[1] for r in document.relations or ()
        ),
    }
